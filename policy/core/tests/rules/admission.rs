//! Presets and stock priority.

use serde_json::{Value, json};
use usher_core::{Knowledge, Origin, Phase};

use crate::fixtures::*;
use crate::recorded::{self, ADMISSION_SETS, bytes, denial, list, patched};

#[test]
fn gives_the_recorded_answers() {
    for case in ADMISSION_SETS.into_iter().flat_map(recorded::admissions) {
        let verdict = Usher::new(&case.bundle).with(Origin::Cluster, &case.cluster).review(&case.request, Phase::Both);
        case.assert_answer(
            verdict.message.map_or_else(|| Ok(patched(&case.request["object"], verdict.patch.as_deref())), Err),
        );
    }
}

#[test]
fn a_denial_for_another_rule_or_field_is_not_the_recorded_one() {
    let recorded = r#"ConfigMap "c" is invalid: [metadata.ownerReferences.uid: Invalid value: "": must not be empty, metadata.finalizers[1]: Forbidden: no]"#;
    let uid = "[owner-invalid] metadata.ownerReferences[0].uid: no";
    let finalizer = "[finalizer-invalid] metadata.finalizers[1]: no";
    assert_eq!(denial::compare(recorded, &format!("{uid}\n{finalizer}")), Ok(()));
    for wrong in [
        String::new(),
        "the module failed".to_owned(),
        uid.to_owned(),
        format!("{uid}\n[field-type] metadata.finalizers[1]: no"),
        format!("{uid}\n[finalizer-invalid] metadata.finalizers[0]: no"),
        format!("{uid}\n[finalizer-invalid] metadata.finalizers: no"),
        format!("[owner-invalid] metadata.ownerReferences[0].name: no\n{finalizer}"),
        format!("{uid}\n{finalizer}\n[field-type] data: no"),
    ] {
        assert!(denial::compare(recorded, &wrong).is_err(), "{wrong}");
    }
}

#[test]
fn a_recorded_denial_whose_reason_is_unknown_fails() {
    for recorded in [
        "",
        r#"pods "p" is forbidden: violates PodSecurity"#,
        r#"Pod "p" is invalid: for no field"#,
        r#"Pod "p" is invalid: spec.hostname: Invalid value: "-""#,
    ] {
        let difference = denial::compare(recorded, "[field-type] spec.hostname: no").unwrap_err();
        assert_eq!(difference, "no rule or field is known for the server's message");
    }
}

#[test]
fn reads_queries_as_kubectl_does() {
    for case in recorded::cases("label-queries") {
        let objects: Vec<_> =
            list(&case["labels"]).iter().map(|labels| json!({"metadata": {"labels": labels}})).collect();
        let matches = Usher::new(&[]).engine.select(case["selector"].as_str().unwrap(), &bytes(&objects));
        assert_eq!(json!(matches.ok()), case["expect"]["matches"], "{}", case["selector"]);
    }
}

fn time_zone(name: &str) -> Value {
    preset(name, json!({"env": [{"name": "TZ", "value": "UTC"}]}))
}

fn env(pod: &Value) -> &Value {
    &pod["spec"]["containers"][0]["env"]
}

#[test]
fn a_pod_with_only_generate_name_matches_by_the_namespace_of_the_request() {
    let nameless = pod(json!({"metadata": {"name": null, "generateName": "web-"}}));
    let mut usher = Usher::new(&[time_zone("tz")]);
    assert_eq!(env(&usher.admit(&create(&nameless), Phase::Mutate))[0]["name"], "TZ");
    let elsewhere = merged(create(&nameless), json!({"namespace": "lab"}));
    assert_eq!(usher.review(&elsewhere, Phase::Mutate).patch, None);
}

#[test]
fn presets_named_like_the_opt_out_or_like_each_other_keep_their_own_annotations() {
    let cluster_wide =
        merged(time_zone("exclude"), json!({"apiVersion": "usher.dev/v1alpha1", "kind": "ClusterPodPreset"}));
    let mut usher = Usher::new(&[time_zone("exclude"), cluster_wide]);
    let once = usher.mutate(&pod(json!({})));
    let keys: Vec<_> = once["metadata"]["annotations"].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["clusterpodpreset.usher.dev/exclude", "podpreset.admission.kubernetes.io/podpreset-exclude"]);
    assert_eq!(found(&usher.check(&once)), [""; 0]);
}

#[test]
fn near_misses_of_the_opt_out_warn_and_do_not_opt_out() {
    let near_misses = [
        json!({"annotations": {"podpreset.admission.kubernetes.io/exclude": "True"}}),
        json!({"labels": {"podpreset.admission.kubernetes.io/exclude": "true"}}),
        json!({"annotations": {"podpreset.admission.kubernetes.io/opt-out": "true"}}),
        json!({"annotations": {"podpreset.admission.kubernetes.io/PodPresetOptOut": "true"}}),
        json!({"annotations": {"PodPresetOptOut": "true"}}),
    ];
    for metadata in near_misses {
        let verdict = Usher::new(&[time_zone("tz")]).check(&pod(json!({"metadata": metadata})));
        assert_eq!(found(&verdict), ["Warn preset-opt-out"], "{metadata}");
        assert_eq!(verdict.findings[0].help, r#"annotate the pod podpreset.admission.kubernetes.io/exclude: "true""#);
        assert!(verdict.patch.is_some());
    }
}

#[test]
fn a_conflict_names_preset_container_and_key_but_no_value() {
    let own = pod(json!({"spec": {"containers": [{"name": "web", "env": [{"name": "TZ", "value": "secret"}]}]}}));
    let verdict = Usher::new(&[time_zone("tz")]).check(&own);
    assert_eq!(
        verdict.findings[0].message,
        r#"PodPreset "tz" and container "web" set env "TZ" differently, so no preset is applied"#
    );
    assert_eq!((&*verdict.findings[0].path, verdict.patch), ("spec.containers[0].env[0]", None));
}

#[test]
fn entries_are_compared_as_the_server_would_default_them() {
    let volumes = json!([{"name": "ca", "configMap": {"name": "ca"}}, {"name": "tmp"}]);
    let defaulted =
        json!([{"name": "ca", "configMap": {"name": "ca", "defaultMode": 420}}, {"name": "tmp", "emptyDir": {}}]);
    let admitted =
        Usher::new(&[preset("ca", json!({"volumes": volumes}))]).mutate(&pod(json!({"spec": {"volumes": defaulted}})));
    assert_eq!(admitted["spec"]["volumes"], defaulted);
    assert!(admitted["metadata"]["annotations"].is_object());
}

#[test]
fn only_a_reference_that_cannot_expand_warns() {
    for (value, expected) in [("$(TZ)", 1), ("$$(TZ)", 0), ("$(OTHER) $", 0), ("a$b$(TZ)", 1), ("$(TZ", 0)] {
        let own = pod(
            json!({"spec": {"containers": [{"name": "web", "args": ["$(TZ)"], "env": [{"name": "A", "value": value}]}]}}),
        );
        assert_eq!(
            found(&Usher::new(&[time_zone("tz")]).check(&own)),
            vec!["Warn preset-reference"; expected],
            "{value}"
        );
    }
}

#[test]
fn a_name_too_long_for_the_annotation_is_refused() {
    let mut usher = Usher::new(&[]);
    assert!(usher.check(&time_zone(&"a".repeat(53))).allowed);
    assert_eq!(found(&usher.check(&time_zone(&"a".repeat(54)))), ["Deny preset-invalid"]);
}

#[test]
fn templates_are_patched_in_files_and_only_judged_in_a_cluster() {
    let workload = deployment(&pod(json!({"spec": {"priorityClassName": "high"}})));
    let mut usher = Usher::new(&[time_zone("tz"), class("high", 9)]);
    let template = &usher.mutate(&workload)["spec"]["template"];
    assert_eq!((&env(template)[0]["name"], template["spec"].get("priority")), (&json!("TZ"), None));
    assert_eq!(usher.review(&create(&workload), Phase::Both).patch, None);
}

#[test]
fn an_unknown_class_is_not_an_absent_one() {
    let named = pod(json!({"spec": {"priorityClassName": "hihg"}}));
    assert_eq!(found(&Usher::new(&[]).knowing(Knowledge::Partial).check(&named)), ["Warn unchecked"]);
    let mut usher = Usher::new(&[class("high", 9)]).knowing(Knowledge::Partial);
    let verdict = usher.check(&named);
    assert_eq!(
        (found(&verdict), &*verdict.findings[0].help),
        (vec!["Deny priority-class-unknown".into()], r#"did you mean "high"?"#)
    );
    assert_eq!(found(&usher.check(&deployment(&named))), ["Warn priority-class-unknown"]);
}

#[test]
fn manifests_never_override_the_bundle_or_bring_a_policy() {
    let loose = policy(json!({"rules": {"priority-not-allowed": "ignore"}}));
    let mut usher = Usher::new(&[class("high", 9)]).with(Origin::Manifest, &[class("high", 1000), loose]);
    let named = |name| pod(json!({"spec": {"priorityClassName": name}}));
    assert_eq!(usher.admit(&create(&named("high")), Phase::Both)["spec"]["priority"], 9);
    assert_eq!(found(&usher.check(&named("system-node-critical"))), ["Warn priority-not-allowed"]);
}

#[test]
fn a_selector_written_as_for_a_service_warns() {
    let wide = merged(time_zone("tz"), json!({"spec": {"selector": {"app": "web"}}}));
    assert_eq!(found(&Usher::new(&[]).check(&wide)), ["Warn field-misspelt"]);
}

#[test]
fn a_claim_template_conflicts_with_a_volume_of_its_name() {
    let set = merged(
        deployment(&pod(json!({}))),
        json!({"kind": "StatefulSet", "spec": {"volumeClaimTemplates": [{"metadata": {"name": "v"}}]}}),
    );
    let verdict = Usher::new(&[preset("v", json!({"volumes": [{"name": "v"}]}))]).check(&set);
    assert_eq!((found(&verdict), verdict.patch), (vec!["Warn preset-conflict".into()], None));
}

#[test]
fn a_workload_without_selector_and_image_is_taken_for_a_patch() {
    let without_selector = |container| {
        merged(deployment(&pod(json!({"spec": {"containers": [container]}}))), json!({"spec": {"selector": null}}))
    };
    let mut usher = Usher::new(&[time_zone("tz")]);
    assert_eq!(found(&usher.check(&without_selector(json!({"name": "c", "image": "x"})))), ["Deny selector-invalid"]);
    let verdict = usher.check(&without_selector(json!({"name": "c"})));
    assert_eq!((verdict.allowed, verdict.patch), (true, None));
}

#[test]
fn presets_may_add_three_mebibytes_to_a_pod() {
    // Each container gets 1,024 bytes.
    let entry = json!({"name": "A", "value": "x".repeat(1024 - r#"{"name":"A","value":""}"#.len())});
    let check = |containers: usize| {
        let containers: Value =
            (0..containers).map(|index| json!({"name": format!("c{index}"), "image": "a"})).collect();
        Usher::new(&[preset("large", json!({"env": [entry]}))]).check(&pod(json!({"spec": {"containers": containers}})))
    };
    assert!(check(3072).allowed);
    let too_large = check(3073);
    assert_eq!((found(&too_large), too_large.patch), (vec!["Deny preset-too-large".to_owned()], None));
}
