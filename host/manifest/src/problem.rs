//! What can be wrong with a manifest or a patch.

use crate::limits;

/// Whether a file can be used in spite of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// kubectl refuses the file, or silently loses a whole object.
    Error,
    /// kubectl reads the file, but perhaps not as it was meant.
    Warning,
}

/// A problem and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct Diagnostic {
    /// Whether the file can still be used.
    pub severity: Severity,
    /// The 1-based line.
    pub line: usize,
    /// The cause.
    pub problem: Problem,
}

/// The cause of a [`Diagnostic`]. Text from the file is shortened and escaped in the message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The document is a sequence or a scalar.
    #[error("the document is {0}, not a Kubernetes object; write each object as a mapping, with `---` between them")]
    NotAMapping(&'static str),
    /// The document has no `kind`.
    #[error("the document has no `kind`; add one (keys are case-sensitive)")]
    MissingKind,
    /// A `kind` with a character that no kind has.
    #[error("no cluster has the kind {0:?}; write it in ASCII letters and digits, without spaces or punctuation")]
    ImpossibleKind(String),
    /// An unquoted `{{ }}` breaks the YAML.
    #[error("`{{{{ }}}}` looks like an unrendered template; render it first (`helm template`), or quote the value")]
    Template,
    /// Bytes that are not text in the file's encoding were replaced.
    #[error("the text is not valid {0}, so kubectl reads U+FFFD here; save the file as UTF-8")]
    ReplacedBytes(&'static str),
    /// A UTF-8 byte order mark is followed by something else than UTF-8.
    #[error("the file is marked as UTF-8 but is not; save it as UTF-8")]
    InvalidUtf8,
    /// A NUL character.
    #[error("NUL characters are not allowed; if this is UTF-16 without a byte order mark, save it as UTF-8")]
    Nul,
    /// A character that YAML forbids.
    #[error("the control character {0:?} is not allowed; remove it, or escape it inside double quotes")]
    ControlCharacter(char),
    /// A carriage return without a line feed.
    #[error("a line ends in a bare CR, after which kubectl does not see `---`; save the file with LF or CRLF")]
    BareCarriageReturn,
    /// A tab where YAML wants spaces.
    #[error("a tab is used as indentation; use spaces")]
    Tab,
    /// Something follows `---` on its line.
    #[error("only a comment may follow `---`; write exactly three dashes and start the document on the next line")]
    Separator,
    /// A `%YAML` or `%TAG` line.
    #[error("kubectl does not accept `%` directives; remove the line")]
    Directive,
    /// Any other YAML syntax error.
    #[error("invalid YAML: {0}")]
    Yaml(String),
    /// A JSON syntax error.
    #[error("invalid JSON: {0}")]
    Json(String),
    /// An alias without a finished anchor before it.
    #[error("no anchor {0:?} is defined above (anchors do not cross `---`); define it, or quote the value")]
    UnknownAnchor(String),
    /// A key that JSON cannot hold.
    #[error("{0} cannot be a key; quote it")]
    InvalidKey(&'static str),
    /// `<<` with something else than mappings.
    #[error("`<<` can only merge mappings; give it a mapping or a list of mappings")]
    InvalidMerge,
    /// Infinity or NaN.
    #[error("{0:?} is a number that JSON cannot hold; quote it")]
    NotFinite(String),
    /// A value that is not of the type its tag says.
    #[error("the value is not a valid `!!{0}`; correct it or remove the tag")]
    WrongTag(String),
    /// Something follows the end of the document.
    #[error("kubectl silently ignores everything from here to the next `---`; put a `---` line before it")]
    IgnoredContent,
    /// Two objects run into each other.
    #[error("a second object starts here; put `---` before it, or `- ` inside a List")]
    ForgottenSeparator,
    /// A key is given twice.
    #[error("the key {0:?} is given twice, and kubectl keeps only this last value; remove one of them")]
    DuplicateKey(String),
    /// A merge replaces a key above it.
    #[error("the `<<` below overwrites the key {0:?}; move the key below the `<<`")]
    OverwrittenByMerge(String),
    /// A field that kubectl itself decodes has the wrong type.
    #[error("{field:?} must be {expected}, but is {found}; {advice}")]
    WrongType {
        /// The dotted path of the field.
        field: String,
        /// What the field takes.
        expected: &'static str,
        /// What was written.
        found: &'static str,
        /// What to do about it.
        advice: &'static str,
    },
    /// `items` on an object that is not a List.
    #[error(
        "`items` makes kubectl read this {0:?} as a list and drop the object itself; remove or indent `items`, or \
         write `kind: List`"
    )]
    ItemsOnObject(String),
    /// A List has `items` twice.
    #[error("`items` is given again, and kubectl silently drops the objects here; put them all into one list")]
    ReplacedItems,
    /// An alias that is not for its own item, in a List too large to be parsed whole.
    #[error("a List this large is read item by item, so an item cannot use another's anchor; spell the alias out")]
    SharedAnchor,
    /// A List in a List.
    #[error("a List cannot contain a List; move its items into the outer one")]
    NestedList,
    /// An item of a List is not an object with a `kind`.
    #[error("this item of the List has no `kind`; give it `apiVersion` and `kind`")]
    ItemWithoutKind,
    /// Several documents where one is wanted.
    #[error("a second document starts here, but only one is expected; move it to a file of its own")]
    SeveralDocuments,
    /// See [`limits::DOCUMENT_BYTES`].
    #[error("the document is larger than the limit of {} MiB; split it", limits::DOCUMENT_BYTES >> 20)]
    TooLarge,
    /// A document ran so far past [`limits::DOCUMENT_BYTES`] that the file was given up.
    #[error(
        "the document is larger than the limit of {} MiB, so none of the file is read; split it",
        limits::DOCUMENT_BYTES >> 20
    )]
    Overrun,
    /// See [`limits::VALUES`].
    #[error("the document has more than the limit of {} keys and values, counting aliases; split it", limits::VALUES)]
    TooManyValues,
    /// See [`limits::ANCHORS`].
    #[error("the document has more than the limit of {} anchors; split it", limits::ANCHORS)]
    TooManyAnchors,
    /// See [`limits::NESTING`].
    #[error("the nesting is deeper than the limit of {} levels; flatten it", limits::NESTING)]
    TooDeep,
    /// See [`limits::ALIAS_BYTES`].
    #[error("aliases expand to more than the limit of {} MiB; use fewer or smaller ones", limits::ALIAS_BYTES >> 20)]
    TooManyAliases,
}

impl Problem {
    pub(crate) fn severity(&self) -> Severity {
        match self {
            Self::ImpossibleKind(_)
            | Self::ReplacedBytes(_)
            | Self::BareCarriageReturn
            | Self::DuplicateKey(_)
            | Self::OverwrittenByMerge(_) => Severity::Warning,
            _ => Severity::Error,
        }
    }

    pub(crate) fn is_about_size(&self) -> bool {
        matches!(self, Self::TooLarge | Self::TooManyValues)
    }

    pub(crate) fn at(self, offset: usize) -> Fault {
        Fault { offset, problem: Box::new(self) }
    }
}

/// A problem at a byte offset. Boxed, so that the parsers' results stay small.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    pub(crate) offset: usize,
    pub(crate) problem: Box<Problem>,
}

impl Fault {
    pub(crate) fn shifted(self, by: usize) -> Self {
        Self { offset: self.offset + by, ..self }
    }
}

/// Why a patch could not be applied.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RewriteError {
    /// The index is past the last object.
    #[error("there is no object {0} in the file")]
    NoSuchObject(usize),
    /// See [`limits::PATCH_BYTES`].
    #[error("the patch is larger than the limit of {} MiB", limits::PATCH_BYTES >> 20)]
    PatchTooLarge,
    /// The patch is not a list of `add`, `replace` and `remove` operations.
    #[error("the patch is malformed: {0}")]
    MalformedPatch(String),
    /// An operation's path does not lead to a place where it applies.
    #[error("the patch does not fit the object: nothing is at {0:?}")]
    NoSuchPath(String),
    /// The text to be patched cannot be read.
    #[error("the object cannot be read: {0}")]
    Unreadable(Problem),
    /// The patched object is one that kubectl, or a limit, refuses.
    #[error("the patched object could not be read again: {0}")]
    InvalidResult(Problem),
    /// No text was found that reads back as the patched object.
    #[error("the patched object cannot be written so that it reads back the same")]
    Unfaithful,
}

/// The start of a text from the file, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 120;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
