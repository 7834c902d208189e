//! Walks a document beside its new value, and edits only what differs.

use std::collections::HashMap;
use std::ops::Range;

use super::align::align;
use super::detect_style::{column, own_line_indent};
use super::emit::Style;
use super::splice::{Addition, Frame, Slot, Splices};
use crate::lines::skip_comments;
use crate::tree::{Kind, Layout, NodeId, ROOT, Tree};
use crate::value::{Map, Value};

/// An edited document that still has to be checked.
pub(super) struct Draft {
    pub(super) text: Option<String>,
    /// The depth of the deepest collection that was edited rather than written anew.
    pub(super) deepest: usize,
}

/// Edits `text` from `old` to `new`. Changed collections at `rewrite_from` levels or more are written anew.
pub(super) fn draft(text: &str, tree: &Tree, style: Style, old: &Value, new: &Value, rewrite_from: usize) -> Draft {
    let splices = Splices::new(text, style);
    let mut differ = Differ { tree, splices, stale: vec![false; tree.nodes.len()], rewrite_from, deepest: 0 };
    differ.node(ROOT, Slot::Root(column(text, tree.body(ROOT))), Some((old, new)), 0);
    Draft { text: differ.splices.finish(), deepest: differ.deepest }
}

/// The old and the new value of a node. `None` stands for a node that keeps its value.
type Change<'v> = Option<(&'v Value, &'v Value)>;

/// An entry or item as it is written.
struct Member<'a> {
    /// From the key or dash to the end of the value.
    span: Range<usize>,
    /// The key, if any, and the value with its contents.
    nodes: Range<NodeId>,
    value: NodeId,
    slot: Slot<'a>,
}

/// What becomes of a member.
enum MemberEdit<'v> {
    Deleted,
    /// It stays, perhaps changed, and is followed by these new members.
    Kept(Change<'v>, Vec<Addition<'v>>),
}

/// The new members that come first, and what happens to each old one.
type Plan<'v> = (Vec<Addition<'v>>, Vec<MemberEdit<'v>>);

struct Differ<'a> {
    tree: &'a Tree,
    splices: Splices<'a>,
    /// Nodes that are changed or gone, so that their aliases must be spelled out. An anchor is visited before them.
    stale: Vec<bool>,
    rewrite_from: usize,
    deepest: usize,
}

impl<'a> Differ<'a> {
    fn node(&mut self, node: NodeId, slot: Slot, change: Change, depth: usize) {
        let change = change.filter(|(old, new)| old != new);
        if change.is_none() && !self.may_have_stale_alias(node) {
            return;
        }
        self.stale[node] = change.is_some();
        if depth < self.rewrite_from && self.edit_inside(node, change, depth).is_some() {
            self.deepest = self.deepest.max(depth);
            return;
        }
        self.stale[self.tree.subtree(node)].fill(true);
        match change {
            Some((_, new)) => self.splices.replace(self.tree, node, slot, new),
            None => self.splices.replace(self.tree, node, slot, &Value::from_tree(self.tree, node)),
        }
    }

    fn may_have_stale_alias(&self, node: NodeId) -> bool {
        self.tree.expansion > 0 && self.tree.subtree(node).any(|inner| self.is_stale_alias(inner))
    }

    fn is_stale_alias(&self, node: NodeId) -> bool {
        matches!(self.tree.kind(node), Kind::Alias(target) if self.stale[target as usize])
    }

    /// Edits the members of a collection. Returns `None`, having done nothing, if it has to be written anew.
    fn edit_inside(&mut self, node: NodeId, change: Change, depth: usize) -> Option<()> {
        let (frame, members) = self.members(node)?;
        let (mut leading, edits) = match change {
            None => (Vec::new(), members.iter().map(|_| MemberEdit::Kept(None, Vec::new())).collect()),
            Some((Value::Map(old), Value::Map(new))) => self.plan_mapping(node, old, new)?,
            Some((Value::List(old), Value::List(new))) => plan_sequence(old, new),
            Some(_) => return None,
        };
        let first_kept = edits.iter().position(|edit| matches!(edit, MemberEdit::Kept(..)))?;
        for (index, (member, edit)) in members.iter().zip(&edits).enumerate() {
            let MemberEdit::Kept(change, additions) = edit else {
                self.stale[member.nodes.clone()].fill(true);
                if index < first_kept {
                    self.splices.delete_leading(frame, member.span.clone(), members[index + 1].span.start);
                } else {
                    self.splices.delete(frame, members[index - 1].span.end, member.span.clone());
                }
                continue;
            };
            if !leading.is_empty() {
                self.splices.insert_before(frame, member.span.start, &std::mem::take(&mut leading));
            }
            self.node(member.value, member.slot, *change, depth + 1);
            if !additions.is_empty() {
                let next_stays = !matches!(edits.get(index + 1), Some(MemberEdit::Deleted));
                self.splices.insert_after(frame, member.span.clone(), additions, next_stays);
            }
        }
        Some(())
    }

    fn plan_mapping<'v>(&self, mapping: NodeId, old: &'v Map, new: &'v Map) -> Option<Plan<'v>> {
        let tree = self.tree;
        let counting: HashMap<_, _> = tree.entries(mapping).map(|pair| (tree.text(pair.key), pair.key)).collect();
        let mut written = HashMap::new();
        let mut edits = Vec::new();
        for pair in tree.pairs(mapping) {
            let key = tree.text(pair.key);
            edits.push(if tree.kind(pair.key) == Kind::Merge {
                // A key that a merge brings in cannot be taken out again.
                let mut merged = indexmap::IndexMap::new();
                tree.apply(pair, &mut merged);
                if !merged.keys().all(|key| new.contains_key(*key)) {
                    return None;
                }
                MemberEdit::Kept(None, Vec::new())
            } else if !new.contains_key(key) {
                MemberEdit::Deleted
            } else if counting.get(key) == Some(&pair.key) {
                written.insert(key, pair.key);
                MemberEdit::Kept(old.get(key).zip(new.get(key)), Vec::new())
            } else {
                MemberEdit::Kept(None, Vec::new())
            });
        }
        // At the end, a key also overrides what a merge brought in.
        let added =
            new.iter().filter(|&(key, value)| !written.contains_key(key.as_str()) && old.get(key) != Some(value));
        if let MemberEdit::Kept(_, additions) = edits.iter_mut().rfind(|edit| matches!(edit, MemberEdit::Kept(..)))? {
            additions.extend(added.map(|(key, value)| (Some(key.as_str()), value)));
        }
        Some((Vec::new(), edits))
    }

    /// The members of a collection, unless it is empty or in a form too rare to edit (`? key`, `[a: b]`).
    fn members(&self, node: NodeId) -> Option<(Frame<'a>, Vec<Member<'a>>)> {
        let (tree, text) = (self.tree, self.splices.text);
        let (Kind::Mapping(layout) | Kind::Sequence(layout)) = tree.kind(node) else { return None };
        let body = tree.body(node);
        let column = if layout == Layout::Block { column(text, body) } else { 0 };
        let member = |start, first, value, slot| Member {
            span: start..tree.span(value).end,
            nodes: first..tree.subtree(value).end,
            value,
            slot: if layout == Layout::Flow { Slot::Flow(own_line_indent(text, start)) } else { slot },
        };
        let after = |mark: char, from| Some(skip_comments(text, from)).filter(|&at| text[at..].starts_with(mark));
        let mut members: Vec<Member> = Vec::new();
        if tree.is_mapping(node) {
            if layout == Layout::Flow && !text[body..].starts_with('{') {
                return None;
            }
            for pair in tree.pairs(node) {
                let key = tree.span(pair.key);
                let explicit = text[..key.start].trim_end_matches(' ').ends_with('?');
                if explicit || self.is_stale_alias(pair.key) {
                    return None;
                }
                let from = after(':', key.end).map(|colon| colon + 1);
                if layout == Layout::Flow && tree.span(pair.value).is_empty() {
                    let (slot, end) = Slot::unwritten(text, key.clone(), from);
                    members.push(Member {
                        span: key.start..end,
                        nodes: pair.key..pair.value + 1,
                        value: pair.value,
                        slot,
                    });
                } else {
                    members.push(member(key.start, pair.key, pair.value, Slot::Key { from: from?, column }));
                }
            }
        } else {
            for item in tree.children(node) {
                let start = match layout {
                    Layout::Block => after('-', members.last().map_or(body, |previous| previous.span.end))?,
                    Layout::Flow => tree.span(item).start,
                };
                members.push(member(start, item, item, Slot::Dash { from: start + 1, column }));
            }
        }
        let frame = match members.last()?.slot {
            Slot::Flow(indent) | Slot::Unwritten { indent, .. } => Frame::Flow(indent),
            _ => Frame::Block(column),
        };
        Some((frame, members))
    }
}

fn plan_sequence<'v>(old: &'v [Value], new: &'v [Value]) -> Plan<'v> {
    let additions = |range: Range<usize>| new[range].iter().map(|item| (None, item)).collect();
    let mut edits = Vec::with_capacity(old.len());
    let mut placed = new.len();
    for (item, became) in old.iter().zip(align(old, new)).rev() {
        edits.push(became.map_or(MemberEdit::Deleted, |index| {
            let following = index + 1..std::mem::replace(&mut placed, index);
            MemberEdit::Kept(Some((item, &new[index])), additions(following))
        }));
    }
    edits.reverse();
    (additions(0..placed), edits)
}
