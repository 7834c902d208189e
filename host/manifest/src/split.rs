//! Cuts a file into documents as kubectl does, before any of them is parsed.

use std::ops::Range;

use memchr::memmem;

use crate::lines::next_line;
use crate::parse::{Syntax, json};
use crate::problem::{Fault, Problem};

/// kubectl looks this far for the `{` that makes a file JSON.
const SNIFFED_BYTES: usize = 4096;

/// A stretch of the file that parses on its own.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) range: Range<usize>,
    pub(crate) syntax: Syntax,
}

/// The documents of a file.
#[derive(Default)]
pub(crate) struct Split {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) faults: Vec<Fault>,
    /// The piece that looks like JSON but is tried as YAML, and what was wrong with it as JSON.
    broken_json: Option<(usize, Fault)>,
}

impl Split {
    pub(crate) fn new(text: &str) -> Self {
        let mut split = Self::default();
        let content = text.trim_start();
        if content.starts_with('{') && text.len() - content.len() < SNIFFED_BYTES {
            split.json(text);
        } else {
            split.yaml(text, 0);
        }
        split
    }

    /// The better explanation of why piece `index` did not parse.
    pub(crate) fn explain(&self, index: usize, fault: Fault) -> Fault {
        let may_be_json = matches!(*fault.problem, Problem::Yaml(_)) || fault.problem.is_about_size();
        match &self.broken_json {
            Some((piece, as_json)) if *piece == index && may_be_json => as_json.clone(),
            _ => fault,
        }
    }

    /// Where the document starts that more text would continue.
    pub(crate) fn start_of_unfinished(&self, text: &str) -> usize {
        match self.pieces.last() {
            Some(Piece { range, syntax: Syntax::Yaml }) if range.end == text.len() => range.start,
            last => last.map_or(0, |piece| piece.range.end),
        }
    }

    /// What is wrong with the last document, if it is meant as JSON.
    pub(crate) fn json_fault(&self) -> Option<&Fault> {
        let tried_as_yaml = self.broken_json.iter().filter(|(piece, _)| piece + 1 == self.pieces.len());
        let mut faults = self.faults.iter().chain(tried_as_yaml.map(|(_, fault)| fault));
        faults.find(|fault| matches!(*fault.problem, Problem::Json(_)))
    }

    fn json(&mut self, text: &str) {
        for value in json::values(text) {
            match value {
                Ok(range) => self.pieces.push(Piece { range, syntax: Syntax::Json }),
                Err(fault) if self.pieces.len() > 1 => return self.faults.push(fault),
                Err(fault) => return self.fall_back(text, fault),
            }
        }
    }

    /// Reads on as YAML, from the line after the last JSON value.
    fn fall_back(&mut self, text: &str, fault: Fault) {
        let end = self.pieces.last().map_or(0, |piece| piece.range.end);
        let content = text[end..].trim_start();
        if content.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"')) {
            self.broken_json = Some((self.pieces.len(), fault));
        }
        self.yaml(text, next_line(text, end).min(text.len() - content.len()));
    }

    fn yaml(&mut self, text: &str, mut start: usize) {
        let from = start;
        let later = memmem::find_iter(&text.as_bytes()[from..], "\n---").map(|newline| from + newline + 1);
        let first = if text[from..].starts_with("---") { Some(from) } else { None };
        for separator in first.into_iter().chain(later) {
            let next = next_line(text, separator);
            let rest = text[separator + 3..next].trim();
            if !rest.is_empty() && !rest.starts_with('#') {
                self.faults.push(Problem::Separator.at(separator));
            } else if separator == start {
                // With nothing before it, kubectl leaves the line in the document.
                continue;
            }
            self.push_yaml(start..separator);
            start = next;
        }
        self.push_yaml(start..text.len());
    }

    fn push_yaml(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.pieces.push(Piece { range, syntax: Syntax::Yaml });
        }
    }
}
