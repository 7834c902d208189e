//! `usher test`.

use serde_json::json;

use crate::bundles::PRESET;
use crate::support::cli::{Scratch, objects_in};
use crate::support::objects::pod;

fn with_cases(cases: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("policy/preset.yaml", format!("---\n{PRESET}"));
    scratch.write(
        "policy/tests/pod.yaml",
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a}]}\n",
    );
    scratch
        .write("policy/tests/suite.yaml", format!("apiVersion: usher.dev/v1alpha1\nkind: Suite\ncases: [{cases}]\n"));
    scratch
}

#[test]
fn a_suite_cannot_pass_by_accident() {
    let table = [
        ("{name: a, object: pod.yaml, expect: {allowed: false}}", 1, "expected it to be denied, but it is allowed"),
        (
            "{name: a, object: pod.yaml, expect: {allowed: true, rules: [preset-conflict]}}",
            1,
            "expected rules [preset-conflict], but got []",
        ),
        ("{name: a, object: pod.yaml, expect: {allowed: true, object: pod.yaml}}", 1, "+    - name: TZ"),
        (
            "{name: a, object: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: 5}}, expect: {allowed: true}}",
            1,
            "(at spec.containers)",
        ),
        ("{name: a, object: pod.yaml, expect: {allowed: true, rule: []}}", 2, "line 3: unknown field `rule`"),
        ("{name: a, object: pod.yaml, expect: {allowed: false, allowed: true}}", 2, "given twice"),
        ("{name: a, object: pod.yaml}", 2, "missing field `expect`"),
        ("{name: a, object: pod.yaml, expect: {}}", 2, "missing field `allowed`"),
        ("{name: a, object: gone.yaml, expect: {allowed: false}}", 2, "gone.yaml: cannot read it"),
        ("", 2, "the suite has no cases"),
    ];
    for (cases, status, message) in table {
        with_cases(cases).sh("usher test policy").exits(status).says(message);
    }
    with_cases("{name: a, object: pod.yaml, expect: {allowed: true}}")
        .sh("usher test policy --filter b")
        .exits(2)
        .says("no case to run");
    Scratch::new().sh("usher test").exits(2).says("no case to run");
}

#[test]
fn a_broken_bundle_is_reported_once_for_a_suite() {
    let case = |name| format!("{{name: {name}, object: pod.yaml, expect: {{allowed: true}}}}");
    let scratch = with_cases(&["a", "b"].map(case).join(","));
    scratch.write(
        "policy/broken.yaml",
        "{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {zz: 1}}",
    );
    let run = scratch.sh("usher test policy").exits(2).says("no case of this suite can run");
    assert_eq!(run.stderr.matches("broken.yaml").count(), 1, "{run:?}");
}

#[test]
fn update_writes_expected_objects_and_no_verdict() {
    let scratch = with_cases(
        "{name: good, object: pod.yaml, expect: {allowed: true, object: out/pod.yaml}}, {name: bad, object: pod.yaml, expect: {allowed: false}}",
    );
    scratch.sh("usher test policy --filter good").exits(1).says("--update writes it");
    scratch.sh("usher test policy --update").exits(1).says("1 passed, 1 failed");
    scratch.sh("usher test policy --filter good").exits(0);
    assert_eq!(
        objects_in(scratch.read("policy/tests/out/pod.yaml"))[0]["spec"]["containers"][0]["env"],
        json!([{"name": "TZ"}])
    );
}

#[test]
fn a_case_says_why_a_preset_did_not_match_when_it_fails_or_is_updated() {
    let scratch = with_cases("{name: a, object: pod.yaml, expect: {allowed: true, object: out/pod.yaml}}");
    let preset = json!({
        "apiVersion": "usher.dev/v1alpha1", "kind": "ClusterPodPreset", "metadata": {"name": "otel"},
        "spec": {"namespaceSelector": {"matchLabels": {"tier": "prod"}}, "env": [{"name": "OTEL"}]},
    });
    scratch.write_list("policy/otel.json", &[preset]);
    let why = r#"ClusterPodPreset "otel" does not match"#;
    scratch.sh("usher test policy").exits(1).says(why);
    scratch.sh("usher test policy --update").exits(0).says(why);
    scratch.sh("usher test policy -v").exits(0).says(why);
    assert!(!scratch.sh("usher test policy").exits(0).stdout.contains("otel"));
}

#[test]
fn a_suite_deeper_in_tests_finds_its_bundle_and_update_spares_its_input() {
    let scratch = with_cases("{name: a, object: pod.yaml, expect: {allowed: true, object: pod.yaml}}");
    scratch.sh("cd policy/tests && mkdir deeper && mv *.yaml deeper").exits(0);
    scratch.sh("usher test policy --update").exits(1).says("+    - name: TZ").says("a separate file");
    assert!(!scratch.read("policy/tests/deeper/pod.yaml").contains("TZ"));
}

#[test]
fn a_test_that_passes_tells_of_a_dropped_preset_with_verbose() {
    let scratch = with_cases("{name: a, object: own.json, expect: {allowed: true}}");
    let own_zone =
        json!({"spec": {"containers": [{"name": "c", "image": "i", "env": [{"name": "TZ", "value": "CET"}]}]}});
    scratch.write("policy/tests/own.json", pod(own_zone).to_string());
    scratch.sh("usher test policy -v").exits(0).says("note: [preset-conflict]");
}
