//! Random drains and rollouts, played by the real controllers and scheduler, end as usher foretold.

mod draw;
mod kubelet;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::cli::as_list;
use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::{merged, object};
use crate::support::recorded::list;
use crate::support::webhook::eventually;

fn pods(plane: &ControlPlane) -> Vec<Value> {
    list(&plane.get("/api/v1/pods")["items"]).to_vec()
}

fn has_condition(pod: &Value, field: &str, value: &str) -> bool {
    list(&pod["status"]["conditions"]).iter().any(|condition| condition[field] == value)
}

fn is_ready(pod: &Value) -> bool {
    has_condition(pod, "type", "Ready")
}

fn is_pending(pod: &Value) -> bool {
    pod["spec"]["nodeName"].is_null()
}

fn workload_of(pod: &Value) -> &str {
    pod["metadata"]["annotations"]["workload"].as_str().unwrap()
}

fn count_by_workload<'p>(pods: impl Iterator<Item = &'p Value>) -> Value {
    let mut counts = json!({});
    for pod in pods {
        let count = &mut counts[workload_of(pod)];
        *count = (count.as_u64().unwrap_or(0) + 1).into();
    }
    counts
}

/// Waits until `is_over` holds and no pod changes for a second. It is asked ten times a second, so it can act too.
fn await_rest(plane: &ControlPlane, what: &str, mut is_over: impl FnMut(&[Value]) -> bool) {
    let (mut last, mut quiet_polls) = (Vec::new(), 0);
    eventually(what, || {
        let now = pods(plane);
        let is_tried = |pod: &Value| is_ready(pod) || has_condition(pod, "reason", "Unschedulable");
        quiet_polls = if is_over(&now) && now.iter().all(is_tried) && now == last { quiet_polls + 1 } else { 0 };
        last = now;
        (quiet_polls >= 10).then_some(())
    });
}

/// Prints each new state, so that a failure shows where the real cluster went instead.
fn await_end(plane: &ControlPlane, expected: &Value, mut state: impl FnMut(&[Value]) -> Value) {
    let mut last = Value::Null;
    await_rest(plane, &format!("it ends as {expected}"), |pods| {
        let now = state(pods);
        if now != last {
            println!("  {now}");
        }
        last = now;
        last == *expected
    });
}

/// Says whether usher committed itself to one end. kubectl would wait 5 s between evictions, so this makes them.
fn drain(plane: &ControlPlane, node: &str) -> bool {
    let foretold = plane.sh(&format!("usher preview-drain {node} --ignore-daemonsets --live -o json")).json();
    println!("drain {node}: {foretold}");
    if foretold["racy"] == true {
        return false;
    }
    plane.sh(&format!("kubectl cordon {node}")).exits(0);
    std::thread::sleep(Duration::from_millis(300));
    await_end(plane, &json!([foretold["blocked"], foretold["pending"]]), |pods| {
        let to_evict =
            || pods.iter().filter(|pod| pod["spec"]["nodeName"] == node && !workload_of(pod).starts_with("DaemonSet/"));
        for pod in to_evict() {
            let eviction = json!({"metadata": {"name": pod["metadata"]["name"]}, "deleteOptions": {"preconditions": {"uid": pod["metadata"]["uid"]}}});
            let path =
                format!("{}/eviction", path_of(&merged(pod.clone(), json!({"apiVersion": "v1", "kind": "Pod"}))));
            // A budget may well refuse it.
            let _ =
                plane.call("POST", &path, &merged(eviction, json!({"apiVersion": "policy/v1", "kind": "Eviction"})));
        }
        json!([count_by_workload(to_evict()), count_by_workload(pods.iter().filter(|pod| is_pending(pod)))])
    });
    true
}

fn roll_out(plane: &ControlPlane, workload: &Value) -> bool {
    let foretold = plane.sh_with("usher preview-apply - --live -o json", workload.to_string()).json();
    println!("apply {workload}: {foretold}");
    if foretold["racy"] == true {
        return false;
    }
    let name = workload_of(&workload["spec"]["template"]);
    let counts = &foretold["workloads"][name];
    plane.apply(std::slice::from_ref(workload)).exits(0);
    await_end(plane, &json!([counts["updated"], counts["old"], counts["pending"]]), |pods| {
        let count =
            |test: &dyn Fn(&Value) -> bool| pods.iter().filter(|pod| workload_of(pod) == name && test(pod)).count();
        let is_new = |pod: &Value| pod["spec"]["containers"][0]["image"] == draw::NEW_IMAGE;
        json!([count(&|pod| is_new(pod) && is_ready(pod)), count(&|pod| !is_new(pod)), count(&is_pending)])
    });
    true
}

fn set_up(plane: &ControlPlane, cluster: &draw::Cluster) {
    for object in [&cluster.nodes, &cluster.workloads, &cluster.budgets].into_iter().flatten() {
        plane.create(object);
    }
    await_rest(plane, "the workloads run", |pods| {
        let has_started = |workload: &Value| {
            let own: Vec<_> =
                pods.iter().filter(|pod| workload_of(pod) == workload_of(&workload["spec"]["template"])).collect();
            let wanted = workload["spec"]["replicas"].as_u64().map_or(cluster.nodes.len(), |count| count as usize);
            own.len() == wanted || (workload["kind"] == "StatefulSet" && own.iter().any(|pod| is_pending(pod)))
        };
        cluster.workloads.iter().all(has_started)
    });
}

fn tear_down(plane: &ControlPlane, namespace: &str) {
    let kinds = ["deployments", "replicasets", "statefulsets", "daemonsets"]
        .map(|plural| format!("/apis/apps/v1/namespaces/{namespace}/{plural}"));
    let others = [
        format!("/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets"),
        format!("/api/v1/namespaces/{namespace}/pods"),
        "/api/v1/nodes".into(),
    ];
    // A controller that has not heard of its own deletion yet can make more.
    eventually("the cluster is empty", || {
        for path in kinds.iter().chain(&others) {
            plane.call("DELETE", path, &json!({"gracePeriodSeconds": 0})).unwrap();
        }
        std::thread::sleep(Duration::from_millis(300));
        kinds.iter().chain(&others).all(|path| list(&plane.get(path)["items"]).is_empty()).then_some(())
    });
}

#[test]
fn drains_and_rollouts_end_as_foretold() {
    let (plane, mut random, is_over) = (ControlPlane::start(&[]), crate::random(), AtomicBool::new(false));
    plane.run("kube-scheduler", &[]);
    plane.run("kube-controller-manager", &["--controllers=deployment,replicaset,statefulset,daemonset,disruption"]);
    let (trials, mut played) = (crate::trials(8, 60), 0);
    std::thread::scope(|threads| {
        let _stop = kubelet::Stop(&is_over);
        threads.spawn(|| kubelet::run(&plane, &is_over));
        for trial in 0..trials {
            let namespace = format!("trial-{trial}");
            plane.create(&object("v1", "Namespace", &namespace, json!({})));
            let cluster = draw::Cluster::random(&mut random, &namespace);
            println!("{}", as_list(&[cluster.workloads.clone(), cluster.budgets.clone()].concat()));
            set_up(&plane, &cluster);
            played += usize::from(match trial % 2 {
                0 => drain(&plane, cluster.nodes[0]["metadata"]["name"].as_str().unwrap()),
                _ => roll_out(&plane, &draw::changed(&mut random, &cluster.workloads[0])),
            });
            tear_down(&plane, &namespace);
        }
    });
    println!("{played} of {trials} ended as foretold, and usher called the rest racy");
    // The scheduler's ties shape the clusters, so a few trials can hold more than their share.
    assert!(played >= crate::trials(trials / 2, trials * 4 / 5));
}
