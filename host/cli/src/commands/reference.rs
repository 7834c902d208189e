//! `usher completions` and `usher man`, both made from the definitions of the flags.

use std::path::Path;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use crate::args::Cli;
use crate::{Exit, output};

pub(crate) fn completions(shell: Shell) -> Result<Exit> {
    // The generator panics if its writer fails, as a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "usher", &mut script);
    output::to_stdout(|out| out.write_all(&script)).map(|()| Exit::Done)
}

pub(crate) fn man(folder: Option<&Path>) -> Result<Exit> {
    match folder {
        None => output::to_stdout(|out| clap_mangen::Man::new(Cli::command()).render(out))?,
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
    }
    Ok(Exit::Done)
}
