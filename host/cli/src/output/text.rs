//! Verdicts and diffs for people.

use std::collections::HashMap;

use anstyle::{AnsiColor, Style};
use usher_runtime::{Exempted, Finding};

use super::Weighed;
use crate::exit::Exit;
use crate::input::{Located, Problem, Severity, diagnostics};
use crate::session::SharedFlags;
use crate::session::judge::Judged;
use crate::terminal::{ERROR, Escaped, GOOD, MARGIN, Printer, WARNING, counted};

/// The flag of the commands that print findings.
#[derive(clap::Args, Clone, Copy, Default)]
pub(crate) struct Brevity {
    /// In text output, hide the warnings and notes about manifests
    #[arg(short, long)]
    quiet: bool,
}

/// Everything there is to say beside the mutated objects.
pub(crate) fn mutation_report(judgement: &Weighed<'_>, shared: &SharedFlags, brevity: Brevity) -> Printer {
    let mut printer = side_notes(judgement, shared, brevity);
    findings(&mut printer, judgement, brevity);
    if judgement.exit() != Exit::Done {
        summary(&mut printer, judgement);
    }
    printer
}

/// The problems with files, and what `-v` adds, for standard error.
pub(crate) fn side_notes(judgement: &Weighed<'_>, shared: &SharedFlags, brevity: Brevity) -> Printer {
    let mut printer = Printer::stderr();
    let is_shown = |problem: &&Problem| !brevity.quiet || problem.exit() != Exit::Done;
    diagnostics::problems(&mut printer, judgement.problems.iter().filter(is_shown));
    if shared.verbose {
        explanations(&mut printer, judgement);
    }
    printer
}

/// A finding where it first appears, and the other objects that have it.
struct Folded<'j> {
    object: &'j Located<'j>,
    finding: &'j Finding,
    others: Vec<&'j Located<'j>>,
}

/// The findings, with each missing fact once.
fn folded<'j>(judgement: &'j Weighed<'_>) -> Vec<Folded<'j>> {
    let (mut all, mut positions) = (Vec::<Folded<'j>>::new(), HashMap::new());
    for (object, finding) in judgement.findings() {
        // The replicas of a workload say the same, too.
        let position = if judgement.is_unchecked(finding) || object.generate_name.is_some() {
            *positions
                .entry((
                    finding.severity,
                    &finding.message,
                    &finding.help,
                    object.generate_name.as_ref().filter(|_| !judgement.is_unchecked(finding)),
                ))
                .or_insert(all.len())
        } else {
            all.len()
        };
        match all.get_mut(position) {
            None => all.push(Folded { object, finding, others: Vec::new() }),
            Some(first) if std::ptr::eq(*first.others.last().unwrap_or(&first.object), object) => {}
            Some(first) => first.others.push(object),
        }
    }
    all
}

pub(crate) fn findings(printer: &mut Printer, judgement: &Weighed<'_>, brevity: Brevity) {
    for Folded { object, finding, others } in folded(judgement) {
        if finding.denies() || !brevity.quiet {
            diagnostics::shared_finding(printer, object, finding, &others);
        }
    }
}

/// What `-v` adds.
fn explanations(printer: &mut Printer, judgement: &Weighed<'_>) {
    for Judged { object, verdict } in &judgement.objects {
        for note in &verdict.notes {
            printer.line(format_args!(
                "{MARGIN}note{MARGIN:#}: {}",
                Escaped(format_args!("{}:{}: {object}: {note}", object.input.name, object.line))
            ));
        }
        for Exempted { finding, reason } in &verdict.exempted {
            diagnostics::annotated(printer, MARGIN, "exempted", object, finding, &[format!("reason: {reason}")]);
        }
    }
}

pub(crate) fn summary(printer: &mut Printer, judgement: &Weighed<'_>) {
    let denied = judgement.objects.iter().filter(|judged| !judged.verdict.allowed).count();
    let problems = |severity| judgement.problems.iter().filter(|problem| problem.severity == severity).count();
    let warnings =
        folded(judgement).iter().filter(|folded| !folded.finding.denies()).count() + problems(Severity::Warning);
    let denied = denied + problems(Severity::Denial);
    let errors = match problems(Severity::Error) {
        0 => String::new(),
        count => format!(", {}", counted(count, "error")),
    };
    let style = if judgement.exit() == Exit::Done { GOOD } else { ERROR };
    let checked = counted(judgement.objects.len(), "object");
    printer.line(format_args!(
        "{style}{checked} checked: {denied} denied, {}{errors}{style:#}",
        counted(warnings, "warning")
    ));
    unchecked_summary(printer, judgement);
}

fn unchecked_summary(printer: &mut Printer, judgement: &Weighed<'_>) {
    let is_unchecked = |finding: &Finding| judgement.is_unchecked(finding);
    let objects = judgement.objects.iter().filter(|judged| judged.verdict.findings.iter().any(is_unchecked)).count();
    let folders: Vec<_> = judgement.problems.iter().filter(|problem| problem.rule().is_some()).collect();
    let counts = [(objects, "object"), (folders.len(), "folder")].into_iter().filter(|(count, _)| *count > 0);
    let what = counts.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(" and ");
    if what.is_empty() {
        return;
    }
    let some_pass = folders.iter().any(|problem| problem.exit() == Exit::Done)
        || judgement.findings().any(|(_, finding)| is_unchecked(finding) && !finding.denies());
    let rule = Escaped(&judgement.unchecked_rule);
    let advice = if some_pass {
        format!("; to make this fail, set `rules: {{{rule}: deny}}` in a Policy, or pass --deny-warnings")
    } else {
        String::new()
    };
    printer.line(format_args!("{WARNING}{what} not fully checked{WARNING:#}{advice}"));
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
        diff_line(printer, line);
    }
}

pub(super) fn diff_line(printer: &mut Printer, line: &str) {
    let style = match line.as_bytes().first() {
        Some(b'+') => AnsiColor::Green.on_default(),
        Some(b'-') => AnsiColor::Red.on_default(),
        Some(b'@') => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    };
    let (line, end) = line.strip_suffix('\r').map_or((line, ""), |line| (line, "\r"));
    printer.line(format_args!("{style}{}{style:#}{end}", Escaped(line)));
}
