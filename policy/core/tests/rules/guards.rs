//! Guards that would be off without a word, and harm that usher sees coming.

use serde_json::{Value, json};
use usher_core::{Knowledge, Origin, Phase};

use crate::fixtures::*;

fn with_class(name: &str) -> Value {
    pod(json!({"spec": {"priorityClassName": name}}))
}

fn namespaces(entries: Value) -> Value {
    policy(json!({"priority": {"namespaces": entries}}))
}

fn by_tier() -> Usher {
    let entry = |tier, allowed| json!({"selector": {"matchLabels": {"tier": tier}}, "allowed": allowed});
    let entries = json!([entry("gold", json!(["high", "low"])), entry("iron", json!(["low"])), {"selector": {}, "allowed": ["low"]}]);
    Usher::new(&[class("top", 3), class("high", 2), class("low", 1), namespaces(entries)]).knowing(Knowledge::Partial)
}

#[test]
fn unknown_namespace_labels_matter_only_where_they_change_the_answer() {
    let mut usher = by_tier();
    assert_eq!(found(&usher.check(&with_class("top"))), ["Deny priority-not-allowed"]);
    assert_eq!(found(&usher.check(&with_class("high"))), ["Warn unchecked"]);
    assert_eq!(found(&usher.check(&with_class("low"))), [""; 0]);
}

#[test]
fn a_missing_namespace_is_said_once_for_an_object() {
    let selector = json!({"matchLabels": {"tier": "gold"}});
    let entries = json!([{"selector": selector, "allowed": ["normal", "high"], "default": "high"}]);
    let normal = merged(class("normal", 0), json!({"globalDefault": true}));
    let mut usher = Usher::new(&[normal, class("high", 1), namespaces(entries)]).knowing(Knowledge::Partial);
    assert_eq!(found(&usher.check(&pod(json!({})))), ["Warn unchecked"]);
}

#[test]
fn a_name_that_matches_nothing_draws_a_warning() {
    let slip = policy(json!({"priority": {"qos": [{"classes": ["critcal"], "allowed": ["Guaranteed"]}]}}));
    let verdict = Usher::new(&[class("critical", 1)]).check(&slip);
    assert_eq!(found(&verdict), ["Warn policy-unknown-name"]);
    assert_eq!(verdict.findings[0].help, r#"did you mean "critical"?"#);

    let listed = merged(slip, namespaces(json!([{"names": ["shop"], "allowed": ["critical", "tier-1"]}])));
    let mut uninformed = Usher::new(&[]).knowing(Knowledge::Partial);
    assert_eq!(found(&uninformed.check(&listed)), ["Warn policy-unknown-name"]);
    let numbered = json!({"priority": {"qos": [{"classes": ["tier-2"], "allowed": ["Guaranteed"]}]}});
    assert_eq!(found(&uninformed.check(&merged(listed, json!({"spec": numbered})))), [""; 0]);

    let mut usher = Usher::new(&[]).with(Origin::Cluster, &[object("v1", "Namespace", "monitoring", json!({}))]);
    let exemption = json!({"rules": ["priority-qos"], "namespaces": ["monitring"], "reason": "agents"});
    let names = policy(json!({"exemptions": [exemption], "protect": [{"kinds": ["Database.example.com"]}]}));
    assert_eq!(found(&usher.check(&names)), ["Warn policy-unknown-name"; 2]);
}

#[test]
fn a_shadowed_entry_draws_a_warning() {
    let by_labels = |labels| json!({"selector": {"matchLabels": labels}, "allowed": []});
    let by_name = json!({"names": ["shop"], "allowed": []});
    let shadowed = |entries: Value| found(&Usher::new(&[]).check(&namespaces(entries)));
    assert_eq!(shadowed(json!([by_name, by_name])), ["Warn policy-shadowed"]);
    assert_eq!(shadowed(json!([by_labels(json!({})), by_name])), ["Warn policy-shadowed"]);
    let (wide, narrow) = (by_labels(json!({"a": "1"})), by_labels(json!({"a": "1", "b": "2"})));
    assert_eq!(shadowed(json!([wide, narrow])), ["Warn policy-shadowed"]);
    assert_eq!(shadowed(json!([by_name, narrow, wide])), [""; 0]);
}

#[test]
fn a_label_written_through_the_status_is_checked_and_gets_its_prefixes() {
    let mut usher = Usher::new(&[policy(json!({"numericLabels": [{"key": "tier", "max": 5000}]}))]);
    let labelled = |tier| pod(json!({"metadata": {"labels": {"tier": tier}}}));
    let status = |old, new| merged(update(&labelled(old), &labelled(new)), json!({"subResource": "status"}));
    assert_eq!(found(&usher.review(&status("1", "9000"), Phase::Validate)), ["Deny numeric-label"]);
    assert!(usher.review(&status("9000", "9000"), Phase::Validate).allowed);
    assert_eq!(usher.admit(&status("1", "42"), Phase::Mutate)["metadata"]["labels"]["p1.numeric.usher.dev/tier"], "4");
}

#[test]
fn a_warning_holds_no_control_character() {
    let old = merged(class("old", 1), json!({"metadata": {"annotations": {"usher.dev/deprecated": "use\nnew\t"}}}));
    let warnings = Usher::new(&[old]).review(&create(&with_class("old")), Phase::Validate).warnings;
    assert!(warnings[0].ends_with(r"use\nnew\t"), "{warnings:?}");
}

#[test]
fn retiring_a_default_class_draws_a_warning() {
    let mut usher = Usher::new(&[class("batch", 1), namespaces(json!([{"names": ["shop"], "default": "batch"}]))]);
    let delete = json!({"operation": "DELETE", "oldObject": class("batch", 1)});
    assert_eq!(found(&usher.review(&delete, Phase::Validate)), ["Warn priority-class-in-use"]);
    let deprecated = merged(class("batch", 1), json!({"metadata": {"annotations": {"usher.dev/deprecated": "true"}}}));
    assert_eq!(
        found(&usher.review(&update(&class("batch", 1), &deprecated), Phase::Validate)),
        ["Warn priority-class-in-use"]
    );
}

#[test]
fn an_old_violator_is_told_that_its_pods_will_be_refused() {
    let old = deployment(&with_class("top"));
    let new = merged(old.clone(), json!({"spec": {"replicas": 7}}));
    let verdict = by_tier().review(&update(&old, &new), Phase::Validate);
    assert_eq!(found(&verdict), ["Warn priority-not-allowed"]);
    assert!(verdict.findings[0].message.starts_with("no new pod of this workload will be admitted"));
}

#[test]
fn a_default_class_is_not_blamed_on_a_field_that_nobody_wrote() {
    let priority = json!({"namespaces": [{"names": ["shop"], "default": "serving"}], "qos": [{"classes": ["serving"], "allowed": ["Guaranteed"]}]});
    let verdict = Usher::new(&[class("serving", 1), policy(json!({"priority": priority}))]).check(&pod(json!({})));
    assert_eq!(verdict.findings[0].path, "spec");
    assert!(verdict.findings[0].message.starts_with(r#"class "serving", the namespace's default, is for"#));
}

#[test]
fn the_class_of_a_pod_group_is_held_to_the_allow_list() {
    let class = json!({"priorityClassName": "top"});
    let nested = json!({"compositePodGroupTemplates": [{"podGroupTemplates": [class]}]});
    for (kind, spec) in [("PodGroup", class.clone()), ("Workload", nested)] {
        let group = object("scheduling.k8s.io/v1beta1", kind, "gang", json!({"spec": spec}));
        assert_eq!(found(&by_tier().check(&group)), ["Deny priority-not-allowed"]);
    }
}

#[test]
fn match_label_keys_draw_a_warning_where_the_server_drops_them() {
    let term = json!({"topologyKey": "zone", "labelSelector": {}, "matchLabelKeys": ["job"]});
    let anti = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}});
    let on = |version| {
        let info = object("usher.dev/v1alpha1", "ClusterInfo", "cluster", json!({"kubernetesVersion": version}));
        found(&Usher::new(&[]).with(Origin::Cluster, &[info]).check(&pod(json!({"spec": {"affinity": anti}}))))
    };
    assert_eq!(on("1.30"), ["Warn affinity-field-dropped"]);
    assert_eq!(on("1.31"), [""; 0]);
}
