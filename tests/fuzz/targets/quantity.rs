//! A quantity is read or refused, and a pod fits a node that has exactly what it asks for.
#![no_main]

use serde_json::json;
use usher_core::{Engine, Origin, PlaceOptions};

libfuzzer_sys::fuzz_target!(|amount: &str| {
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}, "status": {"allocatable": {"pods": 1, "cpu": amount, "memory": amount}}});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"resources": {"limits": {"cpu": amount, "memory": amount}}}]}});
    let mut engine = Engine::default();
    let is_quantity = engine.load(Origin::Cluster, "", &[node.to_string()]).is_empty();
    let options = PlaceOptions { namespace: "default".into(), complete: true, independent: false, details: true };
    let fits = engine.place(&[pod.to_string()], &options).map(|answer| answer.pods[0].feasible.len());
    assert_eq!(fits.ok(), is_quantity.then_some(1));
});
