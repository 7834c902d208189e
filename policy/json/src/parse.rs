//! A strict RFC 8259 parser that needs no stack.

use super::scan::{next_special, special_within};
use super::{Arena, Json, Kind, Node};

/// Comparing and copying values recurse, so nesting has to end somewhere.
const MAX_DEPTH: usize = 1000;

/// With more bytes than this still to come, memory counts for more than time.
const LARGE_INPUT: usize = 1 << 20;

/// Why and where a text is not JSON.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("not JSON: {problem} at byte {offset}")]
pub struct SyntaxError {
    problem: &'static str,
    offset: usize,
}

/// The one value in `bytes`, which must be UTF-8.
pub fn parse<'a>(arena: &'a Arena, bytes: &'a [u8]) -> Result<Json<'a>, SyntaxError> {
    match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => parse_text(arena, text),
        Err(_) => {
            let offset = std::str::from_utf8(bytes).err().map_or(0, |error| error.valid_up_to());
            Err(SyntaxError { problem: "invalid UTF-8", offset })
        }
    }
}

/// The one value in `text`.
pub fn parse_text<'a>(arena: &'a Arena, text: &'a str) -> Result<Json<'a>, SyntaxError> {
    let mut scanner = Scanner { arena, rest: text };
    scanner.document().map_err(|problem| SyntaxError { problem, offset: text.len() - scanner.rest.len() })
}

struct Scanner<'a> {
    arena: &'a Arena,
    /// Cutting known bytes off its front needs no check of character boundaries, as slicing by offsets would.
    rest: &'a str,
}

type Scanned<T> = Result<T, &'static str>;

impl<'a> Scanner<'a> {
    #[inline(always)]
    fn document(&mut self) -> Scanned<Json<'a>> {
        let (kind, text) = self.value_start()?;
        let top = Node::new(self.arena, kind, text);
        if self.enters(top) {
            self.contents(top)?;
        }
        self.skip_space();
        if self.rest.is_empty() { Ok(Json(Some(top))) } else { Err("text after the value") }
    }

    /// All that is inside a container, up to its closing bracket.
    #[inline(always)]
    fn contents(&mut self, mut open: &'a Node<'a>) -> Scanned<()> {
        let mut depth = 1;
        loop {
            let key = if open.kind.get() == Kind::Object { self.key()? } else { "" };
            let (kind, text) = self.value_start()?;
            let node = Node::append(self.arena, open, key, kind, text);
            if self.enters(node) {
                (open, depth) = (node, depth + 1);
                if depth > MAX_DEPTH {
                    return Err("more than 1000 levels of nesting");
                }
                continue;
            }
            while !self.take(',') {
                if !self.take(closer(open)) {
                    return Err("expected a comma or a closing bracket");
                }
                self.close(open);
                let Some(parent) = open.parent else { return Ok(()) };
                (open, depth) = (parent, depth - 1);
            }
        }
    }

    /// Whether the value that has just started is a container with something in it. An empty one is closed.
    #[inline(always)]
    fn enters(&mut self, node: &Node<'a>) -> bool {
        if !matches!(node.kind.get(), Kind::Object | Kind::Array) {
            return false;
        }
        let is_empty = self.take(closer(node));
        if is_empty {
            self.close(node);
        }
        !is_empty
    }

    /// An open container's text runs to the end of the input; this cuts it at its bracket.
    #[inline(always)]
    fn close(&self, node: &Node<'a>) {
        let text = node.text.get();
        node.text.set(text.get(..text.len() - self.rest.len()).unwrap_or_default());
    }

    /// Moves past any white space, and past `mark` if it is next.
    #[inline(always)]
    fn take(&mut self, mark: char) -> bool {
        if let Some(rest) = self.rest.strip_prefix(mark) {
            self.rest = rest;
            return true;
        }
        self.skip_space();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        if self.rest.bytes().next().is_some_and(|byte| byte <= b' ') {
            self.rest = skip_space(self.rest);
        }
    }

    #[inline(always)]
    fn key(&mut self) -> Scanned<&'a str> {
        if !self.take('"') {
            return Err("expected a quoted key");
        }
        let key = self.string()?;
        if self.take(':') { Ok(key) } else { Err("expected a colon") }
    }

    /// A whole scalar, or the opening bracket of a container.
    #[inline(always)]
    fn value_start(&mut self) -> Scanned<(Kind, &'a str)> {
        if self.take('"') {
            return Ok((Kind::String, self.string()?));
        }
        let start = self.rest;
        for (bracket, kind) in [('{', Kind::Object), ('[', Kind::Array)] {
            if let Some(rest) = start.strip_prefix(bracket) {
                self.rest = rest;
                return Ok((kind, start));
            }
        }
        let (kind, length) = match start.as_bytes() {
            [b't', b'r', b'u', b'e', ..] => (Kind::Bool, 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (Kind::Bool, 5),
            [b'0'..=b'9', b',' | b'}', ..] => (Kind::Number, 1),
            [b'1'..=b'9', b'0'..=b'9', b',' | b'}', ..] => (Kind::Number, 2),
            [b'1'..=b'9', b'0'..=b'9', b'0'..=b'9', b',' | b'}', ..] => (Kind::Number, 3),
            other => rarer_literal(other)?,
        };
        let (text, rest) = start.split_at_checked(length).unwrap_or_default();
        self.rest = rest;
        Ok((kind, text))
    }

    /// What follows an opening quote.
    #[inline(always)]
    fn string(&mut self) -> Scanned<&'a str> {
        let (text, rest) = if let Some(end) = self.rest.as_bytes().first_chunk().and_then(special_within)
            && let Some((plain, rest)) = self.rest.split_at_checked(end)
            && let Some(rest) = rest.strip_prefix('"')
        {
            (plain, rest)
        } else {
            long_string(self.arena, self.rest)?
        };
        self.rest = rest;
        Ok(text)
    }
}

#[inline(always)]
fn closer(container: &Node<'_>) -> char {
    if container.kind.get() == Kind::Object { '}' } else { ']' }
}

#[cold]
fn skip_space(text: &str) -> &str {
    let spaces = text.bytes().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')).count();
    text.get(spaces..).unwrap_or_default()
}

/// The kind and length of the number or the null that `bytes` starts with.
#[inline(never)]
fn rarer_literal(bytes: &[u8]) -> Scanned<(Kind, usize)> {
    match bytes {
        [b'n', b'u', b'l', b'l', ..] => return Ok((Kind::Null, 4)),
        [] => return Err("the input ends too early"),
        _ => {}
    }
    let digits = |from: usize| match bytes
        .get(from..)
        .unwrap_or_default()
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count()
    {
        0 => Err("expected a value"),
        count => Ok(from + count),
    };
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let mut end = if bytes.get(sign) == Some(&b'0') { sign + 1 } else { digits(sign)? };
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1)?;
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        end = digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Ok((Kind::Number, end))
}

/// Out of line, since a loop inside the parser's own costs it registers.
#[cold]
#[inline(never)]
fn long_string<'a>(arena: &'a Arena, text: &'a str) -> Scanned<(&'a str, &'a str)> {
    let plain = text.split_at_checked(next_special(text.as_bytes(), 0));
    plain.and_then(|(plain, rest)| Some((plain, rest.strip_prefix('"')?))).map_or_else(|| unescape(arena, text), Ok)
}

/// Decodes the string whose contents `text` starts with, and gives what follows it too.
#[cold]
fn unescape<'a>(arena: &'a Arena, text: &'a str) -> Scanned<(&'a str, &'a str)> {
    let bytes = text.as_bytes();
    // Growing as needed is faster, but takes twice the room or more.
    let room = if bytes.len() > LARGE_INPUT { encoded_length(bytes) } else { 0 };
    let mut decoded = bumpalo::collections::String::with_capacity_in(room, arena);
    let mut at = 0;
    loop {
        let special = next_special(bytes, at);
        decoded.push_str(text.get(at..special).unwrap_or_default());
        at = special + 2;
        decoded.push(match bytes.get(special..) {
            Some([b'"', ..]) => return Ok((decoded.into_bump_str(), text.get(special + 1..).unwrap_or_default())),
            Some([b'\\', same @ (b'"' | b'\\' | b'/'), ..]) => char::from(*same),
            Some([b'\\', b'n', ..]) => '\n',
            Some([b'\\', b't', ..]) => '\t',
            Some([b'\\', b'r', ..]) => '\r',
            Some([b'\\', b'b', ..]) => '\u{8}',
            Some([b'\\', b'f', ..]) => '\u{c}',
            Some([b'\\', ..]) => {
                let unit = code_unit(text, special).ok_or("a bad escape in a string")?;
                let pair = if (0xD800..0xDC00).contains(&unit) { code_unit(text, special + 6) } else { None };
                let pair = pair.filter(|low| (0xDC00..0xE000).contains(low));
                at = special + if pair.is_some() { 12 } else { 6 };
                // Go reads a lone surrogate as U+FFFD.
                char::decode_utf16([unit].into_iter().chain(pair)).next().and_then(Result::ok).unwrap_or('\u{FFFD}')
            }
            _ => return Err("an unclosed string, or a control character in one"),
        });
    }
}

/// The length of the string whose contents `bytes` starts with, which decoding can only shorten.
fn encoded_length(bytes: &[u8]) -> usize {
    let mut end = next_special(bytes, 0);
    while bytes.get(end) == Some(&b'\\') && end + 2 <= bytes.len() {
        end = next_special(bytes, end + 2);
    }
    end
}

fn code_unit(text: &str, at: usize) -> Option<u16> {
    let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
    digits.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| u16::from_str_radix(digits, 16).ok())?
}
