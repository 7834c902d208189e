//! Byte offsets and line numbers.

use memchr::{memchr, memchr_iter, memrchr};

use crate::problem::{Diagnostic, Fault};

const BLOCK: usize = 1024;

/// The line number at every [`BLOCK`] bytes of a text: far smaller than an offset for every line.
#[derive(Debug)]
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub(crate) fn new(text: &str) -> Self {
        let mut line = 1;
        let after_blocks = text.as_bytes().chunks(BLOCK).map(|block| {
            line += memchr_iter(b'\n', block).count();
            line
        });
        Self(std::iter::once(1).chain(after_blocks).collect())
    }

    /// The 1-based line of an offset. The end of the text is on its last line.
    pub(crate) fn number(&self, text: &str, offset: usize) -> usize {
        let offset = offset.min(text.len().saturating_sub(1));
        let block = offset / BLOCK;
        self.0[block] + memchr_iter(b'\n', &text.as_bytes()[block * BLOCK..offset]).count()
    }

    /// The text of a 1-based line, without its line end.
    pub(crate) fn text<'a>(&self, text: &'a str, line: usize) -> Option<&'a str> {
        let start = self.start(text, line).filter(|&start| start < text.len())?;
        // Not searched for, as a minified List is one line with any number of findings on it.
        let end = self.start(text, line + 1).map_or(text.len(), |next| next - 1);
        let content = &text[start..end];
        Some(if end < text.len() { content.strip_suffix('\r').unwrap_or(content) } else { content })
    }

    fn start(&self, text: &str, line: usize) -> Option<usize> {
        if line == 1 {
            return Some(0);
        }
        let block = self.0.partition_point(|&first| first < line).checked_sub(1)?;
        let rest = text.as_bytes().get(block * BLOCK..)?;
        Some(block * BLOCK + memchr_iter(b'\n', rest).nth(line - self.0[block] - 1)? + 1)
    }

    pub(crate) fn diagnostic(&self, text: &str, fault: Fault) -> Diagnostic {
        let problem = *fault.problem;
        Diagnostic { severity: problem.severity(), line: self.number(text, fault.offset), problem }
    }
}

/// Where the line around `offset` starts.
pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |newline| newline + 1)
}

/// Where the line around `offset` ends, before its LF or CRLF.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    let rest = &text.as_bytes()[offset..];
    match memchr(b'\n', rest) {
        Some(length) => offset + length - usize::from(rest[..length].ends_with(b"\r")),
        None => text.len(),
    }
}

/// Where the line after the one around `offset` starts.
pub(crate) fn next_line(text: &str, offset: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |length| offset + length + 1)
}

/// The number of spaces at `offset`.
pub(crate) fn spaces(text: &str, offset: usize) -> usize {
    text.as_bytes()[offset..].iter().take_while(|&&byte| byte == b' ').count()
}

/// The first offset from `offset` on that is neither white space nor in a comment.
pub(crate) fn skip_comments(text: &str, mut offset: usize) -> usize {
    loop {
        match text.as_bytes().get(offset) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => offset += 1,
            Some(b'#') => offset = next_line(text, offset),
            _ => return offset,
        }
    }
}
