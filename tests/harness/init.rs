//! `usher init`.

use serde_json::json;

use crate::support::cli::Scratch;
use crate::support::objects::{class, deployment, merged, pod, within};

#[test]
fn init_leaves_out_what_is_excluded() {
    let scratch = Scratch::new();
    for namespace in ["shop", "fixtures"] {
        scratch.write_list(&format!("{namespace}.json"), &[within(namespace, pod(json!({})))]);
    }
    scratch.sh("usher init . --exclude fixtures.json").exits(0);
    let policy = scratch.read("usher-policy/policy.yaml");
    assert!(policy.contains("shop") && !policy.contains("fixtures"), "{policy}");
}

#[test]
fn init_names_each_manifest_whose_classes_it_cannot_see() {
    let web = deployment(&pod(json!({"spec": {"priorityClassName": "high"}})));
    let workload = |api_version: &str, kind: &str, namespace: &str| {
        within(namespace, merged(web.clone(), json!({"apiVersion": api_version, "kind": kind})))
    };
    let manifests = [
        workload("apps/v1", "Deployment", "sound"),
        workload("", "Deployment", "unversioned"),
        workload("apps/v1", "Deploymnet", "misspelt"),
        workload("example.com/v1", "Fleet", "custom"),
    ];
    let scratch = Scratch::new();
    let run = scratch.write_list("all.json", &manifests).sh("usher init all.json").exits(0);
    let run = run.says("may lack the classes of Deployment unversioned/web: the object has no apiVersion");
    let run = run.says("of Deploymnet misspelt/web").says("of Fleet custom/web");
    assert!(!run.stderr.contains("sound/web"), "{}", run.stderr);
    assert!(scratch.read("usher-policy/policy.yaml").contains("- names: [\"sound\"]\n        allowed: [\"high\"]"));
    scratch.write_list("one.json", &manifests[1..2]).sh("usher check one.json").exits(1).says("1 denied, 0 warnings");
}

#[test]
fn init_says_when_it_had_no_pods_to_learn_from() {
    Scratch::new().sh("usher init").exits(0).says("usher found no pods");
}

#[test]
fn init_asks_for_the_output_of_an_overlay() {
    let scratch = Scratch::new();
    scratch.write_list("prod/web.json", &[deployment(&pod(json!({})))]);
    scratch.write("prod/kustomization.yaml", "resources: [web.json, ../base]");
    scratch.sh("usher init prod").exits(0).says("prod/kustomization.yaml: usher does not run Helm or kustomize");
}

#[test]
fn the_suite_of_init_passes_once_the_classes_are_in_the_bundle() {
    let scratch = Scratch::new();
    let classes = [merged(class("standard", 100), json!({"globalDefault": true})), class("low", 1)];
    scratch.write_list("classes.json", &classes);
    scratch.write_list("pod.json", &[within("data", pod(json!({"spec": {"priorityClassName": "low"}})))]);
    scratch.sh("usher init classes.json pod.json && cp classes.json usher-policy").exits(0);
    scratch.sh("usher test usher-policy").exits(0).says("2 passed");
}

#[test]
fn init_mentions_the_global_default_only_if_it_cannot_know_it() {
    let scratch = Scratch::new();
    scratch.write_list("classes.json", &[merged(class("standard", 100), json!({"globalDefault": true}))]);
    scratch.write_list("pod.json", &[within("data", pod(json!({})))]);
    scratch.sh("usher init pod.json --into blind").exits(0).says("global default");
    for knowing in ["classes.json --into listed", "--complete --into complete"] {
        assert!(!scratch.sh(&format!("usher init pod.json {knowing}")).exits(0).stderr.contains("global default"));
    }
}

#[test]
fn init_allows_the_global_default_even_where_no_pod_uses_it() {
    let scratch = Scratch::new();
    scratch
        .write_list("classes.json", &[merged(class("standard", 100), json!({"globalDefault": true})), class("low", 1)]);
    scratch.write_list("low.json", &[pod(json!({"spec": {"priorityClassName": "low"}}))]);
    scratch.sh("usher init classes.json low.json").exits(0);
    assert!(scratch.read("usher-policy/policy.yaml").contains(r#"allowed: ["low", "standard"]"#));
}
