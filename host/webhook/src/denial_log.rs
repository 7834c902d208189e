//! The log lines of a denial, a warning and a withheld patch: who asked for what, and what usher made of it.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use tracing::{info, warn};
use usher_runtime::Verdict;

use crate::{Settings, lock, logging};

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

/// What a log line says of a request.
struct Summary {
    operation: Option<String>,
    kind: Option<String>,
    name: Option<String>,
    user: Option<String>,
    is_dry_run: bool,
}

/// `what` is the word for the request, should it be unreadable.
fn summarize(review: &[u8], verdict: &Verdict, what: &str) -> Summary {
    let request = match serde_json::from_slice::<Review>(review) {
        Ok(review) => review.request,
        Err(error) => {
            // The error's own text can quote a value.
            let (line, column) = (error.line(), error.column());
            warn!(uid = verdict.uid, line, column, "cannot read who sent a {what} request");
            Request::default()
        }
    };
    Summary {
        operation: request.operation,
        kind: request.kind.and_then(|kind| kind.kind),
        name: request.name.or_else(|| request.object?.metadata?.generate_name),
        user: request.user_info.and_then(|user| user.username),
        is_dry_run: request.dry_run == Some(true),
    }
}

pub(crate) fn log_withheld_patch(review: &[u8], verdict: &Verdict, changes: &[String]) {
    let Summary { operation, kind, name, user, is_dry_run } = summarize(review, verdict, "reviewed");
    info!(
        uid = verdict.uid,
        operation,
        kind,
        namespace = verdict.namespace,
        name,
        user,
        dryRun = is_dry_run,
        json.changes = %json!(changes),
        "would be patched"
    );
}

/// Warnings can come with every pod of a large rollout, so only some are logged. The metrics count them all.
#[derive(Default)]
pub(crate) struct WarningLog(Mutex<Window>);

#[derive(Default)]
struct Window {
    start: Option<Instant>,
    logged: u32,
    /// Since the last line.
    skipped: u64,
}

const WINDOW: Duration = Duration::from_secs(10);
const LINES_PER_WINDOW: u32 = 20;

impl WarningLog {
    pub(crate) fn log(&self, review: &[u8], verdict: &Verdict) {
        let Some(skipped) = lock(&self.0).take_line() else { return };
        let Summary { operation, kind, name, user, is_dry_run } = summarize(review, verdict, "reviewed");
        let findings: Value =
            verdict.findings.iter().map(|finding| json!({"rule": finding.rule, "path": finding.path})).collect();
        info!(uid = verdict.uid, operation, kind, namespace = verdict.namespace, name, user, dryRun = is_dry_run, json.findings = %findings, skipped, "warned");
    }
}

impl Window {
    /// None if this one is not to be logged, and else how many were not before it.
    fn take_line(&mut self) -> Option<u64> {
        if self.start.is_none_or(|start| start.elapsed() >= WINDOW) {
            (self.start, self.logged) = (Some(Instant::now()), 0);
        }
        if self.logged == LINES_PER_WINDOW {
            self.skipped += 1;
            return None;
        }
        self.logged += 1;
        Some(std::mem::take(&mut self.skipped))
    }
}

pub(crate) fn log_denial(review: &[u8], verdict: &Verdict, settings: &Settings) {
    let Summary { operation, kind, name, user, is_dry_run } = summarize(review, verdict, "denied");
    let message = if settings.audit { "would be denied" } else { "denied" };
    warn!(
        uid = verdict.uid,
        operation,
        kind,
        namespace = verdict.namespace,
        name,
        user,
        dryRun = is_dry_run,
        json.findings = %logging::denials(&verdict.findings),
        "{message}"
    );
}

#[cfg(test)]
mod tests {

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
    fn warnings_are_logged_at_a_bounded_rate_and_the_rest_are_counted() {
        let log = WarningLog::default();
        let warn = |count| logging::captured(|| (0..count).for_each(|_| log.log(br#"{"request": {}}"#, &denying())));
        assert_eq!(warn(LINES_PER_WINDOW + 5).len(), LINES_PER_WINDOW as usize);
        lock(&log.0).start = None;
        assert_eq!(warn(1)[0]["skipped"], 5);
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
