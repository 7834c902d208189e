//! Printing. Results go to standard output, everything else to standard error.

pub(crate) mod cascade;
pub(crate) mod ci;
pub(crate) mod json;
pub(crate) mod placement;
mod staged;
pub(crate) mod text;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) use staged::Staged;

/// Fewer steps than this end before anyone could read a bar.
const LONG_RUN: usize = 1000;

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

pub(crate) fn complain(error: &anyhow::Error) {
    let mut printer = text::Printer::stderr();
    printer.headline(text::ERROR, "error", &format!("{error:#}"));
    // There is nowhere left to report a failure to.
    let _ = printer.finish();
}

pub(crate) fn paths(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| crate::input::name_of(path)).collect::<Vec<_>>().join(", ")
}

/// A bar for a long run on a terminal, and nothing otherwise. It clears itself when dropped.
pub(crate) fn progress(what: &'static str, steps: Option<usize>) -> ProgressBar {
    if steps.is_some_and(|steps| steps < LONG_RUN) || !io::stderr().is_terminal() {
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

/// Up to `most` items with commas between them, and a count of the rest.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let all: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match all.split_at_checked(most) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => all.join(", "),
    }
}
