//! Runs one case and compares what comes out.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use usher_runtime::{Component, Finding, Knowledge, Origin, Phase, Runtime, Verdict};

use super::read::{self, Case, Operation, Source, Suite};
use crate::input::{self, Purpose};
use crate::output::json::to_yaml;
use crate::session::{LIMITS, Session, SharedFlags};
use crate::terminal::{Escaped, Printer};

pub(crate) enum Mismatch {
    Plain(String),
    /// Both as YAML.
    Object {
        expected: String,
        actual: String,
    },
}

pub(crate) struct CaseResult {
    pub(crate) mismatches: Vec<Mismatch>,
    /// Why each preset did or did not match, and the findings that are not among the mismatches.
    pub(crate) notes: Vec<String>,
}

/// Marks an error that every other case of the suite would repeat.
#[derive(Debug)]
pub(crate) struct BrokenBundle;

impl std::fmt::Display for BrokenBundle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("no case of this suite can run")
    }
}

pub(crate) struct Runner<'s> {
    pub(crate) component: Component,
    pub(crate) shared: &'s SharedFlags,
    pub(crate) update: bool,
}

impl Suite {
    /// The folder that holds the suite's `tests` folder, or else the suite's own.
    fn bundle_folder(&self) -> Result<PathBuf> {
        let depth = self.folder.canonicalize()?.ancestors().take(3).position(|folder| folder.ends_with("tests"));
        Ok(self.folder.join("../".repeat(depth.map_or(0, |depth| depth + 1))))
    }

    /// None for an object that is written in place.
    fn path_of(&self, source: &RawValue) -> Option<PathBuf> {
        serde_json::from_str::<String>(source.get()).ok().map(|path| self.folder.join(path))
    }

    /// The JSON of the one object that a source stands for.
    fn object(&self, source: &RawValue) -> Result<String> {
        let Some(path) = self.path_of(source) else { return Ok(source.get().into()) };
        // A whole object, whatever a kustomization nearby says.
        let inputs = input::read(std::slice::from_ref(&path), Purpose::Cluster);
        if let Some(problem) = inputs.problems.first() {
            bail!("{}: {}", problem.file, problem.message);
        }
        match &inputs.objects().collect::<Vec<_>>()[..] {
            [only] => Ok(only.json.clone()),
            several => bail!("{} holds {} objects, and a case takes one", path.display(), several.len()),
        }
    }

    /// Gives the warnings about objects that are written in place.
    fn load<'s>(
        &self,
        session: &mut Session,
        origin: Origin,
        sources: impl Iterator<Item = &'s Source> + Clone,
    ) -> Result<Vec<Finding>> {
        session.load_files(origin, &sources.clone().filter_map(|source| self.path_of(source)).collect::<Vec<_>>())?;
        let inline =
            sources.filter(|source| self.path_of(source).is_none()).map(|source| source.get().into()).collect();
        let findings: Vec<_> = session
            .runtime
            .load(origin, &session.namespace, inline)?
            .into_iter()
            .flat_map(|report| report.findings)
            .collect();
        match findings.iter().find(|finding| finding.denies()) {
            Some(error) => bail!("an object of the case cannot be loaded: {}: {}", error.path, error.advice()),
            None => Ok(findings),
        }
    }
}

impl Runner<'_> {
    pub(crate) fn run(&self, suite: &Suite, case: &Case) -> Result<CaseResult> {
        let mut session = Session::new(Runtime::new(self.component.clone(), LIMITS), self.shared);
        session.namespace = case.namespace.clone().unwrap_or(session.namespace);
        session.options.explain = true;
        session.options.knowledge =
            if case.complete.unwrap_or(true) { Knowledge::Complete } else { Knowledge::Partial };
        if let Some(version) = case.kubernetes_version.as_ref().or(suite.kubernetes_version.as_ref()) {
            session.kubernetes_version = Some(version.0.clone());
        }
        session.now = case.now.clone().or(session.now);
        session.load_flags(self.shared)?;
        if suite.bundle.is_none() && self.shared.bundle.is_empty() {
            session.load_files(Origin::Bundle, &[suite.bundle_folder()?]).context(BrokenBundle)?;
        }
        let mut findings =
            suite.load(&mut session, Origin::Bundle, suite.bundle.iter().flatten().chain(&case.bundle))?;
        findings.extend(suite.load(&mut session, Origin::Cluster, suite.cluster.iter().chain(&case.cluster))?);

        let object = suite.object(&case.object)?;
        let verdict = decide(&session, suite, case, &object)?;
        findings.extend(verdict.findings.iter().cloned());
        let mut mismatches = Vec::new();
        if verdict.allowed != case.expect.allowed {
            let word = |allowed| if allowed { "allowed" } else { "denied" };
            mismatches.push(Mismatch::Plain(format!(
                "expected it to be {}, but it is {}",
                word(case.expect.allowed),
                word(verdict.allowed)
            )));
        }
        mismatches.extend(compare_rules("rules", case.expect.rules.as_ref(), findings.iter()));
        mismatches.extend(compare_rules(
            "exempted",
            case.expect.exempted.as_ref(),
            verdict.exempted.iter().map(|waived| &waived.finding),
        ));
        let mut notes = verdict.notes;
        if !mismatches.is_empty() {
            mismatches.extend(findings.iter().map(describe).map(Mismatch::Plain));
            return Ok(CaseResult { mismatches, notes });
        }
        // A preset that matches can still be dropped for a conflict.
        notes.extend(findings.iter().map(describe));
        if let Some(expected) = &case.expect.object {
            let actual = usher_manifest::apply_patch(&object, verdict.patch.as_deref().unwrap_or("[]"))?;
            mismatches.extend(self.compare_objects(suite, case, expected, &actual)?);
            if self.update && matches!(mismatches[..], [Mismatch::Object { .. }]) {
                mismatches.push(Mismatch::Plain("not updated: expect.object must name a separate file".into()));
            }
        }
        Ok(CaseResult { mismatches, notes })
    }

    fn compare_objects(&self, suite: &Suite, case: &Case, source: &RawValue, actual: &str) -> Result<Option<Mismatch>> {
        let is_the_input = source.get() == case.object.get();
        let actual_value: Value = serde_json::from_str(actual)?;
        let expected = suite.object(source).and_then(|json| Ok(serde_json::from_str::<Value>(&json)?));
        match (expected, suite.path_of(source)) {
            (Ok(expected), _) if expected == actual_value => Ok(None),
            (_, Some(path)) if self.update && !is_the_input => {
                std::fs::create_dir_all(path.parent().unwrap_or(&suite.folder))?;
                std::fs::write(&path, to_yaml(actual)?).with_context(|| format!("cannot write {}", path.display()))?;
                let mut printer = Printer::stderr();
                printer.line(Escaped(format_args!("wrote {}", path.display())));
                printer.finish().map(|()| None)
            }
            (Err(_), Some(path)) if !path.exists() => {
                Ok(Some(Mismatch::Plain(format!("{} is missing; --update writes it", path.display()))))
            }
            // By way of `Value`, so that both have their keys in one order.
            (expected, _) => Ok(Some(Mismatch::Object {
                expected: to_yaml(&expected?.to_string())?,
                actual: to_yaml(&actual_value.to_string())?,
            })),
        }
    }
}

/// A case with an operation, a user or a phase is an admission request; any other is a manifest.
fn decide(session: &Session, suite: &Suite, case: &Case, object: &str) -> Result<Verdict> {
    if case.operation.is_none() && case.user.is_none() && case.phase.is_none() {
        return Ok(session.check(object)?);
    }
    // Judging it as a manifest tells which namespace it lives in, if any.
    let namespace = session.check(object)?.namespace;
    let operation = case.operation.unwrap_or(Operation::Create);
    let given = RawValue::from_string(object.into())?;
    let old = case.old_object.as_ref().map(|old| anyhow::Ok(RawValue::from_string(suite.object(old)?)?)).transpose()?;
    let (object, old) = if operation == Operation::Delete { (None, Some(given)) } else { (Some(given), old) };
    let user = case
        .user
        .as_ref()
        .map_or_else(|| json!({"username": "admin", "groups": ["system:masters"]}), |user| json!(user));
    let options = json!({"propagationPolicy": case.cascade});
    let request = json!({
        "operation": operation, "namespace": namespace, "object": object,
        "oldObject": old, "userInfo": user, "options": options,
    });
    let phase = match case.phase {
        None => Phase::Both,
        Some(read::Phase::Mutate) => Phase::Mutate,
        Some(read::Phase::Validate) => Phase::Validate,
    };
    Ok(session.review(request.to_string().as_bytes(), phase)?)
}

fn describe(finding: &Finding) -> String {
    let place = if finding.path.is_empty() { String::new() } else { format!(" (at {})", finding.path) };
    format!("[{}] {}{place}", finding.rule, finding.advice())
}

fn compare_rules<'f>(
    field: &str,
    expected: Option<&BTreeSet<String>>,
    found: impl Iterator<Item = &'f Finding>,
) -> Option<Mismatch> {
    let found: BTreeSet<_> = found.map(|finding| finding.rule.clone()).collect();
    let list = |ids: &BTreeSet<String>| ids.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
    expected
        .filter(|expected| **expected != found)
        .map(|expected| Mismatch::Plain(format!("expected {field} [{}], but got [{}]", list(expected), list(&found))))
}
