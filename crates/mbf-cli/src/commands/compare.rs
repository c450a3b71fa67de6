//! `mbf compare`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use mbf_learn::sample::{Estimate, Method, Survey};
use mbf_learn::{Algorithm, Comparison, Standing, Standings};
use serde::Serialize;
use serde_json::{Value, json};

use crate::input::one_of;
use crate::input::shape::ShapeArgs;
use crate::plot::{self, Panel, Series};
use crate::{output, status};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    shape: ShapeArgs,
    /// The learners; the others are measured against the first
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        default_value = "balanced,auto,hansel,sokolov,find-border"
    )]
    learners: Vec<Algorithm>,
    /// How many functions to draw, if there are too many to take them all [default: 1000]
    #[arg(long, value_name = "K")]
    samples: Option<usize>,
    /// The seed of the draws [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// Where the functions come from [default: the sound choice for the domain]
    #[arg(long, value_parser = one_of(Method::ALL, Method::name))]
    method: Option<Method>,
    /// Threads to use; 0 is one for each core
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// Print one JSON object
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV, a row for each learner and domain
    #[arg(long)]
    csv: bool,
    /// Also draw a plot into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

/// The standings on a domain with this many variables.
pub(super) type Round = (usize, Standings);

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    // The largest domain goes first, since it is the one that can be refused.
    let mut rounds: Vec<Round> = Vec::new();
    for domain in args.shape.domains().rev() {
        let survey = args.method.into_iter().fold(Survey::new(&domain?), Survey::method);
        let steered = args.samples.into_iter().fold(survey.clone(), Survey::samples);
        let is_unused = |is_given: bool, survey: &Survey| {
            is_given && rounds.is_empty() && survey.chosen_method() == Method::Exhaustive
        };
        ensure!(
            !is_unused(args.samples.is_some(), &survey)
                && !is_unused(args.seed.is_some(), &steered),
            "this comparison takes every function and draws nothing; leave out --samples and \
             --seed, or draw with --method uniform"
        );
        let survey = steered.seed(args.seed.unwrap_or(0)).threads(args.threads);
        let variables = survey.domain().variables().len();
        let comparison = Comparison::new(survey).algorithms(&args.learners);
        let bar =
            status::bar(format!("comparing learners for n = {variables}"), comparison.max_runs());
        rounds.insert(0, (variables, comparison.run_observed(|| bar.inc(1))?));
    }
    rounds.iter().for_each(warn_if_unsound);

    match &rounds[..] {
        _ if args.csv => output::write(|out| write_csv(out, &rounds))?,
        [round] if args.json => output::json(&to_json(round))?,
        _ if args.json => {
            output::json(&json!({ "cubes": Vec::from_iter(rounds.iter().map(to_json)) }))?
        }
        [(_, standings)] => output::line(standings)?,
        _ => {
            let tables =
                rounds.iter().map(|(variables, table)| format!("n = {variables}\n{table}"));
            output::line(Vec::from_iter(tables).join("\n\n"))?;
        }
    }
    match (&args.svg, &rounds[..]) {
        (None, _) => {}
        (Some(path), [(_, standings)]) => {
            let bars = standings
                .rows()
                .map(|row| (&*row.name, row.queries.value, row.queries.standard_error()));
            plot::bars(path, "mean queries", &Vec::from_iter(bars))?;
        }
        (Some(path), _) => plot::lines(path, &[share_of_points(&rounds)])?,
    }
    Ok(ExitCode::SUCCESS)
}

fn warn_if_unsound((variables, standings): &Round) {
    let effective = standings.teacher.queries.effective_samples;
    let collapses = standings.method == Method::HorvitzThompson && *variables >= 9;
    if collapses || effective < standings.functions as f64 / 10.0 {
        output::note(format_args!(
            "warning: with {variables} variables the {} method is unreliable, and so are its \
             errors; leave out --method",
            standings.method.name()
        ));
    }
}

/// The paper's Figure 14: the mean queries on each cube, as a share of its points.
pub(super) fn share_of_points(rounds: &[Round]) -> Panel {
    let series = by_learner(rounds, |variables, _, row| {
        [row.queries.value, row.queries.standard_error()]
            .map(|queries| queries / (variables as f64).exp2())
    });
    Panel { x_label: "variables n", y_label: "mean queries / 2ⁿ", series }
}

/// A series for each learner and the teacher, with a `measure` and its error for each cube.
pub(super) fn by_learner(
    rounds: &[Round],
    measure: impl Fn(usize, &Standings, &Standing) -> [f64; 2],
) -> Vec<Series> {
    let mut all: Vec<Series> = Vec::new();
    for (variables, standings) in rounds {
        for row in standings.rows() {
            let [value, error] = measure(*variables, standings, row);
            let point = (*variables, value, error);
            match all.iter_mut().find(|series| series.name == row.name) {
                Some(series) => series.points.push(point),
                None => all.push(Series::new(&row.name, [point])),
            }
        }
    }
    all
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    mean: f64,
    standard_error: Option<f64>,
    effective_samples: f64,
    difference: f64,
    difference_error: Option<f64>,
    worst: u64,
}

impl<'a> From<&'a Standing> for Row<'a> {
    fn from(Standing { name, queries, difference, worst, .. }: &'a Standing) -> Self {
        let error = |mean: &Estimate| Some(mean.standard_error()).filter(|error| error.is_finite());
        Self {
            name,
            mean: queries.value,
            standard_error: error(queries),
            effective_samples: queries.effective_samples,
            difference: difference.value,
            difference_error: error(difference),
            worst: *worst,
        }
    }
}

#[derive(Serialize)]
struct Setting {
    variables: usize,
    method: &'static str,
    functions: usize,
}

impl From<&Round> for Setting {
    fn from((variables, standings): &Round) -> Self {
        Self {
            variables: *variables,
            method: standings.method.name(),
            functions: standings.functions,
        }
    }
}

fn to_json(round: &Round) -> Value {
    let mut object = json!(Setting::from(round));
    object["learners"] = json!(Vec::from_iter(round.1.learners.iter().map(Row::from)));
    object["teacher"] = json!(Row::from(&round.1.teacher));
    object
}

fn write_csv(out: &mut dyn Write, rounds: &[Round]) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for round in rounds {
        for row in round.1.rows() {
            writer.serialize((Setting::from(round), Row::from(row)))?;
        }
    }
    writer.flush()
}
