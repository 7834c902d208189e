//! The objects that `usher export` writes for Kubewarden.

use serde_json::{Value, json};

use super::installed::{Installed, export, of_kind};
use crate::support::cli::{Scratch, objects_in};
use crate::support::objects::*;
use crate::support::recorded::list;

fn names(objects: &[Value]) -> Vec<&str> {
    objects.iter().map(|object| object["metadata"]["name"].as_str().unwrap()).collect()
}

fn spec_of<'e>(exported: &'e [Value], name: &str) -> &'e Value {
    &exported.iter().find(|object| object["metadata"]["name"] == name).unwrap()["spec"]
}

#[test]
fn the_starter_bundle_asks_for_classes_and_gets_its_rights_before_its_policies() {
    let scratch = Scratch::new();
    scratch.sh("usher export out -b $REPOSITORY/bundles/starter").exits(0);
    let exported = objects_in(scratch.read("out/kubewarden-policies.yaml"));
    assert_eq!([&exported[0]["kind"], &exported[1]["kind"]], ["ClusterRole", "ClusterRoleBinding"]);
    let granted = list(&spec_of(&exported, "usher-mutate")["contextAwareResources"]);
    assert!(granted.contains(&json!({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"})));
    // Its qos section weighs what the API server adds to a pod.
    let needed = ["PriorityClass", "LimitRange", "RuntimeClass"];
    assert!(granted.iter().all(|kind| needed.contains(&kind["kind"].as_str().unwrap())), "{granted:?}");
}

#[test]
fn the_owner_policy_keeps_its_condition_and_fails_open_until_it_can_deny() {
    for (level, failure_policy) in [("warn", "Ignore"), ("deny", "Fail")] {
        let exported = export(&[policy(json!({"rules": {"owner-missing": level}}))], "");
        let owners = spec_of(&exported, "usher-owners");
        assert_eq!(
            [&owners["matchConditions"][0]["name"], &owners["failurePolicy"]],
            ["owners-change", failure_policy]
        );
        assert_eq!(spec_of(&exported, "usher-validate")["failurePolicy"], "Fail");
    }
}

#[test]
fn the_audited_policy_names_only_kinds_that_every_cluster_serves() {
    let exported = export(&[policy(json!({"cloudstack": {"version": "4.18.1"}}))], "--stored-presets");
    let audited: Vec<_> = exported.iter().filter(|object| object["spec"]["backgroundAudit"] == true).cloned().collect();
    assert_eq!(names(&audited), ["usher-validate"]);
    let groups: Vec<_> = list(&audited[0]["spec"]["rules"]).iter().map(|rule| &rule["apiGroups"][0]).collect();
    assert_eq!(groups, ["", "apps", "batch"]);
    assert!(spec_of(&exported, "usher-validate-custom-kinds")["rules"].to_string().contains("cloudstackmachines"));
    let definitions = of_kind(&exported, "CustomResourceDefinition");
    assert_eq!(names(&definitions), ["clusterpodpresets.usher.dev", "podpresets.settings.k8s.io"]);
}

#[test]
fn kubewarden_can_be_installed_under_any_names() {
    let flags =
        "--kubewarden-namespace guard --policy-server usher --service-account reader --excluded-namespace old -n shop";
    let exported = export(&[preset("tz", json!({"env": [{"name": "TZ"}]}))], flags);
    assert_eq!(exported[1]["subjects"], json!([{"kind": "ServiceAccount", "name": "reader", "namespace": "guard"}]));
    let mutate = spec_of(&exported, "usher-mutate");
    assert_eq!(mutate["policyServer"], "usher");
    assert_eq!(mutate["namespaceSelector"]["matchExpressions"][0]["values"], json!(["guard", "kube-system", "old"]));
    let admitted = Installed::new(&exported, &[]).admit(&create(&pod(json!({})))).unwrap();
    assert_eq!(admitted.object["spec"]["containers"][0]["env"], json!([{"name": "TZ"}]));
    Scratch::new().sh("usher export out --excluded-namespace a,b").exits(2).says("lowercase letters");
}

#[test]
fn what_kubewarden_cannot_serve_is_refused_and_nothing_is_written() {
    let of_size =
        |kibibytes: usize| preset("big", json!({"env": [{"name": "BIG", "value": "x".repeat(kibibytes << 10)}]}));
    let run = |object: Value| {
        let scratch = Scratch::new();
        let done = scratch.write_list("bundle.json", &[object]).sh("usher export out -b bundle.json");
        assert_eq!(scratch.path("out").exists(), done.status == 0);
        done
    };
    run(of_size(300)).exits(0).says("kubectl apply --server-side");
    run(of_size(520)).exits(2).says("the bundle is too large for Kubewarden").says("--stored-presets");
    run(policy(json!({"protect": [{"kinds": ["vaults.v1.example.com"]}]}))).exits(2).says("the kind of vaults");
}

/// `kwctl scaffold` and `kwctl run` grant what the metadata names.
#[test]
fn the_metadata_names_every_built_in_kind_that_an_export_can_grant() {
    let rules = json!({"owner-missing": "deny", "priority-class-in-use": "deny"});
    let priority = json!({"qos": [{"classes": ["high"], "allowed": ["Guaranteed"]}]});
    let exported = export(&[policy(json!({"rules": rules, "priority": priority}))], "--stored-presets");
    let metadata = super::metadata();
    let is_missing = |kind: &&Value| {
        let group = super::cluster::group_of(kind["apiVersion"].as_str().unwrap());
        (!group.contains('.') || group.ends_with(".k8s.io")) && !list(&metadata["contextAwareResources"]).contains(kind)
    };
    let missing: Vec<_> =
        list(&spec_of(&exported, "usher-validate")["contextAwareResources"]).iter().filter(is_missing).collect();
    assert!(missing.is_empty(), "add to policy/module/kubewarden.json: {missing:?}");
}

#[test]
fn no_two_policies_share_a_name() {
    let exported =
        export(&[policy(json!({"numericLabels": [{"key": "tier"}], "protect": [{"kinds": ["Secret"]}]}))], "");
    let policies: Vec<_> = exported.into_iter().filter(|object| object["kind"] == "ClusterAdmissionPolicy").collect();
    let distinct: std::collections::BTreeSet<_> = names(&policies).into_iter().collect();
    assert!(distinct.len() == policies.len() && distinct.contains("usher-mutate-pod-status"), "{distinct:?}");
}
