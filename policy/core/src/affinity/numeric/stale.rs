//! Terms that were lowered under another declaration than today's.

use super::declaration::Declaration;
use super::expression::Expression;
use super::forms;
use super::record::Record;
use crate::affinity::terms::pod_terms;
use crate::api::Level;
use crate::review::{Review, Setting};
use crate::rule::{Authority, Rule, Step, Weight};
use crate::store::Role;

static STALE: Rule = Rule {
    id: "numeric-stale",
    authority: Authority::Added(Level::Warn),
    summary: "A pod's term was lowered under an older declaration, or a Policy change will make it so.",
    explanation: "A pod's affinity is immutable, so running pods keep the terms they were created with and may miss \
        pods admitted under a new max. New pods are lowered afresh, even from old templates. After a change, run \
        `usher check --live` and replace the pods that it lists.",
};

pub(crate) static STEP: Step = Step { rules: &[&STALE], run: check };

fn check(review: &Review<'_>) {
    if review.role() == Role::Policy {
        return check_redeclared(review);
    }
    let Some(pod) = review.stored_pod() else { return };
    let record = Record::of(review.facts.arena, pod);
    let room = forms::Room::default();
    for term in pod_terms(pod).into_iter().take_while(|_| !record.is_empty() && !room.is_overdrawn()) {
        let current = Expression::read_all(term.expressions());
        let Some(entry) = record.recall(&term.place(), &current) else { continue };
        let fresh = forms::lower(review.facts.arena, review.policies(), &entry.written, &room);
        if fresh.ok().as_deref() != current.get(..entry.count) {
            let message =
                format!("{} was lowered under another declaration than the Policy has now", entry.comparisons());
            review.report.add(&STALE, term.expressions().path(), message, "replace the pod");
        }
    }
}

fn check_redeclared(review: &Review<'_>) {
    let declared = |policy: crate::json::Json<'_>| {
        policy.at(&["spec", "numericLabels"]).items().map(Declaration::new).collect::<Vec<_>>()
    };
    let (old, new) = (declared(review.old), declared(review.object));
    // A file is compared with the Policy of its name that is in force.
    let name = review.object.at(&["metadata", "name"]).text();
    let in_force =
        review.policies().iter().filter(|policy| review.setting == Setting::Manifest && &*policy.name == name);
    for changed in
        old.iter().chain(in_force.flat_map(|policy| &policy.numeric_labels)).filter(|before| !new.contains(before))
    {
        let message = format!("the declaration of {} changes, and running pods keep their old terms", changed.key);
        let help = "afterwards, replace the pods that `usher check --live` lists".into();
        review.report.weighed(
            Weight::Advisory,
            &STALE,
            review.object.path_to("spec").join("numericLabels"),
            message,
            help,
        );
    }
}
