//! How much it weighs that something could not be checked.

use super::verdict::UNCHECKED;
use crate::framework::api::RuleInfo;
use crate::framework::loaded::Loaded;
use crate::framework::policy::exemption::ExemptionSubject;
use crate::framework::report::Violation;
use crate::json::{FieldPath, Json};

pub(super) fn rule_in(loaded: &Loaded, namespace: &str) -> RuleInfo {
    let violation = Violation::new(&UNCHECKED, FieldPath::default(), "", "");
    let subject = || ExemptionSubject { namespace, labels: Json::default(), user: Json::default() };
    RuleInfo { level: loaded.policies.level_for(&violation, subject).level, ..UNCHECKED.info() }
}
