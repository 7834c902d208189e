//! Reads a stream to its end, unless a document in it runs past the size limit.

use std::io::{self, Read};

use crate::blame::mistake_in_list;
use crate::encoding;
use crate::limits::DOCUMENT_BYTES;
use crate::lines::skip_comments;
use crate::list::Outline;
use crate::parse::{Syntax, json};
use crate::problem::{Fault, Problem};
use crate::split::Split;

/// The bytes, and if they are only the start of the stream, why reading stopped.
pub(crate) fn read(mut stream: impl Read) -> io::Result<(Vec<u8>, Option<Fault>)> {
    let mut bytes = Vec::new();
    // Each look goes over all the text so far, so the looks must thin out for the time to stay linear.
    let mut next_look = DOCUMENT_BYTES + DOCUMENT_BYTES / 8;
    loop {
        stream.by_ref().take((next_look - bytes.len()) as u64).read_to_end(&mut bytes)?;
        if bytes.len() < next_look {
            return Ok((bytes, None));
        }
        if let Some(fault) = overrun(&encoding::preview(&bytes)) {
            return Ok((bytes, Some(fault)));
        }
        next_look = next_look.saturating_mul(2);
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
        Some(fault) => (*fault.problem != Problem::Json(json::UNFINISHED.into())).then(|| fault.clone()),
        None => mistake_in_list(document, Syntax::Yaml).map(|fault| fault.shifted(start)),
    };
    Some(mistake.unwrap_or_else(|| Problem::Overrun.at(skip_comments(text, start + oversized.start))))
}
