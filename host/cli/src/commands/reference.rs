//! `usher completions` and `usher man`, both made from the definitions of the flags.

use std::path::Path;

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;

use crate::exit::Exit;
use crate::terminal;

pub(crate) fn completions(mut cli: Command, shell: Shell) -> Result<Exit> {
    // The generator panics if its writer fails, as a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut cli, "usher", &mut script);
    terminal::to_stdout(|out| out.write_all(&script)).map(|()| Exit::Done)
}

pub(crate) fn man(cli: Command, folder: Option<&Path>) -> Result<Exit> {
    match folder {
        None => terminal::to_stdout(|out| clap_mangen::Man::new(cli).render(out))?,
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(cli, folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
    }
    Ok(Exit::Done)
}
