//! The tables, in Markdown.

use std::fmt::Display;

use anyhow::Result;
use mbf_learn::sample::{Count, Estimate, Method, Survey, paper};
use mbf_learn::{Domain, optimal};

use crate::commands::compare::{Round, by_learner};

/// How often the paper's experiment is repeated to find a typical result.
const REPEATS: u64 = 11;

pub(super) fn all(rounds: &[Round]) -> Result<String> {
    let up_to = rounds.len();
    let (exhaustive, sampled) = rounds.split_at(up_to.min(5));
    let sections = [
        "# The tables of Torvik and Triantaphyllou (2000), recomputed\n\n`mbf paper` writes this file.\n".into(),
        dedekind_numbers(up_to.min(9))?,
        posets(up_to.min(5))?,
        by_weight("Table III: functions that are true at a point of weight k", up_to.min(6), |n, k| {
            Some(paper::true_count(n, k).ok()?.to_string())
        }),
        by_weight("Table IV: the slopes α(n, k)", up_to.min(8), |n, k| {
            (2 * k < n).then(|| paper::alpha(n, k).ok())?.map(|alpha| format!("{alpha:.3}"))
        }),
        means("Mean queries over all functions", exhaustive),
        means("Mean queries on uniform samples, ± one standard error", sampled),
        collapse(up_to)?,
    ];
    Ok(sections.join("\n"))
}

pub(super) fn to_float(integer: impl Display) -> Result<f64> {
    Ok(integer.to_string().parse()?)
}

/// A titled table with a column for each number of `variables`.
fn table(
    title: &str,
    variables: impl Iterator<Item = usize>,
    rows: impl IntoIterator<Item = (impl Display, Vec<String>)>,
) -> String {
    let header = Vec::from_iter(variables.map(|n| format!("n = {n}")));
    let rows = rows.into_iter().filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()));
    if header.is_empty() {
        return String::new();
    }
    let body = String::from_iter(
        rows.map(|(name, cells)| format!("| {name} | {} |\n", cells.join(" | "))),
    );
    format!(
        "## {title}\n\n| | {} |\n|---|{}\n{body}",
        header.join(" | "),
        "--:|".repeat(header.len())
    )
}

fn dedekind_numbers(up_to: usize) -> Result<String> {
    let mut text = String::from(
        "## Table I: monotone functions\n\n| n | D(n) | Source | Korshunov / D(n) |\n|--:|--:|---|--:|\n",
    );
    for n in 1..=up_to {
        let count = Count::of(&Domain::cube(n)?, 0)?;
        let ratio = 10f64.powf(paper::korshunov_log10(n) - count.log10);
        text += &format!("| {n} | {count} | {} | {ratio:.3} |\n", count.method.name());
    }
    Ok(text)
}

fn posets(up_to: usize) -> Result<String> {
    let library = |n| Ok(optimal::library(&Domain::cube(n)?.to_poset()?)?);
    let libraries = (1..=up_to).map(library).collect::<Result<Vec<_>>>()?;
    let row = |name: String, keep: &dyn Fn(usize) -> bool| {
        let counts =
            libraries.iter().map(|posets| posets.iter().filter(|poset| keep(poset.len())).count());
        (
            name,
            counts
                .map(|count| if count == 0 { String::new() } else { count.to_string() })
                .collect(),
        )
    };
    let sizes = (0..=1 << up_to).map(|size| row(format!("size {size}"), &|len| len == size));
    let title = "Table II: connected posets, up to isomorphism and duality";
    Ok(table(title, 1..=up_to, sizes.chain([row("total".into(), &|_| true)])))
}

fn by_weight(title: &str, up_to: usize, cell: impl Fn(usize, usize) -> Option<String>) -> String {
    let row =
        |k| (format!("k = {k}"), (1..=up_to).map(|n| cell(n, k).unwrap_or_default()).collect());
    table(title, 1..=up_to, (0..=up_to).map(row))
}

fn means(title: &str, rounds: &[Round]) -> String {
    let cell = |&(_, mean, error): &(usize, f64, f64)| {
        if error == 0.0 { format!("{mean:.4}") } else { format!("{mean:.2} ± {error:.2}") }
    };
    let series = by_learner(rounds, |_, _, row| [row.queries.value, row.queries.standard_error()]);
    let learners =
        series.into_iter().map(|series| (series.name, series.points.iter().map(cell).collect()));
    let functions = rounds.iter().map(|(_, standings)| standings.functions.to_string()).collect();
    table(
        title,
        rounds.iter().map(|round| round.0),
        learners.chain([("*functions*".into(), functions)]),
    )
}

/// The paper's own experiment, on a quantity whose mean is known to be 1.
fn collapse(up_to: usize) -> Result<String> {
    let (mut means, mut sizes) = (Vec::new(), Vec::new());
    for n in 6..=up_to {
        let executions = if n <= 8 { 1000 } else { 100 };
        let survey =
            Survey::new(&Domain::cube(n)?).method(Method::HorvitzThompson).samples(executions);
        let estimate = |seed| Ok(survey.clone().seed(seed).run(|_| ())?.mean(|_| 1.0));
        let estimates = (0..REPEATS).map(estimate).collect::<Result<Vec<_>>>()?;
        let median = |part: fn(&Estimate) -> f64| {
            let mut values = Vec::from_iter(estimates.iter().map(part));
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        means.push(format!("{:.1e}", median(|estimate| estimate.value)));
        sizes.push(format!("{:.1}", median(|estimate| estimate.effective_samples)));
    }
    let title = format!("Horvitz-Thompson at the paper's sample sizes: medians of {REPEATS} runs");
    Ok(table(&title, 6..=up_to, [("estimated mean of 1", means), ("effective samples", sizes)]))
}
