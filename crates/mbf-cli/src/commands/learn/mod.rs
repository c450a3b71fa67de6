//! `mbf learn`: a command is the oracle.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, bail};
use mbf_learn::{Algorithm, Answer, Audit, Find, Point, Session, Stop, try_from_fn};
use serde_json::json;

use crate::input::space::SpaceArgs;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    space: SpaceArgs,
    /// Start the command once; it reads a JSON array a line and prints pass, fail or skip
    #[arg(long, required = true)]
    stream: bool,
    /// Which outcome to explain
    #[arg(long, value_parser = ["failing"], default_value = "failing")]
    find: String,
    /// Who chooses the questions
    #[arg(long, default_value = "auto")]
    learner: Algorithm,
    /// Extra calls that test monotonicity
    #[arg(long)]
    audit: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The command and its arguments
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let domain = args.space.domain()?;
    let audit = args.audit.map_or(Audit::Standard, Audit::Calls);
    let builder = Session::builder(&domain).learner(args.learner).find(Find::True);
    let mut session = builder.audit(audit).start()?;
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn()?;
    let mut questions = child.stdin.take().context("no pipe")?;
    let mut replies = BufReader::new(child.stdout.take().context("no pipe")?).lines();
    let stop = session.run(try_from_fn(move |point| {
        questions.write_all(format!("{}\n", json!(domain.tokens(point))).as_bytes())?;
        match replies.next().context("the stream ended")??.trim() {
            "pass" => Ok(Answer::False),
            "fail" => Ok(Answer::True),
            "skip" => Ok(Answer::Untestable),
            other => bail!("the stream printed {other:?}"),
        }
    }));
    child.wait()?;
    let stop = stop.map_err(|error| anyhow::anyhow!("{error:?}"))?;
    let (outcome, domain) = (session.outcome(), session.knowledge().domain());
    let list = |points: &[Point]| points.iter().map(|p| domain.tokens(p)).collect::<Vec<_>>();
    if args.json {
        output::json(&json!({
            "stop": format!("{stop:?}").to_lowercase(),
            "find": args.find,
            "queries": outcome.counts.queries,
            "minimal_true": list(&outcome.minimal_true),
            "maximal_false": list(&outcome.maximal_false),
        }))?;
    } else {
        outcome.minimal_true.iter().try_for_each(|point| output::line(domain.describe(point)))?;
    }
    Ok(ExitCode::from(u8::from(stop != Stop::Complete)))
}
