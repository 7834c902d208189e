//! The affinity annotation of pods, and the modes of CloudStack machines.

use serde_json::{Value, json};
use usher_core::Phase;

use crate::fixtures::*;

fn annotated(mode: &str, more: Value) -> Value {
    pod(merged(json!({"metadata": {"annotations": {"usher.dev/affinity": mode}}}), more))
}

fn anti_terms(pod: &Value) -> &Value {
    &pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED]
}

#[test]
fn the_term_follows_the_own_ones_and_leaves_out_per_pod_labels() {
    let own = json!({"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "db"}}});
    let labels = json!({"pod-template-hash": "1", "controller-revision-hash": "2", "apps.kubernetes.io/pod-index": "0", "version": "3"});
    let written = annotated(
        "anti",
        json!({"metadata": {"labels": labels}, "spec": {"affinity": {"podAntiAffinity": {REQUIRED: [own]}}}}),
    );
    let mut usher = Usher::new(&[]);
    let stored = usher.admit(&create(&written), Phase::Mutate);
    assert_eq!(
        anti_terms(&stored),
        &json!([own, {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "web"}}}])
    );

    let relabelled_by_a_later_webhook = merged(stored.clone(), json!({"metadata": {"labels": {"mesh": "on"}}}));
    assert_eq!(usher.review(&create(&relabelled_by_a_later_webhook), Phase::Mutate).patch, None);
    assert_eq!(usher.admit(&update(&stored, &merged(stored.clone(), written)), Phase::Mutate), stored);
}

#[test]
fn a_changed_mode_in_a_mutated_file_replaces_the_term() {
    let mut usher = Usher::new(&[]);
    let hard = usher.mutate(&annotated("anti", json!({})));
    let settings = json!({"usher.dev/affinity": "soft-anti", "usher.dev/affinity-weight": "7", "usher.dev/affinity-topology": "zone"});
    let soft = usher.mutate(&merged(hard, json!({"metadata": {"annotations": settings}})));
    let preferred = json!([{"weight": 7, "podAffinityTerm": {"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "web"}}}}]);
    assert_eq!(
        soft["spec"]["affinity"]["podAntiAffinity"],
        json!({REQUIRED: [], "preferredDuringSchedulingIgnoredDuringExecution": preferred})
    );
}

#[test]
fn the_pods_of_an_unlabelled_job_go_by_its_name() {
    let template = annotated("anti", json!({"metadata": {"labels": null}}));
    let template = merged(template, json!({"metadata": {"labels": null}}));
    let job = object("batch/v1", "Job", "sum", json!({"spec": {"template": template}}));
    let labels = json!({"batch.kubernetes.io/job-name": "sum", "job-name": "sum", "batch.kubernetes.io/job-completion-index": "3"});
    let mut usher = Usher::new(&[]);
    let live = usher.admit(&create(&merged(pod_of(&job), json!({"metadata": {"labels": labels}}))), Phase::Mutate);
    assert_eq!(anti_terms(&live)[0]["labelSelector"], json!({"matchLabels": {"batch.kubernetes.io/job-name": "sum"}}));
    let offline = usher.mutate(&job);
    assert_eq!(anti_terms(&offline["spec"]["template"])[0]["matchLabelKeys"], json!(["batch.kubernetes.io/job-name"]));
}

fn machine(version: &str, spec: Value) -> Value {
    object(&format!("infrastructure.cluster.x-k8s.io/{version}"), "CloudStackMachine", "worker", json!({"spec": spec}))
}

fn with_group(id: &str) -> Usher {
    Usher::new(&[policy(json!({"cloudstack": {"version": "4.19", "groups": {"soft-anti": id}}}))])
}

#[test]
fn a_soft_mode_becomes_the_group_of_the_policy_and_keeps_it() {
    for (version, field) in
        [("v1beta1", "affinitygroupids"), ("v1beta2", "affinityGroupIDs"), ("v1beta3", "affinityGroupIDs")]
    {
        let written = machine(version, json!({"affinity": "soft-anti"}));
        let stored = with_group("a").admit(&create(&written), Phase::Both);
        assert_eq!(stored["spec"], json!({field: ["a"]}));
        for again in [written.clone(), merged(stored.clone(), written)] {
            assert_eq!(with_group("b").admit(&update(&stored, &again), Phase::Both), stored);
        }
    }
}

#[test]
fn machine_mistakes_get_a_suggestion_or_the_valid_values() {
    let mut old = Usher::new(&[policy(json!({"cloudstack": {"version": "4.18.0.0"}}))]);
    let group = object(
        "infrastructure.cluster.x-k8s.io/v1beta3",
        "CloudStackAffinityGroup",
        "g",
        json!({"spec": {"type": "non-strict anti-affinity"}}),
    );
    assert_eq!(with_group("a").check(&group).findings[0].help, r#"did you mean "non-strict host anti-affinity"?"#);
    assert_eq!(old.check(&machine("v1beta3", json!({"affinity": "Anti"}))).findings[0].help, r#"did you mean "anti"?"#);
    assert_eq!(
        old.check(&machine("v1beta3", json!({"affinity": "soft-pro"}))).findings[0].help,
        "upgrade, or use one of: no, pro, anti"
    );
}

#[test]
fn slips_beside_a_mode_are_reported() {
    for key in ["usher.dev/afinity", "usher.dev/affinity-topology"] {
        assert_eq!(
            found(&Usher::new(&[]).check(&pod(json!({"metadata": {"annotations": {key: "anti"}}})))),
            ["Warn affinity-shorthand"]
        );
    }
    for (spec, expected) in [
        (json!({"afinity": "anti"}), "Warn field-misspelt"),
        (json!({"affinityGroupIds": []}), "Warn field-misspelt"),
        (json!({"affinityGroupIDs": "x"}), "Deny cloudstack-affinity"),
    ] {
        assert_eq!(found(&with_group("a").check(&machine("v1beta3", spec))), [expected]);
    }
}
