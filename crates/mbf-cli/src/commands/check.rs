//! `mbf check`: whether a command still behaves as a saved result says.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mbf_learn::general::Guarantee;
use mbf_learn::{Oracle, Outcome, Point, Recheck, RunError, Saved, Stop, try_from_fn};
use serde_json::json;

use super::learn::noise::NoiseArgs;
use super::shorten_help;
use crate::input::saved::{check_predicts, read_saved};
use crate::interrupt::INTERRUPTED;
use crate::oracle::{CommandArgs, Harness, VersionArgs};
use crate::report::text;
use crate::report::why::{Case, Why};
use crate::words::counted;
use crate::{output, status};

const EXAMPLE: &str = "\
Example:
  mbf check result.json -- ./test.sh {}

Run the command with the same options as in `mbf learn`, such as --timeout and --on-status.

Exit status: 0 nothing changed, 1 bad input, 2 bad options, 4 some points were skipped,
6 a call gave no answer, 7 the command changed, 130 interrupted.";

const USUAL_OPTIONS: &[&str] = &["json", "good", "bad", "jobs", "timeout", "fail_matching"];

#[derive(clap::Args)]
#[command(mut_args(|arg| shorten_help(USUAL_OPTIONS, arg)))]
#[command(after_help = EXAMPLE, override_usage = "mbf check <RESULT> [OPTIONS] -- <COMMAND>...")]
pub(crate) struct Args {
    /// A result from --save or --json
    result: PathBuf,
    /// Print what changed as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    versions: VersionArgs,
    #[command(flatten)]
    oracle: CommandArgs,
    #[command(flatten)]
    noise: NoiseArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let Saved { outcome, by_person, changes, .. } = read_saved(&args.result)?;
    let (name, domain, versions) = (args.result.display(), &outcome.domain, args.versions.read()?);
    ensure!(!by_person, "{name} holds a person's answers, and not a command's");
    check_predicts(&outcome).with_context(|| format!("cannot check {name}"))?;
    match &versions {
        None => {
            ensure!(changes.is_empty(), "{name} is about a file's changes; add --good and --bad")
        }
        Some(versions) => ensure!(
            versions.changes.domain() == domain,
            "--good and --bad have other changes than {name}; use `mbf learn --from` for these"
        ),
    }
    let mut recheck = args.noise.noise()?.into_iter().fold(Recheck::new(&outcome), Recheck::noise);
    let points = recheck.pending().count();
    ensure!(points > 0, "{name} has no answer to check");
    let mut harness = Harness::new(&args.oracle, domain, versions.as_ref())?;
    let bar = status::bar(format!("checking {}", counted(points, "point")), points as u64);
    args.oracle.show_output.then(status::end);
    let error =
        ask(&mut recheck, &harness, || bar.inc(1)).err().map(|error| text::failure(domain, error));
    drop(bar);
    let has_changed = recheck.fixed().chain(recheck.new_failures()).next().is_some();
    let (stop, status) = match &error {
        Some(_) if harness.is_interrupted() => ("interrupted", INTERRUPTED),
        Some(_) => ("oracle_error", 6),
        None if has_changed => ("changed", 7),
        None if recheck.untestable().next().is_some() => ("skipped", 4),
        None => ("complete", 0),
    };
    let mut why = Why::default();
    let case = |point| Case { point, title: text::brief(domain, point) };
    why.group("How it fails now", recheck.new_failures().map(case).collect(), &harness);
    let (error, logs) = (error.filter(|_| status != INTERRUPTED), harness.keep_logs());
    if args.json {
        let tokens = |point| domain.tokens(point);
        output::json(&json!({
            "stop": stop,
            "fixed": Vec::from_iter(recheck.fixed().map(tokens)),
            "new": Vec::from_iter(recheck.new_failures().map(tokens)),
            "untestable": Vec::from_iter(recheck.untestable().map(tokens)),
            "unchecked": recheck.pending().count(),
            "queries": recheck.queries(),
            "failures": why.failures,
            "error": error,
        }))?;
    } else {
        output::line([lines(&recheck, &outcome, points), why.lines].concat().join("\n"))?;
    }
    error.iter().for_each(|error| output::note(format!("error: {error}")));
    if let Some(folder) = logs {
        output::note(format!("The command's output is in {}", folder.display()));
    }
    Ok(status.into())
}

/// It calls `progress` after the first call at each point.
fn ask(
    recheck: &mut Recheck,
    harness: &Harness,
    progress: impl Fn() + Copy + Send,
) -> Result<(), RunError<anyhow::Error>> {
    recheck.run_parallel(harness.jobs().into_iter().map(|mut job| {
        let mut latest = None;
        try_from_fn(move |point| {
            ensure!(!harness.is_interrupted(), "interrupted");
            let answer = job.query(point);
            (latest.replace(point.clone()).as_ref() != Some(point)).then(progress);
            answer
        })
    }))
}

fn lines(recheck: &Recheck, outcome: &Outcome, points: usize) -> Vec<String> {
    let list = |heading, points: &mut dyn Iterator<Item = &Point>| {
        text::list(&outcome.domain, heading, &Vec::from_iter(points.cloned()))
    };
    let has_causes = outcome.sought && outcome.dnf.is_none();
    let gone = if has_causes { "These causes now pass:" } else { "These failed, and now pass:" };
    let mut lines = [
        list(gone, &mut recheck.fixed()),
        list("These passed, and now fail:", &mut recheck.new_failures()),
        list("These can no longer be tested:", &mut recheck.untestable()),
    ]
    .concat();
    let [fixed, new] = [recheck.fixed().count(), recheck.new_failures().count()];
    let open = recheck.pending().chain(recheck.untestable()).count();
    let cost = counted(recheck.queries(), "call");
    lines.push(match (fixed + new, open) {
        (0, 0) => format!("Unchanged: {} as before. {cost}.", counted(points, "point")),
        (0, _) => format!(
            "Incomplete: no change so far, but no answer at {open} of {points} points. {cost}."
        ),
        (_, 0) if new == 0 => format!("Changed: {fixed} fixed, and nothing new fails. {cost}."),
        (_, 0) => format!("Changed: {fixed} fixed, and {new} new. {cost}."),
        _ => format!(
            "Changed: {fixed} fixed, {new} new, and no answer at {open} of {points} points. {cost}."
        ),
    });
    if fixed + new > 0 {
        if matches!(outcome.guarantee, Some(Guarantee::Sampled { .. })) {
            lines.push(
                "The rules were only sampled, so they may have been wrong there all along.".into(),
            );
        }
        let caveat = "A set that now passes may still fail with more variables on. ";
        let caveat = if fixed > 0 && outcome.sought { caveat } else { "" };
        lines.push(format!("{caveat}`mbf learn --from` finds the causes as they are now."));
    } else if outcome.dnf.is_some() {
        lines.push(
            "Rules with exceptions have no full test; these points surround each rule.".into(),
        );
    } else if outcome.stop != Stop::Complete {
        lines.push("The result is partial, so what it left undecided was not checked.".into());
    }
    lines
}
