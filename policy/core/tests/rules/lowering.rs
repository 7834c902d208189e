//! Gt and Lt in pod affinity.

use fastrand::Rng;
use serde_json::{Value, json};
use usher_core::Phase;

use crate::fixtures::*;
use crate::recorded::list;

fn declaring(key: &str, max: Option<i64>) -> Usher {
    Usher::new(&[policy(json!({"numericLabels": [{"key": key, "max": max}]}))])
}

fn comparing(key: &str, comparisons: &[(&str, &str)]) -> Value {
    let expressions: Value = comparisons
        .iter()
        .map(|(operator, bound)| json!({"key": key, "operator": operator, "values": [bound]}))
        .collect();
    let term = json!({"topologyKey": "zone", "labelSelector": {"matchExpressions": expressions}});
    pod(json!({"spec": {"affinity": {"podAffinity": {REQUIRED: [term]}}}}))
}

fn expressions(pod: &Value) -> &Value {
    &pod["spec"]["affinity"]["podAffinity"][REQUIRED][0]["labelSelector"]["matchExpressions"]
}

/// The scheduler's reading of stock operators, written apart from the engine under test.
fn scheduler_matches(expressions: &Value, labels: &Value) -> bool {
    list(expressions).iter().all(|expression| {
        let (value, values) = (labels.get(expression["key"].as_str().unwrap()), list(&expression["values"]));
        match (expression["operator"].as_str().unwrap(), values.is_empty()) {
            ("In", false) => value.is_some_and(|value| values.contains(value)),
            ("NotIn", false) => value.is_none_or(|value| !values.contains(value)),
            ("Exists", true) => value.is_some(),
            ("DoesNotExist", true) => value.is_none(),
            _ => panic!("the API server refuses {expression}"),
        }
    })
}

fn near(random: &mut Rng, anchors: &[i64]) -> i64 {
    let anchor = match random.u8(..4) {
        0 => 10_i64.pow(random.u32(..19)),
        1 => random.i64(0..=i64::MAX) >> random.u32(..63),
        _ => anchors[random.usize(..anchors.len())],
    };
    let step = 10_i64.pow(if random.bool() { 0 } else { random.u32(..19) });
    anchor.saturating_add(step * random.i64(-2..=2))
}

#[test]
fn the_lowered_selector_matches_exactly_when_the_numeric_one_does() {
    let longest = format!("{}/{}", ["a".repeat(60).as_str(); 4].join(".") + ".example12", "k".repeat(63));
    let mut random = Rng::with_seed(4);
    let (mut matched, mut missed) = (0, 0);
    for _ in 0..600 {
        let key = if random.bool() { "tier" } else { &longest };
        let max = random
            .choice([
                None,
                None,
                Some(0),
                Some(9),
                Some(1000),
                Some(1001),
                Some(9999),
                Some(10_000),
                Some(i64::MAX - 1),
            ])
            .unwrap();
        let top = max.unwrap_or(i64::MAX);
        let middle = random.i64(0..=top);
        let bounds = [(); 2].map(|()| near(&mut random, &[0, top, middle, i64::MIN, i64::MAX]));
        let texts = bounds.map(|bound| bound.to_string());
        let both = [("Gt", &*texts[0]), ("Lt", &*texts[1])];
        let comparisons = random.choice([&both[..1], &both[1..], &both[..]]).unwrap();
        let mut usher = declaring(key, max);
        let lowered = usher.mutate(&comparing(key, comparisons));
        assert!(
            list(expressions(&lowered)).iter().map(|item| list(&item["values"]).len()).sum::<usize>()
                <= if top > 1000 { 400 } else { 2002 }
        );
        for _ in 0..12 {
            let number = near(&mut random, &[bounds[0], bounds[1], top, middle]).saturating_abs();
            let spellings = [
                None,
                Some("gold".into()),
                Some(format!("0{number}")),
                Some(format!("{number}0")),
                Some(format!("{number}.5")),
            ];
            let label = if random.bool() { Some(number.to_string()) } else { random.choice(spellings).unwrap() };
            let peer = pod(json!({"metadata": {"labels": {key: label}}}));
            let integer = label.as_ref().and_then(|text| text.parse::<i64>().ok());
            let fits = integer.is_none_or(|value| value <= top && (top > 1000 || Some(value.to_string()) == label));
            assert_eq!(usher.check(&peer).allowed, fits, "{label:?} under {max:?}");
            if fits {
                let holds = |&(operator, _): &(&str, &str)| {
                    integer.is_some_and(|value| if operator == "Gt" { value > bounds[0] } else { value < bounds[1] })
                };
                let expected = comparisons.iter().all(holds);
                let labels = &usher.mutate(&peer)["metadata"]["labels"];
                assert_eq!(
                    scheduler_matches(expressions(&lowered), labels),
                    expected,
                    "{comparisons:?} on {label:?} under {max:?}"
                );
                *(if expected { &mut matched } else { &mut missed }) += 1;
            }
        }
    }
    assert!(matched > 500 && missed > 500, "{matched} matched, {missed} missed");
}

#[test]
fn bad_bounds_and_undeclared_keys_are_denied() {
    for bound in ["five", "1.5", "", "9223372036854775808", "0x10"] {
        assert_eq!(
            found(&declaring("tier", Some(9)).check(&comparing("tier", &[("Gt", bound)]))),
            ["Deny numeric-bound"],
            "{bound}"
        );
    }
    let verdict = Usher::new(&[]).review(&create(&comparing("tier", &[("Gt", "3")])), Phase::Mutate);
    assert_eq!(verdict.findings[0].help, "add to the spec of a Policy: numericLabels: [{key: tier, max: 100}]");
    assert!(!verdict.allowed);
}

#[test]
fn applying_a_file_again_changes_nothing_even_under_another_policy() {
    let written = merged(comparing("tier", &[("Gt", "3")]), json!({"metadata": {"labels": {"tier": "2"}}}));
    for file in [written.clone(), deployment(&written)] {
        let stored = declaring("tier", Some(9)).admit(&create(&file), Phase::Mutate);
        for mut later in
            [declaring("tier", Some(9)), declaring("tier", Some(20)), declaring("tier", None), Usher::new(&[])]
        {
            let applied = merged(stored.clone(), file.clone());
            assert_eq!(later.admit(&update(&stored, &applied), Phase::Mutate), stored);
            assert_eq!(later.review(&update(&stored, &stored), Phase::Mutate).patch, None);
        }
    }
}

#[test]
fn an_edited_bound_takes_effect_and_a_removed_term_stays_removed() {
    let mut usher = declaring("tier", Some(9));
    let stored = usher.admit(&create(&deployment(&comparing("tier", &[("Gt", "3")]))), Phase::Mutate);
    let edited = usher.admit(
        &update(&stored, &merged(stored.clone(), deployment(&comparing("tier", &[("Gt", "7")])))),
        Phase::Mutate,
    );
    assert_eq!(
        expressions(&edited["spec"]["template"]),
        &json!([{"key": "tier", "operator": "In", "values": ["8", "9"]}])
    );

    let by_hand = merged(stored.clone(), deployment(&comparing("tier", &[("In", "1")])));
    assert_eq!(expressions(&usher.admit(&create(&pod_of(&by_hand)), Phase::Mutate))[0]["values"], json!(["1"]));
}

#[test]
fn a_raised_max_reaches_new_pods_without_touching_templates() {
    let stored =
        declaring("tier", Some(9)).admit(&create(&deployment(&comparing("tier", &[("Gt", "8")]))), Phase::Mutate);
    let mut raised = declaring("tier", Some(11));
    assert_eq!(
        raised.review(&create(&merged(stored.clone(), json!({"kind": "ReplicaSet"}))), Phase::Mutate).patch,
        None
    );
    assert_eq!(
        expressions(&raised.admit(&create(&pod_of(&stored)), Phase::Mutate))[0]["values"],
        json!(["9", "10", "11"])
    );

    let running = merged(pod_of(&stored), json!({"metadata": {"uid": "1", "resourceVersion": "1"}}));
    assert_eq!(found(&raised.check(&running)), ["Warn numeric-stale"]);
}

#[test]
fn usher_owns_the_derived_labels() {
    let mut usher = declaring("tier", Some(9999));
    let forged = pod(json!({"metadata": {"labels": {"p0.numeric.usher.dev/tier": "9000"}}}));
    assert_eq!(usher.admit(&create(&forged), Phase::Mutate), pod(json!({})));

    let stored = usher.admit(&create(&pod(json!({"metadata": {"labels": {"tier": "2456"}}}))), Phase::Mutate);
    let relabelled = usher.admit(
        &update(&stored, &merged(stored.clone(), json!({"metadata": {"labels": {"tier": "31"}}}))),
        Phase::Mutate,
    );
    assert!(
        usher.selects(
            "p0.numeric.usher.dev/tier=31,p1.numeric.usher.dev/tier=3,p3.numeric.usher.dev/tier=0",
            &relabelled
        )
    );
}

#[test]
fn lowering_stops_at_a_hundred_thousand_values() {
    let check = |terms: usize| declaring("tier", Some(1000)).check(&comparing("tier", &vec![("Gt", "0"); terms]));
    assert!(check(100).allowed);
    let too_many = check(101);
    assert_eq!(too_many.findings[0].message, "Gt and Lt would expand to more than 100000 values");
    assert_eq!((too_many.allowed, too_many.patch), (false, None));
}
