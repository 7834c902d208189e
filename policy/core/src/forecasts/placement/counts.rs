//! Counts of the bound pods that matter to the incoming one, by topology domain.

use std::rc::Rc;

use super::cluster::{Cluster, Domains};
use super::incoming::{Incoming, Spread};
use crate::kubernetes::affinity::{Strength, TermKind};
use crate::kubernetes::object::Object;
use crate::kubernetes::scheduling::PodTerm;
use crate::kubernetes::selector::Labels;

/// Why pods are counted.
pub(super) enum Purpose<'p> {
    /// They hold a host port that the pod needs.
    Port,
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
    /// One counted pod for each domain, to name in a message.
    pub(super) examples: Vec<usize>,
    /// The pods whose preemption lowers a count.
    pub(super) members: Vec<usize>,
}

impl<'p> PodCounts<'p> {
    fn new(cluster: &Cluster, purpose: Purpose<'p>, key: &'p str, members: Vec<usize>) -> Self {
        Self::counting(cluster, purpose, key, cluster.domains(key), members, |_| true)
    }

    fn counting(
        cluster: &Cluster,
        purpose: Purpose<'p>,
        key: &'p str,
        domains: Rc<Domains>,
        mut members: Vec<usize>,
        counts_now: impl Fn(usize) -> bool,
    ) -> Self {
        let (mut counts, mut examples) = (vec![0; domains.count], vec![usize::MAX; domains.count]);
        members.retain(|&pod| {
            let Some(domain) = domains.of_node[cluster.pods[pod].node] else { return false };
            if counts_now(pod) {
                counts[domain as usize] += 1;
                examples[domain as usize] = examples[domain as usize].min(pod);
            }
            true
        });
        Self { purpose, key, domains, counts, examples, members }
    }
}

/// In the order in which the scheduler's filters run.
pub(super) fn gather<'p>(cluster: &'p Cluster, pod: &'p Incoming<'p>) -> Vec<PodCounts<'p>> {
    let required = |kind| {
        pod.facts
            .terms
            .iter()
            .map(|term| &**term)
            .filter(move |term| term.strength == Strength::Required && term.kind == kind)
    };
    let mut pod_counts: Vec<_> = ports(cluster, pod)
        .into_iter()
        .chain(pod.spreads.iter().map(|spread| spread_counts(cluster, pod, spread)))
        .collect();
    if let Some(first) = required(TermKind::Affinity).next() {
        let mut peers = cluster.selected_by(first);
        for term in required(TermKind::Affinity).skip(1) {
            peers.retain(|&peer| {
                selects(term, &cluster.pods[peer].object, &cluster.namespaces[cluster.pods[peer].namespace].labels)
            });
        }
        pod_counts.extend(
            required(TermKind::Affinity)
                .map(|term| PodCounts::new(cluster, Purpose::Affinity(term), &term.topology_key, peers.clone())),
        );
    }
    pod_counts.extend(required(TermKind::AntiAffinity).map(|term| {
        PodCounts::new(cluster, Purpose::AntiAffinity(term), &term.topology_key, cluster.selected_by(term))
    }));
    let mut repelling: std::collections::BTreeMap<&str, Vec<usize>> = Default::default();
    for (term, holders) in
        terms_selecting(cluster, pod, |term| term.strength == Strength::Required && term.kind == TermKind::AntiAffinity)
    {
        repelling.entry(&term.topology_key).or_default().extend(holders);
    }
    pod_counts
        .extend(repelling.into_iter().map(|(key, holders)| PodCounts::new(cluster, Purpose::Repelled, key, holders)));
    pod_counts
}

pub(super) fn selects(term: &PodTerm, pod: &Object, namespace_labels: &impl Labels) -> bool {
    term.reaches(&pod.namespace, namespace_labels)
        && term.selector.as_ref().is_some_and(|selector| selector.matches(&pod.labels))
}

/// The terms of bound pods that select the incoming one, each with the pods that have it.
pub(super) fn terms_selecting<'c>(
    cluster: &'c Cluster,
    pod: &Incoming<'_>,
    wanted: impl Fn(&PodTerm) -> bool,
) -> impl Iterator<Item = (&'c PodTerm, impl Iterator<Item = usize>)> {
    let namespace_labels = cluster.namespace_labels(&pod.object.namespace);
    let matching =
        cluster.terms.iter().filter(move |(term, _)| wanted(term) && selects(term, &pod.object, &namespace_labels));
    matching
        .map(|(term, holders)| (&**term, holders.iter().copied().filter(|&holder| !cluster.pods[holder].is_evicted)))
}

fn ports<'p>(cluster: &Cluster, pod: &Incoming<'_>) -> Option<PodCounts<'p>> {
    let wanted = Some(&pod.facts.ports).filter(|ports| !ports.is_empty())?;
    let clashes = |&other: &usize| {
        let held = cluster.pods[other].object.pod().into_iter().flat_map(|facts| &facts.ports);
        !cluster.pods[other].is_evicted
            && held.into_iter().any(|held| wanted.iter().any(|port| port.clashes_with(held)))
    };
    let nodes = pod.only_node.map_or(&cluster.nodes[..], |node| &cluster.nodes[node..=node]);
    let holders = nodes.iter().flat_map(|node| node.pods.iter().copied()).filter(clashes).collect();
    let each_node =
        Domains { of_node: (0..cluster.nodes.len() as u32).map(Some).collect(), count: cluster.nodes.len() };
    Some(PodCounts::counting(cluster, Purpose::Port, "", Rc::new(each_node), holders, |_| true))
}

fn spread_counts<'p>(cluster: &Cluster, pod: &'p Incoming<'p>, spread: &'p Spread<'p>) -> PodCounts<'p> {
    let takes_part = |node: &super::cluster::Node| {
        pod.spreads.iter().all(|other| node.object.labels.value(other.key).is_some())
            && (!spread.honours_affinity || pod.selects(&node.object))
            && (!spread.honours_taints || pod.untolerated(&node.object).is_none())
    };
    let eligible: Vec<_> = cluster.nodes.iter().map(takes_part).collect();
    let mut members = spread
        .selector
        .as_ref()
        .map(|selector| cluster.select(selector, |namespace| namespace.name == pod.object.namespace))
        .unwrap_or_default();
    members.retain(|&member| eligible[cluster.pods[member].node]);
    // The scheduler counts neither terminating pods nor under `{}`, yet subtracts both when it preempts them.
    let counts_anything = spread.selector.as_ref().is_some_and(|selector| !selector.0.is_empty());
    let counts_now = |member: usize| counts_anything && !cluster.pods[member].object.terminating;
    let mut counted =
        PodCounts::counting(cluster, Purpose::Port, spread.key, cluster.domains(spread.key), members, counts_now);
    let present = counted
        .domains
        .of_node
        .iter()
        .zip(eligible)
        .filter_map(|(domain, eligible)| if eligible { *domain } else { None });
    let mut emptiest: Vec<_> = present.map(|domain| (counted.counts[domain as usize], domain)).collect();
    emptiest.sort_unstable();
    emptiest.dedup();
    let has_enough_domains = emptiest.len() as i64 >= spread.min_domains;
    emptiest.truncate(2);
    let own = spread.selector.as_ref().is_some_and(|selector| selector.matches(&pod.object.labels)).into();
    counted.purpose = Purpose::Spread(spread, SpreadCounts { emptiest, has_enough_domains, own });
    counted
}
