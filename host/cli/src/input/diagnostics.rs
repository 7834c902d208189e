//! Messages that point at a line of the input, in the manner of a compiler.

use std::fmt::Display;

use anstyle::Style;
use anyhow::Result;
use usher_runtime::Finding;

use super::file::{Located, Source};
use super::problem::{Problem, Severity, excerpt};
use crate::terminal::{ERROR, Escaped, MARGIN, Printer, WARNING, listed};

fn location(printer: &mut Printer, place: impl Display, line: Option<usize>, source: Option<&str>, footers: &[String]) {
    let width = line.map_or(1, |line| line.to_string().len());
    printer.line(format_args!("{:width$}{MARGIN}-->{MARGIN:#} {}", "", Escaped(place)));
    if let (Some(line), Some(source)) = (line, source) {
        printer.line(format_args!("{MARGIN}{line} |{MARGIN:#} {}", Escaped(source)));
    }
    for footer in footers {
        printer.line(format_args!("{:width$} {MARGIN}={MARGIN:#} {}", "", Escaped(footer)));
    }
    printer.line("");
}

/// Prints problems to standard error, now.
pub(crate) fn print(found: &[Problem]) -> Result<()> {
    let mut printer = Printer::stderr();
    problems(&mut printer, found);
    printer.finish()
}

pub(crate) fn problems<'p>(printer: &mut Printer, problems: impl IntoIterator<Item = &'p Problem>) {
    let unprinted = problems.into_iter().filter(|problem| !problem.is_printed);
    for problem @ Problem { severity, file, line, message, excerpt, .. } in unprinted {
        let (style, label) = match severity {
            Severity::Note => (MARGIN, "note"),
            Severity::Warning => (WARNING, "warning"),
            Severity::Denial => (ERROR, "denied"),
            Severity::Error => (ERROR, "error"),
        };
        let label = problem.rule().map_or_else(|| label.into(), |rule| format!("{label}[{}]", Escaped(rule)));
        match line {
            None => printer.line(format_args!("{style}{label}{style:#}: {}: {}", Escaped(file), Escaped(message))),
            Some(number) => {
                printer.headline(style, label, message);
                location(printer, format_args!("{file}:{number}"), *line, excerpt.as_deref(), &[]);
            }
        }
    }
}

pub(crate) fn finding(printer: &mut Printer, object: &Located<'_>, finding: &Finding) {
    shared_finding(printer, object, finding, &[]);
}

/// A finding that `others` have too.
pub(crate) fn shared_finding(printer: &mut Printer, object: &Located<'_>, finding: &Finding, others: &[&Located<'_>]) {
    const MAX_NAMED: usize = 3;
    let (style, label) = if finding.denies() { (ERROR, "denied") } else { (WARNING, "warning") };
    let mut footers = vec![format!("help: {}", finding.help)];
    if !others.is_empty() {
        footers.push(format!("also: {}", listed(others, MAX_NAMED)));
    }
    annotated(printer, style, label, object, finding, &footers);
}

/// A finding under any label, with its source line.
pub(crate) fn annotated(
    printer: &mut Printer,
    style: Style,
    label: &str,
    object: &Located<'_>,
    finding: &Finding,
    footers: &[String],
) {
    printer.headline(style, format_args!("{label}[{}]", finding.rule), &finding.message);
    let place = object.place_of(finding);
    // A live cluster has no lines to show.
    if object.input.source == Source::LiveCluster {
        return location(printer, place, None, None, footers);
    }
    let (file, line) = (&object.input.name, object.line_of(&finding.pointer));
    let source = object.input.manifest.line_text(line).map(excerpt);
    location(printer, format_args!("{file}:{line}: {place}"), Some(line), source.as_deref(), footers);
}
