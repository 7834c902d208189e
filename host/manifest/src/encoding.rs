//! Bytes to text and back. As for kubectl, a file is UTF-8 unless its byte order mark says UTF-16.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::{DecoderResult, UTF_8, UTF_16BE, UTF_16LE};

use crate::problem::{Fault, Problem};
use crate::restore;

pub(crate) const BOM: &str = "\u{feff}";
const REPLACEMENT: &str = "\u{fffd}";

/// How a file was stored.
#[derive(Clone, Debug)]
pub(crate) struct Encoding {
    charset: &'static encoding_rs::Encoding,
    has_bom: bool,
    /// The file itself, if some of its bytes are not text.
    damaged: Option<Arc<[u8]>>,
}

pub(crate) struct Decoded {
    /// Without a byte order mark, and with U+FFFD for bytes that are not text.
    pub(crate) text: String,
    pub(crate) encoding: Encoding,
    /// The first place where bytes are not text.
    pub(crate) fault: Option<Fault>,
}

/// Bytes that decode to U+FFFD because they are not text.
struct Malformed {
    text_offset: usize,
    bytes: Range<usize>,
}

/// The text alone. Valid UTF-8 is not copied.
pub(crate) fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

pub(crate) fn decode(bytes: Vec<u8>) -> Decoded {
    let (text, charset, is_damaged) = UTF_8.decode(&bytes);
    let text = text.into_owned();
    let mut encoding = Encoding { charset, has_bom: encoding_rs::Encoding::for_bom(&bytes).is_some(), damaged: None };
    let mut fault = None;
    if is_damaged {
        fault = malformed(&bytes).next().map(|first| encoding.problem().at(first.text_offset));
        encoding.damaged = Some(bytes.into());
    }
    Decoded { text, encoding, fault }
}

/// Where the bytes of a file are not text, in order.
fn malformed(bytes: &[u8]) -> impl Iterator<Item = Malformed> {
    let mut decoder = UTF_8.new_decoder();
    let (mut byte_offset, mut text_offset) = (0, 0);
    let mut discarded = [0; 1024];
    std::iter::from_fn(move || {
        loop {
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(&bytes[byte_offset..], &mut discarded, true);
            byte_offset += read;
            text_offset += written;
            match result {
                DecoderResult::InputEmpty => return None,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(length, read_after) => {
                    let end = byte_offset - usize::from(read_after);
                    let found = Malformed { text_offset, bytes: end - usize::from(length)..end };
                    text_offset += REPLACEMENT.len();
                    return Some(found);
                }
            }
        }
    })
}

impl Encoding {
    fn problem(&self) -> Problem {
        if self.charset != UTF_8 {
            Problem::ReplacedBytes("UTF-16")
        } else if self.has_bom {
            Problem::InvalidUtf8
        } else {
            Problem::ReplacedBytes("UTF-8")
        }
    }

    /// Stores `text` the way the file was stored. Bytes that were not text are put back, so that a Windows-1252
    /// comment survives an edit.
    pub(crate) fn encode(&self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(BOM.len() + text.len());
        if self.has_bom {
            self.push(&mut bytes, BOM);
        }
        let mut copied = 0;
        if let Some(original) = &self.damaged {
            let malformed: Vec<_> = malformed(original).collect();
            for (offset, old_offset) in restore::replacement_origins(&text_of(original), text) {
                // The file can hold a real U+FFFD too.
                let Ok(index) = malformed.binary_search_by_key(&old_offset, |found| found.text_offset) else {
                    continue;
                };
                let (lost, end) = (&original[malformed[index].bytes.clone()], offset + REPLACEMENT.len());
                // Half a UTF-16 unit would shift all text that was added after it.
                if self.charset != UTF_8 && lost.len() % 2 == 1 && end < text.len() {
                    continue;
                }
                self.push(&mut bytes, &text[copied..offset]);
                bytes.extend_from_slice(lost);
                copied = end;
            }
        }
        self.push(&mut bytes, &text[copied..]);
        bytes
    }

    /// `encoding_rs` has no encoder for UTF-16.
    fn push(&self, bytes: &mut Vec<u8>, text: &str) {
        if self.charset == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.charset == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            bytes.extend_from_slice(text.as_bytes());
        }
    }
}
