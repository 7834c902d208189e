//! Which kinds and fields the rules and forecasts read, so that a host keeps nothing else and nothing secret.

use std::collections::BTreeMap;

use crate::framework::policy::Policies;
use crate::framework::requirements::api::{FieldFilter, GroupKind, Keys, KindFields, Purpose, Reading};
use crate::kubernetes::lifecycle::DELETION_COST;
use crate::kubernetes::workloads::replicas::FIELDS_AROUND_TEMPLATES;
use crate::kubernetes::workloads::{Reconciler, SNAPSHOT_CONTAINER_FIELDS, WORKLOADS, Workload};
use crate::kubernetes::{limit_range, priority_class, rbac, runtime_class, storage};
use crate::subjects::preset;

/// Every other annotation goes: `kubectl.kubernetes.io/last-applied-configuration` holds a Secret's data.
const KEPT_ANNOTATIONS: &[&str] = &[
    "usher.dev/*",
    "clusterpodpreset.usher.dev/*",
    "podpreset.admission.kubernetes.io/*",
    "kubernetes.io/config.mirror*",
    "kubernetes.io/service-account.name",
    "poddefault.admission.kubeflow.org/*",
    DELETION_COST,
];

pub(super) fn for_purpose(purpose: Purpose, policies: &Policies) -> Reading {
    let kinds = match purpose {
        Purpose::Watch => policy_inputs(),
        Purpose::Lookup => vec![
            filtered("", "Pod", vec![only("spec", &["priorityClassName"]), only("status", &["phase"])]),
            whole(priority_class::GROUP, priority_class::KIND),
            whole("", limit_range::KIND),
            whole(runtime_class::GROUP, runtime_class::KIND),
        ],
        Purpose::Admission => [policy_inputs(), admission_inputs()].concat(),
        Purpose::Placement => [placement_inputs(), controllers(), policy_inputs(), server_inputs()].concat(),
        Purpose::Snapshot => [placement_inputs(), policy_inputs(), admission_inputs(), audit_inputs(policies)].concat(),
        Purpose::Audit => {
            // Templates stay whole, since a preset can conflict with any part of one.
            let templates = whole_workloads(policies).filter(|read| read.kind.kind != "Pod").collect();
            [vec![filtered("", "Pod", pod_filters(""))], templates, policy_inputs(), admission_inputs()].concat()
        }
        Purpose::Comparison => return for_comparison(policies),
    };
    Reading {
        kinds,
        all_kinds: purpose == Purpose::Snapshot,
        skipped: vec![group_kind("", "Event"), group_kind("events.k8s.io", "Event")],
        filters: metadata_filters(""),
    }
}

/// Nothing of this is written anywhere, so templates and pods stay whole, to be compared with others.
fn for_comparison(policies: &Policies) -> Reading {
    let mut kinds: Vec<_> = whole_workloads(policies).chain([whole("apps", "ControllerRevision")]).collect();
    kinds.extend(
        [placement_inputs(), policy_inputs(), admission_inputs()]
            .concat()
            .into_iter()
            .filter(|read| read.kind.kind != "Pod"),
    );
    let filters = vec![
        except("metadata", &["managedFields"]),
        except("metadata.annotations", &["kubectl.kubernetes.io/last-applied-configuration"]),
    ];
    Reading { kinds, all_kinds: false, skipped: Vec::new(), filters }
}

fn whole_workloads(policies: &Policies) -> impl Iterator<Item = KindFields> {
    WORKLOADS.iter().chain(policies.custom_workloads()).map(|row| whole(&row.resource.group, &row.resource.kind))
}

/// The kinds that make up a policy, and the namespaces that it selects among.
fn policy_inputs() -> Vec<KindFields> {
    let mut kinds = vec![whole("", "Namespace"), whole(priority_class::GROUP, priority_class::KIND)];
    kinds.extend(preset::GROUPS.map(|group| whole(group, "PodPreset")));
    kinds.extend([whole("usher.dev", "ClusterPodPreset"), whole("usher.dev", "Policy")]);
    kinds
}

fn admission_inputs() -> Vec<KindFields> {
    let versions = vec![only("spec.versions[*]", &["name", "served"])];
    [server_inputs(), vec![filtered("apiextensions.k8s.io", "CustomResourceDefinition", versions)]].concat()
}

/// What the API server's own admission goes by.
fn server_inputs() -> Vec<KindFields> {
    vec![whole("", "ResourceQuota"), whole("", limit_range::KIND), whole(runtime_class::GROUP, runtime_class::KIND)]
}

/// The workloads whose controllers are modelled.
fn controllers() -> Vec<KindFields> {
    WORKLOADS
        .iter()
        .filter(|workload| workload.controller.reconciler != Reconciler::Unknown)
        .map(workload_fields)
        .collect()
}

/// Pods before nodes, so that a pod on a node that has just joined finds it.
fn placement_inputs() -> Vec<KindFields> {
    vec![
        filtered("", "Pod", pod_filters("")),
        filtered(
            "",
            "Node",
            vec![
                only("status", &["allocatable", "images", "declaredFeatures", "conditions"]),
                only("status.conditions[*]", &["type", "status"]),
            ],
        ),
        whole("policy", "PodDisruptionBudget"),
        filtered("", "Service", vec![only("spec", &["selector"]), except("", &["status"])]),
        filtered("", "PersistentVolumeClaim", vec![only("status", &["phase"])]),
        filtered(
            "",
            "PersistentVolume",
            vec![
                only("spec.csi", &["driver", "volumeHandle"]),
                only("spec.flexVolume", &["driver"]),
                except("spec", &["mountOptions"]),
                only("status", &["phase"]),
            ],
        ),
        filtered(storage::GROUP, "StorageClass", vec![except("", &["parameters", "mountOptions"])]),
        filtered(storage::GROUP, "CSIDriver", vec![only("spec", &["storageCapacity"])]),
        whole(storage::GROUP, "CSINode"),
        whole(storage::GROUP, "CSIStorageCapacity"),
        filtered(
            storage::GROUP,
            "VolumeAttachment",
            vec![only("spec.source", &["persistentVolumeName"]), except("", &["status"])],
        ),
        filtered("resource.k8s.io", "DeviceClass", vec![only("spec", &["extendedResourceName"])]),
    ]
}

fn workloads(policies: &Policies) -> Vec<KindFields> {
    WORKLOADS
        .iter()
        .filter(|workload| !workload.is_pod())
        .chain(policies.custom_workloads())
        .map(workload_fields)
        .collect()
}

/// What a check of the whole cluster and the preview of a delete read beyond the metadata of everything.
fn audit_inputs(policies: &Policies) -> Vec<KindFields> {
    let mut kinds = workloads(policies);
    kinds.push(filtered("apiregistration.k8s.io", "APIService", vec![except("", &["spec"])]));
    kinds.push(whole("networking.k8s.io", "IPAddress"));
    kinds.extend(["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"].map(|kind| whole(rbac::GROUP, kind)));
    kinds
}

fn workload_fields(workload: &Workload) -> KindFields {
    let mut filters = vec![
        only("status", &["replicas", "failed", "currentRevision", "updateRevision", "conditions"]),
        only("status.conditions[*]", &["type", "status"]),
    ];
    if !workload.is_builtin() {
        filters.extend(only_the_ways_to_templates(workload));
    }
    for template in workload.templates() {
        // A template inside another, as a CronJob has, comes with metadata on the way.
        for (above, _) in template.match_indices('.').filter_map(|(dot, _)| template.split_at_checked(dot)) {
            filters.extend(metadata_filters(above));
        }
        filters.extend(metadata_filters(template));
        filters.extend(pod_filters(template));
    }
    filtered(&workload.resource.group, &workload.resource.kind, filters)
}

/// The rest of a custom kind can hold anything, credentials too.
fn only_the_ways_to_templates(workload: &Workload) -> Vec<FieldFilter> {
    let mut onward: BTreeMap<Vec<String>, Vec<String>> = BTreeMap::new();
    for mut path in workload.templates().map(steps) {
        onward.entry(path.clone()).or_default().extend(["metadata", "spec"].map(String::from));
        while let Some(step) = path.pop() {
            onward.entry(path.clone()).or_default().push(step);
        }
    }
    let filter = |(path, mut keys): (Vec<String>, Vec<String>)| {
        let beside = if path.is_empty() { &["apiVersion", "kind", "metadata"] } else { FIELDS_AROUND_TEMPLATES };
        keys.extend(beside.iter().map(|&key| key.into()));
        FieldFilter { path, keep: Keys::Only(keys) }
    };
    onward.into_iter().map(filter).collect()
}

fn metadata_filters(holder: &str) -> Vec<FieldFilter> {
    vec![
        except(&format!("{holder}.metadata"), &["managedFields"]),
        only(&format!("{holder}.metadata.annotations"), &[KEPT_ANNOTATIONS, &storage::ANNOTATIONS].concat()),
    ]
}

/// Containers keep what scheduling reads. Their env, arguments and probes can hold credentials.
fn pod_filters(pod: &str) -> Vec<FieldFilter> {
    let mut filters = vec![
        except(&format!("{pod}.spec"), &["ephemeralContainers"]),
        only(
            &format!("{pod}.status"),
            &["phase", "startTime", "nominatedNodeName", "conditions", "containerStatuses", "initContainerStatuses"],
        ),
        only(&format!("{pod}.status.conditions[*]"), &["type", "status", "reason", "lastTransitionTime"]),
    ];
    for list in ["containers", "initContainers"] {
        filters.push(only(&format!("{pod}.spec.{list}[*]"), SNAPSHOT_CONTAINER_FIELDS));
    }
    for list in ["containerStatuses", "initContainerStatuses"] {
        filters.push(only(&format!("{pod}.status.{list}[*]"), &["name", "resources", "allocatedResources"]));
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
