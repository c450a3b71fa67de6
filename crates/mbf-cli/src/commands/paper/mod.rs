//! `mbf paper`: the tables and figures of Torvik and Triantaphyllou (2000), with our learners.

mod figures;
mod tables;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use mbf_learn::learners::{self, Chains, Implied, Midpoint};
use mbf_learn::sample::Survey;
use mbf_learn::{Algorithm, Comparison, Domain};

use super::compare::Round;
use crate::{output, plot, status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write tables.md and the SVG figures, replacing earlier ones
    folder: PathBuf,
    /// The most variables of the experiments; the paper has 11
    #[arg(long, value_name = "N", default_value_t = 11, value_parser = clap::value_parser!(u8).range(2..=12))]
    up_to: u8,
}

pub(crate) fn run(Args { folder, up_to }: Args) -> Result<ExitCode> {
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let up_to = usize::from(up_to);
    let rounds = (1..=up_to).map(|n| compare(n, up_to)).collect::<Result<Vec<_>>>()?;
    let _shown = status::spinner("working out the figures and tables");
    for (number, panels) in [
        (8, figures::sawtooth(6 * up_to)?),
        (9, figures::remaining(up_to.min(5))?),
        (13, figures::shares(up_to)?),
        (14, figures::queries(&rounds)),
    ] {
        plot::lines(&folder.join(format!("figure-{number}.svg")), &panels)?;
    }
    output::file(&folder.join("tables.md"), tables::all(&rounds)?)?;
    output::line(format_args!("wrote tables.md and four figures to {}", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn compare(variables: usize, up_to: usize) -> Result<Round> {
    use Algorithm::*;
    let samples = (300_000 >> variables).min(2000);
    let exact: &[_] = if variables <= 5 { &[Optimal, Halving, Border, Greedy] } else { &[] };
    let comparison = Comparison::new(Survey::new(&Domain::cube(variables)?).samples(samples))
        .algorithms(&[Balanced, Posterior, Auto, Hansel, Sokolov, FindBorder, FindBorderRaw])
        .learner(
            "find-border, repeats free",
            learners::FindBorder::default().implied(Implied::PaidOnce),
        )
        .learner("hansel, upper first", Chains::hansel().midpoint(Midpoint::Upper))
        .learner("hansel, central first", Chains::hansel().midpoint(Midpoint::Central))
        .algorithms(&[MaxSum, MaxProduct])
        .algorithms(exact);
    let what = format!("comparing learners for n = {variables} of {up_to}");
    (!status::is_seen()).then(|| output::note(&what));
    let bar = status::bar(what, comparison.max_runs());
    Ok((variables, comparison.run_observed(|| bar.inc(1))?))
}
