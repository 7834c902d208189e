//! Which kinds and fields the rules and forecasts read, so that a host keeps nothing else and nothing secret.

use crate::framework::requirements::api::{FieldFilter, GroupKind, Keys, KindFields, Purpose, Reading};
use crate::kubernetes::workloads::{WORKLOADS, Workload};
use crate::kubernetes::{priority_class, rbac};
use crate::subjects::preset;

/// Every other annotation goes: `kubectl.kubernetes.io/last-applied-configuration` holds a Secret's data.
const KEPT_ANNOTATIONS: &[&str] = &[
    "usher.dev/*",
    "clusterpodpreset.usher.dev/*",
    "podpreset.admission.kubernetes.io/*",
    "kubernetes.io/config.mirror*",
    "kubernetes.io/service-account.name",
];

pub(super) fn for_purpose(purpose: Purpose) -> Reading {
    let kinds = match purpose {
        Purpose::Watch => policy_inputs(),
        Purpose::Lookup => vec![
            filtered("", "Pod", vec![only("spec", &["priorityClassName"]), only("status", &["phase"])]),
            whole(priority_class::GROUP, priority_class::KIND),
        ],
        Purpose::Admission => [policy_inputs(), admission_inputs()].concat(),
        Purpose::Placement => [placement_inputs(), policy_inputs()].concat(),
        Purpose::Snapshot => [placement_inputs(), policy_inputs(), admission_inputs(), audit_inputs()].concat(),
    };
    Reading {
        kinds,
        all_kinds: purpose == Purpose::Snapshot,
        skipped: vec![group_kind("", "Event"), group_kind("events.k8s.io", "Event")],
        filters: metadata_filters(""),
    }
}

/// The kinds that make up a policy, and the namespaces that it selects among.
fn policy_inputs() -> Vec<KindFields> {
    let mut kinds = vec![whole("", "Namespace"), whole(priority_class::GROUP, priority_class::KIND)];
    kinds.extend(preset::GROUPS.map(|group| whole(group, "PodPreset")));
    kinds.extend([whole("usher.dev", "ClusterPodPreset"), whole("usher.dev", "Policy")]);
    kinds
}

fn admission_inputs() -> Vec<KindFields> {
    vec![
        whole("", "ResourceQuota"),
        filtered(
            "apiextensions.k8s.io",
            "CustomResourceDefinition",
            vec![only("spec.versions[*]", &["name", "served"])],
        ),
    ]
}

/// Pods before nodes, so that a pod on a node that has just joined finds it.
fn placement_inputs() -> Vec<KindFields> {
    vec![
        filtered("", "Pod", pod_filters("")),
        filtered("", "Node", vec![only("status", &["allocatable"])]),
        KindFields { metadata_only: true, ..whole("", "LimitRange") },
        whole("policy", "PodDisruptionBudget"),
    ]
}

/// What an audit and the preview of a delete read beyond the metadata of everything.
fn audit_inputs() -> Vec<KindFields> {
    let mut kinds: Vec<_> = WORKLOADS.iter().filter(|workload| !workload.is_pod()).map(workload_fields).collect();
    kinds.push(filtered("", "PersistentVolume", vec![only("spec", &["claimRef"])]));
    kinds.push(whole("networking.k8s.io", "IPAddress"));
    kinds.extend(["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"].map(|kind| whole(rbac::GROUP, kind)));
    kinds
}

fn workload_fields(workload: &Workload) -> KindFields {
    let mut filters = vec![except("", &["status"])];
    for template in workload.templates {
        // A template inside another, as a CronJob has, comes with metadata on the way.
        for (above, _) in template.match_indices('.').filter_map(|(dot, _)| template.split_at_checked(dot)) {
            filters.extend(metadata_filters(above));
        }
        filters.extend(metadata_filters(template));
        filters.extend(pod_filters(template));
    }
    filtered(&workload.resource.group, &workload.resource.kind, filters)
}

fn metadata_filters(holder: &str) -> Vec<FieldFilter> {
    vec![
        except(&format!("{holder}.metadata"), &["managedFields"]),
        only(&format!("{holder}.metadata.annotations"), KEPT_ANNOTATIONS),
    ]
}

/// Containers keep what scheduling reads. Their env, arguments and probes can hold credentials.
fn pod_filters(pod: &str) -> Vec<FieldFilter> {
    let mut filters = vec![
        except(&format!("{pod}.spec"), &["ephemeralContainers"]),
        only(&format!("{pod}.status"), &["phase", "startTime", "nominatedNodeName"]),
    ];
    for list in ["containers", "initContainers"] {
        filters.push(only(&format!("{pod}.spec.{list}[*]"), &["name", "image", "resources", "ports", "restartPolicy"]));
    }
    for source in ["csi", "flexVolume", "gitRepo"] {
        filters.push(only(&format!("{pod}.spec.volumes[*].{source}"), &["driver"]));
    }
    filters
}

pub(super) fn group_kind(group: &str, kind: &str) -> GroupKind {
    GroupKind { group: group.into(), kind: kind.into() }
}

fn whole(group: &str, kind: &str) -> KindFields {
    filtered(group, kind, Vec::new())
}

fn filtered(group: &str, kind: &str, filters: Vec<FieldFilter>) -> KindFields {
    KindFields { kind: group_kind(group, kind), metadata_only: false, filters }
}

fn only(path: &str, keys: &[&str]) -> FieldFilter {
    FieldFilter { path: steps(path), keep: Keys::Only(keys.iter().map(|&key| key.into()).collect()) }
}

fn except(path: &str, keys: &[&str]) -> FieldFilter {
    FieldFilter { path: steps(path), keep: Keys::Except(keys.iter().map(|&key| key.into()).collect()) }
}

/// From a path written as in the table of workloads.
fn steps(path: &str) -> Vec<String> {
    path.split(['.', '[', ']']).filter(|step| !step.is_empty()).map(String::from).collect()
}
