//! The Eviction API, and the disruption controller that keeps count for it.

use std::rc::Rc;

use super::stored::reconciler_of;
use super::world::{State, World, is_ready};
use crate::collections::{Map, Set};
use crate::kubernetes::budget::{Budget, Share};
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::workloads::Reconciler;
use crate::text::{counted, listed};

/// Why the API server refuses an eviction.
pub(super) enum Refusal {
    SeveralBudgets(Vec<Rc<Object>>),
    Budget(Rc<Object>),
}

/// A budget's status.
struct Standing {
    healthy: i64,
    desired: i64,
    expected: i64,
}

/// A pod under a budget.
struct Covered<'p> {
    object: &'p Object,
    state: State,
    workload: Option<usize>,
}

impl World<'_, '_> {
    /// Mirrors `EvictionREST.Create`.
    pub(super) fn refusal_to_evict(&self, number: usize) -> Option<Refusal> {
        let pod = &self.pods[number];
        if pod.state != State::Ready && !pod.object.pod().is_some_and(|facts| facts.lifecycle.is_running) {
            return None;
        }
        let object = match &self.cluster.budgets_over(&pod.object).cloned().collect::<Vec<_>>()[..] {
            [] => return None,
            [only] => only.clone(),
            several => return Some(Refusal::SeveralBudgets(several.into())),
        };
        let Body::Budget(budget) = &object.body else { return None };
        let Standing { healthy, desired, expected } =
            self.standing(&object, budget).unwrap_or(Standing { healthy: 0, desired: 0, expected: 0 });
        let goes_unready =
            pod.state != State::Ready && (budget.lets_unready_pods_go || (healthy >= desired && desired > 0));
        (!goes_unready && (expected <= 0 || healthy <= desired)).then_some(Refusal::Budget(object))
    }

    fn covered(&self, object: &Object, budget: &Budget) -> Vec<Covered<'_>> {
        let namespace = self.stored.namespace(self.cluster, &object.namespace);
        let stored = namespace.covered_by(object).iter().map(|&pod| match self.tracked(pod) {
            Some(played) => Covered { object: pod, state: played.state, workload: played.workload },
            None => Covered {
                object: pod,
                state: if is_ready(pod) { State::Ready } else { State::Unready },
                workload: None,
            },
        });
        let selects = |pod: &Object| {
            pod.namespace == object.namespace && budget.selector.as_ref().is_some_and(|own| own.matches(&pod.labels))
        };
        let new = self.pods.iter().filter(|pod| pod.is_new && selects(&pod.object));
        let new = new.map(|pod| Covered { object: &pod.object, state: pod.state, workload: pod.workload });
        stored.chain(new).filter(|pod| pod.state != State::Gone).collect()
    }

    /// Mirrors `getExpectedPodCount`. The error names a controller that has no scale.
    fn standing(&self, object: &Object, budget: &Budget) -> Result<Standing, String> {
        let pods = self.covered(object, budget);
        let healthy = pods.iter().filter(|pod| pod.state == State::Ready).count() as i64;
        let (expected, desired) = match (budget.max_unavailable, budget.min_available) {
            (Some(most), _) => self.scale_of(&pods).map(|scale| (scale, (scale - most.rounded_up(scale)).max(0)))?,
            (_, Some(least @ Share::Percent(_))) => {
                self.scale_of(&pods).map(|scale| (scale, least.rounded_up(scale)))?
            }
            (_, Some(Share::Count(least))) => (pods.len() as i64, least),
            (None, None) => (0, 0),
        };
        Ok(Standing { healthy, desired, expected })
    }

    /// Mirrors `getExpectedScale`. A controller that is not known is taken to want the pods that it has.
    fn scale_of(&self, pods: &[Covered<'_>]) -> Result<i64, String> {
        let mut scales = Map::default();
        for pod in pods {
            let played = pod.workload.and_then(|workload| self.workloads[workload].definition.object);
            let (group, kind, name, scale) =
                match (played.or_else(|| self.stored.workload_of(pod.object)), pod.object.controller()) {
                    (Some(workload), _) => {
                        let scale = if let Body::Controller(own) = &workload.body { Some(own.replicas) } else { None };
                        (workload.group(), &workload.kind, &workload.name, scale)
                    }
                    (None, Some(owner)) => (split_api_version(&owner.api_version).0, &owner.kind, &owner.name, None),
                    (None, None) => continue,
                };
            if matches!(reconciler_of(group, kind), Reconciler::DaemonSet | Reconciler::Job) {
                return Err(format!("{kind} {name}"));
            }
            let had = || self.stored.namespace(self.cluster, &pod.object.namespace).dependents(kind, name).len() as i64;
            scales.entry((kind, name)).or_insert_with(|| scale.unwrap_or_else(had));
        }
        Ok(scales.values().sum())
    }

    /// For the end of a play: what refuses an eviction, and why that never changes.
    pub(super) fn explain_refusal(&self, refusal: &Refusal) -> String {
        let object = match refusal {
            Refusal::SeveralBudgets(budgets) => {
                let names = listed(budgets.iter().map(|budget| &budget.name), 4);
                return format!("the API server evicts no pod that several PodDisruptionBudgets cover: {names}");
            }
            Refusal::Budget(object) => object,
        };
        let Body::Budget(budget) = &object.body else { return object.to_string() };
        let setting = match (budget.max_unavailable, budget.min_available) {
            (Some(most), _) => format!("maxUnavailable {most}"),
            (_, Some(least)) => format!("minAvailable {least}"),
            (None, None) => {
                return format!("{object} sets neither minAvailable nor maxUnavailable, and so allows no eviction");
            }
        };
        match self.standing(object, budget) {
            Err(controller) => {
                format!("{object} has {setting}, which needs a count of replicas, and {controller} has none")
            }
            Ok(Standing { expected: 0, .. }) => {
                format!("{object} has {setting}, which needs a count of replicas, and its pods have no controller")
            }
            Ok(Standing { healthy, desired, .. }) => {
                let (needed, cause) =
                    (counted(desired as usize, "ready pod"), self.why_never_freed(&self.covered(object, budget)));
                format!("{object} ({setting}) needs {needed} and has {healthy}; {cause}")
            }
        }
    }

    fn why_never_freed(&self, pods: &[Covered<'_>]) -> String {
        let workloads: Set<_> = pods.iter().filter_map(|pod| pod.workload).collect();
        let is_unready = |pod: &&Covered<'_>| {
            pod.state == State::Unready && pod.object.pod().is_some_and(|facts| !facts.is_finished)
        };
        if pods.iter().any(|pod| pod.state == State::Waiting) {
            "one of its pods stays Pending, so it never allows another eviction".into()
        } else if workloads.iter().any(|&workload| self.workloads[workload].refusal.is_some()) {
            "a replacement is refused at admission, so it never allows another eviction".into()
        } else if let Some(unready) = pods.iter().find(is_unready) {
            format!("pod {} is not ready", unready.object.name)
        } else {
            "all its pods are ready, so waiting will not help".into()
        }
    }
}
