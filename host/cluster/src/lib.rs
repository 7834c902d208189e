//! Watches, look-ups and snapshots of a live cluster for usher.
//!
//! This crate fetches what the module asks for, and decides nothing. Which kinds it reads, and what it
//! keeps of them, comes from the module's [`usher_runtime::requirements`].

mod cluster_info;
mod connection;
mod discovery;
mod error;
mod fields;
mod first_release;
mod lookup;
mod objects;
mod recent_owners;
mod snapshot;
mod status;
mod watch;
mod whole_objects;

pub use cluster_info::{ClusterInfo, Gap};
pub use connection::Cluster;
pub use error::Error;
pub use first_release::{Change, Extent};
pub use lookup::{decide, decide_review};
pub use snapshot::Progress;
pub use status::Right;
pub use watch::WatchEvent;
