//! Manifests as text, with lines and a diff.

use serde_json::json;
use usher_core::Verdict;
use usher_manifest::{Manifest, Severity};
use wasm_bindgen::JsValue;

use crate::convert::{Thrown, plain};

pub(crate) fn read(text: &str) -> Result<Manifest, Thrown> {
    let manifest = Manifest::read(text.into());
    match manifest.diagnostics().iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
        Some(error) => Err(Thrown::input(error)),
        None => Ok(manifest),
    }
}

pub(crate) fn check(
    text: &str,
    manifest: &Manifest,
    mut judge: impl FnMut(&str) -> Result<Verdict, Thrown>,
) -> Result<JsValue, Thrown> {
    let verdicts = manifest.objects().iter().map(|object| judge(&object.json)).collect::<Result<Vec<_>, _>>()?;
    let mut findings = Vec::new();
    for (index, (object, verdict)) in manifest.objects().iter().zip(&verdicts).enumerate() {
        for finding in &verdict.findings {
            let mut located = json!(finding);
            located["object"] = format!("{} {}", object.kind, object.name.as_deref().unwrap_or_default()).into();
            located["line"] = manifest.line_of(index, &finding.pointer).into();
            findings.push(located);
        }
    }
    let allowed = verdicts.iter().all(|verdict| verdict.allowed);
    let patches: Vec<_> = verdicts
        .iter()
        .enumerate()
        .filter(|(_, verdict)| verdict.allowed)
        .filter_map(|(index, verdict)| Some((index, verdict.patch.as_deref()?)))
        .collect();
    let mutated = manifest.rewrite(&patches).map_err(Thrown::input)?;
    let diff = diff(text, mutated.text());
    let warnings: Vec<_> = manifest.diagnostics().iter().map(ToString::to_string).collect();
    plain(
        &json!({"allowed": allowed, "findings": findings, "warnings": warnings, "diff": diff, "mutated": allowed.then_some(mutated.text())}),
    )
}

/// A last line that only gains its newline has not changed.
pub(crate) fn diff(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|text| format!("{}\n", text.strip_suffix('\n').unwrap_or(text)));
    similar::TextDiff::from_lines(&before, &after).unified_diff().to_string()
}
