//! Keeping what the command prints. It goes straight to a file, so it takes no memory, and a
//! lingering child that holds the file blocks nothing.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// How much of the output an error message quotes.
const TAIL_BYTES: u64 = 2000;
const TAIL_LINES: usize = 10;

/// The folder of logs that all jobs share.
pub(super) struct Logs {
    folder: PathBuf,
    /// The number of the last log from earlier runs, if every call gets one. Otherwise only the
    /// latest output for each outcome is kept.
    numbered_from: Option<u64>,
    kept: AtomicU64,
}

impl Logs {
    pub(super) fn latest(folder: &Path) -> Self {
        Self { folder: folder.into(), numbered_from: None, kept: 0.into() }
    }

    pub(super) fn all(folder: &Path) -> Result<Self> {
        let entries = fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder));
        let entries = entries.with_context(|| format!("cannot use {}", folder.display()))?;
        let number = |entry: fs::DirEntry| {
            entry.file_name().to_str()?.split_once('-')?.0.parse::<u32>().ok()
        };
        let last = entries.flatten().filter_map(number).max().unwrap_or(0);
        Ok(Self { numbered_from: Some(last.into()), ..Self::latest(folder) })
    }

    /// The folder, if this run has put a log there.
    pub(super) fn used_folder(&self) -> Option<&Path> {
        (self.kept.load(Ordering::Relaxed) > 0).then_some(&self.folder)
    }
}

/// The output of one job's running command. Without a folder, it goes to standard error.
pub(super) struct Log<'a> {
    logs: Option<&'a Logs>,
    file: Option<NamedTempFile>,
}

impl<'a> Log<'a> {
    pub(super) fn new(logs: Option<&'a Logs>) -> Self {
        Self { logs, file: None }
    }

    pub(super) fn sink(&mut self) -> Result<Stdio> {
        let Some(Logs { folder, .. }) = self.logs else { return Ok(io::stderr().into()) };
        let file = match self.file.take() {
            Some(file) => file,
            None => tempfile::Builder::new().prefix("running-").append(true).tempfile_in(folder)?,
        };
        Ok(self.file.insert(file).as_file().try_clone()?.into())
    }

    /// The last few lines, indented under a heading, or nothing.
    pub(super) fn tail(&mut self) -> String {
        let mut bytes = Vec::new();
        _ = self.file.as_mut().map(|file| {
            let start = file.as_file().metadata()?.len().saturating_sub(TAIL_BYTES);
            file.seek(SeekFrom::Start(start))?;
            file.take(TAIL_BYTES).read_to_end(&mut bytes)
        });
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.trim_end().lines().collect();
        let lines = lines[lines.len().saturating_sub(TAIL_LINES)..].iter();
        let quoted: String =
            lines.map(|line| format!("\n  | {}", line.replace(char::is_control, " "))).collect();
        if quoted.is_empty() { quoted } else { format!("\nIts output ended with:{quoted}") }
    }

    /// Files the output under the name of its outcome, with a last line that says where it is from.
    /// A log is never worth an answer, so a failure here is passed over.
    pub(super) fn keep(&mut self, outcome: &str, origin: impl FnOnce() -> String) {
        let Some(logs) = self.logs else { return };
        let is_wanted = |file: &mut NamedTempFile| {
            logs.numbered_from.is_some() || file.as_file().metadata().is_ok_and(|m| m.len() > 0)
        };
        let Some(mut file) = self.file.take_if(is_wanted) else { return };
        let count = logs.kept.fetch_add(1, Ordering::Relaxed) + 1;
        let path = logs.folder.join(match logs.numbered_from {
            Some(last) => format!("{:05}-{outcome}.log", last + count),
            None => format!("last-{outcome}.log"),
        });
        _ = file.write_all(format!("\nmbf: {}\n", origin()).as_bytes());
        // Renaming over a file would make ext4 write it out at once.
        _ = fs::remove_file(&path);
        _ = file.persist(path);
    }
}
