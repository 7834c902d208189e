//! The deletes that Kubernetes makes with no owner reference and under any propagation policy, and those that it refuses.

use crate::json::Json;
use crate::kubernetes::interner::Name;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::priority_class;

/// A kind, and the core kind whose end takes some of its objects along.
pub(crate) const FOLLOWING_KINDS: [(&str, &str); 3] =
    [("Endpoints", "Service"), ("Secret", "ServiceAccount"), ("Pod", "Node")];

/// An object of the core group, whose end deletes another.
#[derive(Clone)]
pub(crate) struct Principal {
    pub(crate) kind: &'static str,
    pub(crate) namespace: Name,
    pub(crate) name: Name,
}

impl Principal {
    /// For the kinds that name it in a field.
    pub(crate) fn named_in(json: Json<'_>, group: &str, kind: &str, namespace: &str) -> Option<Self> {
        match (group, kind) {
            // `releaseClusterIPs`
            ("networking.k8s.io", "IPAddress") => {
                let parent = json.at(&["spec", "parentRef"]);
                let [resource, namespace, name] = ["resource", "namespace", "name"].map(|key| parent.get(key).text());
                (resource == "services").then(|| Self {
                    kind: "Service",
                    namespace: namespace.into(),
                    name: name.into(),
                })
            }
            // The tokens controller's `deleteTokens`
            ("", "Secret") => {
                let name = json.at(&["metadata", "annotations", "kubernetes.io/service-account.name"]).non_empty()?;
                // A look-up of metadata has no type, and the server demands the annotation of tokens.
                matches!(json.get("type").text(), "" | "kubernetes.io/service-account-token").then(|| Self {
                    kind: "ServiceAccount",
                    namespace: namespace.into(),
                    name: name.into(),
                })
            }
            _ => None,
        }
    }

    pub(crate) fn of(object: &Object) -> Option<Self> {
        match &object.body {
            Body::Follower(principal) => Some((**principal).clone()),
            // The pod garbage collector's `gcOrphaned`
            Body::Pod(pod) => pod.node.clone().map(|name| Self { kind: "Node", namespace: "".into(), name }),
            // The Service storage's `afterDelete`, which admission does not see
            _ if object.is("", "Endpoints") => {
                Some(Self { kind: "Service", namespace: object.namespace.clone(), name: object.name.clone() })
            }
            _ => None,
        }
    }
}

/// Whether the end of this object can delete another that does not refer to it.
pub(crate) fn can_have_followers(object: &Object) -> bool {
    FOLLOWING_KINDS.iter().any(|(_, principal)| object.is("", principal))
}

/// Whether the API server refuses every delete of it (`NamespaceLifecycle`, and the PriorityClass storage).
pub(crate) fn is_undeletable(object: &Object) -> bool {
    (object.is("", "Namespace") && matches!(&*object.name, "default" | "kube-system" | "kube-public"))
        || (object.is(priority_class::GROUP, priority_class::KIND)
            && priority_class::system_value(&object.name).is_some())
}
