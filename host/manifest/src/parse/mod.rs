//! The text of one document to a [`Tree`].

mod block;
mod builder;
mod explain;
pub(crate) mod json;
mod quirks;
mod yaml;

use crate::limits;
use crate::problem::{Fault, Problem};
use crate::tree::Tree;

/// The language a document is read in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Syntax {
    /// Text that is already known to be valid JSON.
    Json,
    Yaml,
}

/// Parses one document, whose aliases may add `spare` bytes beyond the share that every document has.
pub(crate) fn parse(text: &str, syntax: Syntax, spare: usize) -> Result<Tree, Fault> {
    check_size(text, limits::DOCUMENT_BYTES)?;
    match syntax {
        Syntax::Json => json::parse(text, json::Numbers::AsKubectl),
        Syntax::Yaml => block::parse(text).map_or_else(|| yaml::parse(text, alias_share(text) + spare), Ok),
    }
}

/// What aliases may add to a document without drawing on the file's allowance.
pub(crate) fn alias_share(text: &str) -> usize {
    text.len().saturating_mul(limits::ALIAS_RATIO)
}

pub(crate) fn check_size(text: &str, limit: usize) -> Result<(), Fault> {
    if text.len() > limit { Err(Problem::TooLarge(limit).at(0)) } else { Ok(()) }
}
