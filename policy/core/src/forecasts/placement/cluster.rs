//! The nodes and bound pods of a snapshot, indexed by label and topology.

use std::cell::RefCell;
use std::rc::Rc;

use crate::collections::Map;
use crate::framework::api::{Failure, FailureCode};
use crate::framework::objects::Objects;
use crate::kubernetes::interner::Name;
use crate::kubernetes::object::{LabelSet, Object};
use crate::kubernetes::scheduling::PodTerm;
use crate::kubernetes::selector::{Dialect, Labels, Requirement, Selector, Test};

#[derive(Clone)]
pub(super) struct Node {
    pub(super) object: Rc<Object>,
    pub(super) pods: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct BoundPod {
    pub(super) object: Rc<Object>,
    pub(super) node: usize,
    pub(super) namespace: usize,
    pub(super) is_evicted: bool,
}

#[derive(Clone)]
pub(super) struct Namespace {
    pub(super) name: Name,
    pub(super) labels: LabelSet,
    pub(super) is_loaded: bool,
}

/// The nodes, grouped by their value of one label.
pub(super) struct Domains {
    pub(super) of_node: Vec<Option<u32>>,
    pub(super) count: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Cluster {
    /// In name order.
    pub(super) nodes: Vec<Node>,
    pub(super) pods: Vec<BoundPod>,
    pub(super) namespaces: Vec<Namespace>,
    pub(super) budgets: Vec<Rc<Object>>,
    pub(super) has_nominated_pods: bool,
    /// Each distinct term of a bound pod, with the pods that have it.
    pub(super) terms: Vec<(Rc<PodTerm>, Vec<usize>)>,
    /// For each resource, what is left of it on each node.
    free: Map<Name, Vec<i64>>,
    by_label: Map<Name, Map<Name, Vec<usize>>>,
    by_name: Map<(Name, Name), usize>,
    namespace_numbers: Map<Name, usize>,
    term_numbers: Map<*const PodTerm, usize>,
    domains: RefCell<Map<Box<str>, Rc<Domains>>>,
}

/// The resource that every pod takes one of.
pub(super) const PODS: &str = "pods";

impl Cluster {
    pub(crate) fn new(objects: &Objects) -> Result<Self, Failure> {
        let invalid = |message: String| Failure::new(FailureCode::InvalidCluster, message);
        let nodes: Vec<_> =
            objects.of_kind("", "Node").map(|object| Node { object: object.clone(), pods: Vec::new() }).collect();
        if nodes.is_empty() {
            return Err(invalid(
                "the cluster has no Node objects; give a snapshot with --cluster, or use --live".into(),
            ));
        }
        let mut cluster =
            Self { budgets: objects.of_kind("policy", "PodDisruptionBudget").cloned().collect(), ..Self::default() };
        for (number, node) in nodes.iter().enumerate() {
            for (resource, amount) in node.object.node().into_iter().flat_map(|facts| &facts.allocatable) {
                cluster.free.entry(resource.clone()).or_insert_with(|| vec![0; nodes.len()])[number] = *amount;
            }
        }
        let node_numbers: Map<_, _> = nodes.iter().map(|node| node.object.name.clone()).zip(0..).collect();
        cluster.nodes = nodes;
        for namespace in objects.of_kind("", "Namespace") {
            cluster.namespace_numbers.insert(namespace.name.clone(), cluster.namespaces.len());
            cluster.namespaces.push(Namespace {
                name: namespace.name.clone(),
                labels: namespace.labels.clone(),
                is_loaded: true,
            });
        }
        for (pod, node) in objects.of_kind("", "Pod").filter_map(|pod| Some((pod, pod.pod()?.node.as_ref()?))) {
            let number = node_numbers.get(node).ok_or_else(|| {
                invalid(format!("{pod} is bound to the node {node:?}, which the cluster does not have"))
            })?;
            cluster.admit(pod.clone(), *number);
        }
        cluster.has_nominated_pods =
            objects.of_kind("", "Pod").filter_map(|pod| pod.pod()).any(|facts| facts.is_nominated);
        Ok(cluster)
    }

    pub(super) fn admit(&mut self, object: Rc<Object>, node: usize) {
        let number = self.pods.len();
        for (key, value) in &object.labels.0 {
            self.by_label.entry(key.clone()).or_default().entry(value.clone()).or_default().push(number);
        }
        for term in object.pod().into_iter().flat_map(|facts| &facts.terms) {
            let position = *self.term_numbers.entry(Rc::as_ptr(term)).or_insert_with(|| {
                self.terms.push((term.clone(), Vec::new()));
                self.terms.len() - 1
            });
            self.terms[position].1.push(number);
        }
        let namespace = *self.namespace_numbers.entry(object.namespace.clone()).or_insert_with(|| {
            self.namespaces.push(Namespace {
                name: object.namespace.clone(),
                labels: LabelSet::of_bare_namespace(&object.namespace),
                is_loaded: false,
            });
            self.namespaces.len() - 1
        });
        self.by_name.insert((object.namespace.clone(), object.name.clone()), number);
        self.nodes[node].pods.push(number);
        self.account(&object, node, -1);
        self.pods.push(BoundPod { object, node, namespace, is_evicted: false });
    }

    pub(super) fn evict(&mut self, pod: usize) {
        let BoundPod { object, node, .. } = self.pods[pod].clone();
        self.pods[pod].is_evicted = true;
        self.nodes[node].pods.retain(|&other| other != pod);
        self.account(&object, node, 1);
    }

    fn account(&mut self, pod: &Object, node: usize, sign: i64) {
        let requests =
            pod.pod().into_iter().flat_map(|facts| &facts.requests).map(|(resource, amount)| (&**resource, *amount));
        for (resource, amount) in requests.chain([(PODS, 1)]) {
            if let Some(free) = self.free.get_mut(resource) {
                free[node] = free[node].saturating_add(sign * amount);
            }
        }
    }

    /// The bound pod of the same name.
    pub(super) fn find(&self, pod: &Object) -> Option<usize> {
        self.by_name
            .get(&(pod.namespace.clone(), pod.name.clone()))
            .copied()
            .filter(|&number| !self.pods[number].is_evicted)
    }

    /// Empty if no node has the resource.
    pub(super) fn free(&self, resource: &str) -> &[i64] {
        self.free.get(resource).map_or(&[], Vec::as_slice)
    }

    pub(super) fn domains(&self, key: &str) -> Rc<Domains> {
        let group = || {
            let mut numbers: Map<&str, u32> = Map::default();
            let mut number_of = |value| {
                let next = numbers.len() as u32;
                *numbers.entry(value).or_insert(next)
            };
            let of_node = self.nodes.iter().map(|node| node.object.labels.value(key).map(&mut number_of)).collect();
            Rc::new(Domains { of_node, count: numbers.len() })
        };
        self.domains.borrow_mut().entry(key.into()).or_insert_with(group).clone()
    }

    pub(super) fn namespace_labels(&self, name: &str) -> LabelSet {
        self.namespace_numbers
            .get(name)
            .map_or_else(|| LabelSet::of_bare_namespace(name), |&number| self.namespaces[number].labels.clone())
    }

    /// The bound pods that a term selects.
    pub(super) fn selected_by(&self, term: &PodTerm) -> Vec<usize> {
        let Some(selector) = &term.selector else { return Vec::new() };
        self.select(selector, |namespace| term.reaches(&namespace.name, &namespace.labels))
    }

    /// Starts from the requirement that the fewest pods meet, and tests only the others on those.
    pub(super) fn select<D: Dialect>(
        &self,
        selector: &Selector<D>,
        in_namespace: impl Fn(&Namespace) -> bool,
    ) -> Vec<usize> {
        let reached: Vec<_> = self.namespaces.iter().map(in_namespace).collect();
        let indexed = selector.0.iter().filter_map(|requirement| Some((requirement, self.meeting(requirement)?)));
        let narrowest = indexed.min_by_key(|(_, lists)| lists.iter().map(|list| list.len()).sum::<usize>());
        let rest: Vec<_> = selector
            .0
            .iter()
            .filter(|&requirement| !narrowest.as_ref().is_some_and(|(used, _)| std::ptr::eq(*used, requirement)))
            .collect();
        let mut found = narrowest.map_or_else(|| (0..self.pods.len()).collect(), |(_, lists)| lists.concat());
        found.retain(|&number| {
            let pod = &self.pods[number];
            reached[pod.namespace]
                && !pod.is_evicted
                && rest.iter().all(|Requirement { key, test }| test.passes(pod.object.labels.value(key)))
        });
        found
    }

    /// The pods that meet a requirement, if it needs its label. A comparison is made once for each value.
    fn meeting<D: Dialect>(&self, Requirement { key, test }: &Requirement<D>) -> Option<Vec<&[usize]>> {
        if test.passes(None) {
            return None;
        }
        let Some(by_value) = self.by_label.get(&**key) else { return Some(Vec::new()) };
        Some(match test {
            Test::In(values) => values.iter().filter_map(|value| by_value.get(value)).map(Vec::as_slice).collect(),
            _ => {
                by_value.iter().filter(|(value, _)| test.passes(Some(value))).map(|(_, pods)| pods.as_slice()).collect()
            }
        })
    }
}
