//! Priority: Kubernetes' own admission of it, and the controls that a Policy adds.

mod allowed;
pub(crate) mod class;
mod class_use;
mod default;
mod groups;
mod lifecycle;
mod lookup;
mod names;
mod qos;
mod quota;
pub(crate) mod resolve;
pub(crate) mod settings;

use crate::framework::api::Level;
use crate::framework::requirements::api::{Operation, Webhook};
use crate::framework::requirements::{Needs, builtin_collections};
use crate::framework::rule::Step;
use crate::kubernetes::priority_class::{GROUP, KIND};

pub(crate) static POD_MUTATIONS: &[&Step] = &[&resolve::STEP, &default::STEP];
pub(crate) static CHECKS: &[&Step] = &[
    &class::STEP,
    &allowed::STEP,
    &groups::STEP,
    &names::STEP,
    &lifecycle::CLASS_STEP,
    &qos::STEP,
    &lifecycle::POD_STEP,
    &quota::STEP,
];
pub(crate) static FRAGMENT_MUTATIONS: &[&Step] = &[&resolve::STEP];
pub(crate) static FRAGMENT_CHECKS: &[&Step] = &[&allowed::STEP, &lifecycle::POD_STEP];
pub(crate) static DELETE_CHECKS: &[&Step] = &[&lifecycle::DELETE_STEP];

pub(crate) fn add_needs(needs: &mut Needs<'_>) {
    let (classes, in_use) = (builtin_collections(GROUP, &[KIND]), needs.level(&[&lifecycle::IN_USE]));
    needs.required.watches.extend(classes.clone());
    needs.required.webhooks.push(
        Webhook::validating("classes", &[Operation::Update, Operation::Delete], classes)
            .failing_open_unless_denying(in_use),
    );
    if allowed::has_allow_list(&needs.loaded.policies) {
        let writes = [Operation::Create, Operation::Update];
        needs.required.webhooks.push(Webhook::validating("pod-groups", &writes, groups::collections()));
    }
    if in_use != Level::Ignore {
        needs.required.lists.extend(builtin_collections("", &["Pod"]));
    }
}
