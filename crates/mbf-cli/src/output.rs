//! Printing that survives a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::os::fd::AsFd;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::{replace, status};

/// Lends buffered standard output to `body`. A reader that has left, like `head`, is no error.
pub(crate) fn write(body: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    deliver(body).map(drop)
}

/// Like [`write`](fn@write), and says whether the reader was still there.
pub(crate) fn deliver(body: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    let mut stdout = BufWriter::with_capacity(1 << 16, Screen(io::stdout().lock()));
    match body(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        other => other.map(|()| true).context("cannot write to standard output"),
    }
}

/// Standard output, which may share a terminal with the status line.
struct Screen(StdoutLock<'static>);

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.ends_with(b"\n") {
            return status::aside(|| self.0.write(bytes));
        }
        if self.0.is_terminal() {
            // It would be drawn over the unfinished line.
            status::end();
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Prints a line of the result.
pub(crate) fn line(text: impl Display) -> Result<()> {
    write(|out| writeln!(out, "{text}"))
}

/// Prints a value as one line of JSON.
pub(crate) fn json(value: &impl Serialize) -> Result<()> {
    write(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

/// Prints a line on standard error, which has nowhere to report its own failure.
pub(crate) fn note(text: impl Display) {
    _ = status::aside(|| writeln!(io::stderr(), "{text}"));
}

/// Makes what was printed last, if standard output is a file.
pub(crate) fn sync() -> Result<()> {
    let stdout = io::stdout().as_fd().try_clone_to_owned();
    stdout.and_then(|fd| replace::sync(&fd.into())).context("cannot write to standard output")
}

/// Writes a whole file, or leaves the old one as it was.
pub fn file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    replace::replace(path, contents.as_ref())
        .with_context(|| format!("cannot write {}", path.display()))
}
