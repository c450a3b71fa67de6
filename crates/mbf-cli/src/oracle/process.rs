//! A child in a process group of its own, awaited without polling.

use std::io::{self, ErrorKind, PipeReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, WaitOptions, kill_process_group, test_kill_process_group,
    waitid, waitpgid,
};

use crate::interrupt::GRACE;

/// Dropping it ends the whole group.
pub(super) struct Process {
    pub(super) child: Child,
    /// Reaches its end when the child has exited, or has stopped to use the terminal.
    ended: PipeReader,
    collected: bool,
}

/// What ended a wait.
#[derive(PartialEq)]
pub(super) enum Woken {
    /// The caller's descriptor with this index.
    Ready(usize),
    Ended,
    TimedOut,
}

impl Process {
    pub(super) fn spawn(command: &mut Command) -> Result<Self> {
        let (ended, running) = io::pipe()?;
        let child = command.process_group(0).spawn().map_err(|error| explain(command, &error))?;
        let pid = Pid::from_child(&child);
        let process = Self { child, ended, collected: false };
        thread::Builder::new().spawn(move || {
            await_end(pid);
            drop(running);
        })?;
        Ok(process)
    }

    /// Sleeps until one of `watched` is ready, the child ends or `deadline` passes. Of several
    /// reasons it gives the first.
    pub(super) fn wait<'a>(
        &'a self,
        mut watched: Vec<PollFd<'a>>,
        deadline: Option<Instant>,
    ) -> Result<Woken> {
        let own = watched.len();
        watched.push(PollFd::new(&self.ended, PollFlags::IN));
        retry_on_intr(|| {
            let left = deadline.map(|end| end.saturating_duration_since(Instant::now()));
            let left = left.map(Timespec::try_from).transpose().map_err(|_| Errno::INVAL)?;
            poll(&mut watched, left.as_ref())
        })?;
        Ok(match watched.iter().position(|fd| !fd.revents().is_empty()) {
            Some(index) if index < own => Woken::Ready(index),
            Some(_) => Woken::Ended,
            None => Woken::TimedOut,
        })
    }

    /// After [`Woken::Ended`]: the exit status. What the child left running is killed, so that it
    /// cannot disturb later calls.
    pub(super) fn collect(&mut self) -> Result<ExitStatus> {
        let status = self.child.try_wait()?.context(
            "the command tried to use the terminal, as for a password; make it run unattended",
        )?;
        self.signal(Signal::KILL);
        self.collected = true;
        Ok(status)
    }

    fn signal(&self, signal: Signal) {
        _ = kill_process_group(Pid::from_child(&self.child), signal);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.collected {
            return;
        }
        // Asking first lets a scheduler cancel its remote job, and a script clean up.
        adopt_orphans(true);
        self.signal(Signal::TERM);
        self.signal(Signal::CONT);
        let (group, start) = (Pid::from_child(&self.child), Instant::now());
        // No system call waits for a group of processes that are not all our children.
        while self.child.try_wait().is_ok() && test_kill_process_group(group).is_ok() {
            if start.elapsed() >= GRACE {
                self.signal(Signal::KILL);
                break;
            }
            thread::sleep(Duration::from_millis(2));
            if let Ok(Some(_)) = self.child.try_wait() {
                while let Ok(Some(_)) = waitpgid(group, WaitOptions::NOHANG) {}
            }
        }
        adopt_orphans(false);
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A dead orphan stays in its group until it is reaped, which a container's init may never do.
fn adopt_orphans(_adopt: bool) {
    #[cfg(target_os = "linux")]
    {
        _ = rustix::process::set_child_subreaper(_adopt.then(rustix::process::getpid));
    }
}

/// Leaves the child unreaped, so that its number cannot pass to another process.
fn await_end(pid: Pid) {
    let wait = |options| retry_on_intr(|| waitid(WaitId::Pid(pid), options));
    let for_terminal = [Signal::TTIN, Signal::TTOU].map(Signal::as_raw);
    while let Ok(Some(status)) =
        wait(WaitIdOptions::EXITED | WaitIdOptions::STOPPED | WaitIdOptions::NOWAIT)
        && status.stopping_signal().is_some_and(|signal| !for_terminal.contains(&signal))
    {
        _ = wait(WaitIdOptions::STOPPED | WaitIdOptions::NOHANG);
    }
}

fn explain(command: &Command, error: &io::Error) -> anyhow::Error {
    let program = command.get_program();
    let advice = match error.kind() {
        ErrorKind::ArgumentListTooLong => "; pass the point with {file} or --stream instead of {}",
        ErrorKind::NotFound if program.to_string_lossy().contains(' ') => {
            "; no shell is used, so give each word separately, or use sh -c '...' sh {}"
        }
        ErrorKind::NotFound if !program.to_string_lossy().contains('/') => {
            "; the command was not found in PATH (for a file in this folder, start with ./)"
        }
        _ => "",
    };
    anyhow!("cannot run {program:?}: {error}{advice}")
}
