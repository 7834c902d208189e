//! The core module, on the crates that Kubewarden itself uses.

mod admission;
mod artifacts;
mod cluster;
mod export;
mod installed;
mod recorded;

use std::sync::{Arc, Mutex};

use kubewarden_policy_sdk::metadata::ProtocolVersion;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use serde_json::{Value, json};
use wasmparser::{Parser, Payload};

use crate::support::cli::KUBEWARDEN_MODULE;
use crate::support::kubewarden::{Lookup, Policy, nothing_granted};
use crate::support::objects::*;

fn metadata() -> Value {
    let found = Parser::new(0).parse_all(KUBEWARDEN_MODULE).find_map(|payload| match payload.unwrap() {
        Payload::CustomSection(section) if section.name() == "io.kubewarden.metadata" => {
            serde_json::from_slice(section.data()).ok()
        }
        _ => None,
    });
    found.unwrap()
}

#[test]
fn speaks_the_protocol_and_carries_its_metadata() {
    let version = Policy::usher().call("protocol_version", b"", nothing_granted());
    assert_eq!(ProtocolVersion::try_from(version).unwrap(), ProtocolVersion::V1);
    let metadata = metadata();
    assert_eq!((&metadata["protocolVersion"], &metadata["mutating"]), (&json!("v1"), &json!(true)));
}

#[test]
fn an_unknown_operation_is_an_error_that_names_it() {
    let error = Policy::usher().try_call("frobnicate", b"{}", nothing_granted()).unwrap_err().to_string();
    assert!(error.contains("No handler registered for function frobnicate"), "{error}");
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
    assert_eq!(settings_error(&json!({"monitor": "yes"})).unwrap(), r#"monitor is "yes"; write true or false"#);
    assert!(settings_error(&json!({"defaultNamespace": "Shop"})).unwrap().contains("name of a namespace"));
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
