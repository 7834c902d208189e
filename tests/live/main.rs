//! usher against a real API server, scheduler and garbage collector, on loopback.
#![allow(clippy::unwrap_used, clippy::panic)]

mod agreement;
mod cluster;
mod collector;
mod injector;
mod install;
mod openapi;
mod operations;
mod scheduler;
#[path = "../support/mod.rs"]
mod support;

/// Seeded, so that a failure repeats. USHER_SEED draws other cases.
fn random() -> fastrand::Rng {
    fastrand::Rng::with_seed(std::env::var("USHER_SEED").map_or(1, |seed| seed.parse().unwrap()))
}
