//! JSON with positions. `serde_json` validates the text first, so the rest only has to find the tokens.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr_iter, memchr2};
use serde_json::value::RawValue;

use super::builder::Builder;
use crate::problem::{Fault, Problem};
use crate::scalar::Plain;
use crate::tree::{Kind, Layout, Tree};

/// The cause of an error that more text could mend.
pub(crate) const UNFINISHED: &str = "the text ends inside a value; close every bracket and quote";

/// How numbers are spelled in the tree.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Numbers {
    AsWritten,
    AsKubectl,
}

/// The extent of each value in a stream of JSON values, up to the first error.
pub(crate) fn values(text: &str) -> impl Iterator<Item = Result<Range<usize>, Fault>> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    std::iter::from_fn(move || {
        Some(match stream.next()? {
            Ok(value) => Ok(stream.byte_offset() - value.get().len()..stream.byte_offset()),
            Err(error) => Err(fault(text, &error)),
        })
    })
}

/// Validates and parses a text that should be one JSON value.
pub(crate) fn parse_untrusted(text: &str, numbers: Numbers) -> Result<Tree, Fault> {
    super::check_size(text)?;
    serde_json::from_str::<&RawValue>(text).map_err(|error| fault(text, &error))?;
    parse(text, numbers)
}

fn fault(text: &str, error: &serde_json::Error) -> Fault {
    let newline = error.line().checked_sub(2).and_then(|skipped| memchr_iter(b'\n', text.as_bytes()).nth(skipped));
    let message = error.to_string();
    let cause = match message.split_once(" at line ") {
        _ if error.is_eof() => UNFINISHED,
        Some((cause, _)) => cause,
        None => &message,
    };
    Problem::Json(cause.to_owned()).at(newline.map_or(0, |newline| newline + 1))
}

/// The brackets, strings and literals of valid JSON, each with its first byte.
pub(crate) fn tokens(bytes: &[u8]) -> impl Iterator<Item = (u8, Range<usize>)> {
    let is_filler = |byte: &u8| matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b',' | b':');
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes.get(at..)?.iter().position(|byte| !is_filler(byte))?;
        at = start + 1;
        match bytes[start] {
            b'{' | b'}' | b'[' | b']' => {}
            b'"' => at = after_double_quotes(bytes, at)?,
            _ => at += bytes[at..].iter().take_while(|byte| !is_filler(byte) && !matches!(byte, b'}' | b']')).count(),
        }
        Some((bytes[start], start..at))
    })
}

/// Where the string ends whose contents start at `at`.
pub(crate) fn after_double_quotes(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr2(b'"', b'\\', bytes.get(at..)?)? + 1;
        if bytes[at - 1] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

/// Parses valid JSON.
pub(super) fn parse(text: &str, numbers: Numbers) -> Result<Tree, Fault> {
    let mut builder = Builder::for_text(text);
    for (first, span) in tokens(text.as_bytes()) {
        let token = &text[span.clone()];
        match first {
            b'{' => builder.open(Kind::Mapping(Layout::Flow), span.start, span.start)?,
            b'[' => builder.open(Kind::Sequence(Layout::Flow), span.start, span.start)?,
            b'}' | b']' => builder.close(Some(span.end))?,
            b'"' => builder.leaf(Kind::String, &unescape(&token[1..token.len() - 1]), span)?,
            b'n' => builder.leaf(Kind::Null, token, span)?,
            b't' | b'f' => builder.leaf(Kind::Bool, token, span)?,
            _ if numbers == Numbers::AsWritten => builder.leaf(Kind::Number, token, span)?,
            _ => {
                let float = |_| Plain::Float(token.parse().unwrap_or(f64::NAN));
                builder.resolved(token.parse().map_or_else(float, Plain::Integer), token, span)?;
            }
        }
    }
    Ok(builder.finish())
}

/// Decodes the inside of a string. As in Go, and unlike in `serde_json`, half a surrogate pair becomes U+FFFD.
pub(super) fn unescape(mut rest: &str) -> Cow<'_, str> {
    if !rest.contains('\\') {
        return rest.into();
    }
    let mut text = String::with_capacity(rest.len());
    while let Some(backslash) = rest.find('\\') {
        text.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let escape = rest.as_bytes().get(1).copied().unwrap_or_default();
        if escape == b'u' {
            let units = std::iter::from_fn(|| {
                let (digits, after) = rest.strip_prefix("\\u")?.split_at_checked(4)?;
                rest = after;
                u16::from_str_radix(digits, 16).ok()
            });
            text.extend(char::decode_utf16(units).map(|char| char.unwrap_or(char::REPLACEMENT_CHARACTER)));
            continue;
        }
        text.push(match escape {
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            other => other.into(),
        });
        rest = &rest[2..];
    }
    text.push_str(rest);
    text.into()
}
