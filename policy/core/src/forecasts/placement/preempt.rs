//! The node and the victims that the scheduler's preemption picks.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use super::cluster::BoundPod;
use super::counts::Purpose;
use super::filter::Filters;
use crate::collections::{Map, Order};

/// Up to this many candidate nodes the scheduler tries them all.
pub(super) const FULL_SEARCH: usize = 100;

/// Sorts the more important pod first: higher priority, then the earlier start. No start is the latest.
fn importance(pod: &BoundPod) -> (Reverse<i32>, i64) {
    (Reverse(pod.facts.priority), pod.facts.started.unwrap_or(i64::MAX))
}

/// The fields are in the order of `pickOneNodeForPreemption`, and the least wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    violations: usize,
    top_priority: i32,
    priority_sum: i64,
    victims: usize,
    top_start: Reverse<i64>,
}

#[derive(Clone)]
pub(crate) struct Eviction {
    pub(crate) node: usize,
    /// Positions in `Cluster::pods`, the most important first.
    pub(crate) victims: Vec<usize>,
    cost: Cost,
}

impl Eviction {
    /// How many of the victims a disruption budget protects.
    pub(crate) fn violations(&self) -> usize {
        self.cost.violations
    }
}

/// How the scheduler would make room.
pub(crate) struct Preemptions {
    /// The cheapest, among which it may pick any. Never empty.
    pub(crate) best: Vec<Rc<Eviction>>,
    /// On how many nodes preemption works.
    pub(crate) candidates: usize,
}

/// The last dry run on each node. The next replica repeats only those whose inputs have changed.
#[derive(Default)]
pub(super) struct DryRuns(Vec<Option<DryRun>>);

struct DryRun {
    inputs: u64,
    eviction: Option<Rc<Eviction>>,
}

pub(super) fn choose(filters: &Filters<'_>, nodes: &[usize]) -> Option<Preemptions> {
    let DryRuns(known) = &mut *filters.pod.demands.dry_runs.borrow_mut();
    known.resize_with(filters.cluster.nodes.len(), || None);
    let common = common_inputs(filters);
    let mut found = Preemptions { best: Vec::new(), candidates: 0 };
    for &node in nodes {
        let inputs = inputs_on(filters, node, common.clone());
        known[node].take_if(|run| run.inputs != inputs);
        let run =
            known[node].get_or_insert_with(|| DryRun { inputs, eviction: select_victims(filters, node).map(Rc::new) });
        let Some(eviction) = &run.eviction else { continue };
        found.candidates += 1;
        if found.best.first().is_some_and(|best| eviction.cost < best.cost) {
            found.best.clear();
        }
        if found.best.first().is_none_or(|best| eviction.cost == best.cost) {
            found.best.push(eviction.clone());
        }
    }
    (found.candidates > 0).then_some(found)
}

/// What can differ between the replicas of a template, on every node.
fn common_inputs(filters: &Filters<'_>) -> impl Hasher + Clone {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    filters.sharing.rivals.hash(&mut hasher);
    filters.sharing.attachables.iter().for_each(|volume| volume.driver.hash(&mut hasher));
    // A claim of its own is like any other replica's, and one that a bound pod has too is not.
    let users = |key| filters.cluster.storage.users.get(key).is_some_and(|users| !users.is_empty());
    filters.claims.uses.iter().filter(|found| users(&found.key)).for_each(|found| found.key.hash(&mut hasher));
    hasher
}

fn inputs_on(filters: &Filters<'_>, node: usize, mut hasher: impl Hasher) -> u64 {
    filters.cluster.nodes[node].generation.hash(&mut hasher);
    filters.nominees(node).for_each(|nominee| nominee.name.hash(&mut hasher));
    for (index, counted) in filters.pod_counts.iter().enumerate() {
        match counted.domains.of_node[node] {
            Some(domain) if counted.has_members[node] || !filters.cluster.nodes[node].nominees.is_empty() => {
                let count = counted.counts[domain as usize];
                counted.terms.iter().for_each(|term| Rc::as_ptr(term).hash(&mut hasher));
                match &counted.purpose {
                    Purpose::Spread(_, counts) => {
                        (count + counts.own - counts.minimum(domain, i64::MAX)).hash(&mut hasher)
                    }
                    Purpose::Affinity(_) => (count, counted.total).hash(&mut hasher),
                    Purpose::AntiAffinity(_) | Purpose::Repelled => count.hash(&mut hasher),
                }
            }
            // No victim here changes this count, so it only matters whether it passes.
            _ if filters.count_failure(node, index, &filters.no_change).is_some() => index.hash(&mut hasher),
            _ => {}
        }
    }
    hasher.finish()
}

/// Takes every lower pod off the node, then puts back as many as still leave room (`SelectVictimsOnNode`).
fn select_victims(filters: &Filters<'_>, node: usize) -> Option<Eviction> {
    let (cluster, priority) = (filters.cluster, filters.pod.facts.priority);
    let rank = |&pod: &usize| importance(&cluster.pods[pod]);
    let mut lower = cluster.nodes[node].pods.clone();
    lower.retain(|&pod| cluster.pods[pod].facts.priority < priority);
    lower.first()?;
    let mut change = filters.no_change.clone();
    lower.iter().for_each(|&pod| filters.take_off(&mut change, pod));
    if filters.first_failure_after(node, &change).is_some() {
        return None;
    }
    lower.order_by_key(rank);
    let mut spent = Map::default();
    let (protected, others): (Vec<_>, Vec<_>) =
        lower.into_iter().partition(|&pod| cluster.budgets.is_broken_by(&cluster.pods[pod].object, &mut spent));
    let mut must_go = |&pod: &usize| {
        filters.put_back(&mut change, pod);
        let is_in_the_way = filters.first_failure_after(node, &change).is_some();
        if is_in_the_way {
            filters.take_off(&mut change, pod);
        }
        is_in_the_way
    };
    let mut victims: Vec<_> = protected.into_iter().filter(&mut must_go).collect();
    let violations = victims.len();
    victims.extend(others.into_iter().filter(must_go));
    victims.order_by_key(rank);
    let (Reverse(top_priority), top_start) = rank(victims.first()?);
    // The offset makes every victim add to the sum, even one of negative priority.
    let priority_sum = victims.iter().map(|&victim| i64::from(cluster.pods[victim].facts.priority) + (1 << 31)).sum();
    let cost = Cost { violations, top_priority, priority_sum, victims: victims.len(), top_start: Reverse(top_start) };
    Some(Eviction { node, victims, cost })
}
