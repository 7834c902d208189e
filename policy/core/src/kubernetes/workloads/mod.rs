//! The kinds that are or make pods: Kubernetes' own here, and custom ones in `custom.rs`.

mod custom;
pub(crate) mod replicas;

use std::borrow::Cow;

pub(crate) use custom::CUSTOM_WORKLOADS;
pub(crate) use replicas::Replicas;

use super::api_resource::Scope::Namespaced;
use super::api_resource::{Resource, kind};
use super::schema::Schema;
use super::schemas;

/// A kind that is a pod, or holds pod templates.
#[derive(Clone)]
pub(crate) struct Workload {
    pub(crate) resource: Resource,
    pub(crate) source: Source,
    /// Where its templates are, separated by spaces. A path is keys joined by dots, and `[*]` after a key stands for
    /// each entry of that list or map. The empty path is the object itself.
    templates: Cow<'static, str>,
    pub(crate) controller: Controller,
}

/// Who defines a kind.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// Kubernetes, with this schema for the fields that usher reads. `former_group` served the kind in releases long past.
    BuiltIn { schema: &'static Schema, former_group: Option<&'static str> },
    /// A CustomResourceDefinition. Only its metadata and its templates are checked.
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
    pub(crate) reconciler: Reconciler,
    /// Whether another controller writes its template, and compares it with its own afterwards.
    pub(crate) has_copied_template: bool,
    /// Whether a template without a priority class gets the `priorityClassName` beside the list that it is in.
    pub(crate) hands_down_class: bool,
    /// Whether a delete that names no propagation policy leaves its dependents.
    pub(crate) orphans_by_default: bool,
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
    /// It may not be set.
    Absent,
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

/// Which of Kubernetes' controllers acts on a kind, as the forecasts of a drain and a rollout model it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reconciler {
    Unknown,
    /// That of ReplicaSets and ReplicationControllers.
    Replicas,
    Deployment,
    StatefulSet,
    DaemonSet,
    Job,
}

/// A controller that keeps `replicas` pods, and does nothing else.
const PLAIN: Controller = Controller {
    replicas: Replicas::Field("replicas"),
    pod_names: PodNames::Generated,
    pod_labels: PodLabels::None,
    selector: SelectorField::Unchecked,
    rollout: Rollout::NoSurge,
    reconciler: Reconciler::Unknown,
    has_copied_template: false,
    hands_down_class: false,
    orphans_by_default: false,
};

const SINGLE: Controller = Controller { replicas: Replicas::One, pod_names: PodNames::Own, ..PLAIN };
const APPS: Controller = Controller { selector: SelectorField::Required, ..PLAIN };
const BATCH: Controller = Controller { replicas: Replicas::Parallelism, pod_labels: PodLabels::JobName, ..PLAIN };

const fn built_in(schema: &'static Schema) -> Source {
    Source::BuiltIn { schema, former_group: None }
}

const FROM_EXTENSIONS: Source = Source::BuiltIn { schema: &schemas::WORKLOAD, former_group: Some("extensions") };

/// The built-in kinds. Pod comes first, since most requests are about one.
pub(crate) static WORKLOADS: &[Workload] = &[
    Workload {
        resource: kind(["", "v1", "Pod", "pods", "po"], Namespaced),
        source: built_in(&schemas::POD),
        templates: Cow::Borrowed(""),
        controller: SINGLE,
    },
    Workload {
        resource: kind(["apps", "v1", "ReplicaSet", "replicasets", "rs"], Namespaced),
        source: FROM_EXTENSIONS,
        templates: Cow::Borrowed("spec.template"),
        controller: Controller { has_copied_template: true, reconciler: Reconciler::Replicas, ..APPS },
    },
    Workload {
        resource: kind(["apps", "v1", "Deployment", "deployments", "deploy"], Namespaced),
        source: FROM_EXTENSIONS,
        templates: Cow::Borrowed("spec.template"),
        controller: Controller {
            pod_labels: PodLabels::RevisionHash("pod-template-hash"),
            rollout: Rollout::Replicas,
            reconciler: Reconciler::Deployment,
            ..APPS
        },
    },
    Workload {
        resource: kind(["apps", "v1", "StatefulSet", "statefulsets", "sts"], Namespaced),
        source: built_in(&schemas::WORKLOAD),
        templates: Cow::Borrowed("spec.template"),
        controller: Controller {
            pod_names: PodNames::Ordinal,
            reconciler: Reconciler::StatefulSet,
            pod_labels: PodLabels::RevisionHash("controller-revision-hash"),
            ..APPS
        },
    },
    Workload {
        resource: kind(["apps", "v1", "DaemonSet", "daemonsets", "ds"], Namespaced),
        source: FROM_EXTENSIONS,
        templates: Cow::Borrowed("spec.template"),
        controller: Controller {
            replicas: Replicas::OnePerNode,
            pod_labels: PodLabels::RevisionHash("controller-revision-hash"),
            rollout: Rollout::Nodes,
            reconciler: Reconciler::DaemonSet,
            ..APPS
        },
    },
    Workload {
        resource: kind(["batch", "v1", "Job", "jobs", ""], Namespaced),
        source: built_in(&schemas::WORKLOAD),
        templates: Cow::Borrowed("spec.template"),
        controller: Controller {
            selector: SelectorField::Generated,
            reconciler: Reconciler::Job,
            orphans_by_default: true,
            ..BATCH
        },
    },
    Workload {
        resource: kind(["batch", "v1", "CronJob", "cronjobs", "cj"], Namespaced),
        source: built_in(&schemas::CRON_JOB),
        templates: Cow::Borrowed("spec.jobTemplate.spec.template"),
        controller: Controller { selector: SelectorField::Absent, ..BATCH },
    },
    Workload {
        resource: kind(["", "v1", "ReplicationController", "replicationcontrollers", "rc"], Namespaced),
        source: built_in(&schemas::REPLICATION_CONTROLLER),
        templates: Cow::Borrowed("spec.template"),
        controller: Controller {
            selector: SelectorField::Map,
            reconciler: Reconciler::Replicas,
            orphans_by_default: true,
            ..PLAIN
        },
    },
    Workload {
        resource: kind(["", "v1", "PodTemplate", "podtemplates", ""], Namespaced),
        source: built_in(&schemas::POD_TEMPLATE),
        templates: Cow::Borrowed("template"),
        controller: SINGLE,
    },
];

impl Workload {
    /// The row for a kind, in any version. A Policy can add others.
    pub(crate) fn of(group: &str, kind: &str) -> Option<&'static Self> {
        WORKLOADS.iter().chain(CUSTOM_WORKLOADS).find(|workload| workload.is(group, kind))
    }

    /// The start of a row for a custom kind, whose controller is taken to keep `replicas` pods.
    pub(crate) fn without_templates(resource: Resource) -> Self {
        Self { resource, source: Source::Custom, templates: Cow::Borrowed(""), controller: PLAIN }
    }

    /// Adds a path to a custom kind's row, unless it is there.
    pub(crate) fn add_template(&mut self, path: &str) {
        if !self.templates().any(|known| known == path) {
            self.templates = format!("{} {path}", self.templates).trim_start().to_owned().into();
        }
    }

    pub(crate) fn templates(&self) -> impl Iterator<Item = &str> + Clone {
        self.templates.split(' ')
    }

    pub(crate) fn is(&self, group: &str, kind: &str) -> bool {
        self.resource.kind == kind
            && (self.resource.group == group
                || matches!(self.source, Source::BuiltIn { former_group: Some(former), .. } if former == group))
    }

    pub(crate) fn is_builtin(&self) -> bool {
        matches!(self.source, Source::BuiltIn { .. })
    }

    /// Whether it is Pod itself.
    pub(crate) fn is_pod(&self) -> bool {
        self.templates.is_empty()
    }
}

/// Whether a text is written as the paths of [`Workload::templates`] are, and leads below the object's top.
pub(crate) fn is_template_path(path: &str) -> bool {
    const MAX_BYTES: usize = 500;
    let is_key =
        |key: &str| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    path.len() <= MAX_BYTES && path.split('.').all(|step| is_key(step.trim_end_matches("[*]")))
}

/// What a snapshot keeps of a container. Its env, arguments and probes can hold credentials.
pub(crate) const SNAPSHOT_CONTAINER_FIELDS: &[&str] = &["name", "image", "resources", "ports", "restartPolicy"];
