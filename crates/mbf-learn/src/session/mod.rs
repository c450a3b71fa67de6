//! Ask and tell, for monotone functions and for others.
//!
//! The [`ledger`] holds every answer, and all else is derived from it. The [`schedule`] decides who
//! asks next: the monotone [`search`] with its [`votes`], the general learner, or the [`checks`].

pub(crate) mod builder;
pub(crate) mod checks;
pub(crate) mod direction;
pub(crate) mod driver;
pub(crate) mod explorer;
mod findings;
mod goal;
mod hints;
mod irregular;
pub(crate) mod ledger;
pub(crate) mod noise;
pub(crate) mod outcome;
mod prior;
mod proof;
#[cfg(feature = "serde")]
pub(crate) mod saved;
mod schedule;
mod search;
mod slips;
pub(crate) mod status;
mod trouble;
mod votes;

use std::fmt;

use mbf_poset::{Conflict, Knowledge, MonotoneFn, Point};

use self::checks::Checks;
use self::direction::Find;
use self::findings::{Hints, Trouble};
use self::ledger::Ledger;
use self::search::Search;
use self::status::{Counts, Stop};
use crate::general::conquer::Conquest;
use crate::{Answer, Error, Reply};

/// One effort to learn a function. It hands out questions and keeps every answer.
///
/// [`run`](Self::run) and [`run_parallel`](Self::run_parallel) drive it with an
/// [`Oracle`](crate::Oracle). Or drive it yourself, with any number of questions in flight and
/// answers in any order:
///
/// ```
/// use mbf_learn::{Domain, Session};
///
/// let domain = Domain::named(["a", "b", "c"])?;
/// let mut session = Session::new(&domain)?;
/// session.tell(&domain.point(["a", "b"])?, false)?; // Known beforehand.
/// while let Some(point) = session.ask() {
///     session.tell(&point, point[0] && point[2])?;
/// }
/// assert_eq!(session.outcome().minimal_true, [domain.point(["a", "c"])?]);
/// # Ok::<(), mbf_learn::Error>(())
/// ```
pub struct Session {
    ledger: Ledger,
    find: Find,
    /// Which answer counts as true, once that is settled.
    sought: Option<bool>,
    search: Search,
    /// Takes the place of the search if the function need not be monotone.
    pub(crate) general: Option<Box<Conquest>>,
    checks: Checks,
    hints: Hints,
    trouble: Trouble,
    /// Questions to put again before any other, last first.
    retries: Vec<Point>,
    skips_in_a_row: u32,
    /// Whether it last stopped for too many of those.
    has_given_up: bool,
    stop: Stop,
}

impl Session {
    /// The next point to test. After `None`, [`stop`](Self::stop) is [`Stop::Running`] if the
    /// session waits for the answers in flight, and otherwise says why it has stopped.
    ///
    /// It does no I/O, so it suits async code as it is:
    ///
    /// ```
    #[doc = include_str!("../../examples/async_loop.rs")]
    /// ```
    pub fn ask(&mut self) -> Option<Point> {
        self.ask_with(1, None)
    }

    /// Up to `count` questions at once, which lets the learner choose them as a batch.
    ///
    /// ```
    /// let mut session = mbf_learn::Session::new(&mbf_learn::Domain::cube(40)?)?;
    /// assert_eq!(session.ask_many(4), session.in_flight());
    /// # Ok::<(), mbf_learn::Error>(())
    /// ```
    pub fn ask_many(&mut self, count: usize) -> Vec<Point> {
        (0..count).map_while(|asked| self.ask_with(count - asked, None)).collect()
    }

    /// Takes the answer to a question, or a fact that was not asked for, which is free. It is a
    /// `bool`, an [`Answer`], or a [`Reply`] with a hint.
    ///
    /// # Errors
    /// The point is outside the domain, and is ignored. Or the answers conflict, the hint is
    /// refused, or the journal cannot be written; the answer is then kept. With checks on, only a
    /// fact that was not asked for is reported as a conflict, and the session can go on.
    pub fn tell(&mut self, point: &Point, reply: impl Into<Reply>) -> Result<(), Error> {
        let Reply { answer, hint } = reply.into();
        self.ledger.domain.check(point)?;
        self.take(point, answer, hint.as_ref())
    }

    /// Takes an answer about a point of the domain.
    fn take(&mut self, point: &Point, answer: Answer, hint: Option<&Point>) -> Result<(), Error> {
        let is_expected = self.checks.is_on() && self.in_flight().contains(point);
        self.skips_in_a_row = if answer.value().is_none() { self.skips_in_a_row + 1 } else { 0 };
        let mut written = self.ledger.record(point, answer);
        if let Some(hint) = hint {
            written = written.and(self.take_hint(point, answer, hint));
        }
        self.take_in()?;
        written?;
        if is_expected { Ok(()) } else { self.report_disagreement() }
    }

    /// Takes earlier experiments in bulk. Those that it holds already are passed over, so that
    /// importing the same list on every resume does no harm.
    ///
    /// # Errors
    /// As for [`tell`](Self::tell). If a point is outside the domain, nothing is taken.
    pub fn import(
        &mut self,
        answers: impl IntoIterator<Item = (Point, impl Into<Answer>)>,
    ) -> Result<(), Error> {
        let held = self.answers().len();
        let written = self.ledger.import(answers);
        let taken = if self.answers().len() > held { self.take_in() } else { Ok(()) };
        taken.and(written).and_then(|()| self.report_disagreement())
    }

    /// Gives back a question whose call failed. It counts as a query, and is asked again.
    pub fn abandon(&mut self, point: &Point) {
        if self.ledger.abandon(point) {
            self.retries.push(point.clone());
        }
    }

    /// Gives back all questions in flight as never put, so that they do not count as queries.
    pub fn withdraw(&mut self) {
        self.ledger.drop_flight();
    }

    /// Takes back every answer to `point`, in the journal too, and says whether there was one.
    ///
    /// # Errors
    /// The journal cannot be written.
    pub fn retract(&mut self, point: &Point) -> Result<bool, Error> {
        let held = self.answers().len();
        let found = self.ledger.retract(std::slice::from_ref(point));
        if self.answers().len() < held {
            self.search.hear_of_retraction(point, held - self.answers().len());
            self.restart()?;
        }
        found
    }

    /// [Retracts](Self::retract) the answers to `point` and makes it the next question, as when a
    /// person has slipped.
    ///
    /// # Errors
    /// The point is outside the domain, or the journal cannot be written.
    pub fn ask_again(&mut self, point: &Point) -> Result<(), Error> {
        self.ledger.domain.check(point)?;
        self.retries.push(point.clone());
        self.retract(point).map(drop)
    }

    /// The function, once the session is complete, if it is monotone.
    pub fn function(&self) -> Option<MonotoneFn> {
        let is_known = self.stop() == Stop::Complete && self.general.is_none();
        is_known.then(|| MonotoneFn::from_knowledge(self.knowledge()))
    }

    /// What the sure answers imply if the function is monotone, with the sought answer as true.
    pub fn knowledge(&self) -> &Knowledge {
        self.trouble.knowledge(&self.search.votes)
    }

    /// The oracle's answers as it gave them, oldest first, less those that were retracted. Each
    /// hint follows the answer that brought it.
    pub fn answers(&self) -> &[(Point, Answer)] {
        self.ledger.answers()
    }

    /// How many answers were paid for and reused.
    pub fn counts(&self) -> Counts {
        self.ledger.counts
    }

    /// The questions that await a [`tell`](Self::tell) or an [`abandon`](Self::abandon).
    pub fn in_flight(&self) -> &[Point] {
        self.ledger.in_flight()
    }

    /// Why the session has stopped, or [`Stop::Running`]. O(1).
    pub fn stop(&self) -> Stop {
        if !self.checks.is_on() && self.disagreement().is_some() {
            Stop::Conflict
        } else {
            self.stop
        }
    }

    /// Two answers that what is being learned cannot both give.
    fn disagreement(&self) -> Option<&Conflict> {
        let across_parts = self.trouble.whole.as_ref().and_then(|whole| whole.conflict.as_ref());
        match &self.general {
            Some(general) => general.contradiction.as_ref(),
            None => self.search.votes.conflict.as_ref().or(across_parts),
        }
    }

    fn report_disagreement(&mut self) -> Result<(), Error> {
        let Some(conflict) = self.disagreement().cloned() else { return Ok(()) };
        self.stop = Stop::Conflict;
        Err(conflict.into())
    }

    /// The error of a session that has stopped because its answers do not fit.
    pub(crate) fn check_conflict(&self) -> Result<(), Error> {
        let conflict =
            matches!(self.stop(), Stop::Conflict | Stop::Changed).then(|| self.conflict());
        conflict.flatten().map_or(Ok(()), |conflict| Err(conflict.into()))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Session")
            .field("domain", &self.ledger.domain)
            .field("stop", &self.stop())
            .field("counts", &self.counts())
            .field("in_flight", &self.in_flight())
            .finish_non_exhaustive()
    }
}
