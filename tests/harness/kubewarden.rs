//! The core module, on the crates that Kubewarden itself uses.

use std::sync::{Arc, Mutex};

use kubewarden_policy_sdk::metadata::ProtocolVersion;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use serde_json::{Value, json};
use wasmparser::{Parser, Payload};

use crate::support::cli::{KUBEWARDEN_MODULE, Scratch, objects_in};
use crate::support::kubewarden::{Lookup, Policy, nothing_granted};
use crate::support::objects::*;
use crate::support::recorded::{self, ADMISSION_SETS};

/// Answers from some objects, in Kubewarden's words. Nobody may do anything.
fn serving(objects: Vec<Value>) -> Lookup {
    Arc::new(move |operation, payload| {
        let is_asked = |object: &&Value| {
            (&object["apiVersion"], &object["kind"]) == (&payload["api_version"], &payload["kind"])
                && ["namespace", "name"]
                    .iter()
                    .all(|field| payload[field].is_null() || payload[field] == object["metadata"][field])
        };
        match operation {
            "get_resource" => {
                objects.iter().find(is_asked).cloned().ok_or_else(|| format!("Cannot find {} named", payload["kind"]))
            }
            "list_resources_all" | "list_resources_by_namespace" => {
                Ok(json!({"items": objects.iter().filter(is_asked).collect::<Vec<_>>()}))
            }
            _ => Ok(json!({"allowed": false})),
        }
    })
}

#[test]
fn gives_the_recorded_answers_from_settings_and_from_look_ups() {
    for case in ADMISSION_SETS.into_iter().flat_map(recorded::admissions) {
        let all = [case.bundle.clone(), case.cluster.clone()].concat();
        let can_be_asked = |object: &Value| {
            ["PodPreset", "PriorityClass", "CustomResourceDefinition"].contains(&object["kind"].as_str().unwrap())
        };
        for (served, inline) in [(Vec::new(), all.clone()), all.into_iter().partition(can_be_asked)] {
            let response = Policy::usher()
                .validate(&json!({"request": case.request, "settings": {"objects": inline}}), serving(served));
            let object = response.mutated_object.unwrap_or_else(|| case.request["object"].clone());
            case.assert_answer(if response.accepted { Ok(object) } else { Err(response.message.unwrap()) });
        }
    }
}

#[test]
fn speaks_the_protocol_and_carries_its_metadata() {
    let version = Policy::usher().call("protocol_version", b"", nothing_granted());
    assert_eq!(ProtocolVersion::try_from(version).unwrap(), ProtocolVersion::V1);
    let metadata = Parser::new(0).parse_all(KUBEWARDEN_MODULE).find_map(|payload| match payload.unwrap() {
        Payload::CustomSection(section) if section.name() == "io.kubewarden.metadata" => {
            serde_json::from_slice::<Value>(section.data()).ok()
        }
        _ => None,
    });
    let metadata = metadata.unwrap();
    assert_eq!((&metadata["protocolVersion"], &metadata["mutating"]), (&json!("v1"), &json!(true)));
}

fn settings_error(settings: &Value) -> Option<String> {
    let reply = Policy::usher().call("validate_settings", settings.to_string().as_bytes(), nothing_granted());
    let response: SettingsValidationResponse = serde_json::from_slice(&reply).unwrap();
    assert_eq!(response.valid, response.message.is_none());
    response.message
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    assert_eq!(settings_error(&json!({})), None);
    assert_eq!(settings_error(&json!({"object": []})).unwrap(), r#"unknown setting "object"; did you mean "objects"?"#);
    assert_eq!(
        settings_error(&json!({"phase": "Mutate"})).unwrap(),
        r#""Mutate" is not a phase; did you mean "mutate"?"#
    );
    let empty_preset = settings_error(&json!({"objects": [class("a", 1), preset("tz", json!({}))]})).unwrap();
    assert!(
        empty_preset.starts_with(r#"objects[1] (PodPreset "tz"): [preset-invalid] spec: the preset has nothing"#),
        "{empty_preset}"
    );
    for junk in [&b""[..], b"[", b"{}", b"\xff", br#"{"request": 1, "settings": 2}"#] {
        assert_eq!(
            serde_json::from_slice::<Value>(&Policy::usher().call("validate", junk, nothing_granted())).unwrap()["accepted"],
            false
        );
    }
}

#[test]
fn a_phase_acts_as_its_route_and_what_is_not_granted_is_unknown() {
    let by_label = policy(
        json!({"priority": {"namespaces": [{"selector": {"matchLabels": {"plan": "gold"}}, "allowed": ["high"]}]}}),
    );
    let objects = json!([by_label, class("high", 9), within("shop", preset("tz", json!({"env": [{"name": "TZ"}]})))]);
    let request = create(&pod(json!({"spec": {"priorityClassName": "high"}})));
    let judge = |phase: Value, lookup| {
        Policy::usher().validate(&json!({"request": request, "settings": {"objects": objects, "phase": phase}}), lookup)
    };

    let whole = judge(Value::Null, nothing_granted());
    assert!(
        whole.accepted
            && whole.warnings.unwrap()[0].starts_with("[unchecked]")
            && whole.mutated_object.unwrap()["spec"]["priority"] == 9
    );
    let mutated = judge(json!("mutate"), nothing_granted()).mutated_object.unwrap();
    assert_eq!(
        (&mutated["spec"]["containers"][0]["env"], mutated["spec"].get("priority")),
        (&json!([{"name": "TZ"}]), None)
    );
    assert!(judge(json!("validate"), nothing_granted()).message.unwrap().contains("retry"));
    let gold = judge(
        json!("validate"),
        serving(vec![object("v1", "Namespace", "shop", json!({"metadata": {"labels": {"plan": "gold"}}}))]),
    );
    assert!(gold.accepted && gold.mutated_object.is_none());
    let broken = judge(json!("mutate"), Arc::new(|_, _| Err("Callback evaluation failure: connection refused".into())));
    assert!(broken.message.unwrap().contains("cannot list the cluster's presets"));
}

#[test]
fn an_access_question_becomes_can_i() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let record = asked.clone();
    let lookup: Lookup = Arc::new(move |operation, payload| {
        record.lock().unwrap().extend((operation == "can_i").then_some(payload));
        Ok(json!({"allowed": true, "metadata": {"uid": "u"}}))
    });
    let owner = object("apps/v1", "Deployment", "web", json!({"metadata": {"uid": "u"}}));
    let request =
        create(&object("v1", "ConfigMap", "c", json!({"metadata": {"ownerReferences": [reference_to(&owner, true)]}})));
    let settings = json!({"phase": "validate", "objects": [policy(json!({"rules": {"owner-permission": "deny"}}))]});
    assert!(Policy::usher().validate(&json!({"request": request, "settings": settings}), lookup).accepted);
    let attributes = json!({"verb": "update", "group": "apps", "resource": "deployments", "subresource": "finalizers", "namespace": "shop", "name": "web"});
    let review = json!({"user": "ada", "groups": ["tenants"], "resource_attributes": attributes});
    assert_eq!(*asked.lock().unwrap(), [json!({"subject_access_review": review, "disable_cache": false})]);
}

#[test]
fn the_exported_policies_have_valid_settings() {
    let scratch = Scratch::new();
    scratch.sh("usher export out -b $REPOSITORY/bundles/starter -b $REPOSITORY/bundles/protect-data").exits(0);
    let policies = objects_in(scratch.read("out/kubewarden-policies.yaml"));
    let essence = |policy: &Value| {
        json!([
            policy["spec"]["settings"]["phase"],
            policy["spec"]["mutating"],
            settings_error(&policy["spec"]["settings"])
        ])
    };
    assert_eq!(
        policies.iter().map(essence).collect::<Value>(),
        json!([["mutate", true, null], ["validate", false, null]])
    );
}
