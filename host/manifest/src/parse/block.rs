//! A fast path for the block YAML that tools write: one entry a line, with no anchors, tags or folded text.
//!
//! It never reports an error. It gives up (`None`) on all it is not sure of, and libyaml reads the document instead.

use std::ops::Range;

use super::builder::Builder;
use crate::lines::{line_end, next_line, spaces};
use crate::tree::{Kind, Layout, Tree};

/// libyaml only looks 1,024 characters ahead for the colon of a key.
const MAX_KEY_BYTES: usize = 1000;

/// What a value is in.
#[derive(Clone, Copy, PartialEq)]
enum Parent {
    Sequence,
    Mapping,
}

/// The tree that libyaml would give, if the document is simple enough.
pub(super) fn parse(text: &str) -> Option<Tree> {
    if !has_only_ordinary_characters(text) {
        return None;
    }
    let mut reader = Reader { text, at: 0, column: None, builder: Builder::for_text(text) };
    let marker = text.starts_with("---");
    if marker {
        reader.finish_line(3)?
    } else {
        reader.seek_content(0)
    }
    reader.collection(reader.column?)?;
    if reader.column.is_none() { Some(reader.builder.finish()) } else { None }
}

/// No tabs, control characters, byte order marks or line breaks other than LF and CRLF.
pub(crate) fn has_only_ordinary_characters(text: &str) -> bool {
    // No early exit, so that the loop is vectorised.
    let ascii = text.bytes().fold(true, |all, byte| all & (matches!(byte, b' '..=b'~') | (byte == b'\n')));
    ascii
        || text.char_indices().all(|(at, char)| match char {
            '\n' => true,
            '\r' => text[at..].starts_with("\r\n"),
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => false,
            _ => !char.is_control(),
        })
}

/// A scalar on one line.
struct Word {
    span: Range<usize>,
    is_key: bool,
}

struct Reader<'a> {
    text: &'a str,
    /// The next content.
    at: usize,
    /// The column of that content; `None` at the end.
    column: Option<usize>,
    builder: Builder,
}

impl Reader<'_> {
    /// The end of the text counts as a line end.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn is_blank(&self, at: usize) -> bool {
        self.byte(at) <= b' '
    }

    fn at_dash(&self) -> bool {
        self.byte(self.at) == b'-' && self.is_blank(self.at + 1)
    }

    /// Moves to the first content on or after the line that starts at `line`.
    fn seek_content(&mut self, mut line: usize) {
        while line < self.text.len() {
            let column = spaces(self.text, line);
            if !matches!(self.byte(line + column), b'\n' | b'\r' | b'#') {
                (self.at, self.column) = (line + column, Some(column));
                return;
            }
            line = next_line(self.text, line + column);
        }
        (self.at, self.column) = (self.text.len(), None);
    }

    /// Moves on to the next content, if nothing but a comment is left of the line.
    fn finish_line(&mut self, from: usize) -> Option<()> {
        let at = from + spaces(self.text, from);
        match self.byte(at) {
            b'\n' => self.seek_content(at + 1),
            b'\r' => self.seek_content(at + 2),
            b'#' if at > from => self.seek_content(next_line(self.text, at)),
            _ => return None,
        }
        Some(())
    }

    fn collection(&mut self, column: usize) -> Option<()> {
        if self.at_dash() { self.sequence(column) } else { self.mapping(column, self.word()?) }
    }

    fn sequence(&mut self, column: usize) -> Option<()> {
        self.builder.open(Kind::Sequence(Layout::Block), self.at, self.at).ok()?;
        while self.column == Some(column) && self.at_dash() {
            self.value(self.at + 1, column, Parent::Sequence)?;
        }
        self.close(column)
    }

    fn mapping(&mut self, column: usize, mut key: Word) -> Option<()> {
        self.builder.open(Kind::Mapping(Layout::Block), self.at, self.at).ok()?;
        loop {
            if !key.is_key || key.span.len() > MAX_KEY_BYTES {
                return None;
            }
            let after_colon = key.span.end + 1;
            self.scalar(key.span)?;
            self.value(after_colon, column, Parent::Mapping)?;
            if self.column != Some(column) {
                return self.close(column);
            }
            key = self.word()?;
        }
    }

    /// Deeper content after an entry is an error, or continues a plain scalar.
    fn close(&mut self, column: usize) -> Option<()> {
        if self.column > Some(column) { None } else { self.builder.close(None).ok() }
    }

    /// Reads what follows the colon or dash before `from`, in the collection at `column`.
    fn value(&mut self, from: usize, column: usize, parent: Parent) -> Option<()> {
        let is_item = parent == Parent::Sequence;
        let gap = spaces(self.text, from);
        self.at = from + gap;
        match (self.byte(self.at), self.byte(self.at + 1)) {
            (b'\n' | b'\r' | b'#', _) => {
                self.finish_line(from)?;
                match self.column {
                    Some(inner) if inner > column => self.collection(inner),
                    Some(inner) if inner == column && !is_item && self.at_dash() => self.sequence(inner),
                    _ => self.builder.plain("", from..from).ok(),
                }
            }
            (b'{', b'}') => self.empty(Kind::Mapping(Layout::Flow)),
            (b'[', b']') => self.empty(Kind::Sequence(Layout::Flow)),
            (b'|', _) => self.literal(column),
            _ => {
                let word = self.word()?;
                if word.is_key {
                    return if is_item { self.mapping(column + 1 + gap, word) } else { None };
                }
                let end = word.span.end;
                self.scalar(word.span)?;
                self.finish_line(end)
            }
        }
    }

    fn empty(&mut self, kind: Kind) -> Option<()> {
        self.builder.open(kind, self.at, self.at).ok()?;
        self.builder.close(Some(self.at + 2)).ok()?;
        self.finish_line(self.at + 2)
    }

    /// Reads `|` or `|-` in the collection at `column`.
    fn literal(&mut self, column: usize) -> Option<()> {
        let strip = self.byte(self.at + 1) == b'-';
        let mut end = self.at + 1 + usize::from(strip);
        let mut line = next_line(self.text, end);
        let indent = spaces(self.text, line);
        if end != line_end(self.text, end) || indent <= column || self.is_blank(line + indent) {
            return None;
        }
        let mut value = String::new();
        while line < self.text.len() {
            let content = &self.text[line..line_end(self.text, line)];
            let leading = spaces(content, 0);
            if leading == content.len() && leading > 0 {
                return None;
            } else if leading >= indent {
                value.push_str(&content[indent..]);
                end = line + content.len();
            } else if !content.is_empty() {
                break;
            }
            value.push('\n');
            line = next_line(self.text, line + content.len());
        }
        value.truncate(value.trim_end_matches('\n').len() + usize::from(!strip));
        self.builder.leaf(Kind::String, &value, self.at..end).ok()?;
        self.seek_content(line);
        Some(())
    }

    /// Finds the scalar that starts at the next content.
    fn word(&self) -> Option<Word> {
        let start = self.at;
        let end = match self.byte(start) {
            quote @ (b'"' | b'\'') => self.quoted_end(quote)?,
            b'-' if self.is_blank(start + 1) => return None,
            b'-' | b'.' if self.byte(start + 1) == self.byte(start) && self.byte(start + 2) == self.byte(start) => {
                return None;
            }
            b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' => {
                return None;
            }
            _ => self.plain_end(),
        };
        Some(Word { span: start..end, is_key: self.byte(end) == b':' && self.is_blank(end + 1) })
    }

    fn plain_end(&self) -> usize {
        let bytes = self.text.as_bytes();
        let mut at = self.at;
        loop {
            at += bytes[at..].iter().take_while(|&&byte| byte > b' ' && byte != b':').count();
            let next = at + spaces(self.text, at);
            match self.byte(next) {
                b'\n' | b'\r' | b'#' => return at,
                b':' if self.is_blank(next + 1) => return at,
                _ => at = next + 1,
            }
        }
    }

    fn quoted_end(&self, quote: u8) -> Option<usize> {
        let mut at = self.at + 1;
        loop {
            match (self.byte(at), self.byte(at + 1)) {
                (b'\n', _) => return None,
                (b'\\', b'"' | b'\\' | b'n') if quote == b'"' => at += 2,
                (b'\\', _) if quote == b'"' => return None,
                (b'\'', b'\'') if quote == b'\'' => at += 2,
                (byte, _) if byte == quote => return Some(at + 1),
                _ => at += 1,
            }
        }
    }

    fn scalar(&mut self, span: Range<usize>) -> Option<()> {
        let source = &self.text[span.clone()];
        let inside = || &source[1..source.len() - 1];
        match self.byte(span.start) {
            b'\'' if inside().contains('\'') => self.builder.leaf(Kind::String, &inside().replace("''", "'"), span),
            b'"' => self.builder.leaf(Kind::String, &super::json::unescape(inside()), span),
            b'\'' => self.builder.leaf(Kind::String, inside(), span),
            _ => self.builder.plain(source, span),
        }
        .ok()
    }
}

#[cfg(test)]
mod tests {
    use super::super::yaml;

    const KEYS: &[&str] = &["a", "b", "a b", "on", "1.10", "\"q\"", "'s''t'", "é", "a:b", "-x", "a#b", "<<", "a "];
    #[rustfmt::skip]
    const VALUES: &[&str] = &[
        "x", "x y", "no", "0644", "~", "", "# c", "x # c", "x#y", "http://h:1/", "--flag", "-1", "{}", "[]", "''",
        "'it''s'", r#""a\n\"b\\""#, "\"x\" # c", "x  ", "a [b], {c}", "本番", ".5", "x :y", "'\\'",
    ];
    #[rustfmt::skip]
    const NOISE: &[&str] = &[
        " ", "  ", "\n", "\r\n", "\t", "#", ":", ": ", "- ", "-", "\"", "'", "\\", "|", ">", "&a ", "*a", "? ", "[",
        "}", "...", "\n...\n", "\n  # c\n", "\n   \n", "\u{85}", "\u{feff}", "\u{a0}", "%", "+",
    ];

    fn collection(rng: &mut fastrand::Rng, column: usize, depth: usize, out: &mut String) {
        let is_sequence = rng.u8(..3) == 0;
        for index in 0..rng.usize(1..4) {
            if index > 0 {
                out.push_str(&" ".repeat(column));
            }
            out.push_str(&if is_sequence { "-".into() } else { format!("{}:", rng.choice(KEYS).unwrap()) });
            let inner = column + rng.usize(..4);
            let pad = " ".repeat(inner);
            match rng.u8(..8) {
                0 | 1 if depth < 4 => {
                    out.push_str(&format!("\n{pad}"));
                    collection(rng, inner, depth + 1, out);
                }
                2 | 3 if is_sequence => {
                    out.push(' ');
                    collection(rng, column + 2, depth + 1, out);
                }
                4 => out.push_str(&format!(" |{}\n{pad} one\n\n{pad}  # two\n\n", rng.choice(["", "-"]).unwrap())),
                _ => out.push_str(&format!(" {}\n", rng.choice(VALUES).unwrap())),
            }
        }
    }

    #[test]
    fn gives_the_same_tree_as_libyaml_or_none() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut taken = 0;
        for _ in 0..20_000 {
            let mut text = rng.choice(["", "", "---\n", "--- # c\n", "# c\n\n"]).unwrap().to_owned();
            collection(&mut rng, 0, 0, &mut text);
            for _ in 0..rng.u8(..3) {
                text.insert_str(text.floor_char_boundary(rng.usize(..text.len())), rng.choice(NOISE).unwrap());
            }
            match rng.u8(..6) {
                0 => text = text.replace('\n', "\r\n"),
                1 => text.truncate(text.floor_char_boundary(rng.usize(..text.len()))),
                _ => {}
            }
            if let Some(tree) = super::parse(&text) {
                taken += 1;
                assert_eq!(Ok(tree), yaml::parse(&text, 0), "{text:?}");
            }
        }
        assert!(taken > 4_000, "only {taken} documents took the fast path");
    }
}
