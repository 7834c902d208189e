//! What the real kube-scheduler does with usher's output, and with what usher foretold.

mod draw;
mod ranking;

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
