//! `usher select`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::exit::Exit;
use crate::input::{self, Problem, Purpose, diagnostics};
use crate::output::ObjectFormat;
use crate::session::{Session, SharedFlags, object_at};
use crate::terminal::{Escaped, Printer};

#[derive(Args)]
pub(crate) struct Arguments {
    /// As for `kubectl -l`, such as 'app in (web,api),tier>2'
    query: String,
    /// Files or folders of manifests; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How to print the objects
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// YAML documents
    Yaml,
    /// A v1 List
    Json,
    /// A line for each, with its file
    Text,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    let session = Session::open(shared)?;
    let inputs = input::read(&arguments.paths, Purpose::Manifests);
    diagnostics::print(&inputs.problems)?;
    let objects: Vec<_> = inputs.objects().collect();
    // Even with no objects, a bad query is an error.
    session.runtime.select(&arguments.query, &[])?;
    let mut matches: Vec<&input::Located<'_>> = Vec::new();
    for chunk in objects.chunks(256) {
        let json: Vec<_> = chunk.iter().map(|object| object.json.clone().into_bytes()).collect();
        for index in session.runtime.select(&arguments.query, &json)? {
            matches.push(object_at(chunk, index)?);
        }
    }
    let json = matches.iter().map(|object| object.as_written());
    match arguments.output {
        Format::Yaml => ObjectFormat::Yaml.print(json)?,
        Format::Json => ObjectFormat::Json.print(json)?,
        Format::Text => {
            let mut printer = Printer::stdout();
            matches.iter().for_each(|object| {
                printer.line(Escaped(format_args!("{}:{}: {object}", object.input.name, object.line)))
            });
            printer.finish()?;
        }
    }
    Ok(inputs.problems.iter().map(Problem::exit).fold(Exit::Done, Exit::max))
}
