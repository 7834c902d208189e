//! A strict RFC 8259 parser that needs no stack.

use std::cell::Cell;
use std::mem::MaybeUninit;

use super::compact::LEAST_COMPACT;
use super::scan::next_special;
use super::{Arena, Json, Kind, Node};

/// Comparing and copying values recurse, so nesting has to end somewhere.
pub(super) const MAX_DEPTH: usize = 1000;

/// The most nodes that are taken from the arena at a time.
const BATCH: usize = 64;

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
    let top = Node::new(arena, Kind::Null, "");
    let scanner =
        Scanner { arena, rest: Cell::new(text), open: Cell::new(top), depth: Cell::new(0), spare: Cell::default() };
    match scanner.document(top) {
        Ok(()) => Ok(Json(Some(top))),
        Err(problem) => Err(SyntaxError { problem, offset: text.len() - scanner.rest.get().len() }),
    }
}

/// In cells, so that the fast path has nothing to write back wherever it stops.
pub(super) struct Scanner<'a> {
    arena: &'a Arena,
    /// Cutting known bytes off its front needs no check of character boundaries, as slicing by offsets would.
    pub(super) rest: Cell<&'a str>,
    /// The innermost container. The scanner is just past its opening bracket, or past a value in it.
    pub(super) open: Cell<&'a Node<'a>>,
    pub(super) depth: Cell<usize>,
    /// Room for the fast path's next nodes.
    pub(super) spare: Cell<&'a mut [MaybeUninit<Node<'a>>]>,
}

type Scanned<T> = Result<T, &'static str>;

impl<'a> Scanner<'a> {
    #[inline(always)]
    fn document(&self, top: &'a Node<'a>) -> Scanned<()> {
        let (kind, text) = self.value_start()?;
        top.kind.set(kind);
        top.text.set(text);
        self.enter(top, kind);
        while self.depth.get() > 0 {
            if self.rest.get().len() >= LEAST_COMPACT {
                let spare = self.spare.take();
                self.spare.set(if spare.is_empty() { self.more_nodes() } else { spare });
                self.read_compact();
            }
            self.step()?;
        }
        self.skip_space();
        if self.rest.get().is_empty() { Ok(()) } else { Err("text after the value") }
    }

    fn more_nodes(&self) -> &'a mut [MaybeUninit<Node<'a>>] {
        self.arena.alloc_slice_fill_with(BATCH.min(self.rest.get().len() / 12), |_| MaybeUninit::uninit())
    }

    /// Reads a member, an item or the closing bracket of the open container.
    #[inline(always)]
    fn step(&self) -> Scanned<()> {
        let open = self.open.get();
        let is_object = open.kind.get() == Kind::Object;
        if self.take(if is_object { '}' } else { ']' }) {
            self.leave_for(open.parent.unwrap_or(open));
            return Ok(());
        }
        if self.depth.get() > MAX_DEPTH {
            return Err("more than 1000 levels of nesting");
        }
        if open.last.get().is_some() && !self.take(',') {
            return Err("expected a comma or a closing bracket");
        }
        let key = if is_object { self.key()? } else { "" };
        let (kind, text) = self.value_start()?;
        self.enter(Node::append(self.arena, open, key, kind, text), kind);
        Ok(())
    }

    /// Goes into the value that has just started, if that is a container.
    #[inline(always)]
    pub(super) fn enter(&self, value: &'a Node<'a>, kind: Kind) {
        if matches!(kind, Kind::Object | Kind::Array) {
            self.open.set(value);
            self.depth.set(self.depth.get() + 1);
        }
    }

    /// An open container's text runs to the end of the input; this cuts it after its bracket.
    #[inline(always)]
    pub(super) fn leave_for(&self, parent: &'a Node<'a>) {
        let closed = self.open.replace(parent);
        let text = closed.text.get();
        if let Some((text, _)) = text.split_at_checked(text.len() - self.rest.get().len()) {
            closed.text.set(text);
        }
        self.depth.set(self.depth.get() - 1);
    }

    /// Moves past any white space, and past `mark` if it is next.
    #[inline(always)]
    fn take(&self, mark: char) -> bool {
        self.skip_space();
        self.rest.get().strip_prefix(mark).map(|rest| self.rest.set(rest)).is_some()
    }

    #[inline(always)]
    fn skip_space(&self) {
        if self.rest.get().bytes().next().is_some_and(|byte| byte <= b' ') {
            self.rest.update(skip_space);
        }
    }

    #[inline(always)]
    fn key(&self) -> Scanned<&'a str> {
        if !self.take('"') {
            return Err("expected a quoted key");
        }
        let key = self.string()?;
        if self.take(':') { Ok(key) } else { Err("expected a colon") }
    }

    /// A whole scalar, or the opening bracket of a container.
    #[inline(always)]
    fn value_start(&self) -> Scanned<(Kind, &'a str)> {
        if self.take('"') {
            return Ok((Kind::String, self.string()?));
        }
        let start = self.rest.get();
        for (bracket, kind) in [('{', Kind::Object), ('[', Kind::Array)] {
            if let Some(rest) = start.strip_prefix(bracket) {
                self.rest.set(rest);
                return Ok((kind, start));
            }
        }
        let (kind, length) = literal(start.as_bytes())?;
        let (text, rest) = start.split_at_checked(length).unwrap_or_default();
        self.rest.set(rest);
        Ok((kind, text))
    }

    /// What follows an opening quote.
    #[inline(always)]
    fn string(&self) -> Scanned<&'a str> {
        let contents = self.rest.get();
        let plain = contents.split_at_checked(next_special(contents.as_bytes(), 0));
        let plain = plain.and_then(|(plain, rest)| Some((plain, rest.strip_prefix('"')?)));
        let (text, rest) = plain.map_or_else(|| unescape(self.arena, contents), Ok)?;
        self.rest.set(rest);
        Ok(text)
    }
}

#[cold]
fn skip_space(text: &str) -> &str {
    let spaces = text.bytes().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')).count();
    text.get(spaces..).unwrap_or_default()
}

/// The kind and length of the number, the boolean or the null that `bytes` starts with.
#[inline(never)]
fn literal(bytes: &[u8]) -> Scanned<(Kind, usize)> {
    match bytes {
        [b't', b'r', b'u', b'e', ..] => return Ok((Kind::Bool, 4)),
        [b'f', b'a', b'l', b's', b'e', ..] => return Ok((Kind::Bool, 5)),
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
