//! `usher test`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus};

use crate::args::Shared;
use crate::output::text::{ERROR, GOOD, Inert, Printer};
use crate::suite::{self, Mismatch, Runner};
use crate::{Exit, embedded, output};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Suites, or folders to look for them in
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the cases whose name holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Write the files of expected objects from what usher gives now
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

pub(crate) fn run(arguments: &Arguments, shared: &Shared) -> Result<Exit> {
    let runner = Runner { component: embedded::component(shared.module.as_deref())?, shared, update: arguments.update };
    let (mut printer, mut junit) = (Printer::stdout(), Report::new("usher test"));
    let (mut passed, mut failed, mut exit) = (0, 0, Exit::Done);
    for file in suite::find(&arguments.paths)? {
        let name = file.display().to_string();
        let mut results = output::ci::junit_suite(&name);
        match suite::read(&file).with_context(|| name.clone()) {
            Err(error) => {
                output::complain(&error);
                results.add_test_case(junit_case(
                    &name,
                    "the suite",
                    Some((NonSuccessKind::Error, format!("{error:#}"))),
                ));
                exit = Exit::Trouble;
            }
            Ok(suite) => {
                for case in suite
                    .cases
                    .iter()
                    .filter(|case| arguments.filter.as_ref().is_none_or(|text| case.name.contains(text)))
                {
                    let mismatches = runner.run(&suite, case).unwrap_or_else(|error| {
                        exit = Exit::Trouble;
                        vec![Mismatch::Plain(format!("{error:#}"))]
                    });
                    let (style, label, count) =
                        if mismatches.is_empty() { (GOOD, "ok  ", &mut passed) } else { (ERROR, "FAIL", &mut failed) };
                    *count += 1;
                    printer.line(format_args!("{style}{label}{style:#} {}: {}", Inert(&name), Inert(&case.name)));
                    describe(&mut printer, &mismatches);
                    let mut details = Printer::stdout();
                    describe(&mut details, &mismatches);
                    let failure =
                        (!mismatches.is_empty()).then(|| (NonSuccessKind::Failure, details.into_plain_text()));
                    results.add_test_case(junit_case(&name, &case.name, failure));
                }
            }
        }
        junit.add_test_suite(results);
    }
    if passed + failed == 0 && exit == Exit::Done {
        bail!("no case to run in {}", output::paths(&arguments.paths));
    }
    printer.line(format_args!("{passed} passed, {failed} failed"));
    match arguments.output {
        Format::Text => printer.finish()?,
        Format::Junit => output::ci::print_junit(&junit)?,
    }
    Ok(exit.max(Exit::unless(failed > 0)))
}

fn describe(printer: &mut Printer, mismatches: &[Mismatch]) {
    for mismatch in mismatches {
        match mismatch {
            Mismatch::Plain(message) => printer.line(format_args!("     {}", Inert(message))),
            Mismatch::Object { expected, actual } => printer.diff(["expected", "actual"], expected, actual),
        }
    }
}

fn junit_case(suite: &str, name: &str, failure: Option<(NonSuccessKind, String)>) -> TestCase {
    let status =
        failure.map_or_else(TestCaseStatus::success, |(kind, details)| output::ci::junit_failure(kind, &details));
    output::ci::junit_case(suite, name, status)
}
