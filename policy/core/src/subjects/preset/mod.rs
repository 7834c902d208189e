//! PodPreset, as Kubernetes had it until 1.20, its cluster-wide sibling, and Kubeflow's PodDefault.

pub(crate) mod api;
mod apply;
mod conflict;
mod containers;
mod draft;
mod entries;
mod equality;
pub(crate) mod explain;
mod index;
mod inject;
mod lists;
mod merge;
pub(crate) mod needs;
mod opt_out;
pub(crate) mod pod_default;
mod references;
mod refusals;
pub(crate) mod required;
mod selection;
mod self_conflict;
mod server_fields;
mod stale;
mod strict;
pub(crate) mod undo;
pub(crate) mod validate;

use std::fmt;
use std::rc::Rc;

use containers::ContainerSelector;
pub(crate) use index::Presets;
pub(crate) use inject::CONFLICT;

use crate::framework::rule::Step;
use crate::json::{Arena, Json, OwnedJson};
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::selector::Selector;
use crate::text::digest;

/// The original, and the two operators that carried it on.
pub(crate) const GROUPS: [&str; 3] = ["settings.k8s.io", "redhatcop.redhat.io", "settings.svcat.k8s.io"];

/// Before the other subjects, which resolve the class and derive the labels that a preset may set.
pub(crate) static EARLY_POD_MUTATIONS: &[&Step] = &[&inject::EXTENDED_STEP];
pub(crate) static POD_MUTATIONS: &[&Step] = &[&opt_out::STEP, &inject::STEP];
pub(crate) static CHECKS: &[&Step] = &[&validate::STEP, &required::STEP];

pub(crate) static STALE_CHECKS: &[&Step] = &[&stale::STEP];

/// The scope of a kind of preset. None for any other kind.
pub(crate) fn scope_of(group: &str, kind: &str) -> Option<Scope> {
    match kind {
        "ClusterPodPreset" if group == crate::framework::policy::GROUP => Some(Scope::Cluster),
        "PodPreset" if GROUPS.contains(&group) => Some(Scope::Namespaced),
        pod_default::KIND if group == pod_default::GROUP => Some(Scope::Namespaced),
        _ => None,
    }
}

/// The lists of Kubernetes' own PodPreset.
const LISTS: [&str; 4] = ["env", "envFrom", "volumeMounts", "volumes"];
/// What usher adds to a preset's spec.
const EXTENSIONS: [&str; 4] = ["pod", "container", "containerSelector", "onConflict"];

/// In the order in which presets of one name apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum PresetKind {
    PodPreset,
    PodDefault,
    ClusterPodPreset,
}

impl PresetKind {
    /// For a kind that [`scope_of`] knows.
    fn named(kind: &str) -> Self {
        match kind {
            "ClusterPodPreset" => Self::ClusterPodPreset,
            pod_default::KIND => Self::PodDefault,
            _ => Self::PodPreset,
        }
    }

    fn of(json: Json<'_>, scope: Scope) -> Self {
        if scope == Scope::Cluster { Self::ClusterPodPreset } else { Self::named(json.get("kind").text()) }
    }

    fn scope(self) -> Scope {
        if self == Self::ClusterPodPreset { Scope::Cluster } else { Scope::Namespaced }
    }

    /// Of the annotation that records a preset in a pod. It keeps that apart from the opt-out and from other kinds.
    fn record_prefix(self) -> &'static str {
        match self {
            Self::PodPreset => "podpreset.admission.kubernetes.io/podpreset-",
            Self::PodDefault => "poddefault.admission.kubeflow.org/poddefault-",
            Self::ClusterPodPreset => "clusterpodpreset.usher.dev/",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum OnConflict {
    /// None of the `skip` presets is applied.
    Skip,
    /// The value that is there stays, and the rest applies.
    Keep,
}

pub(crate) struct Preset {
    name: Rc<str>,
    kind: PresetKind,
    selector: Selector,
    /// Empty, so matching all, unless the preset is cluster-wide.
    pub(crate) namespace_selector: Selector,
    containers: ContainerSelector,
    on_conflict: OnConflict,
    /// The lists, `pod`, `container`, and a PodDefault's command.
    parts: OwnedJson,
    /// Whether it goes beyond Kubernetes' own PodPreset.
    is_extended: bool,
    /// Whether the server's verdict on what it adds depends on the pod, or on the server's version.
    can_break_pods: bool,
    annotation_key: Box<str>,
    version: Box<str>,
}

impl Preset {
    pub(crate) fn new(json: Json<'_>, scope: Scope) -> Self {
        let (metadata, written, kind) = (json.get("metadata"), json.get("spec"), PresetKind::of(json, scope));
        let arena = Arena::new();
        let name = metadata.get("name").text();
        // Writing a status changes the resourceVersion, so the status says what it was when the spec last changed.
        let accepted = json.at(&["status", "lastAccepted"]);
        let at_last_change = accepted
            .get("resourceVersion")
            .non_empty()
            .filter(|_| accepted.get("generation").same_as(metadata.get("generation")));
        let version = at_last_change
            .or(metadata.get("resourceVersion").non_empty())
            .map_or_else(|| digest(&written.canonical()), str::to_owned);
        if kind == PresetKind::PodDefault {
            Self::of_spec(name, kind, version, pod_default::as_preset_spec(&arena, written))
        } else {
            Self::of_spec(name, kind, version, written)
        }
    }

    fn of_spec(name: &str, kind: PresetKind, version: String, spec: Json<'_>) -> Self {
        let command = (kind == PresetKind::PodDefault).then_some(pod_default::COMMAND);
        let parts = LISTS.into_iter().chain(["pod", "container"]).chain(command).map(|part| spec.get(part));
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        let is_extended = is_extended(spec);
        let namespace_selector = (kind == PresetKind::ClusterPodPreset).then(|| spec.get("namespaceSelector"));
        Self {
            name: name.into(),
            kind,
            selector: Selector::from_json(spec.get("selector")),
            namespace_selector: Selector::from_json(namespace_selector.unwrap_or_default()),
            containers: ContainerSelector::of(spec),
            on_conflict: if spec.get("onConflict").text() == "keep" { OnConflict::Keep } else { OnConflict::Skip },
            parts: OwnedJson::of_members(&parts),
            is_extended,
            can_break_pods: is_extended || refusals::lists_depend_on_the_pod(spec),
            annotation_key: [kind.record_prefix(), name].concat().into(),
            version: version.into(),
        }
    }

    fn offer<'a>(&'a self, arena: &'a Arena) -> Offer<'a> {
        Offer { preset: self, parts: self.parts.view(arena) }
    }
}

fn is_extended(spec: Json<'_>) -> bool {
    EXTENSIONS.iter().any(|field| spec.get(field).is_set())
}

impl fmt::Display for Preset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} {:?}", self.kind, self.name)
    }
}

/// A preset with its parts, for the length of one review.
#[derive(Clone, Copy)]
struct Offer<'a> {
    preset: &'a Preset,
    parts: Json<'a>,
}

impl<'a> Offer<'a> {
    fn variables(self) -> impl Iterator<Item = Json<'a>> {
        self.parts.get("env").items().chain(self.parts.get("container").get("env").items())
    }
}
