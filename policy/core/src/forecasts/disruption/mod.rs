//! Drains and rollouts: Kubernetes' controllers, played on top of the scheduler until nothing changes.
//!
//! `stored` and `definition` describe the controllers once. A `world` is one play of them, and `plays` repeats it with
//! other timing to find out whether the end is certain. `drain` and `apply` set a world going and describe its end.
//!
//! New pods become ready, unready ones stay so, and no autoscaler adds nodes.

#![allow(clippy::indexing_slicing, reason = "every index is handed out by the world's own tables")]

pub(crate) mod api;
pub(crate) mod apply;
mod chance;
mod controllers;
mod definition;
pub(crate) mod drain;
mod eviction;
mod fixes;
mod outcome;
mod plays;
mod stored;
mod templates;
mod world;
