//! `usher preview-policy`, and what it says that it cannot see.

use serde_json::json;

use crate::bundles::PRESET;
use crate::support::cli::Scratch;
use crate::support::objects::{class, object, pod, policy, within};

#[test]
fn a_preview_shows_no_diff_for_a_pod_that_would_be_denied() {
    let scratch = Scratch::new();
    let rules = |level: &str| {
        let priority = json!({"namespaces": [{"selector": {}, "allowed": []}]});
        [policy(json!({"priority": priority, "rules": {"priority-not-allowed": level}}))]
    };
    scratch.write_list("cluster.json", &[class("high", 9), pod(json!({"spec": {"priorityClassName": "high"}}))]);
    let preview = |level| {
        scratch.write("new/preset.yaml", PRESET).write_list("new/policy.json", &rules(level));
        scratch.sh("usher preview-policy new --cluster cluster.json")
    };
    preview("warn").exits(0).says("What changes for Pod").says("podpreset-tz: <version>");
    assert!(!preview("deny").exits(1).stdout.contains("What changes"));
    scratch.write_list("milder.json", &rules("warn"));
    scratch.sh("usher preview-policy milder.json -b new --cluster cluster.json").exits(0).says("1 no longer denied");
}

#[test]
fn a_preview_names_what_it_could_not_check() {
    let scratch = Scratch::new();
    for level in ["warn", "deny"] {
        let low = json!({"selector": {"matchLabels": {"tier": "low"}}, "allowed": []});
        let priority = json!({"namespaces": [low, {"selector": {}, "allowed": ["high"]}]});
        let rules = policy(json!({"priority": priority, "rules": {"priority-not-allowed": level}}));
        scratch.write_list(&format!("{level}.json"), &[rules]);
    }
    let running = within("shop", pod(json!({"spec": {"priorityClassName": "high"}})));
    let namespace = object("v1", "Namespace", "shop", json!({"metadata": {"labels": {"tier": "low"}}}));
    scratch.write_list("pods.json", &[class("high", 9), running]).write_list("namespace.json", &[namespace]);
    let preview =
        |flags: &str| scratch.sh(&format!("usher preview-policy deny.json -b warn.json --cluster pods.json {flags}"));
    preview("").says("1 workload could not be fully checked").says(r#"labels of namespace "shop""#);
    assert_eq!(preview("-o json").json()["notFullyChecked"], 1);
    let strict = object("usher.dev/v1alpha1", "Policy", "strict", json!({"spec": {"rules": {"unchecked": "deny"}}}));
    let gate = "usher preview-policy deny.json strict.json -b warn.json --cluster pods.json -o json";
    assert_eq!(scratch.write_list("strict.json", &[strict]).sh(gate).exits(2).json()["changes"], json!([]));
    assert_eq!(preview("--cluster namespace.json -o json").exits(1).json()["notFullyChecked"], 0);
}

#[test]
fn a_preview_says_how_to_look_past_the_end_of_an_exemption() {
    let scratch = Scratch::new();
    let exemption =
        json!({"rules": ["priority-not-allowed"], "namespaces": ["shop"], "reason": "r", "expires": "2031-03-01"});
    let priority = json!({"namespaces": [{"selector": {}, "allowed": []}]});
    scratch.write_list("new.json", &[policy(json!({"priority": priority, "exemptions": [exemption]}))]);
    let running = within("shop", pod(json!({"spec": {"priorityClassName": "high"}})));
    scratch.write_list("cluster.json", &[class("high", 9), running]);
    let preview = |now: &str| scratch.sh(&format!("usher preview-policy new.json --cluster cluster.json --now {now}"));
    preview("2031-01-01").exits(0).says("add --now 2031-03-01T00:00:00Z");
    assert!(!preview("2031-03-01T00:00:00Z").exits(1).stderr.contains("will expire"));
    scratch.write_list("old.json", &[policy(json!({"priority": priority, "rules": {"priority-not-allowed": "warn"}}))]);
    preview("2031-02-20 -b old.json")
        .exits(0)
        .says("stays warn")
        .says(": exemption-expiring\n")
        .says("no longer reported: priority-not-allowed");
}

#[test]
fn a_preview_of_a_preset_says_what_a_snapshot_hides() {
    let scratch = Scratch::new();
    let (running, info) = (pod(json!({})), object("usher.dev/v1alpha1", "ClusterInfo", "cluster", json!({})));
    scratch.write("preset.yaml", PRESET).write_list("snapshot.json", &[info, running.clone()]);
    scratch.write_list("manifests.json", &[running]);
    let preview = |cluster: &str| scratch.sh(&format!("usher preview-policy preset.yaml --cluster {cluster}")).exits(0);
    preview("snapshot.json").says("a snapshot lacks the pods' own env variables");
    // A Policy that requires the preset would turn a hidden conflict into a denial.
    scratch.sh("usher preview-policy preset.yaml -b preset.yaml --cluster snapshot.json").says("a snapshot lacks");
    assert!(!preview("manifests.json").says("name: TZ").stderr.contains("snapshot"));
}
