//! The one table of the kinds that are or make pods. To teach usher a kind, add a row.

use super::api_resource::Scope::Namespaced;
use super::api_resource::{Resource, kind};
use super::schema::Schema;
use super::schemas;

/// A kind that is a pod, or holds pod templates.
pub(crate) struct Workload {
    pub(crate) resource: Resource,
    pub(crate) source: Source,
    /// Where its templates are, as keys joined by dots; `[*]` after a key stands for each entry below it.
    /// The empty path is the object itself.
    pub(crate) templates: &'static [&'static str],
    pub(crate) controller: Controller,
}

/// Who defines a kind.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// Kubernetes, with this schema. `former_group` served the kind in releases long past.
    BuiltIn { schema: &'static Schema, former_group: Option<&'static str> },
    /// A CustomResourceDefinition. Only its metadata and its templates are checked.
    #[allow(dead_code, reason = "every row so far is built in")]
    Custom,
}

/// What a kind's controller does with a template. The fields that these name stand beside the template.
#[derive(Clone, Copy)]
pub(crate) struct Controller {
    pub(crate) replicas: Replicas,
    pub(crate) pod_names: PodNames,
    pub(crate) pod_labels: PodLabels,
    pub(crate) selector: SelectorField,
    pub(crate) rollout: Rollout,
    /// Whether another controller writes its template, and compares it with its own afterwards.
    pub(crate) has_copied_template: bool,
    /// Whether a delete that names no propagation policy leaves its dependents.
    pub(crate) orphans_by_default: bool,
}

/// How many pods a template becomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replicas {
    One,
    /// The value of this field, or one.
    Field(&'static str),
    /// `parallelism`, but no more than `completions`.
    Parallelism,
    OnePerNode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PodNames {
    /// The object's own name.
    Own,
    /// With a random suffix.
    Generated,
    /// `NAME-0`, `NAME-1` and so on, which are in their labels too.
    Ordinal,
}

/// The labels that the controller adds to its pods.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PodLabels {
    None,
    /// This label, with a hash of the template.
    RevisionHash(&'static str),
    JobName,
}

/// What the API server asks of the field `selector`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SelectorField {
    /// Nothing that usher checks.
    Unchecked,
    /// A label selector that is not empty and matches the template.
    Required,
    /// A plain map, which defaults to the template's labels.
    Map,
    /// The server writes it, unless `manualSelector` is set.
    Generated,
}

/// How a changed template replaces the old pods.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rollout {
    /// It never starts a new pod beside the old one that it replaces.
    NoSurge,
    /// By `strategy`, with `maxSurge` and `maxUnavailable` over all replicas.
    Replicas,
    /// By `updateStrategy`, node by node.
    Nodes,
}

/// A controller that keeps `replicas` pods, and does nothing else.
const PLAIN: Controller = Controller {
    replicas: Replicas::Field("replicas"),
    pod_names: PodNames::Generated,
    pod_labels: PodLabels::None,
    selector: SelectorField::Unchecked,
    rollout: Rollout::NoSurge,
    has_copied_template: false,
    orphans_by_default: false,
};

const SINGLE: Controller = Controller { replicas: Replicas::One, pod_names: PodNames::Own, ..PLAIN };
const APPS: Controller = Controller { selector: SelectorField::Required, ..PLAIN };
const BATCH: Controller = Controller { replicas: Replicas::Parallelism, pod_labels: PodLabels::JobName, ..PLAIN };

const fn built_in(schema: &'static Schema) -> Source {
    Source::BuiltIn { schema, former_group: None }
}

const FROM_EXTENSIONS: Source = Source::BuiltIn { schema: &schemas::WORKLOAD, former_group: Some("extensions") };

pub(crate) static WORKLOADS: &[Workload] = &[
    Workload {
        resource: kind(["", "v1", "Pod", "pods", "po"], Namespaced),
        source: built_in(&schemas::POD),
        templates: &[""],
        controller: SINGLE,
    },
    Workload {
        resource: kind(["apps", "v1", "ReplicaSet", "replicasets", "rs"], Namespaced),
        source: FROM_EXTENSIONS,
        templates: &["spec.template"],
        controller: Controller { has_copied_template: true, ..APPS },
    },
    Workload {
        resource: kind(["apps", "v1", "Deployment", "deployments", "deploy"], Namespaced),
        source: FROM_EXTENSIONS,
        templates: &["spec.template"],
        controller: Controller {
            pod_labels: PodLabels::RevisionHash("pod-template-hash"),
            rollout: Rollout::Replicas,
            ..APPS
        },
    },
    Workload {
        resource: kind(["apps", "v1", "StatefulSet", "statefulsets", "sts"], Namespaced),
        source: built_in(&schemas::WORKLOAD),
        templates: &["spec.template"],
        controller: Controller {
            pod_names: PodNames::Ordinal,
            pod_labels: PodLabels::RevisionHash("controller-revision-hash"),
            ..APPS
        },
    },
    Workload {
        resource: kind(["apps", "v1", "DaemonSet", "daemonsets", "ds"], Namespaced),
        source: FROM_EXTENSIONS,
        templates: &["spec.template"],
        controller: Controller {
            replicas: Replicas::OnePerNode,
            pod_labels: PodLabels::RevisionHash("controller-revision-hash"),
            rollout: Rollout::Nodes,
            ..APPS
        },
    },
    Workload {
        resource: kind(["batch", "v1", "Job", "jobs", ""], Namespaced),
        source: built_in(&schemas::WORKLOAD),
        templates: &["spec.template"],
        controller: Controller { selector: SelectorField::Generated, orphans_by_default: true, ..BATCH },
    },
    Workload {
        resource: kind(["batch", "v1", "CronJob", "cronjobs", "cj"], Namespaced),
        source: built_in(&schemas::CRON_JOB),
        templates: &["spec.jobTemplate.spec.template"],
        controller: BATCH,
    },
    Workload {
        resource: kind(["", "v1", "ReplicationController", "replicationcontrollers", "rc"], Namespaced),
        source: built_in(&schemas::REPLICATION_CONTROLLER),
        templates: &["spec.template"],
        controller: Controller { selector: SelectorField::Map, orphans_by_default: true, ..PLAIN },
    },
    Workload {
        resource: kind(["", "v1", "PodTemplate", "podtemplates", ""], Namespaced),
        source: built_in(&schemas::POD_TEMPLATE),
        templates: &["template"],
        controller: SINGLE,
    },
];

impl Workload {
    /// The row for a kind, in any version.
    pub(crate) fn of(group: &str, kind: &str) -> Option<&'static Self> {
        WORKLOADS.iter().find(|workload| workload.resource.kind == kind && workload.is_or_was_in(group))
    }

    fn is_or_was_in(&self, group: &str) -> bool {
        self.resource.group == group
            || matches!(self.source, Source::BuiltIn { former_group: Some(former), .. } if former == group)
    }

    pub(crate) fn is_builtin(&self) -> bool {
        matches!(self.source, Source::BuiltIn { .. })
    }

    /// Whether it is Pod itself.
    pub(crate) fn is_pod(&self) -> bool {
        self.templates == [""]
    }
}
