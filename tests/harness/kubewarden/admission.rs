//! What a cluster gets from the exported policies.

use serde_json::{Value, json};

use super::installed::{Installed, export, of_kind};
use crate::support::objects::*;

fn time_zone(zone: &str) -> Value {
    within("shop", preset("tz", json!({"env": [{"name": "TZ", "value": zone}]})))
}

fn batch_only() -> Value {
    policy(json!({"priority": {"namespaces": [{"names": ["shop"], "allowed": ["batch"], "default": "batch"}]}}))
}

fn classes() -> Vec<Value> {
    vec![class("batch", 10), class("high", 99)]
}

fn with_class(name: &str) -> Value {
    pod(json!({"spec": {"priorityClassName": name}}))
}

fn stored(api_version: &str, kind: &str, name: &str, more: Value) -> Value {
    merged(within("shop", object(api_version, kind, name, json!({"metadata": {"uid": format!("uid-{name}")}}))), more)
}

fn owned_by(owner: &Value) -> Value {
    json!({"metadata": {"ownerReferences": [reference_to(owner, true)]}})
}

fn delete(object: &Value) -> Value {
    json!({"uid": "u", "operation": "DELETE", "namespace": "shop", "oldObject": object, "userInfo": {"username": "ada"}})
}

fn env(pod: &Value) -> &Value {
    &pod["spec"]["containers"][0]["env"]
}

#[test]
fn presets_alone_make_no_host_call_and_take_no_right() {
    let exported = export(&[time_zone("UTC")], "");
    assert_eq!(of_kind(&exported, "ClusterRole")[0]["rules"], json!([]));
    let installed = Installed::new(&exported, &[]);
    let replica = merged(with_class("high"), owned_by(&stored("apps/v1", "ReplicaSet", "web", json!({}))));
    let admitted = installed.admit(&create(&replica)).unwrap();
    assert_eq!((env(&admitted.object), admitted.warnings), (&json!([{"name": "TZ", "value": "UTC"}]), Vec::new()));
    installed.admit(&create(&deployment(&pod(json!({}))))).unwrap();
    assert!(installed.audit(&admitted.object).accepted);
    assert_eq!(installed.calls(), [""; 0]);
}

#[test]
fn a_selector_over_namespaces_brings_its_look_up() {
    let gold = json!({"matchLabels": {"plan": "gold"}});
    let spec = json!({"spec": {"namespaceSelector": gold, "env": [{"name": "PLAN"}]}});
    let shop = [object("v1", "Namespace", "shop", json!({"metadata": {"labels": {"plan": "gold"}}}))];
    let by_preset =
        Installed::new(&export(&[object("usher.dev/v1alpha1", "ClusterPodPreset", "plan", spec)], ""), &shop);
    assert_eq!(env(&by_preset.admit(&create(&pod(json!({})))).unwrap().object), &json!([{"name": "PLAN"}]));

    let by_label = policy(json!({"priority": {"namespaces": [{"selector": gold, "allowed": ["high"]}]}}));
    let by_policy = Installed::new(&export(&[by_label], ""), &[shop.to_vec(), classes()].concat());
    by_policy.admit(&create(&with_class("high"))).unwrap();
}

#[test]
fn a_failed_look_up_denies_in_one_line_that_names_the_cause() {
    let request = create(&with_class("high"));
    let fresh = || Installed::new(&export(&[batch_only()], ""), &classes());
    let denial = |installed: Installed| {
        let message = installed.admit(&request).unwrap_err();
        assert!(
            message.lines().count() == 1 && message.contains("retry") && !message.contains("Status {"),
            "{message}"
        );
        message
    };
    let (mut forbidden, mut not_granted, mut down) = (fresh(), fresh(), fresh());
    forbidden.cluster().rights.clear();
    assert!(denial(forbidden).contains(r#"cannot get resource "priorityclasses""#));
    not_granted.policies[0]["spec"]["contextAwareResources"] = json!([]);
    assert!(denial(not_granted).contains("not been granted access to Kubernetes scheduling.k8s.io/v1/PriorityClass"));
    down.cluster().is_down = true;
    assert!(denial(down).contains("client error (Connect)"));
}

#[test]
fn stored_presets_count_where_they_are_asked_for() {
    let (request, bundle) = (create(&pod(json!({}))), [policy(json!({}))]);
    let without = Installed::new(&export(&bundle, ""), &[time_zone("CET")]);
    assert_eq!((without.admit(&request).unwrap().object, without.calls()), (pod(json!({})), Vec::new()));

    let exported = export(&bundle, "--stored-presets");
    let mut with = Installed::new(&exported, &[time_zone("CET")]);
    assert_eq!(env(&with.admit(&request).unwrap().object)[0]["value"], "CET");
    assert!(with.admit(&create(&preset("empty", json!({})))).unwrap_err().contains("[preset-invalid]"));
    // A kind that is not served has no objects, but a list that fails may hide some.
    with.cluster().objects.clear();
    assert_eq!(with.admit(&request).unwrap().object, pod(json!({})));
    with.cluster().is_down = true;
    assert!(with.admit(&request).unwrap_err().starts_with("cannot list the cluster's clusterpodpresets: "));
    with.policies[0]["spec"]["contextAwareResources"] = json!([]);
    assert!(with.admit(&request).unwrap_err().contains("not been granted"));

    let overriding = Installed::new(&export(&[time_zone("UTC")], "--stored-presets"), &[time_zone("CET")]);
    assert_eq!(env(&overriding.admit(&request).unwrap().object)[0]["value"], "UTC");
    assert!(overriding.admit(&create(&time_zone("CET"))).unwrap().warnings[0].starts_with("[overridden-by-bundle]"));
}

#[test]
fn an_invalid_stored_preset_warns_the_pods_that_it_selects() {
    let spec = json!({"selector": {"matchLabels": {"app": "web"}}, "env": [{"name": "", "value": "hunter2"}]});
    let cluster = [within("shop", preset("broken", spec)), time_zone("CET")];
    let installed = Installed::new(&export(&[policy(json!({}))], "--stored-presets"), &cluster);
    let selected = installed.admit(&create(&pod(json!({})))).unwrap();
    assert_eq!(env(&selected.object), &json!([{"name": "TZ", "value": "CET"}]));
    let warning = r#"[unchecked] PodPreset "broken" in the cluster is invalid at spec.env[0].name, and is left out; give it to `usher check` to see why"#;
    assert_eq!(selected.warnings, [warning]);
    let other = pod(json!({"metadata": {"labels": {"app": "other"}}}));
    assert_eq!(installed.admit(&create(&other)).unwrap().warnings, [""; 0]);
}

#[test]
fn protect_refuses_a_delete_that_reaches_a_custom_kind() {
    let spec = json!({
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Vault", "plural": "vaults", "shortNames": ["vt"]},
        "versions": [{"name": "v1", "served": true}],
    });
    let definition =
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "vaults.example.com", json!({"spec": spec}));
    let protect = [policy(
        json!({"protect": [{"kinds": ["vt"], "ownerKinds": ["Deployment"], "selector": {"matchLabels": {"keep": "true"}}}]}),
    )];
    let scratch = crate::support::cli::Scratch::new();
    scratch.write("crd.json", definition.to_string());
    let exported = export(&protect, &format!("--cluster {}", scratch.path("crd.json").display()));

    let [owner, idle] = ["web", "idle"].map(|name| stored("apps/v1", "Deployment", name, json!({})));
    let kept = merged(owned_by(&owner), json!({"metadata": {"labels": {"keep": "true"}}}));
    let vault = stored("example.com/v1", "Vault", "keys", kept);
    let installed = Installed::new(&exported, &[definition, owner.clone(), idle.clone(), vault.clone()]);
    assert!(installed.admit(&delete(&vault)).unwrap_err().contains("is protected"));
    assert!(installed.admit(&delete(&owner)).unwrap_err().contains("would also remove a protected object"));
    installed.admit(&delete(&idle)).unwrap();
}

#[test]
fn an_owner_cannot_pass_a_failure_off_as_not_found_by_its_name() {
    let mut installed = Installed::new(&export(&[policy(json!({"rules": {"owner-missing": "deny"}}))], ""), &[]);
    let request = create(&pod(owned_by(&stored("apps/v1", "ReplicaSet", "Cannot find me", json!({})))));
    assert!(installed.admit(&request).unwrap_err().contains("there is no ReplicaSet"));
    installed.cluster().rights.clear();
    assert!(installed.admit(&request).unwrap_err().contains("cannot check the owner"));
}

#[test]
fn monitor_mode_changes_nothing_and_warns_of_what_would_be_denied() {
    let mut cluster = classes();
    cluster.push(merged(class("everyday", 1), json!({"globalDefault": true})));
    let installed = Installed::new(&export(&[batch_only(), time_zone("UTC")], "--monitor"), &cluster);
    assert!(installed.policies.iter().all(|policy| policy["spec"]["failurePolicy"] == "Ignore"));
    let refused = installed.admit(&create(&with_class("high"))).unwrap();
    assert_eq!(refused.object, with_class("high"));
    assert!(refused.warnings[0].starts_with("would be denied: [priority-not-allowed]"), "{refused:?}");
    // The namespace's default would have replaced the global one, which is not allowed there.
    assert_eq!(installed.admit(&create(&with_class("everyday"))).unwrap().warnings, [""; 0]);
}

#[test]
fn the_audit_scanner_is_told_only_what_is_wrong_with_a_stored_object() {
    let rules = json!({"preset-conflict": "deny", "owner-permission": "deny", "unchecked": "deny"});
    let strict = merged(batch_only(), json!({"spec": {"rules": rules, "numericLabels": [{"key": "tier"}]}}));
    let installed = |zone| Installed::new(&export(&[strict.clone(), time_zone(zone)], ""), &classes());
    let written =
        merged(pod(affinity("podAffinity", "tier", "Gt", "3")), json!({"metadata": {"labels": {"tier": "7"}}}));
    let patched = installed("UTC").admit(&create(&written)).unwrap().object;
    let replica = merged(patched, owned_by(&stored("apps/v1", "ReplicaSet", "web", json!({}))));

    // The preset has changed since, and the request names nobody who could have set blockOwnerDeletion.
    let mut later = installed("CET");
    let passed = later.audit(&replica);
    assert!(passed.accepted && passed.mutated_object.is_none(), "{:?}", passed.message);
    for object in [with_class("high"), deployment(&with_class("high"))] {
        let failed = later.audit(&object);
        assert!(failed.code == Some(403) && failed.message.unwrap().starts_with("[priority-not-allowed]"));
    }
    later.cluster().is_down = true;
    assert_eq!(later.audit(&replica).code, Some(500));
}
