//! What the first release's module read of a cluster.

use super::resources::{
    CRDS, CRON_JOBS, DISRUPTION_BUDGETS, EVENTS, LIMIT_RANGES, NODES, PERSISTENT_VOLUMES, POD_TEMPLATES, PODS,
    PRIORITY_CLASSES, RBAC, RESOURCE_QUOTAS, Resource, WATCHED, WORKLOADS,
};
use crate::requirements::{FieldFilter, Keys, KindFields, Purpose, Reading};

/// Every other annotation goes: `kubectl.kubernetes.io/last-applied-configuration` holds a Secret's data.
const KEPT_ANNOTATIONS: [&str; 4] = [
    "usher.dev/*",
    "clusterpodpreset.usher.dev/*",
    "podpreset.admission.kubernetes.io/*",
    "kubernetes.io/config.mirror*",
];

impl Reading {
    /// What the first release's hosts read for this purpose.
    pub fn of_first_release(purpose: Purpose) -> Self {
        // Pods come before nodes, so that a pod on a node that has just joined finds it.
        let resources: &[&[Resource]] = match purpose {
            Purpose::Watch => &[&WATCHED],
            Purpose::Lookup => &[&[PODS, PRIORITY_CLASSES]],
            Purpose::Admission | Purpose::Comparison | Purpose::Audit => &[&[RESOURCE_QUOTAS, CRDS], &WATCHED],
            Purpose::Placement => &[&[PODS, LIMIT_RANGES, NODES, DISRUPTION_BUDGETS], &WATCHED],
            Purpose::Snapshot => &[
                &[PODS, NODES, PERSISTENT_VOLUMES, RESOURCE_QUOTAS],
                &WORKLOADS,
                &[DISRUPTION_BUDGETS, CRDS],
                &RBAC,
                &WATCHED,
            ],
        };
        let all_kinds = purpose == Purpose::Snapshot;
        Self {
            kinds: resources.concat().into_iter().map(|resource| fields_of(resource, purpose)).collect(),
            all_kinds,
            skipped: if all_kinds { EVENTS.map(Resource::group_kind).into() } else { Vec::new() },
            filters: metadata_filters(),
        }
    }
}

fn fields_of(resource: Resource, purpose: Purpose) -> KindFields {
    let filters = match resource {
        PODS if purpose == Purpose::Lookup => vec![only(&["spec"], &["priorityClassName"]), pod_status_filter()],
        PODS => pod_filters(),
        NODES => vec![only(&["status"], &["allocatable"])],
        PERSISTENT_VOLUMES => vec![only(&["spec"], &["claimRef"])],
        CRDS => vec![only(&["spec", "versions", "*"], &["name", "served"])],
        POD_TEMPLATES => workload_filters(&["template"]),
        CRON_JOBS => [
            under(&["spec", "jobTemplate"], metadata_filters()),
            workload_filters(&["spec", "jobTemplate", "spec", "template"]),
        ]
        .concat(),
        _ if WORKLOADS.contains(&resource) => workload_filters(&["spec", "template"]),
        _ => Vec::new(),
    };
    KindFields { kind: resource.group_kind(), metadata_only: resource == LIMIT_RANGES, filters }
}

fn metadata_filters() -> Vec<FieldFilter> {
    vec![except(&["metadata"], &["managedFields"]), only(&["metadata", "annotations"], &KEPT_ANNOTATIONS)]
}

fn pod_status_filter() -> FieldFilter {
    only(&["status"], &["phase", "startTime", "nominatedNodeName"])
}

fn pod_filters() -> Vec<FieldFilter> {
    let mut filters = vec![except(&["spec"], &["ephemeralContainers"]), pod_status_filter()];
    // Containers keep what scheduling reads. Their env, arguments and probes can hold credentials.
    for containers in ["containers", "initContainers"] {
        filters.push(only(&["spec", containers, "*"], &["name", "image", "resources", "ports", "restartPolicy"]));
    }
    // Of a volume, only a claim's name and the kind of its source matter.
    for source in ["csi", "flexVolume", "gitRepo"] {
        filters.push(only(&["spec", "volumes", "*", source], &["driver"]));
    }
    filters
}

fn workload_filters(template: &[&str]) -> Vec<FieldFilter> {
    [vec![except(&[], &["status"])], under(template, metadata_filters()), under(template, pod_filters())].concat()
}

fn under(path: &[&str], filters: Vec<FieldFilter>) -> Vec<FieldFilter> {
    filters.into_iter().map(|filter| FieldFilter { path: [strings(path), filter.path].concat(), ..filter }).collect()
}

fn only(path: &[&str], keys: &[&str]) -> FieldFilter {
    FieldFilter { path: strings(path), keep: Keys::Only(strings(keys)) }
}

fn except(path: &[&str], keys: &[&str]) -> FieldFilter {
    FieldFilter { path: strings(path), keep: Keys::Except(strings(keys)) }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().copied().map(String::from).collect()
}
