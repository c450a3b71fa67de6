//! One module for each subcommand.

mod learn;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Find every minimal set of variables that makes a command fail
    Learn(Box<learn::Args>),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Learn(args) => learn::run(*args),
        }
    }
}
