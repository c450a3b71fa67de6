//! From the way a command ended to an answer.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use mbf_learn::Answer;

use crate::input::parse_duration;

/// What an event stands for.
#[derive(Clone, Copy, ValueEnum)]
enum Meaning {
    Error,
    Fail,
    Pass,
    Skip,
}

impl Meaning {
    fn answer(self) -> Option<Answer> {
        match self {
            Self::Error => None,
            Self::Fail => Some(Answer::True),
            Self::Pass => Some(Answer::False),
            Self::Skip => Some(Answer::Untestable),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Timeouts and crashes")]
pub(super) struct Meanings {
    /// End a call, with all its processes, after this long: 90, 1.5s, 10m, 2h
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub(super) timeout: Option<Duration>,
    /// What a timeout means
    #[arg(long, value_name = "MEANING", default_value = "error", requires = "timeout")]
    on_timeout: Meaning,
    /// What it means when a signal kills the command, or a shell says so with status 129 to 192
    #[arg(long, value_name = "MEANING", default_value = "error")]
    on_crash: Meaning,
    /// What an exit status means, as in 255=fail or 2=error; may be repeated
    #[arg(long, value_name = "STATUS=MEANING", value_parser = parse_status, conflicts_with = "stream")]
    on_status: Vec<(u8, Meaning)>,
}

impl Meanings {
    pub(super) fn of_timeout(&self) -> Result<Answer> {
        self.on_timeout.answer().with_context(|| {
            let limit = humantime::format_duration(self.timeout.unwrap_or_default());
            format!("the command timed out after {limit}; {}", advice("--on-timeout "))
        })
    }

    pub(super) fn of_exit(&self, status: ExitStatus) -> Result<Answer> {
        let Some(code) = status.code() else { return self.of_crash(status) };
        if let Some((_, meaning)) = self.on_status.iter().rfind(|&&(own, _)| code == i32::from(own))
        {
            return meaning.answer().with_context(|| format!("the command {}", ending(status)));
        }
        let cause = match code {
            0 => return Ok(Answer::False),
            1..=124 => return Ok(Answer::True),
            125 => return Ok(Answer::Untestable),
            126 => ", a shell's sign of a file that cannot be executed",
            127 => ", a shell's sign of a command that was not found",
            _ if is_crash(status) => return self.of_crash(status),
            _ => "",
        };
        let advice = advice(&format!("--on-status {code}="));
        Err(anyhow!("the command {}{cause}; {advice}", ending(status)))
    }

    pub(super) fn of_crash(&self, status: ExitStatus) -> Result<Answer> {
        let failure = || format!("the command {}; {}", ending(status), advice("--on-crash "));
        self.on_crash.answer().with_context(failure)
    }
}

pub(super) fn is_crash(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| (129..=192).contains(&code))
}

/// How a process ended, as the rest of a sentence.
pub(super) fn ending(status: ExitStatus) -> String {
    let Some(signal) = status.signal() else {
        return format!("exited with status {}", status.code().unwrap_or_default());
    };
    let name = signal_hook::low_level::signal_name(signal).map(|name| format!(" ({name})"));
    format!("was killed by signal {signal}{}", name.unwrap_or_default())
}

fn advice(option: &str) -> String {
    format!("if that is an answer, add {option}fail (or pass, or skip)")
}

fn parse_status(text: &str) -> Result<(u8, Meaning), &'static str> {
    let parse = |(code, meaning): (&str, &str)| {
        Some((code.parse().ok()?, Meaning::from_str(meaning, true).ok()?))
    };
    let expected = "expected a status from 0 to 255, `=`, and one of fail, pass, skip, error";
    text.split_once('=').and_then(parse).ok_or(expected)
}
