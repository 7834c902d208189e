//! Reads a stream to its end, unless a document in it runs past the size limit.

use std::io::{self, Read};

use crate::encoding;
use crate::limits::DOCUMENT_BYTES;
use crate::lines::skip_comments;
use crate::list::Outline;
use crate::list_error::find_list_error;
use crate::parse::{Syntax, json};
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
    loop {
        stream.by_ref().take((next_check - bytes.len()) as u64).read_to_end(&mut bytes)?;
        if bytes.len() < next_check {
            return Ok(Received { bytes, stopped: None });
        }
        if let Some(fault) = overrun(&encoding::text_of(&bytes)) {
            return Ok(Received { bytes, stopped: Some(fault) });
        }
        next_check = next_check.saturating_mul(2);
    }
}

/// Whether the last document of an unfinished text is too large already, whatever follows.
fn overrun(text: &str) -> Option<Fault> {
    let split = Split::new(text);
    let start = split.start_of_unfinished(text);
    let document = &text[start..];
    let last_parts = match Outline::find(document) {
        Some(Outline { cut, items, .. }) => {
            [0..cut.start, items.last().cloned().unwrap_or_default(), cut.end..document.len()]
        }
        None => [0..document.len(), 0..0, 0..0],
    };
    let oversized = last_parts.into_iter().find(|part| part.len() > DOCUMENT_BYTES)?;
    // After a mistake nobody can tell where an object ends.
    let mistake = match split.json_fault() {
        Some(fault) if *fault.problem == Problem::Json(json::UNFINISHED.into()) => None,
        Some(fault) => Some(fault.clone()),
        None => find_list_error(document, Syntax::Yaml, 0).map(|fault| fault.shifted(start)),
    };
    Some(mistake.unwrap_or_else(|| Problem::Overrun.at(skip_comments(text, start + oversized.start))))
}
