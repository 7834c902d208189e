//! Terms that were lowered under another declaration than today's.

use super::declaration::{Declaration, NumericLabels};
use super::expression::Expression;
use super::forms;
use super::record::Record;
use crate::framework::api::Level;
use crate::framework::report::Violation;
use crate::framework::request::Context;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::kubernetes::affinity::pod_terms;
use crate::kubernetes::pod::Pod;

static STALE: Rule = Rule {
    id: "numeric-stale",
    authority: Authority::Added(Level::Warn),
    summary: "A running pod's Gt or Lt still uses a numeric label's old max.",
    explanation: "A pod's affinity is immutable. Running pods keep the terms that they were created with, and can \
        miss pods whose label is above the old max. New pods get the new max, even from old templates. After a \
        change, run `usher check --live` and replace the pods that it lists.",
};

pub(crate) static POD_STEP: Step = Step { rules: &[&STALE], run: Run::Pod(check_running) };
pub(crate) static POLICY_STEP: Step = Step { rules: &[], run: Run::Object(check_redeclared) };

fn check_running<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if !review.is_stored_pod() {
        return;
    }
    let record = Record::of(review.facts.arena, pod);
    let budget = forms::ValueBudget::default();
    for term in pod_terms(pod) {
        if record.is_empty() || budget.is_overdrawn() {
            return;
        }
        let current = Expression::read_all(term.expressions());
        let Some(entry) = record.entry_for(&term.place(), &current) else { continue };
        let fresh = forms::lower(review.facts.arena, review.policies(), &entry.written, &budget);
        if fresh.ok().as_deref() != current.get(..entry.count) {
            let message = format!("{} was rewritten before the Policy's numericLabels changed", entry.comparisons());
            review.report.add(&STALE, term.expressions().path(), message, "replace the pod");
        }
    }
}

fn check_redeclared(review: &Review<'_>) {
    if !review.is(crate::framework::policy::GROUP, "Policy") {
        return;
    }
    let declared = |policy: crate::json::Json<'_>| {
        policy.at(&["spec", "numericLabels"]).items().map(Declaration::new).collect::<Vec<_>>()
    };
    let (old, new) = (declared(review.old), declared(review.object));
    // A file is compared with the Policy of its name that is in force.
    let name = review.object.at(&["metadata", "name"]).text();
    let in_force = review
        .policies()
        .sections::<NumericLabels>()
        .filter(|found| review.context == Context::Manifest && &*found.policy.name == name);
    for changed in old.iter().chain(in_force.flat_map(|found| &found.section.0)).filter(|before| !new.contains(before))
    {
        let message =
            format!("this changes the numericLabels entry for {}, but running pods keep their old terms", changed.key);
        let help = "afterwards, replace the pods that `usher check --live` lists";
        let path = review.object.path_to("spec").join("numericLabels");
        review.report.push(Violation::new(&STALE, path, message, help).advisory());
    }
}
