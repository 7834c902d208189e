//! A strict RFC 8259 parser that needs no stack.

use super::scan::next_special;
use super::{Arena, Json, Kind, Node, key_bit};

/// Comparing and copying values recurse, so nesting has to end somewhere.
const MAX_DEPTH: usize = 1000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("not JSON: {problem} at byte {offset}")]
pub(crate) struct SyntaxError {
    problem: &'static str,
    offset: usize,
}

pub(crate) fn parse<'a>(arena: &'a Arena, bytes: &'a [u8]) -> Result<Json<'a>, SyntaxError> {
    match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => parse_text(arena, text),
        Err(_) => {
            let offset = std::str::from_utf8(bytes).err().map_or(0, |error| error.valid_up_to());
            Err(SyntaxError { problem: "invalid UTF-8", offset })
        }
    }
}

pub(crate) fn parse_text<'a>(arena: &'a Arena, text: &'a str) -> Result<Json<'a>, SyntaxError> {
    let mut scanner = Scanner { arena, text, at: 0 };
    scanner.document().map_err(|problem| SyntaxError { problem, offset: scanner.at })
}

struct Scanner<'a> {
    arena: &'a Arena,
    text: &'a str,
    at: usize,
}

type Scanned<T> = Result<T, &'static str>;

impl<'a> Scanner<'a> {
    #[inline(always)]
    fn document(&mut self) -> Scanned<Json<'a>> {
        // The open container, its last child so far, and the bits of its keys.
        let (mut open, mut last, mut keys): (Option<&'a Node<'a>>, _, _) = (None, None, 0);
        let (mut is_object, mut depth) = (false, 0);
        loop {
            let key = if is_object { self.key()? } else { "" };
            let (kind, text) = self.value_start()?;
            let mut node = Node::after(self.arena, [open, last], key, kind, text);
            (last, keys) = (Some(node), keys | key_bit(key));
            if matches!(kind, Kind::Object | Kind::Array) {
                if self.peek() != closer(kind == Kind::Object) {
                    depth += 1;
                    if depth > MAX_DEPTH {
                        return Err("more than 1000 levels of nesting");
                    }
                    open.inspect(|parent| parent.keys.set(keys));
                    (open, last, keys, is_object) = (Some(node), None, 0, kind == Kind::Object);
                    continue;
                }
                self.close(node);
            } else if self.byte() == b',' && depth > 0 {
                // The usual case, which need not enter the loop below.
                self.at += 1;
                continue;
            }
            loop {
                let next = self.peek();
                let Some(parent) = open else {
                    return if self.at == self.text.len() { Ok(Json(Some(node))) } else { Err("text after the value") };
                };
                if next == b',' {
                    self.at += 1;
                    break;
                }
                if next != closer(is_object) {
                    return Err("expected a comma or a closing bracket");
                }
                parent.last.set(last);
                parent.keys.set(keys);
                self.close(parent);
                (node, open, last, depth) = (parent, parent.parent, Some(parent), depth - 1);
                (keys, is_object) = open.map_or((0, false), |open| (open.keys.get(), open.kind.get() == Kind::Object));
            }
        }
    }

    /// An open container's text runs to the end of the input; this cuts it at its bracket.
    #[inline(always)]
    fn close(&mut self, node: &Node<'a>) {
        self.at += 1;
        let rest = node.text.get();
        node.text.set(rest.get(..rest.len() - (self.text.len() - self.at)).unwrap_or_default());
    }

    #[inline(always)]
    fn byte(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// The next byte that is not white space; 0 at the end.
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        let byte = self.byte();
        if byte > b' ' {
            return byte;
        }
        self.at = skip_space(self.text.as_bytes(), self.at);
        self.byte()
    }

    #[inline(always)]
    fn slice(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    #[inline(always)]
    fn key(&mut self) -> Scanned<&'a str> {
        if self.peek() != b'"' {
            return Err("expected a quoted key");
        }
        let key = self.string()?;
        if self.peek() != b':' {
            return Err("expected a colon");
        }
        self.at += 1;
        Ok(key)
    }

    /// A whole scalar, or the opening bracket of a container.
    #[inline(always)]
    fn value_start(&mut self) -> Scanned<(Kind, &'a str)> {
        match self.peek() {
            b'"' => Ok((Kind::String, self.string()?)),
            bracket @ (b'{' | b'[') => {
                let rest = self.text.get(self.at..).unwrap_or_default();
                self.at += 1;
                Ok((if bracket == b'{' { Kind::Object } else { Kind::Array }, rest))
            }
            _ => {
                let start = self.at;
                let (kind, length) = literal(self.text.as_bytes().get(start..).unwrap_or_default())?;
                self.at += length;
                Ok((kind, self.slice(start)))
            }
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Scanned<&'a str> {
        let start = self.at + 1;
        self.at = next_special(self.text.as_bytes(), start);
        if self.byte() != b'"' {
            let (decoded, end) = unescape(self.arena, self.text, start)?;
            self.at = end;
            return Ok(decoded);
        }
        let plain = self.slice(start);
        self.at += 1;
        Ok(plain)
    }
}

#[inline(always)]
fn closer(is_object: bool) -> u8 {
    if is_object { b'}' } else { b']' }
}

#[cold]
fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while matches!(bytes.get(at), Some(b' ' | b'\n' | b'\r' | b'\t')) {
        at += 1;
    }
    at
}

/// The kind and length of the number or word that `bytes` starts with.
fn literal(bytes: &[u8]) -> Scanned<(Kind, usize)> {
    match bytes {
        [b't', b'r', b'u', b'e', ..] => return Ok((Kind::Bool, 4)),
        [b'f', b'a', b'l', b's', b'e', ..] => return Ok((Kind::Bool, 5)),
        [b'n', b'u', b'l', b'l', ..] => return Ok((Kind::Null, 4)),
        [] => return Err("the input ends too early"),
        _ => {}
    }
    let digits = |from: usize| match bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count() {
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

/// Decodes the string whose contents begin at `start`, and says where it ends.
#[cold]
fn unescape<'a>(arena: &'a Arena, text: &str, start: usize) -> Scanned<(&'a str, usize)> {
    let bytes = text.as_bytes();
    let mut decoded = bumpalo::collections::String::new_in(arena);
    let mut at = start;
    loop {
        let special = next_special(bytes, at);
        decoded.push_str(text.get(at..special).unwrap_or_default());
        at = special + 2;
        decoded.push(match bytes.get(special..) {
            Some([b'"', ..]) => return Ok((decoded.into_bump_str(), special + 1)),
            Some([b'\\', same @ (b'"' | b'\\' | b'/'), ..]) => char::from(*same),
            Some([b'\\', b'n', ..]) => '\n',
            Some([b'\\', b't', ..]) => '\t',
            Some([b'\\', b'r', ..]) => '\r',
            Some([b'\\', b'b', ..]) => '\u{8}',
            Some([b'\\', b'f', ..]) => '\u{c}',
            Some([b'\\', ..]) => {
                let unit = code_unit(text, special).ok_or("a bad escape in a string")?;
                let pair = code_unit(text, special + 6).filter(|_| (0xD800..0xDC00).contains(&unit));
                let pair = pair.filter(|low| (0xDC00..0xE000).contains(low));
                at = special + if pair.is_some() { 12 } else { 6 };
                // Go reads a lone surrogate as U+FFFD.
                char::decode_utf16([unit].into_iter().chain(pair)).next().and_then(Result::ok).unwrap_or('\u{FFFD}')
            }
            _ => return Err("an unclosed string, or a control character in one"),
        });
    }
}

fn code_unit(text: &str, at: usize) -> Option<u16> {
    let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
    digits.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| u16::from_str_radix(digits, 16).ok())?
}
