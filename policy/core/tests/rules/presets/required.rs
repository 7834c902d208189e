//! `requiredPresets`.

use super::*;

fn usher(more: &[Value]) -> Usher {
    let spec = json!({
        "selector": {"matchLabels": {"app": "web"}},
        "onConflict": "keep",
        "pod": {"spec": {"nodeSelector": {"pool": "shop"}, "hostPID": false, "terminationGracePeriodSeconds": 60}},
    });
    Usher::new(&[&[policy(json!({"requiredPresets": ["pool"]})), cluster_preset("pool", spec)], more].concat())
}

#[test]
fn a_pod_that_gets_the_preset_passes_every_phase() {
    let mut usher = usher(&[]);
    let mutated = usher.admit(&create(&pod(json!({}))), Phase::Mutate);
    let as_the_server_sends_it = merged(mutated, json!({"spec": {"hostPID": null}}));
    for object in [as_the_server_sends_it, deployment(&pod(json!({})))] {
        let verdict = usher.review(&create(&object), Phase::Validate);
        assert_eq!((verdict.findings, verdict.patch), (vec![], None));
    }
    assert_eq!(usher.check(&pod(json!({"metadata": {"labels": {"app": "db"}}}))).findings, []);
}

#[test]
fn no_way_round_the_preset_is_allowed() {
    let plain = || pod(json!({}));
    let ways = [
        annotated(plain(), "podpreset.admission.kubernetes.io/exclude", "true"),
        annotated(plain(), "usher.dev/exclude-presets", "pool"),
        annotated(plain(), "usher.dev/preset-labels", "app"),
        annotated(plain(), "kubernetes.io/config.mirror", "x"),
        pod(json!({"spec": {"nodeSelector": {"pool": "gpu"}}})),
        pod(json!({"spec": {"hostPID": true}})),
    ];
    for way in ways {
        for object in [deployment(&way), way] {
            assert_eq!(found(&usher(&[]).review(&create(&object), Phase::Both)), ["Deny preset-required"], "{object}");
        }
    }
    let recorded = annotated(plain(), "clusterpodpreset.usher.dev/pool", "1");
    assert_eq!(found(&usher(&[]).review(&create(&recorded), Phase::Validate)), ["Deny preset-required"]);
    let own_pool = preset("a", of_pod(json!({"nodeSelector": {"pool": "gpu"}})));
    assert_eq!(found(&usher(&[own_pool]).check(&plain())), ["Deny preset-required"]);
    let late_label = preset("a", json!({"pod": {"metadata": {"labels": {"app": "web"}}}}));
    assert_eq!(
        found(&usher(&[late_label]).check(&pod(json!({"metadata": {"labels": null}})))),
        ["Deny preset-required"]
    );
}

#[test]
fn an_old_violation_does_not_block_an_update() {
    let old = deployment(&pod(json!({"spec": {"nodeSelector": {"pool": "gpu"}}})));
    let new = merged(old.clone(), json!({"spec": {"replicas": 1}}));
    assert!(usher(&[]).review(&update(&old, &new), Phase::Validate).allowed);
}

#[test]
fn a_name_without_a_preset_warns() {
    let mut usher = Usher::new(&[policy(json!({"requiredPresets": ["pol"]}))]);
    assert_eq!(found(&usher.check(&pod(json!({})))), ["Warn preset-required"]);
}
