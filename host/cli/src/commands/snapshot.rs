//! `usher snapshot`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use crate::exit::Exit;
use crate::input;
use crate::output::AtomicWrite;
use crate::session::live::{Extent, Live, Snapshot};
use crate::session::{self, LIMITS, SharedFlags};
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
    let runtime = session::runtime(shared, LIMITS)?;
    let Snapshot { objects, is_complete } = Live::connect(shared, &runtime)?.read(&runtime, Extent::Everything)?;
    let (count, list) = (terminal::counted(objects.len(), "object"), input::json_list(objects));
    if input::is_standard_input(file) {
        terminal::to_stdout(|out| out.write_all(list.as_bytes()))?;
    } else {
        AtomicWrite::prepare(file, list.as_bytes())
            .and_then(AtomicWrite::commit)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    let mut printer = Printer::stderr();
    printer.line(format_args!(
        "{count}; {}",
        if is_complete {
            "use the snapshot with --cluster and --complete"
        } else {
            "the snapshot has gaps, so use it without --complete"
        }
    ));
    printer.finish().map(|()| Exit::Done)
}
