//! Workloads on a small cluster. The recorded single-pod cases run in the harness.

use serde_json::{Value, json};
use usher_core::{Failure, Origin, PlaceOptions, Placements};

use crate::fixtures::*;
use crate::recorded::bytes;

fn three_nodes() -> Vec<Value> {
    ["a", "b", "c"].map(|name| node(name, json!({}))).into()
}

fn place(cluster: &[Value], manifests: &[Value], independent: bool) -> Result<Placements, Failure> {
    let options = PlaceOptions { namespace: "shop".into(), complete: true, independent, details: true };
    Usher::new(&[class("high", 9)]).with(Origin::Cluster, cluster).engine.place(&bytes(manifests), &options)
}

fn feasible_counts(answer: &Placements) -> Vec<usize> {
    answer.pods.iter().map(|pod| pod.feasible.len()).collect()
}

fn needing(cpu: &str, more: Value) -> Value {
    pod(merged(json!({"spec": {"containers": [{"name": "c", "resources": {"limits": {"cpu": cpu}}}]}}), more))
}

#[test]
fn each_replica_sees_the_earlier_ones() {
    let with_mode = |mode| deployment(&pod(json!({"metadata": {"annotations": {"usher.dev/affinity": mode}}})));
    let hard = place(&three_nodes(), &[with_mode("anti")], false).unwrap();
    assert_eq!(feasible_counts(&hard), [3, 2, 1, 0]);
    let first = &hard.pods[3].rejected[0];
    assert_eq!(
        (&*hard.causes[first.cause as usize], &*first.detail),
        ("its own anti-affinity", "shop/web-0 in kubernetes.io/hostname=a matches app=web")
    );
    assert_eq!(feasible_counts(&place(&three_nodes(), &[with_mode("soft-anti")], false).unwrap()), [3; 4]);
}

#[test]
fn later_manifests_see_earlier_ones_unless_they_are_independent() {
    let manifests = [needing("2", json!({})), needing("1", json!({"metadata": {"name": "second"}}))];
    assert_eq!(feasible_counts(&place(&three_nodes(), &manifests, false).unwrap()), [3, 2]);
    assert_eq!(feasible_counts(&place(&three_nodes(), &manifests, true).unwrap()), [3, 3]);
}

#[test]
fn replicas_preempt_each_victim_once() {
    let low = |name| needing("2", json!({"metadata": {"name": name}, "spec": {"nodeName": name}}));
    let cluster = [three_nodes(), ["a", "b", "c"].map(low).into()].concat();
    let answer =
        place(&cluster, &[deployment(&needing("2", json!({"spec": {"priorityClassName": "high"}})))], false).unwrap();
    let victims: Vec<_> =
        answer.pods.iter().map(|pod| pod.preemption.as_ref().map(|preemption| preemption.victims.concat())).collect();
    assert_eq!(json!(victims), json!(["shop/a", "shop/b", "shop/c", null]));
}

#[test]
fn a_daemon_set_gets_a_pod_on_each_node_that_it_is_meant_for() {
    let cluster = [
        node("cordoned", json!({"spec": {"unschedulable": true}})),
        node("small", json!({"status": {"allocatable": {"cpu": "100m"}}})),
        node("tainted", json!({"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}})),
    ];
    let answer =
        place(&cluster, &[merged(deployment(&needing("1", json!({}))), json!({"kind": "DaemonSet"}))], false).unwrap();
    assert_eq!(
        answer.pods.iter().map(|pod| (&*pod.name, pod.feasible.len())).collect::<Vec<_>>(),
        [("web-cordoned", 1), ("web-small", 0)]
    );
    assert_eq!(answer.pods[1].rejected[0].detail, "the pod needs 1000m, and 100m is free");
}

#[test]
fn what_is_not_modelled_is_said() {
    let specs = [
        json!({"fieldOfTheNextRelease": true}),
        json!({"resourceClaims": [{"name": "gpu"}]}),
        json!({"schedulerName": "volcano"}),
        json!({"schedulingGates": [{"name": "quota"}]}),
    ];
    for spec in specs {
        let notes = place(&three_nodes(), &[pod(json!({"spec": spec}))], false).unwrap().pods.remove(0).notes;
        assert!(
            matches!(&notes[..], [note] if note.starts_with("not modelled") || note.contains("gates were removed")),
            "{notes:?}"
        );
    }
}

#[test]
fn bad_input_names_the_object() {
    let message = |cluster: &[Value], manifest: Value| place(cluster, &[manifest], false).unwrap_err().message;
    assert!(message(&[], pod(json!({}))).starts_with("usher found no Node objects"));
    let stray = pod(json!({"metadata": {"name": "stray"}, "spec": {"nodeName": "gone"}}));
    assert_eq!(feasible_counts(&place(&[node("a", json!({})), stray], &[pod(json!({}))], false).unwrap()), [1]);
    assert!(message(&three_nodes(), needing("2GB", json!({}))).starts_with(
        r#"Pod web: spec.containers[0].resources.limits.cpu: expected a quantity, found the string "2GB""#
    ));
}
