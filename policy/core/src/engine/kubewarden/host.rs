//! Kubewarden's host calls: their payloads, and what their errors mean.

use crate::framework::api::{AccessQuestion, Collection, GetQuestion};
use crate::json::quoted;

/// Kubewarden's `kubernetes` capability.
pub trait Host {
    /// Makes one host call, and gives the reply or the host's error text.
    fn call(&self, operation: &str, payload: &str) -> Result<Vec<u8>, String>;
}

#[derive(Debug, thiserror::Error)]
pub(super) enum HostError {
    /// The policy lacks the capability, or the kind in its `contextAwareResources`.
    #[error("{0}")]
    NotGranted(String),
    /// The API server refused the call, or did not answer it.
    #[error("{0}")]
    Failed(String),
}

/// JSON, or None if there is no such object or its kind is not served.
pub(super) type HostReply = Result<Option<Vec<u8>>, HostError>;

/// All that `Resource::from_definition` reads. With their schemas, a cluster's definitions come to many megabytes.
const DEFINITION_FIELDS: &str =
    r#","field_masks":["spec.group","spec.names","spec.scope","spec.versions.name","spec.versions.served"]"#;

pub(super) fn get(host: &dyn Host, GetQuestion { collection, name }: &GetQuestion) -> HostReply {
    // The cache would hide an owner that was made a moment ago.
    call(host, "get_resource", &payload(collection, &format!(r#","name":{},"disable_cache":true"#, quoted(name))))
}

pub(super) fn list(host: &dyn Host, collection: &Collection, label_selector: &str) -> HostReply {
    let operation = if collection.namespace.is_empty() { "list_resources_all" } else { "list_resources_by_namespace" };
    let selector = if label_selector.is_empty() {
        String::new()
    } else {
        [r#","label_selector":"#, &quoted(label_selector)].concat()
    };
    call(host, operation, &payload(collection, &selector))
}

/// Kubewarden offers no discovery, so these stand in for it.
pub(super) fn definitions() -> Collection {
    Collection::named("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions")
}

pub(super) fn list_definitions(host: &dyn Host) -> HostReply {
    call(host, "list_resources_all", &payload(&definitions(), DEFINITION_FIELDS))
}

pub(super) fn can_i(host: &dyn Host, access: &AccessQuestion) -> HostReply {
    let AccessQuestion { user, groups, verb, group, plural, subresource, namespace, name, .. } = access;
    let fields = [
        ("verb", verb),
        ("group", group),
        ("resource", plural),
        ("subresource", subresource),
        ("namespace", namespace),
        ("name", name),
    ];
    let stated = fields.iter().filter(|(_, value)| !value.is_empty());
    let attributes = stated.map(|(key, value)| format!(r#""{key}":{}"#, quoted(value))).collect::<Vec<_>>().join(",");
    let groups = groups.iter().map(|group| quoted(group)).collect::<Vec<_>>().join(",");
    let review = format!(r#"{{"user":{},"groups":[{groups}],"resource_attributes":{{{attributes}}}}}"#, quoted(user));
    call(host, "can_i", &format!(r#"{{"subject_access_review":{review},"disable_cache":false}}"#))
}

fn payload(Collection { api_version, kind, namespace, .. }: &Collection, more: &str) -> String {
    let namespace =
        if namespace.is_empty() { String::new() } else { [r#","namespace":"#, &quoted(namespace)].concat() };
    [r#"{"api_version":"#, &quoted(api_version), r#","kind":"#, &quoted(kind), &namespace, more, "}"].concat()
}

fn call(host: &dyn Host, operation: &str, payload: &str) -> HostReply {
    host.call(operation, payload).map(Some).or_else(|error| read_error(&error))
}

/// Kubewarden has no error codes. These are the words of its `callback.rs` and `kubernetes/client.rs`.
///
/// Only the start counts, since an object's name can stand in the rest.
fn read_error(error: &str) -> HostReply {
    let text = error.strip_prefix("Callback evaluation failure: ").unwrap_or(error);
    if text.starts_with("Policy has not been granted ") {
        let cause = text.strip_suffix(". The violation has been reported.").unwrap_or(text);
        return Err(HostError::NotGranted(cause.into()));
    }
    // Discovery of the API group can also fail because its server is down, and then the kind may well exist.
    let is_group_unserved = text.starts_with("error finding resource ") && text.contains(" code: 404");
    if is_group_unserved || text.starts_with("Cannot find ") {
        return Ok(None);
    }
    // What follows is the same again, as a dump of the error's fields and causes.
    let first_line = text.lines().next().unwrap_or_default();
    let cause = first_line.split(" (Status {").next().unwrap_or_default().trim_start_matches("ApiError: ");
    Err(HostError::Failed(cause.into()))
}
