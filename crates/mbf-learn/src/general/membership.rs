//! Membership queries as plain calls, over the ledger.
//!
//! A resumed run starts afresh and finds its old questions answered. To retrace its steps it must
//! not see later answers early, so it reads the ledger only as far as the last answer it asked for.

use std::collections::VecDeque;
use std::fmt;

use mbf_poset::{Dnf, Point};
use rustc_hash::FxHashMap;

use super::leaf::Halt;
use crate::Answer;
use crate::session::ledger::Ledger;
use crate::session::status::{Next, Stop};

/// How far the jobs may run ahead of the oldest unanswered point.
const WINDOW: usize = 1024;

/// What the algorithm has made of the ledger so far.
#[derive(Clone, Default)]
pub(super) struct Reading {
    /// The answers that it relies on.
    used: FxHashMap<Point, Answer>,
    /// Those of them with a value that the learner has yet to take, oldest first.
    fresh: Vec<(Point, bool)>,
    /// Whether the answer with nothing on is read as false.
    pub(super) spares_bottom: bool,
    /// How many of the ledger's answers have been read.
    read: usize,
    /// A vote has turned since it was relied on.
    pub(super) turned: bool,
    /// The points that it waits for, up to the first that refutes `hypothesis`.
    wanted: VecDeque<Point>,
    hypothesis: Option<Dnf>,
    /// The rounds of random sampling so far, and the answers used before one that is under way.
    rounds: u64,
    used_before_round: Option<usize>,
}

impl Reading {
    /// The final answer at `point`, if it has one.
    fn answer(&self, ledger: &Ledger, point: &Point, sought: bool) -> Option<Answer> {
        let is_spared = self.spares_bottom && point.weight() == 0;
        if is_spared { Some((!sought).into()) } else { ledger.verdict(point).answer() }
    }

    /// A wanted point to ask, or that all are in flight. `None` once the algorithm can go on.
    pub(super) fn next_wanted(&mut self, ledger: &Ledger, sought: bool) -> Option<Next> {
        let mut slot = 0;
        while let Some(point) = self.wanted.get(slot).filter(|_| slot <= WINDOW) {
            match self.answer(ledger, point, sought) {
                None if !ledger.in_flight().contains(point) => return Some(Ok(point.clone())),
                Some(answer) if refutes(self.hypothesis.as_ref(), point, answer, sought) => {
                    self.wanted.truncate(slot);
                }
                Some(_) if slot == 0 => _ = self.wanted.pop_front(),
                _ => slot += 1,
            }
        }
        self.is_waiting().then_some(Err(Stop::Running))
    }

    pub(super) fn is_waiting(&self) -> bool {
        !self.wanted.is_empty()
    }

    pub(super) fn has_untestable(&self) -> bool {
        self.used.values().any(|answer| answer.value().is_none())
    }

    pub(super) fn has_value(&self, point: &Point) -> bool {
        self.used.get(point).is_some_and(|answer| answer.value().is_some())
    }
}

fn refutes(hypothesis: Option<&Dnf>, point: &Point, answer: Answer, sought: bool) -> bool {
    let both = hypothesis.zip(answer.value());
    both.is_some_and(|(hypothesis, said)| hypothesis.evaluate(point) != (said == sought))
}

/// The session's membership oracle, lent to an [`EquivalenceOracle`](super::EquivalenceOracle).
///
/// Its queries are counted, budgeted, journalled and voted on like all others, and none is paid for
/// twice. At the first one that the session has yet to ask, it [stops](Self::has_stopped): the
/// reply is ignored, and the equivalence oracle is called again once the answer is there.
pub struct Membership<'a> {
    ledger: &'a Ledger,
    reading: &'a mut Reading,
    /// Which answer counts as true.
    sought: bool,
    /// Whether a point without an answer counts as untestable, and not as a question.
    is_offline: bool,
}

impl<'a> Membership<'a> {
    pub(super) fn new(ledger: &'a Ledger, reading: &'a mut Reading, sought: bool) -> Self {
        Self { ledger, reading, sought, is_offline: false }
    }

    /// One that has read the whole ledger, and asks nothing more.
    pub(super) fn offline(ledger: &'a Ledger, reading: &'a mut Reading, sought: bool) -> Self {
        let mut membership = Self { ledger, reading, sought, is_offline: true };
        membership.read_all();
        membership
    }

    /// The function's value, unless `point` is untestable or outside the domain. One query at most.
    pub fn value(&mut self, point: &Point) -> Option<bool> {
        self.ask(point).ok()?
    }

    /// The first of `points` at which `hypothesis` is wrong. They are asked in order, on all jobs.
    /// Those that are untestable or outside the domain are passed over.
    pub fn find_counterexample(
        &mut self,
        hypothesis: &Dnf,
        points: impl IntoIterator<Item = Point>,
    ) -> Option<Point> {
        self.settle(points, Some(hypothesis))
    }

    /// Whether an answer is missing, so that no more is asked in this call.
    pub fn has_stopped(&self) -> bool {
        !self.is_offline && (self.reading.is_waiting() || self.reading.turned)
    }

    pub(super) fn ask(&mut self, point: &Point) -> Result<Option<bool>, Halt> {
        let mut answer = self.reading.used.get(point).copied();
        if answer.is_none() && !self.is_offline {
            self.settle([point.clone()], None);
            self.go_on()?;
            answer = self.reading.used.get(point).copied();
        }
        Ok(answer.and_then(Answer::value).map(|said| said == self.sought))
    }

    fn answer(&self, point: &Point) -> Option<Answer> {
        self.reading.answer(self.ledger, point, self.sought)
    }

    fn go_on(&self) -> Result<(), Halt> {
        if self.has_stopped() { Err(Halt::Waiting) } else { Ok(()) }
    }

    /// Gives up a long computation if the session must stop.
    pub(super) fn poll(&self) -> Result<(), Halt> {
        let must_stop = !self.is_offline && self.ledger.interruption().is_some();
        if must_stop { Err(Halt::Waiting) } else { Ok(()) }
    }

    /// Reads the answers to `points` up to the first that refutes `hypothesis`, and gives that one.
    pub(super) fn settle(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        hypothesis: Option<&Dnf>,
    ) -> Option<Point> {
        let ledger = self.ledger;
        let mut points = points.into_iter().filter(|point| ledger.domain.check(point).is_ok());
        while !self.has_stopped() {
            let point = points.next()?;
            let Some(answer) = self.answer(&point) else {
                self.reading.wanted = [point].into_iter().chain(points).collect();
                self.reading.hypothesis = hypothesis.cloned();
                return None;
            };
            while !self.reading.used.contains_key(&point) && self.read_next(Some(&point)) {}
            self.rely_on(&point, answer);
            if refutes(hypothesis, &point, answer, self.sought) {
                return Some(point);
            }
        }
        None
    }

    fn rely_on(&mut self, point: &Point, answer: Answer) {
        match self.reading.used.get(point) {
            Some(&old) => self.reading.turned |= old != answer && answer != Answer::Untestable,
            None => self.assume(point, answer),
        }
    }

    fn assume(&mut self, point: &Point, answer: Answer) {
        self.reading.used.insert(point.clone(), answer);
        self.reading.fresh.extend(answer.value().map(|said| (point.clone(), said == self.sought)));
    }

    /// Reads one more answer of the ledger. Says whether there was one, other than to `goal`.
    fn read_next(&mut self, goal: Option<&Point>) -> bool {
        let Some((point, _)) = self.ledger.answers().get(self.reading.read) else { return false };
        self.reading.read += 1;
        if let Some(answer) = self.answer(point).filter(|_| goal != Some(point)) {
            self.rely_on(point, answer);
        }
        goal != Some(point)
    }

    pub(super) fn read_all(&mut self) {
        self.read_up_to(usize::MAX);
    }

    pub(super) fn read_up_to(&mut self, count: usize) {
        while self.reading.read < count && self.read_next(None) {}
    }

    /// The next point in the ledger, if it refutes `hypothesis`: that is where an earlier run
    /// checked its counterexample.
    pub(super) fn recall_counterexample(&self, hypothesis: &Dnf) -> Option<Point> {
        let mut unread = self.ledger.answers()[self.reading.read..].iter().map(|(point, _)| point);
        let point = unread.find(|point| !self.reading.used.contains_key(point))?;
        let answer = self.answer(point)?;
        refutes(Some(hypothesis), point, answer, self.sought).then(|| point.clone())
    }

    /// Takes the equivalence oracle's word for an untestable point.
    pub(super) fn trust(&mut self, point: &Point, value: bool) {
        self.assume(point, (value == self.sought).into());
    }

    /// Votes need a longer lead as more points are asked, so the early ones are topped up.
    pub(super) fn confirm_votes(&mut self) -> Result<(), Halt> {
        if self.ledger.noise.is_some() {
            let mut points: Vec<_> = self.reading.used.keys().cloned().collect();
            points.sort();
            self.settle(points, None);
        }
        self.go_on()
    }

    /// The number of the round of sampling that is under way, and the answers used before it.
    pub(super) fn round(&mut self) -> (u64, usize) {
        let used = self.points_used();
        (self.reading.rounds + 1, *self.reading.used_before_round.get_or_insert(used))
    }

    /// Ends a call of the equivalence oracle, unless it must be made again.
    pub(super) fn end_check(&mut self) -> Result<(), Halt> {
        self.go_on()?;
        self.reading.rounds += u64::from(self.reading.used_before_round.take().is_some());
        Ok(())
    }

    pub(super) fn take_fresh(&mut self) -> Vec<(Point, bool)> {
        std::mem::take(&mut self.reading.fresh)
    }

    pub(super) fn points_used(&self) -> usize {
        self.reading.used.len()
    }
}

impl fmt::Debug for Membership<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Membership")
            .field("counts", &self.ledger.counts)
            .finish_non_exhaustive()
    }
}
