//! `mbf sample`.

use std::io::{self, Write};
use std::iter;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use mbf_learn::sample::paper::{Sandwich, generate_mbf};
use mbf_learn::sample::{Error, Sequential, Uniform};
use mbf_learn::{Domain, MonotoneFn, Point};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::Serializer;

use crate::input::shape::ShapeArgs;
use crate::{output, status};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    shape: ShapeArgs,
    /// How many functions to draw
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = parse_count)]
    count: usize,
    /// How to draw them
    #[arg(long, value_enum, default_value_t = Method::Uniform)]
    method: Method,
    /// For generate-mbf-p: the chance of true at each weight from 0 [default: the paper's sigmoid]
    #[arg(long, value_name = "P0,P1", value_delimiter = ',', allow_hyphen_values = true)]
    probabilities: Option<Vec<f64>>,
    /// The seed of the draws
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Exactly uniform; cubes of up to 12 variables
    Uniform,
    /// Not uniform, with the probability of each draw; cubes of up to 20 variables
    Sequential,
    /// The paper's first generator: not uniform, with unknown probabilities
    GenerateMbf,
    /// The paper's second: pairs, not uniform, with each function's chance to be in the output
    GenerateMbfP,
}

fn parse_count(text: &str) -> Result<usize> {
    text.parse().ok().filter(|&count| count > 0).context("it must be a whole number, at least 1")
}

/// A function and, if the method gives one, the logarithm of its probability.
type Draw = (MonotoneFn, Option<f64>);
type Draws<'a> = Box<dyn Iterator<Item = Result<Draw, Error>> + 'a>;

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let domain = args.shape.domain()?;
    let draws = status::during("finding out how long a draw must mix", || draws(&args, &domain))?;
    let bar = status::bar("drawing", args.count as u64);
    let mut draws = draws.take(args.count).inspect(|_| bar.inc(1));
    // A method that cannot take the domain says so before anything is printed.
    let first = draws.next().transpose()?;
    let draws = first.map(Ok).into_iter().chain(draws).map(|draw| draw.map_err(io::Error::other));
    if args.method != Method::Uniform {
        output::note("note: these draws are not uniform, so a plain average over them is biased");
    }
    output::write(
        |out| if args.json { write_json(out, &args, draws) } else { write_text(out, draws) },
    )?;
    Ok(ExitCode::SUCCESS)
}

fn draws<'a>(args: &Args, domain: &'a Domain) -> Result<Draws<'a>> {
    ensure!(
        args.probabilities.is_none() || args.method == Method::GenerateMbfP,
        "--probabilities needs --method generate-mbf-p"
    );
    let mut rng = ChaCha8Rng::seed_from_u64(args.seed);
    Ok(match args.method {
        Method::Uniform => {
            Box::new(Uniform::new(domain, rng)?.map(|function| Ok((function, None))))
        }
        Method::Sequential => {
            let mut sampler = Sequential::new(domain)?;
            let draws = iter::repeat_with(move || sampler.draw(&mut rng));
            Box::new(draws.map(|draw| Ok((draw.function, Some(draw.ln_probability)))))
        }
        Method::GenerateMbf => {
            Box::new(iter::repeat_with(move || Ok((generate_mbf(domain, &mut rng)?, None))))
        }
        Method::GenerateMbfP => {
            ensure!(
                args.count.is_multiple_of(2),
                "generate-mbf-p draws pairs, so --count must be even"
            );
            let (generator, executions) =
                (sandwich(domain, args.probabilities.as_deref())?, args.count / 2);
            Box::new((0..executions).flat_map(move |_| {
                let pair = generator.draw(&mut rng);
                pair.map(|f| generator.ln_inclusion(&f, executions).map(|chance| (f, Some(chance))))
            }))
        }
    })
}

fn sandwich(domain: &Domain, by_weight: Option<&[f64]>) -> Result<Sandwich> {
    let Some(by_weight) = by_weight else { return Ok(Sandwich::sigmoid(domain)?) };
    ensure!(!domain.has_elements(), "the elements of a poset have no weights for --probabilities");
    let top = domain.top().weight();
    ensure!(
        by_weight.len() as u64 == top + 1,
        "--probabilities needs one value for each weight from 0 to {top}, but has {}",
        by_weight.len()
    );
    Ok(Sandwich::new(domain, |point| by_weight[point.weight() as usize])?)
}

fn write_text(
    out: &mut dyn Write,
    draws: impl Iterator<Item = io::Result<Draw>>,
) -> io::Result<()> {
    for draw in draws {
        match draw? {
            (function, None) => writeln!(out, "{function}")?,
            (function, Some(ln_probability)) => {
                writeln!(out, "ln p = {ln_probability}\t{function}")?
            }
        }
    }
    Ok(())
}

/// Writes each function as it is drawn, so that memory does not grow with their size.
fn write_json(
    out: &mut dyn Write,
    args: &Args,
    draws: impl Iterator<Item = io::Result<Draw>>,
) -> io::Result<()> {
    let (method, numbered) = (args.method, args.shape.is_numbered());
    let name = method.to_possible_value().unwrap_or_default();
    let uniform = method == Method::Uniform;
    write!(out, r#"{{"method":"{}","uniform":{uniform},"functions":["#, name.get_name())?;
    let (mut ln_probabilities, mut text) = (Vec::new(), Vec::new());
    for draw in draws {
        let (function, ln_probability) = draw?;
        ln_probabilities.extend(ln_probability);
        let (mut json, points) = (serde_json::Serializer::new(&mut text), function.minimal_true());
        if numbered {
            json.collect_seq(points.map(Numbered))?;
        } else {
            json.collect_seq(points.map(|point| function.domain().tokens(&point)))?;
        }
        out.write_all(&text)?;
        text.splice(.., *b",");
    }
    let key = if method == Method::GenerateMbfP {
        "ln_inclusion_probabilities"
    } else {
        "ln_probabilities"
    };
    if ln_probabilities.is_empty() {
        writeln!(out, "]}}")
    } else {
        writeln!(out, r#"],"{key}":{}}}"#, serde_json::Value::from(ln_probabilities))
    }
}

/// A point as the numbers, from 1, of the variables that are on.
struct Numbered(Point);

impl serde::Serialize for Numbered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.ones().map(|variable| variable + 1))
    }
}
