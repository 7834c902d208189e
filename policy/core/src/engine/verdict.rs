//! From violations to a verdict: levels, exemptions and ratcheting are applied here and nowhere else.

use super::ratcheting::Ratcheting;
use crate::collections::distinct;
use crate::framework::api::{Exempted, Finding, Level, Severity, Verdict};
use crate::framework::policy::exemption::ExemptionSubject;
use crate::framework::policy::levels::{EffectiveLevel, Remark};
use crate::framework::report::{Certainty, Violation};
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule};
use crate::kubernetes::pod::Pod;
use crate::subjects::affinity::rollout::STALL;

pub(crate) static UNCHECKED: Rule = Rule {
    id: "unchecked",
    authority: Authority::Added(Level::Warn),
    summary: "A rule needs an object that usher was not given.",
    explanation: "Pass the missing objects with --cluster, or use --live. For a chart or an overlay, check its \
        rendered output. This rule is only for the command line. The webhook reads missing objects from the \
        cluster.",
};

pub(crate) static EXPIRING: Rule = Rule {
    id: "exemption-expiring",
    authority: Authority::Added(Level::Warn),
    summary: "An object relies on an exemption that expires within 14 days, or that has stopped applying.",
    explanation: "Fix the object before the exemption ends, or extend the exemption. Even at the level deny, this rule \
        only warns. To fail CI on it, use --deny-warnings. Under Kubewarden usher has no clock, so it ignores \
        exemptions that have `expires`.",
};

/// More would only bury the first, and no response should outgrow its request.
const MAX_FINDINGS: usize = 100;

pub(super) fn of(
    review: &Review<'_>,
    violations: Vec<Violation>,
    ratcheting: &Ratcheting,
    patch: Option<String>,
) -> Verdict {
    let (mut findings, mut exempted) = (Vec::new(), Vec::new());
    let (mut denials, mut warnings) = (0, 0);
    let mut violations = std::collections::VecDeque::from(violations);
    while let Some(mut violation) = violations.pop_front() {
        let EffectiveLevel { level, exempted_for, remark, .. } = level_of(review, &mut violation);
        if let Some(remark) = remark.filter(|_| !violation.rule.is(&EXPIRING) && !violation.rule.is(&UNCHECKED)) {
            add_remark(review, &violation, level, remark);
            violations.extend(review.report.take());
        }
        let is_spared = ratcheting.spares(&violation, review.object);
        let lenient = violation.certainty == Certainty::Advisory || is_spared;
        if is_spared && level == Level::Deny && refuses_new_pods(review, &violation) {
            violation.message = format!("no new pod of this workload will be admitted: {}", violation.message);
        }
        let is_repeat = |earlier: &Finding| earlier.rule == violation.rule.id && earlier.message == violation.message;
        if (violation.rule.is(&UNCHECKED) || violation.rule.is(&EXPIRING)) && findings.iter().any(is_repeat) {
            continue;
        }
        let severity = |level| if level == Level::Deny && !lenient { Severity::Deny } else { Severity::Warn };
        if level != Level::Ignore {
            let count = if severity(level) == Severity::Deny { &mut denials } else { &mut warnings };
            *count += 1;
            if *count <= MAX_FINDINGS {
                findings.push(violation.into_finding(severity(level)));
            }
        } else if let Some(reason) = exempted_for
            && exempted.len() < MAX_FINDINGS
        {
            let severity = severity(review.policies().level(violation.rule));
            exempted.push(Exempted { finding: violation.into_finding(severity), reason: reason.into() });
        }
    }
    let lines = |severity, count: usize| {
        let mut lines = Vec::with_capacity(count.min(MAX_FINDINGS));
        lines.extend(findings.iter().filter(|finding| finding.severity == severity).map(Finding::line));
        lines
    };
    Verdict {
        uid: review.uid.into(),
        namespace: review.namespace.into(),
        allowed: denials == 0,
        patch,
        message: (denials > 0).then(|| lines(Severity::Deny, denials).join("\n")),
        warnings: lines(Severity::Warn, warnings),
        audit_annotations: audit_annotations(&findings, &exempted),
        notes: review.take_notes(),
        findings,
        exempted,
    }
}

fn add_remark(review: &Review<'_>, violation: &Violation, level: Level, remark: Remark<'_>) {
    let (rule, path) = (violation.rule.id, violation.path.clone());

    let (exemption, state, help) = match remark {
        Remark::NoLabels(why) => return review.unchecked_namespace(&UNCHECKED, path, why),
        Remark::EndsSoon(exemption) if level == Level::Ignore => {
            (exemption, "expires at", "fix the object before then, or extend the exemption")
        }
        Remark::Expired(exemption) if level != Level::Ignore => {
            (exemption, "expired at", "correct the object, or have the exemption extended")
        }
        Remark::NoTime(exemption) if level != Level::Ignore => (
            exemption,
            "does not apply, since usher has no clock here and it expires at",
            "use an exemption without expires here",
        ),
        _ => return,
    };
    let Some(end) = exemption.expires else { return };
    let message = format!("the exemption from {rule} {state} {end} (reason: {:?})", exemption.reason);
    review.report.push(Violation::new(&EXPIRING, path, message, help).advisory());
}

/// Offline, a rule that could not be checked is reported under `unchecked`.
fn level_of<'a>(review: &Review<'a>, violation: &mut Violation) -> EffectiveLevel<'a> {
    let subject = exemption_subject(review, violation);
    let level_for = |violation: &Violation| match violation.rule.authority {
        Authority::Stock if !review.stands_in_for_server() => Level::Ignore.into(),
        Authority::Stock | Authority::Fixed => Level::Deny.into(),
        Authority::Added(_) => {
            review.policies().level_for(review.facts, violation.rule, &violation.raised_by, &subject)
        }
    };
    let effective = level_for(violation);
    match (violation.certainty, effective.level) {
        (Certainty::Full | Certainty::Advisory, _) => effective,
        (Certainty::Unchecked, Level::Ignore) => Level::Ignore.into(),
        (Certainty::Unchecked, Level::Deny) if review.is_behind_server() => Level::Deny.into(),
        (Certainty::Unchecked, _) if review.is_behind_server() => Level::Ignore.into(),
        (Certainty::Unchecked, _) => {
            violation.rule = &UNCHECKED;
            level_for(violation)
        }
    }
}

fn template_of<'a>(review: &Review<'a>, violation: &Violation) -> Option<Pod<'a>> {
    review
        .pods
        .iter()
        .copied()
        .find(|pod| pod.is_template && violation.path.pointer.starts_with(&pod.top.path().pointer))
}

/// Whether the pods of a template will have its violation too. A stalled rollout is the workload's alone.
fn refuses_new_pods(review: &Review<'_>, violation: &Violation) -> bool {
    violation.certainty == Certainty::Full && !violation.rule.is(&STALL) && template_of(review, violation).is_some()
}

fn exemption_subject<'a>(review: &Review<'a>, violation: &Violation) -> ExemptionSubject<'a> {
    let metadata = review.subject().get("metadata");
    let namespace = review.home_namespace();
    match template_of(review, violation) {
        // Controllers will create these pods, not the user.
        Some(template) => ExemptionSubject { namespace, labels: template.labels(), user: Default::default() },
        None => ExemptionSubject { namespace, labels: metadata.get("labels"), user: review.user },
    }
}

fn audit_annotations(findings: &[Finding], exempted: &[Exempted]) -> Vec<(String, String)> {
    let mut annotations = Vec::new();
    let mut add = |key: &str, entries: Vec<&str>| {
        let value = match entries[..] {
            [] => return,
            [only] => only.to_owned(),
            _ => distinct(entries).join(", "),
        };
        annotations.push((key.to_owned(), value));
    };
    let (mut denied, mut warned) = (Vec::new(), Vec::new());
    for finding in findings {
        if finding.severity == Severity::Deny { &mut denied } else { &mut warned }.push(&*finding.rule);
    }
    add("denied", denied);
    add("warned", warned);
    if !exempted.is_empty() {
        let waived: Vec<_> =
            exempted.iter().map(|Exempted { finding, reason }| format!("{} ({reason})", finding.rule)).collect();
        add("exempted", waived.iter().map(String::as_str).collect());
    }
    annotations
}
