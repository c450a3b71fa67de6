//! Choosing the journal, amending it, and saying how to resume from it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io};

use anyhow::{Context, Result, anyhow, ensure};
use mbf_learn::{Answer, Builder, Domain, Error, Journal, JournalError, Point, Session};

use crate::input::cases::{parse_point, read_experiments};
use crate::output;
use crate::words::Words;

/// How the name of a journal that the user did not name begins.
const AUTOMATIC: &str = "unfinished-";

#[derive(clap::Args)]
#[command(next_help_heading = "Keeping answers")]
pub(crate) struct JournalArgs {
    /// Record every answer here, and resume from it [default: a new file in the state folder,
    /// removed on completion]
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Record nothing
    #[arg(long, conflicts_with = "journal")]
    no_journal: bool,
    /// Something else that the answers depend on, such as a revision; a journal with another tag
    /// is refused
    #[arg(long, value_name = "TEXT")]
    tag: Option<String>,
    /// Accept a journal that was made for other variables, another command or another tag
    #[arg(long, requires = "journal")]
    adopt_journal: bool,
    /// Take back the answer at a point, given as a,b or as a JSON array; may be repeated
    #[arg(long, value_name = "POINT", requires = "journal", allow_hyphen_values = true)]
    retract: Vec<String>,
    /// Take back every "skip", so that those points may be asked again
    #[arg(long, requires = "journal")]
    retry_skipped: bool,
    /// Earlier experiments: a column for each variable, and one named result; may be repeated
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
    pub(crate) fn start<S>(
        &self,
        domain: &Domain,
        identity: (&str, &str),
        builder: Builder,
        start: impl FnOnce(Builder) -> Result<S, Error>,
    ) -> Result<(S, Option<JournalFile>)> {
        let Some(file) = self.file()? else { return Ok((start(builder)?, None)) };
        let mut journal = Journal::new(&file.path).tag(identity.0, identity.1);
        if let Some(tag) = &self.tag {
            journal = journal.tag("tag", tag);
        }
        let journal = journal.adopt(self.adopt_journal);
        self.amend(domain, &journal)?;
        if self.journal.is_none() {
            // After a kill there is no chance to say it.
            output::note(format!("Keeping answers in {}", file.path.display()));
        }
        match start(builder.journal(journal)) {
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
            return Ok(self.journal.clone().map(|path| JournalFile { path }));
        }
        let file = journal_folders().find_map(|folder| JournalFile::automatic(&folder).ok());
        file.map(Some).context("found no folder for a journal; use --journal FILE or --no-journal")
    }

    /// Retracts in a session of its own, so that the real one announces no cause that rests on a
    /// wrong answer.
    fn amend(&self, domain: &Domain, journal: &Journal) -> Result<()> {
        if self.retract.is_empty() && !self.retry_skipped {
            return Ok(());
        }
        let points = self.retract.iter().map(|text| parse_point(domain, text));
        let mut points = points.collect::<Result<Vec<_>>>()?;
        let builder = Session::builder(domain).learner(mbf_learn::Algorithm::DualizeAdvance);
        let mut session = builder.journal(journal.clone()).start().map_err(explain)?;
        for point in &points {
            let is_answered = session.answers().iter().any(|(other, _)| other == point);
            ensure!(is_answered, "the journal has no answer at {}", domain.describe(point));
        }
        if self.retry_skipped {
            // Retracting takes every answer at a point, so one that also has real answers stays.
            let (skipped, answered): (Vec<_>, Vec<_>) =
                session.answers().iter().partition(|(_, said)| *said == Answer::Untestable);
            let answered: HashSet<_> = answered.into_iter().map(|(point, _)| point).collect();
            let skipped = skipped.into_iter().map(|(point, _)| point);
            points.extend(skipped.filter(|point| !answered.contains(point)).cloned());
        }
        points.iter().try_for_each(|point| session.retract(point).map(drop))?;
        Ok(())
    }
}

fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::Journal(JournalError::Mismatch { .. }) => {
            anyhow!(
                "{error}; if its answers still hold, add --adopt-journal, or else name a new file"
            )
        }
        other => other.into(),
    }
}

/// The journal of this run.
pub(crate) struct JournalFile {
    pub(crate) path: PathBuf,
}

impl JournalFile {
    fn automatic(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let prefix = format!("{AUTOMATIC}{}-", now.replace(['-', ':'], ""));
        let file =
            tempfile::Builder::new().prefix(&prefix).suffix(".journal").tempfile_in(folder)?;
        Ok(Self { path: file.into_temp_path().keep()? })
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
            _ = fs::remove_file(self.space_path());
        }
    }

    /// This run's command line, with this journal, and without what must happen only once.
    /// Variables that came through a pipe are saved beside the journal.
    pub(crate) fn resume_command(&self, domain: &Domain) -> String {
        let mut given = env::args_os().map(|word| word.to_string_lossy().into_owned());
        let mut words: Vec<_> = given.by_ref().take(2).collect();
        words.extend(["--journal".into(), self.path.display().to_string()]);
        while let Some(word) = given.next() {
            let (option, joined) =
                word.split_once('=').map_or((&*word, None), |(o, v)| (o, Some(v)));
            let mut value =
                || joined.map(String::from).or_else(|| given.next()).unwrap_or_default();
            match option {
                "--journal" | "--retract" | "--import" => _ = value(),
                "--retry-skipped" | "--adopt-journal" => {}
                "--vars-file" | "--space" | "--poset" => {
                    let path = value();
                    let is_lasting = Path::new(&path).is_file() && !path.starts_with("/dev/");
                    words.extend(match (!is_lasting).then(|| self.save_space(domain)) {
                        Some(Ok(copy)) => ["--space".into(), copy.display().to_string()],
                        _ => [option.into(), path],
                    });
                }
                "--" => words.extend([word].into_iter().chain(given.by_ref())),
                _ => words.push(word),
            }
        }
        shell_line(&words)
    }

    fn save_space(&self, domain: &Domain) -> io::Result<PathBuf> {
        fs::write(self.space_path(), serde_json::to_vec(domain)?).map(|()| self.space_path())
    }

    fn space_path(&self) -> PathBuf {
        self.path.with_added_extension("space.json")
    }
}

/// The user's state folder, and the temporary folder for users who cannot write to one.
fn journal_folders() -> impl Iterator<Item = PathBuf> {
    let chosen = env::var_os("XDG_STATE_HOME").filter(|path| Path::new(path).is_absolute());
    let folder = chosen.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/state")));
    folder.map(|folder| folder.join("mbf")).into_iter().chain([env::temp_dir()])
}

/// Words as a POSIX shell would read them back.
pub(crate) fn shell_line(words: &[impl AsRef<str>]) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.join(words.iter().map(AsRef::as_ref)).unwrap_or_default()
}
