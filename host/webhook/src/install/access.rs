//! usher's service account, and the least that it must be allowed.

use serde_json::{Value, json};
use usher_runtime::{Footprint, Level};

use super::registration::{
    CLASSES, COMMONLY_OWNED, NAMESPACES, OWN_KINDS, PODS, Resource, WORKLOADS, grouped, level, resources_of,
};
use super::{Installation, NAME, object};

const RBAC: &str = "rbac.authorization.k8s.io/v1";

/// The resources that are read by name as owners, and those that are listed.
pub(super) fn looked_up(footprint: &Footprint) -> [Vec<Resource<'_>>; 2] {
    // A rule that only warns stays quiet about an owner that it may not read.
    let must_see_owners = footprint
        .levels
        .iter()
        .any(|(id, level)| id.starts_with("owner-") && id != "owner-permission" && *level == Level::Deny);
    let common = COMMONLY_OWNED.into_iter().chain([PODS, ("v1", "nodes")]).filter(|_| must_see_owners);
    let owners = WORKLOADS
        .into_iter()
        .chain(common)
        .chain(resources_of(&footprint.owners))
        .chain(resources_of(&footprint.protected));
    let pods = (level(footprint, "priority-class-in-use") != Level::Ignore).then_some(PODS);
    [owners.collect(), resources_of(&footprint.protected).chain(pods).collect()]
}

fn grant<'r>(verbs: &'r [&str], resources: impl IntoIterator<Item = Resource<'r>>) -> impl Iterator<Item = Value> {
    grouped(resources)
        .into_iter()
        .map(move |((group, _), plurals)| json!({"apiGroups": [group], "resources": plurals, "verbs": verbs}))
}

pub(super) fn objects(installation: &Installation, footprint: &Footprint) -> [Value; 3] {
    let [owners, listed] = looked_up(footprint);
    // Asking who may do what changes nothing, and a Policy in the cluster can turn owner-permission on at any time.
    let reviews = grant(&["create"], [("authorization.k8s.io/v1", "subjectaccessreviews")]);
    let watched = grant(&["get", "list", "watch"], OWN_KINDS.into_iter().chain([CLASSES, NAMESPACES]));
    let rules: Value = watched.chain(grant(&["get"], owners)).chain(grant(&["list"], listed)).chain(reviews).collect();
    let binding = json!({
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": NAME},
        "subjects": [{"kind": "ServiceAccount", "namespace": installation.namespace, "name": NAME}],
    });
    [
        object(["v1", "ServiceAccount"], &installation.namespace, NAME, json!({})),
        object([RBAC, "ClusterRole"], "", NAME, json!({"rules": rules})),
        object([RBAC, "ClusterRoleBinding"], "", NAME, binding),
    ]
}
