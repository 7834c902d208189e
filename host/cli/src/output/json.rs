//! Results for programs.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use usher_runtime::Finding;

use crate::input::{Located, Severity};
use crate::session::judge::{Judged, Judgement};
use crate::terminal::to_stdout;

pub(crate) fn print(value: &impl Serialize) -> Result<()> {
    to_stdout(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

/// Objects that are JSON already, as YAML documents.
pub(crate) fn documents(objects: impl IntoIterator<Item = impl AsRef<str>>) -> Result<String> {
    let yaml = objects.into_iter().map(|object| to_yaml(object.as_ref()));
    Ok(yaml.collect::<Result<Vec<_>>>()?.join("---\n"))
}

pub(crate) fn to_yaml(json: &str) -> Result<String> {
    Ok(usher_manifest::to_yaml(json).map_err(|diagnostic| diagnostic.problem)?)
}

pub(crate) fn severity(finding: &Finding) -> &'static str {
    if finding.denies() { "deny" } else { "warn" }
}

fn finding(object: &Located<'_>, finding: &Finding) -> Value {
    json!({
        "rule": finding.rule,
        "severity": severity(finding),
        "path": finding.path,
        "message": finding.advice(),
        "line": object.line_of(&finding.pointer),
    })
}

pub(crate) fn judgement(judgement: &Judgement<'_>) -> Value {
    let object = |Judged { object, verdict }: &Judged<'_>| {
        let exempted = verdict
            .exempted
            .iter()
            .map(|waived| json!({"finding": finding(object, &waived.finding), "reason": waived.reason}));
        json!({
            "apiVersion": object.api_version,
            "kind": object.kind,
            "namespace": verdict.namespace,
            "name": object.name.as_deref().unwrap_or_default(),
            "file": object.input.name,
            "line": object.line,
            "allowed": verdict.allowed,
            "findings": verdict.findings.iter().map(|found| finding(object, found)).collect::<Value>(),
            "exempted": exempted.collect::<Value>(),
        })
    };
    let problems = judgement.problems.iter().map(|problem| {
        let severity = match problem.severity {
            Severity::Note => "note",
            Severity::Warning => "warn",
            Severity::Denial => "deny",
            Severity::Error => "error",
        };
        let mut entry =
            json!({"severity": severity, "file": problem.file, "line": problem.line, "message": problem.message});
        if let Some(rule) = problem.rule() {
            entry["rule"] = rule.into();
        }
        entry
    });
    json!({"objects": judgement.objects.iter().map(object).collect::<Value>(), "problems": problems.collect::<Value>()})
}
