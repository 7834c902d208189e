//! Owner references and finalizers at admission, and the guard against deletes.

pub(crate) mod ancestors;
mod hazards;
mod names;
pub(crate) mod needs;
pub(crate) mod permission;
mod protect;
pub(crate) mod settings;
mod validate;

use crate::framework::rule::{Rule, Step};

pub(crate) static CHECKS: &[&Step] =
    &[&validate::STEP, &hazards::STEP, &permission::STEP, &protect::OWNERS_STEP, &names::STEP];
pub(crate) static DELETE_CHECKS: &[&Step] = &[&protect::DELETE_STEP];

/// The rules that cannot judge a request without asking the cluster.
pub(crate) fn rules_that_look_up() -> Vec<&'static Rule> {
    [hazards::RULES, &[&permission::PERMISSION, &protect::PROTECTED, &protect::UNWATCHED]].concat()
}
