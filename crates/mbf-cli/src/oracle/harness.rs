//! The options for running the command, and what the jobs of one run share.

use std::fs;
use std::io::{self, PipeReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use mbf_learn::{Domain, Point};
use rustix::event::{PollFd, PollFlags};
use tempfile::TempDir;

use super::logs::{Log, Logs};
use super::meaning::Meanings;
use super::process::{Process, Woken};
use super::symptoms::Symptoms;
use super::template::Template;
use super::versions::Versions;
use crate::interrupt::on_interrupt;

#[derive(clap::Args)]
#[command(next_help_heading = "Running the command")]
pub(crate) struct CommandArgs {
    /// The command to test. Its exit status is 0 for a pass, 1 to 124 for a fail, and 125 to skip.
    /// It gets the variables that are on in place of one of these:
    ///   {}      an argument for each
    ///   '{,}'   their names, joined by commas
    ///   {file}  the path of a file with a name on each line
    #[arg(last = true, required = true, help_heading = None, verbatim_doc_comment)]
    pub(crate) command: Vec<String>,
    /// Run N calls at once; each finds its number, from 1 to N, in $MBF_JOB
    #[arg(long, short, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(super) jobs: u16,
    /// Keep the output of every call here [default: the last of each outcome, in a temporary folder]
    #[arg(long, value_name = "DIR")]
    log_dir: Option<PathBuf>,
    /// Show the command's output on standard error, and keep none of it
    #[arg(long, conflicts_with = "log_dir")]
    pub(crate) show_output: bool,
    #[command(flatten)]
    pub(crate) meanings: Meanings,
}

/// What the jobs of one run share.
pub(crate) struct Harness<'a> {
    pub(super) args: &'a CommandArgs,
    pub(crate) domain: Domain,
    pub(crate) versions: Option<&'a Versions>,
    pub(crate) symptoms: Symptoms,
    pub(super) scratch: TempDir,
    /// How many cases have a file there that the report names.
    pub(super) cases: AtomicUsize,
    pub(super) logs: Logs,
    pub(crate) interrupted: Arc<AtomicBool>,
    /// Reaches its end at an interruption, which wakes every job.
    alarm: PipeReader,
}

impl<'a> Harness<'a> {
    pub(crate) fn new(
        args: &'a CommandArgs,
        domain: &Domain,
        versions: Option<&'a Versions>,
    ) -> Result<Self> {
        ensure!(
            versions.is_none() || Template(&args.command).uses_file(),
            "the command has no way to see the mixture of --good and --bad: add {{file}} for its path"
        );
        if !args.meanings.stream {
            Template(&args.command).check(domain)?;
        }
        let (alarm, quiet) = io::pipe()?;
        let interrupted = on_interrupt(|| drop(quiet))?;
        let scratch = TempDir::with_prefix("mbf-").context("cannot make a temporary folder")?;
        let logs = args.log_dir.as_deref().map(Logs::all).transpose()?;
        let logs = logs.unwrap_or_else(|| Logs::latest(scratch.path()));
        let (symptoms, cases) = Default::default();
        Ok(Self {
            args,
            domain: domain.clone(),
            versions,
            symptoms,
            scratch,
            cases,
            logs,
            interrupted,
            alarm,
        })
    }

    /// Lets the command's output outlast the run, if there is any, and says where it is.
    pub(crate) fn keep_logs(&mut self) -> Option<PathBuf> {
        let folder = self.logs.used_folder();
        let holds_logs = folder.is_some() && self.args.log_dir.is_none();
        self.scratch.disable_cleanup(holds_logs || *self.cases.get_mut() > 0);
        folder.map(Into::into)
    }

    pub(crate) fn is_stream(&self) -> bool {
        self.args.meanings.stream
    }

    /// Writes what `{file}` stands for, and gives its path. That is `place` with an extension, or
    /// for a mixture, a file in the folder `place`.
    pub(super) fn write_file(&self, point: &Point, place: &Path) -> Result<PathBuf> {
        let (path, written);
        if let Some(versions) = self.versions {
            path = place.join(&versions.name);
            written = fs::create_dir_all(place).and_then(|()| versions.write(point, &path));
        } else {
            let tokens = self.domain.arguments(point);
            path = place.with_extension("txt");
            written = fs::write(&path, String::from_iter(tokens.iter().flat_map(|t| [t, "\n"])));
        }
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        Instant::now().checked_add(self.args.meanings.timeout?)
    }

    /// Like [`Process::wait`], but an interruption is an error. That comes before all else, since
    /// the signal may have reached the command too, and changed its answer.
    pub(super) fn wait<'b>(
        &'b self,
        process: &'b Process,
        mut watched: Vec<PollFd<'b>>,
        log: &mut Log,
        deadline: Option<Instant>,
    ) -> Result<Woken> {
        watched.push(PollFd::new(&self.alarm, PollFlags::IN));
        let woken = process.wait(&watched, log, deadline)?;
        ensure!(!self.is_interrupted(), "interrupted");
        Ok(woken)
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::SeqCst)
    }
}
