//! What Kubernetes would do next. Nothing here sees an admission request.

pub(crate) mod delete;
pub(crate) mod disruption;
pub(crate) mod placement;
