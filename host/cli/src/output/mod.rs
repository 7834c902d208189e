//! Results, in each format that a command offers.

mod atomic_write;
pub(crate) mod cascade;
pub(crate) mod ci;
pub(crate) mod json;
mod objects;
pub(crate) mod placement;
pub(crate) mod rewrite;
pub(crate) mod text;
mod unchecked;

pub(crate) use atomic_write::AtomicWrite;
pub(crate) use objects::ObjectFormat;
pub(crate) use unchecked::Weighed;
