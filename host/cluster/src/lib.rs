//! Watches, look-ups and snapshots of a live cluster for usher.
//!
//! This crate fetches what the module asks for, and decides nothing.

mod answers;
mod api;
mod discovery;
mod snapshot;
mod trim;
mod watch;

pub use answers::decide;
pub use api::{Cluster, Error};
pub use snapshot::{Extent, Progress};
pub use watch::Change;
