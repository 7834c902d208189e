//! An admission request, or a manifest seen as one.

use crate::api::{Failure, Phase};
use crate::json::{Json, Kind};
use crate::kube::kinds::Scope;
use crate::kube::names::split_api_version;
use crate::store::{Role, Store};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Create,
    Update,
    Delete,
    /// CONNECT, or anything on a subresource. No rule covers it.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setting {
    Admission(Phase),
    /// A file that no server has seen.
    Manifest,
    /// Part of such a file: a patch.
    Fragment,
    /// A copy of what a server has stored.
    Stored,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) uid: &'a str,
    pub(crate) setting: Setting,
    pub(crate) operation: Operation,
    pub(crate) group: &'a str,
    pub(crate) version: &'a str,
    pub(crate) kind: &'a str,
    /// Empty for a manifest.
    pub(crate) plural: &'a str,
    /// Empty at cluster scope.
    pub(crate) namespace: &'a str,
    /// Absent on DELETE.
    pub(crate) object: Json<'a>,
    pub(crate) old: Json<'a>,
    /// Absent for a manifest.
    pub(crate) user: Json<'a>,
    pub(crate) options: Json<'a>,
}

impl<'a> Request<'a> {
    /// From an AdmissionReview or its bare `request`.
    pub(crate) fn from_admission(review: Json<'a>, phase: Phase) -> Result<Self, Failure> {
        let request = review.get("request").if_set().unwrap_or(review);
        let (object, old) = (request.get("object").into_top(), request.get("oldObject").into_top());
        let operation = match request.get("operation").text() {
            "" => return Err(Failure::input("not an AdmissionReview: it has no request.operation")),
            _ if request.get("subResource").non_empty().is_some() => Operation::Other,
            "CREATE" => Operation::Create,
            "UPDATE" => Operation::Update,
            "DELETE" => Operation::Delete,
            "CONNECT" => Operation::Other,
            other => {
                return Err(Failure::input(format!(
                    "request.operation {other:?} is not CREATE, UPDATE, DELETE or CONNECT"
                )));
            }
        };
        let needs = [
            ("object", object, matches!(operation, Operation::Create | Operation::Update)),
            ("oldObject", old, matches!(operation, Operation::Update | Operation::Delete)),
        ];
        if let Some((field, ..)) = needs.iter().find(|(_, value, needed)| *needed && value.kind() != Kind::Object) {
            return Err(Failure::input(format!("request.{field} is missing, or is not an object")));
        }
        let object = if operation == Operation::Delete { Json::default() } else { object };
        let subject = object.if_set().unwrap_or(old);
        let (group, version, kind) = match request.get("kind") {
            stated if stated.kind() == Kind::Object => {
                (stated.get("group").text(), stated.get("version").text(), stated.get("kind").text())
            }
            _ => type_of(subject),
        };
        let namespace =
            request.get("namespace").non_empty().unwrap_or_else(|| subject.at(&["metadata", "namespace"]).text());
        Ok(Self {
            uid: request.get("uid").text(),
            setting: Setting::Admission(phase),
            operation,
            group,
            version,
            kind,
            plural: request.at(&["resource", "resource"]).text(),
            // The server gives a Namespace itself as its namespace.
            namespace: if (group, kind) == ("", "Namespace") { "" } else { namespace },
            object,
            old: if operation == Operation::Create { Json::default() } else { old },
            user: request.get("userInfo"),
            options: request.get("options"),
        })
    }

    pub(crate) fn from_manifest(
        object: Json<'a>,
        default_namespace: &'a str,
        fragment: bool,
        store: &Store,
    ) -> Result<Self, Failure> {
        let (group, version, kind) = type_of(object);
        if kind.is_empty() {
            return Err(Failure::input("not a Kubernetes object: it has no kind"));
        }
        let metadata = object.get("metadata");
        let is_cluster_scoped = matches!(Role::of(group, kind), Role::Policy | Role::Preset(Scope::Cluster))
            || store.objects.scope_of(group, kind) == Some(Scope::Cluster);
        let is_stored = metadata.get("uid").non_empty().is_some()
            && (metadata.get("creationTimestamp").is_set() || metadata.get("resourceVersion").is_set());
        Ok(Self {
            uid: "",
            setting: if fragment || is_plainly_a_patch(group, object) {
                Setting::Fragment
            } else if is_stored {
                Setting::Stored
            } else {
                Setting::Manifest
            },
            operation: Operation::Create,
            group,
            version,
            kind,
            plural: "",
            namespace: if is_cluster_scoped {
                ""
            } else {
                metadata.get("namespace").non_empty().unwrap_or(default_namespace)
            },
            object: object.into_top(),
            old: Json::default(),
            user: Json::default(),
            options: Json::default(),
        })
    }

    /// Whether this is an update that changes nothing under `spec`.
    pub(crate) fn leaves_spec_alone(&self) -> bool {
        self.old.is_set() && self.old.get("spec").same_as(self.object.get("spec"))
    }

    pub(crate) fn role(&self) -> Role {
        Role::of(self.group, self.kind)
    }
}

fn type_of(object: Json<'_>) -> (&str, &str, &str) {
    let (group, version) = split_api_version(object.get("apiVersion").text());
    (group, version, object.get("kind").text())
}

/// A workload with no selector, and with a container that has no image, can only be meant to be merged into another.
fn is_plainly_a_patch(group: &str, object: Json<'_>) -> bool {
    let containers = || object.at(&["spec", "template", "spec", "containers"]).items();
    group == "apps"
        && !object.at(&["spec", "selector"]).is_set()
        && containers().any(|container| !container.get("image").is_set())
}
