//! Reads an AdmissionReview or a manifest as a request.

use super::store::Role;
use crate::framework::api::{Failure, Options, Phase};
use crate::framework::objects::Objects;
use crate::framework::request::{Context, Operation, Request};
use crate::json::{Json, Kind};
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::names::split_api_version;

/// From an AdmissionReview or its bare `request`.
pub(crate) fn from_admission<'a>(review: Json<'a>, phase: Phase) -> Result<Request<'a>, Failure> {
    let request = review.get("request").if_set().unwrap_or(review);
    let (object, old) = (request.get("object").into_top(), request.get("oldObject").into_top());
    let operation = match request.get("operation").text() {
        "" => return Err(Failure::input("not an AdmissionReview: it has no request.operation")),
        "UPDATE" if request.get("subResource").text() == "status" && type_of(object) == ("", "v1", "Pod") => {
            Operation::UpdateStatus
        }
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
    Ok(Request {
        uid: request.get("uid").text(),
        context: Context::Admission(phase),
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

pub(crate) fn from_manifest<'a>(
    object: Json<'a>,
    default_namespace: &'a str,
    options: &Options,
    objects: &Objects,
) -> Result<Request<'a>, Failure> {
    let (group, version, kind) = type_of(object);
    if kind.is_empty() {
        return Err(Failure::input("not a Kubernetes object: it has no kind"));
    }
    let metadata = object.get("metadata");
    let is_cluster_scoped = matches!(Role::of(group, kind), Role::Policy | Role::Preset(Scope::Cluster))
        || objects.scope_of(group, kind) == Some(Scope::Cluster);
    let is_stored = metadata.get("uid").non_empty().is_some()
        && (metadata.get("creationTimestamp").is_set() || metadata.get("resourceVersion").is_set());
    Ok(Request {
        uid: "",
        context: if options.fragment || is_plainly_a_patch(group, object) {
            Context::Fragment
        } else if is_stored {
            Context::Stored
        } else {
            Context::Manifest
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
