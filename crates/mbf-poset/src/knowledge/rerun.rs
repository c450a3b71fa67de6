//! A second way to the maximal open points of on/off variables, for when the search's tree is lost.
//!
//! It dualizes the true answers afresh with the fast walk, which meets far fewer dead ends. That
//! walk can miss points once it has taken in a new answer, so it is run until one pass meets none.

use std::fmt;

use crate::dualize::{Growing, Job, Step};
use crate::{Knowledge, Point};

/// The work that it is allowed after each new leaf.
const REWARD: u64 = 1 << 18;
/// The work of looking at a leaf, and of taking in an answer at the start.
const POINT_WORK: u64 = 256;

#[derive(Default)]
pub(super) struct Rerun {
    /// The work that it may take, and that it has taken.
    allowed: u64,
    spent: u64,
    walk: Option<Box<dyn Growing>>,
    /// Whether a true answer has come since the walk began.
    is_outdated: bool,
    /// Whether the walk came to its end.
    is_done: bool,
}

impl Rerun {
    /// Allows it so much more work. The domain must be one that [`Job::has_lists`].
    pub(super) fn allow(&mut self, work: u64) {
        self.allowed += work;
    }

    /// Takes in new true answers. Unless these are all, it starts over.
    pub(super) fn push(&mut self, terms: &[&Point], is_all: bool) {
        self.is_outdated |= !terms.is_empty();
        self.walk.take_if(|_| !is_all);
        if let Some(walk) = &mut self.walk {
            terms.iter().for_each(|&term| walk.push(term.clone()));
        }
    }

    /// Whether it has met every maximal point that is not known to be true.
    pub(super) fn is_complete(&self) -> bool {
        self.is_done && !self.is_outdated
    }

    /// A maximal point that is not known to be true and `is_new`, if the work allowed is enough.
    pub(super) fn find(
        &mut self,
        knowledge: &Knowledge,
        is_new: impl Fn(&Point) -> bool,
    ) -> Option<Point> {
        let domain = knowledge.domain();
        while self.spent < self.allowed && !self.is_complete() {
            let walk = self.walk.get_or_insert_with(|| {
                (self.is_outdated, self.is_done) = (false, false);
                let terms = knowledge.frontier(true);
                self.spent += POINT_WORK * terms.len() as u64;
                Job::new(domain, &terms, true, usize::MAX).walk()
            });
            let (before, step) = (walk.work(), walk.step());
            self.spent += walk.work() - before;
            if step == Step::Leaf {
                self.spent += POINT_WORK;
                let leaf = Some(walk.leaf(domain.ceiling())).filter(&is_new);
                if leaf.is_some() {
                    self.allowed = self.spent + REWARD;
                    return leaf;
                }
            }
            self.is_done = step == Step::Done;
            self.walk.take_if(|_| self.is_done);
        }
        None
    }
}

/// A walk can always be made again.
impl Clone for Rerun {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for Rerun {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Rerun").finish_non_exhaustive()
    }
}
