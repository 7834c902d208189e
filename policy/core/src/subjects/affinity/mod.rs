//! Node and pod affinity: validation, numeric operators, and the shorthand annotation.

mod impossible;
pub(crate) mod numeric;
mod rollout;
mod shorthand;
mod validate;

use crate::framework::requirements::Needs;
use crate::framework::rule::Step;
use crate::subjects::affinity::numeric::declaration::declarations;
use crate::text::listed;

pub(crate) static POD_MUTATIONS: &[&Step] = &[&numeric::labels::DERIVE_STEP, &shorthand::STEP];
pub(crate) static OBJECT_MUTATIONS: &[&Step] = &[&numeric::lower::STEP];
pub(crate) static CHECKS: &[&Step] = &[
    &validate::STEP,
    &impossible::STEP,
    &rollout::STEP,
    &numeric::labels::CHECK_STEP,
    &numeric::stale::POD_STEP,
    &numeric::stale::POLICY_STEP,
];
pub(crate) static FRAGMENT_STEPS: &[&Step] = &[&numeric::lower::STEP, &validate::STEP];

pub(crate) fn add_needs(needs: &mut Needs<'_>) {
    let excluded = &needs.deployment.excluded_namespaces;
    if excluded.is_empty() {
        return;
    }
    for declaration in declarations(&needs.loaded.policies) {
        let (key, namespaces) = (&declaration.key, listed(excluded, 5));
        needs.required.warnings.push(format!(
            "the numeric label {key} is neither checked nor lowered in {namespaces}, so Gt and Lt can miss pods there"
        ));
    }
}
