//! Findings for people, in the manner of a compiler.

use std::fmt::{self, Display, Write as _};
use std::io::Write;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use usher_runtime::{Exempted, Finding};

use super::counted;
use crate::input::{Gravity, LIVE_CLUSTER, Located, Problem};
use crate::judge::{Judged, Judgement};

pub(crate) const ERROR: Style = AnsiColor::Red.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const MARGIN: Style = AnsiColor::Blue.on_default().bold();
pub(crate) const BOLD: Style = Style::new().bold();

/// Text from a file or a cluster, with whatever could steer a terminal or start a line spelt out.
pub(crate) struct Inert<T>(pub(crate) T);

impl<T: Display> Display for Inert<T> {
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

/// A source line, cut short: a minified file is one line.
pub(crate) fn excerpt(line: &str) -> String {
    line.char_indices().nth(120).map_or_else(|| line.trim_end().into(), |(end, _)| format!("{}...", &line[..end]))
}

/// Collects styled text for one stream. Colour reaches a terminal only.
pub(crate) struct Printer {
    text: String,
    to_stdout: bool,
}

impl Printer {
    pub(crate) fn stdout() -> Self {
        Self { text: String::new(), to_stdout: true }
    }

    pub(crate) fn stderr() -> Self {
        Self { text: String::new(), to_stdout: false }
    }

    /// Adds a line as it is: outside text in it must be [`Inert`].
    pub(crate) fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.text, "{line}");
    }

    pub(crate) fn finish(self) -> Result<()> {
        let text = self.text.as_bytes();
        super::unless_pipe_closed(match self.to_stdout {
            _ if text.is_empty() => Ok(()),
            true => anstream::stdout().lock().write_all(text),
            false => anstream::stderr().lock().write_all(text),
        })
    }

    pub(crate) fn into_plain_text(self) -> String {
        anstream::adapter::strip_str(&self.text).to_string()
    }

    pub(crate) fn headline(&mut self, style: Style, label: impl Display, message: &str) {
        self.line(format_args!("{style}{}{style:#}{BOLD}: {}{BOLD:#}", Inert(label), Inert(message)));
    }

    fn place(&mut self, place: impl Display, line: Option<usize>, source: Option<&str>, help: Option<&str>) {
        let width = line.map_or(1, |line| line.to_string().len());
        self.line(format_args!("{:width$}{MARGIN}-->{MARGIN:#} {}", "", Inert(place)));
        if let (Some(line), Some(source)) = (line, source) {
            self.line(format_args!("{MARGIN}{line} |{MARGIN:#} {}", Inert(source)));
        }
        if let Some(help) = help {
            self.line(format_args!("{:width$} {MARGIN}={MARGIN:#} {}", "", Inert(help)));
        }
        self.line("");
    }

    pub(crate) fn problems(&mut self, problems: &[Problem]) {
        for Problem { gravity, file, line, message, excerpt } in problems {
            let (style, label) = match gravity {
                Gravity::Note => (MARGIN, "note"),
                Gravity::Warning => (WARNING, "warning"),
                Gravity::Denial => (ERROR, "denied"),
                Gravity::Error => (ERROR, "error"),
            };
            match line {
                None => self.line(format_args!("{style}{label}{style:#}: {}: {}", Inert(file), Inert(message))),
                Some(number) => {
                    self.headline(style, label, message);
                    self.place(format_args!("{file}:{number}"), *line, excerpt.as_deref(), None);
                }
            }
        }
    }

    pub(crate) fn finding(&mut self, object: &Located<'_>, finding: &Finding) {
        let (style, label) = if finding.denies() { (ERROR, "denied") } else { (WARNING, "warning") };
        self.annotated(style, label, object, finding, &format!("help: {}", finding.help));
    }

    fn annotated(&mut self, style: Style, label: &str, object: &Located<'_>, finding: &Finding, footer: &str) {
        self.headline(style, format_args!("{label}[{}]", finding.rule), &finding.message);
        let field = if finding.path.is_empty() { String::new() } else { format!(", {}", finding.path) };
        // A live cluster has no lines to show.
        if object.input.name == LIVE_CLUSTER {
            return self.place(format_args!("{object}{field}"), None, None, Some(footer));
        }
        let (file, line) = (&object.input.name, object.line_of(&finding.pointer));
        let source = object.input.manifest.line_text(line).map(excerpt);
        self.place(format_args!("{file}:{line}: {object}{field}"), Some(line), source.as_deref(), Some(footer));
    }

    pub(crate) fn findings(&mut self, judgement: &Judgement<'_>) {
        judgement.findings().for_each(|(object, finding)| self.finding(object, finding));
    }

    /// What `-v` adds.
    pub(crate) fn explanations(&mut self, judgement: &Judgement<'_>) {
        for Judged { object, verdict } in &judgement.objects {
            for note in &verdict.notes {
                self.line(format_args!(
                    "{MARGIN}note{MARGIN:#}: {}",
                    Inert(format_args!("{}:{}: {object}: {note}", object.input.name, object.line))
                ));
            }
            for Exempted { finding, reason } in &verdict.exempted {
                self.annotated(MARGIN, "exempted", object, finding, &format!("reason: {reason}"));
            }
        }
    }

    pub(crate) fn summary(&mut self, judgement: &Judgement<'_>) {
        let denied = judgement.objects.iter().filter(|judged| !judged.verdict.allowed).count();
        let problems = |gravity| judgement.problems.iter().filter(|problem| problem.gravity == gravity).count();
        let warnings =
            judgement.findings().filter(|(_, finding)| !finding.denies()).count() + problems(Gravity::Warning);
        let errors = match problems(Gravity::Error) {
            0 => String::new(),
            errors => format!(", {}", counted(errors, "error")),
        };
        let style = if judgement.exit() == crate::Exit::Done { GOOD } else { ERROR };
        let checked = counted(judgement.objects.len(), "object");
        self.line(format_args!(
            "{style}{checked} checked: {denied} denied, {}{errors}{style:#}",
            counted(warnings, "warning")
        ));
    }

    /// A unified diff. Its lines are the files' own, so that `patch` can apply it.
    pub(crate) fn diff(&mut self, names: [&str; 2], before: &str, after: &str) {
        let [old_name, new_name] = names.map(|name| Inert(name).to_string());
        let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(5)).diff_lines(before, after);
        for line in diff.unified_diff().header(&old_name, &new_name).to_string().split_terminator('\n') {
            let style = match line.as_bytes().first() {
                Some(b'+') => AnsiColor::Green.on_default(),
                Some(b'-') => AnsiColor::Red.on_default(),
                Some(b'@') => AnsiColor::Cyan.on_default(),
                _ => Style::new(),
            };
            let (line, end) = line.strip_suffix('\r').map_or((line, ""), |line| (line, "\r"));
            self.line(format_args!("{style}{}{style:#}{end}", Inert(line)));
        }
    }
}
