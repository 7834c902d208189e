//! Finds the items of a List in its text, so that a cluster dump is never parsed whole.
//!
//! This is a guess from indentation or brackets. It is right if the envelope and every item parse on their own.

use std::ops::Range;

use memchr::{memchr, memmem};

use crate::lines::{line_end, line_start, next_line, skip_comments, spaces};
use crate::parse::has_only_ordinary_characters;
use crate::parse::json::after_double_quotes;
use crate::tree::{Kind, Layout, NodeId, ROOT, Tree};

/// Where the parts of a List are in its document, which may be unfinished.
pub(crate) struct Outline {
    /// In block style these are whole lines, and so each a sequence of one.
    pub(crate) items: Vec<Range<usize>>,
    /// The items and all between them. Without it, the document is their envelope.
    pub(crate) cut: Range<usize>,
    opening: Opening,
}

/// The offset of what the items follow.
enum Opening {
    Key(usize),
    Bracket(usize),
}

impl Outline {
    pub(crate) fn find(text: &str) -> Option<Self> {
        let start = skip_comments(text, if text.starts_with("---") { 3 } else { 0 });
        if text[start..].starts_with('{') {
            return Some(Self::by_brackets(text, bracket_of_items(text, start)?));
        }
        let key = key_of_items(text, start - line_start(text, start))?;
        let value = skip_comments(text, key.end);
        if !text[value..].starts_with('[') {
            return Self::by_indentation(text, key.start);
        }
        // Inside a block, a tab can be an error that the item on its own does not show.
        Some(Self::by_brackets(text, value)).filter(|outline| !text[outline.cut.clone()].contains('\t'))
    }

    /// Whether the cut took the contents of the List's own `items`, and all of them.
    pub(crate) fn fits(&self, envelope: &Tree) -> bool {
        let Some(entry) = envelope.entry(ROOT, "items") else { return false };
        if envelope.expansion > 0 {
            return false;
        }
        match self.opening {
            Opening::Bracket(at) => envelope.span(entry.value) == (at..at + 2),
            Opening::Key(at) => {
                envelope.kind(ROOT) == Kind::Mapping(Layout::Block)
                    && envelope.span(entry.key).start == at
                    && envelope.span(entry.value).is_empty()
            }
        }
    }

    fn by_brackets(text: &str, bracket: usize) -> Self {
        // No parser sees what is between the items, so it must be sure to be harmless.
        let after_spaces = |at: usize| {
            let end = skip_comments(text, at);
            if text[at..end].split('\t').all(has_only_ordinary_characters) { end } else { at }
        };
        let mut items = Vec::new();
        let mut at = after_spaces(bracket + 1);
        while text[at..].starts_with('{')
            && let Some(Bracket { offset: last, .. }) = brackets(text, at).find(|bracket| bracket.depth == 0)
        {
            items.push(at..last + 1);
            at = after_spaces(last + 1);
            if !text[at..].starts_with(',') {
                break;
            }
            at = after_spaces(at + 1);
        }
        Self { items, cut: bracket + 1..at, opening: Opening::Bracket(bracket) }
    }

    fn by_indentation(text: &str, key: usize) -> Option<Self> {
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
        let cut = *starts.first()?..line;
        starts.push(line);
        let items = starts.windows(2).map(|bounds| bounds[0]..bounds[1]).collect();
        Some(Self { items, cut, opening: Opening::Key(key) })
    }
}

/// The key `items` with its colon, in a block mapping at `column`.
fn key_of_items(text: &str, column: usize) -> Option<Range<usize>> {
    memmem::find_iter(text.as_bytes(), b"items").find_map(|word| {
        let quotes = usize::from(text[..word].ends_with(['"', '\'']));
        let (key, end) = (word - quotes, word + "items".len() + quotes);
        let before = text[..key].trim_end_matches(' ');
        let starts_line = key - before.len() == column && (before.is_empty() || before.ends_with('\n'));
        if starts_line && text.as_bytes().get(end) == Some(&b':') { Some(key..end + 1) } else { None }
    })
}

/// The bracket after the key `items`, in the flow mapping at `start`.
fn bracket_of_items(text: &str, start: usize) -> Option<usize> {
    memmem::find(text.as_bytes(), b"items")?;
    let follows_key = |at: usize| {
        let key = text[..at].trim_ascii_end().strip_suffix(':').unwrap_or_default().trim_ascii_end();
        key.strip_suffix(['"', '\'']).unwrap_or(key).ends_with("items")
    };
    brackets(text, start)
        .find(|&Bracket { offset, depth }| depth == 2 && text[offset..].starts_with('[') && follows_key(offset))
        .map(|bracket| bracket.offset)
}

/// The object in the tree of an item whose text has this length, unless the item was cut in the wrong place.
pub(crate) fn item_node(tree: &Tree, length: usize) -> Option<NodeId> {
    match tree.kind(ROOT) {
        Kind::Mapping(Layout::Flow) if tree.span(ROOT) == (0..length) => Some(ROOT),
        Kind::Sequence(Layout::Block) if tree.children(ROOT).count() == 1 => Some(ROOT + 1),
        _ => None,
    }
}

struct Bracket {
    offset: usize,
    /// How many are open after it.
    depth: isize,
}

/// Each bracket outside strings and comments, in JSON or flow YAML.
fn brackets(text: &str, mut at: usize) -> impl Iterator<Item = Bracket> {
    let bytes = text.as_bytes();
    let mut depth = 0;
    std::iter::from_fn(move || {
        // Inside an unquoted word, a quote is a letter like any other.
        let mut in_word = false;
        loop {
            let byte = *bytes.get(at)?;
            at += 1;
            match byte {
                b'[' | b'{' | b']' | b'}' => {
                    depth += if matches!(byte, b'[' | b'{') { 1 } else { -1 };
                    return Some(Bracket { offset: at - 1, depth });
                }
                b'"' if !in_word => at = after_double_quotes(bytes, at)?,
                b'\'' if !in_word => at += memchr(b'\'', &bytes[at..])? + 1,
                b'#' if bytes[..at - 1].last().is_some_and(u8::is_ascii_whitespace) => at = next_line(text, at),
                b',' | b':' => in_word = false,
                _ => in_word |= !byte.is_ascii_whitespace(),
            }
        }
    })
}
