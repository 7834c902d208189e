//! The suites of `usher test`.

mod read;
mod run;

pub(crate) use read::{find, read};
pub(crate) use run::{BrokenBundle, CaseResult, Mismatch, Runner};
