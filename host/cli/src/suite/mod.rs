//! The suites of `usher test`.

mod read;
mod run;

pub(crate) use read::{find, read};
pub(crate) use run::{CaseResult, Mismatch, Runner};
