//! The bound pods by name, label and affinity term, so that counting them does not mean visiting them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::cluster::{BoundPod, Namespace};
use crate::collections::Map;
use crate::kubernetes::interner::Name;
use crate::kubernetes::scheduling::PodTerm;
use crate::kubernetes::selector::{Comparison, Requirement, Test};

/// Every pod that comes or goes is tested against each tally that is kept.
const KEPT_TALLIES: usize = 32;

/// A count for each node that has any.
#[derive(Clone, Default)]
pub(super) struct PerNode(Map<usize, i64>);

impl PerNode {
    fn add(&mut self, node: usize, amount: i64) {
        let count = self.0.entry(node).or_default();
        *count += amount;
        if *count == 0 {
            self.0.remove(&node);
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, i64)> {
        self.0.iter().map(|(&node, &count)| (node, count))
    }

    pub(super) fn on(&self, node: usize) -> i64 {
        self.0.get(&node).copied().unwrap_or(0)
    }
}

/// The bound pods that all of some terms select.
#[derive(Clone)]
pub(super) struct Tally {
    pub(super) terms: Vec<Rc<PodTerm>>,
    pub(super) all: PerNode,
    /// Without those that are terminating.
    pub(super) staying: PerNode,
}

impl Tally {
    fn selects(&self, pod: &BoundPod, namespace: &Namespace) -> bool {
        self.terms.iter().all(|term| term.selects(&pod.object, &namespace.labels))
    }

    fn add(&mut self, pod: &BoundPod, sign: i64) {
        self.all.add(pod.node, sign);
        if !pod.object.terminating {
            self.staying.add(pod.node, sign);
        }
    }
}

/// A term that bound pods have, and where they are.
pub(super) struct HeldTerm {
    pub(super) term: Rc<PodTerm>,
    pub(super) holders: PerNode,
}

#[derive(Default)]
pub(super) struct PodIndex {
    pub(super) held_terms: Vec<HeldTerm>,
    term_numbers: Map<*const PodTerm, usize>,
    by_label: Map<Name, Map<Name, Vec<usize>>>,
    by_name: Map<Name, Map<Name, Vec<usize>>>,
    /// The latest first.
    tallies: RefCell<VecDeque<Rc<Tally>>>,
}

impl PodIndex {
    pub(super) fn learn(&mut self, number: usize, pod: &BoundPod) {
        self.for_each_list(pod, |list| list.push(number));
    }

    /// Undoes the last `learn`.
    pub(super) fn forget_last(&mut self, pod: &BoundPod) {
        self.for_each_list(pod, |list| list.truncate(list.len().saturating_sub(1)));
        while let Some(unused) = self.held_terms.pop_if(|held| held.holders.0.is_empty()) {
            self.term_numbers.remove(&Rc::as_ptr(&unused.term));
        }
    }

    fn for_each_list(&mut self, BoundPod { object, .. }: &BoundPod, change: impl Fn(&mut Vec<usize>)) {
        for (key, value) in &object.labels.0 {
            change(self.by_label.entry(key.clone()).or_default().entry(value.clone()).or_default());
        }
        change(self.by_name.entry(object.namespace.clone()).or_default().entry(object.name.clone()).or_default());
    }

    pub(super) fn account(&mut self, pod: &BoundPod, namespace: &Namespace, sign: i64) {
        for term in &pod.facts.terms {
            let position = *self.term_numbers.entry(Rc::as_ptr(term)).or_insert_with(|| {
                self.held_terms.push(HeldTerm { term: term.clone(), holders: PerNode::default() });
                self.held_terms.len() - 1
            });
            self.held_terms[position].holders.add(pod.node, sign);
        }
        for tally in self.tallies.get_mut().iter_mut().filter(|tally| tally.selects(pod, namespace)) {
            Rc::make_mut(tally).add(pod, sign);
        }
    }

    /// Removed pods too.
    pub(super) fn named(&self, namespace: &str, name: &str) -> &[usize] {
        self.by_name.get(namespace).and_then(|names| names.get(name)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn tally(&self, terms: &[Rc<PodTerm>], pods: &[BoundPod], namespaces: &[Namespace]) -> Rc<Tally> {
        let mut kept = self.tallies.borrow_mut();
        let is_same = |tally: &&Rc<Tally>| tally.terms.iter().map(Rc::as_ptr).eq(terms.iter().map(Rc::as_ptr));
        if let Some(known) = kept.iter().find(is_same) {
            return known.clone();
        }
        let mut tally = Tally { terms: terms.to_vec(), all: PerNode::default(), staying: PerNode::default() };
        if terms.iter().all(|term| term.selector.is_some()) {
            // Starts from the requirement that the fewest pods meet.
            let requirements = terms.iter().flat_map(|term| &term.selector).flat_map(|selector| &selector.0);
            let narrowest = requirements
                .clone()
                .filter_map(|requirement| Some((requirement, self.meeting(requirement)?)))
                .min_by_key(|(_, lists)| lists.iter().map(|list| list.len()).sum::<usize>());
            let is_used = |requirement| narrowest.as_ref().is_some_and(|(used, _)| std::ptr::eq(*used, requirement));
            let rest =
                crate::kubernetes::selector::Selector(requirements.filter(|&own| !is_used(own)).cloned().collect());
            let reaches =
                |namespace: &Namespace| terms.iter().all(|term| term.reaches(&namespace.name, &namespace.labels));
            let reached: Vec<_> = namespaces.iter().map(reaches).collect();
            let candidates = narrowest.map_or_else(|| (0..pods.len()).collect(), |(_, lists)| lists.concat());
            for pod in candidates.into_iter().map(|number: usize| &pods[number]) {
                if !pod.is_removed && reached[pod.namespace] && rest.matches(&pod.object.labels) {
                    tally.add(pod, 1);
                }
            }
        }
        let tally = Rc::new(tally);
        kept.truncate(KEPT_TALLIES - 1);
        kept.push_front(tally.clone());
        tally
    }

    /// The pods that meet a requirement, if it needs its label. A comparison is made once for each value.
    fn meeting(&self, Requirement { key, test }: &Requirement<Comparison>) -> Option<Vec<&[usize]>> {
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
