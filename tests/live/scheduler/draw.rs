//! Random nodes, volumes and pods.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::objects::*;
use crate::{maybe, pick};

const ZONE: &str = "topology.kubernetes.io/zone";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const CLAIMS: usize = 4;

pub(super) fn random_node(random: &mut Rng, name: &str) -> Value {
    let labels = json!({ZONE: random.choice([None, Some("a"), Some("a"), Some("b"), Some("c")]), "cores": pick(random, &["4", "16", "007", "many"])});
    let taints =
        maybe(random, 4, |random| json!([{"key": "gpu", "effect": pick(random, &["NoSchedule", "PreferNoSchedule"])}]));
    let status = json!({
    "allocatable": {"cpu": pick(random, &["2", "3", "4"]), "memory": pick(random, &["2Gi", "4Gi", "8Gi"])},
    "images": maybe(random, 2, |_| json!([{"names": ["large:1"], "sizeBytes": 600_000_000}])),
    });
    node(
        name,
        json!({"metadata": {"labels": labels}, "spec": {"taints": taints, "unschedulable": random.u8(..8) == 0}, "status": status}),
    )
}

/// A class without a provisioner, its volumes, and claims of which some are bound at once and the rest wait for a pod.
pub(super) fn random_storage(random: &mut Rng, class: &str) -> Vec<Value> {
    let waiting = json!({"provisioner": "kubernetes.io/no-provisioner", "volumeBindingMode": "WaitForFirstConsumer"});
    let mut objects = vec![object("storage.k8s.io/v1", "StorageClass", class, waiting)];
    for index in 0..CLAIMS {
        let (name, modes) =
            (format!("{class}-{index}"), [pick(random, &["ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod"])]);
        let zone =
            json!({"matchExpressions": [{"key": ZONE, "operator": "In", "values": [pick(random, &["a", "b", "c"])]}]});
        let is_bound = random.bool();
        let volume = json!({
        "storageClassName": class, "accessModes": modes, "capacity": {"storage": format!("{}Gi", index + 2)},
        "local": {"path": "/data"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [zone]}},
        "claimRef": is_bound.then(|| json!({"namespace": "default", "name": name})),
        });
        let claim = json!({
        "storageClassName": class, "accessModes": modes, "volumeName": is_bound.then_some(&name),
        "resources": {"requests": {"storage": if is_bound { "1Gi" } else { pick(random, &["1Gi", "4Gi"]) }}},
        });
        objects.push(object("v1", "PersistentVolume", &name, json!({"spec": volume})));
        objects.push(within("default", object("v1", "PersistentVolumeClaim", &name, json!({"spec": claim}))));
    }
    objects
}

fn selector(random: &mut Rng) -> Value {
    json!({"matchExpressions": [{"key": "app", "operator": pick(random, &["In", "In", "NotIn"]), "values": [pick(random, &["a", "b", "c"])]}]})
}

fn topology(random: &mut Rng) -> &'static str {
    pick(random, &[ZONE, "kubernetes.io/hostname"])
}

fn pod_terms(random: &mut Rng) -> Value {
    let term = json!({"topologyKey": topology(random), "labelSelector": selector(random), "namespaceSelector": maybe(random, 3, |_| json!({}))});
    if random.bool() {
        json!({REQUIRED: [term]})
    } else {
        json!({PREFERRED: [{"weight": random.u8(1..=100), "podAffinityTerm": term}]})
    }
}

fn node_terms(random: &mut Rng) -> Value {
    let term =
        json!({"matchExpressions": [{"key": "cores", "operator": pick(random, &["Gt", "Lt"]), "values": ["6"]}]});
    if random.bool() {
        json!({REQUIRED: {"nodeSelectorTerms": [term]}})
    } else {
        json!({PREFERRED: [{"weight": random.u8(1..=100), "preference": term}]})
    }
}

fn container(random: &mut Rng, name: &str, host_port: u16) -> Value {
    let ports = maybe(random, 6, |_| json!([{"containerPort": 80, "hostPort": host_port}]));
    let amounts = json!({"cpu": format!("{}m", random.u32(..8) * 100), "memory": maybe(random, 2, |random| format!("{}Mi", random.u32(1..900)).into())});
    json!({"name": name, "image": pick(random, &["x", "large:1"]), "ports": ports, "resources": {pick(random, &["limits", "requests"]): amounts}})
}

pub(super) fn random_pod(random: &mut Rng, name: &str, class: &str) -> Value {
    let namespace = pick(random, &["default", "default", "kube-public"]);
    let spread = |random: &mut Rng| json!([{"maxSkew": 1, "whenUnsatisfiable": pick(random, &["DoNotSchedule", "ScheduleAnyway"]), "topologyKey": topology(random), "labelSelector": selector(random)}]);
    let claim = |random: &mut Rng| json!([{"name": "data", "persistentVolumeClaim": {"claimName": format!("{class}-{}", random.usize(..CLAIMS))}}]);
    let spec = json!({
    "containers": [container(random, "c", 80)],
    "initContainers": maybe(random, 3, |random| json!([merged(container(random, "i", 81), json!({"restartPolicy": random.bool().then_some("Always")}))])),
    "tolerations": maybe(random, 3, |_| json!([{"operator": "Exists"}])),
    "affinity": {"podAffinity": maybe(random, 4, pod_terms), "podAntiAffinity": maybe(random, 3, pod_terms), "nodeAffinity": maybe(random, 3, node_terms)},
    "topologySpreadConstraints": maybe(random, 3, spread),
    "volumes": if namespace == "default" { maybe(random, 3, claim) } else { Value::Null },
    });
    within(
        namespace,
        named(name, pod(json!({"metadata": {"labels": {"app": pick(random, &["a", "b", "c"])}}, "spec": spec}))),
    )
}
