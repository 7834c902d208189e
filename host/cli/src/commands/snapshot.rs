//! `usher snapshot`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use usher_cluster::Extent;

use crate::args::Shared;
use crate::live::Live;
use crate::output::text::Printer;
use crate::output::{self, Staged, json};
use crate::{Exit, input};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Where to write it; - is standard output
    #[arg(value_name = "FILE", default_value = "-")]
    file: PathBuf,
    /// It is always a v1 List in JSON
    #[arg(short, long, value_name = "FORMAT", value_parser = ["json"])]
    output: Option<String>,
}

pub(crate) fn run(Arguments { file, .. }: &Arguments, shared: &Shared) -> Result<Exit> {
    let mut objects = Vec::new();
    let is_whole = Live::connect(shared)?.read(Extent::Everything, |json| objects.push(json))?;
    let (count, list) = (output::counted(objects.len(), "object"), json::list(objects));
    if input::is_standard_input(file) {
        output::to_stdout(|out| out.write_all(list.as_bytes()))?;
    } else {
        Staged::new(file, list.as_bytes())
            .and_then(Staged::commit)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    let mut printer = Printer::stderr();
    printer.line(format_args!(
        "{count}; {}",
        if is_whole {
            "use the snapshot with --cluster and --complete"
        } else {
            "the snapshot has gaps, so use it without --complete"
        }
    ));
    printer.finish().map(|()| Exit::Done)
}
