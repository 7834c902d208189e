//! The subjects' steps, in the order in which a review runs them. The Policy, the docs and `usher explain`
//! draw their rules from here.

use super::{overridden, policy, store, verdict};
use crate::framework::review::Review;
use crate::framework::rule::{Rule, Step};
use crate::subjects::{affinity, cloudstack, fields, ownership, preset, priority, resources, selector};

/// Each subject's steps for one stage of a review.
pub(super) type Stage = &'static [&'static [&'static Step]];

/// Nothing else runs on an object that fails these.
pub(super) static DECODING: Stage = &[fields::CHECKS];

/// What a pod gets. In a cluster these patch Pods only, and on a template they only prepare the checks.
pub(super) static POD_MUTATIONS: Stage =
    &[preset::EARLY_POD_MUTATIONS, priority::POD_MUTATIONS, affinity::POD_MUTATIONS, preset::POD_MUTATIONS];

/// What the API server gives a pod by itself. It prepares the checks, and never reaches a patch.
pub(super) static SERVER_DEFAULTS: Stage = &[resources::SERVER_DEFAULTS];

/// On a stored Pod, after it has been given what it would get today.
pub(super) static STALE_CHECKS: Stage = &[preset::STALE_CHECKS];

/// What an object needs to be stored at all.
pub(super) static OBJECT_MUTATIONS: Stage = &[affinity::OBJECT_MUTATIONS, cloudstack::OBJECT_MUTATIONS];

/// On CREATE and UPDATE, after mutation.
pub(super) static CHECKS: Stage = &[
    policy::CHECKS,
    overridden::CHECKS,
    preset::CHECKS,
    selector::CHECKS,
    affinity::CHECKS,
    cloudstack::CHECKS,
    priority::CHECKS,
    resources::CHECKS,
    ownership::CHECKS,
];

/// Those of the above that hold for any part of an object, such as a kustomize patch.
pub(super) static FRAGMENT_STEPS: Stage =
    &[priority::FRAGMENT_MUTATIONS, affinity::FRAGMENT_STEPS, priority::FRAGMENT_CHECKS];

/// Those that a write to `pods/status` could otherwise get past.
pub(super) static STATUS_MUTATIONS: Stage = &[affinity::STATUS_MUTATIONS];
pub(super) static STATUS_CHECKS: Stage = &[affinity::STATUS_CHECKS];

pub(super) static DELETE_CHECKS: Stage = &[priority::DELETE_CHECKS, ownership::DELETE_CHECKS];

/// A `for` loop over a short constant slice, written out. The compiler then knows each step and calls it directly,
/// where an indirect call would have Kubewarden fill an entry of the module's table, in each fresh instance.
macro_rules! unrolled {
    (for $item:ident in $items:expr => $body:expr) => {
        unrolled!($item, $items, $body, 0 1 2 3 4 5 6 7 8 9)
    };
    ($item:ident, $items:expr, $body:expr, $($position:literal)*) => {{
        $(if let Some($item) = $items.get($position) { $body })*
        for $item in $items.iter().skip([$($position),*].len()) { $body }
    }};
}

#[inline(always)]
pub(super) fn run(stage: Stage, review: &Review<'_>) {
    unrolled!(for steps in stage => unrolled!(for step in steps => step.run_on(review)));
}

/// Every rule, some more than once.
pub(super) fn rules() -> impl Iterator<Item = &'static Rule> {
    let steps = [DECODING, SERVER_DEFAULTS, STALE_CHECKS, POD_MUTATIONS, OBJECT_MUTATIONS, CHECKS, DELETE_CHECKS]
        .into_iter()
        .flatten()
        .copied()
        .flatten();
    steps.flat_map(|step| step.rules).copied().chain([&verdict::UNCHECKED, &verdict::EXPIRING, &store::BUNDLE_INVALID])
}
