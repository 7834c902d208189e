//! A loaded object, cut down to what the rules read.

use std::fmt;
use std::rc::Rc;

use super::api_resource::{Resource, Scope};
use super::interner::{Interner, Name};
use super::names::split_api_version;
use super::owners::implied::Principal;
use super::pod::Pod;
use super::priority_class::Class;
use super::quota::Quota;
use super::rbac::{self, Binding, Grant};
use super::scheduling::{Budget, NodeFacts, PodFacts};
use super::selector::Labels;
use crate::json::Json;

#[derive(Clone, Default)]
pub(crate) struct LabelSet(pub(crate) Vec<(Name, Name)>);

impl LabelSet {
    pub(crate) fn new(labels: Json<'_>, interner: &mut Interner) -> Self {
        let mut pairs: Vec<_> =
            labels.members().map(|label| (interner.shared(label.key()), interner.shared(label.text()))).collect();
        pairs.shrink_to_fit();
        Self(pairs)
    }

    /// The one label that a namespace is sure to have.
    pub(crate) fn of_bare_namespace(name: &str) -> Self {
        Self(vec![(NAMESPACE_NAME_LABEL.into(), name.into())])
    }

    pub(crate) fn set(&mut self, key: &str, value: &str) {
        self.0.retain(|(known, _)| &**known != key);
        self.0.push((key.into(), value.into()));
    }
}

impl Labels for LabelSet {
    fn value(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| &**known == key).map(|(_, value)| &**value)
    }
}

#[derive(Clone)]
pub(crate) struct OwnerReference {
    pub(crate) api_version: Name,
    pub(crate) kind: Name,
    pub(crate) name: Name,
    pub(crate) uid: Name,
    pub(crate) blocks: Option<bool>,
}

impl OwnerReference {
    pub(crate) fn new(reference: Json<'_>, mut keep: impl FnMut(&str) -> Name) -> Self {
        let [api_version, kind, name, uid] =
            ["apiVersion", "kind", "name", "uid"].map(|key| keep(reference.get(key).text()));
        Self { api_version, kind, name, uid, blocks: reference.get("blockOwnerDeletion").as_bool() }
    }
}

/// The claim that a PersistentVolume is bound to.
pub(crate) struct ClaimReference {
    pub(crate) namespace: Name,
    pub(crate) name: Name,
}

/// What is kept beyond the metadata.
pub(crate) enum Body {
    None,
    Class(Box<Class>),
    Quota(Box<Quota>),
    Definition(Box<Resource>),
    Pod(Rc<PodFacts>),
    Node(Box<NodeFacts>),
    Budget(Box<Budget>),
    Volume(Box<ClaimReference>),
    /// Kubernetes deletes it with this object, although no owner reference says so.
    Follower(Box<Principal>),
    Role(Box<[Grant]>),
    Binding(Box<Binding>),
}

pub(crate) struct Object {
    pub(crate) api_version: Name,
    pub(crate) kind: Name,
    /// Empty at cluster scope.
    pub(crate) namespace: Name,
    pub(crate) name: Name,
    pub(crate) uid: Name,
    pub(crate) labels: LabelSet,
    pub(crate) owners: Box<[OwnerReference]>,
    pub(crate) finalizers: Box<[Name]>,
    pub(crate) terminating: bool,
    pub(crate) body: Body,
}

impl Object {
    /// Where the scope of the kind is not known, an object without a namespace has none.
    pub(crate) fn new(json: Json<'_>, scope: Option<Scope>, default_namespace: &str, interner: &mut Interner) -> Self {
        let namespace = match (scope, json.at(&["metadata", "namespace"]).non_empty()) {
            (Some(Scope::Cluster), _) | (None, None) => "",
            (_, namespace) => namespace.unwrap_or(default_namespace),
        };
        Self::of_kind(json, json.get("apiVersion").text(), json.get("kind").text(), namespace, interner)
    }

    /// For an item of a list or a metadata-only answer, which does not state its real kind.
    pub(crate) fn of_kind(
        json: Json<'_>,
        api_version: &str,
        kind: &str,
        namespace: &str,
        interner: &mut Interner,
    ) -> Self {
        let group = split_api_version(api_version).0;
        let body = match (group, kind) {
            ("scheduling.k8s.io", "PriorityClass") => Body::Class(Class::new(json).into()),
            ("", "ResourceQuota") => Body::Quota(Quota::new(json).into()),
            ("apiextensions.k8s.io", "CustomResourceDefinition") => {
                Body::Definition(Resource::from_definition(json).into())
            }
            ("", "Pod") => {
                Pod::of_object(json).map_or(Body::None, |pod| Body::Pod(PodFacts::new(pod, namespace, interner).into()))
            }
            ("", "Node") => Body::Node(NodeFacts::new(json, interner).into()),
            ("policy", "PodDisruptionBudget") => Body::Budget(Budget::new(json).into()),
            ("", "PersistentVolume") => {
                let [namespace, name] =
                    ["namespace", "name"].map(|key| json.at(&["spec", "claimRef", key]).text().into());
                Body::Volume(Box::new(ClaimReference { namespace, name }))
            }
            (rbac::GROUP, "Role" | "ClusterRole") => Body::Role(Grant::all_of(json)),
            (rbac::GROUP, "RoleBinding" | "ClusterRoleBinding") => Body::Binding(Binding::new(json, namespace).into()),
            _ => Principal::named_in(json, group, kind, namespace)
                .map_or(Body::None, |found| Body::Follower(found.into())),
        };
        Self { body, ..Self::of_metadata(json.get("metadata"), api_version, kind, namespace, interner) }
    }

    pub(crate) fn of_metadata(
        metadata: Json<'_>,
        api_version: &str,
        kind: &str,
        namespace: &str,
        interner: &mut Interner,
    ) -> Self {
        let name = metadata.get("name").text();
        let mut labels = LabelSet::new(metadata.get("labels"), interner);
        if (api_version, kind) == ("v1", "Namespace") {
            labels.set(NAMESPACE_NAME_LABEL, name);
        }
        Self {
            api_version: interner.shared(api_version),
            kind: interner.shared(kind),
            namespace: interner.shared(namespace),
            name: name.into(),
            uid: metadata.get("uid").text().into(),
            labels,
            owners: metadata
                .get("ownerReferences")
                .items()
                .map(|owner| OwnerReference::new(owner, |text| interner.shared(text)))
                .collect(),
            finalizers: metadata.get("finalizers").strings().map(|finalizer| interner.shared(finalizer)).collect(),
            terminating: metadata.get("deletionTimestamp").is_set(),
            body: Body::None,
        }
    }

    pub(crate) fn pod(&self) -> Option<&PodFacts> {
        if let Body::Pod(facts) = &self.body { Some(facts) } else { None }
    }

    pub(crate) fn node(&self) -> Option<&NodeFacts> {
        if let Body::Node(facts) = &self.body { Some(facts) } else { None }
    }

    pub(crate) fn class(&self) -> Option<&Class> {
        if let Body::Class(class) = &self.body { Some(class) } else { None }
    }

    pub(crate) fn group(&self) -> &str {
        split_api_version(&self.api_version).0
    }

    pub(crate) fn is(&self, group: &str, kind: &str) -> bool {
        &*self.kind == kind && self.group() == group
    }

    /// `namespace/name`, or the name alone at cluster scope.
    pub(crate) fn qualified_name(&self) -> String {
        [&*self.namespace, if self.namespace.is_empty() { "" } else { "/" }, &self.name].concat()
    }
}

/// The label that the API server puts on every namespace.
pub(crate) const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

impl fmt::Display for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.kind, self.qualified_name())
    }
}
