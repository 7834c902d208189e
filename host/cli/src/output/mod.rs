//! Results, in each format that a command offers.

mod atomic_write;
pub(crate) mod cascade;
pub(crate) mod ci;
pub(crate) mod disruption;
pub(crate) mod in_force;
pub(crate) mod json;
mod objects;
pub(crate) mod placement;
pub(crate) mod policy_changes;
pub(crate) mod reports;
pub(crate) mod rewrite;
pub(crate) mod text;
mod unchecked;

pub(crate) use atomic_write::AtomicWrite;
pub(crate) use objects::ObjectFormat;
pub(crate) use unchecked::Weighed;

/// For a command whose answer is text or JSON.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}
