//! Drains and rollouts, against what the real controllers did.

use serde_json::{Value, json};
use usher_core::{ApplyOptions, DrainOptions, DrainPreview, HeldPods, Origin};

use crate::fixtures::*;
use crate::recorded::{bytes, cases, list};

fn case(set: &str, name: &str) -> Value {
    cases(set).into_iter().find(|case| case["name"] == name).unwrap()
}

fn knowing(state: &Value) -> Usher {
    Usher::new(&[]).with(Origin::Cluster, list(state))
}

fn drain(case: &Value) -> DrainPreview {
    let words = |field: &str| {
        list(&case["drain"][field]).iter().map(|word| word.as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let has = |flag: &str| words("flags").iter().any(|own| own == flag);
    let options = DrainOptions {
        nodes: words("nodes"),
        pod_selector: words("flags")
            .iter()
            .find_map(|flag| flag.strip_prefix("--pod-selector="))
            .unwrap_or_default()
            .into(),
        ignore_daemonsets: has("--ignore-daemonsets"),
        delete_emptydir_data: has("--delete-emptydir-data"),
        force: has("--force"),
        disable_eviction: has("--disable-eviction"),
        complete: true,
        ..DrainOptions::default()
    };
    knowing(&case["state"]).engine.preview_drain(&options).unwrap().remove(0)
}

fn apply(case: &Value) -> usher_core::ApplyPreview {
    let options = ApplyOptions { namespace: "default".into(), complete: true, configuration: None };
    knowing(&case["state"]).engine.preview_apply(&bytes(list(&case["apply"])), &options).unwrap()
}

/// `foretell` gives an end, and whether it is called racy.
fn assert_ends(set: &str, foretell: impl Fn(&Value) -> (Value, bool)) {
    let (all, mut racy, mut wrong) = (cases(set), Vec::new(), Vec::new());
    for case in &all {
        let (end, is_racy) = foretell(case);
        racy.extend(is_racy.then_some(&case["name"]));
        wrong.extend((end != case["expect"]).then(|| format!("{}: {end}, and not {}", case["name"], case["expect"])));
    }
    println!("called racy: {racy:?}");
    assert!(wrong.is_empty() && racy.len() * 10 <= all.len(), "{}\ncalled racy: {racy:?}", wrong.join("\n"));
}

#[test]
fn recorded_drains_end_as_foretold() {
    assert_ends("drain", |case| {
        let preview = drain(case);
        let counts = |held: &[HeldPods]| held.iter().map(|held| (held.workload.clone(), held.pods)).collect::<Value>();
        let mut end = json!({"completes": preview.completes, "blocked": counts(&preview.blocked), "pending": counts(&preview.pending), "lost": preview.lost});
        if preview.refused {
            end["refused"] = true.into();
        }
        (end, preview.course.racy)
    });
}

#[test]
fn recorded_rollouts_end_as_foretold() {
    assert_ends("rollout", |case| {
        let preview = apply(case);
        let workloads = preview
            .workloads
            .iter()
            .map(|end| (end.workload.clone(), json!({"updated": end.updated, "old": end.old, "pending": end.pending})));
        (json!({"completes": preview.completes, "workloads": workloads.collect::<Value>()}), preview.course.racy)
    });
}

#[test]
fn a_blocked_drain_names_the_budget_and_why_it_never_frees_up() {
    for (name, cause) in [
        ("min-available-equals-replicas", "waiting will not help"),
        ("no-room-so-budget-never-frees", "stays Pending"),
        ("quota-forbids-the-replacement", "refused at admission"),
        ("unready-elsewhere-spends-the-budget", "is not ready"),
        ("job-under-max-unavailable", "Job batch has none"),
        ("two-budgets-on-one-pod", "several PodDisruptionBudgets"),
    ] {
        let reason = drain(&case("drain", name)).blocked.remove(0).reason;
        assert!(reason.contains("PodDisruptionBudget") && reason.contains(cause), "{name}: {reason}");
    }
}

#[test]
fn a_drain_of_a_node_that_is_not_ready_hangs() {
    let mut case = case("drain", "room-elsewhere");
    let is_drained = |object: &&mut Value| object["kind"] == "Node" && object["metadata"]["name"] == "n1";
    case["state"].as_array_mut().unwrap().iter_mut().find(is_drained).unwrap()["status"]["conditions"][0]["status"] =
        "Unknown".into();
    let preview = drain(&case);
    assert!(!preview.completes && preview.blocked[0].reason.contains("n1 is not Ready"), "{preview:?}");
}

#[test]
fn which_of_two_bare_pods_a_budget_gives_up_is_racy() {
    let bound = |name| pod(json!({"metadata": {"name": name, "namespace": "shop"}, "spec": {"nodeName": "n1"}}));
    let budget =
        object("policy/v1", "PodDisruptionBudget", "web", json!({"spec": {"minAvailable": 1, "selector": {}}}));
    let state = json!([node("n1", json!({})), bound("a"), bound("b"), budget]);
    let preview = drain(&json!({"state": state, "drain": {"nodes": ["n1"], "flags": ["--force"]}}));
    assert_eq!((preview.course.racy, preview.lost.len(), preview.blocked.len()), (true, 1, 1));
}

#[test]
fn a_stuck_rollout_gets_a_change_that_frees_it() {
    for (name, suggestion) in [
        ("three-replicas-no-room", "set maxUnavailable to 1"),
        ("paused-ignores-the-template-but-scales", "set paused to false"),
        ("daemon-surge-meets-its-host-port", "set maxSurge to 0"),
        ("fix-does-not-free-a-stuck-set", "kubectl delete pod db-2"),
        ("recreate-into-a-bad-selector", "from its nodeSelector"),
        ("scale-up-past-the-room", "set replicas to 5"),
    ] {
        let end = apply(&case("rollout", name)).workloads.remove(0);
        assert!(end.suggestions.iter().any(|found| found.contains(suggestion)), "{name}: {end:?}");
    }
    let hopeless = apply(&case("rollout", "new-template-fits-nowhere")).workloads.remove(0);
    assert!(hopeless.suggestions.iter().all(|found| !found.contains("maxUnavailable")), "{hopeless:?}");
}
