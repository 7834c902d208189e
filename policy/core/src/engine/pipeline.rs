//! The order in which the stages of the registry run, and which of their edits reach the patch.

use super::ratcheting::Ratcheting;
use super::registry::{self, CHECKS, DECODING, DELETE_CHECKS, FRAGMENT_STEPS, OBJECT_MUTATIONS, POD_MUTATIONS};
use super::verdict;
use crate::framework::api::{Options, Phase, Verdict};
use crate::framework::facts::Facts;
use crate::framework::report::Violation;
use crate::framework::request::{Context, Operation, Request};
use crate::framework::review::Review;
use crate::json::Json;

/// Bytes for the usual edits, and for Kubewarden's reply around the object, which is written into the same string.
const ROOM_FOR_EDITS: usize = 2048;

/// How the changes to an object are given back.
#[derive(Clone, Copy, PartialEq)]
enum Changes {
    Patch,
    WholeObject,
    /// Only the violations are wanted.
    Unwanted,
}

pub(super) fn decide<'a>(request: Request<'a>, facts: &'a Facts<'a>, options: &Options) -> Verdict {
    let mut review = Review::new(request, facts);
    if options.explain {
        review.start_notes();
    }
    let patch = run(&review, if options.whole_object { Changes::WholeObject } else { Changes::Patch });
    let violations = review.report.take();
    let ratcheting = ratcheting(&review, &violations);
    verdict::of(&review, violations, &ratcheting, patch)
}

/// The violations alone. A stored Pod is not mutated for them: what it would be given today is no fault of it.
pub(super) fn violations(review: &Review<'_>) -> Vec<Violation> {
    run(review, Changes::Unwanted);
    review.report.take()
}

/// Runs the stages that apply, and gives the changes that are meant to be stored.
fn run(review: &Review<'_>, form: Changes) -> Option<String> {
    let phase = match (review.operation, review.context) {
        (Operation::Other, _) | (Operation::Delete, Context::Admission(Phase::Mutate)) => return None,
        (Operation::Delete, _) => {
            registry::run(DELETE_CHECKS, review);
            return None;
        }
        (Operation::UpdateStatus, Context::Admission(phase)) => return run_on_status(review, phase, form),
        (_, Context::Admission(phase)) => phase,
        (_, Context::Manifest | Context::Fragment | Context::Stored) => Phase::Both,
    };
    registry::run(DECODING, review);
    if review.report.has_errors() {
        return None;
    }
    if review.context == Context::Fragment {
        registry::run(FRAGMENT_STEPS, review);
        return changes(review, form);
    }
    // A stored Pod is judged as it runs, not as it would be admitted today.
    let is_running = review.is_stored_pod();
    if is_running {
        registry::run(CHECKS, review);
        if form == Changes::Unwanted {
            return None;
        }
    }
    // In a cluster a patched template shows as drift, and a patched ReplicaSet loops its Deployment.
    let keeps_templates = review.has_templates() && matches!(review.context, Context::Admission(_));
    if phase != Phase::Validate {
        if !keeps_templates {
            registry::run(POD_MUTATIONS, review);
        }
        registry::run(OBJECT_MUTATIONS, review);
    }
    let changes = changes(review, form);
    if is_running {
        registry::run(registry::STALE_CHECKS, review);
    } else if phase != Phase::Mutate {
        registry::run(registry::SERVER_DEFAULTS, review);
        if keeps_templates {
            registry::run(POD_MUTATIONS, review);
        }
        registry::run(CHECKS, review);
    }
    changes
}

fn run_on_status(review: &Review<'_>, phase: Phase, form: Changes) -> Option<String> {
    if phase != Phase::Validate {
        registry::run(registry::STATUS_MUTATIONS, review);
    }
    if phase != Phase::Mutate {
        registry::run(registry::STATUS_CHECKS, review);
    }
    changes(review, form)
}

fn changes(review: &Review<'_>, form: Changes) -> Option<String> {
    if !review.editor.has_edits() {
        return None;
    }
    Some(match form {
        Changes::Unwanted => return None,
        Changes::Patch => review.editor.patch(),
        Changes::WholeObject => {
            let mut object = String::with_capacity(review.object.size() + ROOM_FOR_EDITS);
            review.object.write(&mut object);
            object
        }
    })
}

/// Judges the old object of an update too, if anything depends on that.
fn ratcheting(review: &Review<'_>, violations: &[Violation]) -> Ratcheting {
    if !matches!(review.operation, Operation::Update | Operation::UpdateStatus)
        || !violations.iter().any(|violation| violation.rule.is_added())
    {
        return Ratcheting::None;
    }
    let before = Review::new(Request { object: review.old, old: Json::default(), ..review.request }, review.facts);
    run(&before, Changes::Patch);
    // Both objects now hold what their pods would get, so they still compare.
    Ratcheting::between(review.old, review.object, &before.report.take())
}
