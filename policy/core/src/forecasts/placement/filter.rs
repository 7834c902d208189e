//! What keeps a pod off a node.

use std::ops::ControlFlow::{self, Break, Continue};

use super::claims::{ClaimFailure, Claims};
use super::cluster::{Cluster, Column, PODS};
use super::counts::{self, PodCounts, Purpose};
use super::incoming::Incoming;
use super::sharing::Sharing;
use crate::framework::facts::Facts;
use crate::kubernetes::affinity::TermKind;
use crate::kubernetes::object::Object;
use crate::kubernetes::selector::Labels;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FilterFailure {
    /// One of its claims rules out every node.
    UnusableClaim,
    Cordoned,
    NodeName,
    /// By its position among the node's taints.
    Taint(usize),
    NodeSelector,
    NodeAffinity,
    Port,
    /// By its position among the requests.
    Resource(usize),
    Disk,
    ExclusiveClaim,
    AttachLimit,
    Claim(ClaimFailure),
    /// By its position among the pod counts. Fewer pods around could help.
    TooManyPods(usize),
    /// The same, where they could not: the node lacks the topology label, or the pods that affinity needs.
    Unresolvable(usize),
    /// It fits, but not beside the pending pods that are nominated for the node.
    Nominees,
}

pub(super) struct Request<'p> {
    pub(super) resource: &'p str,
    pub(super) amount: i64,
    column: Option<&'p Column>,
}

impl Request<'_> {
    pub(super) fn free_on(&self, node: usize) -> i64 {
        self.column.map_or(0, |column| column.allocatable[node].saturating_sub(column.used[node]))
    }
}

/// Pods taken off one node or put on it, and what that adds to each request's use and each count.
#[derive(Clone)]
pub(super) struct Change<'p> {
    pub(super) removed: Vec<usize>,
    pub(super) added: Vec<&'p Object>,
    requests: Vec<i64>,
    pod_counts: Vec<i64>,
}

pub(super) struct Filters<'p> {
    pub(super) cluster: &'p Cluster,
    pub(super) pod: &'p Incoming<'p>,
    pub(super) requests: Vec<Request<'p>>,
    pub(super) pod_counts: Vec<PodCounts<'p>>,
    pub(super) claims: Claims,
    pub(super) sharing: Sharing<'p>,
    /// Whether the pod matches all of its own required affinity terms, and so may start a group.
    may_be_first: bool,
    pub(super) no_change: Change<'p>,
}

/// Is told each failure in the scheduler's order, and says whether to go on.
pub(super) trait OnFailure: FnMut(FilterFailure) -> ControlFlow<FilterFailure> {}
impl<F: FnMut(FilterFailure) -> ControlFlow<FilterFailure>> OnFailure for F {}

impl<'p> Filters<'p> {
    pub(super) fn new(facts: &Facts<'_>, cluster: &'p Cluster, pod: &'p Incoming<'p>) -> Self {
        let requests = [(PODS, 1)].into_iter().chain(pod.facts.usage.requests.iter());
        let requests: Vec<_> =
            requests.map(|(resource, amount)| Request { resource, amount, column: cluster.column(resource) }).collect();
        let pod_counts = counts::gather(cluster, pod);
        let may_be_first = pod_counts.iter().all(|counted| {
            !matches!(counted.purpose, Purpose::Affinity(_)) || counted.share_of(cluster, &pod.object) > 0
        });
        let no_change = Change {
            removed: Vec::new(),
            added: Vec::new(),
            requests: vec![0; requests.len()],
            pod_counts: vec![0; pod_counts.len()],
        };
        let claims = Claims::of(facts, &cluster.storage, pod);
        let sharing = Sharing::new(cluster, pod, &claims);
        Self { cluster, pod, requests, pod_counts, claims, sharing, may_be_first, no_change }
    }

    /// The nodes that the pod is tried on.
    pub(super) fn nodes(&self) -> std::ops::Range<usize> {
        self.pod.only_node.map_or(0..self.cluster.nodes.len(), |node| node..node + 1)
    }

    pub(super) fn first_failure(&self, node: usize) -> Option<FilterFailure> {
        let failure = self.check_node(node, &mut Break).break_value();
        failure.or_else(|| self.first_failure_after(node, &self.no_change))
    }

    /// Replaces `found` with every failure on a node.
    pub(super) fn failures(&self, node: usize, found: &mut Vec<FilterFailure>) {
        found.clear();
        let mut keep = |failure| {
            found.push(failure);
            Continue(())
        };
        _ = self.check_node(node, &mut keep);
        _ = self.check_pods(node, &self.no_change, &mut keep);
        if found.is_empty() && !self.fits_beside_nominees(node, &self.no_change) {
            found.push(FilterFailure::Nominees);
        }
    }

    /// Whether the scheduler would look for victims on a node where this is the first failure.
    pub(super) fn may_yield_to_preemption(failure: FilterFailure) -> bool {
        use FilterFailure::{AttachLimit, Disk, ExclusiveClaim, Nominees, Port, Resource, TooManyPods};
        matches!(failure, Port | Resource(_) | Disk | ExclusiveClaim | AttachLimit | TooManyPods(_) | Nominees)
    }

    /// The first failure that comes from other pods (`RunFilterPluginsWithNominatedPods`).
    pub(super) fn first_failure_after(&self, node: usize, change: &Change<'p>) -> Option<FilterFailure> {
        let failure = self.check_pods(node, change, &mut Break).break_value();
        failure.or_else(|| (!self.fits_beside_nominees(node, change)).then_some(FilterFailure::Nominees))
    }

    /// The filters that no other pod has a part in.
    fn check_node(&self, number: usize, fail: &mut impl OnFailure) -> ControlFlow<FilterFailure> {
        let (pod, node) = (&*self.pod.demands, &self.cluster.nodes[number]);
        if self.claims.obstacle.is_some() {
            fail(FilterFailure::UnusableClaim)?;
        }
        if node.is_cordoned && !pod.tolerates_cordon {
            fail(FilterFailure::Cordoned)?;
        }
        if pod.node_name.is_some_and(|name| name != &*node.object.name) {
            fail(FilterFailure::NodeName)?;
        }
        if let Some(taint) = pod.untolerated(node) {
            fail(FilterFailure::Taint(taint))?;
        }
        if !pod.selects(self.cluster, number) {
            if !pod.node_selector.matches(&node.object.labels) {
                fail(FilterFailure::NodeSelector)?;
            }
            if !pod.meets_required_terms(&node.object) {
                fail(FilterFailure::NodeAffinity)?;
            }
        }
        if let Err(failure) = self.claims.check(&self.cluster.storage, &node.object, |_, _| {}) {
            fail(FilterFailure::Claim(failure))?;
        }
        Continue(())
    }

    fn check_pods(&self, node: usize, change: &Change<'_>, fail: &mut impl OnFailure) -> ControlFlow<FilterFailure> {
        if self.sharing.port_holder(node, change).is_some() {
            fail(FilterFailure::Port)?;
        }
        for (index, (request, added)) in self.requests.iter().zip(&change.requests).enumerate() {
            if request.free_on(node).saturating_sub(*added) < request.amount {
                fail(FilterFailure::Resource(index))?;
            }
        }
        if !self.pod.facts.volumes.is_empty()
            && let Some(failure) = self.sharing.volume_failure(node, change)
        {
            fail(failure)?;
        }
        (0..self.pod_counts.len()).filter_map(|index| self.count_failure(node, index, change)).try_for_each(fail)
    }

    pub(super) fn count_failure(&self, node: usize, index: usize, change: &Change<'_>) -> Option<FilterFailure> {
        let counted = &self.pod_counts[index];
        let Some(domain) = counted.domains.of_node[node] else {
            return matches!(counted.purpose, Purpose::Spread(..) | Purpose::Affinity(_))
                .then_some(FilterFailure::Unresolvable(index));
        };
        let count = counted.counts[domain as usize] + change.pod_counts[index];
        match &counted.purpose {
            Purpose::AntiAffinity(_) | Purpose::Repelled => (count > 0).then_some(FilterFailure::TooManyPods(index)),
            Purpose::Spread(spread, counts) => (count + counts.own - counts.minimum(domain, count) > spread.max_skew)
                .then_some(FilterFailure::TooManyPods(index)),
            Purpose::Affinity(_) => {
                (count <= 0 && !self.is_first_of_group(change)).then_some(FilterFailure::Unresolvable(index))
            }
        }
    }

    fn is_first_of_group(&self, change: &Change<'_>) -> bool {
        let has_no_peer = |(counted, added): (&PodCounts<'_>, &i64)| {
            !matches!(counted.purpose, Purpose::Affinity(_)) || counted.total + added == 0
        };
        self.may_be_first && self.pod_counts.iter().zip(&change.pod_counts).all(has_no_peer)
    }

    /// The other pending pods, of equal or higher priority, for which room is held on a node.
    pub(super) fn nominees(&self, node: usize) -> impl Iterator<Item = &'p Object> + use<'p> {
        let pod = self.pod;
        self.cluster.nodes[node].nominees.iter().map(|nominee| &**nominee).filter(move |nominee| {
            nominee.pod().is_some_and(|facts| facts.priority >= pod.facts.priority)
                && (&nominee.namespace, &nominee.name) != (&pod.object.namespace, &pod.object.name)
        })
    }

    fn fits_beside_nominees(&self, node: usize, change: &Change<'p>) -> bool {
        if self.nominees(node).next().is_none() {
            return true;
        }
        let mut change = change.clone();
        for nominee in self.nominees(node) {
            change.added.push(nominee);
            self.shift(&mut change, nominee, 1, |_| true);
        }
        // The scheduler skips InterPodAffinity, and so a nominee's terms, where no required term is in play.
        let checks_terms = self.pod_counts.iter().any(|counted| !matches!(counted.purpose, Purpose::Spread(..)));
        let (labels, host) =
            (self.cluster.namespace_labels(&self.pod.object.namespace), &self.cluster.nodes[node].object);
        let mut terms = self.nominees(node).filter_map(Object::pod).flat_map(|facts| &facts.terms);
        let is_repelled = checks_terms
            && terms.any(|term| {
                term.is_required(TermKind::AntiAffinity)
                    && host.labels.value(&term.topology_key).is_some()
                    && term.selects(&self.pod.object, &*labels)
            });
        !is_repelled && self.check_pods(node, &change, &mut Break).is_continue()
    }

    /// Takes a bound pod off its node in `change`.
    pub(super) fn take_off(&self, change: &mut Change<'p>, pod: usize) {
        let bound = &self.cluster.pods[pod];
        change.removed.push(pod);
        self.shift(change, &bound.object, -1, |counted| counted.has_members[bound.node]);
    }

    pub(super) fn put_back(&self, change: &mut Change<'p>, pod: usize) {
        let bound = &self.cluster.pods[pod];
        change.removed.retain(|&other| other != pod);
        self.shift(change, &bound.object, 1, |counted| counted.has_members[bound.node]);
    }

    fn shift(&self, change: &mut Change<'_>, other: &Object, sign: i64, may_count: impl Fn(&PodCounts<'_>) -> bool) {
        let Some(facts) = other.pod() else { return };
        for (index, (added, wanted)) in change.requests.iter_mut().zip(&self.requests).enumerate() {
            let amount = if index == 0 { 1 } else { facts.usage.requests.of(wanted.resource) };
            *added = added.saturating_add(sign * amount);
        }
        for (added, counted) in
            change.pod_counts.iter_mut().zip(&self.pod_counts).filter(|(_, counted)| may_count(counted))
        {
            *added += sign * counted.share_of(self.cluster, other);
        }
    }
}
