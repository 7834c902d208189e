//! A stand-in for what is behind Kubewarden's host calls, as strict as policy-server 1.36 and in its words.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::support::recorded::{list, plural};

const BUILT_IN_GROUPS: [&str; 6] = ["", "apps", "batch", "scheduling.k8s.io", "node.k8s.io", "apiextensions.k8s.io"];
const CLUSTER_SCOPED: [&str; 7] = [
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "RuntimeClass",
    "CustomResourceDefinition",
    "ClusterPodPreset",
];
const SERVICE_ACCOUNT: &str = "system:serviceaccount:kubewarden:policy-server";

#[derive(Default)]
pub(super) struct Cluster {
    pub(super) objects: Vec<Value>,
    /// The rules of the policy server's ClusterRole.
    pub(super) rights: Vec<Value>,
    /// Whether the API server refuses connections.
    pub(super) is_down: bool,
    /// Each as `operation Kind`.
    pub(super) calls: Mutex<Vec<String>>,
}

impl Cluster {
    /// Mirrors `host_callback`. `granted` is the policy's `contextAwareResources`.
    pub(super) fn answer(&self, granted: &[Value], operation: &str, payload: &Value) -> Result<Value, String> {
        let [api_version, kind] = ["api_version", "kind"].map(|field| payload[field].as_str().unwrap_or_default());
        self.calls.lock().unwrap().push(format!("{operation} {kind}").trim_end().into());
        if matches!(operation, "get_resource" | "can_i") && !payload["disable_cache"].is_boolean() {
            return Err("missing field `disable_cache`".into());
        }
        if operation != "can_i" && !granted.contains(&json!({"apiVersion": api_version, "kind": kind})) {
            return Err(format!(
                "Policy has not been granted access to Kubernetes {api_version}/{kind} resources. The violation has been reported."
            ));
        }
        let reply = match operation {
            "can_i" => self.can_i(&payload["subject_access_review"]),
            "get_resource" => self.discover(api_version, kind).and_then(|()| self.get(api_version, kind, payload)),
            "list_resources_all" | "list_resources_by_namespace" => {
                assert_eq!(payload["namespace"].is_string(), operation == "list_resources_by_namespace");
                self.discover(api_version, kind).and_then(|()| self.list(api_version, kind, payload))
            }
            _ => return Err(format!("unknown operation: {operation}")),
        };
        reply.map_err(|error| format!("Callback evaluation failure: {error}"))
    }

    fn of_kind<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = &'s Value> + Clone {
        self.objects.iter().filter(move |object| object["kind"] == kind)
    }

    /// Mirrors `build_kube_resource`.
    fn discover(&self, api_version: &str, kind: &str) -> Result<(), String> {
        let failed = |error: &str| Err(format!("error finding resource {api_version} / {kind}: {error}"));
        let group = group_of(api_version);
        let mut defined =
            self.of_kind("CustomResourceDefinition").filter(|crd| crd["spec"]["group"] == group).peekable();
        if self.is_down {
            failed("ServiceError: client error (Connect)")
        } else if BUILT_IN_GROUPS.contains(&group) {
            Ok(())
        } else if defined.peek().is_none() {
            failed(&api_error(404, "404 page not found\n", "Failed to parse error data"))
        } else if defined.any(|crd| crd["spec"]["names"]["kind"] == kind) {
            Ok(())
        } else {
            Err(format!("Cannot find resource {api_version}/{kind}"))
        }
    }

    fn allows(&self, verb: &str, group: &str, resource: &str) -> bool {
        self.rights.iter().any(|rule| covers(rule, &json!({"verb": verb, "group": group, "resource": resource})))
    }

    fn get(&self, api_version: &str, kind: &str, payload: &Value) -> Result<Value, String> {
        let (name, namespace) = (payload["name"].as_str().unwrap(), payload["namespace"].as_str());
        if namespace.is_none() && !CLUSTER_SCOPED.contains(&kind) {
            return Err(format!("Resource {api_version}/{kind} is namespaced, but no namespace was provided"));
        }
        let (group, resource) = (group_of(api_version), plural(kind));
        if !self.allows("get", group, &resource) {
            let refusal = format!("User {SERVICE_ACCOUNT:?} cannot get resource {resource:?} in API group {group:?}");
            return Err(api_error(403, &format!("{resource} {name:?} is forbidden: {refusal}"), "Forbidden"));
        }
        let is_it =
            |object: &&Value| object["metadata"]["name"] == name && object["metadata"]["namespace"] == json!(namespace);
        let missing = || format!("Cannot find {api_version}/{kind} named '{name}' inside of namespace '{namespace:?}'");
        self.of_kind(kind).find(is_it).cloned().ok_or_else(missing)
    }

    fn list(&self, api_version: &str, kind: &str, payload: &Value) -> Result<Value, String> {
        let namespace = &payload["namespace"];
        if namespace.is_string() && CLUSTER_SCOPED.contains(&kind) {
            return Err(format!(
                "resource {api_version}/{kind} is cluster wide. Cannot search for it inside of a namespace"
            ));
        }
        let may = |verb| self.allows(verb, group_of(api_version), &plural(kind));
        assert!(may("list") && may("watch"), "a forbidden list of {kind} hangs, and the API server's call times out");
        let is_asked = |object: &&Value| {
            (namespace.is_null() || object["metadata"]["namespace"] == *namespace)
                && payload["label_selector"].as_str().is_none_or(|selector| selects(selector, object))
        };
        let item = |object: &Value| {
            let masks: Vec<_> = list(&payload["field_masks"]).iter().filter_map(Value::as_str).collect();
            let mut item = masked(object, &masks);
            item["metadata"] = object["metadata"].clone();
            // The API server leaves these out of the items of a list.
            item.as_object_mut().unwrap().retain(|key, _| key != "apiVersion" && key != "kind");
            item
        };
        let items: Vec<_> = self.of_kind(kind).filter(is_asked).map(item).collect();
        Ok(json!({"apiVersion": api_version, "kind": format!("{kind}List"), "metadata": {}, "items": items}))
    }

    /// By the RBAC objects among the cluster's.
    fn can_i(&self, review: &Value) -> Result<Value, String> {
        if !self.allows("create", "authorization.k8s.io", "subjectaccessreviews") {
            return Err(api_error(403, "subjectaccessreviews.authorization.k8s.io is forbidden", "Forbidden"));
        }
        let (asked, groups) = (&review["resource_attributes"], list(&review["groups"]));
        let is_the_user = |subject: &Value| match subject["kind"].as_str().unwrap() {
            "Group" => groups.contains(&subject["name"]),
            "User" => subject["name"] == review["user"],
            _ => {
                let [namespace, name] = ["namespace", "name"].map(|field| subject[field].as_str().unwrap());
                review["user"] == format!("system:serviceaccount:{namespace}:{name}")
            }
        };
        let here = |object: &&Value| [&Value::Null, &asked["namespace"]].contains(&&object["metadata"]["namespace"]);
        let bindings = self.of_kind("RoleBinding").chain(self.of_kind("ClusterRoleBinding")).filter(here);
        let mut rules =
            bindings.filter(|binding| list(&binding["subjects"]).iter().any(is_the_user)).flat_map(|binding| {
                let mut roles = self.of_kind(binding["roleRef"]["kind"].as_str().unwrap()).filter(here);
                roles
                    .find(|role| role["metadata"]["name"] == binding["roleRef"]["name"])
                    .map_or(&[][..], |role| list(&role["rules"]))
            });
        Ok(json!({"allowed": groups.contains(&json!("system:masters")) || rules.any(|rule| covers(rule, asked))}))
    }
}

pub(super) fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// As kube-rs prints it.
fn api_error(code: u16, message: &str, reason: &str) -> String {
    let status =
        format!("status: Some(Failure), code: {code}, message: {message:?}, metadata: None, reason: {reason:?}");
    format!("ApiError: {message}: {reason} (Status {{ {status}, details: None }})")
}

/// Mirrors RBAC's `RuleAllows`.
fn covers(rule: &Value, asked: &Value) -> bool {
    let text = |field: &str| asked[field].as_str().unwrap_or_default();
    let has = |field: &str, value: &str| list(&rule[field]).iter().any(|entry| entry == value || entry == "*");
    let has_resource = match text("subresource") {
        "" => has("resources", text("resource")),
        subresource => [text("resource"), "*"].iter().any(|main| has("resources", &format!("{main}/{subresource}"))),
    };
    let names = list(&rule["resourceNames"]);
    has("verbs", text("verb"))
        && has("apiGroups", text("group"))
        && has_resource
        && (names.is_empty() || names.contains(&asked["name"]))
}

fn selects(selector: &str, object: &Value) -> bool {
    selector.split(',').all(|term| {
        let (key, value) = term.split_once('=').unwrap_or_else(|| panic!("only = is understood here: {selector}"));
        object["metadata"]["labels"][key] == value
    })
}

/// Mirrors `prune_in_place`.
fn masked(value: &Value, masks: &[&str]) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| masked(item, masks)).collect(),
        Value::Object(members) if !masks.is_empty() => {
            let kept = members.iter().filter_map(|(key, member)| {
                let below: Vec<_> = masks.iter().filter_map(|mask| mask.strip_prefix(&format!("{key}."))).collect();
                (masks.contains(&key.as_str()) || !below.is_empty()).then(|| (key.clone(), masked(member, &below)))
            });
            Value::Object(kept.collect())
        }
        _ => value.clone(),
    }
}
