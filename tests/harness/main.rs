//! The built component and binary, used from outside. No control plane is needed.
#![allow(clippy::unwrap_used, clippy::panic)]

mod bundles;
mod chart;
mod commands;
mod compatibility;
mod conformance;
mod docs;
mod explain;
mod folders;
mod hosts;
mod in_place;
mod init;
mod kubewarden;
mod monitoring;
mod pipelines;
mod preview_policy;
mod sandbox;
mod scanner;
mod serve;
mod suites;
#[path = "../support/mod.rs"]
mod support;
