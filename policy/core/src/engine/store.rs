//! What the module knows: the loaded objects and their indexes.

use std::cell::{OnceCell, RefCell, RefMut};
use std::rc::Rc;

use super::overridden;
use crate::collections::Map;
use crate::forecasts::placement::cluster::Cluster;
use crate::framework::api::{Failure, ObjectKey, Origin};
use crate::framework::cluster_info::{self, ClusterInfo};
use crate::framework::loaded::{BundleKey, Loaded};
use crate::framework::policy::GROUP;
use crate::framework::report::{Report, Violation};
use crate::framework::requirements::api::GroupKind;
use crate::framework::rule::{Authority, Rule};
use crate::json::{FieldPath, Json};
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::interner::Interner;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::Object;
use crate::kubernetes::time::{self, TIME_FORM};
use crate::subjects::fields::{FIELD_TYPE, check_types};
use crate::subjects::preset::{self, Preset, Presets, pod_default};
use crate::subjects::priority::class;
use crate::text::{digest, nearest};

pub(crate) static BUNDLE_INVALID: Rule = Rule {
    id: "bundle-invalid",
    authority: Authority::Fixed,
    summary: "An object cannot be loaded.",
    explanation: "Everything in a bundle or a cluster file needs a kind and a name. A bundle holds Policy, PodPreset, \
        ClusterPodPreset, PriorityClass and Namespace objects. Two different objects of one kind may not share a name, \
        so that the order of the files never matters.",
};

/// The part that an object plays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Policy,
    Preset(Scope),
    Class,
    Namespace,
    ClusterInfo,
    /// By which a host tells the time.
    Clock,
    Other,
}

impl Role {
    pub(crate) fn of(group: &str, kind: &str) -> Self {
        match (group, kind) {
            (GROUP, "Policy") => Self::Policy,
            (GROUP, cluster_info::KIND) => Self::ClusterInfo,
            (GROUP, "Clock") => Self::Clock,
            ("scheduling.k8s.io", "PriorityClass") => Self::Class,
            ("", "Namespace") => Self::Namespace,
            _ => preset::scope_of(group, kind).map_or(Self::Other, Self::Preset),
        }
    }

    pub(super) fn key(self, kind: &str, namespace: &str, name: &str) -> BundleKey {
        let namespace = if matches!(self, Self::Preset(Scope::Namespaced) | Self::Other) { namespace } else { "" };
        BundleKey { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }
}

#[derive(Default)]
pub(crate) struct Store {
    pub(super) loaded: Loaded,
    interner: Interner,
    /// The nodes and their pods, indexed at first use. Any change to the objects drops it.
    scheduling: OnceCell<Result<RefCell<Cluster>, Failure>>,
    /// What each bundle object of the current call said. A later call may replace it, and this one may not.
    batch: Map<BundleKey, String>,
}

impl Store {
    /// Loads one object, unless `report` ends up with an error.
    pub(crate) fn load(&mut self, origin: Origin, default_namespace: &str, json: Json<'_>, report: &Report) {
        let (group, kind) = (split_api_version(json.get("apiVersion").text()).0, json.get("kind").text());
        let role = Role::of(group, kind);
        if origin == Origin::Manifest && matches!(role, Role::Policy | Role::ClusterInfo | Role::Clock | Role::Other) {
            return;
        }
        let namespace = json.at(&["metadata", "namespace"]).non_empty().unwrap_or(default_namespace);
        let name = json.at(&["metadata", "name"]).text();
        check_identity(origin, role, json, report);
        let key = role.key(kind, namespace, name);
        if origin == Origin::Bundle && !name.is_empty() {
            self.check_unique(&key, json, report);
        }
        match role {
            Role::Policy => {
                if let Some(policy) = super::policy::read(json, &self.loaded.policies, report) {
                    self.loaded.policies.put(origin, policy);
                }
            }
            Role::ClusterInfo => {
                let info = ClusterInfo::read(json, report.under(&BUNDLE_INVALID));
                if !report.has_errors() {
                    self.loaded.cluster_info.insert(origin, info);
                }
            }
            Role::Clock => match time::parse(json.get("now").text()) {
                Some(now) => self.loaded.now = Some(now),
                None => report.add(
                    &BUNDLE_INVALID,
                    json.path_to("now"),
                    format!("{} is not a time", json.get("now")),
                    TIME_FORM,
                ),
            },
            Role::Preset(scope) => {
                preset::validate::check(json, scope, report);
                if !report.has_errors() {
                    self.put_preset(origin, namespace, Preset::new(json, scope));
                }
            }
            Role::Class | Role::Namespace | Role::Other => {
                check_types(group, kind, json, report.under(&FIELD_TYPE));
                if role == Role::Class {
                    class::check_loadable(json, origin, &self.loaded.objects, report);
                }
                if !report.has_errors() {
                    let scope = self.loaded.objects.scope_of(group, kind);
                    let object = Rc::new(Object::new(json, scope, default_namespace, &mut self.interner));
                    self.loaded.objects.put(origin, object.clone());
                    if origin == Origin::Cluster && role != Role::Other {
                        overridden::check_hidden(&self.loaded, &object, json, report);
                    }
                    self.scheduling.take();
                }
            }
        }
        if matches!(role, Role::Policy | Role::Preset(_)) && !report.has_errors() {
            match origin {
                Origin::Bundle => drop(self.loaded.bundled_specs.insert(key, overridden::spec_digest(json))),
                Origin::Cluster => overridden::check_against_bundle(&self.loaded, &key, json, report),
                Origin::Manifest => {}
            }
        }
    }

    /// Ends a call of `load`.
    pub(super) fn end_batch(&mut self) {
        self.batch = Map::default();
    }

    pub(super) fn put_preset(&mut self, origin: Origin, namespace: &str, preset: Preset) {
        self.loaded.indexes.update(|presets: &mut Presets| presets.put(origin, namespace, preset));
    }

    /// The nodes and their pods, for a simulation that leaves them as they were.
    pub(super) fn scheduling(&self) -> Result<RefMut<'_, Cluster>, Failure> {
        let cluster = self.scheduling.get_or_init(|| Cluster::new(&self.loaded.objects).map(RefCell::new));
        cluster.as_ref().map(RefCell::borrow_mut).map_err(Clone::clone)
    }

    fn check_unique(&mut self, key: &BundleKey, json: Json<'_>, report: &Report) {
        let content = digest(&json.canonical());
        if *self.batch.entry(key.clone()).or_insert_with(|| content.clone()) != content {
            let message = format!("the bundle already holds another {} named {:?}", key.kind, key.name);
            report.add(
                &BUNDLE_INVALID,
                json.path_to("metadata").join("name"),
                message,
                "rename or remove one of the two",
            );
        }
    }

    pub(crate) fn remove(&mut self, origin: Origin, key: &ObjectKey) {
        let (group, ObjectKey { kind, namespace, name, .. }) = (split_api_version(&key.api_version).0, key);
        let role = Role::of(group, kind);
        if origin == Origin::Bundle {
            self.loaded.bundled_specs.remove(&role.key(kind, namespace, name));
        }
        match role {
            Role::ClusterInfo => drop(self.loaded.cluster_info.remove(&origin)),
            Role::Clock => self.loaded.now = None,
            Role::Policy => self.loaded.policies.remove(origin, name),
            Role::Preset(_) => {
                self.loaded.indexes.update(|presets: &mut Presets| presets.remove(origin, kind, namespace, name))
            }
            Role::Class | Role::Namespace | Role::Other => {
                self.loaded.objects.remove(origin, group, kind, namespace, name);
                self.scheduling.take();
            }
        }
    }
}

/// The kinds that count as they would once applied. A Policy is not among them: no change may loosen its own gate.
pub(super) fn manifest_kinds() -> Vec<GroupKind> {
    let presets = preset::GROUPS.map(|group| (group, "PodPreset"));
    let others = [
        (pod_default::GROUP, pod_default::KIND),
        (GROUP, "ClusterPodPreset"),
        ("scheduling.k8s.io", "PriorityClass"),
        ("", "Namespace"),
    ];
    presets.into_iter().chain(others).map(|(group, kind)| super::reading::group_kind(group, kind)).collect()
}

/// Checks that an object can be filed, and that a bundle does not hold one that would silently do nothing.
fn check_identity(origin: Origin, role: Role, json: Json<'_>, report: &Report) {
    const BUNDLE_KINDS: [(&str, &str); 4] = [
        ("Policy", "usher.dev/v1alpha1"),
        ("ClusterPodPreset", "usher.dev/v1alpha1"),
        ("PodPreset", "settings.k8s.io/v1alpha1"),
        ("PriorityClass", "scheduling.k8s.io/v1"),
    ];
    let (api_version, kind) = (json.get("apiVersion").text(), json.get("kind").text());
    let path = |field| FieldPath::default().join(field);
    for (field, value) in [("apiVersion", api_version), ("kind", kind)] {
        if value.is_empty() {
            return report.add(&BUNDLE_INVALID, path(field), format!("the object has no {field}"), "add one");
        }
    }
    if json.at(&["metadata", "name"]).non_empty().is_none() {
        report.add(
            &BUNDLE_INVALID,
            path("metadata").join("name"),
            format!("the {kind} has no name"),
            "add one, as a string",
        );
    }
    if origin != Origin::Bundle || role != Role::Other {
        return;
    }
    let meant = nearest(kind, BUNDLE_KINDS.map(|(kind, _)| kind));
    let message = format!("a bundle cannot hold {api_version} {kind}");
    match BUNDLE_KINDS.into_iter().find(|(kind, _)| Some(*kind) == meant) {
        Some((kind, version)) => {
            report.add(&BUNDLE_INVALID, path("kind"), message, format!("did you mean {version} {kind}?"))
        }
        None => {
            let help = "move it out of the bundle, or into the bundle's `tests` folder";
            report.push(Violation::new(&BUNDLE_INVALID, path("kind"), message, help).advisory());
        }
    }
}
