//! The `usher` command: arguments, files and printing. Every decision comes from the component.
//!
//! The layers, from the bottom to the top. Each imports only from those before it, and no command imports another.
//!
//! | Layer | Job |
//! |---|---|
//! | `embedded` | The module that is built into the binary |
//! | `exit` | The exit status |
//! | `terminal` | Writing to standard output and standard error: colour, escaping, progress |
//! | `input` | From paths to objects that know their file and line, and messages that point there |
//! | `session` | The module with the bundle and the cluster loaded, and its verdicts on manifests |
//! | `output` | Results in each format, and rewritten files |
//! | `suite` | Reading and running the suites of `usher test` |
//! | `commands` | The command line, with one file for each command |

mod commands;
mod embedded;
mod exit;
mod input;
mod output;
mod session;
mod suite;
mod terminal;

use std::process::ExitCode;

use exit::Exit;

fn main() -> ExitCode {
    let exit = commands::run(commands::Cli::from_command_line()).unwrap_or_else(|error| {
        terminal::print_error(&error);
        Exit::Trouble
    });
    ExitCode::from(exit as u8)
}
