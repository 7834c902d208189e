//! One file for each command.

pub(crate) mod check;
pub(crate) mod explain;
pub(crate) mod export;
pub(crate) mod manifests;
pub(crate) mod mutate;
pub(crate) mod pipeline;
pub(crate) mod place;
pub(crate) mod preview_delete;
mod reference;
pub(crate) mod review;
pub(crate) mod select;
pub(crate) mod serve;
pub(crate) mod snapshot;
pub(crate) mod test;

use anyhow::Result;
use clap::ValueEnum;

use crate::Exit;
use crate::args::{Cli, Command};

pub(crate) fn run(Cli { command, shared }: Cli) -> Result<Exit> {
    match command {
        Command::Check(arguments) => check::run(&arguments, &shared),
        Command::Mutate(arguments) => mutate::run(&arguments, &shared),
        Command::Review(arguments) => review::run(&arguments, &shared),
        Command::Select(arguments) => select::run(&arguments, &shared),
        Command::Place(arguments) => place::run(&arguments, &shared),
        Command::PreviewDelete(arguments) => preview_delete::run(&arguments, &shared),
        Command::Test(arguments) => test::run(&arguments, &shared),
        Command::Explain(arguments) => explain::run(&arguments, &shared),
        Command::Serve(arguments) => serve::run(arguments, &shared),
        Command::Manifests(arguments) => manifests::run(arguments, &shared),
        Command::Snapshot(arguments) => snapshot::run(&arguments, &shared),
        Command::Export(arguments) => export::run(&arguments, &shared),
        Command::Krm(arguments) => pipeline::krm(&arguments, &shared),
        Command::PostRender(strictness) => pipeline::post_render(strictness, &shared),
        Command::Completions { shell } => reference::completions(shell),
        Command::Man { folder } => reference::man(folder.as_deref()),
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ReportFormat {
    Text,
    Json,
}

/// How objects are printed.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum ObjectFormat {
    /// YAML documents
    Yaml,
    /// A v1 List
    Json,
}

impl ObjectFormat {
    fn render(self, objects: impl IntoIterator<Item = impl AsRef<str>>) -> Result<String> {
        match self {
            Self::Yaml => crate::output::json::documents(objects),
            Self::Json => Ok(crate::output::json::list(objects)),
        }
    }

    fn print(self, objects: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Exit> {
        let text = self.render(objects)?;
        crate::output::to_stdout(|out| out.write_all(text.as_bytes()))?;
        Ok(Exit::Done)
    }
}
