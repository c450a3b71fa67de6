//! The end of a run: its result, its journal and its exit status.

pub(crate) mod borders;
pub(crate) mod text;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mbf_learn::{Counts, Domain, Stop};
use serde::Serialize;

use crate::interrupt::INTERRUPTED;
use crate::journal::JournalFile;
use crate::output;
use crate::words::Sought;

#[derive(clap::Args)]
#[command(next_help_heading = "Result")]
pub(crate) struct ReportArgs {
    /// Print the result as one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// Also write that object to a file, for `mbf eval` and `mbf diagram`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

/// How a run ended, whatever it has learned.
pub(crate) struct Ending {
    pub(crate) stop: Stop,
    pub(crate) sought: Sought,
    pub(crate) counts: Counts,
    pub(crate) error: Option<String>,
    pub(crate) logs: Option<PathBuf>,
    pub(crate) journal: Option<JournalFile>,
}

#[derive(Serialize)]
struct Report<'a, F> {
    stop: &'a str,
    find: Sought,
    queries: u64,
    reused: u64,
    #[serde(flatten)]
    findings: F,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    logs: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    journal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resume: Option<String>,
    domain: &'a Domain,
}

impl ReportArgs {
    /// Finds out before the first call that the result could not be saved.
    pub(crate) fn check(&self) -> Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        let probe = match path.exists() {
            true => File::options().append(true).open(path),
            false => tempfile::tempfile_in(Path::new(".").join(path).with_file_name("")),
        };
        probe.map(drop).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Prints the result, as JSON or as `text` gives it. An automatic journal goes only once a
    /// complete result is out.
    pub(crate) fn conclude(
        &self,
        domain: &Domain,
        ending: &Ending,
        findings: impl Serialize,
        text: impl FnOnce() -> Vec<String>,
    ) -> Result<ExitCode> {
        let Ending { stop, counts, .. } = *ending;
        let is_complete = stop == Stop::Complete;
        let has_answers = counts.queries + counts.reused > counts.failed;
        let journal = ending.journal.as_ref();
        let kept = journal.filter(|file| !file.is_automatic() || has_answers && !is_complete);
        let (name, status) = match stop {
            Stop::Complete => ("complete", 0),
            Stop::Budget => ("budget", 3),
            Stop::Skipped => ("skipped", 4),
            Stop::Conflict => ("conflict", 5),
            Stop::OracleError => ("oracle_error", 6),
            _ => ("interrupted", if ending.error.is_some() { 1 } else { INTERRUPTED }),
        };
        let report = Report {
            stop: name,
            find: ending.sought,
            queries: counts.queries,
            reused: counts.reused,
            findings,
            error: ending.error.as_deref(),
            logs: ending.logs.as_ref().map(|folder| folder.display().to_string()),
            journal: kept.map(|file| file.path.display().to_string()),
            resume: kept.filter(|_| !is_complete).map(|file| file.resume_command(domain)),
            domain,
        };
        let saved = self.save.as_ref().map_or(Ok(()), |path| {
            save(&report, path, journal).with_context(|| format!("cannot write {}", path.display()))
        });
        let printed = output::deliver(|out| {
            if self.json {
                serde_json::to_writer(&mut *out, &report)?;
                writeln!(out)
            } else {
                writeln!(out, "{}", text().join("\n"))
            }
        });
        if let Some(error) = report.error {
            output::note(format!("error: {error}"));
        }
        if let Some(folder) = &report.logs {
            output::note(format!("The command's output is in {folder}"));
        }
        if let Some(command) = &report.resume {
            output::note(format!("The answers are kept. To resume, run:\n  {command}"));
        }
        let is_out = saved.and(printed)? || self.save.is_some();
        match journal.filter(|_| kept.is_none()) {
            Some(file) if has_answers && !is_out => output::note(format!(
                "Nothing read the result, so the answers are kept. To see it, run:\n  {}",
                file.resume_command(domain)
            )),
            Some(file) => file.discard(),
            None => {}
        }
        Ok(status.into())
    }
}

fn save(report: &impl Serialize, path: &Path, journal: Option<&JournalFile>) -> Result<()> {
    let real = |path: &Path| fs::canonicalize(path).ok();
    ensure!(journal.is_none_or(|file| real(&file.path) != real(path)), "it is the journal");
    let mut file = BufWriter::new(File::create(path)?);
    serde_json::to_writer(&mut file, report)?;
    writeln!(file)?;
    Ok(file.flush()?)
}
