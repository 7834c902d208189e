//! The usher admission webhook and the objects that install it.
//!
//! [`Server`] speaks HTTPS to the API server and keeps no state; [`Keeper`] keeps what the module
//! knows up to date. Every decision comes from the component.

pub mod install;
mod judge;
mod keeper;
mod log;
mod metrics;
mod paced;
mod response;
mod routes;
mod server;
mod tls;

pub use judge::{Judge, ModuleJudge};
pub use keeper::{BundleSource, Keeper};
pub use log::log;
pub use metrics::Metrics;
pub use response::admission_review;
pub use server::{Error, Server, Settings};
pub use tls::TlsFiles;
