//! Which of several objects with one name is in force.

use serde_json::{Value, json};
use usher_core::{Origin, Phase};

use crate::fixtures::*;
use crate::recorded::bytes;

fn zone(value: &str) -> Value {
    preset("zone", json!({"env": [{"name": "TZ", "value": value}]}))
}

fn zone_of(usher: &mut Usher) -> Value {
    usher.mutate(&pod(json!({})))["spec"]["containers"][0]["env"][0]["value"].clone()
}

#[test]
fn a_later_call_replaces_a_bundle_object_and_one_call_may_not_hold_two() {
    let mut usher = Usher::new(&[zone("UTC")]).with(Origin::Bundle, &[zone("CET")]);
    assert_eq!(zone_of(&mut usher), "CET");
    let reports = usher.engine.load(Origin::Bundle, "shop", &bytes(&[zone("EST"), zone("PST")]));
    assert_eq!(reports.iter().map(|report| (report.index, report.refused())).collect::<Vec<_>>(), [(1, true)]);
}

#[test]
fn a_refused_object_is_not_remembered() {
    let mut usher = Usher::new(&[]);
    assert!(usher.engine.load(Origin::Bundle, "shop", &bytes(&[preset("zone", json!({}))]))[0].refused());
    assert_eq!(zone_of(&mut usher.with(Origin::Bundle, &[zone("UTC")])), "UTC");
}

#[test]
fn an_object_that_the_bundle_overrides_is_told_so() {
    let strict = |rule: &str| policy(json!({"rules": {rule: "deny"}}));
    for (bundled, other) in [(strict("owner-missing"), strict("owner-cycle")), (zone("UTC"), zone("CET"))] {
        let mut usher = Usher::new(std::slice::from_ref(&bundled));
        assert_eq!(found(&usher.review(&create(&other), Phase::Validate)), ["Warn overridden-by-bundle"]);
        assert_eq!(found(&usher.review(&create(&bundled), Phase::Validate)), [""; 0]);
        assert_eq!(found(&usher.check(&other)), [""; 0]);
        assert_eq!(
            usher.engine.load(Origin::Cluster, "shop", &bytes(&[other]))[0].findings[0].rule,
            "overridden-by-bundle"
        );
    }
}

#[test]
fn a_namespace_or_a_class_that_the_bundle_hides_is_named() {
    let shop = |labels| object("v1", "Namespace", "shop", json!({"metadata": {"labels": labels}}));
    let as_stored = shop(json!({"kubernetes.io/metadata.name": "shop", "a": "1"}));
    let labelled_class = merged(class("high", 9), json!({"metadata": {"labels": {"a": "1"}}}));
    let deprecated =
        |advice| merged(class("high", 9), json!({"metadata": {"annotations": {"usher.dev/deprecated": advice}}}));
    for (bundled, same, other) in [
        (shop(json!({"a": "1"})), as_stored.clone(), shop(json!({"a": "1", "b": "2"}))),
        (shop(json!({"a": "1"})), as_stored, shop(json!({"a": "2"}))),
        (class("high", 9), labelled_class, class("high", 8)),
        (class("high", 9), deprecated("false"), deprecated("use low")),
    ] {
        let mut usher = Usher::new(&[bundled]);
        let mut load = |stored| usher.engine.load(Origin::Cluster, "shop", &bytes(&[stored]));
        assert!(load(same).is_empty());
        let reports = load(other);
        assert_eq!((&*reports[0].findings[0].rule, reports[0].refused()), ("overridden-by-bundle", false));
    }
}
