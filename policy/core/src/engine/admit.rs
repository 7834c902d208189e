//! Admission as the forecasts see it: what a manifest's pods look like once they reach the scheduler.

use super::ratcheting::Ratcheting;
use super::registry::{self, CHECKS, DECODING, POD_MUTATIONS, SERVER_DEFAULTS};
use super::{request, verdict};
use crate::forecasts::placement::workload::{Admission, Admitted, Workload};
use crate::framework::api::{Failure, Options, Severity};
use crate::framework::facts::Facts;
use crate::framework::report::{Certainty, Violation};
use crate::framework::review::Review;
use crate::json::Json;
use crate::subjects::{preset, priority, resources};

/// More would only bury the first.
const MAX_NOTES: usize = 10;

pub(super) struct Rules<'a> {
    pub(super) facts: &'a Facts<'a>,
    pub(super) missing_class: MissingClass,
}

/// What becomes of a pod whose PriorityClass is known not to exist.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MissingClass {
    /// It is placed with the priority 0.
    Noted,
    Refused,
}

impl<'a> Rules<'a> {
    fn review(&self, manifest: Json<'a>, namespace: &'a str) -> Result<Review<'a>, Failure> {
        let request = request::from_manifest(manifest, namespace, &Options::default(), self.facts.objects())?;
        Ok(Review::new(request, self.facts))
    }
}

impl<'a> Admission<'a> for Rules<'a> {
    fn read(&self, manifest: Json<'a>, namespace: &'a str) -> Result<Option<Workload<'a>>, Failure> {
        let review = self.review(manifest, namespace)?;
        let Some(controller) = review.controller().filter(|_| !review.pods.is_empty()) else { return Ok(None) };
        let metadata = manifest.get("metadata");
        let name = metadata.get("name").non_empty().or(metadata.get("generateName").non_empty()).unwrap_or("pod");
        registry::run(DECODING, &review);
        if let Some(Violation { path, message, help, .. }) =
            review.report.take().into_iter().find(|found| !found.rule.is_added())
        {
            return Err(Failure::input(format!("{} {name}: {}: {message}; {help}", review.kind, path.dotted)));
        }
        let (namespace, is_stored_pod) = (review.namespace, review.is_stored_pod());
        Ok(Some(Workload { json: manifest, controller, namespace, name, is_stored_pod, pods: review.pods }))
    }

    fn admit(&self, pod: Json<'a>, namespace: &'a str) -> Admitted {
        let review = match self.review(pod, namespace) {
            Ok(review) => review,
            Err(failure) => return Admitted { refusal: Some(failure.message), ..Admitted::default() },
        };
        review.pods.iter().for_each(|&pod| resources::tolerations::add_defaults(&review.editor, pod));
        registry::run(SERVER_DEFAULTS, &review);
        let mut refusals = review.report.take();
        // Gt and Lt are not lowered: they are evaluated as they stand.
        registry::run(POD_MUTATIONS, &review);
        review.pods.iter().for_each(|&pod| priority::resolve::fill_for_scheduler(&review, pod));
        let mutations = review.report.take();
        let notes = refusals.iter().filter(|found| found.certainty != Certainty::Full).chain(&mutations);
        let note = |found: &Violation| match self.missing_class {
            MissingClass::Noted if found.rule.is(&priority::resolve::UNKNOWN) && found.certainty == Certainty::Full => {
                format!("{}; create it first, or the API server refuses the pod", found.message)
            }
            _ => found.message.clone(),
        };
        let notes = notes.take(MAX_NOTES).map(note).collect();
        let conflict = mutations.iter().find(|found| found.rule.is(&preset::CONFLICT));
        let preset_conflict = conflict.map(|found| found.message.clone());
        let lacks_class = |found: &Violation| {
            self.missing_class == MissingClass::Refused && found.rule.is(&priority::resolve::UNKNOWN)
        };
        refusals.extend(mutations.into_iter().filter(|found| found.rule.is_added() || lacks_class(found)));
        resources::BOUNDS.iter().for_each(|step| step.run_on(&review));
        refusals.extend(review.report.take());
        // Stock validation is left aside, and no added rule denies without a Policy.
        if review.policies().iter().next().is_some() {
            registry::run(CHECKS, &review);
            refusals.extend(review.report.take().into_iter().filter(|found| found.rule.is_added()));
        }
        refusals.retain(|found| found.certainty == Certainty::Full);
        let findings = verdict::of(&review, refusals, &Ratcheting::None, None).findings;
        let denial = findings.into_iter().find(|finding| finding.severity == Severity::Deny);
        Admitted {
            refusal: denial.map(|finding| format!("{} [{}]", finding.message, finding.rule)),
            preset_conflict,
            notes,
        }
    }

    fn presets_of(&self, pod: Json<'a>, namespace: &'a str) -> Vec<String> {
        let Ok(review) = self.review(pod, namespace) else { return Vec::new() };
        review.pods.iter().flat_map(|&pod| preset::explain::selecting(&review, pod)).collect()
    }
}
