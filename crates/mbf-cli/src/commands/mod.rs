//! One module for each subcommand.

mod ask;
mod check;
mod compare;
mod completions;
mod count;
mod diagram;
mod dualize;
mod eval;
mod explain;
mod learn;
mod optimal;
mod paper;
mod sample;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Find every minimal set of variables that makes a command fail
    #[command(long_about = learn::ABOUT)]
    Learn(Box<learn::Args>),
    /// Find the rules behind a person's yes-or-no judgements
    Ask(Box<ask::Args>),
    /// Test whether a command still behaves as a saved result says
    Check(Box<check::Args>),
    /// Show a saved result as a short formula, rank its variables and find the smallest fix
    Explain(explain::Args),
    /// Predict the outcome of new cases from a saved result
    Eval(eval::Args),
    /// Draw every point of a small saved result, for Graphviz
    Diagram(diagram::Args),
    /// List or count the minimal sets that share an element with every set in a file
    Dualize(dualize::Args),
    /// Generate random monotone functions, by default all equally likely
    Sample(sample::Args),
    /// Count the monotone functions, exactly or with an error bar
    Count(count::Args),
    /// Compare the mean queries of learners over all monotone functions
    Compare(compare::Args),
    /// Prove the least mean number of queries on a small cube or poset
    Optimal(optimal::Args),
    /// Recompute the tables and figures of Torvik and Triantaphyllou (2000)
    Paper(paper::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

/// Leaves all but the `usual` options to `--help`, so that `-h` stays short.
fn shorten_help(usual: &[&str], arg: clap::Arg) -> clap::Arg {
    let is_usual = arg.is_positional() || usual.contains(&arg.get_id().as_str());
    arg.hide_short_help(!is_usual)
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Learn(args) => learn::run(*args),
            Self::Ask(args) => ask::run(*args),
            Self::Check(args) => check::run(*args),
            Self::Explain(args) => explain::run(args),
            Self::Eval(args) => eval::run(args),
            Self::Diagram(args) => diagram::run(args),
            Self::Sample(args) => sample::run(args),
            Self::Count(args) => count::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Optimal(args) => optimal::run(args),
            Self::Dualize(args) => dualize::run(args),
            Self::Paper(args) => paper::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
