//! Where `libyaml-safer` and kubectl's parser part ways, and how the gap is closed.

use std::io::BufReader;

use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use libyaml_safer::{Error, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};

use crate::encoding::BOM;
use crate::limits;
use crate::problem::{Fault, Problem};
use crate::tree::Layout;

/// Base64 as Go decodes it.
pub(super) const BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// Hides a byte order mark inside a document: libyaml skips it, and kubectl reads it as text.
const BOM_PLACEHOLDER: &str = "\u{fdd0}";

/// Each scalar that has to be masked costs one more pass over the document.
const MAX_RETRIES: usize = 64;

/// What all those passes may read together.
const MAX_RETRIED_BYTES: usize = 1 << 20;

/// The text that libyaml is given. Its offsets are those of the document, less `skipped`.
pub(super) struct Input {
    pub(super) text: String,
    pub(super) skipped: usize,
    hides_bom: bool,
    retries: usize,
}

impl Input {
    pub(super) fn new(document: &str) -> Result<Self, Fault> {
        // libyaml refuses these too, but does not say where.
        if let Some((offset, char)) = document.char_indices().find(|&(_, char)| is_forbidden(char)) {
            return Err(if char == '\0' { Problem::Nul } else { Problem::ControlCharacter(char) }.at(offset));
        }
        let rest = document.strip_prefix(BOM).unwrap_or(document);
        let skipped = document.len() - rest.len();
        let hides_bom = rest.contains(BOM) && !rest.contains(BOM_PLACEHOLDER);
        let mut text = if hides_bom { rest.replace(BOM, BOM_PLACEHOLDER) } else { rest.to_owned() };
        // kubectl ends every line it reads.
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let retries = MAX_RETRIES.min(MAX_RETRIED_BYTES / text.len());
        Ok(Self { text, skipped, hides_bom, retries })
    }

    /// Refuses the text if it would make the parser panic.
    pub(super) fn check_tags(&self) -> Result<(), Fault> {
        let problem = || Problem::Yaml("a tag runs into a comma; put a space after it".into());
        tag_before_comma(&self.text).map_or(Ok(()), |offset| Err(problem().at(offset + self.skipped)))
    }

    /// Undoes in a value what was done to the text.
    pub(super) fn restore(&self, value: String) -> String {
        if self.hides_bom { value.replace(BOM_PLACEHOLDER, BOM) } else { value }
    }

    /// Masks the cause of `error` if kubectl accepts it (`"\'"`, `[a:]`), so that parsing can start over.
    pub(super) fn mask(&mut self, error: &Error) -> bool {
        let at = error.problem_mark().map_or(0, |mark| mark.index as usize);
        if self.retries == 0 {
            return false;
        }
        let Some(rest) = self.text.get(at..) else { return false };
        self.retries -= 1;
        match error.problem() {
            "found unknown escape character" if rest.starts_with("\\'") => {
                let found: Vec<_> = escapes(rest).filter(|&(_, char)| char == '\'').collect();
                for (offset, _) in found {
                    self.text.replace_range(at + offset..at + offset + 2, "__");
                }
            }
            "found unexpected ':'" if rest.starts_with(':') => self.text.replace_range(at..=at, "_"),
            _ => return false,
        }
        true
    }
}

fn is_forbidden(char: char) -> bool {
    (char.is_control() && !matches!(char, '\t' | '\n' | '\r' | '\u{85}')) || matches!(char, '\u{fffe}' | '\u{ffff}')
}

/// The offset and letter of each escape, up to the closing double quote.
fn escapes(inside: &str) -> impl Iterator<Item = (usize, char)> {
    let mut chars = inside.char_indices();
    std::iter::from_fn(move || match chars.find(|&(_, char)| char == '\\' || char == '"')? {
        (offset, '\\') => Some((offset, chars.next()?.1)),
        _ => None,
    })
}

fn events(text: &str) -> Parser<BufReader<&[u8]>> {
    let mut parser = Parser::new();
    parser.set_encoding(libyaml_safer::Encoding::Utf8);
    parser.set_input(BufReader::new(text.as_bytes()));
    parser
}

fn is_value(event: &EventData) -> bool {
    use EventData::{Alias, MappingStart, Scalar, SequenceStart};
    matches!(event, Scalar { .. } | Alias { .. } | MappingStart { .. } | SequenceStart { .. })
}

/// The open brackets, all of which libyaml looks at for every token.
#[derive(Default)]
pub(super) struct Brackets(usize);

impl Brackets {
    /// Follows an event, and says how many values it counts as beyond itself.
    pub(super) fn extra_values(&mut self, event: &EventData) -> usize {
        match event {
            EventData::MappingStart { style: MappingStyle::Flow, .. }
            | EventData::SequenceStart { style: SequenceStyle::Flow, .. } => self.0 += 1,
            // Nothing in block style stands inside brackets.
            EventData::MappingEnd | EventData::SequenceEnd => self.0 = self.0.saturating_sub(1),
            _ => {}
        }
        if is_value(event) { self.0 / limits::BRACKETS_PER_VALUE } else { 0 }
    }
}

/// Finds `[!tag, x]`, on which `libyaml-safer` panics.
///
/// Only a parser knows whether a `!` starts a tag. So each suspect is swapped for `@`, which is harmless inside a
/// scalar or comment but an error at the start of a token.
fn tag_before_comma(text: &str) -> Option<usize> {
    if !text.contains('!') {
        return None;
    }
    let mut probe = String::with_capacity(text.len());
    for word in text.split_inclusive([' ', '\t', '\r', '\n', '\u{85}', '\u{2028}', '\u{2029}']) {
        // A verbatim tag, `!<...>`, may have commas inside.
        let verbatim = word.rfind('!') == Some(0) && word.starts_with("!<") && !word.contains(">,");
        let suspect = if verbatim { 0 } else { word.rfind(',').unwrap_or(0) };
        probe.extend(word[..suspect].chars().map(|char| if char == '!' { '@' } else { char }));
        probe.push_str(&word[suspect..]);
    }
    if probe == text {
        return None;
    }
    let mut parser = events(&probe);
    let (mut depth, mut values, mut brackets) = (0, 0, Brackets::default());
    // Past a limit, the real pass stops too.
    while depth <= limits::NESTING && values <= limits::VALUES {
        match parser.parse().map(|event| event.data) {
            Ok(EventData::StreamEnd) => break,
            Ok(event) => {
                values += brackets.extra_values(&event) + usize::from(is_value(&event));
                match event {
                    EventData::MappingStart { .. } | EventData::SequenceStart { .. } => depth += 1,
                    EventData::MappingEnd | EventData::SequenceEnd => depth -= 1,
                    _ => {}
                }
            }
            Err(error) => {
                let offset = error.problem_mark()?.index as usize;
                return if text.as_bytes().get(offset) == probe.as_bytes().get(offset) { None } else { Some(offset) };
            }
        }
    }
    None
}

/// The value that kubectl gives a scalar which libyaml read as `value` from `source`.
pub(super) fn scalar(mut value: String, style: ScalarStyle, source: &str, layout: Layout) -> Result<String, Problem> {
    if style == ScalarStyle::Plain && layout == Layout::Flow && value.contains('?') {
        return Err(Problem::Yaml("an unquoted `?` is not allowed inside brackets; quote the value".into()));
    }
    if style == ScalarStyle::Plain && source.ends_with(':') && value.ends_with('_') {
        value.replace_range(value.len() - 1.., ":");
    }
    if style != ScalarStyle::DoubleQuoted || !source.contains('\\') {
        return Ok(value);
    }
    let inside = source.split_once('"').map_or("", |(_, inside)| inside);
    let mut corrected = String::from('"');
    let mut copied = 0;
    for (offset, char) in escapes(inside) {
        if char == '/' {
            return Err(Problem::Yaml("kubectl does not know the escape `\\/`; write `/`".into()));
        } else if char == '\'' {
            corrected.push_str(&inside[copied..offset]);
            copied = offset + 1;
        }
    }
    if copied == 0 {
        return Ok(value);
    }
    corrected.push_str(&inside[copied..]);
    let reread = events(&corrected).map_while(Result::ok).find_map(|event| match event.data {
        EventData::Scalar { value, .. } => Some(value),
        _ => None,
    });
    Ok(reread.unwrap_or(value))
}

/// Text as Go's JSON encoder sees it: one U+FFFD for each invalid byte.
pub(super) fn lossy_by_byte(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    text
}
