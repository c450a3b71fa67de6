//! Choosing the journal, amending it, and saying how to resume from it.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use mbf_learn::{Answer, Builder, Domain, Error, Journal, JournalError, Point, Session};
use serde::Serialize;

use crate::input::cases::{parse_point, read_experiments};
use crate::input::{can_be_read_again, read_text};
use crate::invocation::{Invocation, Setting};
use crate::oracle::{Meanings, Piped};
use crate::output;
use crate::words::Words;

/// How the name of a journal that the user did not name begins.
const AUTOMATIC: &str = "unfinished-";
const ADOPT: &str = "if its answers still hold, add --adopt-journal, or else name a new file";
/// The key under which a journal notes what the endings of calls meant.
const MEANINGS: &str = "meanings";
/// Options that have done their work once the journal is open.
const ONCE: [&str; 7] = [
    "fails-with",
    "passes-with",
    "retract",
    "retract-file",
    "retry-skipped",
    "import",
    "adopt-journal",
];
/// The extensions of the files beside a journal: the variables, and the points of a conflict.
const SPACE_FILE: &str = "space.json";
/// Those of the folders for versions of a file that came through a pipe, named after their options.
const VERSION_FOLDERS: [&str; 2] = ["good", "bad"];
pub(crate) const POINT_FILES: [&str; 2] = ["true.json", "false.json"];

#[derive(clap::Args)]
#[command(next_help_heading = "Keeping answers")]
pub(crate) struct JournalArgs {
    /// Record every answer in this file, and resume from it [default: a new file in
    /// ~/.local/state/mbf, which is removed once the result is complete]
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Record no answers, so that the run cannot be resumed
    #[arg(long, conflicts_with = "journal")]
    no_journal: bool,
    /// Something else that the answers depend on, such as a revision; a journal with another tag
    /// is refused
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    tag: Option<String>,
    /// Use the journal's answers although the variables, command, options or tag have changed
    #[arg(long, requires = "journal")]
    adopt_journal: bool,
    /// Take back the answer at a point, given as a,b or as a JSON array; may be repeated
    #[arg(long, value_name = "POINT", requires = "journal", allow_hyphen_values = true)]
    retract: Vec<String>,
    /// The same, for a point that is written in a file
    #[arg(long, value_name = "FILE", requires = "journal")]
    retract_file: Vec<PathBuf>,
    /// Take back every "skip", so that those points may be asked again
    #[arg(long, requires = "journal")]
    retry_skipped: bool,
    /// Add earlier answers from a table with a column for each variable, and one named "result";
    /// may be repeated
    #[arg(long, value_name = "FILE.csv")]
    import: Vec<PathBuf>,
}

impl JournalArgs {
    /// The experiments that `--import` names.
    pub(crate) fn experiments(
        &self,
        domain: &Domain,
        words: Words,
    ) -> Result<Vec<(Point, Answer)>> {
        let tables = self.import.iter().map(|path| read_experiments(path, domain, words));
        Ok(tables.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Starts a session on the journal of the oracle that `identity`, a key and a value, names.
    /// A command's answers also depend on its `meanings`.
    pub(crate) fn start(
        &self,
        domain: &Domain,
        identity: (&str, &str),
        meanings: Option<&Meanings>,
        mut builder: Builder,
        start: impl FnOnce(Builder) -> Result<Session, Error>,
    ) -> Result<(Session, Option<JournalFile>)> {
        let Some(file) = self.file()? else { return Ok((start(builder)?, None)) };
        let mut journal = Journal::new(&file.path).tag(identity.0, identity.1);
        if let Some(tag) = &self.tag {
            journal = journal.tag("tag", tag);
        }
        let mut retry_skipped = self.retry_skipped;
        if let Some(meanings) = meanings {
            let mut earlier = journal.noted(domain, MEANINGS)?;
            if earlier.is_none() && journal.noted(domain, identity.0)?.is_some() {
                earlier = Some(meanings.as_of_first_release());
            }
            if let Some(earlier) = earlier.filter(|_| !self.adopt_journal) {
                retry_skipped |= meanings.follow(&earlier).map_err(|error| {
                    anyhow!("the journal {} {error}; {ADOPT}", file.path.display())
                })?;
            }
            journal = journal.note(MEANINGS, meanings.to_string());
        }
        let journal = journal.adopt(self.adopt_journal);
        let texts = self.retract_file.iter().map(|path| read_text(path));
        for text in texts.chain(self.retract.iter().cloned().map(Ok)) {
            builder = builder.retract(parse_point(domain, &text?)?);
        }
        if self.journal.is_none() {
            // After a kill there is no chance to say it.
            output::note(format!("Keeping answers in {}", file.path.display()));
        }
        match start(builder.journal(journal).retry_skipped(retry_skipped)) {
            Ok(session) => Ok((session, Some(file))),
            Err(error) => {
                if self.journal.is_none() {
                    file.discard();
                }
                Err(explain(error))
            }
        }
    }

    fn file(&self) -> Result<Option<JournalFile>> {
        if self.journal.is_some() || self.no_journal {
            return Ok(self.journal.clone().map(JournalFile::new));
        }
        let path = new_journal()
            .map_err(|error| anyhow!("{error}; use --journal FILE or --no-journal"))?;
        Ok(Some(JournalFile::new(path)))
    }
}

/// Makes an empty file for a journal that the user did not name.
pub fn new_journal() -> Result<PathBuf> {
    let file = journal_folders().find_map(|folder| JournalFile::automatic(&folder).ok());
    file.map(|file| file.path).context("found no folder for a journal")
}

/// Removes a journal, unless the user named it.
pub fn discard_journal(path: PathBuf) {
    JournalFile::new(path).discard();
}

fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::Journal(JournalError::Mismatch { .. }) => anyhow!("{error}; {ADOPT}"),
        other => other.into(),
    }
}

/// The journal of this run.
pub(crate) struct JournalFile {
    pub(crate) path: PathBuf,
    /// The options that the next run needs to get further than this one.
    pub(crate) to_add: Vec<Setting>,
    /// The options that would keep it from that.
    pub(crate) to_remove: Vec<&'static str>,
    /// The versions of a file that the next run could not read again.
    pub(crate) piped: Vec<Piped>,
}

impl JournalFile {
    fn new(path: PathBuf) -> Self {
        Self { path, to_add: Vec::new(), to_remove: ONCE.into(), piped: Vec::new() }
    }

    fn automatic(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let prefix = format!("{AUTOMATIC}{}-", now.replace(['-', ':'], ""));
        let file =
            tempfile::Builder::new().prefix(&prefix).suffix(".journal").tempfile_in(folder)?;
        Ok(Self::new(file.into_temp_path().keep()?))
    }

    /// Whether mbf chose its name, in this run or an earlier one.
    pub(crate) fn is_automatic(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(AUTOMATIC)
            && journal_folders().any(|folder| self.path.parent() == Some(&folder))
    }

    /// Removes it, unless it is the user's own.
    pub(crate) fn discard(&self) {
        if self.is_automatic() {
            _ = fs::remove_file(&self.path);
            for extension in POINT_FILES.into_iter().chain([SPACE_FILE]) {
                _ = fs::remove_file(self.path.with_added_extension(extension));
            }
            for extension in VERSION_FOLDERS {
                _ = fs::remove_dir_all(self.path.with_added_extension(extension));
            }
        }
    }

    /// This run's command line, with this journal and the changes that let it go on. Variables that
    /// came through a pipe are saved beside the journal.
    pub(crate) fn resume_command(&self, domain: &Domain) -> String {
        let Some(mut invocation) = Invocation::current() else { return String::new() };
        for option in ["vars-file", "space", "poset"] {
            if let Some(path) = invocation.value(option)
                && !can_be_read_again(path.as_ref())
                && let Ok(copy) = self.save_beside(SPACE_FILE, domain)
            {
                invocation.remove(option);
                invocation.add(("space".into(), vec![copy]));
            }
        }
        for Piped { option, name, contents } in &self.piped {
            let folder = self.path.with_added_extension(option);
            let copy = folder.join(name);
            if fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder).is_ok()
                && output::file(&copy, contents).is_ok()
            {
                invocation.add(((*option).into(), vec![copy.display().to_string()]));
            }
        }
        self.to_remove.iter().for_each(|option| invocation.remove(option));
        invocation.add(("journal".into(), vec![self.path.display().to_string()]));
        self.to_add.iter().for_each(|setting| invocation.add(setting.clone()));
        invocation.line()
    }

    /// Writes JSON into a file that is named after the journal, and gives its path.
    pub(crate) fn save_beside(&self, extension: &str, value: &impl Serialize) -> Result<String> {
        let path = self.path.with_added_extension(extension);
        output::file(&path, serde_json::to_vec(value)?)?;
        Ok(path.display().to_string())
    }
}

/// The user's state folder, and the temporary folder for users who cannot write to one.
fn journal_folders() -> impl Iterator<Item = PathBuf> {
    let chosen = env::var_os("XDG_STATE_HOME").filter(|path| Path::new(path).is_absolute());
    let folder = chosen.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/state")));
    folder.map(|folder| folder.join("mbf")).into_iter().chain([env::temp_dir()])
}
