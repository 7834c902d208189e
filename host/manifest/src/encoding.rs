//! Bytes to text and back, in the encodings that kubectl accepts.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::problem::{Fault, Problem};

pub(crate) const BOM: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

/// How a file was stored.
#[derive(Clone, Debug)]
pub(crate) struct Encoding {
    form: Form,
    /// The file itself, if decoding lost some of it.
    damaged: Option<Arc<[u8]>>,
}

/// Decodes a file. Valid UTF-8 is not copied.
pub(crate) fn decode(mut bytes: Vec<u8>) -> (String, Encoding, Option<Fault>) {
    let form = match bytes[..] {
        [0xff, 0xfe, ..] => return decode_utf16(bytes, Form::Utf16Le, u16::from_le_bytes),
        [0xfe, 0xff, ..] => return decode_utf16(bytes, Form::Utf16Be, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, ..] => {
            bytes.drain(..BOM.len());
            Form::Utf8WithBom
        }
        _ => Form::Utf8,
    };
    match String::from_utf8(bytes) {
        Ok(text) => (text, Encoding { form, damaged: None }, None),
        Err(error) => {
            let problem = if form == Form::Utf8 { Problem::ReplacedBytes("UTF-8") } else { Problem::InvalidUtf8 };
            let fault = problem.at(error.utf8_error().valid_up_to());
            let text = String::from_utf8_lossy(error.as_bytes()).into_owned();
            (text, Encoding { form, damaged: Some(error.into_bytes().into()) }, Some(fault))
        }
    }
}

/// What the start of a file decodes to, but for a character that the end cuts in two. Valid UTF-8 is not copied.
pub(crate) fn preview(bytes: &[u8]) -> Cow<'_, str> {
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return decode(bytes.to_vec()).0.into();
    }
    let bytes = bytes.strip_prefix(BOM.as_bytes()).unwrap_or(bytes);
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(error) if error.error_len().is_none() => String::from_utf8_lossy(&bytes[..error.valid_up_to()]),
        Err(_) => String::from_utf8_lossy(bytes),
    }
}

fn decode_utf16(bytes: Vec<u8>, form: Form, unit: fn([u8; 2]) -> u16) -> (String, Encoding, Option<Fault>) {
    let (pairs, odd) = bytes[2..].as_chunks();
    let chars = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).chain(odd.iter().map(|_| None));
    let mut text = String::with_capacity(pairs.len());
    let mut fault = None;
    for char in chars {
        if char.is_none() && fault.is_none() {
            fault = Some(Problem::ReplacedBytes("UTF-16").at(text.len()));
        }
        text.push(char.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    (text, Encoding { form, damaged: fault.is_some().then(|| bytes.into()) }, fault)
}

impl Encoding {
    /// Stores `text` the way the file was stored.
    pub(crate) fn encode(&self, text: String) -> Vec<u8> {
        let unit = match self.form {
            Form::Utf8 => return self.encode_utf8(text),
            Form::Utf8WithBom => return [BOM.as_bytes(), &self.encode_utf8(text)].concat(),
            Form::Utf16Le => u16::to_le_bytes,
            Form::Utf16Be => u16::to_be_bytes,
        };
        match &self.damaged {
            Some(original) if decode(original.to_vec()).0 == text => original.to_vec(),
            _ => BOM.encode_utf16().chain(text.encode_utf16()).flat_map(unit).collect(),
        }
    }

    /// Unchanged lines get their invalid bytes back, so that a Windows-1252 comment survives an edit elsewhere.
    fn encode_utf8(&self, text: String) -> Vec<u8> {
        let Some(original) = &self.damaged else { return text.into_bytes() };
        let mut originals: HashMap<_, VecDeque<&[u8]>> = HashMap::new();
        for line in original.split(|&byte| byte == b'\n') {
            let decoded = String::from_utf8_lossy(line);
            if decoded.contains(char::REPLACEMENT_CHARACTER) {
                originals.entry(decoded).or_default().push_back(line);
            }
        }
        let mut bytes = Vec::with_capacity(text.len());
        for line in text.split('\n') {
            bytes.extend(originals.get_mut(line).and_then(VecDeque::pop_front).unwrap_or(line.as_bytes()));
            bytes.push(b'\n');
        }
        bytes.pop();
        bytes
    }
}
