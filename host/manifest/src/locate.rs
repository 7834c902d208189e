//! Finds fields in the source by JSON Pointer.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};

use crate::limits;
use crate::parse;
use crate::read::Location;
use crate::tree::{Kind, NodeId, Pair, Tree};

/// Enough for a few threads that each work through their own objects.
const MAX_CACHED_TREES: usize = 4;

/// The unescaped steps of a JSON Pointer.
pub(crate) fn steps(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let unescape = |step: &str| step.replace("~1", "/").replace("~0", "~");
    pointer.split('/').skip(1).map(move |step| if step.contains('~') { unescape(step).into() } else { step.into() })
}

/// The trees that were last asked about, most recent first.
#[derive(Debug, Default)]
pub(crate) struct Locator(VecDeque<Indexed>);

/// A tree whose collections are indexed on first use, so that many look-ups in a long one stay cheap.
#[derive(Debug)]
struct Indexed {
    piece_start: usize,
    tree: Tree,
    children: HashMap<NodeId, HashMap<String, Pair>>,
}

impl Locator {
    /// The offset in `text` of a field of the object at `place`, or of its nearest ancestor but the object itself.
    pub(crate) fn offset(&mut self, text: &str, place: &Location, pointer: &str) -> Option<usize> {
        let piece_start = place.piece.range.start;
        let mut indexed = match self.0.iter().position(|indexed| indexed.piece_start == piece_start) {
            Some(position) => self.0.remove(position)?,
            None => {
                let source = &text[place.piece.range.clone()];
                let tree = parse::parse(source, place.piece.syntax, limits::ALIAS_BYTES).ok()?;
                Indexed { piece_start, tree, children: HashMap::new() }
            }
        };
        let mut node = place.node;
        let mut offset = None;
        for step in steps(pointer) {
            let Some(child) = indexed.child(node, &step) else { break };
            offset = Some(piece_start + indexed.tree.span(child.key).start);
            node = child.value;
        }
        self.0.truncate(MAX_CACHED_TREES - 1);
        self.0.push_front(indexed);
        offset
    }
}

impl Indexed {
    /// An item of a sequence counts as its own key.
    fn child(&mut self, node: NodeId, step: &str) -> Option<Pair> {
        let tree = &self.tree;
        let node = tree.target(node);
        let children = self.children.entry(node).or_insert_with(|| match tree.kind(node) {
            Kind::Mapping(_) => tree.entries(node).map(|pair| (tree.text(pair.key).to_owned(), pair)).collect(),
            _ => {
                (0_usize..).zip(tree.children(node)).map(|(i, key)| (i.to_string(), Pair { key, value: key })).collect()
            }
        });
        children.get(step).copied()
    }
}
