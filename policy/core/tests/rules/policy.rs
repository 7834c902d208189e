//! The Policy: reading it, combining several, exemptions, and never locking anyone out.

use serde_json::{Value, json};
use usher_core::{Answer, Fact, Knowledge, Origin, Outcome, Phase, Question};

use crate::fixtures::*;
use crate::recorded::bytes;

const DENIED: [&str; 1] = ["Deny priority-not-allowed"];

fn guard(more: Value) -> Value {
    policy(merged(json!({"priority": {"namespaces": [{"names": ["shop"], "allowed": ["low", "mid"]}]}}), more))
}

fn usher(policies: &[Value]) -> Usher {
    Usher::new(&[class("low", 1), class("mid", 5), class("high", 9)]).with(Origin::Bundle, policies)
}

fn with_class(name: &str) -> Value {
    pod(json!({"spec": {"priorityClassName": name}}))
}

fn refusal(policies: &[Value]) -> String {
    let reports = Usher::new(&[]).engine.load(Origin::Bundle, "shop", &bytes(policies));
    reports.first().map(|report| report.findings[0].line()).unwrap_or_default()
}

#[test]
fn slips_are_refused_with_a_suggestion() {
    let table = [
        (json!({"priorty": {}}), r#"[policy-invalid] spec.priorty: unknown field "priorty"; did you mean "priority"?"#),
        (
            json!({"rules": {"priority-qso": "deny"}}),
            r#"[policy-invalid] spec.rules.priority-qso: there is no rule "priority-qso"; did you mean "priority-qos"?"#,
        ),
        (
            json!({"rules": {"priority-qos": "Deny"}}),
            r#"[policy-invalid] spec.rules.priority-qos: "Deny" is not a level; did you mean "deny"?"#,
        ),
    ];
    for (spec, expected) in table {
        assert_eq!(refusal(&[policy(spec)]), expected);
    }
    assert!(refusal(&[policy(json!({"rules": {"selector-invalid": "ignore"}}))]).contains("no Policy can change it"));
}

#[test]
fn a_tenant_cannot_exempt_itself() {
    let exemption = |scope: Value| json!({"exemptions": [merged(json!({"rules": ["priority-not-allowed"], "reason": "agents"}), scope)]});
    let by_label = json!({"selector": {"matchLabels": {"app": "web"}}});
    assert!(refusal(&[guard(exemption(by_label.clone()))]).contains("a selector needs namespaces too"));

    let mut elsewhere = usher(&[guard(exemption(merged(by_label, json!({"namespaces": ["monitoring"]}))))]);
    assert_eq!(found(&elsewhere.check(&with_class("high"))), DENIED);
    let opted_out = merged(
        with_class("high"),
        json!({"metadata": {"annotations": {"podpreset.admission.kubernetes.io/exclude": "true"}}}),
    );
    assert_eq!(found(&elsewhere.check(&opted_out)), DENIED);

    let mut by_group = usher(&[guard(exemption(json!({"groups": ["tenants"]})))]);
    let own_pod = by_group.review(&create(&with_class("high")), Phase::Validate);
    assert_eq!(own_pod.audit_annotations, [("exempted".into(), "priority-not-allowed (agents)".into())]);
    assert!(own_pod.allowed);
    assert_eq!(found(&by_group.review(&create(&deployment(&with_class("high"))), Phase::Validate)), DENIED);
}

#[test]
fn several_policies_give_the_stricter_result() {
    let narrower =
        named("b", policy(json!({"priority": {"namespaces": [{"selector": {}, "allowed": ["low", "high"]}]}})));
    let verdict = usher(&[guard(json!({})), narrower]).check(&with_class("mid"));
    assert_eq!((found(&verdict), &*verdict.findings[0].help), (DENIED.map(String::from).into(), "use one of: low"));

    let exemptions = json!([{"rules": ["priority-not-allowed"], "namespaces": ["shop"], "reason": "mine"}]);
    let looser = named("b", policy(json!({"rules": {"priority-not-allowed": "ignore"}, "exemptions": exemptions})));
    assert_eq!(found(&usher(&[guard(json!({})), looser]).check(&with_class("high"))), DENIED);
}

#[test]
fn two_values_for_one_setting_are_an_error() {
    let settings = [
        |value: u8| json!({"priority": {"namespaces": [{"names": ["shop"], "default": format!("class-{value}")}]}}),
        |value: u8| json!({"numericLabels": [{"key": "tier", "max": value}]}),
        |value: u8| json!({"cloudstack": {"version": format!("4.{value}")}}),
    ];
    for setting in settings {
        assert_eq!(refusal(&[policy(setting(1)), named("b", policy(setting(1)))]), "");
        assert!(refusal(&[policy(setting(1)), named("b", policy(setting(2)))]).contains(r#"Policy "platform" gives"#));
    }
}

#[test]
fn the_namespace_default_replaces_the_global_one_with_all_three_fields() {
    let global = merged(class("global", 3), json!({"globalDefault": true}));
    let calm = merged(class("calm", 2), json!({"preemptionPolicy": "Never"}));
    let mut usher = Usher::new(&[
        global,
        calm,
        policy(json!({"priority": {"namespaces": [{"names": ["shop"], "default": "calm"}]}})),
    ]);
    let as_the_webhook_sees_it = pod(
        json!({"spec": {"priorityClassName": "global", "priority": 3, "preemptionPolicy": "PreemptLowerPriority"}}),
    );
    let expected = pod(json!({"spec": {"priorityClassName": "calm", "priority": 2, "preemptionPolicy": "Never"}}));
    assert_eq!(usher.admit(&create(&as_the_webhook_sees_it), Phase::Mutate), expected);
    assert_eq!(usher.admit(&create(&pod(json!({}))), Phase::Both), expected);
    assert_eq!(usher.mutate(&as_the_webhook_sees_it), with_class("calm"));
}

#[test]
fn an_old_violation_stays_updatable_and_a_new_one_does_not() {
    let mut usher = usher(&[guard(json!({}))]);
    let old = merged(deployment(&with_class("high")), json!({"metadata": {"finalizers": ["example.com/hold"]}}));
    for change in [json!({"spec": {"replicas": 9}}), json!({"metadata": {"finalizers": []}})] {
        assert_eq!(
            found(&usher.review(&update(&old, &merged(old.clone(), change)), Phase::Validate)),
            ["Warn priority-not-allowed"]
        );
    }
    let worse = deployment(&with_class("system-node-critical"));
    assert_eq!(found(&usher.review(&update(&old, &worse), Phase::Validate)), DENIED);
}

#[test]
fn a_deny_rule_that_cannot_be_checked_in_a_cluster_denies_and_says_to_retry() {
    let by_label = policy(
        json!({"priority": {"namespaces": [{"selector": {"matchLabels": {"tier": "gold"}}, "allowed": ["high"]}]}}),
    );
    let request = create(&with_class("high"));
    assert_eq!(
        found(&usher(std::slice::from_ref(&by_label)).knowing(Knowledge::Partial).review(&request, Phase::Both)),
        ["Warn unchecked"]
    );

    let mut live = usher(&[by_label]).knowing(Knowledge::Live);
    let Outcome::Asks(questions) = live.outcome(&request, Phase::Validate) else { panic!("it must ask first") };
    let [question @ Question::Get(get)] = &questions[..] else { panic!("{questions:?}") };
    assert_eq!((&*get.collection.plural, &*get.name), ("namespaces", "shop"));
    live.options.facts = vec![Fact { question: question.clone(), answer: Answer::Unknown("timed out".into()) }];
    let verdict = live.review(&request, Phase::Validate);
    assert!(found(&verdict) == DENIED && verdict.findings[0].help.starts_with("retry"));
    live.options.facts[0].answer =
        Answer::Found(br#"{"metadata": {"name": "shop", "labels": {"tier": "gold"}}}"#.into());
    assert!(live.review(&request, Phase::Validate).allowed);
}

#[test]
fn qos_is_computed_as_kubernetes_computes_it() {
    let full = json!({"limits": {"cpu": "1", "memory": "1Gi"}});
    let containers = |resources: &Value| json!([{"name": "c", "resources": resources}]);
    let table = [
        (json!({"containers": containers(&full)}), "Guaranteed"),
        (json!({"containers": containers(&merged(full.clone(), json!({"requests": {"cpu": "1000m"}})))}), "Guaranteed"),
        (json!({"containers": containers(&merged(full.clone(), json!({"requests": {"cpu": "0"}})))}), "Burstable"),
        (json!({"containers": containers(&full), "initContainers": containers(&json!({}))}), "Burstable"),
        (json!({"containers": containers(&json!({"requests": {"cpu": 0, "example.com/gpu": 1}}))}), "BestEffort"),
        (json!({"resources": full}), "Guaranteed"),
        (json!({"resources": full, "containers": containers(&json!({"requests": {"cpu": "1m"}}))}), "Burstable"),
    ];
    for (spec, expected) in table {
        let allows = |qos: &&str| {
            let rule = policy(json!({"priority": {"qos": [{"classes": ["high"], "allowed": [qos]}]}}));
            usher(&[rule]).check(&merged(with_class("high"), json!({"spec": spec}))).allowed
        };
        assert_eq!(
            ["Guaranteed", "Burstable", "BestEffort"].into_iter().filter(allows).collect::<Vec<_>>(),
            [expected],
            "{spec}"
        );
    }
}

#[test]
fn an_exemption_holds_against_a_policy_that_does_not_object() {
    let exemptions =
        json!({"exemptions": [{"rules": ["priority-not-allowed"], "namespaces": ["shop"], "reason": "mine"}]});
    let other =
        |allowed| named("b", policy(json!({"priority": {"namespaces": [{"names": ["shop"], "allowed": [allowed]}]}})));
    assert!(usher(&[guard(exemptions.clone()), other("high")]).check(&with_class("high")).allowed);
    assert_eq!(found(&usher(&[guard(exemptions), other("low")]).check(&with_class("high"))), DENIED);
}

#[test]
fn neither_a_default_of_another_policy_nor_one_among_the_manifests_opens_a_closed_namespace() {
    let in_lab = within("lab", pod(json!({})));
    let defaulting = named("b", policy(json!({"priority": {"namespaces": [{"names": ["lab"], "default": "high"}]}})));
    assert_eq!(found(&usher(&[guard(json!({})), defaulting]).check(&in_lab)), DENIED);
    let mine = [merged(class("mine", 999), json!({"globalDefault": true}))];
    assert_eq!(found(&usher(&[guard(json!({}))]).with(Origin::Manifest, &mine).check(&in_lab)), DENIED);
    assert!(usher(&[guard(json!({}))]).with(Origin::Cluster, &mine).check(&in_lab).allowed);
}
