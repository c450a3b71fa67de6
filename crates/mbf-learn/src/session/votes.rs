//! From the ledger's answers to what is believed of a monotone function, and what to ask again.
//!
//! A learner that weighs noise itself chooses its own repeats, and is shown sure votes only. Any
//! other runs on short votes. A right answer is soon superseded, or else is on the
//! border and needs repeats anyway. No right answer supersedes a wrong one, and the work spent
//! around that draws further wrong answers. So the longer a point lasts, the clearer its vote must be.

use std::cmp::Reverse;
use std::collections::VecDeque;

use mbf_poset::{Conflict, Error, Knowledge, Point};

use super::direction::Find;
use super::ledger::Ledger;
use super::noise::Verdict;

/// After so many further calls, a point on the frontier must be as clear as so many short votes.
const REVIEWS: [(usize, u32); 3] = [(8, 2), (48, 3), (240, SURE)];
/// More short votes than any point gets: it is asked until it is sure.
const SURE: u32 = u32::MAX;
/// To review more answers than this at once, as after a restart, it pays to list the frontiers.
const FEW_REVIEWED: usize = 64;

pub(super) struct Votes {
    /// What the learner sees. Under noise it rests on short votes.
    pub(super) working: Knowledge,
    /// Under noise, the part that rests on sure votes.
    sure: Option<Box<Knowledge>>,
    /// The first pair of sure answers that disagree.
    pub(super) conflict: Option<Conflict>,
    sought: bool,
    /// Whether short votes are left to the learner.
    is_passive: bool,
    /// How many of the ledger's answers have been read, and have been through each review.
    read: usize,
    reviewed: [usize; REVIEWS.len()],
    /// Points to ask until they agree with the beliefs, as clearly as so many short votes.
    queue: VecDeque<(Point, u32)>,
}

impl Votes {
    pub(super) fn new(ledger: &Ledger) -> Self {
        Self {
            working: Knowledge::new(&ledger.testable),
            sure: ledger.noise.map(|_| Knowledge::new(&ledger.testable).into()),
            conflict: None,
            sought: true,
            is_passive: false,
            read: 0,
            reviewed: Default::default(),
            queue: VecDeque::new(),
        }
    }

    pub(super) fn sure(&self) -> &Knowledge {
        self.sure.as_deref().unwrap_or(&self.working)
    }

    /// Reads the ledger's new answers. False if one overturns a belief, so that fresh votes must
    /// read all of them, where clear votes overrule close ones.
    #[inline]
    pub(super) fn take_in(&mut self, ledger: &Ledger, sought: bool, is_passive: bool) -> bool {
        let start = std::mem::replace(&mut self.read, ledger.answers().len());
        self.sought = sought;
        let Some(noise) = ledger.noise else {
            for (point, answer) in &ledger.answers()[start..] {
                answer.value().iter().for_each(|&said| self.trust(point, said));
            }
            return true;
        };
        if std::mem::replace(&mut self.is_passive, is_passive) != is_passive && start > 0 {
            return false;
        }
        let is_news = |&index: &usize| start > 0 || !ledger.is_repeat(index);
        let mut points: Vec<_> =
            (start..self.read).filter(is_news).map(|i| &ledger.answers()[i].0).collect();
        points.sort_by_cached_key(|point| Reverse(noise.lead(ledger.tally(point)).1.to_bits()));
        for point in points {
            let is_believed = || self.working.answers().iter().any(|(other, _)| other == point);
            match ledger.verdict(point) {
                Verdict::Sure(said) if start > 0 && self.working.implies(point, said != sought) => {
                    return false;
                }
                Verdict::Untestable if is_believed() => return false,
                Verdict::Sure(said) => self.trust(point, said),
                Verdict::Likely(said) if !is_passive => {
                    _ = self.working.insert(point.clone(), said == sought)
                }
                Verdict::Likely(_) | Verdict::Unknown | Verdict::Untestable => {}
            }
            if start > 0 && (!is_passive || self.working.value(point).is_some()) {
                self.queue.push_back((point.clone(), 1));
            }
        }
        true
    }

    #[inline]
    fn trust(&mut self, point: &Point, said: bool) {
        let mut insert = |knowledge: &mut Knowledge| {
            if let Err(Error::Conflict(conflict)) =
                knowledge.insert(point.clone(), said == self.sought)
            {
                self.conflict.get_or_insert(conflict);
            }
        };
        self.sure.as_deref_mut().into_iter().for_each(&mut insert);
        insert(&mut self.working);
    }

    /// A point whose vote is not clear enough, and that is not in flight.
    pub(super) fn next(&mut self, ledger: &Ledger) -> Option<Point> {
        let noise = ledger.noise?;
        let short_votes = |point: &Point| noise.short_votes(ledger.tally(point));
        for (cursor, (age, votes)) in self.reviewed.iter_mut().zip(REVIEWS) {
            let old = ledger.answers().len().saturating_sub(age);
            let due = ledger.answers().get(*cursor..old).unwrap_or_default();
            let frontiers =
                (due.len() > FEW_REVIEWED).then(|| [true, false].map(|v| self.working.frontier(v)));
            let is_on_frontier = |point| match &frontiers {
                Some(sides) => sides.iter().any(|side| side.binary_search(point).is_ok()),
                None => is_latest_word(&self.working, point),
            };
            for (point, _) in due {
                if short_votes(point) < votes
                    && !ledger.verdict(point).is_final()
                    && is_on_frontier(point)
                {
                    self.queue.push_back((point.clone(), votes));
                }
            }
            *cursor = old;
        }
        let mut slot = 0;
        while let Some((point, votes)) = self.queue.get(slot) {
            let verdict = ledger.verdict(point);
            let believed = self.working.value(point).map(|value| value == self.sought);
            let agrees = believed.is_some_and(|said| verdict == Verdict::Likely(said));
            // An answer that sure votes predict needs no vote of its own.
            let said = noise.lead(ledger.tally(point)).0;
            let was_expected = *votes == 1 && self.sure().implies(point, said == self.sought);
            if ledger.in_flight().contains(point) {
                slot += 1;
            } else if verdict.is_final() || was_expected || agrees && short_votes(point) >= *votes {
                self.queue.remove(slot);
            } else {
                return Some(point.clone());
            }
        }
        None
    }

    /// Once nothing is open: a frontier point whose vote is not sure. Those alone decide the
    /// result, with the ends if they told the direction.
    pub(super) fn prove(&mut self, ledger: &Ledger, find: Find) -> Option<Point> {
        ledger.noise?;
        let frontiers = [true, false].into_iter().flat_map(|value| self.working.frontier(value));
        self.queue.extend(frontiers.chain(find.ends(ledger)).map(|point| (point, SURE)));
        self.next(ledger)
    }
}

/// Whether `point` is on a frontier. An answer that settles an earlier one always comes after it.
fn is_latest_word(knowledge: &Knowledge, point: &Point) -> bool {
    let latest = knowledge.answers().iter().rfind(|(other, value)| other.implies(*value, point));
    latest.is_some_and(|(other, _)| other == point)
}
