//! `mbf count`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use mbf_learn::sample::Count;
use serde_json::json;

use crate::input::shape::ShapeArgs;
use crate::{output, status};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    shape: ShapeArgs,
    /// Estimate even where the exact number is known
    #[arg(long)]
    estimate: bool,
    /// Estimate from this many draws [default: enough for an error of 0.3% or less]
    #[arg(long, value_name = "K")]
    samples: Option<usize>,
    /// The seed of an estimate [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let (domain, seed) = (args.shape.domain()?, args.seed.unwrap_or(0));
    let count = if args.estimate || args.samples.is_some() || Count::needs_estimate(&domain) {
        let bar = status::bar("estimating", status::FINE);
        Count::estimate_observed(&domain, args.samples, seed, |share| {
            status::set_share(&bar, share)
        })?
    } else {
        status::during("counting", || Count::of(&domain, seed))?
    };
    ensure!(
        count.exact.is_none() || args.seed.is_none(),
        "this count is exact, so it takes no --seed; leave that out, or add --estimate"
    );
    if args.json {
        output::json(&json!({
            "log10": count.log10,
            "relative_error": count.relative_error,
            "exact": count.exact.as_ref().map(ToString::to_string),
            "effective_samples": count.effective_samples,
            "method": count.method.name(),
        }))?;
    } else {
        output::line(count)?;
    }
    Ok(ExitCode::SUCCESS)
}
