//! Placements for people: a summary by reason, which stays short however many nodes there are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use usher_runtime::{Candidate, Placement, Placements};

use crate::input::Located;
use crate::session::object_at;
use crate::terminal::{BOLD, ERROR, Escaped, GOOD, MARGIN, Printer, WARNING, counted, listed};

/// Of a workload's replicas and of the reasons, so many are shown.
const MAX_SHOWN: usize = 8;

pub(crate) fn print(answer: &Placements, manifests: &[Located<'_>], shows_node: impl Fn(&str) -> bool) -> Result<()> {
    let mut printer = Printer::stdout();
    for pods in answer.pods.chunk_by(|a, b| a.manifest == b.manifest) {
        let first = &pods[0];
        let manifest = object_at(manifests, first.manifest)?;
        let (fitting, others): (Vec<_>, Vec<_>) = pods.iter().partition(|pod| !pod.feasible.is_empty());
        let style = if others.is_empty() { GOOD } else { ERROR };
        let headline =
            if pods.len() == 1 { verdict(answer, first) } else { format!("{} of {} fit", fitting.len(), pods.len()) };
        printer.line(format_args!("{BOLD}{}{BOLD:#}: {style}{}{style:#}", Escaped(manifest), Escaped(headline)));
        if pods.len() > 1 {
            for pod in fitting.iter().take(MAX_SHOWN) {
                let assumed = pod.assumed.map(|node| answer.node(node)).unwrap_or_default();
                printer.line(Escaped(format_args!("  {} {}; assumed on {assumed}", pod.name, verdict(answer, pod))));
            }
            if fitting.len() > MAX_SHOWN {
                printer.line(format_args!("  and {} more", fitting.len() - MAX_SHOWN));
            }
        }
        // The replicas after one that fits nowhere fare no better, unless each makes its own room.
        let alike = |a: &&Placement, b: &&Placement| a.rejected == b.rejected && a.preemption == b.preemption;
        let groups: Vec<_> = if others.is_empty() { vec![&fitting[..1]] } else { others.chunk_by(alike).collect() };
        for group in groups.iter().take(MAX_SHOWN) {
            let Some((pod, same)) = group.split_first() else { continue };
            if pods.len() > 1 && others.is_empty() {
                printer.line(Escaped(format_args!("  for {}:", pod.name)));
            } else if pods.len() > 1 {
                let more = if same.is_empty() { String::new() } else { format!(", and so for {} more", same.len()) };
                printer.line(Escaped(format_args!("  {} {}{more}", pod.name, verdict(answer, pod))));
            }
            details(&mut printer, answer, pod, if pods.len() > 1 { "    " } else { "  " }, &shows_node);
        }
        if groups.len() > MAX_SHOWN {
            printer.line(format_args!(
                "  and {} more that do not fit",
                groups.iter().skip(MAX_SHOWN).map(|group| group.len()).sum::<usize>()
            ));
        }
        for note in pods.iter().flat_map(|pod| &pod.notes).collect::<BTreeSet<_>>() {
            printer.line(format_args!("  {MARGIN}note{MARGIN:#}: {}", Escaped(note)));
        }
    }
    let placed: BTreeSet<_> = answer.pods.iter().map(|pod| pod.manifest).collect();
    for (_, idle) in
        (0..).zip(manifests).filter(|(index, manifest)| manifest.kind == "DaemonSet" && !placed.contains(index))
    {
        printer.line(format_args!(
            "{BOLD}{}{BOLD:#}: {WARNING}its selectors and tolerations leave no node{WARNING:#}",
            Escaped(idle)
        ));
    }
    printer.finish()
}

struct Cause<'p> {
    text: &'p str,
    nodes: Vec<&'p str>,
}

/// The nodes that each cause rules out, the most common cause first.
fn by_cause<'p>(answer: &'p Placements, pod: &Placement) -> Vec<Cause<'p>> {
    // Causes are numbered as they first come up, so of two as common the scheduler's earlier filter leads.
    let mut causes: BTreeMap<_, _> = BTreeMap::new();
    for rejection in &pod.rejected {
        causes
            .entry(rejection.cause)
            .or_insert(Cause { text: answer.cause(rejection), nodes: Vec::new() })
            .nodes
            .push(answer.node(rejection.node));
    }
    let mut causes: Vec<_> = causes.into_values().collect();
    causes.iter_mut().for_each(|cause| cause.nodes.dedup());
    causes.sort_by_key(|cause| Reverse(cause.nodes.len()));
    causes
}

fn verdict(answer: &Placements, pod: &Placement) -> String {
    let tried = pod.feasible.len() + pod.rejected.chunk_by(|a, b| a.node == b.node).count();
    if !pod.feasible.is_empty() {
        return format!("fits on {} of {}", pod.feasible.len(), counted(tried, "node"));
    }
    match by_cause(answer, pod).first().filter(|cause| cause.nodes.len() == tried) {
        Some(cause) => format!("is kept off every node by: {}", cause.text),
        None => format!("fits on none of {}", counted(tried, "node")),
    }
}

fn details(
    printer: &mut Printer,
    answer: &Placements,
    pod: &Placement,
    indent: &str,
    shows_node: impl Fn(&str) -> bool,
) {
    let scored = |candidate: &Candidate| match listed(
        candidate.scores().map(|(plugin, score)| format!("{plugin} {score}")),
        2,
    ) {
        none if none.is_empty() => answer.node(candidate.node).to_owned(),
        scores => format!("{} ({scores})", answer.node(candidate.node)),
    };
    let mut ranked: Vec<_> = pod.feasible.iter().collect();
    ranked.sort_by_key(|candidate| Reverse(candidate.scores().map(|(_, score)| u16::from(score)).sum::<u16>()));
    if !ranked.is_empty() {
        printer.line(Escaped(format_args!(
            "{indent}feasible: {}",
            listed(ranked.iter().map(|candidate| scored(candidate)), 3)
        )));
    }
    let causes = by_cause(answer, pod);
    for Cause { text: cause, nodes } in causes.iter().take(MAX_SHOWN) {
        printer.line(Escaped(format_args!("{indent}{cause}: {} ({})", counted(nodes.len(), "node"), listed(nodes, 3))));
    }
    if causes.len() > MAX_SHOWN {
        printer.line(format_args!("{indent}and {}", counted(causes.len() - MAX_SHOWN, "rarer reason")));
    }
    if let Some(preemption) = &pod.preemption {
        let victims = listed(&preemption.victims, 10);
        printer.line(format_args!(
            "{indent}{WARNING}would preempt{WARNING:#} {} on {}",
            Escaped(victims),
            Escaped(answer.node(preemption.node))
        ));
    }
    for candidate in pod.feasible.iter().filter(|candidate| shows_node(answer.node(candidate.node))) {
        printer.line(Escaped(format_args!("{indent}  {}: fits", scored(candidate))));
    }
    for rejection in pod.rejected.iter().filter(|rejection| shows_node(answer.node(rejection.node))) {
        printer.line(Escaped(format_args!("{indent}  {}: {}", answer.node(rejection.node), answer.reason(rejection))));
    }
}
