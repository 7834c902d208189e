//! What the harness, the live tests and the benchmarks share. Each uses a part of it.
#![allow(dead_code, unreachable_pub)]

pub mod cli;
pub mod control_plane;
pub mod https;
pub mod kubewarden;
pub mod objects;
pub mod recorded;
pub mod registry;
pub mod webhook;
