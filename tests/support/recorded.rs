//! The answers recorded from real Kubernetes, and how an engine is held to the admission ones.

#[path = "denial.rs"]
pub mod denial;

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

pub fn plural(kind: &str) -> String {
    match kind.to_lowercase() {
        name if name == "endpoints" => name,
        name if name.ends_with('s') => name + "es",
        name => name.strip_suffix('y').map_or_else(|| format!("{name}s"), |stem| format!("{stem}ies")),
    }
}

fn request(recorded: &Value) -> Value {
    let subject = if recorded["object"].is_null() { &recorded["oldObject"] } else { &recorded["object"] };
    let api_version = subject["apiVersion"].as_str().unwrap();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let plural = plural(subject["kind"].as_str().unwrap());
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
    /// Asserts that an answer is the recorded one: the admitted object, or a denial for the server's reason.
    pub fn assert_answer(&self, answer: Result<Value, String>) {
        let name = &self.name;
        match answer {
            Err(message) => {
                assert_eq!(self.expect["allowed"], false, "{name} is denied: {message}");
                let recorded = self.expect["message"].as_str().unwrap();
                if let Err(difference) = denial::compare(recorded, &message) {
                    panic!("{name}: {difference}\nKubernetes: {recorded}\nusher: {message}");
                }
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

/// The state of a cascade case, with the definitions of its two custom kinds.
pub fn cascade_state(case: &Value) -> Vec<Value> {
    let definition = |kind: &str, scope| {
        let plural = format!("{}s", kind.to_lowercase());
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.example.com"), "uid": format!("uid-crd-{plural}")},
            "spec": {"group": "example.com", "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [{"name": "v1", "served": true}]},
        })
    };
    [list(&case["state"]), &[definition("Widget", "Namespaced"), definition("Fleet", "Cluster")]].concat()
}

pub fn sorted(values: &Value) -> Value {
    let mut values = list(values).to_vec();
    values.sort_by_key(Value::to_string);
    values.into()
}

/// The parts of a preview or a recorded outcome that say how it ended.
pub fn end_of(outcome: &Value) -> Value {
    let by_uid = |field: &str| {
        outcome[field].as_object().unwrap().iter().map(|(uid, left)| (uid.clone(), sorted(left))).collect::<Value>()
    };
    json!({"deleted": sorted(&outcome["deleted"]), "terminating": by_uid("terminating"), "owners": by_uid("owners")})
}

/// Holds previews, in the form of `usher preview-delete -o json`, to both cascade sets.
pub fn assert_cascades(mut preview: impl FnMut(&Value) -> Value) {
    let settled = cases("cascade");
    let mut called_racy = Vec::new();
    for case in &settled {
        let (answer, name) = (preview(case), &case["name"]);
        assert_eq!(end_of(&answer), end_of(&case["expect"]), "{name}");
        let position = |uid: &Value| list(&answer["deleted"]).iter().position(|deleted| deleted == uid);
        for pair in list(&case["expect"]["before"]) {
            assert!(position(&pair[0]) < position(&pair[1]), "{name}: {} goes before {}", pair[0], pair[1]);
        }
        called_racy.extend(name.as_str().filter(|_| answer["racy"] == true));
    }
    println!("{} of {} settled cases are called racy: {called_racy:?}", called_racy.len(), settled.len());
    assert!(called_racy.len() * 10 <= settled.len() && !called_racy.iter().any(|name| name.starts_with("deployment")));
    for case in cases("cascade-racy") {
        let answer = preview(&case);
        assert_eq!(answer["racy"], true, "{}", case["name"]);
        assert!(
            list(&case["outcomes"]).iter().any(|outcome| end_of(outcome) == end_of(&answer)),
            "{}: no run ended as {answer}",
            case["name"]
        );
    }
}
