//! What is known about the LimitRanges of a namespace, for every rule that reads a pod's resources.

use super::facts::Unknown;
use super::review::Review;
use crate::kubernetes::kinds;
use crate::kubernetes::limit_range::KIND;
use crate::kubernetes::object::Body;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::Selector;

/// Why an object that is known by its metadata alone cannot be applied.
pub(crate) const ONLY_METADATA: Unknown<'static> =
    Unknown::LookupFailed("the snapshot holds only its metadata, and has to be taken again");

/// Whether an API server has yet to give this pod its defaults.
pub(crate) fn awaits_defaults(review: &Review<'_>, pod: Pod<'_>) -> bool {
    pod.is_template || (review.stands_in_for_server() && review.is_new(pod))
}

/// Applies the defaults of the LimitRanges that are not loaded too, and fails if there may be more.
///
/// In a cluster that is a look-up, so a rule calls it only if its verdict depends on the answer.
pub(crate) fn fill_from_all<'a>(review: &Review<'a>, pod: Pod<'a>) -> Result<(), Unknown<'a>> {
    let Some(resource) = kinds::builtin("", KIND) else { return Ok(()) };
    let listing = review.facts.list(resource, review.namespace, &Selector::everything());
    let mut gap = listing.gap;
    for object in &listing.objects {
        match &object.body {
            Body::LimitRange(range) => range.fill(&review.editor, pod),
            _ => gap = Some(ONLY_METADATA),
        }
    }
    gap.map_or(Ok(()), Err)
}
