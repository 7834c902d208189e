//! JSON as a tree of borrowed slices in an arena.
//!
//! A request is scanned once and no string is copied. Fields that usher has never heard of are
//! never decoded, so they cannot be lost. Edits go through an [`Editor`], which derives the patch.

mod edit;
mod history;
mod owned;
mod parse;
mod path;
mod print;
mod scan;

use std::cell::Cell;

pub(crate) use bumpalo::Bump as Arena;
pub(crate) use edit::Editor;
pub(crate) use owned::OwnedJson;
pub(crate) use parse::{SyntaxError, parse, parse_text};
pub(crate) use path::FieldPath;
pub(crate) use print::{quoted, write_quoted, write_separated};
pub(crate) use scan::positions_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// What the patch says about a node.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Parsed,
    /// The patch carries its whole value.
    Added,
    Replaced,
    Removed,
}

struct Node<'a> {
    key: &'a str,
    /// A string's decoded value; the JSON text of anything else.
    text: Cell<&'a str>,
    kind: Cell<Kind>,
    state: Cell<State>,
    /// Whether something below it changed, so that `text` is out of date.
    is_stale: Cell<bool>,
    is_top: Cell<bool>,
    /// The bits of its members' keys. Most look-ups are for a field that is not there, and end here.
    keys: Cell<u32>,
    /// Its position, if it is the item of an array.
    index: Cell<u32>,
    parent: Option<&'a Node<'a>>,
    first: Cell<Option<&'a Node<'a>>>,
    last: Cell<Option<&'a Node<'a>>>,
    previous: Cell<Option<&'a Node<'a>>>,
    next: Cell<Option<&'a Node<'a>>>,
}

/// One of 32 bits, by a key's length and first letter.
#[inline(always)]
fn key_bit(key: &str) -> u32 {
    1 << ((key.len() + 3 * usize::from(key.bytes().next().unwrap_or(0))) % 32)
}

impl<'a> Node<'a> {
    /// Makes a node that follows `previous`. Its parent's `last` and `keys` are left to the caller.
    #[inline(always)]
    fn after(
        arena: &'a Arena,
        [parent, previous]: [Option<&'a Self>; 2],
        key: &'a str,
        kind: Kind,
        text: &'a str,
    ) -> &'a Self {
        let node = &*arena.alloc(Node {
            key,
            text: Cell::new(text),
            kind: Cell::new(kind),
            state: Cell::new(State::Parsed),
            is_stale: Cell::new(false),
            is_top: Cell::new(false),
            keys: Cell::new(0),
            index: Cell::new(previous.map_or(0, |previous| previous.index.get() + 1)),
            parent,
            first: Cell::new(None),
            last: Cell::new(None),
            previous: Cell::new(previous),
            next: Cell::new(None),
        });
        if let Some(link) = previous.map(|previous| &previous.next).or(parent.map(|parent| &parent.first)) {
            link.set(Some(node));
        }
        node
    }

    /// Makes a node as the last child of `parent`.
    #[inline]
    fn append(arena: &'a Arena, parent: &'a Self, key: &'a str, kind: Kind, text: &'a str) -> &'a Self {
        let node = Self::after(arena, [Some(parent), parent.last.get()], key, kind, text);
        parent.last.set(Some(node));
        parent.keys.update(|keys| keys | key_bit(key));
        node
    }
}

/// A value, or the absence of one. Reading from a value of the wrong type gives nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Json<'a>(Option<&'a Node<'a>>);

impl<'a> Json<'a> {
    /// An absent value counts as null, as it does in Kubernetes.
    #[inline]
    pub(crate) fn kind(self) -> Kind {
        self.0.map_or(Kind::Null, |node| node.kind.get())
    }

    /// Whether the field is there, even as null.
    pub(crate) fn exists(self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub(crate) fn is_set(self) -> bool {
        self.kind() != Kind::Null
    }

    pub(crate) fn if_set(self) -> Option<Self> {
        self.is_set().then_some(self)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0.is_none_or(|node| node.first.get().is_none())
    }

    /// The name under which an object holds this value.
    #[inline]
    pub(crate) fn key(self) -> &'a str {
        self.0.map_or("", |node| node.key)
    }

    /// A member of an object. Of two with one name the last wins, as in the API server.
    #[inline(always)]
    pub(crate) fn get(self, key: &str) -> Self {
        self.search(key, key_bit(key))
    }

    // Out of line: a copy at each of hundreds of calls would only crowd the instruction cache.
    #[inline(never)]
    fn search(self, key: &str, bit: u32) -> Self {
        let mut member = self
            .0
            .filter(|node| node.keys.get() & bit != 0 && node.kind.get() == Kind::Object)
            .and_then(|node| node.last.get());
        while let Some(node) = member.filter(|node| !same_text(node.key, key)) {
            member = node.previous.get();
        }
        Json(member)
    }

    pub(crate) fn at(self, path: &[&str]) -> Self {
        path.iter().fold(self, |json, key| json.get(key))
    }

    #[inline]
    pub(crate) fn members(self) -> Children<'a> {
        self.children_of(Kind::Object)
    }

    #[inline]
    pub(crate) fn items(self) -> Children<'a> {
        self.children_of(Kind::Array)
    }

    #[inline]
    fn children_of(self, kind: Kind) -> Children<'a> {
        Children(self.0.filter(|node| node.kind.get() == kind).and_then(|node| node.first.get()))
    }

    pub(crate) fn strings(self) -> impl Iterator<Item = &'a str> + Clone {
        self.items().map(Self::text)
    }

    #[inline]
    fn scalar(self, kind: Kind) -> Option<&'a str> {
        self.0.filter(|node| node.kind.get() == kind).map(|node| node.text.get())
    }

    #[inline]
    pub(crate) fn as_str(self) -> Option<&'a str> {
        self.scalar(Kind::String)
    }

    /// A string, or the empty one that Go would decode in its place.
    #[inline]
    pub(crate) fn text(self) -> &'a str {
        self.as_str().unwrap_or_default()
    }

    /// A string, unless it is absent or empty.
    #[inline]
    pub(crate) fn non_empty(self) -> Option<&'a str> {
        self.as_str().filter(|text| !text.is_empty())
    }

    /// Whether it is a string with a `$` in it.
    pub(crate) fn has_dollar(self) -> bool {
        scan::find(self.text().as_bytes(), 0, *b"$$", 0) < self.text().len()
    }

    /// The bytes of its text, as it was parsed.
    pub(crate) fn size(self) -> usize {
        self.0.map_or(0, |node| node.text.get().len())
    }

    /// A number as it was spelt.
    pub(crate) fn number(self) -> Option<&'a str> {
        self.scalar(Kind::Number)
    }

    pub(crate) fn as_i64(self) -> Option<i64> {
        self.number()?.parse().ok()
    }

    pub(crate) fn as_bool(self) -> Option<bool> {
        self.scalar(Kind::Bool).map(|text| text == "true")
    }

    pub(crate) fn is_true(self) -> bool {
        self.as_bool() == Some(true)
    }

    /// Equality of values, in which the order of members does not count and null equals absent.
    pub(crate) fn same_as(self, other: Json<'_>) -> bool {
        let (Some(left), Some(right)) = (self.0, other.0) else { return self.kind() == other.kind() };
        match (left.kind.get(), right.kind.get()) {
            (Kind::Array, Kind::Array) => {
                self.items().count() == other.items().count()
                    && self.items().zip(other.items()).all(|(a, b)| a.same_as(b))
            }
            (Kind::Object, Kind::Object) => {
                let (ours, theirs) = (self.sorted_members(), other.sorted_members());
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.key() == b.key() && a.same_as(b))
            }
            (a, b) => a == b && left.text.get() == right.text.get(),
        }
    }

    /// The members that are not null, by name.
    pub(crate) fn sorted_members(self) -> Vec<Self> {
        let mut members: Vec<_> = self.members().filter(|member| member.is_set()).collect();
        members.sort_by(|a, b| a.key().cmp(b.key()));
        members
    }
}

/// `==`, a word at a time. In Wasm that would be a call to a `memcmp` that goes byte by byte.
#[inline(always)]
pub(crate) fn same_text(a: &str, b: &str) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk::<N>() && a.last_chunk::<N>() == b.last_chunk::<N>()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            0..=1 => a.first() == b.first(),
            2..=3 => same_ends::<2>(a, b),
            4..=7 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            _ => same_ends::<8>(a, b) && a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).all(|(a, b)| a == b),
        }
}

/// The members of an object or the items of an array.
#[derive(Clone)]
pub(crate) struct Children<'a>(Option<&'a Node<'a>>);

impl<'a> Iterator for Children<'a> {
    type Item = Json<'a>;

    #[inline]
    fn next(&mut self) -> Option<Json<'a>> {
        let node = self.0?;
        self.0 = node.next.get();
        Some(Json(Some(node)))
    }
}

#[cfg(test)]
mod tests;
