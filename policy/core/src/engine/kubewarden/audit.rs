//! Kubewarden's audit scanner, which sends each stored object as a CREATE.

use super::lookups::Lookups;
use super::reply::Reply;
use crate::engine::ratcheting::Ratcheting;
use crate::engine::{pipeline, verdict};
use crate::framework::api::{Level, Severity};
use crate::framework::facts::Facts;
use crate::framework::report::{Certainty, Violation};
use crate::framework::request::{Context, Operation, Request};
use crate::framework::review::Review;
use crate::framework::rule::Authority;
use crate::json::Json;

/// The scanner's `newAdmissionRequest` names no user, and takes the object's uid for its own. An API server does neither.
pub(super) fn is_replay(request: &Request<'_>) -> bool {
    request.operation == Operation::Create
        && request.user.get("username").non_empty().is_none()
        && request.object.at(&["metadata", "uid"]).non_empty() == Some(request.uid)
}

/// The scanner drops warnings, so what could not be checked is an error and never a pass.
pub(super) fn judge<'a>(request: Request<'a>, facts: &'a Facts<'a>, lookups: &Lookups<'_>) -> Reply {
    // The scanner puts the kind where the plural belongs.
    let review = Review::new(Request { context: Context::Stored, user: Json::default(), plural: "", ..request }, facts);
    let (unchecked, found): (Vec<_>, Vec<_>) =
        pipeline::violations(&review).into_iter().partition(|violation| violation.certainty == Certainty::Unchecked);
    let verdict = verdict::of(&review, found, &Ratcheting::None, None);
    let could_deny = |violation: &Violation| {
        !matches!(violation.rule.authority, Authority::Stock) && review.policies().level(violation.rule) == Level::Deny
    };
    let error = match unchecked.into_iter().find(could_deny) {
        Some(violation) => Some(violation.into_finding(Severity::Deny).line()),
        None => lookups.first_failure().map(|cause| format!("a look-up failed: {cause}")),
    };
    match error {
        Some(error) if verdict.allowed => Reply::server_error(error),
        _ => verdict.into(),
    }
}
