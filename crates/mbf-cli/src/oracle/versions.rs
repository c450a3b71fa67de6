//! Two versions of a file, whose mixtures the command gets.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mbf_learn::{Changes, Point};

use crate::input::{can_be_read_again, read_bytes};

/// The least mode of a mixture. A file from a pipe gets no more, since it may hold secrets.
const OWNER_ONLY: u32 = 0o600;

#[derive(clap::Args)]
pub(crate) struct VersionArgs {
    /// A text file that works; each change from it to the --bad file is a variable
    #[arg(long, value_name = "FILE", requires = "bad", conflicts_with = "stream")]
    good: Option<PathBuf>,
    /// The version of that file that fails; {file} is the good one with some of the changes
    #[arg(long, value_name = "FILE", requires = "good")]
    bad: Option<PathBuf>,
}

pub(crate) struct Versions {
    pub(crate) changes: Changes,
    /// Tools go by a file's name, so the mixtures have that of the versions, and their mode.
    pub(super) name: OsString,
    mode: u32,
    /// Tells these two files from others, for the journal.
    pub(crate) checksum: String,
    pub(crate) piped: Vec<Piped>,
}

/// A version that came through a pipe.
#[derive(Clone)]
pub(crate) struct Piped {
    pub(crate) option: &'static str,
    pub(crate) name: OsString,
    pub(crate) contents: Vec<u8>,
}

impl VersionArgs {
    pub(crate) fn read(&self) -> Result<Option<Versions>> {
        let (Some(good_path), Some(bad_path)) = (&self.good, &self.bad) else {
            ensure!(self.bad.is_none(), "--bad needs --good, and no other variables");
            return Ok(None);
        };
        let read = |path: &Path| {
            read_bytes(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let (good, bad) = (read(good_path)?, read(bad_path)?);
        ensure!(good != bad, "{} and {} are the same", good_path.display(), bad_path.display());
        let model = [bad_path, good_path].into_iter().find(|path| can_be_read_again(path));
        let mode = model.and_then(|path| fs::metadata(path).ok()).map(|file| file.permissions());
        let changes = Changes::between(&good, &bad)?;
        let checksum = format!("{:08x} {:08x}", crc32fast::hash(&good), crc32fast::hash(&bad));
        let files = [("good", good_path, good), ("bad", bad_path, bad)].into_iter();
        let piped = files.filter(|(_, path, _)| !can_be_read_again(path));
        let name = model.and_then(|path| path.file_name()).unwrap_or("mixture".as_ref());
        Ok(Some(Versions {
            changes,
            name: name.into(),
            mode: mode.map_or(0, |permissions| permissions.mode() & 0o777) | OWNER_ONLY,
            checksum,
            piped: piped
                .map(|(option, _, contents)| Piped { option, name: name.into(), contents })
                .collect(),
        }))
    }
}

impl Versions {
    pub(super) fn write(&self, point: &Point, path: &Path) -> io::Result<()> {
        let file =
            File::options().write(true).create(true).truncate(true).mode(self.mode).open(path);
        file?.write_all(&self.changes.mix(point))
    }
}
