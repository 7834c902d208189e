//! The Kubernetes objects that install usher: as its own webhook ([`Installation`]), or as
//! Kubewarden policies ([`Kubewarden`]).
//!
//! Which requests usher is sent and what it may read are the module's
//! [`AdmissionRequirements`](usher_runtime::requirements::AdmissionRequirements). This crate only
//! renders them, and talks to no cluster.

mod cert_manager;
mod certificate;
mod deployment;
mod error;
mod installation;
mod kubewarden;
mod metadata;
mod rbac;
mod registration;
mod resources;

pub use certificate::Certificate;
pub use error::Error;
pub use installation::{Bundle, Installation, Mode};
pub use kubewarden::{ClusterAdmissionPolicy, Kubewarden};
pub use rbac::policy_rules;
pub use registration::{Endpoint, FailurePolicy, Registration, Trust};
