//! What a session has found out about its oracle: its troubles, and what its hints imply.

use mbf_poset::{Conflict, Knowledge, Point};

use super::checks::regions::Regions;
use super::ledger::Ledger;
use super::noise::Verdict;
use super::votes::Votes;

/// All of it is derived from the ledger.
#[derive(Default)]
pub(super) struct Trouble {
    /// If the session has found the oracle flaky: how many answers it last estimated the rates from.
    pub(super) estimated: Option<usize>,
    /// Two steady answers that no monotone function gives.
    pub(super) exception: Option<Conflict>,
    /// Whether a rule with an exception has been announced.
    pub(super) is_named: bool,
    /// A point that no longer gives its earlier answer.
    pub(super) changed: Option<Point>,
    pub(super) regions: Regions,
    /// While the search works on a part of the domain, what is sure on all of it.
    pub(super) whole: Option<Box<Whole>>,
}

impl Trouble {
    /// What is sure on the whole domain, of which the search's `votes` may cover only a part.
    pub(super) fn knowledge<'a>(&'a self, votes: &'a Votes) -> &'a Knowledge {
        self.whole.as_ref().map_or(votes.sure(), |whole| &whole.knowledge)
    }

    /// Has the session vote from its first answer on, and not only once repeats have disagreed.
    pub(super) fn expect_flakes(&mut self) {
        self.estimated = Some(0);
    }
}

pub(super) struct Whole {
    pub(super) knowledge: Knowledge,
    pub(super) conflict: Option<Conflict>,
    read: usize,
}

impl Whole {
    pub(super) fn new(ledger: &Ledger) -> Self {
        Self { knowledge: Knowledge::new(&ledger.domain), conflict: None, read: 0 }
    }

    pub(super) fn take_in(&mut self, ledger: &Ledger, sought: bool) {
        let start = std::mem::replace(&mut self.read, ledger.answers().len());
        for (point, answer) in &ledger.answers()[start..] {
            let is_sure = |&said: &bool| {
                ledger.noise.is_none() || ledger.verdict(point) == Verdict::Sure(said)
            };
            if let Some(said) = answer.value().filter(is_sure)
                && let Err(mbf_poset::Error::Conflict(conflict)) =
                    self.knowledge.insert(point.clone(), said == sought)
            {
                self.conflict.get_or_insert(conflict);
            }
        }
    }
}

/// What the hints imply, and what the answers and hints imply together. Both are made only once
/// there is a hint.
#[derive(Default)]
pub(super) struct Hints {
    pub(super) implied: Option<Box<[Knowledge; 2]>>,
    /// How many of the ledger's answers have been read.
    pub(super) read: usize,
}
