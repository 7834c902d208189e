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

pub(crate) fn markdown(cli: &Command) -> Result<Exit> {
    let mut page = format!(
        "# Commands\n\n{}\n\n## Flags of every command\n{}",
        cli.get_after_help().unwrap_or_default(),
        flags(cli)
    );
    for command in cli.get_subcommands() {
        page += &format!(
            "\n## usher {}\n\n{}.\n{}",
            command.get_name(),
            command.get_about().unwrap_or_default(),
            flags(command)
        );
    }
    terminal::to_stdout(|out| out.write_all(page.as_bytes())).map(|()| Exit::Done)
}

fn flags(command: &Command) -> String {
    let row = |argument: &clap::Arg| {
        let takes_value = argument.get_action().takes_values() && !argument.is_require_equals_set();
        let value = argument.get_value_names().and_then(<[_]>::first).filter(|_| takes_value).map(ToString::to_string);
        let names = [
            argument.get_short().map(|short| format!("-{short},")),
            argument.get_long().map(|long| format!("--{long}")),
            value,
        ];
        let mut help = argument.get_help().unwrap_or_default().to_string();
        let choices: Vec<_> =
            argument.get_possible_values().iter().map(|choice| format!("`{}`", choice.get_name())).collect();
        if takes_value && !choices.is_empty() {
            help += &format!(" (one of {})", choices.join(", "));
        }
        help.extend(
            argument
                .get_default_values()
                .first()
                .filter(|_| takes_value)
                .map(|value| format!(" [default: `{}`]", value.display())),
        );
        format!(
            "| `{}` | {} |\n",
            names.into_iter().flatten().collect::<Vec<_>>().join(" ").replace('|', "\\|"),
            help.replace('|', "\\|")
        )
    };
    match command.get_arguments().map(row).collect::<String>() {
        none if none.is_empty() => none,
        rows => format!("\n| argument | meaning |\n| --- | --- |\n{rows}"),
    }
}
