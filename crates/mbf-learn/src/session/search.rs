//! The search for a monotone function: a learner, and the proof that it has left nothing open.

use mbf_poset::Point;
use rustc_hash::FxHashSet;

use super::direction::Find;
use super::explorer::Explorer;
use super::goal::Goal;
use super::ledger::Ledger;
use super::status::{Event, Next, Stop};
use super::votes::Votes;
use crate::{Context, Error, Learner, News, Strategy};

/// With so many answers since its last proposal, a learner can take seconds to catch up.
const BACKLOG: usize = 512;

pub(super) struct Search {
    strategy: Box<dyn Strategy>,
    learner: Box<dyn Learner>,
    /// How many of the ledger's answers the learner has heard of.
    heard: usize,
    /// How many there were at its last proposal.
    proposed_at: usize,
    /// The rest of the learner's last batch, last first. An answer makes it void.
    batch: Vec<Point>,
    pub(super) votes: Votes,
    explorer: Explorer,
    pub(super) goal: Goal,
    announced: FxHashSet<Point>,
    /// Those of them that rest on beliefs which were forgotten since.
    doubted: Vec<Point>,
}

impl Search {
    pub(super) fn new(
        strategy: Box<dyn Strategy>,
        goal: Goal,
        ledger: &Ledger,
    ) -> Result<Self, Error> {
        Ok(Self {
            learner: strategy.start(&ledger.testable)?,
            strategy,
            heard: 0,
            proposed_at: 0,
            batch: Vec::new(),
            votes: Votes::new(ledger),
            explorer: Explorer::default(),
            goal,
            announced: FxHashSet::default(),
            doubted: Vec::new(),
        })
    }

    /// Forgets all beliefs, so that the ledger is read anew.
    pub(super) fn restart(&mut self, ledger: &Ledger, has_new_terms: bool) -> Result<(), Error> {
        if has_new_terms || !self.learner.start_over() {
            self.learner = self.strategy.start(&ledger.testable)?;
            (self.heard, self.proposed_at) = (0, 0);
        }
        (self.votes, self.explorer) = (Votes::new(ledger), Explorer::default());
        self.goal.restart();
        self.doubted = self.announced.iter().cloned().collect();
        self.doubted.sort_unstable();
        Ok(())
    }

    /// The ledger has dropped so many answers at `point`.
    pub(super) fn hear_of_retraction(&mut self, point: &Point, dropped: usize) {
        self.heard = self.heard.saturating_sub(dropped);
        self.learner.hear(News::Retraction(point));
    }

    /// Reads the ledger's new answers. False if one overturns a belief, which needs a restart.
    pub(super) fn take_in(&mut self, ledger: &mut Ledger, sought: bool) -> bool {
        self.batch.clear();
        let is_narrowed = ledger.has_untestable();
        for (index, (point, answer)) in ledger.answers().iter().enumerate().skip(self.heard) {
            self.learner.hear(match answer.value() {
                _ if is_narrowed && ledger.testable.check(point).is_err() => continue,
                None => News::Skip(point),
                Some(said) if ledger.is_repeat(index) => News::Repeat(point, said == sought),
                Some(said) => News::Answer(point, said == sought),
            });
        }
        self.heard = ledger.answers().len();
        let holds = self.votes.take_in(ledger, sought, self.learner.weighs_noise());
        if holds && self.votes.conflict.is_none() && !self.goal.is_idle(ledger) {
            let sure = self.votes.sure();
            let has_fallen = |cause: &mut Point| {
                let mut lower = sure.domain().covers(cause, false);
                sure.implies(cause, false) || lower.any(|cover| sure.implies(&cover, true))
            };
            for cause in self.doubted.extract_if(.., has_fallen) {
                self.announced.remove(&cause);
                ledger.notify(Event::Withdrawn(&cause));
            }
            for cause in self.goal.new_causes(ledger, sure) {
                self.doubted.retain(|other| other != cause);
                if ledger.is_observed() && self.announced.insert(cause.clone()) {
                    ledger.notify(Event::Cause(cause));
                }
            }
            self.goal.survey(ledger, self.votes.sure());
        }
        holds
    }

    /// A vote that is due, a question for the goal, a new point, or else a vote that the proof lacks.
    pub(super) fn next(&mut self, ledger: &Ledger, find: Find, wanted: usize) -> Next {
        if (ledger.noise.is_some() || !self.goal.is_idle(ledger))
            && let Some(next) = self.vote_or_goal(ledger)
        {
            return next;
        }
        if let Some(point) = self.propose(ledger, wanted) {
            return Ok(point);
        }
        let waiting = (!ledger.in_flight().is_empty()).then_some(Stop::Running);
        if let Some(stop) =
            waiting.or(ledger.interruption().filter(|_| !self.explorer.is_exhausted()))
        {
            return Err(stop);
        }
        let undecided = self.explorer.has_undecided(&self.votes.working);
        self.votes.prove(ledger, find).ok_or(if undecided { Stop::Skipped } else { Stop::Complete })
    }

    fn vote_or_goal(&mut self, ledger: &Ledger) -> Option<Next> {
        if let Some(point) = (!self.goal.is_reached()).then(|| self.votes.next(ledger)).flatten() {
            return Some(Ok(point));
        }
        let (knowledge, explorer) = (&self.votes.working, &mut self.explorer);
        let context = Context { knowledge, ledger, explorer, wanted_causes: None };
        self.goal.next(&context, self.votes.sure())
    }

    /// The learner's choice if it is open, or else any open point.
    fn propose(&mut self, ledger: &Ledger, wanted: usize) -> Option<Point> {
        let (knowledge, explorer) = (&self.votes.working, &mut self.explorer);
        let wanted_causes = self.goal.wish.max_causes;
        let mut context = Context { knowledge, ledger, explorer, wanted_causes };
        if self.heard > self.proposed_at + BACKLOG {
            context.find_open()?;
        }
        self.proposed_at = self.heard;
        if self.batch.is_empty() && wanted > 1 {
            self.batch = self.learner.propose_batch(&mut context, wanted);
            self.batch.reverse();
        }
        let is_single = self.batch.is_empty() && wanted <= 1;
        match if is_single { self.learner.propose(&mut context) } else { self.batch.pop() } {
            Some(point)
                if ledger.testable.check(&point).is_ok()
                    && !ledger.is_blocked(&point)
                    && (self.learner.pays_for_implied() || knowledge.value(&point).is_none()) =>
            {
                Some(point)
            }
            None if !ledger.in_flight().is_empty() => None,
            _ => context.find_open(),
        }
    }
}
