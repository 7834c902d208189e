//! What the API server's own admission adds to a pod and asks of it: LimitRanges, RuntimeClasses, default
//! tolerations and ResourceQuotas. What is added here serves the checks and the forecasts, and never reaches a patch.

mod limit_range;
mod quota;
mod runtime_class;
pub(crate) mod tolerations;

use crate::framework::rule::Step;

pub(crate) static SERVER_DEFAULTS: &[&Step] = &[&limit_range::DEFAULTS, &runtime_class::STEP];
/// The checks that a forecast leaves to admission. It keeps count of quotas itself.
pub(crate) static BOUNDS: &[&Step] = &[&limit_range::POD_CHECK];
pub(crate) static CHECKS: &[&Step] =
    &[&limit_range::POD_CHECK, &limit_range::CLAIM_CHECK, &quota::POD_CHECK, &quota::OBJECT_CHECK];
