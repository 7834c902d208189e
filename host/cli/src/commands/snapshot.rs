//! `usher snapshot`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use crate::exit::Exit;
use crate::input;
use crate::output::AtomicWrite;
use crate::session::live::{Live, Snapshot};
use crate::session::{self, LIMITS, SharedFlags, unread};
use crate::terminal::{self, Printer};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Where to write it; - is standard output
    #[arg(value_name = "FILE", default_value = "-")]
    file: PathBuf,
    /// It is always a v1 List in JSON
    #[arg(short, long, value_name = "FORMAT", value_parser = ["json"])]
    output: Option<String>,
}

pub(crate) fn run(Arguments { file, .. }: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    let mut session = session::Session::new(session::runtime(shared, LIMITS)?, shared);
    // A Policy can name more kinds with pod templates.
    session.load_flags(shared)?;
    let runtime = session.runtime;
    let Snapshot { objects, gaps } =
        Live::connect(shared, &runtime)?.read(&runtime, usher_runtime::requirements::Purpose::Snapshot)?;
    // The first is the ClusterInfo.
    let (count, list) = (terminal::counted(objects.len().saturating_sub(1), "object"), input::json_list(objects));
    if input::is_standard_input(file) {
        terminal::to_stdout(|out| out.write_all(list.as_bytes()))?;
    } else {
        AtomicWrite::prepare(file, list.as_bytes())
            .and_then(AtomicWrite::commit)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    let mut printer = Printer::stderr();
    unread::warn_of_gaps(&mut printer, &gaps, shared.verbose);
    let caveat = if gaps.is_empty() { "" } else { "; the snapshot has gaps, and marks them as unknown" };
    printer.line(format_args!("{count}{caveat}; use it with --cluster and --complete"));
    printer.finish().map(|()| Exit::Done)
}
