//! Reads all documents of a file into objects.

use std::ops::Range;
use std::sync::Arc;

use memchr::memchr_iter;
use rayon::prelude::*;

use crate::limits;
use crate::lines::Lines;
use crate::list::{Outline, item_node};
use crate::list_error::find_list_error;
use crate::object::{self, Content, ItemType, Object};
use crate::parse;
use crate::problem::{Fault, Problem};
use crate::split::{Piece, Split};
use crate::tree::{NodeId, ROOT, Tree};

/// Less text than this is not worth starting threads for.
const PARALLEL_BYTES: usize = 256 << 10;

/// Larger documents are read one at a time, so that only one such tree is in memory.
const LARGE_BYTES: usize = 1 << 20;

/// Pieces are read this many at a time, so that few results wait in memory.
const BATCH: usize = 512;

/// Where an object can be found again.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    /// The smallest text around the object that parses on its own.
    pub(crate) piece: Piece,
    pub(crate) role: Role,
    /// The object in that piece's tree.
    pub(crate) node: NodeId,
}

/// What an object is to its [`Piece`].
#[derive(Clone, Debug)]
pub(crate) enum Role {
    /// The piece is the object.
    Document,
    /// The piece is one item, cut from a List.
    Item(Arc<ItemType>),
    /// The piece is a whole List, and the object is this item of it.
    InList(usize),
}

/// What was read from some part of a file. Offsets are those of the file.
#[derive(Default)]
pub(crate) struct Reading {
    pub(crate) objects: Vec<Object>,
    pub(crate) places: Vec<Location>,
    pub(crate) faults: Vec<Fault>,
}

impl Reading {
    fn append(&mut self, other: Self) {
        self.objects.extend(other.objects);
        self.places.extend(other.places);
        self.faults.extend(other.faults);
    }
}

/// Maps in order, on several threads if the parts cover enough `bytes`.
pub(crate) fn map_parts<T: Sync, U: Send>(parts: &[T], bytes: usize, map: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
    if bytes < PARALLEL_BYTES || parts.len() < 2 {
        parts.iter().map(map).collect()
    } else {
        parts.par_iter().map(map).collect()
    }
}

pub(crate) fn read(text: &str, lines: &Lines) -> Reading {
    let file = File { text, lines };
    let mut split = Split::new(text);
    let mut all = Reading { faults: std::mem::take(&mut split.faults), ..Reading::default() };
    let bare_return = memchr_iter(b'\r', text.as_bytes()).find(|&at| !text[at..].starts_with("\r\n"));
    all.faults.extend(bare_return.map(|at| Problem::BareCarriageReturn.at(at)));

    // Documents that need the file's alias allowance wait their turn, so the outcome does not depend on threads.
    let mut alias_budget = limits::ALIAS_BYTES;
    for (batch, pieces) in split.pieces.chunks(BATCH).enumerate() {
        let without_budget = |piece: &Piece| {
            if piece.range.len() >= LARGE_BYTES {
                return None;
            }
            match file.document(piece, &mut 0) {
                Err(fault) if *fault.problem == Problem::TooManyAliases => None,
                result => Some(result),
            }
        };
        let results = map_parts(pieces, text.len(), without_budget);
        for (index, (piece, result)) in pieces.iter().zip(results).enumerate() {
            match result.unwrap_or_else(|| file.document(piece, &mut alias_budget)) {
                Ok(reading) => all.append(reading),
                Err(fault) => all.faults.push(split.explain(batch * BATCH + index, fault)),
            }
        }
    }
    all
}

/// What came of reading a document as a List, one item at a time.
enum ByItem {
    Read(Reading),
    Refused(Fault),
    /// Only parsing it whole can tell what it is.
    Undecided {
        /// So many items at its start do parse.
        parsed_items: usize,
    },
}

struct File<'a> {
    text: &'a str,
    lines: &'a Lines,
}

impl File<'_> {
    /// Reads one document, taking from `alias_budget` what its aliases need beyond their share.
    fn document(&self, piece: &Piece, alias_budget: &mut usize) -> Result<Reading, Fault> {
        let text = &self.text[piece.range.clone()];
        let parsed_items = match self.list_by_item(piece) {
            ByItem::Read(reading) => return Ok(reading),
            ByItem::Refused(fault) => return Err(fault),
            ByItem::Undecided { parsed_items } => parsed_items,
        };
        let in_file = |fault: Fault| fault.shifted(piece.range.start);
        let tree = parse::parse(text, piece.syntax, *alias_budget).map_err(|fault| {
            if fault.problem.is_about_size()
                && let Some(cause) = find_list_error(text, piece.syntax, parsed_items)
            {
                return in_file(cause);
            }
            in_file(fault)
        })?;
        *alias_budget -= tree.expansion.saturating_sub(parse::alias_share(text));

        let mut reading = Reading::default();
        match object::classify(&tree).map_err(in_file)? {
            Content::Nothing => {}
            Content::Object => self.add(&mut reading, &tree, piece, ROOT, Role::Document, None),
            Content::List(items, item_type) => {
                for (index, item) in tree.children(items).enumerate() {
                    self.add(&mut reading, &tree, piece, item, Role::InList(index), Some(&item_type));
                }
            }
        }
        reading.faults.extend(object::warnings(&tree).map(in_file));
        Ok(reading)
    }

    fn list_by_item(&self, piece: &Piece) -> ByItem {
        const UNDECIDED: ByItem = ByItem::Undecided { parsed_items: 0 };
        let text = &self.text[piece.range.clone()];
        let Some(outline) = Outline::find(text).filter(|outline| !outline.items.is_empty()) else { return UNDECIDED };
        let cut = &outline.cut;
        if text.len() - cut.len() > limits::DOCUMENT_BYTES {
            return UNDECIDED;
        }
        let in_file = |fault: Fault| {
            let removed = if fault.offset >= cut.start { cut.len() } else { 0 };
            fault.shifted(piece.range.start + removed)
        };
        let envelope = match parse::parse(&[&text[..cut.start], &text[cut.end..]].concat(), piece.syntax, 0) {
            Ok(envelope) if outline.fits(&envelope) => envelope,
            _ => return UNDECIDED,
        };
        let item_type = match object::classify(&envelope) {
            Ok(Content::List(_, item_type)) => Arc::new(item_type),
            Ok(_) => return UNDECIDED,
            Err(fault) => return ByItem::Refused(in_file(fault)),
        };
        let mut all = Reading { faults: object::warnings(&envelope).map(in_file).collect(), ..Reading::default() };
        let read_batch = |items| map_parts(items, text.len(), |item| self.item(piece, item, &item_type));
        let mut first_oversized = None;
        for (index, result) in outline.items.chunks(BATCH).flat_map(read_batch).enumerate() {
            match result {
                Some(Ok(reading)) => all.append(reading),
                Some(Err(fault)) if fault.problem.is_about_size() => {
                    first_oversized.get_or_insert(index);
                    all.faults.push(fault);
                }
                Some(Err(_)) | None => return ByItem::Undecided { parsed_items: first_oversized.unwrap_or(index) },
            }
        }
        ByItem::Read(all)
    }

    /// `None` if the item was cut in the wrong place.
    fn item(&self, list: &Piece, item: &Range<usize>, item_type: &Arc<ItemType>) -> Option<Result<Reading, Fault>> {
        let piece = Piece { range: list.range.start + item.start..list.range.start + item.end, syntax: list.syntax };
        let text = &self.text[piece.range.clone()];
        let in_file = |fault: Fault| fault.shifted(piece.range.start);
        let tree = match parse::parse(text, list.syntax, 0) {
            Ok(tree) => tree,
            Err(fault) => return Some(Err(in_file(fault))),
        };
        let mut reading = Reading { faults: object::warnings(&tree).map(in_file).collect(), ..Reading::default() };
        let node = item_node(&tree, text.len())?;
        self.add(&mut reading, &tree, &piece, node, Role::Item(item_type.clone()), Some(item_type));
        Some(Ok(reading))
    }

    fn add(&self, to: &mut Reading, tree: &Tree, piece: &Piece, node: NodeId, role: Role, list: Option<&ItemType>) {
        match object::extract(tree, node, list) {
            Ok(object) => {
                let line = self.lines.number(self.text, piece.range.start + tree.body(node));
                to.faults.extend(object::impossible_kind(tree, node).map(|fault| fault.shifted(piece.range.start)));
                to.objects.push(Object { line, ..object });
                to.places.push(Location { piece: piece.clone(), role, node });
            }
            Err(fault) => to.faults.push(fault.shifted(piece.range.start)),
        }
    }
}
