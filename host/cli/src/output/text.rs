//! Verdicts and diffs for people.

use anstyle::{AnsiColor, Style};
use usher_runtime::Exempted;

use crate::exit::Exit;
use crate::input::{Severity, diagnostics};
use crate::session::SharedFlags;
use crate::session::judge::{Judged, Judgement};
use crate::terminal::{ERROR, Escaped, GOOD, MARGIN, Printer, counted};

/// Everything there is to say beside the mutated objects.
pub(crate) fn mutation_report(judgement: &Judgement<'_>, shared: &SharedFlags) -> Printer {
    let mut printer = Printer::stderr();
    diagnostics::problems(&mut printer, &judgement.problems);
    if shared.verbose {
        explanations(&mut printer, judgement);
    }
    findings(&mut printer, judgement);
    if judgement.exit() != Exit::Done {
        summary(&mut printer, judgement);
    }
    printer
}

pub(crate) fn findings(printer: &mut Printer, judgement: &Judgement<'_>) {
    judgement.findings().for_each(|(object, finding)| diagnostics::finding(printer, object, finding));
}

/// What `-v` adds.
pub(crate) fn explanations(printer: &mut Printer, judgement: &Judgement<'_>) {
    for Judged { object, verdict } in &judgement.objects {
        for note in &verdict.notes {
            printer.line(format_args!(
                "{MARGIN}note{MARGIN:#}: {}",
                Escaped(format_args!("{}:{}: {object}: {note}", object.input.name, object.line))
            ));
        }
        for Exempted { finding, reason } in &verdict.exempted {
            diagnostics::annotated(printer, MARGIN, "exempted", object, finding, &format!("reason: {reason}"));
        }
    }
}

pub(crate) fn summary(printer: &mut Printer, judgement: &Judgement<'_>) {
    let denied = judgement.objects.iter().filter(|judged| !judged.verdict.allowed).count();
    let problems = |severity| judgement.problems.iter().filter(|problem| problem.severity == severity).count();
    let warnings = judgement.findings().filter(|(_, finding)| !finding.denies()).count() + problems(Severity::Warning);
    let errors = match problems(Severity::Error) {
        0 => String::new(),
        errors => format!(", {}", counted(errors, "error")),
    };
    let style = if judgement.exit() == Exit::Done { GOOD } else { ERROR };
    let checked = counted(judgement.objects.len(), "object");
    printer.line(format_args!(
        "{style}{checked} checked: {denied} denied, {}{errors}{style:#}",
        counted(warnings, "warning")
    ));
}

/// One side of a diff.
pub(crate) struct Version<'t> {
    pub(crate) name: &'t str,
    pub(crate) text: &'t str,
}

/// A unified diff. Its lines are the files' own, so that `patch` can apply it.
pub(crate) fn diff(printer: &mut Printer, before: Version<'_>, after: Version<'_>) {
    let [old_name, new_name] = [before.name, after.name].map(|name| Escaped(name).to_string());
    let diff =
        similar::TextDiff::configure().timeout(std::time::Duration::from_secs(5)).diff_lines(before.text, after.text);
    for line in diff.unified_diff().header(&old_name, &new_name).to_string().split_terminator('\n') {
        let style = match line.as_bytes().first() {
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        let (line, end) = line.strip_suffix('\r').map_or((line, ""), |line| (line, "\r"));
        printer.line(format_args!("{style}{}{style:#}{end}", Escaped(line)));
    }
}
