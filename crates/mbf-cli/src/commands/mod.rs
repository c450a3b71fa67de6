//! One module for each subcommand.

mod ask;
mod completions;
mod diagram;
mod eval;
mod learn;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Find every minimal set of variables that makes a command fail
    Learn(Box<learn::Args>),
    /// Find the rules behind a person's yes-or-no judgements
    Ask(Box<ask::Args>),
    /// Answer for new cases from a saved result
    Eval(eval::Args),
    /// Draw a small saved result as a Hasse diagram, in DOT
    Diagram(diagram::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Learn(args) => learn::run(*args),
            Self::Ask(args) => ask::run(*args),
            Self::Eval(args) => eval::run(args),
            Self::Diagram(args) => diagram::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
