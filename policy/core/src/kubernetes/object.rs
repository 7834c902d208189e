//! A loaded object, cut down to what the rules read.

use std::fmt;

use super::api_resource::Scope;
pub(crate) use super::body::Body;
use super::interner::{Interner, Name};
use super::names::split_api_version;
use super::node::NodeFacts;
use super::priority_class::Class;
use super::scheduling::PodFacts;
use super::selector::{Comparison, Labels, Selector};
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
    pub(crate) is_controller: bool,
}

impl OwnerReference {
    pub(crate) fn new(reference: Json<'_>, mut keep: impl FnMut(&str) -> Name) -> Self {
        let [api_version, kind, name, uid] =
            ["apiVersion", "kind", "name", "uid"].map(|key| keep(reference.get(key).text()));
        Self {
            api_version,
            kind,
            name,
            uid,
            blocks: reference.get("blockOwnerDeletion").as_bool(),
            is_controller: reference.get("controller").is_true(),
        }
    }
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
        let body = Body::new(json, split_api_version(api_version).0, kind, namespace, interner);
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

    /// A copy of a pod's metadata, with these facts.
    pub(crate) fn with_pod_facts(&self, facts: std::rc::Rc<PodFacts>) -> Self {
        let [api_version, kind, namespace, name, uid] =
            [&self.api_version, &self.kind, &self.namespace, &self.name, &self.uid].map(Clone::clone);
        let (labels, owners, finalizers) = (self.labels.clone(), self.owners.clone(), self.finalizers.clone());
        Self {
            api_version,
            kind,
            namespace,
            name,
            uid,
            labels,
            owners,
            finalizers,
            terminating: self.terminating,
            body: Body::Pod(facts),
        }
    }

    pub(crate) fn controller(&self) -> Option<&OwnerReference> {
        self.owners.iter().find(|owner| owner.is_controller)
    }

    /// Of a Service, or of a controller whose pods the scheduler spreads by default.
    pub(crate) fn selector(&self) -> Option<&Selector<Comparison>> {
        match &self.body {
            Body::Service(selector) => Some(selector),
            Body::Controller(controller) => controller.spreading.as_ref(),
            _ => None,
        }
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
