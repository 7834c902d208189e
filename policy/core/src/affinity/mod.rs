//! Node and pod affinity: validation, numeric operators, and the shorthand annotation.

pub(crate) mod impossible;
pub(crate) mod numeric;
pub(crate) mod rollout;
pub(crate) mod shorthand;
pub(crate) mod terms;
pub(crate) mod validate;
