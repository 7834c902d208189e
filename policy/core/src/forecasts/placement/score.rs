//! The score plugins, which rank nodes and never rule one out. Each gives None where the scheduler skips it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::cluster::{Cluster, Domains};
use super::counts::terms_selecting;
use super::incoming::Incoming;
use super::pod_index::PerNode;
use super::profile::{Plugin, Strategy};
use crate::kubernetes::affinity::{Strength, TermKind};
use crate::kubernetes::requests::SCORED;
use crate::kubernetes::scheduling::PodTerm;
use crate::kubernetes::version::{Feature, Version};

/// The scores of the feasible nodes, in their order.
#[derive(Default)]
pub(crate) struct Ranking {
    /// The plugins that run, each with its scores from 0 to 100.
    pub(super) scores: Vec<(Plugin, Vec<u8>)>,
    pub(super) totals: Vec<u32>,
}

pub(super) fn rank(cluster: &Cluster, pod: &Incoming<'_>, feasible: &[usize], version: Version) -> Ranking {
    let mut ranking = Ranking { scores: Vec::new(), totals: vec![0; feasible.len()] };
    let profile = &pod.demands.profile;
    for plugin in Plugin::ALL.into_iter().filter(|&plugin| !feasible.is_empty() && profile.weight(plugin) > 0) {
        let scores = match plugin {
            Plugin::TaintToleration => Some(taint_toleration(cluster, pod, feasible)),
            Plugin::NodeAffinity => node_affinity(cluster, pod, feasible),
            Plugin::PodTopologySpread => pod.spreads.scores(cluster, &pod.demands, feasible),
            Plugin::InterPodAffinity => inter_pod_affinity(cluster, pod, feasible),
            Plugin::NodeResourcesFit => Some(resources_fit(cluster, pod, feasible)),
            Plugin::NodeResourcesBalancedAllocation => balanced_allocation(cluster, pod, feasible, version),
            Plugin::ImageLocality => Some(image_locality(cluster, pod, feasible)),
        };
        let (Some(scores), weight) = (scores, profile.weight(plugin)) else { continue };
        ranking.totals.iter_mut().zip(&scores).for_each(|(total, &score)| *total += weight * u32::from(score));
        ranking.scores.push((plugin, scores));
    }
    ranking
}

/// Mirrors `DefaultNormalizeScore`.
fn share_of_largest(sums: Vec<i64>) -> impl Iterator<Item = u8> {
    let most = sums.iter().copied().max().unwrap_or(0);
    sums.into_iter().map(move |sum| (100 * sum).checked_div(most).unwrap_or(0) as u8)
}

fn taint_toleration(cluster: &Cluster, pod: &Incoming<'_>, feasible: &[usize]) -> Vec<u8> {
    let untolerated = |&node: &usize| {
        let taints = cluster.nodes[node].object.node().map_or(&[][..], |facts| &facts.soft_taints);
        taints.iter().filter(|taint| !pod.demands.tolerates(taint)).count() as i64
    };
    share_of_largest(feasible.iter().map(untolerated).collect()).map(|share| 100 - share).collect()
}

fn node_affinity(cluster: &Cluster, pod: &Incoming<'_>, feasible: &[usize]) -> Option<Vec<u8>> {
    let preferred = Some(&pod.demands.preferred).filter(|terms| !terms.is_empty())?;
    let sum = |&node: &usize| {
        preferred.iter().filter(|(_, term)| term.matches(&cluster.nodes[node].object)).map(|(weight, _)| weight).sum()
    };
    Some(share_of_largest(feasible.iter().map(sum).collect()).collect())
}

/// Weights summed for each domain of each topology key.
#[derive(Default)]
struct Weights<'t> {
    by_key: BTreeMap<&'t str, (Rc<Domains>, Vec<i64>)>,
    has_any: bool,
}

impl<'t> Weights<'t> {
    fn add(&mut self, cluster: &Cluster, term: &'t PodTerm, weight: i64, pods: &PerNode) {
        let (domains, sums) = self.by_key.entry(&term.topology_key).or_insert_with(|| {
            let domains = cluster.domains(&term.topology_key);
            (domains.clone(), vec![0; domains.count])
        });
        let weight = weight.clamp(0, 100) * if term.kind == TermKind::Affinity { 1 } else { -1 };
        for (domain, count) in pods.iter().filter_map(|(node, count)| Some((domains.of_node[node]?, count))) {
            sums[domain as usize] += weight * count;
            self.has_any = true;
        }
    }
}

fn inter_pod_affinity(cluster: &Cluster, pod: &Incoming<'_>, feasible: &[usize]) -> Option<Vec<u8>> {
    let (mut weights, hard_weight) = (Weights::default(), pod.demands.profile.hard_affinity_weight);
    let is_preferred = |term: &PodTerm| term.strength == Strength::Preferred;
    for term in pod.facts.terms.iter().filter(|term| is_preferred(term)) {
        weights.add(cluster, term, term.weight, &cluster.tally(std::slice::from_ref(term)).all);
    }
    for held in
        terms_selecting(cluster, pod, |term| is_preferred(term) || (term.kind == TermKind::Affinity && hard_weight > 0))
    {
        weights.add(
            cluster,
            &held.term,
            if is_preferred(&held.term) { held.term.weight } else { hard_weight },
            &held.holders,
        );
    }
    let mut sums = weights.has_any.then(|| vec![0; feasible.len()])?;
    for (domains, by_domain) in weights.by_key.values() {
        for (sum, &node) in sums.iter_mut().zip(feasible) {
            *sum += domains.of_node[node].map_or(0, |domain| by_domain[domain as usize]);
        }
    }
    let (least, most) = (*sums.iter().min()?, *sums.iter().max()?);
    // In floating point, as upstream: 29 out of 100 gives 28.
    let scaled =
        |sum: &i64| if most > least { (100.0 * ((sum - least) as f64 / (most - least) as f64)) as u8 } else { 0 };
    Some(sums.iter().map(scaled).collect())
}

/// Mirrors `leastResourceScorer` and `mostResourceScorer`.
fn resources_fit(cluster: &Cluster, pod: &Incoming<'_>, feasible: &[usize]) -> Vec<u8> {
    let profile = &pod.demands.profile;
    let (mut sums, mut weights) = (vec![0; feasible.len()], vec![0; feasible.len()]);
    for &(resource, weight) in &profile.scored_resources {
        let with_stand_ins = SCORED.iter().position(|&name| name == resource);
        let wanted = with_stand_ins.map_or(pod.facts.usage.requests.of(resource), |index| pod.demands.scored[index]);
        // An extended resource scores only for a pod that asks for it.
        let is_scored = wanted > 0 || with_stand_ins.is_some() || resource == "ephemeral-storage";
        let Some(column) = cluster.column(resource).filter(|_| is_scored) else { continue };
        for (index, &node) in feasible.iter().enumerate().filter(|&(_, &node)| column.allocatable[node] > 0) {
            let (allocatable, used) = (
                column.allocatable[node],
                with_stand_ins.map_or(column.used[node], |index| cluster.nodes[node].scored[index]),
            );
            let used = used.saturating_add(wanted).clamp(0, allocatable);
            let counted = if profile.strategy == Strategy::MostAllocated { used } else { allocatable - used };
            sums[index] += weight * (counted.saturating_mul(100) / allocatable);
            weights[index] += weight;
        }
    }
    sums.into_iter().zip(weights).map(|(sum, weight): (i64, i64)| sum.checked_div(weight).unwrap_or(0) as u8).collect()
}

/// Mirrors `balancedResourceScorer`.
fn balanced_allocation(cluster: &Cluster, pod: &Incoming<'_>, feasible: &[usize], version: Version) -> Option<Vec<u8>> {
    let wanted = SCORED.map(|name| pod.facts.usage.requests.of(name));
    if wanted == [0; 2] && version.has(Feature::BalancedAllocationSkipsBestEffort) {
        return None;
    }
    let columns = SCORED.map(|name| cluster.column(name));
    let score = |&node: &usize| {
        let share = |index: usize| {
            let column = columns[index].filter(|column| column.allocatable[node] > 0)?;
            Some((column.used[node].saturating_add(wanted[index]) as f64 / column.allocatable[node] as f64).min(1.0))
        };
        share(0).zip(share(1)).map_or(100, |(cpu, memory)| ((1.0 - ((cpu - memory) / 2.0).abs()) * 100.0) as u8)
    };
    Some(feasible.iter().map(score).collect())
}

/// Mirrors `sumImageScores` and `calculatePriority`.
fn image_locality(cluster: &Cluster, pod: &Incoming<'_>, feasible: &[usize]) -> Vec<u8> {
    let mut sums = vec![0_i64; cluster.nodes.len()];
    for holders in pod.demands.images.iter().filter_map(|image| cluster.images.get(&**image)) {
        let spread = holders.len() as f64 / cluster.nodes.len() as f64;
        holders.iter().for_each(|&(node, size)| sums[node] = sums[node].saturating_add((size as f64 * spread) as i64));
    }
    let (low, high) = (23 << 20, (1000 << 20) * pod.demands.images.len().max(1) as i64);
    feasible.iter().map(|&node| (100 * (sums[node].clamp(low, high) - low) / (high - low)) as u8).collect()
}
