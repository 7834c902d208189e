//! Priority: Kubernetes' own admission of it, and the controls that a Policy adds.

mod allowed;
pub(crate) mod class;
mod class_use;
mod default;
mod groups;
pub(crate) mod in_force;
pub(crate) mod lifecycle;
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
use crate::kubernetes::limit_range;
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
    let sections = needs.loaded.policies.sections::<settings::PrioritySettings>();
    let has_settings = sections.clone().next().is_some();
    if has_settings || needs.looks_up_for(lifecycle::POD_STEP.rules) {
        needs.required.watches.extend(classes.clone());
    }
    sections.flat_map(|found| found.section.selectors()).for_each(|selector| needs.select_namespaces_by(selector));
    if allowed::has_allow_list(&needs.loaded.policies) {
        let writes = [Operation::Create, Operation::Update];
        needs.required.webhooks.push(Webhook::validating("pod-groups", &writes, groups::collections()));
    }
    // The server gives a Pod its defaults before any webhook sees it, and a template none.
    if needs.looks_up_for(&[&qos::QOS]) {
        needs.required.lists.extend(builtin_collections("", &[limit_range::KIND]));
    }
    if !needs.looks_up_for(&[&lifecycle::IN_USE]) {
        return;
    }
    let changes = Webhook::validating("classes", &[Operation::Update, Operation::Delete], classes);
    needs.required.webhooks.push(changes.failing_open_unless_denying(in_use));
    if in_use != Level::Ignore {
        needs.required.lists.extend(builtin_collections("", &["Pod"]));
    }
}

pub(crate) static RULES_THAT_LOOK_UP: &[&crate::framework::rule::Rule] = &[&lifecycle::IN_USE];
