//! A verdict as an AdmissionReview.

use std::collections::BTreeMap;

use base64::Engine;
use serde::Serialize;
use usher_runtime::Verdict;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Review<'v> {
    api_version: &'static str,
    kind: &'static str,
    response: Response<'v>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'v> {
    uid: &'v str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status<'v>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'v [String],
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: BTreeMap<&'v str, &'v str>,
}

#[derive(Serialize)]
struct Status<'v> {
    code: u16,
    reason: &'static str,
    message: &'v str,
}

/// The JSON of the AdmissionReview v1 that answers a request.
pub fn admission_review(verdict: &Verdict) -> Vec<u8> {
    let patch = if verdict.allowed { verdict.patch.as_ref() } else { None };
    let response = Response {
        uid: &verdict.uid,
        allowed: verdict.allowed,
        status: verdict.message.as_deref().map(|message| Status { code: 403, reason: "Forbidden", message }),
        warnings: &verdict.warnings,
        audit_annotations: verdict.audit_annotations.iter().map(|(key, value)| (&**key, &**value)).collect(),
    };
    let mut json = Vec::with_capacity(patch.map_or(0, |patch| patch.len() / 3 * 4) + 512);
    // Writing strings to a vector cannot fail.
    let _ = serde_json::to_writer(
        &mut json,
        &Review { api_version: "admission.k8s.io/v1", kind: "AdmissionReview", response },
    );
    // Most of an answer is its patch. Base64 needs no escapes, so it is spared the search for them.
    if let Some(patch) = patch {
        json.truncate(json.len().saturating_sub(CLOSING.len()));
        json.extend(br#","patchType":"JSONPatch","patch":""#);
        json.extend(base64().encode(patch).as_bytes());
        json.push(b'"');
        json.extend(CLOSING);
    }
    json
}

/// Of the response, and of the review around it.
const CLOSING: &[u8] = b"}}";

fn base64() -> impl Engine {
    cfg_select! {
        any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")) => {
            base64::engine::Simd::standard(base64::engine::general_purpose::PAD)
        }
        _ => { base64::prelude::BASE64_STANDARD }
    }
}
