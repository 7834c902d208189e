//! Values as JSON text.

use std::fmt::{self, Write};

use super::scan::{has_special, next_special};
use super::{Children, Json, Kind};

/// Appends `text` as a JSON string.
pub fn write_quoted(out: &mut String, text: &str) {
    out.push('"');
    if has_special(text) {
        write_escaped(out, text)
    } else {
        out.push_str(text)
    }
    out.push('"');
}

#[inline(never)]
pub(super) fn write_escaped(out: &mut String, mut text: &str) {
    while let Some((plain, rest)) = text.split_at_checked(next_special(text.as_bytes(), 0)) {
        out.push_str(plain);
        let mut chars = rest.chars();
        match chars.next() {
            None => return,
            Some('"') => out.push_str("\\\""),
            Some('\\') => out.push_str("\\\\"),
            Some('\n') => out.push_str("\\n"),
            Some(control) => drop(write!(out, "\\u{:04x}", u32::from(control))),
        }
        text = chars.as_str();
    }
}

/// `text` as a JSON string.
pub fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    write_quoted(&mut out, text);
    out
}

/// Writes `items` with commas between them.
pub fn write_separated<T>(out: &mut String, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut String, T)) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        write(out, item);
    }
}

/// How containers are printed.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// Untouched ones are copied from the input.
    AsParsed,
    Compact,
    Canonical,
}

impl Json<'_> {
    /// Appends it, copying from the input what no edit touched.
    pub fn write(self, out: &mut String) {
        self.write_as(out, Layout::AsParsed);
    }

    /// Without white space.
    pub fn compact(self) -> String {
        let mut out = String::new();
        self.write_as(&mut out, Layout::Compact);
        out
    }

    /// Compact, without nulls and with sorted keys: equal values give equal text.
    pub fn canonical(self) -> String {
        let mut out = String::new();
        self.write_canonical(&mut out);
        out
    }

    /// Appends the [`canonical`](Self::canonical) text.
    pub fn write_canonical(self, out: &mut String) {
        self.write_as(out, Layout::Canonical);
    }

    fn write_as(self, out: &mut String, layout: Layout) {
        let Some(node) = self.0 else { return out.push_str("null") };
        let rebuild = layout != Layout::AsParsed || node.is_stale.get();
        let member = |out: &mut String, member: Self| {
            write_quoted(out, member.key());
            out.push(':');
            member.write_as(out, layout);
        };
        match node.kind.get() {
            Kind::String => write_quoted(out, node.text.get()),
            Kind::Array if rebuild => {
                out.push('[');
                write_separated(out, Children(node.first.get()), |out, item| item.write_as(out, layout));
                out.push(']');
            }
            Kind::Object if rebuild => {
                out.push('{');
                match layout {
                    Layout::Canonical => write_separated(out, self.sorted_members(), member),
                    _ => write_separated(out, self.members(), member),
                }
                out.push('}');
            }
            _ => out.push_str(node.text.get()),
        }
    }
}

/// A value for a message: compact, and cut short if it is long.
impl fmt::Display for Json<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.compact();
        match text.char_indices().nth(100).and_then(|(end, _)| text.get(..end)) {
            Some(start) => write!(formatter, "{start}..."),
            None => formatter.write_str(&text),
        }
    }
}
