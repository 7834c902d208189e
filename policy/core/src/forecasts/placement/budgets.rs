//! The PodDisruptionBudgets, by the pods that they cover.

use std::cell::OnceCell;
use std::rc::Rc;

use super::selector_index::SelectorIndex;
use crate::collections::Map;
use crate::framework::objects::Objects;
use crate::kubernetes::budget::Budget;
use crate::kubernetes::interner::Name;
use crate::kubernetes::object::{Body, Object};

#[derive(Default)]
pub(super) struct Budgets {
    all: Vec<Rc<Object>>,
    by_namespace: OnceCell<Map<Name, SelectorIndex>>,
}

impl Budgets {
    pub(super) fn new(objects: &Objects) -> Self {
        Self { all: objects.of_kind("policy", "PodDisruptionBudget").cloned().collect(), by_namespace: OnceCell::new() }
    }

    fn index(&self) -> Map<Name, SelectorIndex> {
        let mut index: Map<Name, SelectorIndex> = Map::default();
        for (number, object) in self.all.iter().enumerate() {
            if let Body::Budget(budget) = &object.body {
                index.entry(object.namespace.clone()).or_default().add(number, budget.selector.as_ref());
            }
        }
        index
    }

    /// Each with its position.
    pub(super) fn covering<'s>(&'s self, pod: &'s Object) -> impl Iterator<Item = (usize, &'s Rc<Object>, &'s Budget)> {
        let index = self.by_namespace.get_or_init(|| self.index()).get(&pod.namespace);
        index.into_iter().flat_map(|index| index.candidates(&pod.labels)).flatten().filter_map(|&number| {
            let Body::Budget(budget) = &self.all[number].body else { return None };
            budget.selector.as_ref()?.matches(&pod.labels).then_some((number, &self.all[number], &**budget))
        })
    }

    /// Charges a pod to each budget that covers it, and says whether one is now overdrawn (`filterPodsWithPDBViolation`).
    pub(super) fn is_broken_by(&self, pod: &Object, spent: &mut Map<usize, i64>) -> bool {
        let mut is_overdrawn = false;
        for (number, _, budget) in self.covering(pod).filter(|_| !pod.labels.0.is_empty()) {
            // Preemption takes an empty selector to protect nothing.
            if budget.selector.as_ref().is_some_and(|selector| !selector.0.is_empty())
                && !budget.disrupted.contains(&pod.name)
            {
                let count = spent.entry(number).or_default();
                *count += 1;
                is_overdrawn |= *count > budget.disruptions_allowed;
            }
        }
        is_overdrawn
    }
}
