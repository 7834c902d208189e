//! What is wrong with a file, apart from any rule.

use std::fmt::Display;
use std::path::Path;

use crate::exit::Exit;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Severity {
    Note,
    Warning,
    /// A warning under `--deny-warnings`.
    Denial,
    Error,
}

/// What a problem is about.
#[derive(Clone, PartialEq)]
pub(crate) enum Topic {
    /// The file itself.
    File,
    /// Objects that another tool builds from the file, in this namespace if it names one. The module has yet to say
    /// how much that weighs.
    Unread { namespace: Option<String> },
    /// The same, as reported under a rule of the module.
    Rule(String),
}

/// Something to say about a file rather than an object.
#[derive(Clone)]
pub(crate) struct Problem {
    pub(crate) severity: Severity,
    pub(crate) topic: Topic,
    pub(crate) file: String,
    pub(crate) line: Option<usize>,
    pub(crate) message: String,
    /// The text of the line.
    pub(crate) excerpt: Option<Box<str>>,
    /// Whether standard error has had it, as happens while a bundle is loaded.
    pub(crate) is_printed: bool,
}

impl Problem {
    pub(crate) fn error(file: impl Display, line: Option<usize>, message: impl Display) -> Self {
        Self {
            severity: Severity::Error,
            topic: Topic::File,
            file: file.to_string(),
            line,
            message: message.to_string(),
            excerpt: None,
            is_printed: false,
        }
    }

    pub(crate) fn warning(file: impl Display, line: Option<usize>, message: impl Display) -> Self {
        Self { severity: Severity::Warning, ..Self::error(file, line, message) }
    }

    pub(crate) fn note(file: impl Display, message: impl Display) -> Self {
        Self { severity: Severity::Note, ..Self::error(file, None, message) }
    }

    pub(super) fn unread(file: impl Display, namespace: Option<String>, message: impl Display) -> Self {
        Self { topic: Topic::Unread { namespace }, ..Self::warning(file, None, message) }
    }

    pub(crate) fn printed(self) -> Self {
        Self { is_printed: true, ..self }
    }

    pub(crate) fn rule(&self) -> Option<&str> {
        if let Topic::Rule(rule) = &self.topic { Some(rule) } else { None }
    }

    pub(super) fn skipped(file: &Path, why: &str) -> Self {
        Self::note(file.display(), format!("skipped, as {why}"))
    }

    pub(crate) fn deny_if_warning(&mut self) {
        if self.severity == Severity::Warning {
            (self.severity, self.is_printed) = (Severity::Denial, false);
        }
    }

    pub(crate) fn exit(&self) -> Exit {
        match self.severity {
            Severity::Note | Severity::Warning => Exit::Done,
            Severity::Denial => Exit::Refused,
            Severity::Error => Exit::Trouble,
        }
    }
}

/// A source line, cut short: a minified file is one line.
pub(super) fn excerpt(line: &str) -> Box<str> {
    line.char_indices()
        .nth(120)
        .map_or_else(|| line.trim_end().into(), |(end, _)| format!("{}...", &line[..end]).into())
}
