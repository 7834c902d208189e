//! The rules, called natively: no wasmtime, so they build and run in seconds.
#![allow(clippy::unwrap_used, clippy::panic, dead_code, unreachable_pub)]

mod admission;
mod cluster_info;
mod deletes;
mod disruption;
mod fields;
mod fixtures;
mod guards;
mod implied_deletes;
mod loading;
mod lowering;
#[path = "../../../../tests/support/objects.rs"]
mod objects;
mod overrides;
mod ownership;
mod placement;
mod policy;
mod presets;
mod properties;
mod ratcheting;
#[path = "../../../../tests/support/recorded.rs"]
mod recorded;
mod requirements;
mod scheduling;
mod shorthand;
mod unchecked;
mod workloads;
