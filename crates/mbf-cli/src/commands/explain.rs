//! `mbf explain`: what a saved result means.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::input::saved::read_saved;
use crate::report::reading::Reading;
use crate::words::Sought;
use crate::{output, status};

const EXAMPLES: &str = "\
Examples:
  mbf explain result.json
  mbf explain result.json --dot | dot -Tsvg > tree.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A result from --save or --json
    result: PathBuf,
    /// Print one JSON object, with every list in full
    #[arg(long)]
    json: bool,
    /// Print the formula as a fault tree, in DOT
    #[arg(long, conflicts_with = "json")]
    dot: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let _shown = status::spinner("looking for a short formula and the smallest fix");
    let saved = read_saved(&args.result)?;
    let sought = Sought::of(&saved);
    let reading = Reading::new(saved.outcome, |value| sought.clause(value))
        .with_context(|| format!("cannot explain {}", args.result.display()))?;
    status::end();
    match (args.json, args.dot) {
        (true, _) => output::json(&reading.json())?,
        (_, true) => output::line(reading.dot().trim_end())?,
        _ => output::line(reading.paragraphs().join("\n\n"))?,
    }
    Ok(ExitCode::SUCCESS)
}
