//! Styled text, and the escaping of text that comes from outside.

use std::fmt::{self, Display, Write as _};
use std::io::Write;

use anstyle::{AnsiColor, Style};
use anyhow::Result;

pub(crate) const ERROR: Style = AnsiColor::Red.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const MARGIN: Style = AnsiColor::Blue.on_default().bold();
pub(crate) const BOLD: Style = Style::new().bold();

/// Text from a file or a cluster, with whatever could steer a terminal or start a line spelt out.
pub(crate) struct Escaped<T>(pub(crate) T);

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for character in self.0.to_string().chars() {
            let reorders = matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
            match character {
                '\t' => formatter.write_char(character)?,
                _ if character.is_control() || reorders => write!(formatter, "{}", character.escape_default())?,
                _ => formatter.write_char(character)?,
            }
        }
        Ok(())
    }
}

enum Stream {
    Stdout,
    Stderr,
}

/// Collects styled text for one stream. Colour reaches a terminal only.
pub(crate) struct Printer {
    text: String,
    stream: Stream,
}

impl Printer {
    pub(crate) fn stdout() -> Self {
        Self { text: String::new(), stream: Stream::Stdout }
    }

    pub(crate) fn stderr() -> Self {
        Self { text: String::new(), stream: Stream::Stderr }
    }

    /// Adds a line as it is: outside text in it must be [`Escaped`].
    pub(crate) fn line(&mut self, line: impl Display) {
        self.text.push_str(&line.to_string());
        self.text.push('\n');
    }

    pub(crate) fn finish(self) -> Result<()> {
        let text = self.text.as_bytes();
        super::unless_pipe_closed(match self.stream {
            _ if text.is_empty() => Ok(()),
            Stream::Stdout => anstream::stdout().lock().write_all(text),
            Stream::Stderr => anstream::stderr().lock().write_all(text),
        })
    }

    pub(crate) fn into_plain_text(self) -> String {
        anstream::adapter::strip_str(&self.text).to_string()
    }

    pub(crate) fn headline(&mut self, style: Style, label: impl Display, message: &str) {
        self.line(format_args!("{style}{}{style:#}{BOLD}: {}{BOLD:#}", Escaped(label), Escaped(message)));
    }
}
