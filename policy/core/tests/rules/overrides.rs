//! Overrides, exemptions that select namespaces or expire, and what an audit makes of them.

use serde_json::{Value, json};
use usher_core::{Engine, Knowledge, Level, Origin};

use crate::fixtures::*;
use crate::recorded::bytes;

fn strict(more: Value) -> Value {
    policy(merged(json!({"priority": {"namespaces": [{"selector": {}, "allowed": []}]}}), more))
}

fn judged(usher: &mut Usher) -> Vec<String> {
    found(&usher.check(&pod(json!({"spec": {"priorityClassName": "high"}}))))
}

fn under(policies: &[Value]) -> Usher {
    Usher::new(&[policies, &[class("high", 9)]].concat())
}

fn at(usher: Usher, now: &str) -> Usher {
    usher.with(Origin::Cluster, &[object("usher.dev/v1alpha1", "Clock", "host", json!({"now": now}))])
}

fn expiring(expires: &str) -> Value {
    strict(
        json!({"exemptions": [{"rules": ["priority-not-allowed"], "namespaces": ["shop"], "reason": "moving", "expires": expires}]}),
    )
}

#[test]
fn the_first_override_that_matches_applies() {
    let entry = |name: &str, rules: Value| json!({"names": [name], "rules": rules});
    for (overrides, expected) in [
        (json!([entry("shop", json!({"priority-not-allowed": "warn"}))]), &["Warn priority-not-allowed"][..]),
        (json!([entry("lab", json!({"*": "ignore"}))]), &["Deny priority-not-allowed"]),
        (json!([entry("shop", json!({"*": "ignore"}))]), &[]),
        (
            json!([entry("shop", json!({"*": "ignore", "priority-not-allowed": "warn"}))]),
            &["Warn priority-not-allowed"],
        ),
        (
            json!([entry("shop", json!({"priority-qos": "warn"})), entry("shop", json!({"*": "ignore"}))]),
            &["Deny priority-not-allowed"],
        ),
    ] {
        assert_eq!(judged(&mut under(&[strict(json!({"overrides": overrides}))])), expected, "{overrides}");
    }
}

#[test]
fn an_override_can_enforce_a_rule_in_one_namespace_first() {
    let spec = json!({"rules": {"priority-not-allowed": "ignore"}, "overrides": [{"names": ["shop"], "rules": {"priority-not-allowed": "deny"}}]});
    assert_eq!(judged(&mut under(&[strict(spec)])), ["Deny priority-not-allowed"]);
}

#[test]
fn an_override_reaches_neither_another_policy_nor_a_stock_rule() {
    let lenient = merged(
        policy(json!({"overrides": [{"selector": {}, "rules": {"*": "ignore"}}]})),
        json!({"metadata": {"name": "lenient"}}),
    );
    let mut usher = under(&[strict(json!({})), lenient]);
    assert_eq!(judged(&mut usher), ["Deny priority-not-allowed"]);
    assert!(
        found(&usher.check(&pod(json!({"spec": {"priorityClassName": "absent"}}))))
            .contains(&"Deny priority-class-unknown".into())
    );
}

#[test]
fn a_namespace_under_review_cannot_claim_leniency_by_its_labels() {
    let (selector, namespace) = (
        json!({"matchLabels": {"stage": "dev"}}),
        [object("v1", "Namespace", "shop", json!({"metadata": {"labels": {"stage": "dev"}}}))],
    );
    for leniency in [
        json!({"overrides": [{"selector": selector, "rules": {"*": "ignore"}}]}),
        json!({"exemptions": [{"rules": ["priority-not-allowed"], "namespaceSelector": selector, "reason": "trials"}]}),
    ] {
        let usher = || under(&[strict(leniency.clone())]);
        assert_eq!(judged(&mut usher().with(Origin::Cluster, &namespace)), [""; 0]);
        assert_eq!(judged(&mut usher().with(Origin::Manifest, &namespace)), ["Deny priority-not-allowed"]);
        assert_eq!(judged(&mut usher().knowing(Knowledge::Partial)), ["Deny priority-not-allowed", "Warn unchecked"]);
    }
}

#[test]
fn an_exemption_warns_for_its_last_two_weeks_and_then_ends() {
    let ended = &["Deny priority-not-allowed", "Warn exemption-expiring"][..];
    for expires in ["2031-03-01", "2031-03-01T00:00:00Z", "2031-03-01t01:00:00+01:00", "2031-03-01 00:00:00.0z"] {
        for (now, expected) in
            [("2031-02-14T23:59:59Z", &[][..]), ("2031-02-15", &["Warn exemption-expiring"]), ("2031-03-01", ended)]
        {
            assert_eq!(judged(&mut at(under(&[expiring(expires)]), now)), expected, "{expires} at {now}");
        }
        assert_eq!(judged(&mut under(&[expiring(expires)])), ended, "without the time");
    }
}

#[test]
fn an_ambiguous_date_is_refused() {
    for expires in ["01/03/2031", "2031-03-01T00:00:00", "2031-02-30", "soon", ""] {
        let reports = Usher::new(&[]).engine.load(Origin::Bundle, "", &bytes(&[expiring(expires)]));
        assert!(reports[0].refused() && reports[0].findings[0].path.ends_with("expires"), "{expires}");
    }
}

#[test]
fn what_is_in_force_names_the_policy() {
    let spec = json!({
        "priority": {"namespaces": [{"names": ["shop"], "allowed": ["high"], "default": "high"}]},
        "overrides": [{"names": ["shop"], "rules": {"priority-not-allowed": "warn"}}],
    });
    let in_force = under(&[policy(spec)]).engine.in_force("shop", true).unwrap();
    let rule = in_force.rules.iter().find(|rule| rule.id == "priority-not-allowed").unwrap();
    assert_eq!((rule.level, rule.policy.is_some()), (Level::Warn, true));
    let overridden = |note: &&String| note.starts_with("an override") && note.contains("priority-not-allowed");
    assert_eq!(in_force.notes.iter().filter(overridden).count(), 1);
    assert!(in_force.notes.iter().all(|note| !note.contains("priority-default")));
    assert_eq!((in_force.classes, in_force.default_class), (Some(vec!["high".into()]), Some("high".into())));
}

#[test]
fn the_system_classes_are_in_force_in_kube_system_alone() {
    let mut usher = under(&[policy(json!({"priority": {"namespaces": [{"names": ["shop"], "allowed": ["high"]}]}}))]);
    let mut classes = |namespace| usher.engine.in_force(namespace, true).unwrap().classes.unwrap();
    assert_eq!(classes("kube-system"), ["system-cluster-critical", "system-node-critical"]);
    assert_eq!(classes("shop"), ["high"]);
}

#[test]
fn a_rule_that_a_field_turns_to_deny_says_so_first() {
    let every_field = json!({
        "priority": {
            "namespaces": [{"names": ["shop"], "allowed": ["high"], "default": "high"}],
            "qos": [{"classes": ["high"], "allowed": ["Guaranteed"]}],
        },
        "numericLabels": [{"key": "tier"}],
        "cloudstack": {"version": "4.18.1"},
        "protect": [{"kinds": ["PersistentVolumeClaim"], "selector": {}}],
        "requiredPresets": ["pool"],
    });
    let in_force = under(&[policy(every_field)]).engine.in_force("shop", true).unwrap();
    for rule in Engine::rules().iter().filter(|rule| rule.configurable) {
        let denies = in_force.rules.iter().any(|found| found.id == rule.id && found.level == Level::Deny);
        assert_eq!(rule.explanation.starts_with("This rule denies as soon as"), denies, "{}", rule.id);
    }
}

fn proxy(value: &str) -> Value {
    let spec = json!({"selector": {}, "env": [{"name": "PROXY", "value": value}], "pod": {"spec": {"nodeSelector": {"pool": value}}}});
    object("usher.dev/v1alpha1", "ClusterPodPreset", "proxy", json!({"spec": spec}))
}

fn stored(pod: Value) -> Value {
    merged(pod, json!({"metadata": {"uid": "u", "resourceVersion": "1"}}))
}

#[test]
fn a_stored_pod_is_judged_without_what_usher_gave_it() {
    let (mut old, mut new) = (Usher::new(&[proxy("a")]), Usher::new(&[proxy("b")]));
    let running = stored(old.mutate(&pod(json!({}))));
    let before = old.engine.next_pods(running.to_string().as_bytes(), "shop", true).unwrap().unwrap().remove(0);
    let after = new.engine.next_pods(before.written.as_bytes(), "shop", true).unwrap().unwrap().remove(0);
    assert_eq!((after.findings, after.admitted), (vec![], before.admitted.replace(r#""a""#, r#""b""#)));
}

#[test]
fn what_a_namespace_gets_comes_with_a_note_if_it_is_missing_or_its_labels_are_unknown() {
    let spec = json!({"namespaceSelector": {"matchLabels": {"tier": "prod"}}, "env": [{"name": "TZ"}]});
    let by_label = object("usher.dev/v1alpha1", "ClusterPodPreset", "tz", json!({"spec": spec}));
    let mut usher = Usher::new(&[by_label]).with(Origin::Cluster, &[object("v1", "Namespace", "shop", json!({}))]);
    let mut notes = |namespace, complete| usher.engine.in_force(namespace, complete).unwrap().notes.concat();
    assert_eq!([notes("shop", true), notes("shop", false)], ["", ""]);
    assert!(notes("shpo", true).contains(r#"namespace "shpo" does not exist"#));
    assert!(notes("shpo", false).contains("depends on the labels"));
}

#[test]
fn a_running_pod_does_not_conflict_with_its_presets_old_values() {
    let patched = Usher::new(&[proxy("a")]).mutate(&pod(json!({})));
    let mut changed = Usher::new(&[proxy("b")]);
    assert_eq!(found(&changed.check(&stored(patched.clone()))), ["Warn preset-stale"]);
    // Applied as it is, this manifest would lose the preset.
    assert_eq!(found(&changed.check(&patched)), ["Warn preset-conflict"]);
}

#[test]
fn a_running_pod_is_stale_if_its_preset_changed_or_is_new() {
    let mut usher = Usher::new(&[proxy("a")]);
    let current = stored(usher.mutate(&pod(json!({}))));
    assert_eq!(usher.check(&current).findings, []);
    let stale = |usher: &mut Usher, pod: &Value| {
        usher.check(pod).findings.into_iter().find(|found| found.rule == "preset-stale").unwrap()
    };
    assert!(stale(&mut Usher::new(&[proxy("b")]), &current).message.contains("has changed"));
    let owner =
        json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-abc", "uid": "rs", "controller": true});
    let earlier = stale(
        &mut usher,
        &stored(pod(json!({"metadata": {"labels": {"pod-template-hash": "abc"}, "ownerReferences": [owner]}}))),
    );
    assert!(
        earlier.message.contains("now selects") && earlier.help.contains("rollout restart deployment/web -n shop"),
        "{earlier:?}"
    );
}
