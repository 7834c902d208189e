//! Kubernetes' own vocabulary: kinds, names, quantities and pods.

pub(crate) mod kinds;
pub(crate) mod names;
pub(crate) mod pod;
pub(crate) mod quantity;
pub(crate) mod resources;
