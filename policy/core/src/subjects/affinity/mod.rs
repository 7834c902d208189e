//! Node and pod affinity: validation, numeric operators, and the shorthand annotation.

mod dropped;
mod impossible;
pub(crate) mod numeric;
pub(crate) mod rollout;
mod shorthand;
mod validate;

use crate::framework::api::{Collection, Phase};
use crate::framework::requirements::Needs;
use crate::framework::requirements::api::{Operation, Webhook};
use crate::framework::rule::Step;
use crate::subjects::affinity::numeric::declaration::declarations;
use crate::text::listed;

pub(crate) static POD_MUTATIONS: &[&Step] = &[&numeric::labels::DERIVE_STEP, &shorthand::STEP];
pub(crate) static OBJECT_MUTATIONS: &[&Step] = &[&numeric::lower::STEP];
pub(crate) static CHECKS: &[&Step] = &[
    &validate::STEP,
    &dropped::STEP,
    &impossible::STEP,
    &rollout::STEP,
    &numeric::labels::CHECK_STEP,
    &numeric::stale::POD_STEP,
    &numeric::stale::POLICY_STEP,
];
pub(crate) static FRAGMENT_STEPS: &[&Step] = &[&numeric::lower::STEP, &validate::STEP];

pub(crate) static STATUS_MUTATIONS: &[&Step] = &[&numeric::labels::DERIVE_STEP];
pub(crate) static STATUS_CHECKS: &[&Step] = &[&numeric::labels::CHECK_STEP];

/// The kubelet writes a status all the time, and must not wait for usher.
const CHANGES_LABELS: &str = "object.metadata.?labels.orValue({}) != oldObject.metadata.?labels.orValue({})";

pub(crate) fn add_needs(needs: &mut Needs<'_>) {
    if declarations(&needs.loaded.policies).next().is_some() {
        let status = vec![Collection::named("v1", "Pod", "pods/status")];
        let check =
            Webhook::validating("pod-status", &[Operation::Update], status).when("changes-labels", CHANGES_LABELS);
        needs.required.webhooks.extend([Webhook { phase: Phase::Mutate, ..check.clone() }, check]);
    }
    let excluded = &needs.setup.excluded_namespaces;
    if excluded.is_empty() {
        return;
    }
    for declaration in declarations(&needs.loaded.policies) {
        let (key, namespaces) = (&declaration.key, listed(excluded, 5));
        needs
            .required
            .warnings
            .push(format!("the numeric label {key} is not checked in {namespaces}, so Gt and Lt can miss pods there"));
    }
}
