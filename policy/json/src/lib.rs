//! JSON as a tree of borrowed slices in an arena.
//!
//! A request is scanned once and no string is copied. Fields that usher has never heard of are
//! never decoded, so they cannot be lost. Edits go through an [`Editor`], which derives the patch.
#![warn(clippy::indexing_slicing)]

mod compact;
mod compare;
mod edit;
mod history;
mod owned;
mod parse;
mod patch;
mod path;
mod print;
mod scan;

use std::cell::Cell;

pub use bumpalo::Bump as Arena;
pub use compare::{compare_bytes, same_text};
pub use edit::Editor;
pub use owned::OwnedJson;
pub use parse::{SyntaxError, parse, parse_text};
pub use path::FieldPath;
pub use print::{quoted, write_quoted, write_separated};
pub use scan::{may_have_controls, position_of, positions_of};

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the types of RFC 8259")]
pub enum Kind {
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
    /// Its position in its array, or the [`Fingerprint`] of its key in its object.
    index: Cell<u32>,
    parent: Option<&'a Node<'a>>,
    first: Cell<Option<&'a Node<'a>>>,
    last: Cell<Option<&'a Node<'a>>>,
    previous: Cell<Option<&'a Node<'a>>>,
    next: Cell<Option<&'a Node<'a>>>,
}

/// A key's length, and its first and last letters. The compiler works it out for a key that is a literal.
#[derive(Clone, Copy)]
struct Fingerprint(u32);

impl Fingerprint {
    #[inline(always)]
    fn of(key: &str) -> Self {
        let (Some(&first), Some(&last)) = (key.as_bytes().first(), key.as_bytes().last()) else { return Self(0) };
        Self((key.len() as u32) << 16 | u32::from(first) << 8 | u32::from(last))
    }

    /// One of 32.
    #[inline(always)]
    fn bit(self) -> u32 {
        1 << (self.0.wrapping_mul(0x9E37_79B1) >> 27)
    }
}

impl<'a> Node<'a> {
    /// Makes a node that has no parent.
    #[inline(always)]
    fn new(arena: &'a Arena, kind: Kind, text: &'a str) -> &'a Self {
        arena.alloc(Self::unlinked(kind, text))
    }

    #[inline(always)]
    fn unlinked(kind: Kind, text: &'a str) -> Self {
        Node {
            key: "",
            text: Cell::new(text),
            kind: Cell::new(kind),
            state: Cell::new(State::Parsed),
            is_stale: Cell::new(false),
            is_top: Cell::new(false),
            keys: Cell::new(0),
            index: Cell::new(0),
            parent: None,
            first: Cell::new(None),
            last: Cell::new(None),
            previous: Cell::new(None),
            next: Cell::new(None),
        }
    }

    /// A node that has yet to be linked into `parent`.
    #[inline(always)]
    fn within(parent: &'a Self, key: &'a str, kind: Kind, text: &'a str) -> Self {
        Node { key, parent: Some(parent), ..Self::unlinked(kind, text) }
    }

    /// Makes a node as the last child of `parent`.
    #[inline(always)]
    fn append(arena: &'a Arena, parent: &'a Self, key: &'a str, kind: Kind, text: &'a str) -> &'a Self {
        let node = arena.alloc(Self::within(parent, key, kind, text));
        parent.link(node);
        node
    }

    #[inline(always)]
    fn link(&self, child: &'a Self) {
        let previous = self.last.replace(Some(child));
        child.previous.set(previous);
        previous.map_or(&self.first, |previous| &previous.next).set(Some(child));
        if self.kind.get() == Kind::Object {
            let fingerprint = Fingerprint::of(child.key);
            child.index.set(fingerprint.0);
            self.keys.set(self.keys.get() | fingerprint.bit());
        } else if let Some(previous) = previous {
            child.index.set(previous.index.get() + 1);
        }
    }
}

/// A value, or the absence of one. Reading from a value of the wrong type gives nothing.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(Option<&'a Node<'a>>);

impl<'a> Json<'a> {
    /// An absent value counts as null, as it does in Kubernetes.
    #[inline]
    pub fn kind(self) -> Kind {
        self.0.map_or(Kind::Null, |node| node.kind.get())
    }

    /// Whether the field is there, even as null.
    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    /// Whether it is there and not null.
    #[inline]
    pub fn is_set(self) -> bool {
        self.kind() != Kind::Null
    }

    /// Itself, unless it is absent or null.
    pub fn if_set(self) -> Option<Self> {
        self.is_set().then_some(self)
    }

    /// Whether it has no member and no item.
    pub fn is_empty(self) -> bool {
        self.0.is_none_or(|node| node.first.get().is_none())
    }

    /// The name under which an object holds this value.
    #[inline]
    pub fn key(self) -> &'a str {
        self.0.map_or("", |node| node.key)
    }

    /// A member of an object. Of two with one name the last wins, as in the API server.
    #[inline(always)]
    pub fn get(self, key: &str) -> Self {
        let fingerprint = Fingerprint::of(key);
        match self.0 {
            Some(node) if node.keys.get() & fingerprint.bit() != 0 => Self::search(node.last.get(), key, fingerprint),
            _ => Json(None),
        }
    }

    // Out of line: a copy at each of hundreds of calls would only crowd the instruction cache.
    #[inline(never)]
    fn search(last: Option<&'a Node<'a>>, key: &str, fingerprint: Fingerprint) -> Self {
        let Some(mut node) = last else { return Json(None) };
        // Written out, since wasmtime keeps a loop's variables in memory for its check of the time limit.
        macro_rules! go_back_unless_it_fits {
            ($($step:literal)*) => {$(
                if node.index.get() != fingerprint.0 {
                    let Some(previous) = node.previous.get() else { return Json(None) };
                    let _ = $step;
                    node = previous;
                }
            )*};
        }
        go_back_unless_it_fits!(1 2 3 4 5 6 7 8 9 10 11 12);
        if same_text(node.key, key) { Json(Some(node)) } else { Self::search_before(node, key) }
    }

    #[inline(never)]
    fn search_before(node: &Node<'a>, key: &str) -> Self {
        Json(
            std::iter::successors(node.previous.get(), |node| node.previous.get())
                .find(|node| same_text(node.key, key)),
        )
    }

    /// The value that a row of keys leads to.
    pub fn at(self, path: &[&str]) -> Self {
        path.iter().fold(self, |json, key| json.get(key))
    }

    /// What an object holds, in the order of the text.
    #[inline]
    pub fn members(self) -> Children<'a> {
        self.children_of(Kind::Object)
    }

    /// What an array holds.
    #[inline]
    pub fn items(self) -> Children<'a> {
        self.children_of(Kind::Array)
    }

    #[inline]
    fn children_of(self, kind: Kind) -> Children<'a> {
        Children(self.0.filter(|node| node.kind.get() == kind).and_then(|node| node.first.get()))
    }

    /// The [`text`](Self::text) of each item.
    pub fn strings(self) -> impl Iterator<Item = &'a str> + Clone {
        self.items().map(Self::text)
    }

    #[inline]
    fn scalar(self, kind: Kind) -> Option<&'a str> {
        self.0.filter(|node| node.kind.get() == kind).map(|node| node.text.get())
    }

    /// A string, with its escapes decoded.
    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        self.scalar(Kind::String)
    }

    /// A string, or the empty one that Go would decode in its place.
    #[inline]
    pub fn text(self) -> &'a str {
        self.as_str().unwrap_or_default()
    }

    /// A string, unless it is absent or empty.
    #[inline]
    pub fn non_empty(self) -> Option<&'a str> {
        self.as_str().filter(|text| !text.is_empty())
    }

    /// False if no string in it had a `$` when it was parsed, not even an escaped one.
    pub fn may_have_dollar(self) -> bool {
        let text = self.0.map_or("", |node| node.text.get());
        scan::has_any(text.as_bytes(), *b"$\\", 0)
    }

    /// The bytes of its text, as it was parsed.
    pub fn size(self) -> usize {
        self.0.map_or(0, |node| node.text.get().len())
    }

    /// A number as it was spelt.
    pub fn number(self) -> Option<&'a str> {
        self.scalar(Kind::Number)
    }

    /// A number, if it is whole and fits.
    pub fn as_i64(self) -> Option<i64> {
        self.number()?.parse().ok()
    }

    /// Whether it is a whole number that surely fits 32 bits. Cheaper than reading it.
    #[inline]
    pub fn is_small_natural(self) -> bool {
        self.number().is_some_and(|text| text.len() < 10 && !scan::has_any(text.as_bytes(), *b"eE", b'0'))
    }

    /// `true` or `false`, but not a string that says so.
    pub fn as_bool(self) -> Option<bool> {
        self.scalar(Kind::Bool).map(|text| text == "true")
    }

    /// False if it is absent, as Go would decode it.
    pub fn is_true(self) -> bool {
        self.as_bool() == Some(true)
    }

    /// Equality of values, in which the order of members does not count and null equals absent.
    pub fn same_as(self, other: Json<'_>) -> bool {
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
    pub fn sorted_members(self) -> Vec<Self> {
        let mut members: Vec<_> = self.members().filter(|member| member.is_set()).collect();
        members.sort_by(|a, b| a.key().cmp(b.key()));
        members
    }
}

/// The members of an object or the items of an array.
#[derive(Clone)]
pub struct Children<'a>(Option<&'a Node<'a>>);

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
