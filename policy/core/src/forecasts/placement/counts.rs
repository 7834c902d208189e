//! Counts of the bound pods that can keep the incoming one off a node, by topology domain.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::cluster::{Cluster, Domains};
use super::incoming::Incoming;
use super::pod_index::HeldTerm;
use super::spread::Spread;
use crate::kubernetes::affinity::TermKind;
use crate::kubernetes::object::Object;
use crate::kubernetes::scheduling::PodTerm;

/// Why pods are counted.
pub(super) enum Purpose<'p> {
    Spread(&'p Spread<'p>, SpreadCounts),
    /// They match all of the pod's required affinity terms, of which this is one.
    Affinity(&'p PodTerm),
    AntiAffinity(&'p PodTerm),
    /// Their required anti-affinity matches the pod.
    Repelled,
}

pub(super) struct SpreadCounts {
    /// The two emptiest domains that count, with their counts.
    emptiest: Vec<(i64, u32)>,
    has_enough_domains: bool,
    /// 1 if the pod counts toward its own constraint.
    pub(super) own: i64,
}

impl SpreadCounts {
    /// The least count of any domain, where `domain` holds `count`.
    pub(super) fn minimum(&self, domain: u32, count: i64) -> i64 {
        let elsewhere = self.emptiest.iter().find(|&&(_, other)| other != domain).map_or(count, |&(least, _)| least);
        if self.has_enough_domains { elsewhere.min(count) } else { 0 }
    }
}

pub(super) struct PodCounts<'p> {
    pub(super) purpose: Purpose<'p>,
    pub(super) key: &'p str,
    pub(super) domains: Rc<Domains>,
    pub(super) counts: Vec<i64>,
    pub(super) total: i64,
    /// For each domain, the first node with a counted pod.
    pub(super) first_nodes: Vec<usize>,
    /// For each node, whether taking a pod off it could lower a count.
    pub(super) has_members: Vec<bool>,
    /// The terms that select the counted pods, or for `Repelled` the terms that those have.
    pub(super) terms: Vec<Rc<PodTerm>>,
}

impl<'p> PodCounts<'p> {
    fn new(cluster: &Cluster, purpose: Purpose<'p>, key: &'p str, terms: Vec<Rc<PodTerm>>) -> Self {
        let domains = cluster.domains(key);
        let (counts, first_nodes) = (vec![0; domains.count], vec![usize::MAX; domains.count]);
        Self {
            purpose,
            key,
            domains,
            counts,
            total: 0,
            first_nodes,
            has_members: vec![false; cluster.nodes.len()],
            terms,
        }
    }

    fn of_selected(cluster: &Cluster, purpose: Purpose<'p>, key: &'p str, terms: Vec<Rc<PodTerm>>) -> Self {
        let mut counted = Self::new(cluster, purpose, key, terms);
        cluster.tally(&counted.terms).all.iter().for_each(|(node, pods)| counted.add(node, pods));
        counted
    }

    fn add(&mut self, node: usize, pods: i64) {
        let Some(domain) = self.domains.of_node[node].map(|domain| domain as usize) else { return };
        self.counts[domain] += pods;
        self.total += pods;
        self.first_nodes[domain] = self.first_nodes[domain].min(node);
        self.has_members[node] = true;
    }

    /// What another pod adds to the count of its domain.
    pub(super) fn share_of(&self, cluster: &Cluster, other: &Object) -> i64 {
        if let Purpose::Repelled = self.purpose {
            let held = other.pod().into_iter().flat_map(|facts| &facts.terms);
            return held.filter(|held| self.terms.iter().any(|term| Rc::ptr_eq(term, held))).count() as i64;
        }
        let labels = cluster.namespace_labels(&other.namespace);
        self.terms.iter().all(|term| term.selects(other, &*labels)).into()
    }
}

/// In the order in which the scheduler's filters run.
pub(super) fn gather<'p>(cluster: &'p Cluster, pod: &'p Incoming<'p>) -> Vec<PodCounts<'p>> {
    let required = |kind| pod.facts.terms.iter().filter(move |term| term.is_required(kind));
    let mut all: Vec<_> = pod.spreads.hard.iter().map(|spread| spread_counts(cluster, pod, spread)).collect();
    for term in required(TermKind::Affinity) {
        let together = required(TermKind::Affinity).cloned().collect();
        all.push(PodCounts::of_selected(cluster, Purpose::Affinity(term), &term.topology_key, together));
    }
    for term in required(TermKind::AntiAffinity) {
        all.push(PodCounts::of_selected(cluster, Purpose::AntiAffinity(term), &term.topology_key, vec![term.clone()]));
    }
    let mut repelling = BTreeMap::new();
    for HeldTerm { term, holders } in terms_selecting(cluster, pod, |term| term.is_required(TermKind::AntiAffinity)) {
        let key = &*term.topology_key;
        let counted =
            repelling.entry(key).or_insert_with(|| PodCounts::new(cluster, Purpose::Repelled, key, Vec::new()));
        counted.terms.push(term.clone());
        holders.iter().for_each(|(node, pods)| counted.add(node, pods));
    }
    all.extend(repelling.into_values().filter(|counted| counted.total > 0));
    all
}

/// The terms of bound pods that select the incoming one.
pub(super) fn terms_selecting<'c>(
    cluster: &'c Cluster,
    pod: &'c Incoming<'_>,
    wanted: impl Fn(&PodTerm) -> bool,
) -> impl Iterator<Item = &'c HeldTerm> {
    let labels = cluster.namespace_labels(&pod.object.namespace);
    cluster.index.held_terms.iter().filter(move |held| wanted(&held.term) && held.term.selects(&pod.object, &*labels))
}

fn spread_counts<'p>(cluster: &Cluster, pod: &'p Incoming<'p>, spread: &'p Spread<'p>) -> PodCounts<'p> {
    let all_domains: Vec<_> = pod.spreads.hard.iter().map(|other| cluster.domains(other.key)).collect();
    let takes_part = |&node: &usize| {
        all_domains.iter().all(|domains| domains.of_node[node].is_some())
            && spread.includes(cluster, &pod.demands, node)
    };
    let mut counted = PodCounts::new(cluster, Purpose::Repelled, spread.key, vec![spread.term.clone()]);
    let tally = cluster.tally(&counted.terms);
    // The scheduler counts neither terminating pods nor under `{}`, yet subtracts both when it preempts them.
    for (node, _) in tally.all.iter().filter(|(node, _)| takes_part(node)) {
        counted.add(node, if spread.counts_anything() { tally.staying.on(node) } else { 0 });
    }
    let mut is_present = vec![false; counted.domains.count];
    for domain in (0..cluster.nodes.len()).filter(takes_part).filter_map(|node| counted.domains.of_node[node]) {
        is_present[domain as usize] = true;
    }
    let emptiest: Vec<_> =
        counted.counts.iter().copied().zip(0..).filter(|&(_, domain)| is_present[domain as usize]).collect();
    let has_enough_domains = emptiest.len() as i64 >= spread.min_domains;
    let first = emptiest.iter().min().copied();
    let second = emptiest.iter().filter(|&&domain| Some(domain) != first).min().copied();
    let emptiest = first.into_iter().chain(second).collect();
    let own = spread.term.selector.as_ref().is_some_and(|selector| selector.matches(&pod.object.labels)).into();
    counted.purpose = Purpose::Spread(spread, SpreadCounts { emptiest, has_enough_domains, own });
    counted
}
