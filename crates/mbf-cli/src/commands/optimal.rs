//! `mbf optimal`: the least mean number of queries on a small poset.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use mbf_learn::optimal::{Limit, Solution, Solver};
use mbf_learn::{Domain, Poset};
use serde::Serialize;

use crate::input::parse_duration;
use crate::input::poset::{read_costs, read_poset};
use crate::interrupt::{INTERRUPTED, on_interrupt};
use crate::words::list;
use crate::{output, status};

/// The functions of more variables cannot even be counted here.
const MAX_SEARCHED_CUBE: usize = 7;
/// How many optimal first queries the text lists.
const MAX_LISTED: usize = 24;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("order").required(true))]
pub(crate) struct Args {
    /// The cube of N on/off variables; its points are named like 0110
    #[arg(long, value_name = "N", group = "order")]
    cube: Option<usize>,
    /// The grid with these numbers of levels; its points are named like 0-2-1
    #[arg(long, value_name = "L1,L2", value_delimiter = ',', group = "order")]
    grid: Vec<u32>,
    /// A poset, as lines `a < b` or a lone name
    #[arg(long, value_name = "FILE", group = "order")]
    poset: Option<PathBuf>,
    /// Lines of a name and its cost; an element without a line costs 1
    #[arg(long, value_name = "FILE")]
    costs: Option<PathBuf>,
    /// Give bounds if there is no proof by then, as in 90 (seconds) or 5m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
    /// Give bounds if a proof needs more memory, as in 500 (MiB) or 4G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory_limit: Option<usize>,
    /// Threads to search on [default: one for each core, up to 8]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
    /// Write an optimal policy as a decision tree, in DOT
    #[arg(long, value_name = "FILE")]
    tree: Option<PathBuf>,
    /// Write the Hasse diagram with the optimal first queries marked, in DOT
    #[arg(long, value_name = "FILE")]
    hasse: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    functions: Option<String>,
    /// With `mean`, what the best policy found achieves.
    total_queries: Option<&'a str>,
    mean: f64,
    proven: bool,
    lower: f64,
    upper: f64,
    limit: Option<&'static str>,
    first_queries: Option<Vec<&'a str>>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        args.tree.is_none() || args.tree != args.hasse,
        "--tree and --hasse need a file each, or one drawing would replace the other"
    );
    if let Some(variables) = args.cube.filter(|&variables| variables > MAX_SEARCHED_CUBE) {
        let has_limit = args.time_limit.is_some() || args.memory_limit.is_some();
        let has_file = args.costs.is_some() || args.tree.is_some() || args.hasse.is_some();
        ensure!(
            !has_limit && !has_file && args.threads.is_none(),
            "a cube of over {MAX_SEARCHED_CUBE} variables gets bounds without a search, so it \
             takes no other option than --json"
        );
        args.print(&Solution::cube_bracket(variables)?, None, false)?;
        return Ok(ExitCode::SUCCESS);
    }
    let poset = args.poset()?;
    let mut watch = Watch::new(args.time_limit)?;
    let solver = args.solver(&poset)?;
    // The tree goes first, since one that is too large is refused at once.
    if let Some(path) = &args.tree {
        let dot = solver.decision_tree(|| watch.tick(0.0, || "building the tree".into()));
        output::file(path, dot.context("cannot draw the tree")?)?;
    }
    let solution = solver.solve_while(|so_far| {
        watch.tick(so_far.progress, || {
            format!("{}; {} sets in memory", bracket(so_far), so_far.states)
        })
    });
    watch.bar = status::spinner("");
    let mut keep_going = || watch.tick(0.0, || "proven; finding every optimal first query".into());
    let queries = solution.proven.then(|| solver.optimal_queries(&mut keep_going).ok()).flatten();
    let names = queries.map(|queries| queries.into_iter().map(|i| &*poset.names()[i]).collect());
    let drawing = args.hasse.as_ref().map(|path| {
        let dot = solution.limit.map_or_else(|| solver.hasse_diagram(&mut keep_going), Err);
        output::file(path, dot.context("cannot mark the optimal queries")?)
    });
    status::end();
    args.print(&solution, names, watch.is_interrupted())?;
    drawing.transpose()?;
    Ok(if watch.is_interrupted() { INTERRUPTED.into() } else { ExitCode::SUCCESS })
}

impl Args {
    fn poset(&self) -> Result<Poset> {
        let (domain, separator) = match (&self.poset, self.cube) {
            (Some(path), _) => return read_poset(path),
            (_, Some(0)) => (Domain::grid([1])?, ""),
            (_, Some(variables)) => (Domain::cube(variables)?, ""),
            _ => (Domain::grid(self.grid.iter().copied())?, "-"),
        };
        let mut graph = domain.to_poset()?.to_graph();
        for (name, point) in graph.node_weights_mut().zip(domain.points()) {
            let levels: Vec<_> = (0..point.len()).map(|i| point.level(i).to_string()).collect();
            *name = levels.join(separator);
        }
        Ok(Poset::from_graph(&graph)?)
    }

    fn solver(&self, poset: &Poset) -> Result<Solver> {
        let solver = match &self.costs {
            Some(path) => Solver::with_costs(poset, &read_costs(path, poset)?)
                .with_context(|| format!("in {}", path.display()))?,
            None => Solver::new(poset),
        };
        let solver = self.threads.map(Into::into).into_iter().fold(solver, Solver::threads);
        Ok(self.memory_limit.into_iter().fold(solver, Solver::memory_limit))
    }

    fn print(
        &self,
        solution: &Solution,
        queries: Option<Vec<&str>>,
        interrupted: bool,
    ) -> Result<()> {
        let report = Report {
            functions: solution.functions.as_ref().map(ToString::to_string),
            total_queries: solution.total.as_deref(),
            mean: solution.upper,
            proven: solution.proven,
            lower: solution.lower,
            upper: solution.upper,
            limit: solution.limit.map(|limit| match limit {
                Limit::Time if interrupted => "interrupted",
                Limit::Time => "time",
                Limit::Memory => "memory",
                _ => "size",
            }),
            first_queries: queries,
        };
        if self.json {
            return output::json(&report);
        }
        let unit = if self.costs.is_some() { "cost" } else { "queries" };
        let mean = match solution.limit {
            None => format!("{:.*}, proven optimal", places(solution), solution.upper),
            Some(_) if interrupted => format!("{}; interrupted", bracket(solution)),
            Some(limit) => format!("{}; {limit}", bracket(solution)),
        };
        let total = if solution.proven { "Total" } else { "Best total" };
        let first =
            report.first_queries.map(|names| list(names.into_iter().map(String::from), MAX_LISTED));
        let rows = [
            ("Functions".into(), report.functions),
            (format!("{total} {unit}"), solution.total.clone()),
            (format!("Mean {unit}"), Some(mean)),
            ("Ask first".into(), first),
        ];
        let mut rows = rows.into_iter().filter_map(|(label, value)| Some((label, value?)));
        rows.try_for_each(|(label, value)| output::line(format_args!("{label}: {value}")))
    }
}

/// Decimal places that show at least four digits of the mean.
fn places(solution: &Solution) -> usize {
    if solution.upper > 0.0 { (3.0 - solution.upper.log10().floor()).max(4.0) as usize } else { 4 }
}

/// The bounds, rounded outwards so that they still hold.
fn bracket(solution: &Solution) -> String {
    let places = places(solution);
    let scale = 10f64.powi(places as i32);
    let round = |bound: f64, round: fn(f64) -> f64| {
        Some(round(bound * scale) / scale).filter(|rounded| rounded.is_finite()).unwrap_or(bound)
    };
    let (lower, upper) = (round(solution.lower, f64::floor), round(solution.upper, f64::ceil));
    format!("between {lower:.places$} and {upper:.places$}")
}

fn parse_size(text: &str) -> Result<usize> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = match unit.to_lowercase().as_str() {
        "k" | "kb" | "kib" => Some(10),
        "" | "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        _ => None,
    };
    let size = number.trim().parse::<f64>().ok().filter(|&number| number > 0.0).zip(power);
    let (number, power) = size.context("give a size above zero, such as 500M or 4G")?;
    Ok((number * 2f64.powi(power)) as usize)
}

/// Keeps the time limit, notices Ctrl-C and shows progress. A log gets ever fewer lines of it.
struct Watch {
    began: Instant,
    limit: Option<Duration>,
    bar: ProgressBar,
    next_report: Duration,
    interrupted: Arc<AtomicBool>,
}

impl Watch {
    fn new(limit: Option<Duration>) -> Result<Self> {
        let (began, next_report) = (Instant::now(), Duration::from_millis(500));
        let bar = status::bar("", status::FINE);
        Ok(Self { began, limit, bar, next_report, interrupted: on_interrupt(|| {})? })
    }

    /// Whether to go on, with this `share` of the way to a proof or to the memory limit behind it.
    fn tick(&mut self, share: f64, progress: impl FnOnce() -> String) -> bool {
        let elapsed = self.began.elapsed();
        if status::is_seen() {
            let spent = self.limit.map_or(0.0, |limit| elapsed.div_duration_f64(limit));
            status::set_share(&self.bar, share.max(spent));
            self.bar.set_message(progress());
        } else if elapsed >= self.next_report {
            output::note(format_args!("{:6.1} s  {}", elapsed.as_secs_f64(), progress()));
            self.next_report = elapsed + elapsed.min(Duration::from_secs(10));
        }
        !self.is_interrupted() && self.limit.is_none_or(|limit| elapsed < limit)
    }

    fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}
