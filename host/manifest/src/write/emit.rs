//! Writes values as new text, in a given style.

use std::fmt::Write;

use crate::scalar::{self, Plain};
use crate::value::Value;

/// A longer key needs `? ` before it: parsers look only 1,024 characters ahead for the colon.
const MAX_KEY_BYTES: usize = 1000;

/// Which strings get quotes inside brackets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quoting {
    WhereNeeded,
    Values,
    All,
}

/// How a document is laid out.
#[derive(Clone, Copy)]
pub(crate) struct Style<'a> {
    pub(crate) newline: &'a str,
    /// How far a mapping is indented under its key.
    pub(crate) mapping_indent: usize,
    /// How far a dash is indented under its key.
    pub(crate) dash_indent: usize,
    /// Whether text of several lines may be written as `|`, which would swallow an indented comment after it.
    pub(crate) literals: bool,
    /// Whether the output has to be JSON.
    pub(crate) json: bool,
    pub(crate) quoting: Quoting,
    /// What follows a colon or comma inside brackets.
    pub(crate) gap: &'a str,
    /// One level of indentation inside brackets.
    pub(crate) flow_indent: &'a str,
    /// As `-o kyaml` writes: a comma ends every line, and the mappings of a list touch.
    pub(crate) kyaml: bool,
}

impl Style<'_> {
    /// As kubectl writes.
    pub(crate) const KUBECTL: Self = Self {
        newline: "\n",
        mapping_indent: 2,
        dash_indent: 0,
        literals: true,
        json: false,
        quoting: Quoting::WhereNeeded,
        gap: " ",
        flow_indent: "  ",
        kyaml: false,
    };

    /// Starts a new line at `column`.
    pub(crate) fn line(&self, out: &mut String, column: usize) {
        out.push_str(self.newline);
        out.extend(std::iter::repeat_n(' ', column));
    }

    /// Writes a value in block style from where `out` ends, which is at `column`.
    pub(crate) fn block(&self, out: &mut String, value: &Value, column: usize) {
        match value {
            Value::Map(map) if !map.is_empty() => {
                for (index, (key, value)) in map.iter().enumerate() {
                    if index > 0 {
                        self.line(out, column);
                    }
                    self.block_member(out, Some(key), value, column);
                }
            }
            Value::List(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.line(out, column);
                    }
                    self.block_member(out, None, item, column);
                }
            }
            Value::Map(_) => out.push_str("{}"),
            Value::List(_) => out.push_str("[]"),
            Value::Literal(text) => out.push_str(text),
            Value::String(text) if self.literals && column > 0 && fits_literal(text) => self.literal(out, text, column),
            Value::String(text) => push_block_string(out, text),
        }
    }

    /// Writes `key: value` or `- value` at `column`.
    pub(crate) fn block_member(&self, out: &mut String, key: Option<&str>, value: &Value, column: usize) {
        let Some(key) = key else {
            out.push_str("- ");
            return self.block(out, value, column + 2);
        };
        let start = out.len();
        push_block_string(out, key);
        if out.len() - start > MAX_KEY_BYTES {
            out.insert_str(start, "? ");
            self.line(out, column);
        }
        out.push(':');
        self.after_key(out, value, column);
    }

    /// Writes what follows the colon of a key at `column`.
    pub(crate) fn after_key(&self, out: &mut String, value: &Value, column: usize) {
        let inner = column + if matches!(value, Value::List(_)) { self.dash_indent } else { self.mapping_indent };
        if value.has_children() {
            self.line(out, inner)
        } else {
            out.push(' ')
        }
        self.block(out, value, inner);
    }

    fn literal(&self, out: &mut String, text: &str, column: usize) {
        out.push_str(if text.ends_with('\n') { "|" } else { "|-" });
        for line in text.lines() {
            self.line(out, if line.is_empty() { 0 } else { column });
            out.push_str(line);
        }
    }

    /// Writes a value in brackets: one member a line if the `indent` of the current line is given.
    pub(crate) fn flow(&self, out: &mut String, value: &Value, indent: Option<&str>) {
        let (brackets, members): (_, Vec<_>) = match value {
            Value::Literal(text) => return out.push_str(text),
            Value::String(text) => {
                let is_bare = self.quoting == Quoting::WhereNeeded && is_plain_in_flow(text);
                return if is_bare { out.push_str(text) } else { push_quoted(out, text) };
            }
            Value::List(items) if self.kyaml && items.iter().all(|item| matches!(item, Value::Map(_))) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        out.push_str(", ");
                    }
                    self.flow(out, item, indent);
                }
                return out.push(']');
            }
            Value::List(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Value::Map(map) => (['{', '}'], map.iter().map(|(key, value)| (Some(key.as_str()), value)).collect()),
        };
        let inner = indent.map(|indent| [indent, self.flow_indent].concat());
        out.push(brackets[0]);
        for (index, &(key, value)) in members.iter().enumerate() {
            if index > 0 {
                out.push(',');
            }
            if index > 0 || inner.is_some() {
                self.flow_break(out, inner.as_deref());
            }
            self.flow_member(out, key, value, inner.as_deref());
        }
        if indent.is_some() && !members.is_empty() {
            if self.kyaml {
                out.push(',');
            }
            self.flow_break(out, indent);
        }
        out.push(brackets[1]);
    }

    /// Writes what stands between a comma and the next member.
    pub(crate) fn flow_break(&self, out: &mut String, indent: Option<&str>) {
        out.extend(indent.map_or([self.gap, ""], |indent| [self.newline, indent]));
    }

    /// Writes `key: value` or `value` inside brackets.
    pub(crate) fn flow_member(&self, out: &mut String, key: Option<&str>, value: &Value, indent: Option<&str>) {
        if let Some(key) = key {
            let start = out.len();
            if self.quoting != Quoting::All && is_plain_in_flow(key) {
                out.push_str(key);
            } else {
                push_quoted(out, key);
            }
            if !self.json && out.len() - start > MAX_KEY_BYTES {
                out.insert_str(start, "? ");
            }
            out.push(':');
            out.push_str(self.gap);
        }
        self.flow(out, value, indent);
    }
}

/// Whether YAML needs an escape for the character.
pub(crate) fn needs_escape(char: char) -> bool {
    char.is_control() || matches!(char, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn push_block_string(out: &mut String, text: &str) {
    if is_plain(text) { out.push_str(text) } else { push_quoted(out, text) }
}

/// Writes a string in double quotes that mean the same in JSON and YAML.
pub(crate) fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    for char in text.chars() {
        match char {
            '"' | '\\' => out.extend(['\\', char]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            // Writing to a string cannot fail.
            _ if needs_escape(char) => _ = write!(out, "\\u{:04x}", u32::from(char)),
            _ => out.push(char),
        }
    }
    out.push('"');
}

fn fits_literal(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\n'])
        && !text.ends_with("\n\n")
        && !text.contains(|char| char != '\n' && needs_escape(char))
        && !text.lines().any(|line| line.ends_with(' '))
}

/// Whether the text, unquoted in block style, reads back as the same string.
fn is_plain(text: &str) -> bool {
    scalar::resolve(text) == Plain::String
        && !text.starts_with(|char| "?:,[]{}#&*!|>'\"%@` ".contains(char))
        && !["- ", "---", "..."].iter().any(|start| text.starts_with(start))
        && !matches!(text, "-" | "<<" | "=")
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(needs_escape)
        && !is_typed_elsewhere(text)
}

fn is_plain_in_flow(text: &str) -> bool {
    is_plain(text) && !text.contains([',', '[', ']', '{', '}', '?', ':'])
}

/// Dates, `22:22` and huge numbers are strings to kubectl, but not to other tools that read the same file.
fn is_typed_elsewhere(text: &str) -> bool {
    let text = text.trim_start_matches(['+', '-']);
    let numeric = |char: char| char.is_ascii_digit() || "_:.+-eEtTZ ".contains(char);
    text.starts_with("0x")
        || (text.starts_with(|char: char| char.is_ascii_digit())
            && text.chars().all(numeric)
            && text.matches('.').count() < 2)
}
