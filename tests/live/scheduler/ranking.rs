//! The real scheduler picks one of usher's best nodes, and each change that usher suggests frees a Pending pod.

use serde_json::{Value, json};

use super::draw::{random_node, random_pod, random_storage};
use super::{outcome, remove};
use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::*;
use crate::support::recorded::{list, patched};
use crate::support::webhook::eventually;

/// The scheduler may first turn a pod down by a cache that lags, so only a node ends the wait.
fn bound_node(plane: &ControlPlane, pod: &Value, why: &Value) -> Value {
    eventually(&format!("{pod} is bound, as in {why}"), || plane.get(&path_of(pod))["spec"].get("nodeName").cloned())
}

/// The scheduler logs its scores wherever it has a choice.
fn assert_totals(plane: &ControlPlane, pod: &Value, foretold: &Value) {
    let (log, name) =
        (plane.scratch.read("kube-scheduler.log"), format!("/{}\"", pod["metadata"]["name"].as_str().unwrap()));
    let lines: Vec<_> = log.lines().filter(|line| line.contains(&name) && line.contains(" score=")).collect();
    for (node, scores) in
        foretold["scores"].as_object().unwrap().iter().filter(|_| list(&foretold["feasible"]).len() > 1)
    {
        let total = format!("node=\"{node}\" score={}", scores["total"]);
        let agrees = lines.iter().any(|line| line.contains("final score") && line.ends_with(&total));
        assert!(agrees, "{pod} on {node}: {scores}\n{}\n{}", lines.join("\n"), plane.get("/api/v1/pods"));
    }
}

fn set_up(plane: &ControlPlane, nodes: &[Value], storage: &[Value]) {
    storage.iter().for_each(|object| drop(plane.create(object)));
    for claim in storage.iter().filter(|claim| claim["spec"]["volumeName"].is_string()) {
        eventually("the claim is bound", || (plane.get(&path_of(claim))["status"]["phase"] == "Bound").then_some(()));
    }
    nodes.iter().for_each(|node| drop(plane.create(node)));
    // Once a pod has landed on each node, the scheduler has heard of them all, and has counted their images anew.
    for node in nodes {
        let name = node["metadata"]["name"].as_str().unwrap();
        let spec = json!({"nodeSelector": {"kubernetes.io/hostname": name}, "tolerations": [{"operator": "Exists"}]});
        bound_node(plane, &plane.create(&within("kube-system", named(name, pod(json!({"spec": spec}))))), node);
    }
}

fn follow(plane: &ControlPlane, waiting: &Value, suggestion: &Value) {
    for change in list(&suggestion["changes"]) {
        let patch = change["patch"].to_string();
        if change["kind"] == "Pod" {
            let changed = patched(&plane.get(&path_of(waiting)), Some(&patch));
            remove(plane, &path_of(waiting));
            plane.create(&merged(changed, json!({"metadata": {"uid": null, "resourceVersion": null}})));
        } else {
            plane
                .sh_with(
                    &format!("kubectl patch {}/{} --type=json --patch-file=/dev/stdin", change["kind"], change["name"]),
                    patch,
                )
                .exits(0);
        }
    }
    bound_node(plane, waiting, suggestion);
}

#[test]
fn the_real_scheduler_agrees_on_random_clusters() {
    let (plane, mut random) = (ControlPlane::start(&[]), crate::random());
    plane.run("kube-scheduler", &["--vmodule=schedule_one=10"]);
    plane.run("kube-controller-manager", &["--controllers=persistentvolume-binder", "--pvclaimbinder-sync-period=1s"]);
    // Its pods get the system's default spreading.
    plane.create(&within(
        "default",
        object("v1", "Service", "a", json!({"spec": {"selector": {"app": "a"}, "ports": [{"port": 80}]}})),
    ));
    let (mut bound, mut pending, mut freed) = (0, 0, 0);
    for round in 0..crate::trials(6, 34) {
        let nodes: Vec<_> =
            (0..random.usize(2..7)).map(|index| random_node(&mut random, &format!("node-{round}-{index}"))).collect();
        let class = format!("disks-{round}");
        set_up(&plane, &nodes, &random_storage(&mut random, &class));
        for index in 0..15 {
            let pod = random_pod(&mut random, &format!("pod-{round}-{index}"), &class);
            let foretold = plane.sh_with("usher place - --live -o json", pod.to_string()).json()["pods"][0].take();
            plane.create(&pod);
            if !list(&foretold["best"]).is_empty() {
                let node = bound_node(&plane, &pod, &foretold);
                // For another release than its own, usher says that it vouches for the filters only.
                let is_ranked = !foretold["notes"].to_string().contains("may rank the nodes otherwise");
                if is_ranked {
                    assert_totals(&plane, &pod, &foretold);
                }
                assert!(
                    list(&foretold[if is_ranked { "best" } else { "feasible" }]).contains(&node),
                    "{pod} landed on {node}: {foretold}"
                );
                bound += 1;
                continue;
            }
            assert_eq!(outcome(&plane, &pod), None, "{pod}: {foretold}");
            pending += 1;
            let why = plane.sh(&format!(
                "usher place pod/{} -n {} --live -o json",
                pod["metadata"]["name"], pod["metadata"]["namespace"]
            ));
            match random.choice(list(&why.exits(1).json()["pods"][0]["suggestions"])) {
                Some(suggestion) => {
                    follow(&plane, &pod, suggestion);
                    freed += 1;
                }
                None => remove(&plane, &path_of(&pod)),
            }
        }
        for namespace in ["default", "kube-public", "kube-system"] {
            remove(&plane, &format!("/api/v1/namespaces/{namespace}/pods"));
        }
        remove(&plane, "/api/v1/nodes");
    }
    println!(
        "{bound} pods were bound to a best node, {pending} stayed Pending, and a suggestion freed {freed} of those"
    );
    assert!(bound > 20 && freed > 5);
}
