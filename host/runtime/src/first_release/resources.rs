//! The resources that the first release knew.

use crate::Collection;
use crate::requirements::GroupKind;

/// A [`Collection`] across all namespaces, as a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource {
    /// Such as `apps/v1`.
    pub api_version: &'static str,
    /// Such as `Deployment`.
    pub kind: &'static str,
    /// Such as `deployments`.
    pub plural: &'static str,
}

impl Resource {
    pub(super) fn group_kind(self) -> GroupKind {
        GroupKind::of(self.api_version, self.kind)
    }

    /// A footprint's collections can lack their kind.
    pub(super) fn is(self, collection: &Collection) -> bool {
        self.api_version == collection.api_version && self.plural == collection.plural
    }
}

impl From<Resource> for Collection {
    fn from(Resource { api_version, kind, plural }: Resource) -> Self {
        Self { api_version: api_version.into(), kind: kind.into(), plural: plural.into(), namespace: String::new() }
    }
}

const fn resource(api_version: &'static str, kind: &'static str, plural: &'static str) -> Resource {
    Resource { api_version, kind, plural }
}

pub(super) const LEASES: Resource = resource("coordination.k8s.io/v1", "Lease", "leases");
pub(super) const LIMIT_RANGES: Resource = resource("v1", "LimitRange", "limitranges");
pub(super) const NAMESPACES: Resource = resource("v1", "Namespace", "namespaces");
pub(super) const NODES: Resource = resource("v1", "Node", "nodes");
pub(super) const PERSISTENT_VOLUMES: Resource = resource("v1", "PersistentVolume", "persistentvolumes");
pub(super) const PODS: Resource = resource("v1", "Pod", "pods");
pub(super) const POD_TEMPLATES: Resource = resource("v1", "PodTemplate", "podtemplates");
pub(super) const RESOURCE_QUOTAS: Resource = resource("v1", "ResourceQuota", "resourcequotas");
pub(super) const SECRETS: Resource = resource("v1", "Secret", "secrets");
pub(super) const CRON_JOBS: Resource = resource("batch/v1", "CronJob", "cronjobs");
pub(super) const DISRUPTION_BUDGETS: Resource = resource("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets");
pub(super) const PRIORITY_CLASSES: Resource = resource("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses");
pub(super) const CRDS: Resource =
    resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions");

pub(super) const POD_PRESETS: Resource = resource("settings.k8s.io/v1alpha1", "PodPreset", "podpresets");
pub(super) const CLUSTER_POD_PRESETS: Resource =
    resource("usher.dev/v1alpha1", "ClusterPodPreset", "clusterpodpresets");
pub(super) const POLICIES: Resource = resource("usher.dev/v1alpha1", "Policy", "policies");

/// What the first release's webhook watched.
pub const WATCHED: [Resource; 5] = [NAMESPACES, PRIORITY_CLASSES, POD_PRESETS, CLUSTER_POD_PRESETS, POLICIES];

pub(super) const WORKLOADS: [Resource; 8] = [
    POD_TEMPLATES,
    resource("v1", "ReplicationController", "replicationcontrollers"),
    resource("apps/v1", "DaemonSet", "daemonsets"),
    resource("apps/v1", "Deployment", "deployments"),
    resource("apps/v1", "ReplicaSet", "replicasets"),
    resource("apps/v1", "StatefulSet", "statefulsets"),
    CRON_JOBS,
    resource("batch/v1", "Job", "jobs"),
];

/// Beside pods and workloads, the kinds whose owner references are checked.
pub(super) const COMMONLY_OWNED: [Resource; 5] = [
    resource("v1", "ConfigMap", "configmaps"),
    resource("v1", "PersistentVolumeClaim", "persistentvolumeclaims"),
    PERSISTENT_VOLUMES,
    resource("v1", "ServiceAccount", "serviceaccounts"),
    resource("v1", "Service", "services"),
];

const CLUSTER_API: &str = "infrastructure.cluster.x-k8s.io/v1beta3";

pub(super) const CLOUDSTACK: [Resource; 3] = [
    resource(CLUSTER_API, "CloudStackMachine", "cloudstackmachines"),
    resource(CLUSTER_API, "CloudStackMachineTemplate", "cloudstackmachinetemplates"),
    resource(CLUSTER_API, "CloudStackAffinityGroup", "cloudstackaffinitygroups"),
];

pub(super) const RBAC: [Resource; 4] = [
    resource("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings"),
    resource("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles"),
    resource("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings"),
    resource("rbac.authorization.k8s.io/v1", "Role", "roles"),
];

pub(super) const EVENTS: [Resource; 2] =
    [resource("v1", "Event", "events"), resource("events.k8s.io/v1", "Event", "events")];
