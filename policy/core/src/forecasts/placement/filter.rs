//! What keeps a pod off a node.

use std::borrow::Cow;

use super::cluster::{Cluster, PODS};
use super::counts::{self, PodCounts, Purpose, selects};
use super::incoming::{Incoming, shortfall};
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::scheduling::Taint;
use crate::kubernetes::selector::Labels;

#[derive(Clone, Copy)]
pub(super) enum FilterFailure<'p> {
    Cordoned,
    NodeName,
    Taint(&'p Taint),
    NodeSelector,
    NodeAffinity,
    /// By its position among the requests.
    Resource(usize),
    /// By its position among the pod counts. Fewer pods around could help.
    TooManyPods(usize),
    /// The same, where they could not: the node lacks the topology label, or the pods that affinity needs.
    Unresolvable(usize),
}

impl FilterFailure<'_> {
    /// The scheduler tries preemption only on nodes whose first failure is one of these.
    pub(super) fn may_yield_to_preemption(&self) -> bool {
        matches!(self, Self::Resource(_) | Self::TooManyPods(_))
    }
}

pub(super) struct Request<'p> {
    pub(super) resource: &'p str,
    amount: i64,
    free: &'p [i64],
}

/// What taking some pods off one node gives back, for each request and each count.
#[derive(Clone)]
pub(super) struct Freed {
    pub(super) requests: Vec<i64>,
    pub(super) pod_counts: Vec<i64>,
}

pub(super) struct Filters<'p> {
    cluster: &'p Cluster,
    pod: &'p Incoming<'p>,
    pub(super) requests: Vec<Request<'p>>,
    pub(super) pod_counts: Vec<PodCounts<'p>>,
    /// Whether the pod matches all of its own required affinity terms, and so may start a group.
    may_be_first: bool,
    pub(super) nothing_freed: Freed,
}

impl<'p> Filters<'p> {
    pub(super) fn new(cluster: &'p Cluster, pod: &'p Incoming<'p>) -> Self {
        let requests = pod.facts.requests.iter().map(|(resource, amount)| (&**resource, *amount));
        let requests: Vec<_> = [(PODS, 1)]
            .into_iter()
            .chain(requests)
            .map(|(resource, amount)| Request { resource, amount, free: cluster.free(resource) })
            .collect();
        let pod_counts = counts::gather(cluster, pod);
        let namespace_labels = cluster.namespace_labels(&pod.object.namespace);
        let may_be_first = pod_counts.iter().all(
            |counted| !matches!(counted.purpose, Purpose::Affinity(term) if !selects(term, &pod.object, &namespace_labels)),
        );
        let nothing_freed = Freed { requests: vec![0; requests.len()], pod_counts: vec![0; pod_counts.len()] };
        Self { cluster, pod, requests, pod_counts, may_be_first, nothing_freed }
    }

    /// Replaces `found` with every failure on a node, in the scheduler's order.
    pub(super) fn failures(&self, node: usize, found: &mut Vec<FilterFailure<'p>>) {
        let (pod, object) = (self.pod, &*self.cluster.nodes[node].object);
        let is_cordoned = object.node().is_some_and(|facts| facts.is_cordoned);
        let own = [
            (is_cordoned && !pod.tolerates(&Taint::no_schedule("node.kubernetes.io/unschedulable")))
                .then_some(FilterFailure::Cordoned),
            pod.node_name.filter(|&name| name != &*object.name).map(|_| FilterFailure::NodeName),
            pod.untolerated(object).map(FilterFailure::Taint),
            (!pod.node_selector.matches(&object.labels)).then_some(FilterFailure::NodeSelector),
            (!pod.meets_required_terms(object)).then_some(FilterFailure::NodeAffinity),
        ];
        found.clear();
        found.extend(own.into_iter().flatten());
        found.extend(self.failures_from_other_pods(node, &self.nothing_freed));
    }

    /// The failures that come from other pods.
    pub(super) fn failures_from_other_pods(
        &self,
        node: usize,
        freed: &Freed,
    ) -> impl Iterator<Item = FilterFailure<'p>> {
        let short = (0..self.requests.len()).filter(move |&index| {
            self.free(node, index).saturating_add(freed.requests[index]) < self.requests[index].amount
        });
        short
            .map(FilterFailure::Resource)
            .chain((0..self.pod_counts.len()).filter_map(move |index| self.count_failure(node, index, freed)))
    }

    fn free(&self, node: usize, wanted: usize) -> i64 {
        self.requests[wanted].free.get(node).copied().unwrap_or(0)
    }

    fn count_failure(&self, node: usize, index: usize, freed: &Freed) -> Option<FilterFailure<'p>> {
        let counted = &self.pod_counts[index];
        let Some(domain) = counted.domains.of_node[node] else {
            return matches!(counted.purpose, Purpose::Spread(..) | Purpose::Affinity(_))
                .then_some(FilterFailure::Unresolvable(index));
        };
        let count = counted.counts[domain as usize] - freed.pod_counts[index];
        match &counted.purpose {
            Purpose::Port | Purpose::AntiAffinity(_) | Purpose::Repelled => {
                (count > 0).then_some(FilterFailure::TooManyPods(index))
            }
            Purpose::Spread(spread, counts) => (count + counts.own - counts.minimum(domain, count) > spread.max_skew)
                .then_some(FilterFailure::TooManyPods(index)),
            Purpose::Affinity(_) => {
                (count <= 0 && !self.is_first_of_group(freed)).then_some(FilterFailure::Unresolvable(index))
            }
        }
    }

    fn is_first_of_group(&self, freed: &Freed) -> bool {
        let has_no_peer = |(counted, gone): (&PodCounts<'_>, &i64)| {
            !matches!(counted.purpose, Purpose::Affinity(_)) || counted.members.len() as i64 == *gone
        };
        self.may_be_first && self.pod_counts.iter().zip(&freed.pod_counts).all(has_no_peer)
    }

    /// The reason in words that many nodes share.
    pub(super) fn cause(&self, failure: &FilterFailure<'_>) -> Cow<'static, str> {
        match *failure {
            FilterFailure::Cordoned => "cordoned".into(),
            FilterFailure::NodeName => "not the node that the pod names".into(),
            FilterFailure::Taint(taint) => ["untolerated taint ", &taint.key].concat().into(),
            FilterFailure::NodeSelector => "nodeSelector".into(),
            FilterFailure::NodeAffinity => "node affinity".into(),
            FilterFailure::Resource(0) => "too many pods".into(),
            FilterFailure::Resource(index) => ["not enough ", self.requests[index].resource].concat().into(),
            FilterFailure::TooManyPods(index) | FilterFailure::Unresolvable(index) => {
                Cow::Borrowed(match self.pod_counts[index].purpose {
                    Purpose::Port => "host port in use",
                    Purpose::Spread(..) => "topology spread",
                    Purpose::Affinity(_) => "its own pod affinity",
                    Purpose::AntiAffinity(_) => "its own anti-affinity",
                    Purpose::Repelled => "another pod's anti-affinity",
                })
            }
        }
    }

    /// The term, pod, taint or shortfall on this node.
    pub(super) fn detail(&self, node: usize, failure: &FilterFailure<'_>) -> String {
        let (pod, object) = (self.pod, &*self.cluster.nodes[node].object);
        match *failure {
            FilterFailure::Cordoned => "spec.unschedulable is set".into(),
            FilterFailure::NodeName => ["the pod names ", pod.node_name.unwrap_or_default()].concat(),
            FilterFailure::Taint(taint) => taint.to_string(),
            FilterFailure::NodeSelector => pod
                .node_selector
                .first_unmet(&object.labels)
                .map(|unmet| format!("it {}", shortfall(unmet, object)))
                .unwrap_or_default(),
            FilterFailure::NodeAffinity => {
                let terms = pod.required.iter().flatten().enumerate().take(4);
                terms
                    .map(|(index, term)| format!("term {index} {}", term.unmet_on(object)))
                    .collect::<Vec<_>>()
                    .join("; ")
            }
            FilterFailure::Resource(0) => {
                format!("it holds {}, its limit", crate::text::counted(self.cluster.nodes[node].pods.len(), "pod"))
            }
            FilterFailure::Resource(index) => {
                let Request { resource, amount, .. } = self.requests[index];
                let [wanted, free] =
                    [amount, self.free(node, index).max(0)].map(|units| Quantity::from_units_of(resource, units));
                format!("the pod needs {wanted}, and {free} is free")
            }
            FilterFailure::TooManyPods(index) | FilterFailure::Unresolvable(index) => {
                self.count_detail(node, &self.pod_counts[index])
            }
        }
    }

    fn count_detail(&self, node: usize, counted: &PodCounts<'_>) -> String {
        let (key, labels) = (counted.key, &self.cluster.nodes[node].object.labels);
        let Some(domain) = counted.domains.of_node[node] else { return ["the node has no label ", key].concat() };
        let (count, value) = (counted.counts[domain as usize], labels.value(key).unwrap_or_default());
        let other = self.cluster.pods.get(counted.examples[domain as usize]).map(|other| &*other.object);
        let name = other.map(|other| other.qualified_name()).unwrap_or_default();
        match &counted.purpose {
            Purpose::Port => {
                let mut held = other.and_then(|other| other.pod()).into_iter().flat_map(|facts| &facts.ports);
                let port = held.find(|held| self.pod.facts.ports.iter().any(|wanted| wanted.clashes_with(held)));
                format!("{name} holds {}", port.map(ToString::to_string).unwrap_or_default())
            }
            Purpose::Spread(spread, counts) => {
                let (most, least) = (count + counts.own, counts.minimum(domain, count));
                format!("{key}={value} would have {most} against {least} elsewhere, and maxSkew is {}", spread.max_skew)
            }
            Purpose::Affinity(term) => format!("no pod in {key}={value} matches {term} and every other required term"),
            Purpose::AntiAffinity(term) => format!("{name} in {key}={value} matches {term}"),
            Purpose::Repelled => [&name, " in ", key, "=", value, " keeps such pods away"].concat(),
        }
    }
}
