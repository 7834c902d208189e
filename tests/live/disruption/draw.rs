//! Small random clusters, tight enough for a drain or a rollout to stick.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::objects::*;
use crate::{maybe, pick};

pub(super) const NEW_IMAGE: &str = "app:2";

pub(super) struct Cluster {
    pub(super) nodes: Vec<Value>,
    pub(super) workloads: Vec<Value>,
    pub(super) budgets: Vec<Value>,
}

impl Cluster {
    pub(super) fn random(random: &mut Rng, namespace: &str) -> Self {
        let nodes = (0..random.usize(2..5))
            .map(|index| node(&format!("{namespace}-{index}"), json!({"status": {"allocatable": {"memory": "4Gi"}}})));
        let nodes: Vec<_> = nodes.collect();
        let names = &["web", "db", "cache"][..random.usize(1..=3)];
        let workloads: Vec<_> =
            names.iter().map(|name| within(namespace, workload(random, namespace, name, nodes.len()))).collect();
        let budgets = workloads.iter().filter(|workload| workload["kind"] != "DaemonSet").filter_map(|workload| {
            let limits = [
                json!({"maxUnavailable": 1}),
                json!({"minAvailable": "50%"}),
                json!({"minAvailable": random.u8(1..4)}),
            ];
            let spec =
                merged(limits.get(random.usize(..4))?.clone(), json!({"selector": workload["spec"]["selector"]}));
            Some(object(
                "policy/v1",
                "PodDisruptionBudget",
                "",
                json!({"metadata": workload["metadata"], "spec": spec}),
            ))
        });
        Self { budgets: budgets.collect(), nodes, workloads }
    }
}

fn container(random: &mut Rng, image: &str) -> Value {
    json!({"name": "app", "image": image, "resources": {"requests": {"cpu": pick(random, &["100m", "400m", "600m", "900m"])}}})
}

fn workload(random: &mut Rng, namespace: &str, name: &str, nodes: usize) -> Value {
    let kind = pick(random, &["Deployment", "Deployment", "Deployment", "StatefulSet", "DaemonSet"]);
    let metadata = json!({"labels": {"app": name}, "annotations": {"workload": format!("{kind}/{namespace}/{name}")}});
    let apart = maybe(random, 3, |_| affinity("podAntiAffinity", "app", "In", name)["spec"]["affinity"].take());
    let template =
        json!({"metadata": metadata, "spec": {"containers": [container(random, "app:1")], "affinity": apart}});
    let replicas = random.usize(1..=nodes + 1);
    let own = match kind {
        "Deployment" => {
            let limits =
                [json!({}), json!({"maxSurge": 0, "maxUnavailable": 1}), json!({"maxSurge": 1, "maxUnavailable": 0})];
            let strategy = limits
                .get(random.usize(..4))
                .map_or(json!({"type": "Recreate"}), |limits| json!({"rollingUpdate": limits}));
            json!({"replicas": replicas, "strategy": strategy})
        }
        "StatefulSet" => {
            json!({"replicas": replicas, "serviceName": name, "podManagementPolicy": pick(random, &["OrderedReady", "Parallel"]), "updateStrategy": {"rollingUpdate": {"partition": random.u8(..2)}, "type": "RollingUpdate"}})
        }
        _ => {
            json!({"updateStrategy": {"rollingUpdate": maybe(random, 2, |_| json!({"maxSurge": 1, "maxUnavailable": 0}))}})
        }
    };
    object(
        "apps/v1",
        kind,
        name,
        json!({"spec": merged(own, json!({"selector": {"matchLabels": {"app": name}}, "template": template}))}),
    )
}

/// With a new image, perhaps another size, and perhaps one more replica.
pub(super) fn changed(random: &mut Rng, workload: &Value) -> Value {
    let replicas = workload["spec"]["replicas"].as_u64().map(|count| count + u64::from(random.u8(..4) == 0));
    merged(
        workload.clone(),
        json!({"spec": {"replicas": replicas, "template": {"spec": {"containers": [container(random, NEW_IMAGE)]}}}}),
    )
}
