//! A verdict as an AdmissionReview.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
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
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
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
    let patch = verdict.patch.as_ref().filter(|_| verdict.allowed);
    let response = Response {
        uid: &verdict.uid,
        allowed: verdict.allowed,
        status: verdict.message.as_deref().map(|message| Status { code: 403, reason: "Forbidden", message }),
        patch_type: patch.map(|_| "JSONPatch"),
        patch: patch.map(|patch| BASE64_STANDARD.encode(patch)),
        warnings: &verdict.warnings,
        audit_annotations: verdict.audit_annotations.iter().map(|(key, value)| (&**key, &**value)).collect(),
    };
    let mut json = Vec::with_capacity(response.patch.as_ref().map_or(0, String::len) + 512);
    // Writing strings to a vector cannot fail.
    let _ = serde_json::to_writer(
        &mut json,
        &Review { api_version: "admission.k8s.io/v1", kind: "AdmissionReview", response },
    );
    json
}
