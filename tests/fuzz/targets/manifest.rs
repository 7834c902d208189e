//! A file is read or refused, comes back as it was, and after a patch reads as the patched object.
//! A List has the same items whether it is read whole or one by one.
#![no_main]

use serde_json::Value;
use usher_manifest::{Manifest, apply_patch, to_json};

const PATCH: &str = r#"[{"op":"add","path":"/added","value":{"list":["no",{"a":"0644"}]}}]"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let manifest = Manifest::read(bytes.into());
    if let Ok(untouched) = manifest.rewrite(&[]) {
        assert_eq!(untouched.into_bytes(), bytes);
    }
    let Some(first) = manifest.objects().first().filter(|_| manifest.diagnostics().is_empty()) else { return };
    manifest.line_of(0, "/metadata/name");
    let value = |json: &str| serde_json::from_str::<Value>(json).ok();
    if let Some(Value::Array(items)) = to_json(bytes).ok().and_then(|whole| Some(value(&whole)?["items"].take())) {
        assert_eq!(items.len(), manifest.objects().len());
        for (item, object) in items.iter().zip(manifest.objects()) {
            assert_eq!(item.get("spec"), value(&object.json).unwrap().get("spec"));
        }
    }
    if let Ok(rewritten) = manifest.rewrite(&[(0, PATCH)]) {
        let again = Manifest::read(rewritten.into_bytes());
        assert_eq!(value(&again.objects()[0].json), value(&apply_patch(&first.json, PATCH).unwrap()));
    }
});
