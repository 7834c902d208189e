//! The parser's fast path, for text as an API server sends it: no white space, and short ASCII strings.
//!
//! It stops before anything else, errors included, and leaves that to the scanner. Its loop makes no call, since
//! wasmtime would then keep every variable in memory. It joins conditions with `|` and `&` to save branches.

use super::parse::{MAX_DEPTH, Scanner};
use super::scan::{WINDOW, delimiters};
use super::{Kind, Node};

/// A window, and room for the punctuation and the literal that can follow its last byte.
type Ahead = [u8; WINDOW + 16];

/// The fast path needs this much text: a comma, and what it looks ahead at.
pub(super) const LEAST_COMPACT: usize = 1 + size_of::<Ahead>();

/// The bit that turns a square bracket into a brace.
const TO_BRACE: u8 = b'{' ^ b'[';

impl<'a> Scanner<'a> {
    /// Reads members, items and closing brackets for as long as they are of the usual form.
    #[inline(never)]
    pub(super) fn read_compact(&self) {
        while self.compact_step().is_some() {}
    }

    #[inline(always)]
    fn compact_step(&self) -> Option<()> {
        let (open, rest) = (self.open.get(), self.rest.get());
        let next = rest.as_bytes().first_chunk::<LEAST_COMPACT>()?[0];
        let is_object = open.kind.get() == Kind::Object;
        if next == if is_object { b'}' } else { b']' } {
            let parent = open.parent?;
            self.rest.set(rest.get(1..)?);
            self.leave_for(parent);
            return Some(());
        }
        let has_comma = open.last.get().is_some();
        if (has_comma != (next == b',')) | (self.depth.get() > MAX_DEPTH) {
            return None;
        }
        let Member { key, kind, text, rest } = member(rest.get(usize::from(has_comma)..)?, is_object)?;
        let (slot, spare) = self.spare.take().split_first_mut()?;
        self.spare.set(spare);
        let node = slot.write(Node::within(open, key, kind, text));
        open.link(node);
        self.rest.set(rest);
        self.enter(node, kind);
        Some(())
    }
}

/// A member of an object or, without a key, an item of an array.
struct Member<'a> {
    key: &'a str,
    kind: Kind,
    text: &'a str,
    rest: &'a str,
}

#[inline(always)]
fn member(source: &str, is_object: bool) -> Option<Member<'_>> {
    let ahead: &Ahead = source.as_bytes().first_chunk()?;
    let mut delimiters = delimiters(ahead.first_chunk()?);
    let (mut key, mut start) = ("", 0);
    if is_object {
        let end = end_of_string(&mut delimiters);
        let after = u16::from_le_bytes(*ahead.get(end..)?.first_chunk()?);
        if (*source.as_bytes().first()? != b'"') | (after != u16::from_le_bytes(*b"\":")) {
            return None;
        }
        (key, start) = (source.get(1..end)?, end + 2);
    }
    let first = *ahead.get(start)?;
    if first == b'"' {
        let end = end_of_string(&mut delimiters);
        if *ahead.get(end)? != b'"' {
            return None;
        }
        let (text, rest) = (source.get(start + 1..end)?, source.get(end + 1..)?);
        return Some(Member { key, kind: Kind::String, text, rest });
    }
    let value = source.get(start..)?;
    if first | TO_BRACE == b'{' {
        let kind = if first == b'{' { Kind::Object } else { Kind::Array };
        return Some(Member { key, kind, text: value, rest: value.get(1..)? });
    }
    let (kind, length) = literal(u64::from_le_bytes(*value.as_bytes().first_chunk()?))?;
    let (text, rest) = value.split_at_checked(length)?;
    Some(Member { key, kind, text, rest })
}

/// Takes the next two delimiters, which are the quotes of a plain string, and gives the place of the second.
#[inline(always)]
fn end_of_string(delimiters: &mut u64) -> usize {
    let second = *delimiters & delimiters.wrapping_sub(1);
    *delimiters = second & second.wrapping_sub(1);
    second.trailing_zeros() as usize
}

/// The kind and length of the boolean, null or short whole number that eight bytes start with.
#[inline(always)]
fn literal(word: u64) -> Option<(Kind, usize)> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    // A byte's top bit ends up set unless the byte is a digit.
    let values = word ^ (EACH * u64::from(b'0'));
    let digits = ((values.wrapping_add(EACH * (0x80 - 10)) | values) & (EACH * 0x80)).trailing_zeros() as usize / 8;
    if digits > 0 {
        let after = (word >> (digits % 8 * 8)) as u8;
        let is_whole = (after == b',') | (after | TO_BRACE == b'}');
        return (is_whole & ((digits == 1) | (word as u8 != b'0'))).then_some((Kind::Number, digits));
    }
    if word as u32 == u32::from_le_bytes(*b"true") {
        Some((Kind::Bool, 4))
    } else if word << 24 == u64::from_le_bytes(*b"\0\0\0false") {
        Some((Kind::Bool, 5))
    } else if word as u32 == u32::from_le_bytes(*b"null") {
        Some((Kind::Null, 4))
    } else {
        None
    }
}
