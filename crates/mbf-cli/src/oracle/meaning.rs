//! From the way a command ended to an answer.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use mbf_learn::Answer;
use regex::bytes::Regex;

use super::digest::pattern;
use crate::input::parse_duration;
use crate::invocation::{Setting, shell_line};

/// How a shell reports that a signal killed its child.
const SIGNAL_STATUSES: RangeInclusive<i32> = 129..=192;

/// What an event stands for.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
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

impl Display for Meaning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// A call ended in a way that the user has given no meaning.
#[derive(Debug)]
pub(crate) struct NoMeaning {
    message: String,
    /// The option that skips such calls. Unlike a guess at fail or pass, it cannot make a result
    /// wrong.
    pub(crate) remedy: Setting,
}

impl NoMeaning {
    /// `lead` comes before the meaning in the value of `option`.
    fn new(event: &str, option: &str, lead: &str) -> Self {
        let message = format!(
            "the command {event}; if that is an answer, add --{option} {lead}fail (or pass), or \
             else --{option} {lead}skip"
        );
        Self { message, remedy: (option.into(), vec![format!("{lead}skip")]) }
    }
}

impl Display for NoMeaning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// The options that turn a call into an answer. A journal notes them, as `Display` writes them.
#[derive(Clone, Parser)]
#[command(next_help_heading = "What counts as a fail")]
pub(crate) struct Meanings {
    /// Start the command only once; it reads each point as a line of JSON, and replies with a line
    /// that says pass, fail or skip
    #[arg(long, help_heading = "Running the command")]
    pub(super) stream: bool,
    /// Kill a call that takes longer than this, such as 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub(super) timeout: Option<Duration>,
    /// What a timeout means; error stops the run
    #[arg(long, value_name = "MEANING", default_value = "error", requires = "timeout")]
    on_timeout: Meaning,
    /// What it means when a signal kills the command, or a shell says so with status 129 to 192
    #[arg(long, value_name = "MEANING", default_value = "error")]
    on_crash: Meaning,
    /// What an exit status means, as in 255=fail or 2=error; may be repeated
    #[arg(long, value_name = "STATUS=MEANING", value_parser = parse_status, conflicts_with = "stream")]
    on_status: Vec<(u8, Meaning)>,
    /// Count a failure only if the output matches this regular expression
    #[arg(long, value_name = "REGEX", value_parser = pattern, allow_hyphen_values = true)]
    #[arg(conflicts_with = "stream")]
    pub(super) fail_matching: Option<Regex>,
    /// What a failure means that does not match --fail-matching
    #[arg(long, value_name = "MEANING", default_value = "skip", requires = "fail_matching")]
    on_other_failure: Meaning,
}

impl Display for Meanings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut options = Vec::from_iter(self.stream.then(|| "--stream".to_owned()));
        options.extend(self.timeout.map(|limit| {
            format!("--timeout {} --on-timeout {}", limit.as_secs_f64(), self.on_timeout)
        }));
        options.push(format!("--on-crash {}", self.on_crash));
        options.extend(self.on_status.iter().map(|(code, it)| format!("--on-status {code}={it}")));
        options.extend(self.pattern().map(|text| {
            let (text, other) = (shell_line(&[text]), self.on_other_failure);
            format!("--fail-matching={text} --on-other-failure {other}")
        }));
        f.write_str(&options.join(" "))
    }
}

impl Meanings {
    /// Refuses to go on from answers that were read with the options `earlier`, if a fail or pass
    /// among them may no longer hold. Otherwise says whether their skips should be asked again.
    pub(crate) fn follow(&self, earlier: &str) -> Result<bool> {
        let refusal = || format!("has answers that were read with `{earlier}`, not `{self}`");
        let old = Self::try_parse_from(shlex::split(&format!("mbf {earlier}")).unwrap_or_default());
        let old = old.ok().with_context(refusal)?;
        // The old meaning of each ending whose meaning has changed.
        let statuses = (0..=u8::MAX).map(|code| (old.of_status(code), self.of_status(code)));
        let pairs =
            statuses.chain([(old.on_crash, self.on_crash), (old.on_timeout, self.on_timeout)]);
        let mut changed = Vec::from_iter(pairs.filter(|(was, is)| was != is).map(|(was, _)| was));
        changed.extend((old.timeout != self.timeout).then_some(old.on_timeout));
        let [was_other, is_other] = [&old, self].map(Self::of_other_failures);
        let has_new_pattern = old.pattern() != self.pattern();
        // A failure that matched may not match now, and one that did not may.
        changed.extend((has_new_pattern && is_other != Meaning::Fail).then_some(Meaning::Fail));
        let others_may_match = has_new_pattern && was_other != Meaning::Fail;
        changed.extend((others_may_match || was_other != is_other).then_some(was_other));
        let is_verdict = |meaning: &Meaning| matches!(meaning, Meaning::Fail | Meaning::Pass);
        // A call that ended in time then might run out of it now.
        let is_stricter =
            is_verdict(&self.on_timeout) && old.timeout.is_none_or(|was| self.timeout < Some(was));
        ensure!(
            old.stream == self.stream && !is_stricter && !changed.iter().any(is_verdict),
            refusal()
        );
        Ok(changed.contains(&Meaning::Skip))
    }

    /// What to assume of a journal that noted no meanings: these, less those that it cannot have had.
    pub(crate) fn as_of_first_release(&self) -> String {
        Self { fail_matching: None, ..self.clone() }.to_string()
    }

    fn pattern(&self) -> Option<&str> {
        self.fail_matching.as_ref().map(Regex::as_str)
    }

    fn of_other_failures(&self) -> Meaning {
        if self.fail_matching.is_some() { self.on_other_failure } else { Meaning::Fail }
    }

    /// The answer after a failure that ended in this way, and did not match `--fail-matching`.
    pub(super) fn of_other_failure(&self, ending: &str) -> Result<Answer> {
        let event = || format!("{ending}, and its output does not match --fail-matching");
        (self.on_other_failure.answer())
            .with_context(|| NoMeaning::new(&event(), "on-other-failure", ""))
    }

    pub(super) fn of_timeout(&self) -> Result<Answer> {
        self.on_timeout.answer().with_context(|| {
            let limit = humantime::format_duration(self.timeout.unwrap_or_default());
            NoMeaning::new(&format!("timed out after {limit}"), "on-timeout", "")
        })
    }

    pub(super) fn of_exit(&self, status: ExitStatus) -> Result<Answer> {
        let Some(code) = status.code().map(|code| code as u8) else { return self.of_crash(status) };
        let answer = self.of_status(code).answer();
        let cause = match code {
            _ if self.chosen(code).is_some() => {
                return answer.with_context(|| format!("the command {}", ending(status)));
            }
            _ if is_crash(status) => return self.of_crash(status),
            126 => ", a shell's sign of a file that cannot be executed",
            127 => ", a shell's sign of a command that was not found",
            _ => "",
        };
        answer.with_context(|| {
            NoMeaning::new(&(ending(status) + cause), "on-status", &format!("{code}="))
        })
    }

    pub(super) fn of_crash(&self, status: ExitStatus) -> Result<Answer> {
        self.on_crash.answer().with_context(|| NoMeaning::new(&ending(status), "on-crash", ""))
    }

    fn of_status(&self, code: u8) -> Meaning {
        self.chosen(code).unwrap_or(match code {
            0 => Meaning::Pass,
            1..=124 => Meaning::Fail,
            125 => Meaning::Skip,
            _ if SIGNAL_STATUSES.contains(&code.into()) => self.on_crash,
            _ => Meaning::Error,
        })
    }

    fn chosen(&self, code: u8) -> Option<Meaning> {
        self.on_status.iter().rfind(|&&(own, _)| own == code).map(|&(_, meaning)| meaning)
    }
}

pub(super) fn is_crash(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| SIGNAL_STATUSES.contains(&code))
}

/// How a process ended, as the rest of a sentence.
pub(super) fn ending(status: ExitStatus) -> String {
    let Some(signal) = status.signal() else {
        return format!("exited with status {}", status.code().unwrap_or_default());
    };
    let name = signal_hook::low_level::signal_name(signal).map(|name| format!(" ({name})"));
    format!("was killed by signal {signal}{}", name.unwrap_or_default())
}

fn parse_status(text: &str) -> Result<(u8, Meaning), &'static str> {
    let parse = |(code, meaning): (&str, &str)| {
        Some((code.parse().ok()?, Meaning::from_str(meaning, true).ok()?))
    };
    let expected = "expected a status from 0 to 255, `=`, and one of fail, pass, skip, error";
    text.split_once('=').and_then(parse).ok_or(expected)
}
