//! `mbf learn`: a command is the oracle.

mod general;
pub(super) mod noise;
mod progress;
mod resume;
mod summary;
mod surprises;
mod trouble;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use mbf_learn::{Answer, Builder, Domain, Error, Find, RunError, Session};

use self::general::GeneralArgs;
use self::noise::NoiseArgs;
use self::progress::Progress;
use self::surprises::Surprises;
use super::shorten_help;
use crate::input::cases::parse_point;
use crate::input::parse_duration;
use crate::input::saved::read_saved;
use crate::input::space::SpaceArgs;
use crate::invocation::shell_line;
use crate::journal::{JournalArgs, JournalFile};
use crate::oracle::{CommandArgs, Harness, NoMeaning, VersionArgs};
use crate::output;
use crate::report::ending::Ending;
use crate::report::why::Why;
use crate::report::{ReportArgs, text};
use crate::search::{KNOWN, STOPPING, SearchArgs};
use crate::words::Words;

const EXAMPLES: &str = "\
Examples:
  mbf learn --vars a,b,c -- ./test.sh {}
  mbf learn --vars-file features.txt -- cargo check --no-default-features --features '{,}'
  mbf learn --good old.toml --bad new.toml -- ./server --check-config {file}

Exit status: 0 finished, 1 bad input, 2 bad options, 3 out of calls or time, 4 some points were
skipped, 5 the causes have exceptions, 6 a call gave no answer, 7 the command changed,
130 interrupted.";

pub(super) const ABOUT: &str = "\
Find every minimal set of variables that makes a command fail

A variable is anything that can be on or off, such as a flag, a plugin or a test. mbf calls the
command with different variables on, and reports the causes: the sets that make it fail and have
nothing to spare. A point is one setting of all the variables.";

const USUAL_OPTIONS: &[&str] = &[
    "vars",
    "vars_file",
    "space",
    "good",
    "bad",
    "max_size",
    "max_causes",
    "jobs",
    "timeout",
    "fail_matching",
    "json",
    "save",
];

#[derive(clap::Args)]
#[command(mut_args(|arg| shorten_help(USUAL_OPTIONS, arg)))]
#[command(after_help = EXAMPLES)]
#[command(override_usage = "mbf learn <VARIABLES> [OPTIONS] -- <COMMAND>...")]
#[command(mut_arg("good", |good| good.group("SpaceArgs")))]
pub(crate) struct Args {
    #[command(flatten)]
    space: SpaceArgs,
    #[command(flatten)]
    versions: VersionArgs,
    #[command(flatten)]
    search: SearchArgs,
    /// The outcome to find causes for; auto takes the one that turning everything on brings about
    #[arg(long, value_name = "OUTCOME", default_value = "auto")]
    find: Outcome,
    /// A saved result to take as a first guess; all of it is tested again
    #[arg(long, value_name = "RESULT", help_heading = KNOWN)]
    from: Option<PathBuf>,
    /// Variables that you have seen it fail with, as a,b or as a JSON array; may be repeated
    #[arg(long, value_name = "POINT", allow_hyphen_values = true, help_heading = KNOWN)]
    fails_with: Vec<String>,
    /// Variables that you have seen it pass with; may be repeated
    #[arg(long, value_name = "POINT", allow_hyphen_values = true, help_heading = KNOWN)]
    passes_with: Vec<String>,
    /// Start no new call once the whole run has taken this long, such as 90s, 10m or 2h
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = STOPPING)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    oracle: CommandArgs,
    #[command(flatten)]
    noise: NoiseArgs,
    #[command(flatten)]
    general: GeneralArgs,
    #[command(flatten)]
    journal: JournalArgs,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Outcome {
    Auto,
    Failing,
    Passing,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let (versions, began) = (args.versions.read()?, Instant::now());
    let domain = match &versions {
        Some(versions) => versions.changes.domain().clone(),
        None => args.space.domain(Words::Command)?,
    };
    args.report.check()?;
    let progress = Progress::new(&domain, args.report.json, &args.search);
    let mut experiments = args.journal.experiments(&domain, Words::Command)?;
    for (points, answer) in [(&args.fails_with, Answer::True), (&args.passes_with, Answer::False)] {
        for text in points {
            experiments.push((parse_point(&domain, text)?, answer));
        }
    }
    let mut harness = Harness::new(&args.oracle, &domain, versions.as_ref())?;
    let (mut session, mut journal) = args.start(&domain, &harness, progress.clone())?;
    let result = match session.import(experiments) {
        // The run finds out why they disagree, or else ends on it.
        Ok(()) | Err(Error::Conflict(_)) => {
            progress.begin(!args.oracle.show_output);
            match <[_; 1]>::try_from(harness.jobs()) {
                Ok([job]) => session.run(job),
                Err(jobs) => session.run_parallel(jobs),
            }
        }
        Err(error) => Err(error.into()),
    };
    let outcome = session.outcome();
    if let Some(journal) = &mut journal {
        resume::prepare(journal, &outcome, args.search.max_size);
        journal.piped.extend(versions.iter().flat_map(|versions| versions.piped.clone()));
        if let Err(RunError::Oracle { source, .. }) = &result {
            journal.to_add.extend(source.downcast_ref::<NoMeaning>().map(|why| why.remedy.clone()));
        }
    }
    // A conflict is part of the result, and no error.
    let error =
        result.err().filter(|error| !matches!(error, RunError::Session(Error::Conflict(_))));
    let error = error.map(|error| text::failure(&domain, error));
    let sought = Words::Command.seeking(outcome.sought);
    let why = Why::new(&outcome, session.answers(), &harness);
    let ending = Ending { outcome, sought, error, why, logs: harness.keep_logs(), journal };
    if let Some(path) = &args.general.dot
        && let Some(tree) = session.divide_tree()
        && let Err(error) = ending.save(path, tree.to_dot())
    {
        output::note(format!("warning: {error:#}"));
    }
    args.report.conclude(&ending, || {
        summary::lines(&ending, &session, &progress, args.noise.assumption(), began.elapsed())
    })
}

impl Args {
    /// Starts a session with the user's settings and journal.
    fn start(
        &self,
        domain: &Domain,
        harness: &Harness,
        progress: Progress,
    ) -> Result<(Session, Option<JournalFile>)> {
        let may_choose = matches!(self.find, Outcome::Auto);
        let has_examples = !self.fails_with.is_empty() || !self.passes_with.is_empty();
        let ends_should_differ = !self.general.general && !has_examples;
        let mut surprises =
            Surprises::new(harness, progress.clone(), may_choose, ends_should_differ);
        let builder = (self.search.builder(domain))
            .find(match self.find {
                Outcome::Auto => Find::Auto,
                Outcome::Failing => Find::True,
                Outcome::Passing => Find::False,
            })
            .time_limit(self.time_limit.unwrap_or(Duration::MAX))
            .cancel_on(harness.interrupted.clone())
            .observer(move |event| {
                surprises.observe(event);
                progress.observe(event);
            });
        let builder = self.noise.noise()?.into_iter().fold(builder, Builder::noise);
        let earlier = self.from.as_deref().map(read_saved).transpose()?;
        let builder = earlier.iter().map(|saved| &saved.outcome).fold(builder, Builder::start_from);
        let (command, meanings) = (shell_line(&self.oracle.command), Some(&self.oracle.meanings));
        let start = |builder| self.general.start(builder);
        let (key, identity) = match harness.versions {
            Some(versions) => ("command and files", format!("{command} {}", versions.checksum)),
            None => ("command", command),
        };
        self.journal.start(domain, (key, &identity), meanings, builder, start)
    }
}
