//! The nodes and bound pods of a cluster, as a simulation changes them. Every change can be undone.

use std::cell::RefCell;
use std::rc::Rc;

use super::budgets::Budgets;
use super::pod_index::{PodIndex, Tally};
use super::quotas::Quotas;
use super::storage::Storage;
use crate::collections::{Map, distinct};
use crate::framework::api::{Failure, FailureCode};
use crate::framework::objects::Objects;
use crate::kubernetes::interner::Name;
use crate::kubernetes::node::{Taint, UNSCHEDULABLE};
use crate::kubernetes::object::{Body, LabelSet, Object};
use crate::kubernetes::requests::CpuAndMemory;
use crate::kubernetes::scheduling::{PodFacts, PodTerm};
use crate::kubernetes::selector::Labels;

/// The resource that every pod takes one of.
pub(super) const PODS: &str = "pods";
/// More than any node has, and small enough for sums that undo exactly.
const MAX_REQUEST: i64 = 1 << 52;

pub(crate) struct Node {
    pub(crate) object: Rc<Object>,
    /// Positions in `Cluster::pods`, ascending.
    pub(crate) pods: Vec<usize>,
    pub(crate) is_cordoned: bool,
    /// Those that keep pods off.
    pub(super) taints: Vec<Taint>,
    /// Its pods that have host ports or volumes.
    pub(super) holders: Vec<usize>,
    /// How many volumes its pods have, some perhaps counted twice.
    pub(super) volume_count: i64,
    /// The pending pods for which the scheduler holds room here.
    pub(super) nominees: Vec<Rc<Object>>,
    pub(super) scored: CpuAndMemory,
    /// Goes up with every change to its pods.
    pub(super) generation: u64,
}

pub(crate) struct BoundPod {
    pub(crate) object: Rc<Object>,
    pub(crate) facts: Rc<PodFacts>,
    pub(crate) node: usize,
    pub(crate) is_removed: bool,
    pub(super) namespace: usize,
}

pub(super) struct Namespace {
    pub(super) name: Name,
    pub(super) labels: LabelSet,
    pub(super) is_loaded: bool,
}

/// The nodes, grouped by their value of one label.
pub(super) struct Domains {
    pub(super) of_node: Vec<Option<u32>>,
    pub(super) count: usize,
    /// The domain of the empty value, or else `count`. Scoring puts nodes without the label there.
    pub(super) unlabelled: u32,
}

/// One resource on each node.
pub(super) struct Column {
    pub(super) allocatable: Vec<i64>,
    pub(super) used: Vec<i64>,
}

type Undo = Box<dyn FnOnce(&mut Cluster)>;

#[derive(Default)]
pub(crate) struct Cluster {
    /// In name order.
    pub(crate) nodes: Vec<Node>,
    pub(crate) pods: Vec<BoundPod>,
    pub(super) namespaces: Vec<Namespace>,
    pub(super) index: PodIndex,
    pub(super) storage: Storage,
    pub(super) budgets: Budgets,
    pub(super) quotas: Quotas,
    /// For each image name, the nodes that hold it and its size there.
    pub(super) images: Map<Name, Vec<(usize, i64)>>,
    pub(super) has_declared_features: bool,
    columns: Map<Name, Column>,
    namespace_numbers: Map<Name, usize>,
    domains: RefCell<Map<Box<str>, Rc<Domains>>>,
    journal: Vec<Undo>,
}

impl Cluster {
    pub(crate) fn new(objects: &Objects) -> Result<Self, Failure> {
        let count = objects.of_kind("", "Node").count();
        if count == 0 {
            let message =
                "usher found no Node objects; either the cluster has none, or you gave no --live or --cluster";
            return Err(Failure::new(FailureCode::InvalidCluster, message));
        }
        let mut cluster = Self { budgets: Budgets::new(objects), quotas: Quotas::new(objects), ..Self::default() };
        objects.of_kind("", "Node").for_each(|node| cluster.add_node(node, count));
        cluster.storage = Storage::new(objects, &cluster);
        for namespace in objects.of_kind("", "Namespace") {
            let number = cluster.namespace_number(&namespace.name);
            (cluster.namespaces[number].labels, cluster.namespaces[number].is_loaded) =
                (namespace.labels.clone(), true);
        }
        // The scheduler ignores a pod whose node is gone.
        for object in objects.of_kind("", "Pod") {
            let Body::Pod(facts) = &object.body else { continue };
            if let Some(node) = facts.node.as_ref().and_then(|name| cluster.node_named(name)) {
                cluster.push(object.clone(), facts.clone(), node);
            } else if let Some(node) = facts.nominated_node.as_ref().and_then(|name| cluster.node_named(name)) {
                cluster.nodes[node].nominees.push(object.clone());
            }
        }
        Ok(cluster)
    }

    fn add_node(&mut self, object: &Rc<Object>, count: usize) {
        let (Some(facts), number) = (object.node(), self.nodes.len()) else { return };
        for (resource, amount) in &facts.allocatable {
            let empty = || Column { allocatable: vec![0; count], used: vec![0; count] };
            self.columns.entry(resource.clone()).or_insert_with(empty).allocatable[number] = *amount;
        }
        for (name, size) in &facts.images {
            let holders = self.images.entry(name.clone()).or_default();
            if holders.last().is_none_or(|&(last, _)| last != number) {
                holders.push((number, *size));
            }
        }
        self.has_declared_features |= !facts.declared_features.is_empty();
        self.nodes.push(Node {
            object: object.clone(),
            pods: Vec::new(),
            is_cordoned: facts.is_cordoned,
            taints: facts.taints.to_vec(),
            holders: Vec::new(),
            volume_count: 0,
            nominees: Vec::new(),
            scored: [0; 2],
            generation: 0,
        });
    }

    /// Runs `play`, and then undoes all that it changed. Trials nest.
    pub(crate) fn trial<T>(&mut self, play: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.journal.len();
        let outcome = play(self);
        self.journal.split_off(mark).into_iter().rev().for_each(|undo| undo(self));
        outcome
    }

    pub(super) fn on_undo(&mut self, undo: impl FnOnce(&mut Self) + 'static) {
        self.journal.push(Box::new(undo));
    }

    /// Sets or lifts a cordon, with the taint that comes with it.
    pub(crate) fn set_cordoned(&mut self, number: usize, is_cordoned: bool) {
        let node = &mut self.nodes[number];
        let before = (node.is_cordoned, node.taints.clone());
        node.is_cordoned = is_cordoned;
        node.taints.retain(|taint| &*taint.key != UNSCHEDULABLE);
        node.taints.extend(is_cordoned.then(Taint::of_cordon));
        self.on_undo(move |cluster| (cluster.nodes[number].is_cordoned, cluster.nodes[number].taints) = before);
    }

    /// Takes a bound pod off its node, and out of its quotas.
    pub(crate) fn remove(&mut self, pod: usize) {
        if !self.pods[pod].is_removed {
            self.account(pod, -1);
            self.on_undo(move |cluster| cluster.account(pod, 1));
            self.release_quota(&self.pods[pod].object.clone());
        }
    }

    /// Marks a bound pod as deleted. It holds its room, but counts for no spread. Gives its new position.
    pub(crate) fn start_terminating(&mut self, pod: usize) -> usize {
        let BoundPod { object, facts, node, .. } = &self.pods[pod];
        let (object, facts, node) =
            (Rc::new(Object { terminating: true, ..object.with_pod_facts(facts.clone()) }), facts.clone(), *node);
        self.account(pod, -1);
        self.on_undo(move |cluster| cluster.account(pod, 1));
        self.put_on(object, facts, node)
    }

    /// The PodDisruptionBudgets that cover a pod.
    pub(crate) fn budgets_over<'s>(&'s self, pod: &'s Object) -> impl Iterator<Item = &'s Rc<Object>> {
        self.budgets.covering(pod).map(|(_, object, _)| object)
    }

    /// Deletes a pod that has no node: it leaves its quotas, and no room is held for it.
    pub(crate) fn remove_pending(&mut self, pod: &Object) {
        self.release_quota(pod);
        self.clear_nomination(pod);
    }

    pub(super) fn clear_nomination(&mut self, pod: &Object) {
        let Some(number) = pod.pod().and_then(|facts| self.node_named(facts.nominated_node.as_ref()?)) else { return };
        let before = self.nodes[number].nominees.clone();
        self.nodes[number]
            .nominees
            .retain(|nominee| (&nominee.namespace, &nominee.name) != (&pod.namespace, &pod.name));
        self.on_undo(move |cluster| cluster.nodes[number].nominees = before);
    }

    pub(super) fn put_on(&mut self, object: Rc<Object>, facts: Rc<PodFacts>, node: usize) -> usize {
        let number = self.push(object, facts, node);
        self.on_undo(move |cluster| {
            cluster.account(number, -1);
            cluster.pods.pop().iter().for_each(|pod| cluster.index.forget_last(pod));
        });
        number
    }

    fn push(&mut self, object: Rc<Object>, facts: Rc<PodFacts>, node: usize) -> usize {
        let (number, namespace) = (self.pods.len(), self.namespace_number(&object.namespace));
        self.pods.push(BoundPod { object, facts, node, namespace, is_removed: true });
        self.index.learn(number, &self.pods[number]);
        self.account(number, 1);
        number
    }

    /// Enters a pod into every sum, or with a `sign` of -1 takes it out.
    fn account(&mut self, number: usize, sign: i64) {
        self.pods[number].is_removed = sign < 0;
        let pod = &self.pods[number];
        let (node, facts) = (&mut self.nodes[pod.node], &pod.facts);
        let update = |list: &mut Vec<usize>| match list.binary_search(&number) {
            Ok(position) => drop(list.remove(position)),
            Err(position) => list.insert(position, number),
        };
        update(&mut node.pods);
        if !(facts.ports.is_empty() && facts.volumes.is_empty()) {
            update(&mut node.holders);
        }
        for claim in distinct(facts.claims()) {
            update(self.storage.users.entry((pod.object.namespace.clone(), claim.clone())).or_default());
        }
        node.generation += 1;
        node.volume_count += sign * facts.volumes.len() as i64;
        let add = |sum: &mut i64, amount: i64| *sum = sum.wrapping_add(sign * amount.min(MAX_REQUEST));
        node.scored.iter_mut().zip(facts.scored).for_each(|(sum, amount)| add(sum, amount));
        for (resource, amount) in facts.usage.requests.iter().chain([(PODS, 1)]) {
            if let Some(column) = self.columns.get_mut(resource) {
                add(&mut column.used[pod.node], amount);
            }
        }
        self.index.account(pod, &self.namespaces[pod.namespace], sign);
    }

    fn namespace_number(&mut self, name: &Name) -> usize {
        *self.namespace_numbers.entry(name.clone()).or_insert_with(|| {
            let labels = LabelSet::of_bare_namespace(name);
            self.namespaces.push(Namespace { name: name.clone(), labels, is_loaded: false });
            self.namespaces.len() - 1
        })
    }

    pub(crate) fn node_named(&self, name: &str) -> Option<usize> {
        self.nodes.binary_search_by(|node| (*node.object.name).cmp(name)).ok()
    }

    /// The bound pod of this name.
    pub(crate) fn pod_named(&self, namespace: &str, name: &str) -> Option<usize> {
        self.index.named(namespace, name).iter().copied().find(|&number| !self.pods[number].is_removed)
    }

    /// None if no node has the resource.
    pub(super) fn column(&self, resource: &str) -> Option<&Column> {
        self.columns.get(resource)
    }

    pub(super) fn domains(&self, key: &str) -> Rc<Domains> {
        let group = || {
            let mut numbers: Map<&str, u32> = Map::default();
            let mut number_of = |value| {
                let next = numbers.len() as u32;
                *numbers.entry(value).or_insert(next)
            };
            let of_node = self.nodes.iter().map(|node| node.object.labels.value(key).map(&mut number_of)).collect();
            let unlabelled = numbers.get("").copied().unwrap_or(numbers.len() as u32);
            Rc::new(Domains { of_node, count: numbers.len(), unlabelled })
        };
        self.domains.borrow_mut().entry(key.into()).or_insert_with(group).clone()
    }

    pub(super) fn namespace_labels(&self, name: &str) -> std::borrow::Cow<'_, LabelSet> {
        match self.namespace_numbers.get(name) {
            Some(&number) => std::borrow::Cow::Borrowed(&self.namespaces[number].labels),
            None => std::borrow::Cow::Owned(LabelSet::of_bare_namespace(name)),
        }
    }

    /// How many bound pods that all of `terms` select are on each node.
    pub(super) fn tally(&self, terms: &[Rc<PodTerm>]) -> Rc<Tally> {
        self.index.tally(terms, &self.pods, &self.namespaces)
    }
}
