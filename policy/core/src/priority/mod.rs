//! Priority: Kubernetes' own admission of it, and the controls that a Policy adds.

pub(crate) mod allowed;
pub(crate) mod class;
pub(crate) mod default;
pub(crate) mod known;
pub(crate) mod lifecycle;
pub(crate) mod qos;
pub(crate) mod quota;
pub(crate) mod resolve;
pub(crate) mod settings;
