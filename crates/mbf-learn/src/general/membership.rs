//! Membership queries as plain calls, over the ledger.
//!
//! Every run starts afresh and finds its old questions answered. To retrace its steps it must not
//! see later answers early, so it reads the ledger only as far as the last answer it asked for.

use std::fmt;
use std::slice;

use mbf_poset::Point;
use rustc_hash::FxHashMap;

use super::Dnf;
use crate::driver::Inquiry;
use crate::ledger::Ledger;
use crate::noise::Verdict;
use crate::{Answer, Error, Event, Find, Stop};

/// How far a batch looks past its oldest unanswered point.
const WINDOW: usize = 1024;

/// Whether a point and its answer make the rest of a batch needless.
type Ends<'a> = &'a dyn Fn(&Point, bool) -> bool;

/// Points to settle in order, up to the first that ends the batch.
pub(super) struct Batch<'a> {
    ledger: &'a mut Ledger,
    points: &'a [Point],
    ends: Ends<'a>,
    /// The answers to the first points.
    settled: Vec<Answer>,
    ended: bool,
    /// Why the batch is unfinished, if it is.
    pub(super) stop: Stop,
}

fn final_answer(ledger: &mut Ledger, point: &Point) -> Option<Answer> {
    match ledger.verdict(point) {
        Verdict::Sure(value) => Some(value.into()),
        Verdict::Untestable => Some(Answer::Untestable),
        Verdict::Unknown | Verdict::Likely(_) => None,
    }
}

impl Inquiry for Batch<'_> {
    fn ask(&mut self) -> Option<Point> {
        for (slot, point) in self.points.iter().enumerate().skip(self.settled.len()) {
            if self.ended || slot > self.settled.len() + WINDOW {
                break;
            }
            if let Some(answer) = final_answer(self.ledger, point) {
                let ends = answer.value().is_some_and(|value| (self.ends)(point, value));
                if slot == self.settled.len() {
                    self.settled.push(answer);
                    self.ended = ends;
                } else if ends {
                    break;
                }
            } else if !self.ledger.in_flight().contains(point) {
                self.ledger.begin(point).map_err(|stop| self.stop = stop).ok()?;
                return Some(point.clone());
            }
        }
        None
    }

    fn tell(&mut self, point: &Point, answer: Answer) -> Result<(), Error> {
        self.ledger.record(point, answer)
    }

    fn abandon(&mut self, point: &Point) {
        self.ledger.abandon(point);
    }
}

/// The session's membership oracle, lent to an [`EquivalenceOracle`](super::EquivalenceOracle).
///
/// Its queries are counted, budgeted, journalled and voted on like all others, and none is paid for
/// twice. Once the session has stopped, they go unanswered and the reply is ignored.
pub struct Membership<'a> {
    ledger: &'a mut Ledger,
    /// Runs a batch, and says whether every call succeeded.
    drive: &'a mut dyn FnMut(&mut Batch<'_>) -> bool,
    /// Which answer counts as true.
    pub(super) sought: bool,
    /// The answers that this run relies on.
    used: FxHashMap<Point, Answer>,
    /// Those of them with a value that the learner has yet to take, oldest first.
    fresh: Vec<(Point, bool)>,
    /// How many of the ledger's answers have been read.
    read: usize,
    pub(super) stop: Option<Stop>,
    /// A call failed, so that no run may follow.
    pub(super) failed: bool,
    /// A vote has turned since this run relied on it, so the run is void.
    pub(super) turned: bool,
    /// The rounds of random sampling so far.
    pub(super) rounds: u64,
}

impl<'a> Membership<'a> {
    pub(super) fn new(
        ledger: &'a mut Ledger,
        drive: &'a mut dyn FnMut(&mut Batch<'_>) -> bool,
        find: Find,
    ) -> Self {
        let mut membership = Self {
            ledger,
            drive,
            sought: true,
            used: FxHashMap::default(),
            fresh: Vec::new(),
            read: 0,
            stop: None,
            failed: false,
            turned: false,
            rounds: 0,
        };
        if find == Find::Auto {
            let ends = [true, false].map(|up| membership.ledger.domain.end(up));
            membership.settle(&ends, &|_, _| false);
        }
        if let Some(sought) = find.sought(membership.ledger) {
            membership.sought = sought;
            membership.ledger.notify(Event::Seeking(sought));
        }
        membership
    }

    /// The function's value, unless `point` is untestable or outside the domain. One query at most.
    pub fn value(&mut self, point: &Point) -> Option<bool> {
        if !self.used.contains_key(point) {
            self.ledger.domain.check(point).ok()?;
            self.settle(slice::from_ref(point), &|_, _| false);
        }
        Some(self.used.get(point)?.value()? == self.sought)
    }

    /// The first of `points` at which `hypothesis` is wrong. They are asked in order, on all jobs.
    /// Those that are untestable or outside the domain are passed over.
    pub fn find_counterexample(
        &mut self,
        hypothesis: &Dnf,
        points: impl IntoIterator<Item = Point>,
    ) -> Option<Point> {
        let valid = points.into_iter().filter(|point| self.ledger.domain.check(point).is_ok());
        let (points, sought) = (valid.collect::<Vec<_>>(), self.sought);
        self.settle(&points, &|point, answer| hypothesis.evaluate(point) != (answer == sought))
    }

    /// Whether the session has stopped, so that no more is asked.
    pub fn has_stopped(&self) -> bool {
        self.stop.is_some()
    }

    /// Asks valid `points` up to the first that `ends` the batch, and returns that one.
    pub(super) fn settle(&mut self, points: &[Point], ends: Ends<'_>) -> Option<Point> {
        if self.has_stopped() {
            return None;
        }
        let (ledger, stop) = (&mut *self.ledger, Stop::Interrupted);
        let mut batch = Batch { ledger, points, ends, settled: Vec::new(), ended: false, stop };
        self.failed = !(self.drive)(&mut batch);
        let Batch { settled, ended, stop, .. } = batch;
        for (point, &answer) in points.iter().zip(&settled) {
            while !self.used.contains_key(point) && self.read_next(Some(point)) {}
            self.rely_on(point, answer);
        }
        if self.failed || self.turned || !ended && settled.len() < points.len() {
            self.stop = Some(stop);
            self.read_all();
        }
        ended.then(|| points[settled.len() - 1].clone())
    }

    fn rely_on(&mut self, point: &Point, answer: Answer) {
        match self.used.get(point) {
            Some(&old) => self.turned |= old != answer && answer != Answer::Untestable,
            None => self.assume(point, answer),
        }
    }

    fn assume(&mut self, point: &Point, answer: Answer) {
        self.used.insert(point.clone(), answer);
        self.fresh.extend(answer.value().map(|value| (point.clone(), value)));
    }

    /// Reads one more answer of the ledger. Says whether there was one, other than to `goal`.
    fn read_next(&mut self, goal: Option<&Point>) -> bool {
        let Some((point, _)) = self.ledger.answers().get(self.read).cloned() else { return false };
        self.read += 1;
        if goal == Some(&point) {
            return false;
        }
        if let Some(answer) = final_answer(self.ledger, &point) {
            self.rely_on(&point, answer);
        }
        true
    }

    pub(super) fn read_all(&mut self) {
        while self.read_next(None) {}
    }

    /// The next point in the ledger, if it refutes `hypothesis`: that is where an earlier run
    /// checked its counterexample.
    pub(super) fn recall_counterexample(&mut self, hypothesis: &Dnf) -> Option<Point> {
        let mut unread = self.ledger.answers()[self.read..].iter().map(|(point, _)| point);
        let point = unread.find(|point| !self.used.contains_key(point))?.clone();
        let value = final_answer(self.ledger, &point)?.value()? == self.sought;
        (hypothesis.evaluate(&point) != value).then_some(point)
    }

    /// Takes the equivalence oracle's word for an untestable point.
    pub(super) fn trust(&mut self, point: &Point, value: bool) {
        self.assume(point, (value == self.sought).into());
    }

    /// Votes need a longer lead as more points are asked, so the early ones are topped up.
    pub(super) fn confirm_votes(&mut self) {
        if self.ledger.noise.is_some() {
            let mut points: Vec<_> = self.used.keys().cloned().collect();
            points.sort();
            self.settle(&points, &|_, _| false);
        }
    }

    pub(super) fn take_fresh(&mut self) -> impl Iterator<Item = (Point, bool)> + '_ {
        self.fresh.drain(..).map(|(point, answer)| (point, answer == self.sought))
    }

    pub(super) fn points_used(&self) -> usize {
        self.used.len()
    }

    pub(super) fn untestable(&self) -> Vec<Point> {
        let untestable = self.used.iter().filter(|(_, answer)| **answer == Answer::Untestable);
        let mut points: Vec<_> = untestable.map(|(point, _)| point.clone()).collect();
        points.sort();
        points
    }
}

impl fmt::Debug for Membership<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Membership")
            .field("counts", &self.ledger.counts)
            .field("stop", &self.stop)
            .finish_non_exhaustive()
    }
}
