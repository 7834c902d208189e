//! The rules, called natively: no wasmtime, so they build and run in seconds.
#![allow(clippy::unwrap_used, clippy::panic, dead_code, unreachable_pub)]

mod admission;
mod cluster_info;
mod fixtures;
mod guards;
mod implied_deletes;
mod loading;
mod lowering;
#[path = "../../../../tests/support/objects.rs"]
mod objects;
mod ownership;
mod placement;
mod policy;
mod properties;
mod ratcheting;
#[path = "../../../../tests/support/recorded.rs"]
mod recorded;
mod requirements;
mod shorthand;
mod unchecked;
