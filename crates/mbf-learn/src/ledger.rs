//! What was asked and paid for, under which limits. It assumes nothing about the function.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mbf_poset::{Domain, Point};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::journal::{Record, Writer};
use crate::noise::{Tally, Verdict};
use crate::{Answer, Builder, Error, Noise, RunError};

/// Why learning stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stop {
    /// The function is known everywhere.
    Complete,
    /// The queries or the time ran out.
    Budget,
    /// Untestable points leave part of the function undecided.
    Skipped,
    /// The answers fit no monotone function.
    Conflict,
    /// An oracle call failed.
    OracleError,
    /// The session was cancelled, or its caller has not run it to an end.
    Interrupted,
}

/// Where a session's answers came from.
///
/// ```
/// # use mbf_learn::{Domain, Session, from_fn};
/// let domain = Domain::cube(1)?;
/// let mut session = Session::new(&domain)?;
/// session.import([(domain.top(), true)])?;
/// session.run(from_fn(|x| x[0]))?;
/// assert_eq!((session.counts().queries, session.counts().reused), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Questions that the session put: every oracle call, answered or not.
    pub queries: u64,
    /// Those of them that ended in an error.
    pub failed: u64,
    /// Those of them that were answered "untestable".
    pub untestable: u64,
    /// Answers that cost nothing: read from the journal, imported, or told unasked.
    pub reused: u64,
}

/// What an [observer](Builder::observer) is told.
///
/// ```
/// # use mbf_learn::{Domain, Event, Session, from_fn};
/// let (domain, (found, causes)) = (Domain::cube(9)?, std::sync::mpsc::channel());
/// let observer = move |event: Event| {
///     if let Event::Cause(point) = event {
///         _ = found.send(point.clone());
///     }
/// };
/// Session::builder(&domain).observer(observer).start()?.run(from_fn(|x| x[4]))?;
/// assert_eq!(causes.recv()?, domain.point(["x4"])?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A question was answered.
    Answered {
        /// The point.
        point: &'a Point,
        /// The oracle's answer.
        answer: Answer,
        /// The totals so far.
        counts: Counts,
    },
    /// It is settled which answer of the oracle counts as true. This comes before any cause.
    Seeking(bool),
    /// A minimal true point is confirmed.
    Cause(&'a Point),
}

pub(crate) type Observer = Box<dyn FnMut(Event<'_>) + Send>;

pub(crate) struct Ledger {
    pub(crate) domain: Domain,
    pub(crate) noise: Option<Noise>,
    pub(crate) counts: Counts,
    max_queries: u64,
    deadline: Option<Instant>,
    cancel: Option<Arc<AtomicBool>>,
    observer: Option<Observer>,
    journal: Option<Writer>,
    /// Every answer that stands, oldest first.
    answers: Vec<(Point, Answer)>,
    /// Covers the first `tallied` answers. Plain monotone learning never needs it.
    tallies: FxHashMap<Point, Tally>,
    tallied: usize,
    untestable: FxHashSet<Point>,
    in_flight: Vec<Point>,
    /// When each point in flight was asked. Only a journal needs to know.
    asked_at: Vec<Option<Instant>>,
}

impl Ledger {
    /// Takes its settings out of `builder`, and replays the journal.
    pub(crate) fn open(builder: &mut Builder) -> Result<Self, Error> {
        let mut ledger = Self {
            domain: builder.domain.clone(),
            noise: builder.noise,
            counts: Counts::default(),
            max_queries: builder.max_queries,
            deadline: builder.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
            cancel: builder.cancel.take(),
            observer: builder.observer.take(),
            journal: None,
            answers: Vec::new(),
            tallies: FxHashMap::default(),
            tallied: 0,
            untestable: FxHashSet::default(),
            in_flight: Vec::new(),
            asked_at: Vec::new(),
        };
        if let Some(journal) = builder.journal.take() {
            let (writer, records) = journal.open(&ledger.domain)?;
            for record in records {
                match record {
                    Record { point, answer: Some(answer) } => ledger.keep(point, answer),
                    Record { point, answer: None } => _ = ledger.forget(&point),
                }
            }
            ledger.counts.reused = ledger.answers.len() as u64;
            ledger.journal = Some(writer);
        }
        Ok(ledger)
    }

    pub(crate) fn answers(&self) -> &[(Point, Answer)] {
        &self.answers
    }

    pub(crate) fn in_flight(&self) -> &[Point] {
        &self.in_flight
    }

    #[inline]
    pub(crate) fn is_untestable(&self, point: &Point) -> bool {
        !self.untestable.is_empty() && self.untestable.contains(point)
    }

    /// Whether `point` is in flight or untestable.
    #[inline]
    pub(crate) fn is_blocked(&self, point: &Point) -> bool {
        self.in_flight.contains(point) || self.is_untestable(point)
    }

    pub(crate) fn tally(&mut self, point: &Point) -> Tally {
        for (point, answer) in &self.answers[self.tallied..] {
            self.tallies.entry(point.clone()).or_default().add(*answer);
        }
        self.tallied = self.answers.len();
        self.tallies.get(point).copied().unwrap_or_default()
    }

    /// What the answers to this very point amount to.
    pub(crate) fn verdict(&mut self, point: &Point) -> Verdict {
        let tally = self.tally(point);
        let points = self.tallies.len().max(1);
        self.noise.map_or_else(|| tally.exact_verdict(), |noise| noise.verdict(tally, points))
    }

    /// How many short votes the lead at this very point is worth. Only noise makes that matter.
    pub(crate) fn short_votes(&mut self, point: &Point) -> u32 {
        let tally = self.tally(point);
        self.noise.map_or(u32::MAX, |noise| noise.lead(tally).1 / noise.leads(1).0)
    }

    /// Why work must stop now, even in the middle of a search.
    pub(crate) fn interruption(&self) -> Option<Stop> {
        if self.cancel.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Some(Stop::Interrupted);
        }
        self.deadline.is_some_and(|end| Instant::now() >= end).then_some(Stop::Budget)
    }

    /// Sets the reason to `stop` after a failed call, and passes the error on unless the run was
    /// cancelled: that may well be what made the call fail.
    pub(crate) fn stop_for<E>(
        &self,
        error: RunError<E>,
        stop: &mut Stop,
    ) -> Result<(), RunError<E>> {
        if let RunError::Oracle { .. } = error {
            if self.interruption() == Some(Stop::Interrupted) {
                *stop = Stop::Interrupted;
                return Ok(());
            }
            *stop = Stop::OracleError;
        }
        Err(error)
    }

    /// Puts `point` in flight, or says which limit forbids it.
    pub(crate) fn begin(&mut self, point: &Point) -> Result<(), Stop> {
        let spent = (self.counts.queries >= self.max_queries).then_some(Stop::Budget);
        if let Some(stop) = self.interruption().or(spent) {
            return Err(stop);
        }
        self.counts.queries += 1;
        self.in_flight.push(point.clone());
        self.asked_at.push(self.journal.is_some().then(Instant::now));
        Ok(())
    }

    /// Takes `point` out of flight, and says how long it took, if it was in flight.
    fn end(&mut self, point: &Point) -> Option<Duration> {
        let slot = self.in_flight.iter().position(|other| other == point)?;
        self.in_flight.remove(slot);
        Some(self.asked_at.remove(slot).map_or(Duration::ZERO, |start| start.elapsed()))
    }

    /// Ends a call that gave no answer.
    pub(crate) fn abandon(&mut self, point: &Point) -> bool {
        let was_in_flight = self.end(point).is_some();
        self.counts.failed += u64::from(was_in_flight);
        was_in_flight
    }

    /// Journals and keeps an answer about a point of the domain. If the journal fails, the answer
    /// is kept all the same, and the next write tries it again.
    pub(crate) fn record(&mut self, point: &Point, answer: Answer) -> Result<(), Error> {
        let took = self.end(point);
        // An answer from outside may have cost any amount.
        let written = self.write([(point, Some(answer))], took.unwrap_or(Duration::MAX));
        self.keep(point.clone(), answer);
        if took.is_none() {
            self.counts.reused += 1;
        } else {
            self.counts.untestable += u64::from(answer == Answer::Untestable);
            self.notify(Event::Answered { point, answer, counts: self.counts });
        }
        written
    }

    /// Journals and keeps earlier experiments, less those that it holds already.
    pub(crate) fn import(
        &mut self,
        answers: impl IntoIterator<Item = (Point, impl Into<Answer>)>,
    ) -> Result<(), Error> {
        let mut answers =
            Vec::from_iter(answers.into_iter().map(|(point, said)| (point, said.into())));
        answers.iter().try_for_each(|(point, _)| self.domain.check(point))?;
        let mut held = FxHashMap::<_, usize>::default();
        self.answers.iter().for_each(|answer| *held.entry(answer).or_default() += 1);
        answers.retain(|answer| {
            held.get_mut(answer).filter(|copies| **copies > 0).map(|copies| *copies -= 1).is_none()
        });
        let records = answers.iter().map(|(point, answer)| (point, Some(*answer)));
        let written = self.write(records, Duration::MAX);
        self.counts.reused += answers.len() as u64;
        answers.into_iter().for_each(|(point, answer)| self.keep(point, answer));
        written
    }

    /// Drops every answer to `point`, and says whether there was one.
    pub(crate) fn retract(&mut self, point: &Point) -> Result<bool, Error> {
        let found = self.forget(point);
        self.write(found.then_some((point, None)), Duration::MAX).map(|()| found)
    }

    fn write<'a>(
        &mut self,
        records: impl IntoIterator<Item = (&'a Point, Option<Answer>)>,
        cost: Duration,
    ) -> Result<(), Error> {
        let Some(journal) = &mut self.journal else { return Ok(()) };
        Ok(journal.append(&self.domain, records, cost)?)
    }

    fn keep(&mut self, point: Point, answer: Answer) {
        let doubtful =
            (answer == Answer::Untestable || self.is_untestable(&point)).then(|| point.clone());
        self.answers.push((point, answer));
        if let Some(point) = doubtful {
            if self.verdict(&point) == Verdict::Untestable {
                self.untestable.insert(point);
            } else {
                self.untestable.remove(&point);
            }
        }
    }

    fn forget(&mut self, point: &Point) -> bool {
        self.tally(point);
        self.answers.retain(|(other, _)| other != point);
        self.tallied = self.answers.len();
        self.untestable.remove(point);
        self.tallies.remove(point).is_some()
    }

    pub(crate) fn is_observed(&self) -> bool {
        self.observer.is_some()
    }

    #[inline]
    pub(crate) fn notify(&mut self, event: Event<'_>) {
        if let Some(observer) = &mut self.observer {
            observer(event);
        }
    }
}
