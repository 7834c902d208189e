//! The Kubernetes objects that install usher: as its own webhook ([`Installation`]), or as
//! Kubewarden policies ([`Kubewarden`]).
//!
//! Which requests usher is sent and what it may read are the module's
//! [`AdmissionRequirements`](usher_runtime::requirements::AdmissionRequirements). This crate only
//! renders them, and talks to no cluster.

mod bundle;
mod cert_manager;
mod certificate;
mod deployment;
mod error;
mod installation;
mod installed;
mod kubewarden;
mod metadata;
mod namespace;
mod rbac;
mod reader;
mod registration;
mod resources;
mod server_arguments;

pub use bundle::Bundle;
pub use certificate::{CERTIFICATE_SECRET, Certificate, KeyPairPem, Validity, dns_name};
pub use error::Error;
pub use installation::{Installation, Mode, Registrar};
pub use installed::{Installed, Registered};
pub use kubewarden::{ClusterAdmissionPolicy, Kubewarden, PolicyServer};
pub use metadata::NAME;
pub use rbac::policy_rules;
pub use reader::reader_role;
pub use registration::{Endpoint, FailurePolicy, MANAGED_ANNOTATION, Registration, Trust};
