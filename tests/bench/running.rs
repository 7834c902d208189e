//! Deployments as a cluster holds them.

use serde_json::{Value, json};

use crate::support::objects::*;

pub(crate) fn roomy_node(index: usize) -> Value {
    let labels = json!({"topology.kubernetes.io/zone": format!("zone-{}", index % 10)});
    node(
        &format!("node-{index}"),
        json!({"metadata": {"labels": labels}, "status": {"allocatable": {"cpu": "64", "memory": "256Gi", "pods": "110"}}}),
    )
}

/// A Deployment, its ReplicaSet, a budget and its ready pods. The pods of consecutive apps fill the nodes evenly.
pub(crate) fn app(index: usize, replicas: usize, nodes: usize) -> Vec<Value> {
    let (name, namespace) = (format!("app-{index}"), format!("team-{}", index % 50));
    let container = json!({"name": "app", "image": "app:1", "resources": {"requests": {"cpu": "1", "memory": "1Gi"}}});
    let template = json!({"metadata": {"labels": {"app": name, "tier": (index % 100).to_string()}}, "spec": {"containers": [container]}});
    let stored = |api_version, kind: &str, name: &str, more: Value| {
        let metadata = json!({"namespace": namespace, "uid": format!("{kind}-{name}"), "resourceVersion": "1"});
        merged(object(api_version, kind, name, more), json!({"metadata": metadata}))
    };
    let owned_by =
        |owner: &Value| json!({"ownerReferences": [merged(reference_to(owner, true), json!({"controller": true}))]});
    let spec = json!({"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template});
    let deployment = stored("apps/v1", "Deployment", &name, json!({"spec": spec}));
    let hash = json!({"pod-template-hash": "1"});
    let spec = merged(spec, json!({"selector": {"matchLabels": hash}, "template": {"metadata": {"labels": hash}}}));
    let set =
        stored("apps/v1", "ReplicaSet", &format!("{name}-1"), json!({"metadata": owned_by(&deployment), "spec": spec}));
    let budget = json!({"spec": {"maxUnavailable": 1, "selector": {"matchLabels": {"app": name}}}, "status": {"disruptionsAllowed": 1}});
    let replica = |number: usize| {
        let status = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
        let own = json!({"metadata": owned_by(&set), "spec": {"nodeName": format!("node-{}", (index * replicas + number) % nodes)}, "status": status});
        stored("v1", "Pod", &format!("{name}-1-{number}"), merged(spec["template"].clone(), own))
    };
    let pods: Vec<_> = (0..replicas).map(replica).collect();
    [vec![deployment, set, stored("policy/v1", "PodDisruptionBudget", &name, budget)], pods].concat()
}
