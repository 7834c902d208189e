//! The node and the victims that the scheduler's preemption picks.

use std::cmp::Reverse;

use super::cluster::{Cluster, PODS};
use super::filter::{Filters, Freed};
use super::incoming::Incoming;
use crate::collections::Map;
use crate::kubernetes::object::{Body, Object};

/// Up to this many candidate nodes the scheduler tries them all.
const FULL_SEARCH: usize = 100;

/// Sorts the more important pod first: higher priority, then the earlier start. No start is the latest.
type Importance<'c> = (Reverse<i32>, (bool, &'c str));

fn importance(pod: &Object) -> Importance<'_> {
    let (priority, started) = pod.pod().map_or((0, None), |facts| (facts.priority, facts.started.as_deref()));
    (Reverse(priority), (started.is_none(), started.unwrap_or_default()))
}

pub(super) struct Eviction {
    pub(super) node: usize,
    /// The most important first.
    pub(super) victims: Vec<usize>,
    violations: usize,
}

/// Mirrors `pickOneNodeForPreemption`.
pub(super) fn choose(
    cluster: &Cluster,
    pod: &Incoming<'_>,
    filters: &Filters<'_>,
    nodes: &[usize],
    notes: &mut Vec<String>,
) -> Option<Eviction> {
    let mut memberships: Map<usize, Vec<usize>> = Map::default();
    for (index, counted) in filters.pod_counts.iter().enumerate() {
        counted.members.iter().for_each(|&member| memberships.entry(member).or_default().push(index));
    }
    let dry_run = DryRun { cluster, pod, filters, memberships };
    let evictions: Vec<_> = nodes.iter().filter_map(|&node| dry_run.on(node)).collect();
    let cost = |eviction: &Eviction| {
        let victims = || eviction.victims.iter().map(|&victim| importance(&cluster.pods[victim].object));
        // The offset makes every victim add to the sum, even one of negative priority.
        let sum: i64 = victims().map(|(Reverse(priority), _)| i64::from(priority) + (1 << 31)).sum();
        let (top, start) = victims().next().map(|(Reverse(priority), start)| (priority, start)).unzip();
        (eviction.violations, top, sum, eviction.victims.len(), Reverse(start))
    };
    let chosen = evictions.iter().min_by_key(|eviction| cost(eviction))?;
    if evictions.len() > FULL_SEARCH {
        notes.push(format!(
            "preemption works on {} nodes, of which the scheduler tries only a sample, so it may pick another",
            evictions.len()
        ));
    } else if let tied @ 2.. = evictions.iter().filter(|other| cost(other) == cost(chosen)).count() {
        notes.push(format!("{tied} nodes tie for preemption, and the scheduler may pick any of them"));
    }
    if chosen.violations > 0 {
        notes.push(format!(
            "the preemption breaks a disruption budget for {}",
            crate::text::counted(chosen.violations, "victim")
        ));
    }
    Some(Eviction { victims: chosen.victims.clone(), ..*chosen })
}

struct DryRun<'c> {
    cluster: &'c Cluster,
    pod: &'c Incoming<'c>,
    filters: &'c Filters<'c>,
    /// The counts that count each pod.
    memberships: Map<usize, Vec<usize>>,
}

impl DryRun<'_> {
    /// Takes every lower pod off the node, then puts back as many as still leave room (`SelectVictimsOnNode`).
    fn on(&self, node: usize) -> Option<Eviction> {
        let rank = |&pod: &usize| importance(&self.cluster.pods[pod].object);
        let mut lower: Vec<_> = self.cluster.nodes[node]
            .pods
            .iter()
            .copied()
            .filter(|pod| rank(pod).0.0 < self.pod.facts.priority)
            .collect();
        let mut freed = self.filters.nothing_freed.clone();
        lower.iter().for_each(|&pod| self.shift(&mut freed, pod, 1));
        let fits = |freed: &Freed| self.filters.failures_from_other_pods(node, freed).next().is_none();
        if lower.is_empty() || !fits(&freed) {
            return None;
        }
        lower.sort_by(|a, b| rank(a).cmp(&rank(b)));
        let mut spent = Map::default();
        let mut lower: Vec<_> = lower.into_iter().map(|pod| (self.breaks_budget(pod, &mut spent), pod)).collect();
        lower.sort_by(|(a_violates, _), (b_violates, _)| b_violates.cmp(a_violates));
        lower.retain(|&(_, pod)| {
            self.shift(&mut freed, pod, -1);
            let must_go = !fits(&freed);
            self.shift(&mut freed, pod, must_go.into());
            must_go
        });
        let mut victims: Vec<_> = lower.iter().map(|&(_, pod)| pod).collect();
        victims.sort_by(|a, b| rank(a).cmp(&rank(b)));
        (!victims.is_empty()).then(|| Eviction {
            node,
            victims,
            violations: lower.iter().filter(|(violates, _)| *violates).count(),
        })
    }

    fn shift(&self, freed: &mut Freed, pod: usize, by: i64) {
        let requests = self.cluster.pods[pod].object.pod().map_or(&[][..], |facts| &facts.requests);
        for (freed, wanted) in freed.requests.iter_mut().zip(&self.filters.requests) {
            let request =
                requests.iter().find(|(resource, _)| &**resource == wanted.resource).map(|&(_, amount)| amount);
            *freed = freed.saturating_add(by * request.unwrap_or((wanted.resource == PODS).into()));
        }
        self.memberships.get(&pod).into_iter().flatten().for_each(|&counted| freed.pod_counts[counted] += by);
    }

    /// Charges the pod to each budget that covers it, and says whether one is now overdrawn (`filterPodsWithPDBViolation`).
    fn breaks_budget(&self, pod: usize, spent: &mut Map<usize, i64>) -> bool {
        let (pod, budgets) = (&self.cluster.pods[pod].object, &self.cluster.budgets);
        let first = budgets.partition_point(|budget| budget.namespace < pod.namespace);
        let mut overdrawn = false;
        for (number, object) in
            budgets.iter().enumerate().skip(first).take_while(|(_, budget)| budget.namespace == pod.namespace)
        {
            let Body::Budget(budget) = &object.body else { continue };
            if !pod.labels.0.is_empty()
                && !budget.selector.0.is_empty()
                && budget.selector.matches(&pod.labels)
                && !budget.disrupted.contains(&pod.name)
            {
                let count = spent.entry(number).or_default();
                *count += 1;
                overdrawn |= *count > budget.disruptions_allowed;
            }
        }
        overdrawn
    }
}
