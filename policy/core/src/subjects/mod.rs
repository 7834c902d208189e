//! The rules, by subject. Each subject owns its rules, its section of the Policy, its index and what it needs
//! from a host, and lists its steps in its `mod.rs`.

pub(crate) mod affinity;
pub(crate) mod cloudstack;
pub(crate) mod fields;
pub(crate) mod ownership;
pub(crate) mod preset;
pub(crate) mod priority;
pub(crate) mod resources;
pub(crate) mod selector;
