//! An object's apiVersion and kind, against the kinds that usher knows.

use crate::framework::api::Level;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule};
use crate::kubernetes::api_resource::Resource;
use crate::kubernetes::kinds;
use crate::kubernetes::kinds::releases::{self, Availability};

pub(super) static UNSERVED: Rule = Rule {
    id: "api-version-unserved",
    authority: Authority::Added(Level::Warn),
    summary: "A built-in kind has a retired or wrong apiVersion.",
    explanation: "The API server refuses the object. Use the apiVersion that the finding names, and look up what else \
        changed with it. For example, a Deployment under apps/v1 needs a selector. An alpha or beta version passes if \
        the cluster's release has it, though you may have to switch it on.",
};

/// The kinds that usher knows by name, the built-in ones first.
fn known_kinds<'a>(review: &Review<'a>) -> impl Iterator<Item = &'a Resource> + Clone + use<'a> {
    let built_in = kinds::all_builtin().chain(releases::changing_kinds()).map(|resource| -> &Resource { resource });
    built_in.chain(review.policies().custom_workloads().map(|row| &row.resource))
}

/// Whether it had something to report.
pub(super) fn check_api_version(review: &Review<'_>) -> bool {
    let (group, kind, told) = (review.group, review.kind, review.facts.told_version());
    let written = review.object.get("apiVersion").text();
    let problem = match releases::availability(group, review.version, kind, told) {
        Availability::Served => return false,
        Availability::Removed(release) => format!("Kubernetes {release} removed {kind} from {written}"),
        Availability::Introduced(release) => {
            format!("{written} has {kind} from Kubernetes {release} on, and this is {}", review.facts.version())
        }
        Availability::Never if review.version.is_empty() || meant_kind(review).is_none() => return false,
        Availability::Never => format!("{written} has no kind {kind}"),
    };
    let help = match meant_kind(review).and_then(|meant| served_api_version(review, meant)) {
        Some(right) => format!("use {right}"),
        None => format!("remove the object: Kubernetes {} has no such kind", review.facts.version()),
    };
    review.report.add(&UNSERVED, review.object.path_to("apiVersion"), problem, help);
    true
}

/// The known kind of the object's name, unless the object may be of a custom kind or of a newer version.
fn meant_kind<'a>(review: &Review<'a>) -> Option<&'a Resource> {
    let mut namesakes = known_kinds(review).filter(|known| known.kind == review.kind);
    if let Some(same) = namesakes.clone().find(|known| known.group == review.group) {
        let is_known_version =
            releases::availability(review.group, review.version, review.kind, None) != Availability::Never;
        return (is_known_version || kinds::builtin(review.group, review.kind).is_some()).then_some(same);
    }
    namesakes.find(|known| is_slip_for_group(review.group, &known.group))
}

/// A custom kind's group has a dot, and is none of Kubernetes' own.
fn is_slip_for_group(written: &str, right: &str) -> bool {
    let shortened = written.strip_suffix(".k8s.io").is_some_and(|first| right.split('.').next() == Some(first));
    !written.contains('.')
        || shortened
        || is_one_slip(written, right)
        || kinds::all_builtin().any(|known| known.group == written)
}

fn served_api_version(review: &Review<'_>, meant: &Resource) -> Option<String> {
    let is_meant = |other: &Resource| other.kind == meant.kind && other.group == meant.group;
    if releases::changing_kinds().any(is_meant) {
        return releases::served(Some(review.facts.version())).find(is_meant).map(|served| served.api_version());
    }
    Some(meant.api_version())
}

/// The known kind of the object's group that its kind is a slip for.
pub(super) fn near_kind<'a>(review: &Review<'a>) -> Option<&'a Resource> {
    let mut of_group = known_kinds(review).filter(|known| known.group == review.group);
    if of_group.clone().any(|known| known.kind == review.kind) {
        return None;
    }
    let near = of_group.find(|known| is_one_slip(review.kind, &known.kind))?;
    review.facts.objects().scope_of(review.group, review.kind).is_none().then_some(near)
}

fn is_one_slip(written: &str, right: &str) -> bool {
    written.len().abs_diff(right.len()) <= 1
        && strsim::osa_distance(&written.to_ascii_lowercase(), &right.to_ascii_lowercase()) <= 1
}
