//! The InterPodAffinity and NodeAffinity scores, which rank nodes and never rule one out.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::api::Candidate;
use super::cluster::{Cluster, Domains};
use super::counts::terms_selecting;
use super::incoming::Incoming;
use crate::kubernetes::affinity::{Strength, TermKind};
use crate::kubernetes::scheduling::PodTerm;

pub(super) fn rank(cluster: &Cluster, pod: &Incoming<'_>, feasible: &[usize]) -> Vec<Candidate> {
    let (by_pods, by_labels) = (inter_pod_affinity(cluster, pod, feasible), node_affinity(cluster, pod, feasible));
    let at = |scores: &Option<Vec<u8>>, index: usize| scores.as_ref().map(|scores| scores[index]);
    let candidate = |(index, &node): (usize, &usize)| Candidate {
        node: node as u32,
        inter_pod_affinity: at(&by_pods, index),
        node_affinity: at(&by_labels, index),
    };
    feasible.iter().enumerate().map(candidate).collect()
}

/// Weights summed for each domain of each topology key.
#[derive(Default)]
struct Weights<'t> {
    by_key: BTreeMap<&'t str, (Rc<Domains>, Vec<i64>)>,
    has_any: bool,
}

impl<'t> Weights<'t> {
    fn add(&mut self, cluster: &Cluster, term: &'t PodTerm, pods: impl IntoIterator<Item = usize>) {
        let (domains, sums) = self.by_key.entry(&term.topology_key).or_insert_with(|| {
            let domains = cluster.domains(&term.topology_key);
            (domains.clone(), vec![0; domains.count])
        });
        for domain in pods.into_iter().filter_map(|pod| domains.of_node[cluster.pods[pod].node]) {
            sums[domain as usize] += if term.kind == TermKind::Affinity { term.weight } else { -term.weight };
            self.has_any = true;
        }
    }

    fn on(&self, node: usize) -> i64 {
        self.by_key.values().filter_map(|(domains, sums)| Some(sums[domains.of_node[node]? as usize])).sum()
    }
}

/// None where the scheduler skips the plugin.
fn inter_pod_affinity(cluster: &Cluster, pod: &Incoming<'_>, feasible: &[usize]) -> Option<Vec<u8>> {
    feasible.first()?;
    let mut weights = Weights::default();
    for term in pod.facts.terms.iter().filter(|term| term.strength == Strength::Preferred) {
        weights.add(cluster, term, cluster.selected_by(term));
    }
    for (term, holders) in
        terms_selecting(cluster, pod, |term| term.strength == Strength::Preferred || term.kind == TermKind::Affinity)
    {
        weights.add(cluster, term, holders);
    }
    let sums: Vec<_> = weights.has_any.then(|| feasible.iter().map(|&node| weights.on(node)).collect())?;
    let (least, most) = (*sums.iter().min()?, *sums.iter().max()?);
    // In floating point, as upstream: 29 out of 100 gives 28.
    Some(
        sums.iter()
            .map(|sum| if most > least { (100.0 * ((sum - least) as f64 / (most - least) as f64)) as u8 } else { 0 })
            .collect(),
    )
}

fn node_affinity(cluster: &Cluster, pod: &Incoming<'_>, feasible: &[usize]) -> Option<Vec<u8>> {
    pod.preferred.first()?;
    let sum = |&node: &usize| {
        pod.preferred
            .iter()
            .filter(|(_, term)| term.matches(&cluster.nodes[node].object))
            .map(|&(weight, _)| weight.max(0))
            .sum()
    };
    let sums: Vec<i64> = feasible.iter().map(sum).collect();
    let most = *sums.iter().max()?;
    Some(sums.iter().map(|sum| (100 * sum).checked_div(most).unwrap_or(0) as u8).collect())
}
