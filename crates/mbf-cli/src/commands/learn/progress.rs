//! What a run shows while it works.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar};
use mbf_learn::{Counts, Domain, Event, Point};

use super::trouble;
use crate::report::text;
use crate::search::SearchArgs;
use crate::words::{Words, counted};
use crate::{output, status};

/// The size that a note suggests is that of the largest cause so far, but no more than this.
const MAX_SUGGESTED: usize = 3;
/// A forecast of time is cut to this, which a `Duration` holds.
const MAX_SECONDS: f64 = 1e15;

/// Prints causes as they are confirmed, above a status line if standard error is a terminal.
#[derive(Clone)]
pub(super) struct Progress {
    domain: Domain,
    bar: ProgressBar,
    is_seen: bool,
    json: bool,
    began: Instant,
    shown: Arc<Mutex<Shown>>,
}

#[derive(Default)]
struct Shown {
    sought: bool,
    is_checking: bool,
    has_heading: bool,
    causes: BTreeSet<Point>,
    /// The size of each, in the order in which they were printed.
    sizes: Vec<usize>,
    counts: Counts,
    /// The calls that had been made when the latest cause was confirmed.
    calls_at_cause: u64,
    last_answer: String,
    complete_up_to: Option<usize>,
    calls_needed: u64,
    /// Whether the user has yet to be told how to stop sooner.
    owes_note: bool,
}

impl Progress {
    pub(super) fn new(domain: &Domain, json: bool, search: &SearchArgs) -> Self {
        let bar = status::spinner("reading what is known so far");
        let owes_note = search.max_size.or(search.max_causes).is_none();
        let shown = Arc::new(Mutex::new(Shown { owes_note, ..Shown::default() }));
        Self {
            domain: domain.clone(),
            bar,
            is_seen: status::is_seen(),
            json,
            began: Instant::now(),
            shown,
        }
    }

    /// The calls begin. A command that prints to the terminal leaves no room for a `status_line`.
    pub(super) fn begin(&self, status_line: bool) {
        if status_line {
            self.bar.set_message("waiting for the first answer")
        } else {
            status::end()
        }
    }

    pub(super) fn observe(&self, event: Event<'_>) {
        let mut shown = self.shown();
        match event {
            Event::Answered { point, answer, counts } => {
                shown.counts = counts;
                if self.is_seen {
                    let point = text::brief(&self.domain, point);
                    shown.last_answer = format!("{} with {point}", Words::Command.name(answer));
                }
            }
            Event::HintsDropped => output::note(
                "An answer contradicts one of the stream's hints. Going on without them.",
            ),
            Event::Seeking(sought) => {
                shown.has_heading &= sought == shown.sought;
                (shown.sought, shown.is_checking) = (sought, false);
            }
            Event::Cause(point) if shown.causes.insert(point.clone()) => {
                shown.calls_at_cause = shown.counts.queries;
                shown.sizes.push(self.domain.conditions(point, true).len());
                if !std::mem::replace(&mut shown.has_heading, true) {
                    let outcome = Words::Command.name(shown.sought.into());
                    self.print(&format!("Minimal sets that make the command {outcome}:"));
                }
                self.print(&format!("  {}", text::cause(&self.domain, point)));
            }
            Event::Progress { complete_up_to, calls_needed, is_far, .. } => {
                (shown.complete_up_to, shown.calls_needed) = (complete_up_to, calls_needed);
                if is_far && std::mem::take(&mut shown.owes_note) {
                    output::note(self.far_note(&shown));
                }
            }
            Event::Withdrawn(point) if shown.causes.remove(point) => {
                self.print(&format!("No cause after all: {}", text::cause(&self.domain, point)));
            }
            Event::Checking => shown.is_checking = true,
            other => {
                let sought = Words::Command.seeking(shown.sought);
                trouble::news(&self.domain, sought, other).iter().for_each(|line| self.print(line));
            }
        }
        if self.is_seen && shown.counts.queries > 0 {
            self.bar.set_message(self.status(&shown));
        }
    }

    fn status(&self, shown: &Shown) -> String {
        let (calls, causes) = (shown.counts.queries, counted(shown.causes.len(), "cause"));
        let mut parts = Vec::from_iter(shown.is_checking.then(|| "checking the result".into()));
        parts.push(counted(calls, "call"));
        parts.push(match calls - shown.calls_at_cause.min(calls) {
            _ if shown.causes.is_empty() => causes,
            since => format!("{causes}, none new for {}", counted(since, "call")),
        });
        parts.extend(shown.complete_up_to.map(|size| format!("all up to size {size}")));
        parts.extend(self.needed(shown).map(|needed| format!("full proof: at least {needed}")));
        parts.push(format!("last: {}", shown.last_answer));
        parts.join("; ")
    }

    /// The calls that the full proof still needs, and their time at the pace so far.
    fn needed(&self, shown: &Shown) -> Option<String> {
        let (needed, calls) = (shown.calls_needed, shown.counts.queries);
        let count = (needed > 1).then(|| counted(needed, "more call"))?;
        let seconds = self.began.elapsed().as_secs_f64() * needed as f64 / calls as f64;
        let time = HumanDuration(Duration::from_secs_f64(seconds.min(MAX_SECONDS)));
        Some(if calls > 0 && seconds >= 1.0 { format!("{count} ({time})") } else { count })
    }

    fn far_note(&self, shown: &Shown) -> String {
        let largest = shown.causes.iter().map(|cause| cause.ones().count()).max().unwrap_or(1);
        let size = largest.min(MAX_SUGGESTED).max(shown.complete_up_to.unwrap_or(1));
        format!(
            "note: {} With --max-size {size}, the run would end once the small causes are proved.",
            self.outlook_of(shown).unwrap_or_default()
        )
    }

    /// What the full proof still needs, in a sentence.
    pub(super) fn outlook(&self) -> Option<String> {
        self.outlook_of(&self.shown())
    }

    fn outlook_of(&self, shown: &Shown) -> Option<String> {
        let needed = self.needed(shown)?;
        Some(format!("Even if these are all the causes, the full proof needs at least {needed}."))
    }

    /// Whether the causes were printed smallest first.
    pub(super) fn is_sorted(&self) -> bool {
        self.shown().sizes.is_sorted()
    }

    /// The lines that turn the list so far into exactly `causes`. Under noise, a cause can fall.
    pub(super) fn corrections(&self, causes: &[Point]) -> Vec<String> {
        let shown = &self.shown().causes;
        let missing = causes.iter().filter(|point| !shown.contains(point)).map(|p| ("  ", p));
        let fallen = shown.iter().filter(|point| causes.binary_search(point).is_err());
        let lines = missing.chain(fallen.map(|point| ("No cause after all: ", point)));
        lines.map(|(lead, point)| format!("{lead}{}", text::cause(&self.domain, point))).collect()
    }

    /// A failure to print shows at the end, when the summary fails too.
    pub(super) fn print(&self, line: &str) {
        if self.json { output::note(line) } else { _ = output::line(line) }
    }

    fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
