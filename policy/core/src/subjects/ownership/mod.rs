//! Owner references and finalizers at admission, and the guard against deletes.

pub(crate) mod ancestors;
mod hazards;
mod names;
pub(crate) mod needs;
pub(crate) mod permission;
mod protect;
pub(crate) mod settings;
mod validate;

use crate::framework::rule::Step;

pub(crate) static CHECKS: &[&Step] =
    &[&validate::STEP, &hazards::STEP, &permission::STEP, &protect::OWNERS_STEP, &names::STEP];
pub(crate) static DELETE_CHECKS: &[&Step] = &[&protect::DELETE_STEP];
