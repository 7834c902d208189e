//! Small objects and requests to build tests from.

use serde_json::{Value, json};

pub fn merged(mut base: Value, more: Value) -> Value {
    json_patch::merge(&mut base, &more);
    base
}

pub fn object(api_version: &str, kind: &str, name: &str, more: Value) -> Value {
    merged(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}), more)
}

pub fn pod(more: Value) -> Value {
    let base =
        json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "web", "image": "web"}]}});
    object("v1", "Pod", "web", merged(base, more))
}

pub fn deployment(pod: &Value) -> Value {
    let template = json!({"metadata": merged(pod["metadata"].clone(), json!({"name": null})), "spec": pod["spec"]});
    object(
        "apps/v1",
        "Deployment",
        "web",
        json!({"spec": {"replicas": 4, "selector": {"matchLabels": {"app": "web"}}, "template": template}}),
    )
}

/// The Pod that a controller would make.
pub fn pod_of(workload: &Value) -> Value {
    object("v1", "Pod", "web-1", workload["spec"]["template"].clone())
}

pub fn policy(spec: Value) -> Value {
    object("usher.dev/v1alpha1", "Policy", "platform", json!({"spec": spec}))
}

pub fn class(name: &str, value: i32) -> Value {
    object("scheduling.k8s.io/v1", "PriorityClass", name, json!({"value": value}))
}

pub fn preset(name: &str, spec: Value) -> Value {
    object("settings.k8s.io/v1alpha1", "PodPreset", name, json!({"spec": spec}))
}

pub fn create(object: &Value) -> Value {
    json!({"uid": "u", "operation": "CREATE", "namespace": "shop", "object": object, "userInfo": {"username": "ada", "groups": ["tenants"]}})
}

pub fn update(old: &Value, new: &Value) -> Value {
    let mut request = merged(create(new), json!({"operation": "UPDATE"}));
    request["object"] = new.clone();
    request["oldObject"] = old.clone();
    request
}

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

pub fn node(name: &str, more: Value) -> Value {
    let base = json!({"metadata": {"labels": {"kubernetes.io/hostname": name}}, "status": {"allocatable": {"cpu": "2", "pods": "10"}}});
    object("v1", "Node", name, merged(base, more))
}

pub fn within(namespace: &str, object: Value) -> Value {
    merged(object, json!({"metadata": {"namespace": namespace}}))
}

pub fn named(name: &str, object: Value) -> Value {
    merged(object, json!({"metadata": {"name": name}}))
}

/// A spec with one required term over hosts. `side` is `podAffinity` or `podAntiAffinity`.
pub fn affinity(side: &str, key: &str, operator: &str, value: &str) -> Value {
    let selector = json!({"matchExpressions": [{"key": key, "operator": operator, "values": [value]}]});
    json!({"spec": {"affinity": {side: {REQUIRED: [{"topologyKey": "kubernetes.io/hostname", "labelSelector": selector}]}}}})
}

pub fn reference_to(owner: &Value, blocks: bool) -> Value {
    let metadata = &owner["metadata"];
    json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": metadata["name"], "uid": metadata["uid"], "blockOwnerDeletion": blocks})
}

/// Enough of a definition for the server to store the kind.
pub fn definition(group: &str, kind: &str) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let versions = json!([{"name": "v1", "served": true, "storage": true, "schema": schema}]);
    let names = json!({"kind": kind, "plural": super::recorded::plural(kind)});
    let spec = json!({"group": group, "scope": "Namespaced", "names": names, "versions": versions});
    let name = format!("{}.{group}", super::recorded::plural(kind));
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", &name, json!({"spec": spec}))
}
