//! What keeps a pod off a node.

use std::borrow::Cow;

use super::cluster::{Cluster, PODS};
use super::incoming::{Incoming, shortfall};
use super::model::Taint;
use super::tally::{self, Purpose, Tally, selects};
use crate::kube::quantity::Quantity;
use crate::selector::Labels;

#[derive(Clone, Copy)]
pub(super) enum Obstacle<'p> {
    Cordoned,
    NodeName,
    Taint(&'p Taint),
    NodeSelector,
    NodeAffinity,
    /// By its position among the demands.
    Resource(usize),
    /// By its position among the tallies, and whether having fewer pods around could help.
    Tally(usize, bool),
}

impl Obstacle<'_> {
    /// The scheduler tries preemption only on nodes whose first obstacle is one of these.
    pub(super) fn may_yield_to_preemption(&self) -> bool {
        matches!(self, Self::Resource(_) | Self::Tally(_, true))
    }
}

pub(super) struct Demand<'p> {
    pub(super) resource: &'p str,
    amount: i64,
    free: &'p [i64],
}

/// What taking some pods off one node gives back, for each demand and each tally.
#[derive(Clone)]
pub(super) struct Relief {
    pub(super) demands: Vec<i64>,
    pub(super) tallies: Vec<i64>,
}

pub(super) struct Filters<'p> {
    cluster: &'p Cluster,
    pod: &'p Incoming<'p>,
    pub(super) demands: Vec<Demand<'p>>,
    pub(super) tallies: Vec<Tally<'p>>,
    /// Whether the pod matches all of its own required affinity terms, and so may start a group.
    may_be_first: bool,
    pub(super) no_relief: Relief,
}

impl<'p> Filters<'p> {
    pub(super) fn new(cluster: &'p Cluster, pod: &'p Incoming<'p>) -> Self {
        let requests = pod.facts.requests.iter().map(|(resource, amount)| (&**resource, *amount));
        let demands: Vec<_> = [(PODS, 1)]
            .into_iter()
            .chain(requests)
            .map(|(resource, amount)| Demand { resource, amount, free: cluster.free(resource) })
            .collect();
        let tallies = tally::gather(cluster, pod);
        let namespace_labels = cluster.namespace_labels(&pod.object.namespace);
        let may_be_first = tallies.iter().all(
            |tally| !matches!(tally.purpose, Purpose::Affinity(term) if !selects(term, &pod.object, &namespace_labels)),
        );
        let no_relief = Relief { demands: vec![0; demands.len()], tallies: vec![0; tallies.len()] };
        Self { cluster, pod, demands, tallies, may_be_first, no_relief }
    }

    /// Replaces `found` with every obstacle on a node, in the scheduler's order.
    pub(super) fn obstacles(&self, node: usize, found: &mut Vec<Obstacle<'p>>) {
        let (pod, object) = (self.pod, &*self.cluster.nodes[node].object);
        let is_cordoned = object.node().is_some_and(|facts| facts.is_cordoned);
        let own = [
            (is_cordoned && !pod.tolerates(["node.kubernetes.io/unschedulable", "", "NoSchedule"]))
                .then_some(Obstacle::Cordoned),
            pod.node_name.filter(|&name| name != &*object.name).map(|_| Obstacle::NodeName),
            pod.untolerated(object).map(Obstacle::Taint),
            (!pod.node_selector.matches(&object.labels)).then_some(Obstacle::NodeSelector),
            (!pod.meets_required_terms(object)).then_some(Obstacle::NodeAffinity),
        ];
        found.clear();
        found.extend(own.into_iter().flatten());
        found.extend(self.crowding(node, &self.no_relief));
    }

    /// The obstacles that come from other pods.
    pub(super) fn crowding(&self, node: usize, relief: &Relief) -> impl Iterator<Item = Obstacle<'p>> {
        let short = (0..self.demands.len()).filter(move |&index| {
            self.free(node, index).saturating_add(relief.demands[index]) < self.demands[index].amount
        });
        short
            .map(Obstacle::Resource)
            .chain((0..self.tallies.len()).filter_map(move |index| self.tally_obstacle(node, index, relief)))
    }

    fn free(&self, node: usize, demand: usize) -> i64 {
        self.demands[demand].free.get(node).copied().unwrap_or(0)
    }

    fn tally_obstacle(&self, node: usize, index: usize, relief: &Relief) -> Option<Obstacle<'p>> {
        let tally = &self.tallies[index];
        let Some(domain) = tally.domains.of_node[node] else {
            return matches!(tally.purpose, Purpose::Spread(..) | Purpose::Affinity(_))
                .then_some(Obstacle::Tally(index, false));
        };
        let count = tally.counts[domain as usize] - relief.tallies[index];
        match &tally.purpose {
            Purpose::Port | Purpose::AntiAffinity(_) | Purpose::Repelled => {
                (count > 0).then_some(Obstacle::Tally(index, true))
            }
            Purpose::Spread(spread, evenness) => (count + evenness.own - evenness.minimum(domain, count)
                > spread.max_skew)
                .then_some(Obstacle::Tally(index, true)),
            Purpose::Affinity(_) => {
                (count <= 0 && !self.is_first_of_group(relief)).then_some(Obstacle::Tally(index, false))
            }
        }
    }

    fn is_first_of_group(&self, relief: &Relief) -> bool {
        let has_no_peer = |(tally, gone): (&Tally<'_>, &i64)| {
            !matches!(tally.purpose, Purpose::Affinity(_)) || tally.members.len() as i64 == *gone
        };
        self.may_be_first && self.tallies.iter().zip(&relief.tallies).all(has_no_peer)
    }

    /// The reason in words that many nodes share.
    pub(super) fn cause(&self, obstacle: &Obstacle<'_>) -> Cow<'static, str> {
        match *obstacle {
            Obstacle::Cordoned => "cordoned".into(),
            Obstacle::NodeName => "not the node that the pod names".into(),
            Obstacle::Taint(taint) => ["untolerated taint ", &taint.key].concat().into(),
            Obstacle::NodeSelector => "nodeSelector".into(),
            Obstacle::NodeAffinity => "node affinity".into(),
            Obstacle::Resource(0) => "too many pods".into(),
            Obstacle::Resource(index) => ["not enough ", self.demands[index].resource].concat().into(),
            Obstacle::Tally(index, _) => Cow::Borrowed(match self.tallies[index].purpose {
                Purpose::Port => "host port in use",
                Purpose::Spread(..) => "topology spread",
                Purpose::Affinity(_) => "its own pod affinity",
                Purpose::AntiAffinity(_) => "its own anti-affinity",
                Purpose::Repelled => "another pod's anti-affinity",
            }),
        }
    }

    /// The term, pod, taint or shortfall on this node.
    pub(super) fn detail(&self, node: usize, obstacle: &Obstacle<'_>) -> String {
        let (pod, object) = (self.pod, &*self.cluster.nodes[node].object);
        match *obstacle {
            Obstacle::Cordoned => "spec.unschedulable is set".into(),
            Obstacle::NodeName => ["the pod names ", pod.node_name.unwrap_or_default()].concat(),
            Obstacle::Taint(taint) => taint.to_string(),
            Obstacle::NodeSelector => pod
                .node_selector
                .first_unmet(&object.labels)
                .map(|unmet| format!("it {}", shortfall(unmet, object)))
                .unwrap_or_default(),
            Obstacle::NodeAffinity => {
                let terms = pod.required.iter().flatten().enumerate().take(4);
                terms
                    .map(|(index, term)| format!("term {index} {}", term.unmet_on(object)))
                    .collect::<Vec<_>>()
                    .join("; ")
            }
            Obstacle::Resource(0) => {
                format!("it holds {}, its limit", crate::words::counted(self.cluster.nodes[node].pods.len(), "pod"))
            }
            Obstacle::Resource(index) => {
                let Demand { resource, amount, .. } = self.demands[index];
                let [wanted, free] =
                    [amount, self.free(node, index).max(0)].map(|units| Quantity::from_units_of(resource, units));
                format!("the pod needs {wanted}, and {free} is free")
            }
            Obstacle::Tally(index, _) => self.tally_detail(node, &self.tallies[index]),
        }
    }

    fn tally_detail(&self, node: usize, tally: &Tally<'_>) -> String {
        let (key, labels) = (tally.key, &self.cluster.nodes[node].object.labels);
        let Some(domain) = tally.domains.of_node[node] else { return ["the node has no label ", key].concat() };
        let (count, value) = (tally.counts[domain as usize], labels.value(key).unwrap_or_default());
        let other = self.cluster.pods.get(tally.examples[domain as usize]).map(|other| &*other.object);
        let name = other.map(|other| other.qualified_name()).unwrap_or_default();
        match &tally.purpose {
            Purpose::Port => {
                let mut held = other.and_then(|other| other.pod()).into_iter().flat_map(|facts| &facts.ports);
                let port = held.find(|held| self.pod.facts.ports.iter().any(|wanted| wanted.clashes_with(held)));
                format!("{name} holds {}", port.map(ToString::to_string).unwrap_or_default())
            }
            Purpose::Spread(spread, evenness) => {
                let (most, least) = (count + evenness.own, evenness.minimum(domain, count));
                format!("{key}={value} would have {most} against {least} elsewhere, and maxSkew is {}", spread.max_skew)
            }
            Purpose::Affinity(term) => format!("no pod in {key}={value} matches {term} and every other required term"),
            Purpose::AntiAffinity(term) => format!("{name} in {key}={value} matches {term}"),
            Purpose::Repelled => [&name, " in ", key, "=", value, " keeps such pods away"].concat(),
        }
    }
}
