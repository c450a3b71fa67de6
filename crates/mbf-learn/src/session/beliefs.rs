//! From the ledger's answers to what is believed about a monotone function.

use std::cmp::Reverse;

use mbf_poset::{Conflict, Error, Knowledge, Point};
use rustc_hash::FxHashSet;

use crate::ledger::Ledger;
use crate::noise::Verdict;
use crate::{Answer, Find};

pub(super) struct Beliefs {
    /// What the learner sees. Under noise it rests on short votes.
    pub(super) working: Knowledge,
    /// Under noise, the part that rests on sure votes.
    sure: Option<Knowledge>,
    /// The first pair of sure answers that disagree.
    pub(super) conflict: Option<Conflict>,
}

impl Beliefs {
    pub(super) fn new(ledger: &Ledger) -> Self {
        Self {
            working: Knowledge::new(&ledger.domain),
            sure: ledger.noise.map(|_| Knowledge::new(&ledger.domain)),
            conflict: None,
        }
    }

    pub(super) fn sure(&self) -> &Knowledge {
        self.sure.as_ref().unwrap_or(&self.working)
    }

    /// Reads the whole ledger into fresh beliefs. Under noise, clear votes overrule close ones.
    pub(super) fn replay(&mut self, ledger: &mut Ledger, sought: bool) {
        let Some(noise) = ledger.noise else {
            for (point, answer) in ledger.answers() {
                self.trust(point, *answer, sought);
            }
            return;
        };
        let mut seen = FxHashSet::default();
        let points = ledger.answers().iter().map(|(point, _)| point);
        let mut points: Vec<_> = points.filter(|&point| seen.insert(point)).cloned().collect();
        points.sort_by_cached_key(|point| Reverse(noise.lead(ledger.tally(point)).1));
        for point in points {
            match ledger.verdict(&point) {
                Verdict::Sure(said) => self.trust(&point, said.into(), sought),
                Verdict::Likely(said) => _ = self.working.insert(point, said == sought),
                Verdict::Unknown | Verdict::Untestable => {}
            }
        }
    }

    /// Takes in the ledger's newest answer. False if it overturns a belief, so that the ledger
    /// must be replayed.
    pub(super) fn absorb(
        &mut self,
        ledger: &mut Ledger,
        point: &Point,
        answer: Answer,
        sought: bool,
    ) -> bool {
        if ledger.noise.is_none() {
            self.trust(point, answer, sought);
            return true;
        }
        match ledger.verdict(point) {
            Verdict::Sure(said) if self.working.implies(point, said != sought) => return false,
            Verdict::Sure(said) => self.trust(point, said.into(), sought),
            Verdict::Likely(said) => _ = self.working.insert(point.clone(), said == sought),
            Verdict::Untestable => return !self.working.answers().iter().any(|(p, _)| p == point),
            Verdict::Unknown => {}
        }
        true
    }

    fn trust(&mut self, point: &Point, answer: Answer, sought: bool) {
        let Some(said) = answer.value() else { return };
        for knowledge in self.sure.iter_mut().chain([&mut self.working]) {
            if let Err(Error::Conflict(conflict)) = knowledge.insert(point.clone(), said == sought)
            {
                self.conflict.get_or_insert(conflict);
            }
        }
    }

    /// The frontier points whose votes are not sure. They alone decide the result, with the ends
    /// if those told the direction.
    pub(super) fn unproven(&self, ledger: &mut Ledger, find: Find) -> Vec<Point> {
        if ledger.noise.is_none() {
            return Vec::new();
        }
        let frontiers = [true, false].into_iter().flat_map(|value| self.working.frontier(value));
        let ends = (find == Find::Auto).then(|| [true, false].map(|up| ledger.domain.end(up)));
        frontiers
            .chain(ends.into_iter().flatten())
            .filter(|point| !ledger.verdict(point).is_final())
            .collect()
    }
}
