//! Cuts a stream of AdmissionReviews into lines, for as long as that is how they are written.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use usher_manifest::{Manifest, Severity, limits};

/// A review holds up to two objects.
pub(crate) const MAX_LINE_BYTES: usize = 2 * limits::DOCUMENT_BYTES;
pub(crate) const MAX_LINE_VALUES: usize = 2 * limits::VALUES;

pub(crate) struct ReviewLines<R> {
    stream: BufReader<R>,
    /// What was taken from the stream to tell its layout, and comes before the rest of it.
    read_ahead: Cursor<Vec<u8>>,
    line: Vec<u8>,
    number: usize,
    /// How many of the lines so far are not blank.
    filled_lines: usize,
    /// Whether a broken line was found to be just that, and not the start of a document.
    is_one_per_line: bool,
}

pub(crate) enum Line<'l> {
    Blank,
    Text(&'l [u8]),
    TooLong,
    TooManyValues,
}

fn is_json(line: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok()
}

impl<R: Read> ReviewLines<R> {
    pub(crate) fn new(stream: R) -> Self {
        Self {
            stream: BufReader::with_capacity(1 << 16, stream),
            read_ahead: Cursor::default(),
            line: Vec::new(),
            number: 0,
            filled_lines: 0,
            is_one_per_line: false,
        }
    }

    /// Whether the next line may have to wait for whoever writes the stream.
    pub(crate) fn may_block(&self) -> bool {
        !self.stream.buffer().contains(&b'\n')
    }

    /// The 1-based number of the current line.
    pub(crate) fn number(&self) -> usize {
        self.number
    }

    /// None at the end of the stream.
    pub(crate) fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        let was_cut = self.is_cut();
        let mut reader = (&mut self.read_ahead).chain(&mut self.stream);
        if was_cut {
            reader.skip_until(b'\n')?;
        }
        self.line.clear();
        if reader.take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut self.line)? == 0 {
            return Ok(None);
        }
        self.number += 1;
        if !self.is_cut() && self.line.trim_ascii().is_empty() {
            return Ok(Some(Line::Blank));
        }
        self.filled_lines += 1;
        Ok(Some(if self.is_cut() {
            Line::TooLong
        } else if limits::has_more_values_than(&self.line, MAX_LINE_VALUES) {
            Line::TooManyValues
        } else {
            Line::Text(&self.line)
        }))
    }

    fn is_cut(&self) -> bool {
        self.line.len() == MAX_LINE_BYTES && !self.line.ends_with(b"\n")
    }

    /// For a line that is no review: all from it to the end of the stream, if it starts YAML or JSON of another
    /// layout. None if it is a broken line among others, which then follow as before.
    pub(crate) fn rest_as_documents(&mut self) -> io::Result<Option<Manifest>> {
        if self.is_one_per_line || is_json(&self.line) || (self.is_cut() && self.filled_lines > 1) {
            return Ok(None);
        }
        // Blank lines stand in for those that are answered, to keep the numbers.
        let mut head = vec![b'\n'; self.number - 1];
        head.extend_from_slice(&self.line);
        let line_end = head.len();
        self.stream.by_ref().take(MAX_LINE_BYTES as u64).read_to_end(&mut head)?;
        let has_errors =
            |manifest: Manifest| manifest.diagnostics().iter().any(|found| found.severity == Severity::Error);
        self.is_one_per_line = head.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"{") && is_json(line))
            && has_errors(Manifest::read_from(&*head)?);
        if self.is_one_per_line {
            self.read_ahead = Cursor::new(head.split_off(line_end));
            return Ok(None);
        }
        Manifest::read_from(head.as_slice().chain(&mut self.stream)).map(Some)
    }
}
