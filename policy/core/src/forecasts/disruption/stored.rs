//! The loaded objects as the controllers see them. What is worked out here serves every play.

use std::cell::RefCell;
use std::rc::Rc;

use super::definition::Definition;
use crate::collections::Map;
use crate::forecasts::placement::cluster::Cluster;
use crate::forecasts::placement::scheduler::Scheduler;
use crate::forecasts::placement::workload::Template;
use crate::framework::objects::Objects;
use crate::kubernetes::interner::Name;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::workloads::{Reconciler, Workload};

/// More controllers than this above one object are a cycle.
const MAX_DEPTH: usize = 16;

/// The objects of one namespace.
#[derive(Default)]
pub(super) struct Namespace<'a> {
    /// By the kind and the name of their controller.
    dependents: Map<(&'a str, &'a str), Vec<&'a Rc<Object>>>,
    /// The pods that each PodDisruptionBudget covers.
    covered: Map<*const Object, Vec<&'a Rc<Object>>>,
}

impl<'a> Namespace<'a> {
    pub(super) fn dependents<'s>(&'s self, kind: &'s str, name: &'s str) -> Vec<&'a Rc<Object>> {
        let dependents: &Map<(&str, &str), _> = &self.dependents;
        dependents.get(&(kind, name)).cloned().unwrap_or_default()
    }

    pub(super) fn covered_by(&self, budget: &Object) -> &[&'a Rc<Object>] {
        self.covered.get(&std::ptr::from_ref(budget)).map_or(&[], Vec::as_slice)
    }
}

pub(super) struct Stored<'a> {
    pub(super) scheduler: &'a Scheduler<'a>,
    /// The pods that are Pending or terminating, and so change without anyone's doing.
    pub(super) unsettled: Vec<&'a Rc<Object>>,
    /// Whether running pods come without conditions, as in a snapshot of the first release.
    pub(super) lacks_readiness: bool,
    waiting: Map<*const Object, Template<'a>>,
    namespaces: RefCell<Map<Name, Rc<Namespace<'a>>>>,
    definitions: RefCell<Map<*const Object, Option<Rc<Definition<'a>>>>>,
}

pub(super) fn reconciler_of(group: &str, kind: &str) -> Reconciler {
    Workload::of(group, kind).map_or(Reconciler::Unknown, |row| row.controller.reconciler)
}

impl<'a> Stored<'a> {
    pub(super) fn new(scheduler: &'a Scheduler<'a>) -> Self {
        let (mut unsettled, mut lacks_readiness) = (Vec::new(), false);
        for pod in scheduler.facts.objects().of_kind("", "Pod") {
            let Some(facts) = pod.pod().filter(|facts| !facts.is_finished) else { continue };
            lacks_readiness |= facts.node.is_some() && facts.lifecycle.is_running && facts.lifecycle.is_ready.is_none();
            unsettled.extend((pod.terminating || facts.node.is_none()).then_some(pod));
        }
        let waiting = unsettled.iter().filter_map(|&pod| Some((Rc::as_ptr(pod), scheduler.pending(pod)?))).collect();
        Self {
            scheduler,
            unsettled,
            lacks_readiness,
            waiting,
            namespaces: RefCell::default(),
            definitions: RefCell::default(),
        }
    }

    pub(super) fn objects(&self) -> &'a Objects {
        self.scheduler.facts.objects()
    }

    pub(super) fn waiting(&self, pod: &Object) -> Option<&Template<'a>> {
        self.waiting.get(&std::ptr::from_ref(pod))
    }

    pub(super) fn namespace(&self, cluster: &Cluster, name: &str) -> Rc<Namespace<'a>> {
        let index = || {
            let mut namespace = Namespace::default();
            for (group, kind) in [("", "Pod"), ("apps", "ReplicaSet"), ("apps", "ControllerRevision")] {
                for object in self.objects().in_namespace(group, kind, name) {
                    if let Some(owner) = object.controller() {
                        namespace.dependents.entry((&owner.kind, &owner.name)).or_default().push(object);
                    }
                    for budget in object.pod().into_iter().flat_map(|_| cluster.budgets_over(object)) {
                        namespace.covered.entry(Rc::as_ptr(budget)).or_default().push(object);
                    }
                }
            }
            Rc::new(namespace)
        };
        self.namespaces.borrow_mut().entry(name.into()).or_insert_with(index).clone()
    }

    pub(super) fn controller_of(&self, object: &Object) -> Option<&'a Rc<Object>> {
        let owner = object.controller()?;
        let get = |namespace| {
            self.objects().get(split_api_version(&owner.api_version).0, &owner.kind, namespace, &owner.name)
        };
        get(&object.namespace).or_else(|| get("")).filter(|found| found.uid.is_empty() || found.uid == owner.uid)
    }

    /// The controller whose replicas a pod is one of: for a ReplicaSet of a Deployment, the Deployment.
    pub(super) fn workload_of(&self, pod: &Object) -> Option<&'a Rc<Object>> {
        let controller = self.controller_of(pod)?;
        let is_deployment = |above: &&Rc<Object>| reconciler_of(above.group(), &above.kind) == Reconciler::Deployment;
        self.controller_of(controller).filter(is_deployment).or(Some(controller))
    }

    /// `Kind/namespace/name` of the last controller above an object, or of the object itself.
    pub(super) fn top_owner(&self, object: &Object) -> String {
        let above = std::iter::successors(self.controller_of(object), |below| self.controller_of(below));
        let top = above.take(MAX_DEPTH).last().map_or(object, |top| top);
        let (kind, name) = top.controller().map_or((&top.kind, &top.name), |unseen| (&unseen.kind, &unseen.name));
        format!("{kind}/{}/{name}", object.namespace)
    }

    /// None if the controller is not modelled, or only its metadata is known.
    pub(super) fn definition(&self, cluster: &Cluster, workload: &'a Rc<Object>) -> Option<Rc<Definition<'a>>> {
        let Body::Controller(_) = &workload.body else { return None };
        let read = || Definition::stored(self, cluster, workload).map(Rc::new);
        self.definitions.borrow_mut().entry(Rc::as_ptr(workload)).or_insert_with(read).clone()
    }
}
