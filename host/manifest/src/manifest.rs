//! One file: its objects, its problems, and its text with patches applied.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use crate::encoding::{self, Decoded, Encoding};
use crate::lines::Lines;
use crate::locate::Locator;
use crate::object::Object;
use crate::parse::Syntax;
use crate::problem::{Diagnostic, RewriteError};
use crate::read::{self, Location};
use crate::stream::{self, Received};
use crate::write::{self, PatchedObject};

/// One decoded file. It keeps only the text and each object's JSON, and parses a document again when asked about it.
#[derive(Debug)]
pub struct Manifest {
    text: String,
    encoding: Encoding,
    lines: Lines,
    objects: Vec<Object>,
    /// One for each object.
    places: Vec<Location>,
    diagnostics: Vec<Diagnostic>,
    is_json: bool,
    /// False if reading stopped early, for the reason in `diagnostics`.
    is_whole: bool,
    locator: Mutex<Locator>,
}

impl Manifest {
    /// Reads a file. Problems are in [`diagnostics`](Self::diagnostics), and the readable objects are still listed.
    pub fn read(bytes: Vec<u8>) -> Self {
        Self::new(Received { bytes, stopped: None })
    }

    /// Like [`read`](Self::read), but gives up soon after a document passes the size limit, so that a stream of any
    /// length is safe. The manifest then has that one diagnostic and no objects.
    pub fn read_from(stream: impl Read) -> io::Result<Self> {
        stream::read(stream).map(Self::new)
    }

    fn new(Received { bytes, stopped }: Received) -> Self {
        let Decoded { text, encoding, fault: undecodable } = encoding::decode(bytes);
        let lines = Lines::new(&text);
        let is_whole = stopped.is_none();
        let read::Reading { objects, places, mut faults } =
            if is_whole { read::read(&text, &lines) } else { read::Reading::default() };
        faults.extend(stopped.or(undecodable));
        faults.sort_by_key(|fault| fault.offset);
        let diagnostics = faults.into_iter().map(|fault| lines.diagnostic(&text, fault)).collect();
        let is_json = text.trim_start().starts_with('{') && places.iter().all(|at| at.piece.syntax == Syntax::Json);
        Self { text, encoding, lines, objects, places, diagnostics, is_json, is_whole, locator: Mutex::default() }
    }

    /// The text, without a byte order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The objects in the order of the file, with Lists flattened.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The objects, without the text.
    pub fn into_objects(self) -> Vec<Object> {
        self.objects
    }

    /// Errors and warnings in the order of the file.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The 1-based line of a field of object `index`, by JSON Pointer, or of its nearest existing ancestor.
    ///
    /// A field that comes from an alias is found at the anchor. If there is no such object, the line is 1.
    pub fn line_of(&self, index: usize, pointer: &str) -> usize {
        let Some((object, place)) = self.objects.get(index).zip(self.places.get(index)) else { return 1 };
        if pointer.is_empty() {
            return object.line;
        }
        let offset = self.locator.lock().unwrap_or_else(PoisonError::into_inner).offset(&self.text, place, pointer);
        offset.map_or(object.line, |offset| self.lines.number(&self.text, offset))
    }

    /// The text of a 1-based line, without its line end.
    pub fn line_text(&self, line: usize) -> Option<&str> {
        self.lines.text(&self.text, line)
    }

    /// The file with JSON Patches applied to objects by index, changing no more text than they need.
    ///
    /// Several patches for one object apply in order. Without patches the bytes are those that were read.
    pub fn rewrite(&self, patches: &[(usize, &str)]) -> Result<Rewritten, RewriteError> {
        if !self.is_whole
            && let Some(stopped) = self.diagnostics.first()
        {
            return Err(RewriteError::Unreadable(stopped.problem.clone()));
        }
        let mut targets = BTreeMap::new();
        for &(index, patch) in patches {
            let found = self.objects.get(index).zip(self.places.get(index));
            let (object, place) = found.ok_or(RewriteError::NoSuchObject(index))?;
            targets
                .entry(index)
                .or_insert_with(|| PatchedObject { object, place, patches: Vec::new() })
                .patches
                .push(patch);
        }
        let targets: Vec<_> = targets.into_values().collect();
        let by_piece: Vec<_> = targets
            .chunk_by(|left, right| left.place.piece.range == right.place.piece.range)
            .map(|targets| (&targets[0].place.piece, targets))
            .collect();
        let newline = write::newline_of(&self.text).unwrap_or("\n");
        let rewritten = read::map_parts(&by_piece, self.text.len(), |(piece, targets)| {
            write::rewrite(&self.text[piece.range.clone()], piece.syntax, targets, newline)
        });

        let mut text = String::with_capacity(self.text.len());
        let mut copied = 0;
        for ((piece, _), new) in by_piece.iter().zip(rewritten) {
            text.push_str(&self.text[copied..piece.range.start]);
            text.push_str(&new?);
            copied = piece.range.end;
        }
        text.push_str(&self.text[copied..]);
        // An edit can turn flow YAML into valid JSON, after which kubectl cuts the file differently.
        let may_become_json = !self.is_json && text.trim_start().starts_with('{');
        if may_become_json
            && !patches.is_empty()
            && read::read(&text, &Lines::new(&text)).objects.len() != self.objects.len()
        {
            return Err(RewriteError::Unfaithful);
        }
        Ok(Rewritten { text, encoding: self.encoding.clone(), is_json: self.is_json })
    }
}

/// A file after [`Manifest::rewrite`].
#[derive(Clone, Debug)]
pub struct Rewritten {
    text: String,
    encoding: Encoding,
    is_json: bool,
}

impl Rewritten {
    /// The text, without a byte order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes, in the file's encoding and with its byte order mark.
    pub fn into_bytes(self) -> Vec<u8> {
        self.encoding.encode(&self.text)
    }

    /// Whether the file is a stream of JSON objects rather than YAML.
    pub fn is_json(&self) -> bool {
        self.is_json
    }
}
