//! The `usher` command: arguments, files and printing. Every decision comes from the component.

mod args;
mod commands;
mod embedded;
mod input;
mod judge;
mod live;
mod output;
mod session;
mod suite;

use std::process::ExitCode;

/// How a run ended. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    /// Something was denied, fits nowhere, or failed its test.
    Refused = 1,
    /// The job could not be done.
    Trouble = 2,
}

impl Exit {
    fn unless(refused: bool) -> Self {
        if refused { Self::Refused } else { Self::Done }
    }
}

fn main() -> ExitCode {
    let exit = commands::run(args::Cli::from_command_line()).unwrap_or_else(|error| {
        output::complain(&error);
        Exit::Trouble
    });
    ExitCode::from(exit as u8)
}
