//! From drafts to a verdict: levels, exemptions and leniency are applied here and nowhere else.

use super::Review;
use crate::Set;
use crate::api::{Exempted, Finding, Level, Severity, Verdict};
use crate::ownership::permission::PERMISSION;
use crate::policy::Claimant;
use crate::rule::{Authority, Draft, Rule, Weight};
use crate::sort::sort;

pub(crate) static UNCHECKED: Rule = Rule {
    id: "unchecked",
    authority: Authority::Added(Level::Warn),
    summary: "A rule needs something that usher was not told.",
    explanation: "Unknown is not absent. Give the missing objects with --bundle, --cluster or --live, or say with \
        --complete that what is not in the files does not exist. In a cluster, a rule that is set to deny and \
        cannot be checked denies under its own id, and one that only warns stays quiet.",
};

/// More would only bury the first, and no response should outgrow its request.
const MOST_FINDINGS: usize = 100;

/// Which denials of added rules an update is spared.
pub(super) enum Leniency {
    None,
    All,
    /// The old object drew the same rule id and message.
    Known(Set<(&'static str, String)>),
}

impl Leniency {
    fn covers(&self, draft: &Draft) -> bool {
        draft.rule.is_added()
            && !draft.rule.is(&PERMISSION)
            && match self {
                Self::None => false,
                Self::All => true,
                Self::Known(known) => known.contains(&(draft.rule.id, draft.message.clone())),
            }
    }
}

pub(super) fn settle(review: &Review<'_>, drafts: Vec<Draft>, leniency: &Leniency, patch: Option<String>) -> Verdict {
    let (mut findings, mut exempted) = (Vec::new(), Vec::new());
    let (mut denials, mut warnings) = (0, 0);
    for mut draft in drafts {
        let (level, waiver) = level_of(review, &mut draft);
        let lenient = draft.weight == Weight::Advisory || leniency.covers(&draft);
        let severity = |level| if level == Level::Deny && !lenient { Severity::Deny } else { Severity::Warn };
        if level != Level::Ignore {
            let count = if severity(level) == Severity::Deny { &mut denials } else { &mut warnings };
            *count += 1;
            if *count <= MOST_FINDINGS {
                findings.push(draft.into_finding(severity(level)));
            }
        } else if let Some(reason) = waiver.filter(|_| exempted.len() < MOST_FINDINGS) {
            let severity = severity(review.policies().level(draft.rule));
            exempted.push(Exempted { finding: draft.into_finding(severity), reason: reason.into() });
        }
    }
    let lines =
        |severity| findings.iter().filter(move |finding: &&Finding| finding.severity == severity).map(Finding::line);
    Verdict {
        uid: review.uid.into(),
        namespace: review.namespace.into(),
        allowed: denials == 0,
        patch,
        message: (denials > 0).then(|| lines(Severity::Deny).collect::<Vec<_>>().join("\n")),
        warnings: lines(Severity::Warn).collect(),
        audit_annotations: audit_annotations(&findings, &exempted),
        notes: review.notes.as_ref().map(std::cell::RefCell::take).unwrap_or_default(),
        findings,
        exempted,
    }
}

/// The level of a draft, and the reason if an exemption lowered it to nothing.
fn level_of<'a>(review: &Review<'a>, draft: &mut Draft) -> (Level, Option<&'a str>) {
    let level_for = |draft: &Draft| match draft.rule.authority {
        Authority::Stock if !review.stands_in_for_server() => (Level::Ignore, None),
        Authority::Stock | Authority::Fixed => (Level::Deny, None),
        Authority::Added(_) => review.policies().level_for(draft, || claimant(review, draft)),
    };
    match (draft.weight, level_for(draft)) {
        (Weight::Full | Weight::Advisory, settled) => settled,
        (Weight::Unchecked, (Level::Ignore, _)) => (Level::Ignore, None),
        (Weight::Unchecked, (Level::Deny, _)) if review.is_behind_server() => (Level::Deny, None),
        (Weight::Unchecked, _) if review.is_behind_server() => (Level::Ignore, None),
        (Weight::Unchecked, _) => {
            draft.rule = &UNCHECKED;
            level_for(draft)
        }
    }
}

fn claimant<'a>(review: &Review<'a>, draft: &Draft) -> Claimant<'a> {
    let metadata = review.subject().get("metadata");
    let namespace = review.home_namespace();
    match review.pod.filter(|pod| pod.is_template && draft.path.pointer.starts_with(&pod.top.path().pointer)) {
        // Controllers will create these pods, not the user.
        Some(template) => Claimant { namespace, labels: template.labels(), user: Default::default() },
        None => Claimant { namespace, labels: metadata.get("labels"), user: review.user },
    }
}

fn audit_annotations(findings: &[Finding], exempted: &[Exempted]) -> Vec<(String, String)> {
    let mut annotations = Vec::new();
    let mut add = |key: &str, mut entries: Vec<&str>| {
        sort(&mut entries);
        entries.dedup();
        annotations.extend((!entries.is_empty()).then(|| (key.to_owned(), entries.join(", "))));
    };
    for (key, severity) in [("denied", Severity::Deny), ("warned", Severity::Warn)] {
        add(
            key,
            findings.iter().filter(|finding| finding.severity == severity).map(|finding| &*finding.rule).collect(),
        );
    }
    let waived: Vec<_> =
        exempted.iter().map(|Exempted { finding, reason }| format!("{} ({reason})", finding.rule)).collect();
    add("exempted", waived.iter().map(String::as_str).collect());
    annotations
}
