//! Finds the items of a List in its text, so that a cluster dump is never parsed whole.
//!
//! For YAML this is a guess from indentation. It is right if the envelope and every item parse on their own.

use std::ops::Range;

use memchr::memmem;

use crate::lines::{line_end, next_line, spaces};
use crate::parse::{Syntax, json};

/// Where the parts of a List are in its document.
pub(crate) struct Outline {
    /// The key `items`.
    pub(crate) key: usize,
    /// Each item. In YAML these are whole lines, and so a sequence of one.
    pub(crate) items: Vec<Range<usize>>,
}

impl Outline {
    pub(crate) fn find(text: &str, syntax: Syntax) -> Option<Self> {
        match syntax {
            Syntax::Json => Self::in_json(text),
            Syntax::Yaml => Self::in_yaml(text),
        }
    }

    /// From the first item to the last.
    pub(crate) fn extent(&self) -> Range<usize> {
        self.items.first().zip(self.items.last()).map_or(0..0, |(first, last)| first.start..last.end)
    }

    fn in_json(text: &str) -> Option<Self> {
        const KEY: &str = "\"items\"";
        memmem::find(text.as_bytes(), KEY.as_bytes())?;
        let mut tokens = json::tokens(text);
        let mut depth = 0;
        let mut previous = 0..0;
        for (first, span) in tokens.by_ref() {
            match first {
                b'[' if depth == 1 && &text[previous.clone()] == KEY => break,
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth -= 1,
                _ => {}
            }
            previous = span;
        }
        let mut items = Vec::new();
        let (mut depth, mut start) = (0, 0);
        for (first, span) in tokens {
            match first {
                b']' if depth == 0 => return Some(Self { key: previous.start, items }),
                _ if depth == 0 => start = span.start,
                _ => {}
            }
            depth += i64::from(matches!(first, b'[' | b'{')) - i64::from(matches!(first, b']' | b'}'));
            if depth == 0 {
                items.push(start..span.end);
            }
        }
        None
    }

    fn in_yaml(text: &str) -> Option<Self> {
        let key = if text.starts_with("items:") { 0 } else { memmem::find(text.as_bytes(), b"\nitems:")? + 1 };
        let mut starts = Vec::new();
        let mut dashes = None;
        let mut line = next_line(text, key);
        while line < text.len() {
            let column = spaces(text, line);
            let content = &text[line + column..line_end(text, line + column)];
            if !content.is_empty() && !content.starts_with('#') {
                let dashes = *dashes.get_or_insert(column);
                if column == dashes && (content == "-" || content.starts_with("- ")) {
                    starts.push(line);
                } else if column <= dashes {
                    break;
                }
            }
            line = next_line(text, line + column + content.len());
        }
        starts.push(line);
        Some(Self { key, items: starts.windows(2).map(|bounds| bounds[0]..bounds[1]).collect() })
    }
}
