//! The text of one document to a [`Tree`].

mod block;
mod builder;
mod explain;
pub(crate) mod json;
mod libyaml_compat;
mod yaml;

pub(crate) use block::has_only_ordinary_characters;

use crate::limits;
use crate::lines::skip_comments;
use crate::problem::{Fault, Problem};
use crate::tree::Tree;

/// The language a document is read in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Syntax {
    /// Text that is already known to be valid JSON.
    Json,
    Yaml,
}

/// Parses one document, whose aliases may add `alias_budget` bytes beyond the share that every document has.
pub(crate) fn parse(text: &str, syntax: Syntax, alias_budget: usize) -> Result<Tree, Fault> {
    check_size(text)?;
    match syntax {
        Syntax::Json => json::parse(text, json::Numbers::AsKubectl),
        Syntax::Yaml => {
            let allowance = limits::ALIAS_BYTES.min(alias_share(text) + alias_budget);
            block::parse(text).map_or_else(|| yaml::parse(text, allowance), Ok)
        }
    }
}

/// What aliases may add to a document without drawing on the file's allowance.
pub(crate) fn alias_share(text: &str) -> usize {
    text.len().saturating_mul(limits::ALIAS_RATIO)
}

fn check_size(text: &str) -> Result<(), Fault> {
    if text.len() > limits::DOCUMENT_BYTES { Err(Problem::TooLarge.at(skip_comments(text, 0))) } else { Ok(()) }
}
