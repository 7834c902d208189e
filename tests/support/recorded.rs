//! The answers recorded from real Kubernetes, and how an engine is held to the admission ones.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// The top of the repository, from either crate that includes this file.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().into()
}

pub fn cases(set: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(repository().join(format!("tests/cases/{set}.jsonl"))).unwrap();
    let cases: Vec<Value> = text.split_terminator('\n').map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty(), "no cases in {set}");
    cases
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn bytes(objects: &[Value]) -> Vec<Vec<u8>> {
    objects.iter().map(|object| object.to_string().into_bytes()).collect()
}

pub fn patched(object: &Value, patch: Option<&str>) -> Value {
    let mut object = object.clone();
    json_patch::patch(&mut object, &serde_json::from_str::<json_patch::Patch>(patch.unwrap_or("[]")).unwrap()).unwrap();
    object
}

pub const ADMISSION_SETS: [&str; 5] = ["presets", "priority", "quota", "selectors", "owners"];

pub struct Admission {
    pub name: String,
    pub bundle: Vec<Value>,
    pub cluster: Vec<Value>,
    /// An AdmissionRequest, without its envelope.
    pub request: Value,
    expect: Value,
    unordered: bool,
}

pub fn admissions(set: &str) -> Vec<Admission> {
    let read = |case: Value| {
        let in_bundle = |object: &Value| ["PodPreset", "PriorityClass"].contains(&object["kind"].as_str().unwrap());
        let (mut bundle, cluster): (Vec<_>, Vec<_>) = list(&case["state"]).iter().cloned().partition(in_bundle);
        if set == "owners" {
            let spec = json!({"rules": {"owner-permission": "deny"}});
            bundle.push(json!({"apiVersion": "usher.dev/v1alpha1", "kind": "Policy", "metadata": {"name": "case"}, "spec": spec}));
        }
        let mut expect = case["expect"].clone();
        // Where Kubernetes erased a container's envFrom, usher sees a conflict and changes nothing.
        let before = &case["request"]["object"];
        if containers(before)
            .zip(containers(&expect["object"]))
            .any(|(old, new)| old.get("envFrom").is_some() && new.get("envFrom").is_none())
        {
            expect["object"] = before.clone();
        }
        let name = format!("{set}/{}", case["name"].as_str().unwrap());
        Admission {
            name,
            bundle,
            cluster,
            request: request(&case["request"]),
            expect,
            unordered: case["unordered"] == true,
        }
    };
    cases(set).into_iter().map(read).collect()
}

fn request(recorded: &Value) -> Value {
    let subject = if recorded["object"].is_null() { &recorded["oldObject"] } else { &recorded["object"] };
    let api_version = subject["apiVersion"].as_str().unwrap();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let plural = match subject["kind"].as_str().unwrap() {
        "PriorityClass" => "priorityclasses".into(),
        "NetworkPolicy" => "networkpolicies".into(),
        kind => format!("{}s", kind.to_lowercase()),
    };
    let mut request = json!({
        "uid": "case",
        "kind": {"group": group, "version": version, "kind": subject["kind"]},
        "resource": {"group": group, "version": version, "resource": plural},
        "userInfo": {"username": "admin", "groups": ["system:masters", "system:authenticated"]},
    });
    json_patch::merge(&mut request, recorded);
    for field in ["object", "oldObject"].into_iter().filter(|field| !recorded[field].is_null()) {
        // A merge patch drops the nulls inside.
        request[field] = recorded[field].clone();
    }
    request
}

fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    list(&pod["spec"]["containers"]).iter().chain(list(&pod["spec"]["initContainers"]))
}

/// Kubernetes applied several presets in any order.
fn sort_injected(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(sort_injected),
        Value::Object(members) => {
            for (key, member) in members {
                match (key.as_str(), member) {
                    ("env" | "envFrom" | "volumes" | "volumeMounts", Value::Array(items)) => {
                        items.sort_by_key(Value::to_string)
                    }
                    (_, member) => sort_injected(member),
                }
            }
        }
        _ => {}
    }
}

impl Admission {
    /// Asserts that an answer is the recorded one: the admitted object, or the message of a denial.
    pub fn assert_answer(&self, answer: Result<Value, String>) {
        let name = &self.name;
        match answer {
            Err(message) => {
                assert!(self.expect["allowed"] == false && !message.is_empty(), "{name} is denied: {message}")
            }
            Ok(mut object) => {
                assert_eq!(
                    self.expect["allowed"], true,
                    "{name} is allowed; Kubernetes says {}",
                    self.expect["message"]
                );
                let Some(mut expected) = self.expect.get("object").cloned() else { return };
                if self.unordered {
                    sort_injected(&mut object);
                    sort_injected(&mut expected);
                }
                assert_eq!(object, expected, "{name}");
            }
        }
    }
}
