//! The rules of usher: admission, selectors, ownership and placement.
//!
//! Pure functions of the loaded objects and their arguments: no I/O, no clock. [`Engine`] is the
//! way in, and `registry.rs` lists every rule.
#![forbid(unsafe_code)]
#![warn(clippy::indexing_slicing)]

mod affinity;
mod api;
mod cloudstack;
mod engine;
mod footprint;
mod json;
mod kube;
pub mod kubewarden;
mod ownership;
mod placement;
mod policy;
mod preset;
mod priority;
mod registry;
mod review;
mod rule;
mod selector;
mod shape;
mod sort;
mod store;
mod words;

pub use api::*;
pub use engine::Engine;

/// Hash tables with a fixed seed: the module has no source of randomness, and wants none.
type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;
type Set<T> = std::collections::HashSet<T, foldhash::fast::FixedState>;
