//! The log line of a denial: who asked for what, and which rules refused it.

use serde::Deserialize;
use tracing::warn;
use usher_runtime::Verdict;

use crate::{Settings, logging};

/// The only parts of an AdmissionReview that may be logged.
#[derive(Deserialize)]
struct Review {
    request: Request,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    operation: Option<String>,
    kind: Option<GroupVersionKind>,
    name: Option<String>,
    user_info: Option<UserInfo>,
    dry_run: Option<bool>,
    object: Option<Object>,
}

#[derive(Deserialize)]
struct GroupVersionKind {
    kind: Option<String>,
}

#[derive(Deserialize)]
struct UserInfo {
    username: Option<String>,
}

#[derive(Deserialize)]
struct Object {
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    generate_name: Option<String>,
}

pub(crate) fn log_denial(review: &[u8], verdict: &Verdict, settings: &Settings) {
    let request = match serde_json::from_slice::<Review>(review) {
        Ok(review) => review.request,
        Err(error) => {
            // The error's own text can quote a value.
            let (line, column) = (error.line(), error.column());
            warn!(uid = verdict.uid, line, column, "cannot read who sent a denied request");
            Request::default()
        }
    };
    let message = if settings.audit { "would be denied" } else { "denied" };
    let kind = request.kind.and_then(|kind| kind.kind);
    let name = request.name.or_else(|| request.object?.metadata?.generate_name);
    let user = request.user_info.and_then(|user| user.username);
    warn!(
        uid = verdict.uid,
        operation = request.operation,
        kind,
        namespace = verdict.namespace,
        name,
        user,
        dryRun = request.dry_run == Some(true),
        json.findings = %logging::denials(&verdict.findings),
        "{message}"
    );
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::tests::fixtures::{denying, settings};

    fn logged(request: &str) -> Vec<Value> {
        let review = format!(r#"{{"request": {request}}}"#);
        logging::captured(|| log_denial(review.as_bytes(), &denying(), &settings()))
    }

    #[test]
    fn a_denial_names_the_request_and_the_rule_however_deep_the_object_is() {
        let deep = "[".repeat(500) + &"]".repeat(500);
        let request = format!(
            r#"{{"operation": "CREATE", "kind": {{"kind": "Pod"}}, "userInfo": {{"username": "ci"}},
            "object": {{"metadata": {{"generateName": "web-"}}, "spec": {{"password": "hunter2", "deep": {deep}}}}}}}"#
        );
        let expected = json!({
            "level": "warn", "message": "denied", "uid": "u", "operation": "CREATE", "kind": "Pod",
            "namespace": "shop", "name": "web-", "user": "ci", "dryRun": false,
            "findings": [{"rule": "some-rule", "path": "spec.password"}],
        });
        assert_eq!(logged(&request), [expected]);
    }

    #[test]
    fn a_request_that_cannot_be_read_is_reported_without_being_quoted() {
        let lines = logged(r#"{"userInfo": "hunter2"}"#);
        let messages: Vec<_> = lines.iter().map(|line| line["message"].as_str().unwrap()).collect();
        assert_eq!(messages, ["cannot read who sent a denied request", "denied"]);
        assert_eq!(lines[1]["findings"][0]["rule"], "some-rule");
        assert!(!json!(lines).to_string().contains("hunter2"));
    }
}
