//! Placements for people: a ranking, and a summary by reason that stays short however many nodes there are.

mod json;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use usher_runtime::scheduling::{Capacity, Forecast, PodForecast, WorkloadForecast};

pub(crate) use self::json::print_json;
use crate::terminal::{BOLD, ERROR, Escaped, GOOD, MARGIN, Printer, WARNING, counted, listed};

/// Of a workload's replicas and of the reasons, so many are shown.
const MAX_SHOWN: usize = 8;
const MAX_RANKED: usize = 5;

/// `titles` names each workload.
pub(crate) fn print(answer: &Forecast, titles: &[String], shows_node: &dyn Fn(&str) -> bool) -> Result<()> {
    let mut report = Report { printer: Printer::stdout(), answer, shows_node };
    if answer.workloads.is_empty() {
        report.printer.line(format_args!("{GOOD}no pod is waiting for a node{GOOD:#}"));
    }
    for (workload, title) in answer.workloads.iter().zip(titles) {
        report.workload(workload, title);
        let of_pods =
            workload.pods.iter().flat_map(|pod| pod.notes.iter().filter(|&note| Some(note) != pod.diagnosis.as_ref()));
        for note in workload.notes.iter().chain(of_pods).collect::<BTreeSet<_>>() {
            report.printer.line(format_args!("  {MARGIN}note{MARGIN:#}: {}", Escaped(note)));
        }
    }
    report.printer.finish()
}

struct Report<'r> {
    printer: Printer,
    answer: &'r Forecast,
    shows_node: &'r dyn Fn(&str) -> bool,
}

impl Report<'_> {
    fn say(&mut self, line: impl std::fmt::Display) {
        self.printer.line(Escaped(line));
    }

    fn workload(&mut self, WorkloadForecast { pods, capacity, why_no_pods, .. }: &WorkloadForecast, title: &str) {
        let (fitting, others): (Vec<_>, Vec<_>) = pods.iter().partition(|pod| pod.feasible_count > 0);
        let style = |is_good| if is_good { GOOD } else { ERROR };
        let (style, headline) = match (&pods[..], capacity) {
            ([], _) => (WARNING, why_no_pods.clone().unwrap_or("it makes no pod".into())),
            (_, Some(Capacity { running, more, is_exhausted })) => {
                let at_least = if *is_exhausted { "" } else { "at least " };
                let now = if *running > 0 { format!(", in addition to the {running} running") } else { String::new() };
                (style(*more > 0), format!("{at_least}{more} more fit{now}"))
            }
            ([only], _) => (style(others.is_empty() && only.diagnosis.is_none()), self.verdict(only)),
            _ => (style(others.is_empty()), format!("{} of {} fit", fitting.len(), pods.len())),
        };
        self.printer.line(format_args!("{BOLD}{}{BOLD:#}: {style}{}{style:#}", Escaped(title), Escaped(headline)));
        match (&pods[..], capacity) {
            (_, Some(_)) => others.iter().for_each(|next| {
                self.say(format_args!("  the next pod {}", self.verdict(next)));
                self.details(next, "    ");
            }),
            ([only], _) => self.details(only, "  "),
            _ => self.replicas(&fitting, &others),
        }
    }

    fn replicas(&mut self, fitting: &[&PodForecast], others: &[&PodForecast]) {
        for pod in fitting.iter().take(MAX_SHOWN) {
            let assumed = pod.assumed.map(|node| self.answer.node(node)).unwrap_or_default();
            self.say(format_args!("  {}: {}; counted on node {assumed}", pod.name, self.verdict(pod)));
        }
        if fitting.len() > MAX_SHOWN {
            self.say(format_args!("  and {} more", fitting.len() - MAX_SHOWN));
        }
        if let (Some(first), []) = (fitting.first(), others) {
            self.say(format_args!("  for {}:", first.name));
            self.details(first, "    ");
        }
        // The replicas after one that fits nowhere fare no better, unless each makes its own room. Only the first few have reasons.
        let alike = |a: &&PodForecast, b: &&PodForecast| {
            (a.rejected == b.rejected || b.rejected.is_empty()) && a.preemption == b.preemption
        };
        let groups: Vec<_> = others.chunk_by(alike).filter_map(<[_]>::split_first).collect();
        for (pod, same) in groups.iter().take(MAX_SHOWN) {
            self.say(format_args!("  {}: {}", pod.name, self.verdict(pod)));
            self.details(pod, "    ");
            if !same.is_empty() {
                self.say(format_args!("  the same holds for {}", counted(same.len(), "more pod")));
            }
        }
        if groups.len() > MAX_SHOWN {
            self.say(format_args!(
                "  and {} more that do not fit",
                groups.iter().skip(MAX_SHOWN).map(|(_, same)| same.len() + 1).sum::<usize>()
            ));
        }
    }

    fn verdict(&self, pod: &PodForecast) -> String {
        let tried = counted(pod.tried as usize, "node");
        let causes = by_cause(self.answer, pod);
        let misfit = if pod.preemption.is_some() { "fits only by preemption" } else { "fits on no node" };
        match (&pod.refusal, causes.first()) {
            (Some(refusal), _) => format!("is refused at admission: {refusal}"),
            _ if pod.feasible_count > 0 => {
                // Something other than the nodes can hold it, such as a scheduling gate.
                let but = pod.diagnosis.as_ref().map(|diagnosis| format!(", but {diagnosis}")).unwrap_or_default();
                format!("fits on {} of {tried}{but}", pod.feasible_count)
            }
            (_, Some(cause)) if cause.nodes.len() == pod.tried as usize => {
                let everywhere = causes.iter().filter(|other| other.nodes.len() == cause.nodes.len());
                format!("{misfit}: {}", listed(everywhere.map(|cause| cause.text), 3))
            }
            (_, Some(_)) => {
                let counts =
                    causes.iter().map(|cause| format!("{} ({})", cause.text, counted(cause.nodes.len(), "node")));
                format!("{misfit}: {}", listed(counts, 3))
            }
            (_, None) => misfit.into(),
        }
    }

    fn details(&mut self, pod: &PodForecast, indent: &str) {
        if pod.refusal.is_some() {
            return;
        }
        // Scores do not help with a pod that something other than the nodes holds back.
        if pod.diagnosis.is_none() {
            self.ranking(pod, indent);
        }
        let (answer, causes) = (self.answer, by_cause(self.answer, pod));
        for Cause { text, nodes } in causes.iter().take(MAX_SHOWN) {
            self.say(format_args!("{indent}{text}: {} ({})", counted(nodes.len(), "node"), listed(nodes, 3)));
        }
        if causes.len() > MAX_SHOWN {
            self.say(format_args!("{indent}and {}", counted(causes.len() - MAX_SHOWN, "rarer reason")));
        }
        let shows_node = self.shows_node;
        let shown: Vec<_> = pod.rejected.iter().filter(|rejection| shows_node(answer.node(rejection.node))).collect();
        if !shown.is_empty() {
            self.say(format_args!("{indent}by node:"));
        }
        for rejection in shown {
            self.say(format_args!("{indent}  {}: {}", answer.node(rejection.node), answer.reason(rejection)));
        }
        if let Some(diagnosis) = pod.diagnosis.as_ref().filter(|_| pod.feasible_count == 0) {
            self.say(format_args!("{indent}{diagnosis}"));
        }
        if let Some(preemption) = &pod.preemption {
            let (victims, node) = (Escaped(listed(&preemption.victims, 10)), Escaped(answer.node(preemption.node)));
            self.printer.line(format_args!("{indent}{WARNING}would preempt{WARNING:#} {victims} on {node}"));
        }
        for suggestion in &pod.suggestions {
            self.printer.line(format_args!("{indent}{GOOD}try{GOOD:#}: {}", Escaped(&suggestion.message)));
        }
    }

    /// A column for each of the best nodes, and a row for each plugin.
    fn ranking(&mut self, pod: &PodForecast, indent: &str) {
        let name = |index: usize| self.answer.node(pod.feasible[index]);
        let mut ranked: Vec<_> = (0..pod.feasible.len()).collect();
        ranked.sort_by_key(|&index| Reverse(pod.totals.get(index)));
        let (best, rest) = ranked.split_at(ranked.len().min(MAX_RANKED));
        let shown: Vec<_> =
            best.iter().chain(rest.iter().filter(|&&index| (self.shows_node)(name(index)))).copied().collect();
        let mut lines = Vec::new();
        for columns in shown.chunks(MAX_RANKED) {
            let row = |label: &str, cell: &dyn Fn(usize) -> String| {
                let cells =
                    columns.iter().map(|&index| format!("  {:>1$}", cell(index), name(index).chars().count().max(4)));
                format!("{indent}{label:35}{}", cells.collect::<String>())
            };
            lines.push(row("score (weight)", &|index| name(index).into()));
            for plugin in &pod.scores {
                lines.push(row(&format!("{} ({})", plugin.plugin, plugin.weight), &|index| {
                    plugin.scores.get(index).map(u8::to_string).unwrap_or_default()
                }));
            }
            lines.push(row("total", &|index| pod.totals.get(index).map(u32::to_string).unwrap_or_default()));
        }
        lines.extend(
            (!pod.best.is_empty())
                .then(|| format!("{indent}best: {}", listed(pod.best.iter().map(|&node| self.answer.node(node)), 5))),
        );
        lines.into_iter().for_each(|line| self.say(line));
    }
}

struct Cause<'p> {
    text: &'p str,
    nodes: Vec<&'p str>,
}

/// The nodes that each cause rules out, the most common cause first.
fn by_cause<'p>(answer: &'p Forecast, pod: &PodForecast) -> Vec<Cause<'p>> {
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
