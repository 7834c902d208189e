//! The conditions `Accepted` and `InForce`.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::Serialize;
use serde_json::{Value, json};
use usher_runtime::Finding;

use super::grants::{Grants, NAME};
use super::needs::{Assessment, Needs};
use super::{Mode, StatusSettings};
use crate::reloader::stored::{Entry, Fallback, Outcome, Refusal};

/// A message is a column of `kubectl get`.
const MAX_LISTED: usize = 5;
const MAX_MESSAGE_CHARACTERS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Serialize)]
enum Truth {
    True,
    False,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
enum Reason {
    Accepted,
    Invalid,
    Conflict,
    Overridden,
    NamespaceExcluded,
    UnknownKind,
    MissingRights,
    NotRegistered,
    ReportOnly,
    Audit,
    Enforced,
}

#[derive(Clone, PartialEq, Serialize)]
struct Condition {
    status: Truth,
    reason: Reason,
    message: String,
}

impl Condition {
    fn new(status: Truth, reason: Reason, message: impl AsRef<str>) -> Self {
        Self { status, reason, message: message.as_ref().chars().take(MAX_MESSAGE_CHARACTERS).collect() }
    }
}

/// An object's status, without the times and the spec that go into it.
#[derive(Clone, PartialEq)]
pub(super) struct Status {
    generation: i64,
    last_accepted: Option<i64>,
    accepted: Condition,
    in_force: Condition,
}

/// All that a status depends on, beside the object.
pub(super) struct Circumstances<'c> {
    pub(super) settings: &'c StatusSettings,
    pub(super) usual_needs: &'c Needs,
    pub(super) grants: &'c Grants,
}

impl Status {
    pub(super) fn of(entry: &Entry, assessment: &Assessment, circumstances: &Circumstances<'_>) -> Self {
        let valid = Condition::new(Truth::True, Reason::Accepted, "");
        let (accepted, in_force) = match &entry.outcome {
            Outcome::Accepted => (valid, circumstances.in_force(entry, assessment)),
            Outcome::Overridden(finding) => (valid, Condition::new(Truth::False, Reason::Overridden, finding.advice())),
            Outcome::Refused { reason, findings, fallback } => {
                let reason = if *reason == Refusal::Invalid { Reason::Invalid } else { Reason::Conflict };
                let causes = listed(findings.iter().map(describe), ". ");
                let message = match fallback {
                    Fallback::Loaded { generation } => format!("generation {generation} is used instead. {causes}"),
                    Fallback::Absent | Fallback::Refused => causes.clone(),
                };
                (Condition::new(Truth::False, reason, causes), Condition::new(Truth::False, reason, message))
            }
        };
        Self {
            generation: entry.object.generation,
            last_accepted: entry.last_accepted_generation(),
            accepted,
            in_force,
        }
    }

    /// Whether it waits for something that no watch reports.
    pub(super) fn is_waiting(&self) -> bool {
        matches!(self.in_force.reason, Reason::MissingRights | Reason::NotRegistered)
    }

    fn conditions(&self) -> [(&str, &Condition); 2] {
        [("Accepted", &self.accepted), ("InForce", &self.in_force)]
    }

    pub(super) fn is_recorded_in(&self, stored: &Value) -> bool {
        let is_recorded = |(name, condition): (&str, &Condition)| {
            let wanted = json!(condition);
            find(stored, name)
                .is_some_and(|found| ["status", "reason", "message"].iter().all(|key| found[key] == wanted[key]))
        };
        stored["observedGeneration"] == self.generation
            && stored["lastAccepted"]["generation"].as_i64() == self.last_accepted
            && self.conditions().into_iter().all(is_recorded)
    }

    /// As `meta.SetStatusCondition`, a condition keeps its time while its status stays.
    pub(super) fn to_json(&self, entry: &Entry) -> Value {
        let now = json!(format!("{:.0}", jiff::Timestamp::now()));
        let conditions = self.conditions().map(|(name, Condition { status, reason, message })| {
            let unchanged = find(&entry.object.status, name).filter(|old| old["status"] == json!(status));
            json!({
                "type": name,
                "status": status,
                "reason": reason,
                "message": message,
                "observedGeneration": self.generation,
                "lastTransitionTime": unchanged.and_then(|old| old.get("lastTransitionTime")).unwrap_or(&now),
            })
        });
        let mut status = json!({"observedGeneration": self.generation, "conditions": conditions});
        if let Some(revision) = entry.last_accepted() {
            status["lastAccepted"] = json!({"generation": revision.generation, "spec": revision.spec});
            if revision.generation == self.generation {
                status["lastAccepted"]["resourceVersion"] = entry.object.version_of_spec.clone().into();
            }
        }
        status
    }
}

impl Circumstances<'_> {
    /// For an object that is loaded.
    fn in_force(&self, entry: &Entry, assessment: &Assessment) -> Condition {
        let off = |reason, message: String| Condition::new(Truth::False, reason, message);
        let Self { settings, grants, .. } = self;
        let namespace = &entry.object.key.namespace;
        if settings.excluded_namespaces.contains(namespace) {
            return off(Reason::NamespaceExcluded, format!("the webhooks leave out namespace {namespace}"));
        }
        if let Some(failure) = &assessment.failure {
            return off(Reason::UnknownKind, failure.clone());
        }
        let needs = assessment.needs.as_ref().unwrap_or(self.usual_needs);
        if !needs.rights.is_disjoint(&grants.missing_rights) {
            let rights = listed(needs.rights.intersection(&grants.missing_rights), ", ");
            return off(Reason::MissingRights, format!("usher may not {rights}; grant that to its ServiceAccount"));
        }
        if !grants.missing_to_read.is_empty() {
            let rights = listed(&grants.missing_to_read, ", ");
            let message = format!("usher may not {rights}, so it cannot tell which requests it is sent");
            return Condition::new(Truth::Unknown, Reason::MissingRights, message);
        }
        let unsent: BTreeSet<_> =
            needs.subscriptions.difference(&grants.subscriptions).map(|one| one.request()).collect();
        if !unsent.is_empty() {
            return off(Reason::NotRegistered, self.explain_unsent(unsent));
        }
        let warnings = listed(&assessment.warnings, ". ");
        match settings.mode {
            Mode::Enforce => Condition::new(Truth::True, Reason::Enforced, warnings),
            Mode::Audit => {
                let message = format!("with --audit, usher patches but denies nothing. {warnings}");
                Condition::new(Truth::True, Reason::Audit, message.trim_end_matches([' ', '.']))
            }
            Mode::ReportOnly => off(Reason::ReportOnly, "with --report-only, usher neither patches nor denies".into()),
        }
    }

    fn explain_unsent(&self, requests: BTreeSet<String>) -> String {
        let cause = if self.grants.subscriptions.is_empty() {
            format!("the webhook configurations named {NAME} are missing or empty")
        } else {
            format!("the webhook configurations named {NAME} do not cover {}", listed(requests, ", "))
        };
        match &self.grants.missing_to_register[..] {
            [] => cause,
            rights => format!(
                "{cause}, and usher lacks the rights to repair them ({}); apply your `usher manifests` command again with --live",
                listed(rights, ", ")
            ),
        }
    }
}

fn find<'s>(status: &'s Value, name: &str) -> Option<&'s Value> {
    status["conditions"].as_array()?.iter().find(|condition| condition["type"] == name)
}

fn describe(finding: &Finding) -> String {
    format!("{}: {}", finding.path, finding.advice())
}

fn listed(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(MAX_LISTED).map(|item| item.to_string()).collect();
    let rest = items.count();
    shown.extend((rest > 0).then(|| format!("and {rest} more")));
    shown.join(separator)
}
