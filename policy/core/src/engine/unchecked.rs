//! How much it weighs that something could not be checked.

use super::verdict::UNCHECKED;
use crate::framework::api::RuleInfo;
use crate::framework::facts::Facts;
use crate::framework::policy::exemption::ExemptionSubject;

pub(super) fn rule_in(facts: &Facts<'_>, namespace: &str) -> RuleInfo {
    let level = facts.policies().level_for(facts, &UNCHECKED, &[], &ExemptionSubject::anyone_in(namespace)).level;
    RuleInfo { level, ..UNCHECKED.info() }
}
