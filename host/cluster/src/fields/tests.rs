use serde_json::{Value, json};
use usher_runtime::Collection;
use usher_runtime::requirements::{FieldFilter, GroupKind, Keys, KindFields, Purpose, Reading};

use super::{Detail, Projection, retain};

fn strings(words: &str) -> Vec<String> {
    words.split_whitespace().map(String::from).collect()
}

fn filtered(mut value: Value, path: &str, keep: &Keys) -> Value {
    retain(&mut value, &strings(path), keep);
    value
}

fn projection(api_version: &str, kind: &str, reading: &Reading) -> Projection {
    let (plural, namespace) = Default::default();
    Projection::new(&Collection { api_version: api_version.into(), kind: kind.into(), plural, namespace }, reading)
}

fn projected(projection: &Projection, object: Value) -> Value {
    serde_json::from_str(&projection.apply(serde_json::from_value(object).unwrap())).unwrap()
}

#[test]
fn a_key_matches_whole_unless_it_ends_in_a_star() {
    let members = json!({"a": 1, "ab": 2, "b/x": 3, "b/": 4, "c": 5});
    assert_eq!(filtered(members.clone(), "", &Keys::Only(strings("a b/*"))), json!({"a": 1, "b/x": 3, "b/": 4}));
    assert_eq!(filtered(members, "", &Keys::Except(strings("a b/*"))), json!({"ab": 2, "c": 5}));
}

#[test]
fn a_filter_reaches_each_item_and_changes_only_mappings_that_exist() {
    let object = json!({"list": [{"in": {"a": 1, "b": 2}}, {"other": {"b": 2}}, {"in": null}, {"in": [{"b": 2}]}, 7]});
    assert_eq!(
        filtered(object, "list * in", &Keys::Only(strings("a"))),
        json!({"list": [{"in": {"a": 1}}, {"other": {"b": 2}}, {"in": null}, {"in": [{"b": 2}]}, 7]})
    );
}

#[test]
fn a_kind_gets_its_own_filters_after_the_common_ones_and_any_other_only_its_metadata() {
    let except = |keys| vec![FieldFilter { path: strings("spec"), keep: Keys::Except(strings(keys)) }];
    let kind = GroupKind::of("example.com/v1", "Fleet");
    let kinds = vec![KindFields { kind, metadata_only: false, filters: except("own") }];
    let reading = Reading { kinds, all_kinds: true, skipped: Vec::new(), filters: except("common") };

    let fleets = projection("example.com/v2", "Fleet", &reading);
    assert_eq!(fleets.detail, Detail::Whole);
    assert_eq!(
        projected(&fleets, json!({"spec": {"own": 1, "common": 2, "rest": 3}})),
        json!({"apiVersion": "example.com/v2", "kind": "Fleet", "spec": {"rest": 3}})
    );
    assert_eq!(projection("example.org/v1", "Fleet", &reading).detail, Detail::Metadata);
}

#[test]
fn the_first_release_keeps_no_credential_of_a_pod_or_a_template() {
    let pod = |secret: bool| {
        let mut pod = json!({
            "metadata": {"annotations": {"usher.dev/a": "kept"}},
            "spec": {
                "containers": [{"name": "a"}],
                "initContainers": [{"name": "b"}],
                "volumes": [{"name": "v", "csi": {"driver": "d"}}],
            },
        });
        if secret {
            pod["metadata"]["annotations"]["note"] = "secret".into();
            pod["metadata"]["managedFields"] = json!(["secret"]);
            pod["spec"]["containers"][0]["env"] = json!(["secret"]);
            pod["spec"]["initContainers"][0]["args"] = json!(["secret"]);
            pod["spec"]["ephemeralContainers"] = json!(["secret"]);
            pod["spec"]["volumes"][0]["csi"]["volumeAttributes"] = json!({"password": "secret"});
        }
        pod
    };
    let reading = Reading::of_first_release(Purpose::Snapshot);
    for (api_version, kind, path) in [
        ("v1", "Pod", ""),
        ("v1", "PodTemplate", "template"),
        ("apps/v1", "Deployment", "spec template"),
        ("batch/v1", "CronJob", "spec jobTemplate spec template"),
    ] {
        let holding = |pod| path.split_whitespace().rev().fold(pod, |inner: Value, key| json!({key: inner}));
        let mut expected = holding(pod(false));
        expected["apiVersion"] = api_version.into();
        expected["kind"] = kind.into();
        assert_eq!(projected(&projection(api_version, kind, &reading), holding(pod(true))), expected);
    }
}
