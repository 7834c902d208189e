//! Cuts an object down to what usher reads, so that nothing secret is kept or written.

use serde_json::{Map, Value};

use crate::api::Detail;

/// Every other annotation goes: `kubectl.kubernetes.io/last-applied-configuration` holds a Secret's data.
const KEPT_ANNOTATIONS: [&str; 4] =
    ["usher.dev/", "clusterpodpreset.usher.dev/", "podpreset.admission.kubernetes.io/", "kubernetes.io/config.mirror"];

pub(crate) const WORKLOADS: [(&str, &str); 9] = [
    ("", "Pod"),
    ("", "PodTemplate"),
    ("", "ReplicationController"),
    ("apps", "DaemonSet"),
    ("apps", "Deployment"),
    ("apps", "ReplicaSet"),
    ("apps", "StatefulSet"),
    ("batch", "CronJob"),
    ("batch", "Job"),
];

/// The kinds that make up a policy, and the namespaces that it selects among.
pub(crate) fn is_policy_input(group: &str, kind: &str) -> bool {
    matches!(
        (group, kind),
        ("usher.dev", "Policy" | "ClusterPodPreset")
            | ("settings.k8s.io", "PodPreset")
            | ("scheduling.k8s.io", "PriorityClass")
            | ("", "Namespace")
    )
}

/// Of any other kind the metadata is enough.
pub(crate) fn detail_for(group: &str, kind: &str) -> Detail {
    let is_read = WORKLOADS.contains(&(group, kind))
        || is_policy_input(group, kind)
        || matches!(
            (group, kind),
            ("", "Node" | "ResourceQuota" | "PersistentVolume")
                | ("policy", "PodDisruptionBudget")
                | ("rbac.authorization.k8s.io" | "apiextensions.k8s.io", _)
        );
    if is_read { Detail::Whole } else { Detail::Metadata }
}

fn keep_only(object: Option<&mut Value>, keep: impl Fn(&str) -> bool) {
    if let Some(Value::Object(members)) = object {
        members.retain(|key, _| keep(key));
    }
}

fn trim_metadata(holder: &mut Value) {
    keep_only(holder.get_mut("metadata"), |key| key != "managedFields");
    keep_only(holder.pointer_mut("/metadata/annotations"), |key| {
        KEPT_ANNOTATIONS.iter().any(|kept| key.starts_with(kept))
    });
}

fn each_in<'v>(holder: &'v mut Value, pointer: &str) -> impl Iterator<Item = &'v mut Value> + use<'v> {
    holder.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Containers keep what scheduling reads. Their env, arguments and probes can hold credentials.
fn trim_pod(pod: &mut Value) {
    trim_metadata(pod);
    keep_only(pod.get_mut("spec"), |key| key != "ephemeralContainers");
    keep_only(pod.get_mut("status"), |key| matches!(key, "phase" | "startTime" | "nominatedNodeName"));
    for list in ["/spec/containers", "/spec/initContainers"] {
        each_in(pod, list).for_each(|container| {
            keep_only(Some(container), |key| matches!(key, "name" | "image" | "resources" | "ports" | "restartPolicy"))
        });
    }
    // Of a volume, only a claim's name and the kind of its source matter.
    for (_, source) in each_in(pod, "/spec/volumes")
        .filter_map(Value::as_object_mut)
        .flat_map(Map::iter_mut)
        .filter(|(key, _)| matches!(&***key, "csi" | "flexVolume" | "gitRepo"))
    {
        keep_only(Some(source), |key| key == "driver");
    }
}

pub(crate) fn trim(object: &mut Value) {
    trim_metadata(object);
    let api_version = object["apiVersion"].as_str().unwrap_or_default().to_owned();
    let kind = object["kind"].as_str().unwrap_or_default().to_owned();
    match (api_version.rsplit_once('/').map_or("", |(group, _)| group), &*kind) {
        ("", "Pod") => trim_pod(object),
        ("", "Node") => keep_only(object.get_mut("status"), |key| key == "allocatable"),
        ("", "PersistentVolume") => keep_only(object.get_mut("spec"), |key| key == "claimRef"),
        ("apiextensions.k8s.io", _) => each_in(object, "/spec/versions")
            .for_each(|version| keep_only(Some(version), |key| matches!(key, "name" | "served"))),
        workload if WORKLOADS.contains(&workload) => {
            keep_only(Some(object), |key| key != "status");
            for template in ["/template", "/spec/template", "/spec/jobTemplate", "/spec/jobTemplate/spec/template"] {
                object.pointer_mut(template).into_iter().for_each(trim_pod);
            }
        }
        _ => {}
    }
}
