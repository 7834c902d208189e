//! Reads a stream to its end, unless a document in it runs past the size limit.

use std::io::{self, Read};
use std::ops::Range;

use memchr::memchr_iter;
use rayon::prelude::*;

use crate::encoding;
use crate::limits::DOCUMENT_BYTES;
use crate::lines::skip_comments;
use crate::list::Outline;
use crate::list_error::find_list_error;
use crate::parse::{self, Syntax, json};
use crate::problem::{Fault, Problem};
use crate::split::Split;

pub(crate) struct Received {
    pub(crate) bytes: Vec<u8>,
    /// Why reading stopped, if the bytes are only the start of the stream.
    pub(crate) stopped: Option<Fault>,
}

pub(crate) fn read(mut stream: impl Read) -> io::Result<Received> {
    let mut bytes = Vec::new();
    // Each check goes over all the text so far, so the checks must thin out for the time to stay linear.
    let mut next_check = DOCUMENT_BYTES + DOCUMENT_BYTES / 8;
    let mut checked = 0;
    loop {
        stream.by_ref().take((next_check - bytes.len()) as u64).read_to_end(&mut bytes)?;
        if bytes.len() < next_check {
            return Ok(Received { bytes, stopped: None });
        }
        let text = encoding::text_of(&bytes);
        if let Some(fault) = overrun(&text, checked) {
            return Ok(Received { bytes, stopped: Some(fault) });
        }
        checked = text.len();
        next_check = next_check.saturating_mul(2);
    }
}

/// Whether the last document of an unfinished text is too large already, whatever follows.
///
/// The text before `checked` has passed this before.
fn overrun(text: &str, checked: usize) -> Option<Fault> {
    let split = Split::new(text);
    let start = split.start_of_unfinished(text);
    let document = &text[start..];
    let outline = Outline::find(document);
    let is_valid_json =
        split.json_fault().is_some_and(|fault| *fault.problem == Problem::Json(json::UNFINISHED.into()));
    if document.len() > DOCUMENT_BYTES
        && !is_valid_json
        && let Some(outline) = &outline
        && let Some(index) = first_broken_item(document, outline, checked.saturating_sub(start))
        && let Some(mistake) = find_list_error(document, Syntax::Yaml, index)
    {
        return Some(mistake.shifted(start));
    }
    let last_parts = match outline {
        Some(Outline { cut, items, .. }) => {
            [0..cut.start, items.last().cloned().unwrap_or_default(), cut.end..document.len()]
        }
        None => [0..document.len(), 0..0, 0..0],
    };
    let oversized = last_parts.into_iter().find(|part| part.len() > DOCUMENT_BYTES)?;
    // After a mistake nobody can tell where an object ends.
    let mistake = match split.json_fault() {
        Some(_) if is_valid_json => None,
        Some(fault) => Some(fault.clone()),
        None => find_list_error(document, Syntax::Yaml, 0).map(|fault| fault.shifted(start)),
    };
    Some(mistake.unwrap_or_else(|| Problem::Overrun.at(skip_comments(text, start + oversized.start))))
}

/// A List too large to be parsed whole is refused if an item does not parse on its own, so the rest need not be read.
///
/// To spare a good List a second parse, this looks only at its start and at the items that seem to use an anchor.
fn first_broken_item(list: &str, outline: &Outline, checked: usize) -> Option<usize> {
    let (_unfinished, items) = outline.items.split_last()?;
    let is_broken = |item: &Range<usize>| {
        let text = &list[item.clone()];
        (checked <= DOCUMENT_BYTES || item.end >= checked)
            && (item.start < DOCUMENT_BYTES || seems_to_have_an_alias(text.as_bytes()))
            && parse::parse(text, Syntax::Yaml, 0).is_err_and(|fault| !fault.problem.is_about_size())
    };
    items.par_iter().position_first(is_broken)
}

fn seems_to_have_an_alias(text: &[u8]) -> bool {
    memchr_iter(b'*', text).any(|at| {
        text[..at].last().is_some_and(|before| b" \t[{,".contains(before))
            && text.get(at + 1).is_some_and(|first| first.is_ascii_alphanumeric() || b"_-".contains(first))
    })
}
