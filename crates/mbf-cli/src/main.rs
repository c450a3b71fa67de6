//! The `mbf` command.

mod commands;
mod input;
mod interrupt;
mod journal;
mod oracle;
mod output;
mod plot;
mod report;
mod search;
mod terms;
mod words;

use std::process::ExitCode;

use clap::Parser;

/// Finds every minimal cause of a failure, in as few test runs as possible.
#[derive(Parser)]
#[command(name = "mbf", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        output::note(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    })
}
