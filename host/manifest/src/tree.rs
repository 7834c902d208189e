//! One parsed document, YAML or JSON, with the position of every node.

use std::ops::Range;

use indexmap::IndexMap;

use crate::scalar::push_json_string;

/// The index of a node in its [`Tree`].
pub(crate) type NodeId = usize;

/// The first node of every tree.
pub(crate) const ROOT: NodeId = 0;

/// Whether a collection is written by indentation or in brackets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layout {
    Block,
    Flow,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Null,
    Bool,
    Number,
    /// Also every key, whatever it looked like.
    String,
    /// The key `<<`.
    Merge,
    Sequence(Layout),
    Mapping(Layout),
    Alias(u32),
}

/// Offsets are `u32` to keep nodes small; the limits keep documents far below that.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    /// A mapping with merges or duplicates, whose entries are not simply the pairs written in it.
    pub(crate) irregular: bool,
    /// The source text, with any anchor and tag.
    pub(crate) span: Range<u32>,
    /// For a collection, the source offset of its bracket, first dash or first key.
    pub(crate) body: u32,
    /// The first node that is not inside this one.
    pub(crate) after: u32,
    /// For a scalar, its value in [`Tree::texts`].
    pub(crate) text: Range<u32>,
}

/// A key and its value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub(crate) key: NodeId,
    pub(crate) value: NodeId,
}

/// Nodes in source order, each collection before its contents.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Tree {
    pub(crate) nodes: Vec<Node>,
    /// Strings decoded, and other scalars as JSON spells them.
    pub(crate) texts: String,
    /// Keys that an earlier key of their mapping equals.
    pub(crate) duplicates: Vec<NodeId>,
    /// Keys that a later `<<` of their mapping overwrites.
    pub(crate) overwritten: Vec<NodeId>,
    /// The bytes that aliases add.
    pub(crate) expansion: usize,
}

impl Tree {
    pub(crate) fn kind(&self, node: NodeId) -> Kind {
        self.nodes[node].kind
    }

    pub(crate) fn span(&self, node: NodeId) -> Range<usize> {
        let span = &self.nodes[node].span;
        span.start as usize..span.end as usize
    }

    pub(crate) fn body(&self, node: NodeId) -> usize {
        self.nodes[node].body as usize
    }

    /// The node and everything in it.
    pub(crate) fn subtree(&self, node: NodeId) -> Range<NodeId> {
        node..self.nodes[node].after as usize
    }

    /// The node an alias stands for, or the node itself.
    pub(crate) fn target(&self, node: NodeId) -> NodeId {
        match self.kind(node) {
            Kind::Alias(target) => target as usize,
            _ => node,
        }
    }

    /// The value of a scalar, or of the scalar an alias stands for.
    pub(crate) fn text(&self, node: NodeId) -> &str {
        let text = &self.nodes[self.target(node)].text;
        &self.texts[text.start as usize..text.end as usize]
    }

    pub(crate) fn is_mapping(&self, node: NodeId) -> bool {
        matches!(self.kind(node), Kind::Mapping(_))
    }

    pub(crate) fn is_sequence(&self, node: NodeId) -> bool {
        matches!(self.kind(node), Kind::Sequence(_))
    }

    /// The items of a sequence, or the keys and values of a mapping in turn.
    pub(crate) fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let mut rest = node + 1..self.subtree(node).end;
        std::iter::from_fn(move || {
            let child = rest.next()?;
            rest.start = self.subtree(child).end;
            Some(child)
        })
    }

    /// The pairs of a mapping as they are written.
    pub(crate) fn pairs(&self, mapping: NodeId) -> impl Iterator<Item = Pair> {
        let mut children = self.children(mapping);
        std::iter::from_fn(move || Some(Pair { key: children.next()?, value: children.next()? }))
    }

    /// The pairs of a mapping that count, with merges applied and duplicates resolved.
    pub(crate) fn entries(&self, mapping: NodeId) -> impl Iterator<Item = Pair> {
        let mut written = self.pairs(mapping);
        let mut resolved = None;
        if self.nodes[mapping].irregular {
            let mut entries = IndexMap::new();
            self.pairs(mapping).for_each(|pair| self.apply(pair, &mut entries));
            resolved = Some(entries.into_values());
        }
        std::iter::from_fn(move || resolved.as_mut().map_or_else(|| written.next(), Iterator::next))
    }

    /// Adds what a written pair stands for to `entries`, overwriting what is there.
    pub(crate) fn apply<'a>(&'a self, pair: Pair, entries: &mut IndexMap<&'a str, Pair>) {
        if self.kind(pair.key) != Kind::Merge {
            entries.insert(self.text(pair.key), pair);
            return;
        }
        for source in self.merge_sources(pair.value).into_iter().rev() {
            for pair in self.pairs(source) {
                self.apply(pair, entries);
            }
        }
    }

    /// What the value of a `<<` names, strongest first.
    pub(crate) fn merge_sources(&self, value: NodeId) -> Vec<NodeId> {
        if self.is_sequence(value) {
            self.children(value).map(|item| self.target(item)).collect()
        } else {
            vec![self.target(value)]
        }
    }

    /// The entry for `key`, if `node` is a mapping that has one.
    pub(crate) fn entry(&self, node: NodeId, key: &str) -> Option<Pair> {
        if self.is_mapping(node) { self.entries(node).find(|pair| self.text(pair.key) == key) } else { None }
    }

    /// The value for `key`, with an alias followed.
    pub(crate) fn get(&self, node: NodeId, key: &str) -> Option<NodeId> {
        self.entry(node, key).map(|pair| self.target(pair.value))
    }

    /// The value for `key`, if it is a string and not empty.
    pub(crate) fn string(&self, node: NodeId, key: &str) -> Option<&str> {
        let value = self.get(node, key).filter(|&value| self.kind(value) == Kind::String)?;
        Some(self.text(value)).filter(|text| !text.is_empty())
    }

    /// The type of a node, for a message.
    pub(crate) fn describe(&self, node: NodeId) -> &'static str {
        match self.kind(node) {
            Kind::Null => "null",
            Kind::Bool => "a boolean",
            Kind::Number => "a number",
            Kind::String | Kind::Merge => "a string",
            Kind::Sequence(_) => "a list",
            Kind::Mapping(_) => "a mapping",
            Kind::Alias(target) => self.describe(target as usize),
        }
    }

    /// Appends a node as compact JSON.
    pub(crate) fn push_json(&self, node: NodeId, out: &mut String) {
        match self.kind(node) {
            Kind::Null | Kind::Bool | Kind::Number => out.push_str(self.text(node)),
            Kind::String | Kind::Merge => push_json_string(out, self.text(node)),
            Kind::Alias(target) => self.push_json(target as usize, out),
            Kind::Sequence(_) => {
                out.push('[');
                for (index, item) in self.children(node).enumerate() {
                    if index > 0 {
                        out.push(',');
                    }
                    self.push_json(item, out);
                }
                out.push(']');
            }
            Kind::Mapping(_) => {
                out.push('{');
                self.push_json_entries(self.entries(node), out);
                out.push('}');
            }
        }
    }

    /// Appends entries as compact JSON, without braces.
    pub(crate) fn push_json_entries(&self, entries: impl Iterator<Item = Pair>, out: &mut String) {
        for (index, pair) in entries.enumerate() {
            if index > 0 {
                out.push(',');
            }
            push_json_string(out, self.text(pair.key));
            out.push(':');
            self.push_json(pair.value, out);
        }
    }
}
