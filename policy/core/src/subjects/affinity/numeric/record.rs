//! The annotation that keeps each lowered term as it was written.
//!
//! An entry holds a digest of what it was lowered to, and counts only while the term still says
//! that. So editing or removing a lowered term by hand simply retires its entry.

use super::expression::{Expression, write_list};
use crate::collections::Map;
use crate::json::{self, Arena, Json, write_quoted, write_separated};
use crate::kubernetes::affinity::Term;
use crate::kubernetes::pod::Pod;
use crate::text::{digest, listed};

pub(super) const ANNOTATION: &str = "usher.dev/numeric-affinity";

#[derive(Clone)]
pub(super) struct Entry<'a> {
    /// Such as `podAntiAffinity.required[0]`.
    pub(super) term: String,
    pub(super) written: Vec<Expression<'a>>,
    /// How many expressions it became. The server appends those of matchLabelKeys after them.
    pub(super) count: usize,
    digest: String,
}

fn digest_of(expressions: &[Expression<'_>]) -> String {
    let mut text = String::with_capacity(128);
    write_list(&mut text, expressions);
    digest(&text)
}

impl<'a> Entry<'a> {
    pub(super) fn new(term: String, written: Vec<Expression<'a>>, lowered: &[Expression<'_>]) -> Self {
        Self { term, written, count: lowered.len(), digest: digest_of(lowered) }
    }

    fn read(json: Json<'a>) -> Option<Self> {
        Some(Self {
            term: json.get("term").as_str()?.into(),
            written: Expression::read_all(json.get("written")),
            count: json.get("count").as_i64()?.try_into().ok()?,
            digest: json.get("digest").as_str()?.into(),
        })
    }

    pub(super) fn comparisons(&self) -> String {
        listed(self.written.iter().filter_map(|written| Some(format!("{}{}", written.key, written.comparison()?))), 4)
    }

    fn describes(&self, current: &[Expression<'_>]) -> bool {
        current.get(..self.count).is_some_and(|lowered| digest_of(lowered) == self.digest)
    }
}

#[derive(Default)]
pub(super) struct Record<'a> {
    entries: Vec<Entry<'a>>,
    by_term: Map<String, usize>,
    by_digest: Map<String, usize>,
}

impl<'a> Record<'a> {
    /// What cannot be read is no record.
    pub(super) fn of(arena: &'a Arena, pod: Pod<'a>) -> Self {
        let Some(Ok(list)) = pod.annotations().get(ANNOTATION).as_str().map(|text| json::parse_text(arena, text))
        else {
            return Self::default();
        };
        let entries: Vec<_> = list.items().filter_map(Entry::read).collect();
        let index = |key: for<'e> fn(&'e Entry<'a>) -> &'e String| entries.iter().map(key).cloned().zip(0..).collect();
        Self { by_term: index(|entry| &entry.term), by_digest: index(|entry| &entry.digest), entries }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entry that describes a term, even one that has moved to another place.
    pub(super) fn entry_for(&self, term: &str, current: &[Expression<'_>]) -> Option<Entry<'a>> {
        if self.is_empty() {
            return None;
        }
        let in_place =
            self.by_term.get(term).and_then(|&index| self.entries.get(index)).filter(|entry| entry.describes(current));
        let moved =
            || self.entries.get(*self.by_digest.get(&digest_of(current))?).filter(|entry| entry.describes(current));
        in_place.or_else(moved).map(|entry| Entry { term: term.into(), ..entry.clone() })
    }
}

pub(super) fn text_of(entries: &[Entry<'_>]) -> String {
    let mut out = String::with_capacity(256);
    out.push('[');
    write_separated(&mut out, entries, |out, entry| {
        out.push_str(r#"{"term":"#);
        write_quoted(out, &entry.term);
        out.push_str(r#","written":"#);
        write_list(out, &entry.written);
        out.extend([r#","count":"#, itoa::Buffer::new().format(entry.count), r#","digest":"#]);
        write_quoted(out, &entry.digest);
        out.push('}');
    });
    out.push(']');
    out
}

/// The comparisons that a term was lowered from, as `tier>5, tier<3`, for a message.
pub(crate) fn comparisons_behind<'a>(arena: &'a Arena, pod: Pod<'a>, term: Term<'a>) -> Option<String> {
    let entry = Record::of(arena, pod).entry_for(&term.place(), &Expression::read_all(term.expressions()))?;
    Some(entry.comparisons())
}
