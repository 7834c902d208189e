//! The shipped bundles, the examples of each rule, and what usher says about a bundle.

use serde_json::{Value, json};

use crate::support::cli::{Scratch, objects_in, runtime};
use crate::support::objects::{object, pod, policy, preset};
use crate::support::recorded::{list, repository};

#[test]
fn every_bundle_has_a_suite_that_passes_in_a_copy() {
    let folders = std::fs::read_dir(repository().join("bundles")).unwrap().map(|entry| entry.unwrap().path());
    let bundles: Vec<_> = folders.filter(|folder| folder.is_dir() && !folder.ends_with("examples")).collect();
    assert!(bundles.len() >= 8);
    for bundle in bundles {
        Scratch::new().sh(&format!("cp -r {bundle:?} copy && usher test copy")).exits(0);
    }
}

#[test]
fn every_rule_has_an_explanation_a_failing_example_and_a_passing_one() {
    Scratch::new().sh("usher test $REPOSITORY/tests/examples").exits(0);
    let suites = std::fs::read_dir(repository().join("tests/examples"))
        .unwrap()
        .flat_map(|entry| objects_in(std::fs::read(entry.unwrap().path()).unwrap()));
    let cases: Vec<Value> = suites.flat_map(|suite| list(&suite["cases"]).to_vec()).collect();
    for rule in runtime(&[], &[]).rules().unwrap() {
        let expected = |outcome| {
            cases
                .iter()
                .find(|case| case["name"] == format!("{} {outcome}", rule.id))
                .map(|case| case["expect"]["rules"].clone())
        };
        assert_eq!(
            [expected("fails"), expected("passes")],
            [Some(json!([rule.id])), Some(json!([]))],
            "the examples of {}",
            rule.id
        );
        assert!(rule.summary.ends_with('.') && rule.explanation.len() > 60, "the explanation of {}", rule.id);
    }
}

pub(super) const PRESET: &str =
    "{apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: tz}, spec: {env: [{name: TZ}]}}";

#[test]
fn a_policy_among_the_manifests_is_said_not_to_be_enforced() {
    let scratch = Scratch::new();
    scratch.write_list("policy.json", &[policy(json!({}))]).write_list("pod.json", &[pod(json!({}))]);
    scratch.sh("usher check .").exits(0).says("policy.json: this Policy is not enforced");
    for quiet in ["usher check policy.json", "usher check . -b policy.json"] {
        assert_eq!(scratch.sh(quiet).exits(0).stderr, "");
    }
}

#[test]
fn a_warning_about_the_bundle_fails_a_gate_that_denies_warnings() {
    let scratch = Scratch::new();
    scratch.write_list("pod.json", &[pod(json!({}))]);
    scratch.write_list("sound.json", &[preset("tz", json!({"selector": {}, "env": [{"name": "TZ"}]}))]);
    scratch.write_list("typo.json", &[preset("tz", json!({"selecter": {}, "env": [{"name": "TZ"}]}))]);
    scratch.write("twice.yaml", PRESET.replace("name: TZ", "name: A, name: TZ"));
    for command in ["check", "mutate"] {
        scratch.sh(&format!("usher {command} -b twice.yaml pod.json")).exits(0);
        scratch.sh(&format!("usher {command} -b twice.yaml pod.json --deny-warnings")).exits(1).says("twice.yaml");
        scratch.sh(&format!("usher {command} -b sound.json pod.json --deny-warnings")).exits(0);
        scratch.sh(&format!("usher {command} -b typo.json pod.json")).exits(0);
        scratch.sh(&format!("usher {command} -b typo.json pod.json --deny-warnings")).exits(1).says("selecter");
    }
}

#[test]
fn a_warning_about_the_bundle_is_printed_once_and_reaches_every_format() {
    let scratch = Scratch::new();
    scratch.write_list("pod.json", &[pod(json!({}))]);
    scratch.write_list("typo.json", &[preset("tz", json!({"selector": {"app": "a"}, "env": [{"name": "TZ"}]}))]);
    let check = |format: &str| scratch.sh(&format!("usher check -b typo.json pod.json -o {format}")).exits(0);
    assert_eq!(check("text").says("0 denied, 1 warning").stderr.matches("field-misspelt").count(), 1);
    check("github").says("::warning file=typo.json,line=");
    assert_eq!(check("json").json()["problems"][0]["file"], "typo.json");
    for format in ["sarif", "junit"] {
        assert!(check(format).stdout.contains("does not narrow the preset"), "{format}");
    }
}

#[test]
fn a_secret_in_the_bundle_is_never_installed() {
    let scratch = Scratch::new();
    scratch.write("policy/preset.yaml", PRESET);
    let secret = object("v1", "Secret", "db", json!({"stringData": {"password": "hunter2"}}));
    scratch.write_list("policy/secret.json", &[secret]);
    for command in ["manifests", "manifests --bundle-only", "export out"] {
        let done = scratch.sh(&format!("usher {command} -b policy")).exits(0).says("a bundle cannot hold v1 Secret");
        let written = if command == "export out" { scratch.read("out/kubewarden-policies.yaml") } else { done.stdout };
        assert!(written.contains("TZ") && !written.contains("hunter2"), "{command}: {written}");
    }
}

#[test]
fn installing_a_bundle_with_a_namespace_draws_a_warning() {
    let scratch = Scratch::new();
    scratch.write("namespace.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
    for flags in ["", "--bundle-only"] {
        let install = |bundle: &str| scratch.sh(&format!("usher manifests -b {bundle} {flags}")).exits(0);
        install("namespace.yaml").says("the bundle holds a Namespace");
        assert!(!install("$REPOSITORY/bundles/starter").stderr.contains("Namespace"));
    }
}

#[test]
fn an_audit_of_a_snapshot_says_what_it_lacks() {
    let scratch = Scratch::new();
    let info = object("usher.dev/v1alpha1", "ClusterInfo", "cluster", json!({}));
    scratch.write("preset.yaml", PRESET).write_list("snapshot.json", &[info, pod(json!({}))]);
    scratch.sh("usher check --cluster snapshot.json").exits(0).says("pass your bundle with --bundle");
    let with_preset = scratch.sh("usher check --cluster snapshot.json -b preset.yaml").exits(0);
    assert!(!with_preset.says("this check skips env variables").stderr.contains("pass your bundle"));
    scratch.write_list("policy.json", &[policy(json!({}))]);
    assert_eq!(scratch.sh("usher check --cluster snapshot.json -b policy.json").exits(0).stderr, "");
}
