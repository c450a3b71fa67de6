//! The end of a run: its result, its journal and its exit status.

pub(crate) mod ending;
pub(crate) mod formula;
pub(crate) mod reading;
pub(crate) mod text;
pub(crate) mod why;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use mbf_learn::general::Guarantee;
use mbf_learn::{Outcome, Saved, Stop};

use self::ending::Ending;
use crate::interrupt::INTERRUPTED;
use crate::{output, replace, status};

#[derive(clap::Args)]
#[command(next_help_heading = "Result")]
pub(crate) struct ReportArgs {
    /// Print the result as one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// Save the result as JSON, for `mbf explain` and the other commands that read one
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl ReportArgs {
    /// Finds out before the first call that the result could not be saved.
    pub(crate) fn check(&self) -> Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        replace::probe(path).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Prints the result, as JSON or as `text` gives it. An automatic journal goes only once a
    /// complete result is out, and synced.
    pub(crate) fn conclude(
        &self,
        ending: &Ending,
        text: impl FnOnce() -> Vec<String>,
    ) -> Result<ExitCode> {
        let Outcome { stop, counts, ref domain, .. } = ending.outcome;
        let is_exact = stop == Stop::Conflict && ending.outcome.guarantee == Some(Guarantee::Exact);
        let is_exception =
            ending.outcome.conflict.as_ref().is_some_and(|c| c.true_at != c.false_at);
        let is_complete = stop == Stop::Complete || is_exact && is_exception;
        let has_answers = counts.queries + counts.reused > counts.failed;
        let journal = ending.journal.as_ref();
        let kept = journal.filter(|file| !file.is_automatic() || has_answers && !is_complete);
        let status = match stop {
            Stop::Complete | Stop::Enough => 0,
            Stop::Budget => 3,
            Stop::Skipped => 4,
            Stop::Conflict => 5,
            Stop::OracleError => 6,
            Stop::Changed => 7,
            _ if ending.error.is_some() => 1,
            _ => INTERRUPTED,
        };
        let mut report = Saved::from(ending.outcome.clone());
        report.by_person = ending.sought.is_by_person();
        ending.why.add_to(&mut report);
        report.error.clone_from(&ending.error);
        report.logs = ending.logs.as_ref().map(|folder| folder.display().to_string());
        report.journal = kept.map(|file| file.path.display().to_string());
        report.resume = kept.filter(|_| !is_complete).map(|file| file.resume_command(domain));
        let saved = (self.save.as_ref())
            .map_or(Ok(()), |path| ending.save(path, serde_json::to_string(&report)? + "\n"));
        let lines = (!self.json).then(text).unwrap_or_default();
        status::end();
        let printed = output::deliver(|out| {
            if self.json {
                serde_json::to_writer(&mut *out, &report)?;
                writeln!(out)
            } else {
                writeln!(out, "{}", [lines, ending.why.lines.clone()].concat().join("\n"))
            }
        });
        if let Some(error) = report.error {
            output::note(format!("error: {error}"));
        }
        if let Some(folder) = &report.logs {
            output::note(format!("The command's output is in {folder}"));
        }
        if let Some(command) = &report.resume {
            let purpose = match stop {
                Stop::Changed => "start afresh",
                Stop::Conflict if ending.outcome.dnf.is_some() => "test the rules on more points",
                _ => "resume",
            };
            output::note(format!("The answers are kept. To {purpose}, run:\n  {command}"));
        }
        let is_out = saved.and(printed).and_then(|was_read| {
            output::sync()?;
            Ok(was_read || self.save.is_some())
        });
        match journal.filter(|_| kept.is_none()) {
            Some(file) if has_answers && !matches!(is_out, Ok(true)) => output::note(format!(
                "The result was not delivered, so the answers are kept. To see it, run:\n  {}",
                file.resume_command(domain)
            )),
            Some(file) => file.discard(),
            None => {}
        }
        is_out.map(|_| status.into())
    }
}
