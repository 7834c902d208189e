//! Writing to the terminal. Results go to standard output, everything else to standard error.

mod printer;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) use printer::{BOLD, ERROR, Escaped, GOOD, MARGIN, Printer, WARNING};

/// Fewer steps than this end before anyone could read a bar.
const MIN_PROGRESS_STEPS: usize = 1000;

/// Writes a result. If the reader has left, as `head` does, the run ends quietly with its own status.
pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    unless_pipe_closed(write(&mut out).and_then(|()| out.flush()))
}

pub(crate) fn unless_pipe_closed(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

pub(crate) fn print_error(error: &anyhow::Error) {
    let mut printer = Printer::stderr();
    printer.headline(ERROR, "error", &format!("{error:#}"));
    // There is nowhere left to report a failure to.
    let _ = printer.finish();
}

pub(crate) fn print_note(note: &str) -> Result<()> {
    let mut printer = Printer::stderr();
    printer.headline(MARGIN, "note", note);
    printer.finish()
}

/// A bar for a long run on a terminal, and nothing otherwise. It clears itself when dropped.
pub(crate) fn progress(what: &'static str, steps: Option<usize>) -> ProgressBar {
    if steps.is_some_and(|steps| steps < MIN_PROGRESS_STEPS) || !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let (bar, template) = match steps {
        Some(steps) => (ProgressBar::new(steps as u64), "{prefix} {wide_bar} {pos}/{len}"),
        None => (ProgressBar::no_length(), "{spinner} {prefix} {msg}: {pos} objects"),
    };
    bar.enable_steady_tick(Duration::from_millis(100));
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_prefix(what).with_finish(ProgressFinish::AndClear)
}

/// "1 object", "2 objects".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Up to `max` items with commas between them, and a count of the rest.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>, max: usize) -> String {
    let all: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match all.split_at_checked(max) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => all.join(", "),
    }
}
