//! What was asked and paid for, under which limits. It assumes nothing about the function.

use std::cell::{Ref, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mbf_poset::{Conflict, Domain, Point};
use rustc_hash::{FxHashMap, FxHashSet};

use super::noise::{Noise, Tally, Verdict};
use super::status::{Counts, Event, Stop};
use crate::journal::{Entry, Journal, Record, Writer};
use crate::{Answer, Error};

/// Even the smallest job takes about so many answers.
const FEW_ANSWERS: usize = 16;

pub(crate) type Observer = Box<dyn FnMut(Event<'_>) + Send>;

pub(crate) struct Ledger {
    pub(crate) domain: Domain,
    /// The part of the domain that the search works on.
    pub(crate) testable: Domain,
    pub(crate) noise: Option<Noise>,
    /// How much the user suspects each variable.
    pub(crate) prior: Vec<f64>,
    pub(crate) counts: Counts,
    pub(super) max_queries: u64,
    pub(super) deadline: Option<Instant>,
    pub(super) cancel: Option<Arc<AtomicBool>>,
    pub(super) observer: Option<Observer>,
    journal: Option<Box<Writer>>,
    /// Every answer that stands, oldest first.
    answers: Vec<(Point, Answer)>,
    /// Brought up to date when it is read. Plain monotone learning never needs it.
    tallies: RefCell<Tallies>,
    untestable: FxHashSet<Point>,
    /// The points whose first answer is a hint.
    hints: FxHashSet<Point>,
    pub(super) takes_hints: bool,
    in_flight: Vec<Point>,
    /// When each point in flight was asked, if there is a journal, which alone needs to know.
    asked_at: Vec<Instant>,
}

#[derive(Default)]
struct Tallies {
    /// For each point, the position of its first answer and the count of all.
    points: FxHashMap<Point, (usize, Tally)>,
    read: usize,
}

impl Ledger {
    /// An empty ledger without limits.
    pub(super) fn new(domain: &Domain) -> Self {
        Self {
            domain: domain.clone(),
            testable: domain.clone(),
            noise: None,
            prior: Vec::new(),
            counts: Counts::default(),
            max_queries: u64::MAX,
            deadline: None,
            cancel: None,
            observer: None,
            journal: None,
            answers: Vec::with_capacity(FEW_ANSWERS),
            tallies: RefCell::default(),
            untestable: FxHashSet::default(),
            hints: FxHashSet::default(),
            takes_hints: true,
            in_flight: Vec::new(),
            asked_at: Vec::new(),
        }
    }

    /// Replays a journal, and writes to it from now on.
    pub(super) fn open(&mut self, journal: Journal) -> Result<(), Error> {
        let (writer, records) = journal.open(&self.domain)?;
        self.takes_hints = records.iter().all(|(_, entry)| *entry != Entry::HintsDropped);
        let mut retracted = FxHashSet::default();
        let stands = |(point, entry): &Record| {
            retracted.extend((*entry == Entry::Retraction).then(|| point.clone()));
            !retracted.contains(point)
        };
        for (point, entry) in
            Vec::from_iter(records.into_iter().rev().filter(stands)).into_iter().rev()
        {
            match entry {
                Entry::Answer(answer) => self.keep(point, answer),
                Entry::Hint(said) if self.wants_hint(&point) => self.keep_hint(point, said),
                _ => {}
            }
        }
        self.journal = Some(writer.into());
        Ok(())
    }

    /// Retracts the answers at these points, each of which must have one, and if `skips` is set,
    /// at those that have no real answer.
    pub(super) fn amend(&mut self, mut points: Vec<Point>, skips: bool) -> Result<(), Error> {
        for point in &points {
            self.domain.check(point)?;
            if self.first(point).is_none() {
                return Err(Error::NoAnswer(self.domain.describe(point)));
            }
        }
        if points.is_empty() && self.answers.is_empty() {
            return Ok(());
        }
        let skipped =
            self.answers.iter().filter(|(point, _)| skips && self.tally(point).values() == 0);
        points.extend(skipped.map(|(point, _)| point.clone()));
        self.retract(&points)?;
        self.counts.reused = (self.answers.len() - self.hints.len()) as u64;
        Ok(())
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

    fn tallies(&self) -> Ref<'_, Tallies> {
        if self.tallies.borrow().read < self.answers.len() {
            let Tallies { points, read } = &mut *self.tallies.borrow_mut();
            for (index, (point, answer)) in self.answers.iter().enumerate().skip(*read) {
                points.entry(point.clone()).or_insert((index, Tally::default())).1.add(*answer);
            }
            *read = self.answers.len();
        }
        self.tallies.borrow()
    }

    pub(crate) fn tally(&self, point: &Point) -> Tally {
        self.tallies().points.get(point).map(|&(_, tally)| tally).unwrap_or_default()
    }

    /// The answers to `point` from position `since` on. Linear in the answers from there.
    pub(crate) fn tally_since(&self, point: &Point, since: usize) -> Tally {
        if since == 0 {
            return self.tally(point);
        }
        let mut tally = Tally::default();
        let later = self.answers.iter().skip(since).filter(|(other, _)| other == point);
        later.for_each(|&(_, answer)| tally.add(answer));
        tally
    }

    /// The position of the first answer to `point`.
    pub(crate) fn first(&self, point: &Point) -> Option<usize> {
        self.tallies().points.get(point).map(|&(index, _)| index)
    }

    /// How many answers there were once both points of a conflict had one.
    pub(crate) fn seen_by(&self, conflict: &Conflict) -> usize {
        self.first(&conflict.true_at).max(self.first(&conflict.false_at)).map_or(0, |i| i + 1)
    }

    /// The first answer at each point, after its position.
    pub(crate) fn first_answers(&self) -> impl DoubleEndedIterator<Item = (usize, &Point, Answer)> {
        let all = self.answers.iter().enumerate().map(|(i, (point, answer))| (i, point, *answer));
        all.filter(|&(i, point, _)| self.first(point) == Some(i))
    }

    /// Each point that has had several true or false answers, oldest first: whether the first was
    /// true, and the count of all.
    pub(crate) fn repeated(&self) -> Vec<(&Point, bool, Tally)> {
        let tallies = self.tallies();
        let mut found =
            Vec::from_iter(tallies.points.values().filter(|(_, tally)| tally.values() > 1));
        found.sort_unstable_by_key(|(index, _)| index);
        let entry = |&(index, tally): &(usize, Tally)| {
            let (point, answer) = &self.answers[index];
            (point, answer.value().unwrap_or(tally.count(true) > 0), tally)
        };
        found.into_iter().map(entry).collect()
    }

    /// Whether a point is untestable.
    pub(super) fn has_untestable(&self) -> bool {
        !self.untestable.is_empty()
    }

    /// Whether an earlier answer is about the same point as the one at `index`.
    #[inline]
    pub(super) fn is_repeat(&self, index: usize) -> bool {
        // No point is asked twice without a look at its tally.
        let may_be = self.noise.is_some() || self.tallies.borrow().read > 0;
        may_be && self.first(&self.answers[index].0) != Some(index)
    }

    /// What the answers to this very point amount to.
    pub(crate) fn verdict(&self, point: &Point) -> Verdict {
        let (tally, points) = (self.tally(point), self.tallies().points.len().max(1));
        self.noise.map_or_else(|| tally.exact_verdict(), |noise| noise.verdict(tally, points))
    }

    /// Why work must stop now, even in the middle of a search.
    #[inline]
    pub(crate) fn interruption(&self) -> Option<Stop> {
        if self.cancel.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Some(Stop::Interrupted);
        }
        self.deadline.is_some_and(|end| Instant::now() >= end).then_some(Stop::Budget)
    }

    /// Puts `point` in flight, or says which limit forbids it.
    #[inline]
    pub(crate) fn begin(&mut self, point: &Point) -> Result<(), Stop> {
        let spent = (self.counts.queries >= self.max_queries).then_some(Stop::Budget);
        if let Some(stop) = self.interruption().or(spent) {
            return Err(stop);
        }
        self.counts.queries += 1;
        self.in_flight.push(point.clone());
        self.asked_at.extend(self.journal.is_some().then(Instant::now));
        Ok(())
    }

    /// Takes `point` out of flight, if it is there, and says when it was asked.
    #[inline]
    fn end(&mut self, point: &Point) -> Option<(Point, Option<Instant>)> {
        let slot = self.in_flight.iter().position(|other| other == point)?;
        let asked_at = self.journal.is_some().then(|| self.asked_at.remove(slot));
        (slot..self.in_flight.len() - 1).for_each(|i| self.in_flight.swap(i, i + 1));
        Some((self.in_flight.pop()?, asked_at))
    }

    /// Ends a call that gave no answer.
    pub(crate) fn abandon(&mut self, point: &Point) -> bool {
        let was_in_flight = self.end(point).is_some();
        self.counts.failed += u64::from(was_in_flight);
        was_in_flight
    }

    /// Journals and keeps an answer about a point of the domain. If the journal fails, the answer
    /// is kept all the same, and the next write tries it again.
    #[inline]
    pub(crate) fn record(&mut self, point: &Point, answer: Answer) -> Result<(), Error> {
        let Some((asked, asked_at)) = self.end(point) else {
            self.counts.reused += 1;
            self.keep(point.clone(), answer);
            // An answer from outside may have cost any amount.
            return self.write([(point, Entry::Answer(answer))], Duration::MAX);
        };
        let written = asked_at.map(|at| self.write([(point, Entry::Answer(answer))], at.elapsed()));
        self.keep(asked, answer);
        self.counts.untestable += u64::from(answer == Answer::Untestable);
        self.notify(Event::Answered { point, answer, counts: self.counts });
        written.unwrap_or(Ok(()))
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
        let records = answers.iter().map(|(point, answer)| (point, Entry::Answer(*answer)));
        let written = self.write(records, Duration::MAX);
        self.counts.reused += answers.len() as u64;
        answers.into_iter().for_each(|(point, answer)| self.keep(point, answer));
        written
    }

    pub(crate) fn has_hints(&self) -> bool {
        !self.hints.is_empty()
    }

    /// Whether the answer at `index` is a hint. If so, the one before it brought it.
    pub(crate) fn is_hint(&self, index: usize) -> bool {
        let point = &self.answers[index].0;
        self.has_hints() && self.hints.contains(point) && self.first(point) == Some(index)
    }

    /// Whether a hint is all that gives `point` a value.
    pub(crate) fn is_hinted(&self, point: &Point) -> bool {
        self.hints.contains(point) && self.tally(point).values() == 1
    }

    /// Journals and keeps a hint, unless the point has an answer or hints have been dropped.
    pub(super) fn record_hint(&mut self, point: &Point, said: bool) -> Result<(), Error> {
        if !self.wants_hint(point) {
            return Ok(());
        }
        self.keep_hint(point.clone(), said);
        self.write([(point, Entry::Hint(said))], Duration::ZERO)
    }

    fn wants_hint(&self, point: &Point) -> bool {
        self.takes_hints && self.first(point).is_none()
    }

    fn keep_hint(&mut self, point: Point, said: bool) {
        self.hints.insert(point.clone());
        self.keep(point, said.into());
    }

    /// Drops every hint, and takes no more.
    pub(super) fn drop_hints(&mut self) -> Result<(), Error> {
        // Only the first answer at each point finds it still in the set.
        self.answers.retain(|(point, _)| !self.hints.remove(point));
        self.tallies.take();
        self.takes_hints = false;
        // A skip that a hint had outweighed counts again.
        for (point, answer) in std::mem::take(&mut self.answers) {
            self.keep(point, answer);
        }
        self.write([(&self.domain.bottom(), Entry::HintsDropped)], Duration::MAX)
    }

    /// Drops every answer to these points, with the hints that they brought, and says whether there
    /// was one.
    pub(super) fn retract(&mut self, points: &[Point]) -> Result<bool, Error> {
        let named = FxHashSet::from_iter(points);
        let brought = (1..self.answers.len())
            .filter(|&i| self.is_hint(i) && named.contains(&self.answers[i - 1].0))
            .map(|i| &self.answers[i].0)
            .filter(|hint| self.is_hinted(hint));
        let points = Vec::from_iter(points.iter().chain(brought).cloned());
        let mut found = FxHashSet::default();
        let held = points.iter().filter(|point| self.first(point).is_some());
        let points: Vec<_> = held.filter(|point| found.insert(*point)).collect();
        if !points.is_empty() {
            self.answers.retain(|(point, _)| !found.contains(point));
            self.untestable.retain(|point| !found.contains(point));
            self.hints.retain(|point| !found.contains(point));
            self.tallies.take();
            self.write(points.iter().map(|&point| (point, Entry::Retraction)), Duration::MAX)?;
        }
        Ok(!points.is_empty())
    }

    /// Forgets that the questions in flight were ever put.
    pub(super) fn drop_flight(&mut self) {
        self.counts.queries -= self.in_flight.drain(..).len() as u64;
        self.counts.checks = self.counts.checks.min(self.counts.queries);
        self.asked_at.clear();
    }

    fn write<'a>(
        &mut self,
        records: impl IntoIterator<Item = (&'a Point, Entry)>,
        cost: Duration,
    ) -> Result<(), Error> {
        let Some(journal) = &mut self.journal else { return Ok(()) };
        Ok(journal.append(&self.domain, records, cost)?)
    }

    #[inline]
    fn keep(&mut self, point: Point, answer: Answer) {
        let is_doubtful = answer == Answer::Untestable || self.is_untestable(&point);
        self.answers.push((point, answer));
        if is_doubtful {
            self.review_skips();
        }
    }

    /// Settles whether the point of the last answer is untestable.
    #[cold]
    fn review_skips(&mut self) {
        let Some((point, _)) = self.answers.last() else { return };
        if self.verdict(point) == Verdict::Untestable {
            self.untestable.insert(point.clone());
        } else {
            self.untestable.remove(point);
        }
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
