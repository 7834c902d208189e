//! What is kept of a loaded object beyond its metadata.

use std::rc::Rc;

use super::api_resource::Resource;
use super::budget::Budget;
use super::interner::Interner;
use super::lifecycle::{condition, holds};
use super::limit_range::{self, LimitRange};
use super::node::NodeFacts;
use super::owners::implied::Principal;
use super::pod::Pod;
use super::priority_class::{self, Class};
use super::quota::Quota;
use super::rbac::{self, Binding, Grant};
use super::runtime_class::{self, RuntimeClass};
use super::scheduling::{PodFacts, spreading_selector};
use super::selector::{Comparison, Selector};
use super::storage::{self, Claim, StorageFacts, Volume};
use super::workloads::{Reconciler, Workload};
use crate::json::Json;

pub(crate) enum Body {
    None,
    Class(Box<Class>),
    Quota(Box<Quota>),
    LimitRange(Box<LimitRange>),
    RuntimeClass(Box<RuntimeClass>),
    Definition(Box<Resource>),
    Pod(Rc<PodFacts>),
    Controller(Box<StoredController>),
    /// The `data` of a ControllerRevision, as JSON.
    Revision(Box<Box<str>>),
    Service(Box<Selector<Comparison>>),
    Node(Box<NodeFacts>),
    Budget(Box<Budget>),
    Claim(Rc<Claim>),
    Volume(Rc<Volume>),
    Storage(Box<StorageFacts>),
    /// The extended resource that it provides.
    DeviceClass(Box<Box<str>>),
    /// Why an APIService does not answer, or why a Namespace cannot be emptied.
    Obstacle(Box<Box<str>>),
    /// Kubernetes deletes it with this object, although no owner reference says so.
    Follower(Box<Principal>),
    Role(Box<Box<[Grant]>>),
    Binding(Box<Binding>),
}

/// A workload of the cluster.
pub(crate) struct StoredController {
    /// Its selector, if the scheduler spreads its pods by default.
    pub(crate) spreading: Option<Selector<Comparison>>,
    pub(crate) replicas: i64,
    pub(crate) created: Box<str>,
    /// Its `spec` and `status` as one object of JSON. None for a ReplicaSet without replicas, of which there are many.
    pub(crate) json: Option<Box<str>>,
}

impl Body {
    pub(super) fn new(json: Json<'_>, group: &str, kind: &str, namespace: &str, interner: &mut Interner) -> Self {
        let text = |json: Json<'_>| Box::new(Box::from(json.text()));
        let body = match (group, kind) {
            ("", "Pod") => Pod::of_object(json).map(|pod| Self::Pod(PodFacts::loaded(pod, namespace, interner).into())),
            ("", "Node") => Some(Self::Node(NodeFacts::new(json, interner).into())),
            ("", "ResourceQuota") => Some(Self::Quota(Quota::new(json).into())),
            ("", limit_range::KIND) => LimitRange::new(json).map(Box::new).map(Self::LimitRange),
            ("", "Service") => spreading_selector(kind, json).map(Box::new).map(Self::Service),
            ("", "PersistentVolumeClaim") => Claim::new(json).map(Rc::new).map(Self::Claim),
            ("", "PersistentVolume") => Some(Self::Volume(Volume::new(json).into())),
            ("", "Namespace") => {
                let failures = ["NamespaceDeletionDiscoveryFailure", "NamespaceDeletionContentFailure"]
                    .map(|name| condition(json, name));
                failures
                    .into_iter()
                    .find(|&failure| holds(failure))
                    .map(|failure| Self::Obstacle(text(failure.get("message"))))
            }
            ("apiregistration.k8s.io", "APIService") => {
                let available = condition(json, "Available").if_set().filter(|&available| !holds(available));
                available.map(|available| Self::Obstacle(text(available.get("reason"))))
            }
            ("apps", "ControllerRevision") => {
                json.get("data").if_set().map(|data| Self::Revision(Box::new(data.compact().into())))
            }
            ("policy", "PodDisruptionBudget") => Some(Self::Budget(Budget::new(json).into())),
            (priority_class::GROUP, priority_class::KIND) => Some(Self::Class(Class::new(json).into())),
            (runtime_class::GROUP, runtime_class::KIND) => {
                RuntimeClass::new(json).map(Box::new).map(Self::RuntimeClass)
            }
            (storage::GROUP, _) => StorageFacts::new(kind, json).map(Box::new).map(Self::Storage),
            ("resource.k8s.io", "DeviceClass") => {
                json.at(&["spec", "extendedResourceName"]).if_set().map(text).map(Self::DeviceClass)
            }
            ("apiextensions.k8s.io", "CustomResourceDefinition") => {
                Some(Self::Definition(Resource::from_definition(json).into()))
            }
            (rbac::GROUP, "Role" | "ClusterRole") => Some(Self::Role(Grant::all_of(json).into())),
            (rbac::GROUP, "RoleBinding" | "ClusterRoleBinding") => {
                Some(Self::Binding(Binding::new(json, namespace).into()))
            }
            _ => match Workload::of(group, kind) {
                Some(workload) => StoredController::new(json, workload).map(Box::new).map(Self::Controller),
                None => Principal::named_in(json, group, kind, namespace).map(Box::new).map(Self::Follower),
            },
        };
        body.unwrap_or(Self::None)
    }
}

impl StoredController {
    /// None if only its metadata was kept.
    fn new(json: Json<'_>, workload: &Workload) -> Option<Self> {
        let (spec, reconciler) = (json.get("spec").if_set()?, workload.controller.reconciler);
        let replicas = spec.get("replicas").as_i64().unwrap_or(1).clamp(0, i32::MAX.into());
        let spreads = matches!(reconciler, Reconciler::Replicas | Reconciler::StatefulSet);
        let is_needed = reconciler != Reconciler::Unknown && (reconciler, replicas) != (Reconciler::Replicas, 0);
        let both = || [r#"{"spec":"#, &spec.compact(), r#","status":"#, &json.get("status").compact(), "}"].concat();
        Some(Self {
            spreading: spreads.then(|| spreading_selector(&workload.resource.kind, json)).flatten(),
            replicas,
            created: json.at(&["metadata", "creationTimestamp"]).text().into(),
            json: is_needed.then(|| both().into()),
        })
    }
}
