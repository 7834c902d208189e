//! Every step of a review, in order. The Policy, the docs and `usher explain` draw their rules from here.

use crate::affinity::{self, numeric};
use crate::rule::{Rule, Step};
use crate::{cloudstack, ownership, policy, preset, priority, review, selector, shape, store};

/// Nothing else runs on an object that fails this.
pub(crate) static SHAPE: &[&Step] = &[&shape::kubernetes::STEP];

/// What a pod gets. In a cluster these patch Pods only, and are foretold on templates.
pub(crate) static POD_MUTATIONS: &[&Step] = &[
    &priority::resolve::STEP,
    &priority::default::STEP,
    &numeric::labels::DERIVE_STEP,
    &affinity::shorthand::STEP,
    &preset::opt_out::STEP,
    &preset::inject::STEP,
];

/// What an object needs to be stored at all.
pub(crate) static OBJECT_MUTATIONS: &[&Step] = &[&numeric::lower::STEP, &cloudstack::lower::STEP];

/// On CREATE and UPDATE, after mutation.
pub(crate) static CHECKS: &[&Step] = &[
    &policy::STEP,
    &preset::validate::STEP,
    &selector::workload::STEP,
    &affinity::validate::STEP,
    &affinity::impossible::STEP,
    &affinity::rollout::STEP,
    &numeric::labels::CHECK_STEP,
    &numeric::stale::STEP,
    &cloudstack::STEP,
    &priority::class::STEP,
    &priority::allowed::STEP,
    &priority::qos::STEP,
    &priority::lifecycle::POD_STEP,
    &priority::quota::STEP,
    &ownership::validate::STEP,
    &ownership::hazards::STEP,
    &ownership::permission::STEP,
    &ownership::protect::OWNERS_STEP,
];

/// Those of the above that hold for any part of an object.
pub(crate) static FRAGMENT_STEPS: &[&Step] = &[
    &priority::resolve::STEP,
    &numeric::lower::STEP,
    &affinity::validate::STEP,
    &priority::allowed::STEP,
    &priority::lifecycle::POD_STEP,
];

pub(crate) static DELETE_CHECKS: &[&Step] = &[&priority::lifecycle::DELETE_STEP, &ownership::protect::DELETE_STEP];

/// Every rule, some more than once.
pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> + Clone {
    let steps = [SHAPE, POD_MUTATIONS, OBJECT_MUTATIONS, CHECKS, DELETE_CHECKS].into_iter().flatten();
    steps.flat_map(|step| step.rules).copied().chain([&review::UNCHECKED, &store::BUNDLE_INVALID])
}
