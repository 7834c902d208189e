//! A file is read or refused, comes back as it was, and after a patch reads as the patched object.
#![no_main]

use usher_manifest::{Manifest, apply_patch};

const PATCH: &str = r#"[{"op":"add","path":"/added","value":{"list":["no",{"a":"0644"}]}}]"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let manifest = Manifest::read(bytes.into());
    if let Ok(untouched) = manifest.rewrite(&[]) {
        assert_eq!(untouched.into_bytes(), bytes);
    }
    let Some(first) = manifest.objects().first().filter(|_| manifest.diagnostics().is_empty()) else { return };
    manifest.line_of(0, "/metadata/name");
    if let Ok(rewritten) = manifest.rewrite(&[(0, PATCH)]) {
        let value = |json: &str| serde_json::from_str::<serde_json::Value>(json).ok();
        let again = Manifest::read(rewritten.into_bytes());
        assert_eq!(value(&again.objects()[0].json), value(&apply_patch(&first.json, PATCH).unwrap()));
    }
});
