//! The `mbf` command. It is a library so that the Python package can hold it too, and is no stable
//! interface: Rust programs use `mbf-learn`.

mod commands;
mod input;
mod interrupt;
mod invocation;
mod journal;
mod oracle;
mod output;
mod plot;
mod replace;
mod report;
mod search;
mod status;
mod words;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

pub use self::input::saved::read_saved;
pub use self::journal::{discard_journal, new_journal};
pub use self::output::file as write_file;
pub use self::report::reading::Reading;

const START: &str = "\
Start with `mbf learn -h`. The commands from dualize to paper are for the study of monotone
Boolean functions.";

/// Finds every minimal cause of a failure, in as few test runs as possible.
#[derive(Parser)]
#[command(name = "mbf", version, after_help = START)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs a command line, of which the first word is the program. It takes over the signals and the
/// standard streams of the process, and may end it.
pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let mut command = Cli::command();
    let matches = command.try_get_matches_from_mut(&arguments).unwrap_or_else(|error| error.exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    invocation::remember(arguments.into_iter().next().unwrap_or_default(), command, matches);
    let status = cli.command.run().unwrap_or_else(|error| {
        output::note(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    });
    interrupt::pass_on_sigint();
    status
}
