//! `usher test`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use quick_junit::{NonSuccessKind, Report, TestCaseStatus};

use crate::exit::Exit;
use crate::output::ci;
use crate::output::text::{self, Version};
use crate::session::SharedFlags;
use crate::suite::{self, BrokenBundle, CaseResult, Mismatch, Runner};
use crate::terminal::{self, ERROR, Escaped, GOOD, Printer};
use crate::{embedded, input};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Suites, or folders to look for them in
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the cases whose name holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Overwrite each expect.object file with the actual result
    #[arg(long)]
    update: bool,
    /// How to print the results
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Junit,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    let runner = Runner { component: embedded::component(shared.module.as_deref())?, shared, update: arguments.update };
    let (mut printer, mut junit) = (Printer::stdout(), Report::new("usher test"));
    let (mut passed, mut failed, mut exit) = (0, 0, Exit::Done);
    for file in suite::find(&arguments.paths)? {
        let name = file.display().to_string();
        let mut results = ci::junit_suite(&name);
        match suite::read(&file).with_context(|| name.clone()) {
            Err(error) => {
                terminal::print_error(&error);
                let status = ci::junit_failure(NonSuccessKind::Error, &format!("{error:#}"));
                results.add_test_case(ci::junit_case(&name, "the suite", status));
                exit = Exit::Trouble;
            }
            Ok(suite) => {
                for case in suite
                    .cases
                    .iter()
                    .filter(|case| arguments.filter.as_ref().is_none_or(|text| case.name.contains(text)))
                {
                    let result = runner.run(&suite, case);
                    let is_hopeless = result.as_ref().is_err_and(|error| error.is::<BrokenBundle>());
                    let CaseResult { mismatches, notes } = result.unwrap_or_else(|error| {
                        exit = Exit::Trouble;
                        CaseResult { mismatches: vec![Mismatch::Plain(format!("{error:#}"))], notes: Vec::new() }
                    });
                    let (style, label, count) =
                        if mismatches.is_empty() { (GOOD, "ok  ", &mut passed) } else { (ERROR, "FAIL", &mut failed) };
                    *count += 1;
                    printer.line(format_args!("{style}{label}{style:#} {}: {}", Escaped(&name), Escaped(&case.name)));
                    describe(&mut printer, &mismatches);
                    // --update would otherwise record, unseen, a result in which a preset never applied.
                    if shared.verbose || arguments.update || !mismatches.is_empty() {
                        notes.iter().for_each(|note| printer.line(format_args!("     note: {}", Escaped(note))));
                    }
                    results.add_test_case(ci::junit_case(&name, &case.name, junit_status(&mismatches)));
                    if is_hopeless {
                        break;
                    }
                }
            }
        }
        junit.add_test_suite(results);
    }
    if passed + failed == 0 && exit == Exit::Done {
        bail!("no case to run in {}", input::names_of(&arguments.paths));
    }
    printer.line(format_args!("{passed} passed, {failed} failed"));
    match arguments.output {
        Format::Text => printer.finish()?,
        Format::Junit => ci::print_junit(&junit)?,
    }
    Ok(exit.max(Exit::refused_if(failed > 0)))
}

fn describe(printer: &mut Printer, mismatches: &[Mismatch]) {
    for mismatch in mismatches {
        match mismatch {
            Mismatch::Plain(message) => printer.line(format_args!("     {}", Escaped(message))),
            Mismatch::Object { expected, actual } => text::diff(
                printer,
                Version { name: "expected", text: expected },
                Version { name: "actual", text: actual },
            ),
        }
    }
}

fn junit_status(mismatches: &[Mismatch]) -> TestCaseStatus {
    if mismatches.is_empty() {
        return TestCaseStatus::success();
    }
    let mut details = Printer::stdout();
    describe(&mut details, mismatches);
    ci::junit_failure(NonSuccessKind::Failure, &details.into_plain_text())
}
