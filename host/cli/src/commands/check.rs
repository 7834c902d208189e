//! `usher check`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::Exit;
use crate::args::Shared;
use crate::input::{self, Purpose};
use crate::judge::{Keep, Strictness, judge};
use crate::output::json;
use crate::output::text::Printer;
use crate::session::Session;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files or folders of manifests; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    strictness: Strictness,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub(crate) fn run(arguments: &Arguments, shared: &Shared) -> Result<Exit> {
    let session = Session::open(shared)?;
    let inputs = input::read(&arguments.paths, Purpose::Manifests);
    let mut judgement = judge(&session, &inputs, arguments.strictness, Keep::Findings)?;
    judgement.require_objects(&arguments.paths);
    let mut aside = Printer::stderr();
    aside.problems(&judgement.problems);
    if shared.verbose {
        aside.explanations(&judgement);
    }
    aside.finish()?;
    match arguments.output {
        Format::Text => {
            let mut printer = Printer::stdout();
            printer.findings(&judgement);
            printer.summary(&judgement);
            printer.finish()?;
        }
        Format::Json => json::print(&json::judgement(&judgement))?,
    }
    Ok(judgement.exit())
}
