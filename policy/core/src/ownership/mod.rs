//! Owner references: what the garbage collector does with them, and guards at admission.

mod ancestors;
mod collector;
mod graph;
pub(crate) mod hazards;
pub(crate) mod permission;
pub(crate) mod preview;
pub(crate) mod protect;
pub(crate) mod protection;
pub(crate) mod rbac;
mod schedule;
mod story;
mod target;
pub(crate) mod validate;

/// The two finalizers that belong to the collector.
const ORPHAN: &str = "orphan";
const FOREGROUND: &str = "foregroundDeletion";
