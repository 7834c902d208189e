//! The usher admission webhook.
//!
//! [`Server`] speaks HTTPS to the API server and keeps no state; [`Reloader`] keeps what the module
//! knows up to date. Every decision comes from the component.

mod body;
mod connections;
mod denial_log;
pub mod install;
mod judge;
mod keeper;
mod logging;
mod metrics;
mod readiness;
mod registration;
mod rejection;
mod reloader;
mod report_only;
mod response;
mod routes;
mod server;
mod timeout_stream;
mod tls;
mod validity;

#[cfg(test)]
mod tests;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use judge::{Judge, ModuleJudge};
pub use keeper::{BundleSource, Keeper};
pub use logging::log;
pub use metrics::Metrics;
pub use readiness::Readiness;
pub use registration::{CertificateSource, RegistrationError, RegistrationKeeper, SelfRegistration};
pub use reloader::{Bundle, BundleObject, Reloader, StatusSettings, UnreadableBundle, Watches};
pub use response::admission_review;
pub use server::{DEFAULT_MAX_CONNECTIONS, Error, Server, Settings};
pub use tls::TlsFiles;
pub use usher_install::Mode;

/// Nothing that is held under a lock here can panic, so a poisoned one is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
