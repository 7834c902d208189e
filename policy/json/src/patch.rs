//! The operations that an editor has logged, as a JSON Patch.

use std::ops::Range;

use super::path::write_pointer_token;
use super::print::write_escaped;
use super::scan::{has_special, is_plain_token};
use super::{Json, Kind, Node, State};

pub(super) struct Operation<'a> {
    /// What was done to `value`. If it has been removed since, an addition or replacement is void.
    pub(super) verb: State,
    /// Escaped for JSON. None for as long as the place of `value` tells it.
    pub(super) path: Option<String>,
    /// Printed last of all, so that it holds what was put into it later.
    pub(super) value: &'a Node<'a>,
    /// What a replacement took the place of.
    pub(super) replaced: (Kind, &'a str),
}

/// The containers in the last path, each with where its own path stands in the text. The next path likely shares some.
type Trail<'a> = Vec<(&'a Node<'a>, Range<usize>)>;

impl<'a> Operation<'a> {
    /// False if what it wrote has been removed again.
    #[inline]
    pub(super) fn stands(&self) -> bool {
        self.verb == State::Removed || self.value.state.get() != State::Removed
    }

    #[inline(always)]
    fn write_path(&self, out: &mut String, trail: &mut Trail<'a>) {
        let Some(parent) = self.value.parent_within_object() else { return };
        match trail.last() {
            Some((last, path)) if std::ptr::eq(*last, parent) => out.extend_from_within(path.clone()),
            _ => write_path_of(out, trail, parent),
        }
        if self.verb == State::Added && parent.kind.get() == Kind::Array {
            out.push_str("/-");
        } else {
            write_step(out, parent, self.value);
        }
    }
}

/// Gives each operation the path that it has now.
pub(super) fn fix_paths(operations: &mut [Operation<'_>]) {
    for operation in operations.iter_mut().rev().take_while(|operation| operation.path.is_none()) {
        let mut path = String::new();
        operation.write_path(&mut path, &mut Trail::new());
        operation.path = Some(path);
    }
}

pub(super) fn text_of(operations: &[Operation<'_>]) -> String {
    let (mut out, mut trail) = (String::with_capacity(operations.len() * 160), Trail::with_capacity(16));
    out.push('[');
    for operation in operations.iter().filter(|operation| operation.stands()) {
        match operation.verb {
            State::Added => out.push_str(r#"{"op":"add","path":""#),
            State::Replaced | State::Parsed => out.push_str(r#"{"op":"replace","path":""#),
            State::Removed => out.push_str(r#"{"op":"remove","path":""#),
        }
        match &operation.path {
            Some(path) => out.push_str(path),
            None => operation.write_path(&mut out, &mut trail),
        }
        if operation.verb == State::Removed {
            out.push_str(r#""},"#);
        } else {
            out.push_str(r#"","value":"#);
            Json(Some(operation.value)).write(&mut out);
            out.push_str("},");
        }
    }
    if out.ends_with(',') {
        out.pop();
    }
    out.push(']');
    out
}

/// Leaves `container` at the end of the trail, unless it is the top.
fn write_path_of<'a>(out: &mut String, trail: &mut Trail<'a>, container: &'a Node<'a>) {
    let Some(parent) = container.parent_within_object() else { return trail.clear() };
    let start = out.len();
    if let Some((depth, (_, path))) = trail.iter().enumerate().rfind(|(_, (known, _))| std::ptr::eq(*known, parent)) {
        out.extend_from_within(path.clone());
        trail.truncate(depth + 1);
    } else {
        write_path_of(out, trail, parent);
    }
    write_step(out, parent, container);
    trail.push((container, start..out.len()));
}

#[inline(always)]
fn write_step(out: &mut String, parent: &Node<'_>, child: &Node<'_>) {
    out.push('/');
    if parent.kind.get() == Kind::Object && is_plain_token(child.key) {
        out.push_str(child.key);
    } else {
        write_other_token(out, parent, child);
    }
}

#[inline(never)]
fn write_other_token(out: &mut String, parent: &Node<'_>, child: &Node<'_>) {
    if parent.kind.get() == Kind::Array {
        out.push_str(itoa::Buffer::new().format(child.index.get()));
    } else if !has_special(child.key) {
        write_pointer_token(out, child.key);
    } else {
        let mut token = String::new();
        write_pointer_token(&mut token, child.key);
        write_escaped(out, &token);
    }
}
