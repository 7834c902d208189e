//! Builds a [`Tree`] from what a parser finds, applying kubectl's rules for scalars, keys and merges.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use indexmap::IndexMap;

use crate::limits;
use crate::problem::{Fault, Problem, excerpt};
use crate::scalar::{self, Plain};
use crate::tree::{Kind, Layout, Node, NodeId, Tree};

/// Up to this many keys, comparing all with all is faster than hashing.
const FEW_KEYS: usize = 16;

/// A collection that has not been closed yet.
struct Open {
    node: NodeId,
    /// `None` in a sequence.
    expects_key: Option<bool>,
    first_key: usize,
}

#[derive(Default)]
pub(super) struct Builder {
    tree: Tree,
    open: Vec<Open>,
    /// The keys of all open mappings.
    keys: Vec<NodeId>,
    last_end: u32,
    /// The nodes so far, and those that aliases and merges repeat.
    values: usize,
}

impl Builder {
    /// A builder with room for an ordinary document of this text.
    pub(super) fn for_text(text: &str) -> Self {
        let size = text.len().min(1 << 16);
        let tree = Tree { nodes: Vec::with_capacity(size / 10), texts: String::with_capacity(size), ..Tree::default() };
        Self { tree, ..Self::default() }
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn next_id(&self) -> NodeId {
        self.tree.nodes.len()
    }

    /// Where the latest node ends.
    pub(super) fn last_end(&self) -> usize {
        self.last_end as usize
    }

    pub(super) fn in_flow(&self) -> bool {
        let kind = self.open.last().map(|open| self.tree.kind(open.node));
        matches!(kind, Some(Kind::Mapping(Layout::Flow) | Kind::Sequence(Layout::Flow)))
    }

    pub(super) fn expects_key(&self) -> bool {
        self.open.last().is_some_and(|open| open.expects_key == Some(true))
    }

    pub(super) fn values(&self) -> usize {
        self.values
    }

    /// Counts values, written or repeated at `offset`, against the limit.
    pub(super) fn count(&mut self, values: usize, offset: usize) -> Result<(), Fault> {
        self.values += values;
        if self.values > limits::VALUES { Err(Problem::TooManyValues.at(offset)) } else { Ok(()) }
    }

    /// Adds a node whose meaning is settled.
    pub(super) fn leaf(&mut self, kind: Kind, text: &str, span: Range<usize>) -> Result<(), Fault> {
        self.count(1, span.start)?;
        self.push(kind, text, span);
        Ok(())
    }

    fn push(&mut self, kind: Kind, text: &str, span: Range<usize>) {
        let id = self.next_id();
        if let Some(Open { expects_key: Some(expects_key), .. }) = self.open.last_mut() {
            if *expects_key {
                self.keys.push(id);
            }
            *expects_key = !*expects_key;
        }
        let text_start = self.tree.texts.len() as u32;
        self.tree.texts.push_str(text);
        self.last_end = span.end as u32;
        self.tree.nodes.push(Node {
            kind,
            irregular: false,
            span: span.start as u32..span.end as u32,
            body: span.start as u32,
            after: id as u32 + 1,
            text: text_start..self.tree.texts.len() as u32,
        });
    }

    /// Adds an unquoted scalar without a tag.
    pub(super) fn plain(&mut self, text: &str, span: Range<usize>) -> Result<(), Fault> {
        if text == "<<" && self.expects_key() {
            return self.leaf(Kind::Merge, text, span);
        }
        self.resolved(scalar::resolve(text), text, span)
    }

    /// Adds the scalar that `text` was resolved to.
    pub(super) fn resolved(&mut self, value: Plain, text: &str, span: Range<usize>) -> Result<(), Fault> {
        let is_key = self.expects_key();
        let kind = |kind| if is_key { Kind::String } else { kind };
        match value {
            Plain::String => self.leaf(Kind::String, text, span),
            Plain::Null if is_key => Err(Problem::InvalidKey("null").at(span.start)),
            Plain::Null => self.leaf(Kind::Null, "null", span),
            Plain::Bool(value) => self.leaf(kind(Kind::Bool), if value { "true" } else { "false" }, span),
            Plain::Integer(value) => self.leaf(kind(Kind::Number), &value.to_string(), span),
            Plain::Unsigned(_) if is_key => Err(Problem::InvalidKey("so large an integer").at(span.start)),
            Plain::Unsigned(value) => self.leaf(Kind::Number, &scalar::float_as_value(value as f64), span),
            Plain::Float(value) if is_key => self.leaf(Kind::String, &scalar::float_as_key(value), span),
            Plain::Float(value) if value.is_finite() => self.leaf(Kind::Number, &scalar::float_as_value(value), span),
            Plain::Float(_) => Err(Problem::NotFinite(excerpt(text)).at(span.start)),
        }
    }

    pub(super) fn alias(&mut self, target: NodeId, span: Range<usize>) -> Result<(), Fault> {
        if self.expects_key() && matches!(self.tree.kind(target), Kind::Null | Kind::Sequence(_) | Kind::Mapping(_)) {
            return Err(Problem::InvalidKey(self.tree.describe(target)).at(span.start));
        }
        self.leaf(Kind::Alias(target as u32), "", span)
    }

    /// Starts a collection whose anchor or tag is at `start` and whose content is at `body`.
    pub(super) fn open(&mut self, kind: Kind, start: usize, body: usize) -> Result<(), Fault> {
        let is_mapping = matches!(kind, Kind::Mapping(_));
        if self.expects_key() {
            return Err(Problem::InvalidKey(if is_mapping { "a mapping" } else { "a list" }).at(start));
        }
        if self.depth() == limits::NESTING {
            return Err(Problem::TooDeep.at(start));
        }
        let node = self.next_id();
        self.leaf(kind, "", start..body)?;
        self.tree.nodes[node].body = body as u32;
        let expects_key = if is_mapping { Some(true) } else { None };
        self.open.push(Open { node, expects_key, first_key: self.keys.len() });
        Ok(())
    }

    /// Ends the innermost collection after its closing bracket, or else where its last child ends.
    pub(super) fn close(&mut self, bracket_end: Option<usize>) -> Result<(), Fault> {
        let Some(Open { node, first_key, .. }) = self.open.pop() else { return Ok(()) };
        self.last_end = bracket_end.map_or(self.last_end, |end| end as u32);
        self.tree.nodes[node].span.end = self.last_end;
        self.tree.nodes[node].after = self.next_id() as u32;

        let keys = &self.keys[first_key..];
        let merges = keys.iter().any(|&key| self.tree.kind(key) == Kind::Merge);
        let duplicates = duplicates(&self.tree, keys);
        self.keys.truncate(first_key);
        self.tree.nodes[node].irregular = merges || !duplicates.is_empty();
        self.tree.duplicates.extend(duplicates);
        if merges {
            let Merges { overwritten, compared } = overwritten_by_merges(&self.tree, node)?;
            self.tree.overwritten.extend(overwritten);
            self.count(compared, self.tree.body(node))?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Tree {
        if self.tree.nodes.is_empty() {
            self.push(Kind::Null, "null", 0..0);
        }
        self.tree
    }
}

fn duplicates(tree: &Tree, keys: &[NodeId]) -> Vec<NodeId> {
    let mut found = Vec::new();
    let mut seen = if keys.len() > FEW_KEYS { Some(HashSet::new()) } else { None };
    for (index, &key) in keys.iter().enumerate() {
        let text = tree.text(key);
        let repeated = match &mut seen {
            Some(seen) => !seen.insert(text),
            None => keys[..index].iter().any(|&earlier| tree.text(earlier) == text),
        };
        if repeated && tree.kind(key) != Kind::Merge {
            found.push(key);
        }
    }
    found
}

struct Merges {
    overwritten: Vec<NodeId>,
    /// How many keys were compared to find them.
    compared: usize,
}

/// Checks the merges of a mapping, and finds the keys above them that they overwrite.
fn overwritten_by_merges(tree: &Tree, mapping: NodeId) -> Result<Merges, Fault> {
    let mut above = HashMap::new();
    let (mut overwritten, mut compared) = (Vec::new(), 0);
    for pair in tree.pairs(mapping) {
        if tree.kind(pair.key) != Kind::Merge {
            above.insert(tree.text(pair.key), pair.key);
        } else if !tree.merge_sources(pair.value).into_iter().all(|source| tree.is_mapping(source)) {
            return Err(Problem::InvalidMerge.at(tree.span(pair.key).start));
        } else if !above.is_empty() {
            let mut merged = IndexMap::new();
            tree.apply(pair, &mut merged);
            compared += merged.len();
            overwritten.extend(merged.keys().filter_map(|key| above.remove(key)));
        }
    }
    Ok(Merges { overwritten, compared })
}
