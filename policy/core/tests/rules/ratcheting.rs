//! An update that leaves an old violation as it was only warns.

use serde_json::{Value, json};
use usher_core::Phase;

use crate::fixtures::*;

fn owned_by(uids: &[&str]) -> Value {
    let reference = |uid| json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": uid});
    object(
        "v1",
        "ConfigMap",
        "a",
        json!({"metadata": {"ownerReferences": uids.iter().map(reference).collect::<Value>()}}),
    )
}

/// The two findings have the same message.
#[test]
fn a_violation_is_told_by_its_value_and_not_by_its_words() {
    let mut usher = Usher::new(&[policy(json!({"rules": {"owner-missing": "deny"}}))]);
    let verdict = usher.review(&update(&owned_by(&["old"]), &owned_by(&["old", "new"])), Phase::Both);
    assert_eq!(found(&verdict), ["Deny owner-missing"]);
}

#[test]
fn a_violation_stays_the_same_when_its_entry_moves() {
    let bundle = [
        policy(json!({"rules": {"preset-conflict": "deny"}})),
        preset("zone", json!({"env": [{"name": "TZ", "value": "UTC"}]})),
    ];
    let with_env =
        |env: Value| deployment(&pod(json!({"spec": {"containers": [{"name": "web", "image": "web", "env": env}]}})));
    let own = json!({"name": "TZ", "value": "CET"});
    let (old, new) = (with_env(json!([own])), with_env(json!([{"name": "A", "value": "1"}, own])));
    assert_eq!(found(&Usher::new(&bundle).review(&update(&old, &new), Phase::Validate)), ["Warn preset-conflict"]);
    assert_eq!(found(&Usher::new(&bundle).review(&create(&new), Phase::Validate)), ["Deny preset-conflict"]);
}
