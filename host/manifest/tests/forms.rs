//! Agreement with answers recorded from kubectl.

use base64::Engine;
use serde_json::Value;
use usher_manifest::{Manifest, Problem, Severity};

/// Numbers are compared by value: the recording spells large floats as integers.
fn normalised(value: &Value) -> Value {
    match value {
        Value::Number(number) if !number.is_i64() => number.as_f64().into(),
        Value::Array(items) => items.iter().map(normalised).collect(),
        Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), normalised(value))).collect(),
        other => other.clone(),
    }
}

#[test]
fn reads_every_recorded_form_as_kubectl_did() {
    let cases = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases/forms.jsonl")).unwrap();
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (name, expect) = (&case["name"], &case["expect"]);
        let bytes = base64::prelude::BASE64_STANDARD.decode(case["base64"].as_str().unwrap()).unwrap();
        let manifest = Manifest::read(bytes.clone());
        assert_eq!(manifest.rewrite(&[]).unwrap().into_bytes(), bytes, "{name}");

        let errors = manifest.diagnostics().iter().filter(|found| found.severity == Severity::Error);
        let errors: Vec<_> = errors.map(|found| &found.problem).collect();
        let message = expect["message"].as_str().unwrap_or_default();
        if message.contains("no objects passed") {
            assert!(errors.is_empty() && manifest.objects().is_empty(), "{name}");
        } else if message.contains("in version \"\"") {
            assert_eq!(manifest.objects()[0].api_version, "", "{name}");
        } else if expect["ok"] == false {
            assert!(!errors.is_empty(), "{name}");
        } else if let [Problem::IgnoredContent | Problem::ForgottenSeparator | Problem::ItemsOnObject(_)] = errors[..] {
            assert_eq!(expect["objects"].as_array().unwrap().len(), 1, "{name}: kubectl lost nothing");
        } else {
            assert!(errors.is_empty(), "{name}: {errors:?}");
            let objects = manifest.objects().iter().map(|object| serde_json::from_str::<Value>(&object.json).unwrap());
            assert_eq!(normalised(&objects.collect()), normalised(&expect["objects"]), "{name}");
        }
    }
}
