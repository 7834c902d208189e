//! Where a value stands in its object.

use std::fmt::Write;

use super::scan::{find, has_any};
use super::{Json, Kind, Node};

/// A field, both as Kubernetes writes it and as a JSON Pointer.
#[derive(Clone, Debug, Default)]
pub struct FieldPath {
    /// Such as `spec.containers[0].name`.
    pub dotted: String,
    /// Such as `/spec/containers/0/name`.
    pub pointer: String,
}

impl FieldPath {
    /// The path of the member `key`.
    pub fn join(mut self, key: &str) -> Self {
        if key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-') {
            if !self.dotted.is_empty() {
                self.dotted.push('.');
            }
            self.dotted.push_str(key);
        } else {
            let _ = write!(self.dotted, "[{}]", key.escape_debug());
        }
        self.pointer.push('/');
        write_pointer_token(&mut self.pointer, key);
        self
    }

    fn item(mut self, index: u32) -> Self {
        let mut digits = itoa::Buffer::new();
        let index = digits.format(index);
        self.dotted.extend(["[", index, "]"]);
        self.pointer.extend(["/", index]);
        self
    }
}

#[inline(always)]
pub(super) fn write_pointer_token(out: &mut String, key: &str) {
    if has_any(key.as_bytes(), *b"~/", 0) { write_escaped_token(out, key) } else { out.push_str(key) }
}

#[inline(never)]
fn write_escaped_token(out: &mut String, mut key: &str) {
    while let Some((plain, rest)) = key.split_at_checked(find(key.as_bytes(), 0, *b"~/", 0)) {
        out.push_str(plain);
        let Some((special, rest)) = rest.split_at_checked(1) else { return };
        out.extend(['~', if special == "~" { '0' } else { '1' }]);
        key = rest;
    }
}

impl<'a> Node<'a> {
    /// The parent, unless this is the top of an object: paths start there, not at its envelope.
    pub(super) fn parent_within_object(&self) -> Option<&'a Node<'a>> {
        if self.is_top.get() { None } else { self.parent }
    }
}

impl Json<'_> {
    /// The object or array that holds this value.
    pub fn parent(self) -> Self {
        Json(self.0.and_then(Node::parent_within_object))
    }

    /// The value that a JSON Pointer leads to from here.
    pub fn at_pointer(self, pointer: &str) -> Self {
        pointer.split('/').skip(1).fold(self, |json, token| match token.parse() {
            Ok(index) if json.kind() == Kind::Array => json.items().nth(index).unwrap_or_default(),
            _ => json.get(&token.replace("~1", "/").replace("~0", "~")),
        })
    }

    /// Makes paths and patches start at this value.
    pub fn into_top(self) -> Self {
        self.0.inspect(|node| node.is_top.set(true));
        self
    }

    /// Its path from the top of its object.
    pub fn path(self) -> FieldPath {
        let Some((node, parent)) = self.0.and_then(|node| Some((node, node.parent_within_object()?))) else {
            return FieldPath { dotted: String::with_capacity(64), pointer: String::with_capacity(64) };
        };
        let above = Json(Some(parent)).path();
        if parent.kind.get() == Kind::Array { above.item(node.index.get()) } else { above.join(node.key) }
    }

    /// The path of a member, whether or not it is there.
    pub fn path_to(self, key: &str) -> FieldPath {
        self.path().join(key)
    }
}
