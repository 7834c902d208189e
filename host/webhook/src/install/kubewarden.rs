//! A bundle as Kubewarden's ClusterAdmissionPolicy objects.

use serde_json::{Value, json};
use usher_runtime::Footprint;

use super::object;
use super::registration::{Webhook, mutating, outside, validating};

/// The kinds that any review may look up, as the module's metadata lists them.
const LOOKED_UP: [(&str, &str); 13] = [
    ("v1", "Namespace"),
    ("v1", "Pod"),
    ("v1", "ReplicationController"),
    ("apps/v1", "DaemonSet"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "ReplicaSet"),
    ("apps/v1", "StatefulSet"),
    ("batch/v1", "CronJob"),
    ("batch/v1", "Job"),
    ("scheduling.k8s.io/v1", "PriorityClass"),
    ("settings.k8s.io/v1alpha1", "PodPreset"),
    ("usher.dev/v1alpha1", "ClusterPodPreset"),
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
];

/// One mutating policy, and one that validates after all mutation. `module` is where Kubewarden pulls it from.
pub fn kubewarden_policies(
    module: &str,
    bundle: &[Value],
    footprint: &Footprint,
    excluded_namespaces: &[String],
) -> [Value; 2] {
    let guarded = footprint
        .protected
        .iter()
        .chain(&footprint.owners)
        .map(|collection| (&*collection.api_version, &*collection.kind));
    let kinds: std::collections::BTreeSet<_> =
        LOOKED_UP.into_iter().chain(guarded).filter(|(_, kind)| !kind.is_empty()).collect();
    let context: Value =
        kinds.iter().map(|(api_version, kind)| json!({"apiVersion": api_version, "kind": kind})).collect();
    let conditions = mutating(footprint).last().map(Webhook::conditions);
    [("mutate", mutating(footprint)), ("validate", validating(footprint))].map(|(phase, webhooks)| {
        let spec = json!({
            "module": module,
            "mutating": phase == "mutate",
            // The audit scanner replays stored objects as creations, which only validation can judge.
            "backgroundAudit": phase == "validate",
            "settings": {"phase": phase, "objects": bundle},
            "rules": webhooks.iter().flat_map(Webhook::rules).collect::<Value>(),
            "matchConditions": conditions,
            "namespaceSelector": outside(excluded_namespaces),
            "contextAwareResources": context,
        });
        object(
            ["policies.kubewarden.io/v1", "ClusterAdmissionPolicy"],
            "",
            &format!("usher-{phase}"),
            json!({"spec": spec}),
        )
    })
}
