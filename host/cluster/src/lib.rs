//! Watches, look-ups and snapshots of a live cluster for usher.
//!
//! This crate fetches what the module asks for, and decides nothing. Which kinds it reads, and what it
//! keeps of them, comes from the module's [`usher_runtime::requirements`].

mod connection;
mod discovery;
mod error;
mod fields;
mod first_release;
mod lookup;
mod objects;
mod snapshot;
mod watch;

pub use connection::Cluster;
pub use error::Error;
pub use first_release::{Change, Extent};
pub use lookup::decide;
pub use snapshot::Progress;
pub use watch::WatchEvent;
