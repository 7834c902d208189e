//! usher against a real API server, scheduler and garbage collector, on loopback.
#![allow(clippy::unwrap_used, clippy::panic)]

mod agreement;
mod audit;
mod cluster;
mod collector;
mod disruption;
mod fields;
mod injector;
mod install;
mod lifecycle;
mod manual;
mod openapi;
mod operations;
mod policy_changes;
mod presets;
mod reading;
mod replicas;
mod scheduler;
#[path = "../support/mod.rs"]
mod support;

/// Seeded, so that a failure repeats. USHER_SEED draws other cases.
fn random() -> fastrand::Rng {
    fastrand::Rng::with_seed(std::env::var("USHER_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

/// How many random cases to play: few in CI, and many with USHER_LONG=1.
fn trials(short: usize, long: usize) -> usize {
    if std::env::var_os("USHER_LONG").is_some() { long } else { short }
}

fn pick<'c>(random: &mut fastrand::Rng, choices: &[&'c str]) -> &'c str {
    choices[random.usize(..choices.len())]
}

fn maybe(
    random: &mut fastrand::Rng,
    one_in: u8,
    make: impl FnOnce(&mut fastrand::Rng) -> serde_json::Value,
) -> serde_json::Value {
    if random.u8(..one_in) == 0 { make(random) } else { serde_json::Value::Null }
}
