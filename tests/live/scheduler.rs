//! What the real kube-scheduler does with usher's output, and with what usher foretold.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::cli::as_list;
use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::*;
use crate::support::recorded::list;
use crate::support::webhook::eventually;

/// The node that the scheduler binds a pod to, or None once it has given up.
fn outcome(plane: &ControlPlane, pod: &Value) -> Option<String> {
    eventually("the scheduler has tried the pod", || {
        let pod = plane.get(&path_of(pod));
        let has_failed =
            list(&pod["status"]["conditions"]).iter().any(|condition| condition["reason"] == "Unschedulable");
        pod["spec"]["nodeName"].as_str().map(|node| Some(node.into())).or(has_failed.then_some(None))
    })
}

fn remove(plane: &ControlPlane, path: &str) {
    plane.call("DELETE", path, &json!({"gracePeriodSeconds": 0})).unwrap();
}

fn in_default(name: &str, more: Value) -> Value {
    within("default", named(name, pod(more)))
}

#[test]
fn lowered_terms_and_the_shorthand_steer_the_real_scheduler() {
    let plane = ControlPlane::start(&[]);
    plane.scratch.write_list(
        "policy.json",
        &[policy(json!({"numericLabels": [{"key": "listed", "max": 20}, {"key": "prefixed"}]}))],
    );
    let submit = |pod: &Value| {
        plane
            .sh_with("usher mutate -b policy.json - | kubectl create -f -", as_list(std::slice::from_ref(pod)))
            .exits(0)
    };
    // As text, 10 and 10000 would sort before 9 and 9999.
    for (name, listed, prefixed) in [("low", "9", "9999"), ("high", "10", "10000")] {
        plane.create(&node(name, json!({})));
        submit(&in_default(
            name,
            json!({"metadata": {"labels": {"listed": listed, "prefixed": prefixed}}, "spec": {"nodeName": name}}),
        ));
    }
    plane.run("kube-scheduler", &[]);
    let lands = |name: &str, more: Value| {
        let pod = in_default(name, more);
        submit(&pod);
        outcome(&plane, &pod)
    };
    for (key, low, high) in [("listed", "9", "10"), ("prefixed", "9999", "10000")] {
        let table = [
            ("podAffinity", "Gt", low, "high"),
            ("podAffinity", "Lt", high, "low"),
            ("podAntiAffinity", "Gt", low, "low"),
            ("podAntiAffinity", "Lt", high, "high"),
        ];
        for (index, (side, operator, bound, expected)) in table.into_iter().enumerate() {
            assert_eq!(
                lands(&format!("{key}-{index}"), affinity(side, key, operator, bound)).as_deref(),
                Some(expected),
                "{side} {key} {operator}"
            );
        }
        assert_eq!(lands(&format!("{key}-none"), affinity("podAffinity", key, "Lt", "0")), None);
        // The other direction: the terms of the pods above keep newcomers away.
        for (value, expected) in [(low, "low"), (high, "high")] {
            assert_eq!(
                lands(&format!("{key}-is-{value}"), json!({"metadata": {"labels": {key: value}}})).as_deref(),
                Some(expected)
            );
        }
    }
    let with_mode = |mode| json!({"metadata": {"annotations": {"usher.dev/affinity": mode}}});
    assert!(lands("soft", with_mode("soft-anti")).is_some());
    assert_eq!(lands("hard", with_mode("anti")), None);
}

fn pick<'c>(random: &mut Rng, choices: &[&'c str]) -> &'c str {
    choices[random.usize(..choices.len())]
}

fn maybe(random: &mut Rng, one_in: u8, make: impl FnOnce(&mut Rng) -> Value) -> Value {
    if random.u8(..one_in) == 0 { make(random) } else { Value::Null }
}

fn random_node(random: &mut Rng, name: &str) -> Value {
    let labels = json!({"zone": random.choice([None, Some("a"), Some("a"), Some("b"), Some("c")]), "cores": pick(random, &["4", "16", "007", "many"])});
    let taints =
        maybe(random, 5, |random| json!([{"key": "gpu", "effect": pick(random, &["NoSchedule", "PreferNoSchedule"])}]));
    node(
        name,
        json!({"metadata": {"labels": labels}, "spec": {"taints": taints, "unschedulable": random.u8(..8) == 0}}),
    )
}

fn random_pod(random: &mut Rng, name: &str) -> Value {
    let selector = |random: &mut Rng| json!({"matchExpressions": [{"key": "app", "operator": pick(random, &["In", "In", "NotIn"]), "values": [pick(random, &["a", "b", "c"])]}]});
    let topology = |random: &mut Rng| pick(random, &["zone", "kubernetes.io/hostname"]);
    let terms = |random: &mut Rng| json!({REQUIRED: [{"topologyKey": topology(random), "labelSelector": selector(random), "namespaceSelector": maybe(random, 3, |_| json!({}))}]});
    let cores = |random: &mut Rng| json!({REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [{"key": "cores", "operator": pick(random, &["Gt", "Lt"]), "values": ["6"]}]}]}});
    let container = |random: &mut Rng, name| {
        let ports = maybe(random, 6, |_| json!([{"containerPort": 80, "hostPort": if name == "c" { 80 } else { 81 }}]));
        json!({"name": name, "image": "x", "ports": ports, "resources": {"limits": {"cpu": format!("{}m", random.u32(..8) * 100)}}})
    };
    let spec = json!({
        "containers": [container(random, "c")],
        "initContainers": maybe(random, 3, |random| json!([merged(container(random, "i"), json!({"restartPolicy": random.bool().then_some("Always")}))])),
        "tolerations": maybe(random, 3, |_| json!([{"operator": "Exists"}])),
        "affinity": {"podAffinity": maybe(random, 4, terms), "podAntiAffinity": maybe(random, 3, terms), "nodeAffinity": maybe(random, 4, cores)},
        "topologySpreadConstraints": maybe(random, 3, |random| json!([{"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "topologyKey": topology(random), "labelSelector": selector(random)}])),
    });
    within(
        pick(random, &["default", "default", "kube-public"]),
        named(name, pod(json!({"metadata": {"labels": {"app": pick(random, &["a", "b", "c"])}}, "spec": spec}))),
    )
}

#[test]
fn the_real_scheduler_agrees_on_random_clusters() {
    let (plane, mut random) = (ControlPlane::start(&[]), crate::random());
    plane.run("kube-scheduler", &[]);
    let (mut bound, mut pending) = (0, 0);
    for round in 0..8 {
        let nodes: Vec<_> =
            (0..random.usize(2..6)).map(|index| random_node(&mut random, &format!("node-{round}-{index}"))).collect();
        // Once a pod has landed on each node, the scheduler has heard of them all.
        for node in &nodes {
            let name = plane.create(node)["metadata"]["name"].as_str().unwrap().to_owned();
            let probe = plane.create(&within("kube-system", named(&name, pod(json!({"spec": {"nodeSelector": {"kubernetes.io/hostname": name}, "tolerations": [{"operator": "Exists"}]}})))));
            eventually("the scheduler knows the node", || outcome(&plane, &probe));
        }
        for index in 0..15 {
            let pod = random_pod(&mut random, &format!("pod-{round}-{index}"));
            let foretold = plane.sh_with("usher place - --live -o json", pod.to_string()).json()["pods"][0].take();
            plane.create(&pod);
            match outcome(&plane, &pod) {
                Some(node) => {
                    assert!(list(&foretold["feasible"]).contains(&json!(node)), "{pod} landed on {node}: {foretold}");
                    bound += 1;
                }
                None => {
                    assert_eq!(foretold["feasible"], json!([]), "{pod} stays Pending");
                    remove(&plane, &path_of(&pod));
                    pending += 1;
                }
            }
        }
        ["default", "kube-public", "kube-system"]
            .iter()
            .for_each(|namespace| remove(&plane, &format!("/api/v1/namespaces/{namespace}/pods")));
        remove(&plane, "/api/v1/nodes");
    }
    assert!(bound > 20 && pending > 10, "{bound} bound, {pending} pending");
}
