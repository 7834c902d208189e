//! The previews of a drain and of a rollout: a short timeline, and how it ends.

use anyhow::Result;
use serde_json::{Value, json};
use usher_runtime::disruption::{ApplyPreview, Course, DrainPreview, HeldPods, RolloutOutcome};

use super::{Format, json as json_output};
use crate::terminal::{BOLD, ERROR, Escaped, GOOD, MARGIN, Printer, WARNING, counted, listed};

const MAX_LISTED: usize = 10;

fn drain_json(preview: &DrainPreview) -> Value {
    let DrainPreview { nodes, completes, refused, blocked, pending, not_created, lost, course } = preview;
    let counts = |held: &[HeldPods]| held.iter().map(|held| (&held.workload, held.pods)).collect::<Value>();
    let reasons = |held: &[HeldPods]| held.iter().map(|held| (&held.workload, &*held.reason)).collect::<Value>();
    json!({
        "nodes": nodes, "completes": completes, "refused": refused, "blocked": counts(blocked), "pending": counts(pending),
        "notCreated": counts(not_created), "lost": lost, "preempted": course.preempted, "racy": course.racy,
        "reasons": {"blocked": reasons(blocked), "pending": reasons(pending), "notCreated": reasons(not_created)},
        "timeline": course.timeline, "notes": course.notes,
    })
}

pub(crate) fn print_drain(preview: &DrainPreview, format: Format) -> Result<()> {
    if format == Format::Json {
        return json_output::print(&drain_json(preview));
    }
    let mut printer = Printer::stdout();
    timeline(&mut printer, &preview.course);
    let (style, end) = match (preview.completes, preview.refused) {
        (true, _) => (GOOD, "completes"),
        (false, true) => (ERROR, "is refused by kubectl"),
        (false, false) => (ERROR, "never completes"),
    };
    printer.line(format_args!("{style}The drain of {} {end}{style:#}", Escaped(listed(&preview.nodes, 5))));
    for (label, held) in
        [("blocked", &preview.blocked), ("Pending", &preview.pending), ("not created", &preview.not_created)]
    {
        for HeldPods { workload, pods, reason } in held.iter().take(MAX_LISTED) {
            let text = format!("{} of {workload}: {reason}", counted(*pods as usize, "pod"));
            printer.line(format_args!("  {WARNING}{label}{WARNING:#}: {}", Escaped(text)));
        }
        if held.len() > MAX_LISTED {
            printer.line(format_args!(
                "  {WARNING}{label}{WARNING:#}: pods of {} more workloads",
                held.len() - MAX_LISTED
            ));
        }
    }
    if !preview.lost.is_empty() {
        printer.line(format_args!("  {ERROR}lost for good{ERROR:#}: {}", Escaped(listed(&preview.lost, MAX_LISTED))));
    }
    remarks(&mut printer, &preview.course);
    printer.finish()
}

/// One line for each node.
pub(crate) fn print_each(previews: &[DrainPreview], format: Format) -> Result<()> {
    let drainable = previews.iter().filter(|preview| preview.completes).count();
    if format == Format::Json {
        let nodes: Value = previews.iter().map(|preview| (preview.nodes.concat(), drain_json(preview))).collect();
        return json_output::print(&json!({"completes": drainable == previews.len(), "nodes": nodes}));
    }
    let (mut printer, width) =
        (Printer::stdout(), previews.iter().map(|preview| preview.nodes.concat().len()).max().unwrap_or(0));
    for DrainPreview { nodes, completes, blocked, pending, not_created, lost, course, .. } in previews {
        let pods = |held: &[HeldPods]| held.iter().map(|held| held.pods as usize).sum();
        let costs = [
            (pods(pending), "Pending"),
            (pods(not_created), "not created"),
            (lost.len(), "lost"),
            (course.preempted.len(), "preempted"),
        ];
        let costs = costs
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{} {what}", counted(count, "pod")));
        let cause = blocked.first().map(|held| format!("{}: {}", held.workload, held.reason));
        let remarks: Vec<_> = cause.into_iter().chain(costs).chain(course.racy.then(|| "racy".into())).collect();
        let (style, end) = if *completes { (GOOD, "completes") } else { (ERROR, "blocked") };
        let rest = if remarks.is_empty() { String::new() } else { format!(": {}", remarks.join("; ")) };
        printer.line(format_args!(
            "{:width$}  {style}{end}{style:#}{}",
            Escaped(nodes.concat()).to_string(),
            Escaped(rest)
        ));
    }
    printer.line(format_args!("{BOLD}{drainable} of {} could be drained{BOLD:#}", counted(previews.len(), "node")));
    if previews.iter().any(|preview| !preview.course.notes.is_empty()) {
        printer.line(format_args!(
            "{MARGIN}note{MARGIN:#}: some previews have notes; preview one node, or use -o json, to see them"
        ));
    }
    printer.finish()
}

pub(crate) fn print_apply(ApplyPreview { completes, workloads, course }: &ApplyPreview, format: Format) -> Result<()> {
    if format == Format::Json {
        let each = |value: fn(&RolloutOutcome) -> Option<Value>| {
            workloads.iter().filter_map(|end| Some((&end.workload, value(end)?))).collect::<Value>()
        };
        return json_output::print(&json!({
            "completes": completes,
            "workloads": each(|end| Some(json!({"updated": end.updated, "old": end.old, "pending": end.pending}))),
            "stuck": each(|end| end.reason.as_ref().map(|reason| json!({"reason": reason, "suggestions": end.suggestions}))),
            "preempted": course.preempted, "racy": course.racy, "timeline": course.timeline, "notes": course.notes,
        }));
    }
    let mut printer = Printer::stdout();
    timeline(&mut printer, course);
    for RolloutOutcome { workload, completes, updated, old, pending, reason, suggestions } in workloads {
        let (style, end) = if *completes { (GOOD, "completes") } else { (ERROR, "gets stuck") };
        printer.line(format_args!(
            "{BOLD}{}{BOLD:#} {style}{end}{style:#}: {updated} updated, {old} old, {pending} Pending",
            Escaped(workload)
        ));
        reason.iter().for_each(|reason| printer.line(format_args!("  {}", Escaped(reason))));
        suggestions
            .iter()
            .for_each(|suggestion| printer.line(format_args!("  {GOOD}try{GOOD:#}: {}", Escaped(suggestion))));
    }
    remarks(&mut printer, course);
    printer.finish()
}

fn timeline(printer: &mut Printer, course: &Course) {
    course.timeline.iter().for_each(|step| printer.line(format_args!("  {}", Escaped(step))));
}

fn remarks(printer: &mut Printer, course: &Course) {
    if !course.preempted.is_empty() {
        printer
            .line(format_args!("  {WARNING}preempted{WARNING:#}: {}", Escaped(listed(&course.preempted, MAX_LISTED))));
    }
    if course.racy {
        printer
            .line(format_args!("{WARNING}racy{WARNING:#}: the result depends on timing, so the real one may differ"));
    }
    course.notes.iter().for_each(|note| printer.line(format_args!("{MARGIN}note{MARGIN:#}: {}", Escaped(note))));
}
