//! What the module knows: the loaded objects and their indexes.

pub(crate) mod facts;
pub(crate) mod object;
mod objects;
mod shelf;

use std::rc::Rc;

pub(crate) use objects::Objects;
pub(crate) use shelf::Shelf;

use crate::api::{ObjectKey, Origin};
use crate::json::{FieldPath, Json};
use crate::kube::kinds::Scope;
use crate::kube::names::split_api_version;
use crate::policy::{Policies, Policy};
use crate::preset::{self, Preset, Presets};
use crate::priority::class;
use crate::rule::{Authority, Report, Rule, Weight};
use crate::shape::kubernetes::{self, FIELD_TYPE};
use crate::words::{digest, nearest};
use object::{Names, Object};

/// The group of usher's own kinds.
pub(crate) const GROUP: &str = "usher.dev";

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
            (GROUP, "ClusterPodPreset") => Self::Preset(Scope::Cluster),
            (_, "PodPreset") if preset::GROUPS.contains(&group) => Self::Preset(Scope::Namespaced),
            ("scheduling.k8s.io", "PriorityClass") => Self::Class,
            ("", "Namespace") => Self::Namespace,
            _ => Self::Other,
        }
    }
}

#[derive(Default)]
pub(crate) struct Store {
    pub(crate) policies: Policies,
    pub(crate) presets: Presets,
    pub(crate) objects: Objects,
    names: Names,
    /// What each object of the bundle said, by kind, namespace and name.
    bundle_digests: crate::Map<String, String>,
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
                if let Some(policy) = Policy::read(json, &self.policies, report) {
                    self.policies.put(origin, policy);
                }
            }
            Role::Preset(scope) => {
                preset::validate::check(json, scope, report);
                if !report.has_errors() {
                    self.presets.put(origin, namespace, Preset::new(json, scope));
                }
            }
            Role::Class | Role::Namespace | Role::Other => {
                kubernetes::of_kind(group, kind).check(json, report.under(&FIELD_TYPE));
                if role == Role::Class {
                    class::check_loadable(json, origin, &self.objects, report);
                }
                if !report.has_errors() {
                    let scope = self.objects.scope_of(group, kind);
                    let object = Object::new(json, scope, default_namespace, &mut self.names);
                    self.objects.put(origin, Rc::new(object));
                }
            }
        }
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
            Role::Policy => self.policies.remove(origin, name),
            Role::Preset(scope) => self.presets.remove(origin, scope, namespace, name),
            Role::Class | Role::Namespace | Role::Other => self.objects.remove(origin, group, kind, namespace, name),
        }
    }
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
            let help = "it is taken as an object of the cluster; give it with --cluster".into();
            report.weighed(Weight::Advisory, &BUNDLE_INVALID, path("kind"), message, help);
        }
    }
}
