//! Changes a parsed object in place and keeps the JSON Patch that says the same.

use std::cell::RefCell;

use super::patch::{self, Operation};
use super::{Arena, Children, Json, Kind, Node, State, parse_text, same_text};

/// Edits are visible at once to every [`Json`] of the object. One that changes nothing is not logged.
pub struct Editor<'a> {
    arena: &'a Arena,
    operations: RefCell<Vec<Operation<'a>>>,
}

impl Json<'_> {
    /// Whether an [`Editor`] put this value there.
    pub fn is_edited(self) -> bool {
        self.0.is_some_and(|node| node.state.get() != State::Parsed)
    }
}

impl<'a> Editor<'a> {
    /// An editor with an empty patch. New values go into `arena`.
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, operations: RefCell::default() }
    }

    /// A value from JSON that usher wrote itself, or absent if the text is not JSON.
    pub fn value(&self, json: &str) -> Json<'a> {
        parse_text(self.arena, self.arena.alloc_str(json)).unwrap_or_default()
    }

    /// The object under `key`, which is made if need be.
    pub fn object(&self, parent: Json<'a>, key: &str) -> Json<'a> {
        self.container(parent, key, Kind::Object, "{}")
    }

    /// The array under `key`, which is made if need be.
    pub fn array(&self, parent: Json<'a>, key: &str) -> Json<'a> {
        self.container(parent, key, Kind::Array, "[]")
    }

    fn container(&self, parent: Json<'a>, key: &str, kind: Kind, empty: &'a str) -> Json<'a> {
        let existing = parent.get(key);
        if existing.kind() == kind { existing } else { self.set(parent, key, self.leaf(kind, empty)) }
    }

    fn leaf(&self, kind: Kind, text: &'a str) -> Json<'a> {
        Json(Some(Node::new(self.arena, kind, text)))
    }

    /// As [`set`](Self::set), for a string.
    pub fn set_text(&self, parent: Json<'a>, key: &str, text: &str) {
        if !parent.get(key).as_str().is_some_and(|present| same_text(present, text)) {
            self.set(parent, key, self.leaf(Kind::String, self.arena.alloc_str(text)));
        }
    }

    /// As [`set`](Self::set), for a number.
    pub fn set_integer(&self, parent: Json<'a>, key: &str, value: i64) {
        self.set(parent, key, self.leaf(Kind::Number, self.arena.alloc_str(itoa::Buffer::new().format(value))));
    }

    /// Makes a copy of `value` the member `key`, and returns it.
    pub fn set(&self, parent: Json<'a>, key: &str, value: Json<'a>) -> Json<'a> {
        let existing = parent.get(key);
        let (Some(parent), Some(value)) = (parent.0.filter(|node| node.kind.get() == Kind::Object), value.0) else {
            return existing;
        };
        let Some(node) = existing.0 else {
            let node = self.copy_into(parent, self.arena.alloc_str(key), value);
            self.record(State::Added, node);
            return Json(Some(node));
        };
        if !existing.same_as(Json(Some(value))) {
            self.record(State::Replaced, node);
            node.kind.set(value.kind.get());
            node.text.set(value.text.get());
            node.first.set(None);
            node.last.set(None);
            node.keys.set(0);
            self.copy_children(node, value);
        }
        existing
    }

    /// Puts a value without members or items back. If the object came with it, the patch says nothing of the place.
    pub fn restore(&self, place: Json<'a>, before: Json<'a>) {
        let (Some(node), Some(value)) = (self.set(place.parent(), place.key(), before).0, before.0) else { return };
        let is_void = |operation: &Operation<'a>| {
            operation.verb == State::Replaced
                && std::ptr::eq(operation.value, node)
                && operation.replaced == (value.kind.get(), value.text.get())
        };
        let operations = &mut *self.operations.borrow_mut();
        if let Some(position) = operations.iter().position(is_void) {
            operations.remove(position);
            node.state.set(State::Parsed);
        }
    }

    /// Appends a copy of `value`.
    pub fn push(&self, array: Json<'a>, value: Json<'a>) {
        if let (Some(array), Some(value)) = (array.0.filter(|node| node.kind.get() == Kind::Array), value.0) {
            self.record(State::Added, self.copy_into(array, "", value));
        }
    }

    /// Appends `value` without copying what is inside it, which must then never be edited or reported on.
    pub fn push_shared(&self, array: Json<'a>, value: Json<'a>) {
        if let (Some(array), Some(value)) = (array.0.filter(|node| node.kind.get() == Kind::Array), value.0) {
            let node = Node::append(self.arena, array, "", value.kind.get(), value.text.get());
            node.first.set(value.first.get());
            node.last.set(value.last.get());
            node.keys.set(value.keys.get());
            self.record(State::Added, node);
        }
    }

    /// Takes a member or an item out of its parent.
    pub fn remove(&self, value: Json<'a>) {
        let Some((node, parent)) = value.0.and_then(|node| Some((node, node.parent?))) else { return };
        self.record(State::Removed, node);
        // Later items move up, so their paths are about to change.
        patch::fix_paths(&mut self.operations.borrow_mut());
        let (previous, next) = (node.previous.get(), node.next.get());
        previous.map_or(&parent.first, |previous| &previous.next).set(next);
        next.map_or(&parent.last, |next| &next.previous).set(previous);
        if parent.kind.get() == Kind::Array {
            Children(next).filter_map(|later| later.0).for_each(|later| later.index.set(later.index.get() - 1));
        }
    }

    fn copy_into(&self, parent: &'a Node<'a>, key: &'a str, value: &'a Node<'a>) -> &'a Node<'a> {
        let node = Node::append(self.arena, parent, key, value.kind.get(), value.text.get());
        self.copy_children(node, value);
        node
    }

    fn copy_children(&self, node: &'a Node<'a>, from: &'a Node<'a>) {
        node.is_stale.set(from.is_stale.get());
        for child in Children(from.first.get()).filter_map(|child| child.0) {
            self.copy_into(node, child.key, child);
        }
    }

    /// Logs an operation, unless the patch already carries the whole of `node` or of an ancestor.
    fn record(&self, verb: State, node: &'a Node<'a>) {
        let mut is_carried =
            node.state.get() == State::Added || (node.state.get(), verb) == (State::Replaced, State::Replaced);
        for ancestor in std::iter::successors(node.parent_within_object(), |node| node.parent_within_object()) {
            ancestor.is_stale.set(true);
            is_carried |= ancestor.state.get() != State::Parsed;
        }
        if !is_carried || verb == State::Removed {
            node.state.set(verb);
        }
        if is_carried {
            return;
        }
        let operations = &mut *self.operations.borrow_mut();
        if operations.is_empty() {
            operations.reserve(32);
        }
        operations.push(Operation { verb, path: None, value: node, replaced: (node.kind.get(), node.text.get()) });
    }

    /// Whether the patch has an operation.
    pub fn has_edits(&self) -> bool {
        self.operations.borrow().iter().any(Operation::stands)
    }

    /// The edits so far as a JSON Patch.
    pub fn patch(&self) -> String {
        patch::text_of(&self.operations.borrow())
    }
}
