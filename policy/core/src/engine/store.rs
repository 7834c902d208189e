//! What the module knows: the loaded objects and their indexes.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::forecasts::placement::cluster::Cluster;
use crate::framework::api::{Failure, ObjectKey, Origin};
use crate::framework::loaded::Loaded;
use crate::framework::policy::GROUP;
use crate::framework::report::{Report, Violation};
use crate::framework::requirements::api::GroupKind;
use crate::framework::rule::{Authority, Rule};
use crate::json::{FieldPath, Json};
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::interner::Interner;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::Object;
use crate::subjects::fields::{FIELD_TYPE, check_types};
use crate::subjects::preset::{self, Preset, Presets};
use crate::subjects::priority::class;
use crate::text::{digest, nearest};

pub(crate) static BUNDLE_INVALID: Rule = Rule {
    id: "bundle-invalid",
    authority: Authority::Fixed,
    summary: "An object cannot be loaded.",
    explanation: "Everything in a bundle or a cluster file needs a kind and a name. A bundle holds Policy, PodPreset, \
        ClusterPodPreset and PriorityClass objects, each name once, so that the order of its files never matters.",
};

/// The part that an object plays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Policy,
    Preset(Scope),
    Class,
    Namespace,
    Other,
}

impl Role {
    pub(crate) fn of(group: &str, kind: &str) -> Self {
        match (group, kind) {
            (GROUP, "Policy") => Self::Policy,

            ("scheduling.k8s.io", "PriorityClass") => Self::Class,
            ("", "Namespace") => Self::Namespace,
            _ => preset::scope_of(group, kind).map_or(Self::Other, Self::Preset),
        }
    }
}

#[derive(Default)]
pub(crate) struct Store {
    pub(super) loaded: Loaded,
    interner: Interner,
    /// The nodes and their pods, indexed at first use. Any change to the objects drops it.
    scheduling: OnceCell<Result<Cluster, Failure>>,
    /// What each object of the bundle said, by kind, namespace and name.
    bundle_digests: crate::collections::Map<String, String>,
}

impl Store {
    /// Loads one object, unless `report` ends up with an error.
    pub(crate) fn load(&mut self, origin: Origin, default_namespace: &str, json: Json<'_>, report: &Report) {
        let (group, kind) = (split_api_version(json.get("apiVersion").text()).0, json.get("kind").text());
        let role = Role::of(group, kind);
        if origin == Origin::Manifest && matches!(role, Role::Policy | Role::Other) {
            return;
        }
        let namespace = json.at(&["metadata", "namespace"]).non_empty().unwrap_or(default_namespace);
        let name = json.at(&["metadata", "name"]).text();
        check_identity(origin, role, json, report);
        if origin == Origin::Bundle && !name.is_empty() {
            self.check_unique(role, namespace, json, report);
        }
        match role {
            Role::Policy => {
                if let Some(policy) = super::policy::read(json, &self.loaded.policies, report) {
                    self.loaded.policies.put(origin, policy);
                }
            }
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
                    let object = Object::new(json, scope, default_namespace, &mut self.interner);
                    self.loaded.objects.put(origin, Rc::new(object));
                    self.scheduling.take();
                }
            }
        }
    }

    pub(super) fn put_preset(&mut self, origin: Origin, namespace: &str, preset: Preset) {
        self.loaded.indexes.update(|presets: &mut Presets| presets.put(origin, namespace, preset));
    }

    pub(super) fn scheduling(&self) -> Result<&Cluster, Failure> {
        self.scheduling.get_or_init(|| Cluster::new(&self.loaded.objects)).as_ref().map_err(Clone::clone)
    }

    fn check_unique(&mut self, role: Role, namespace: &str, json: Json<'_>, report: &Report) {
        let (kind, metadata) = (json.get("kind").text(), json.get("metadata"));
        let name = metadata.get("name").text();
        let namespace = if matches!(role, Role::Preset(Scope::Namespaced) | Role::Other) { namespace } else { "" };
        let content = digest(&json.canonical());
        if *self.bundle_digests.entry(format!("{kind}/{namespace}/{name}")).or_insert_with(|| content.clone())
            != content
        {
            let message = format!("the bundle already holds another {kind} named {name:?}");
            report.add(&BUNDLE_INVALID, metadata.path_to("name"), message, "rename or remove one of the two");
        }
    }

    pub(crate) fn remove(&mut self, origin: Origin, key: &ObjectKey) {
        let (group, ObjectKey { kind, namespace, name, .. }) = (split_api_version(&key.api_version).0, key);
        if origin == Origin::Bundle {
            self.bundle_digests.remove(&format!("{kind}/{namespace}/{name}"));
        }
        match Role::of(group, kind) {
            Role::Policy => self.loaded.policies.remove(origin, name),
            Role::Preset(scope) => {
                self.loaded.indexes.update(|presets: &mut Presets| presets.remove(origin, scope, namespace, name))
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
    let others = [(GROUP, "ClusterPodPreset"), ("scheduling.k8s.io", "PriorityClass"), ("", "Namespace")];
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
    let message = format!("{api_version} {kind} is not a kind that bundles hold");
    match BUNDLE_KINDS.into_iter().find(|(kind, _)| Some(*kind) == meant) {
        Some((kind, version)) => {
            report.add(&BUNDLE_INVALID, path("kind"), message, format!("did you mean {version} {kind}?"))
        }
        None => {
            let help = "it is taken as an object of the cluster; give it with --cluster";
            report.push(Violation::new(&BUNDLE_INVALID, path("kind"), message, help).advisory());
        }
    }
}
