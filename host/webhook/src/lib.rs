//! The usher admission webhook.
//!
//! [`Server`] speaks HTTPS to the API server and keeps no state; [`Reloader`] keeps what the module
//! knows up to date. Every decision comes from the component.

mod body;
mod denial_log;
pub mod install;
mod judge;
mod keeper;
mod logging;
mod metrics;
mod readiness;
mod rejection;
mod reloader;
mod response;
mod routes;
mod server;
mod timeout_stream;
mod tls;

#[cfg(test)]
mod tests;

pub use judge::{Judge, ModuleJudge};
pub use keeper::{BundleSource, Keeper};
pub use logging::log;
pub use metrics::Metrics;
pub use readiness::Readiness;
pub use reloader::{Bundle, BundleObject, Reloader, UnreadableBundle, Watches};
pub use response::admission_review;
pub use server::{Error, Server, Settings};
pub use tls::TlsFiles;
