//! The text edits that replace, insert and delete one member of a collection.
//!
//! In block style, a line is added or removed together with the line break *before* it. Edits at several depths can
//! then meet at the end of one line without overlapping, and a missing final newline needs no care.

use std::ops::Range;

use super::detect_style::own_line_indent;
use super::emit::{Quoting, Style, needs_escape, push_quoted};
use crate::lines::{line_end, line_start, spaces};
use crate::tree::{Kind, Layout, NodeId, Tree};
use crate::value::Value;

/// Where a value stands.
#[derive(Clone, Copy)]
pub(super) enum Slot<'a> {
    /// At the top of a document, at this column.
    Root(usize),
    /// After the colon that ends at `from`, of a key at `column`.
    Key { from: usize, column: usize },
    /// After the dash that ends at `from`, at `column`.
    Dash { from: usize, column: usize },
    /// Inside brackets, on a line of its own if there is an indentation.
    Flow(Option<&'a str>),
    /// Left out inside braces, where it would stand after `lead` in place of the spaces from `from` to `to`.
    Unwritten { prefix: &'static str, from: usize, to: usize, indent: Option<&'a str> },
}

impl<'a> Slot<'a> {
    /// The slot of a key with no value and perhaps no colon, and where the entry ends.
    pub(super) fn unwritten(text: &'a str, key: Range<usize>, after_colon: Option<usize>) -> (Self, usize) {
        let (prefix, from) = after_colon.map_or((": ", key.end), |from| (" ", from));
        let to = Some(from + spaces(text, from)).filter(|&to| text[to..].starts_with([',', '}'])).unwrap_or(from);
        (Self::Unwritten { prefix, from, to, indent: own_line_indent(text, key.start) }, to)
    }
}

/// How the members of a collection are set apart.
#[derive(Clone, Copy)]
pub(super) enum Frame<'a> {
    /// By lines at this column.
    Block(usize),
    /// By commas, and by lines if there is an indentation.
    Flow(Option<&'a str>),
}

/// An entry or item to be written.
pub(super) type Addition<'v> = (Option<&'v str>, &'v Value);

/// The edits to one text.
pub(super) struct Splices<'a> {
    pub(super) text: &'a str,
    pub(super) style: Style<'a>,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Splices<'a> {
    pub(super) fn new(text: &'a str, style: Style<'a>) -> Self {
        Self { text, style, edits: Vec::new() }
    }

    /// The edited text, unless edits overlap.
    pub(super) fn finish(mut self) -> Option<String> {
        // The sort is stable: insertions at one place stay in the order they were made, innermost first.
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let mut out = String::with_capacity(self.text.len());
        let mut copied = 0;
        for (range, new) in &self.edits {
            out.push_str(self.text.get(copied..range.start)?);
            out.push_str(new);
            copied = range.end;
        }
        out.push_str(self.text.get(copied..)?);
        Some(out)
    }

    fn put(&mut self, range: Range<usize>, write: impl FnOnce(&Style, &mut String)) {
        let mut new = String::new();
        write(&self.style, &mut new);
        self.edits.push((range, new));
    }

    fn cut(&mut self, range: Range<usize>) {
        self.edits.push((range, String::new()));
    }

    /// Writes `value` in place of `node`.
    pub(super) fn replace(&mut self, tree: &Tree, node: NodeId, slot: Slot, value: &Value) {
        let span = tree.span(node);
        let source = &self.text[span.clone()];
        let has_children = tree.children(node).next().is_some();
        let (is_flow, is_block) = match tree.kind(node) {
            Kind::Mapping(layout) | Kind::Sequence(layout) => (layout == Layout::Flow, layout == Layout::Block),
            _ => (false, false),
        };
        match (slot, value) {
            (_, Value::String(new)) if !is_block && source.starts_with('\'') && !new.contains(needs_escape) => {
                self.put(span, |_, out| out.extend(["'", &new.replace('\'', "''"), "'"]));
            }
            (_, Value::String(new)) if !is_block && source.starts_with('"') => {
                self.put(span, |_, out| push_quoted(out, new));
            }
            (Slot::Unwritten { prefix, from, to, indent }, _) => self.put(from..to, |style, out| {
                out.push_str(prefix);
                style.flow(out, value, indent);
            }),
            // All that it holds is a comment, which stays.
            _ if is_flow && !has_children && source.contains('#') && value.has_children() => {
                self.put(span.start..tree.body(node) + 1, |style, out| style.flow(out, value, None));
                let closer = self.edits.last_mut().and_then(|(_, new)| new.pop());
                self.edits.push((span.end - 1..span.end, closer.into_iter().collect()));
            }
            (Slot::Flow(indent), _) => self.put(span, |style, out| style.flow(out, value, indent)),
            (Slot::Root(_), _) if is_flow => {
                let indent =
                    if source.contains('\n') { own_line_indent(source, source.len() - 1).or(Some("")) } else { None };
                self.put(span, |style, out| style.flow(out, value, indent));
            }
            (_, _) if is_flow && has_children => self.put(span, |style, out| style.flow(out, value, None)),
            (Slot::Root(column), _) => {
                self.put(tree.body(node)..span.end, |style, out| style.block(out, value, column))
            }
            (Slot::Dash { from, column }, _) => self.put(from..span.end, |style, out| {
                out.push(' ');
                style.block(out, value, column + 2);
            }),
            (Slot::Key { from, column }, _) => {
                // A comment on the key's line stays there.
                let end = line_end(self.text, span.end);
                let (beside, below) = if is_block && span.start == tree.body(node) {
                    (from..from, line_end(self.text, from)..end)
                } else {
                    (from..span.end, end..end)
                };
                let write = |style: &Style, out: &mut String| style.after_key(out, value, column);
                if value.has_children() {
                    self.cut(beside);
                    self.put(below, write);
                } else {
                    self.put(beside, write);
                    self.cut(below);
                }
            }
        }
    }

    /// Deletes a member before which none is kept. `next` is where the following member starts.
    pub(super) fn delete_leading(&mut self, frame: Frame, member: Range<usize>, next: usize) {
        let end = match frame {
            Frame::Block(_) => self.text.len() - self.text[line_end(self.text, member.end)..].trim_ascii_start().len(),
            Frame::Flow(_) => next,
        };
        self.cut(member.start..end);
    }

    /// Deletes a member that follows the one that ends at `previous`.
    pub(super) fn delete(&mut self, frame: Frame, previous: usize, member: Range<usize>) {
        match frame {
            Frame::Block(_) => {
                let above = &self.text[..line_start(self.text, member.start)];
                let above = above.strip_suffix("\r\n").or_else(|| above.strip_suffix('\n')).unwrap_or(above);
                self.cut(above.len()..line_end(self.text, member.end));
            }
            Frame::Flow(_) => self.cut(previous..member.end),
        }
    }

    /// Inserts members before the one that starts at `start`.
    pub(super) fn insert_before(&mut self, frame: Frame, start: usize, additions: &[Addition]) {
        let style = self.style_beside(start);
        self.put(start..start, |_, out| {
            for &addition in additions {
                write_member(&style, out, frame, addition);
                write_separator(&style, out, frame);
            }
        });
    }

    /// Inserts members after `member`, past its comment if the next member is not being deleted along with that.
    pub(super) fn insert_after(
        &mut self,
        frame: Frame,
        member: Range<usize>,
        additions: &[Addition],
        next_stays: bool,
    ) {
        let style = self.style_beside(member.start);
        let mut new = String::new();
        // Items that touch, as in `}, {`, are each as deep as their closing brace.
        let inner = match frame {
            Frame::Flow(None) if self.text[member.clone()].starts_with('{') => {
                Frame::Flow(own_line_indent(self.text, self.text.floor_char_boundary(member.end - 1)))
            }
            _ => frame,
        };
        for &addition in additions {
            write_separator(&style, &mut new, frame);
            write_member(&style, &mut new, inner, addition);
        }
        let mut at = member.end;
        // `key:,` would be one word.
        let ends_in_colon =
            self.text[..at].ends_with(':') && self.edits.last().is_none_or(|(range, _)| range.end != at);
        if ends_in_colon && matches!(frame, Frame::Flow(_)) {
            self.edits.push((at..at, " ".into()));
        }
        match frame {
            Frame::Block(_) => at = line_end(self.text, at),
            Frame::Flow(Some(_)) if next_stays => {
                let has_comma = self.text[at..].starts_with(',');
                let rest = at + usize::from(has_comma);
                if self.text[rest + spaces(self.text, rest)..].starts_with('#') {
                    let comma = new.remove(0);
                    if has_comma {
                        new.push(comma)
                    } else {
                        self.edits.push((at..at, comma.into()))
                    }
                    at = line_end(self.text, at);
                }
            }
            Frame::Flow(_) => {}
        }
        self.edits.push((at..at, new));
    }

    /// Inside brackets, new strings are quoted if the neighbour at `start` is.
    fn style_beside(&self, start: usize) -> Style<'a> {
        let quoted = self.style.quoting == Quoting::WhereNeeded && self.text[start..].starts_with('"');
        Style { quoting: if quoted { Quoting::Values } else { self.style.quoting }, ..self.style }
    }
}

fn write_member(style: &Style, out: &mut String, frame: Frame, (key, value): Addition) {
    match frame {
        Frame::Block(column) => style.block_member(out, key, value, column),
        Frame::Flow(indent) => style.flow_member(out, key, value, indent),
    }
}

fn write_separator(style: &Style, out: &mut String, frame: Frame) {
    match frame {
        Frame::Block(column) => style.line(out, column),
        Frame::Flow(indent) => {
            out.push(',');
            style.flow_break(out, indent);
        }
    }
}
