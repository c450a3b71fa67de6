//! What a run sets out to prove, and when it climbs the ladder of sizes on the way.

use mbf_poset::{Causes, Domain, Found, Knowledge, Point, Search, TooLarge};

use super::checks::plan::WHOLE_BORDER;
use super::ledger::Ledger;
use super::proof::{Proof, size_limit, votes_for};
use super::status::{Event, Next, Stop};
use crate::error::check;
use crate::ladder::gaps::{Gap, Gaps};
use crate::ladder::outlook::least_passes;
use crate::ladder::rung::Rung;
use crate::{Context, Error};

/// The full proof is far off while it needs so many times the answers so far. So the ladder adds
/// at most a fiftieth to its cost.
const FAR: u64 = 50;
/// The first few causes say too little of the others.
const FIRST_CLIMB: usize = 64;
/// The progress is worked out whenever the answers have grown by one in so many.
const SURVEY_STEP: usize = 64;
/// The word operations that a proof may take for a report of progress, and for a result.
const SURVEY_WORK: u64 = 1 << 20;
const RESULT_WORK: u64 = 1 << 28;
/// The checks of a partial result ask about so many more points than those of a whole one.
const PARTIAL_CHECKS: u64 = 12;

/// What is enough for the user. Without either, only the whole function is.
#[derive(Clone, Copy, Default)]
pub(super) struct Wish {
    pub(super) max_size: Option<usize>,
    pub(super) max_causes: Option<usize>,
    /// Whether the checks will repeat the answers that the result rests on.
    pub(super) is_checked: bool,
}

impl Wish {
    /// Refuses what cannot be had, and drops a size that every cause has.
    pub(super) fn checked(mut self, domain: &Domain) -> Result<Self, Error> {
        check(self.max_size != Some(0), "largest size", "at least 1", 0.0)?;
        check(self.max_causes != Some(0), "number of causes", "at least 1", 0.0)?;
        if self.max_size.is_some() && domain.has_elements() {
            return Err(Error::Unused("a largest size", "the elements of a poset"));
        }
        let count = domain.variables().len();
        self.max_size = self.max_size.filter(|&size| size < count);
        if let Some(size) = self.max_size {
            let what = format!("variables in a cause, for a proof among {count} variables");
            TooLarge::new(what, size_limit(domain), "choose a smaller size").check(size)?;
        }
        Ok(self)
    }
}

#[derive(Default)]
pub(super) struct Goal {
    pub(super) wish: Wish,
    /// Whether it may take turns with the learner.
    may_climb: bool,
    /// The confirmed causes: by sure votes, and under noise by short ones too.
    causes: Causes,
    likely_causes: Causes,
    /// How many sizes the ladder has nothing more to ask of, and its work on the next.
    climbed: usize,
    rung: Option<Box<Rung>>,
    proof: Proof,
    /// Points to ask until their votes are sure.
    votes: Vec<Point>,
    /// The answers that the next survey waits for, and the causes that the last one knew.
    next_survey: usize,
    surveyed_causes: usize,
    least_passes: u64,
    calls_needed: u64,
    /// Once the size is proved: how many more calls may go to the full proof.
    to_finish: Option<u64>,
}

impl Goal {
    pub(super) fn new(wish: Wish, may_climb: bool) -> Self {
        Self { wish, may_climb, ..Self::default() }
    }

    /// Forgets all beliefs.
    pub(super) fn restart(&mut self) {
        *self = Self::new(self.wish, self.may_climb);
    }

    /// Whether it has nothing to ask, and nobody to tell of a cause.
    #[inline]
    pub(super) fn is_idle(&self, ledger: &Ledger) -> bool {
        self.wish.max_size.or(self.wish.max_causes).is_none() && !self.is_watched(ledger)
    }

    /// The causes that the new answers confirm.
    pub(super) fn new_causes(&mut self, ledger: &Ledger, sure: &Knowledge) -> &[Point] {
        let is_needed = self.wish.max_causes.is_some() || self.is_watched(ledger);
        if is_needed { self.causes.update(sure) } else { &[] }
    }

    fn is_watched(&self, ledger: &Ledger) -> bool {
        ledger.is_observed() || self.may_climb && ledger.answers().len() >= FIRST_CLIMB
    }

    /// Now and then, works out how far off the full proof is, and tells the observer.
    pub(super) fn survey(&mut self, ledger: &mut Ledger, sure: &Knowledge) {
        let (answers, causes) = (ledger.answers().len(), self.causes.confirmed());
        if answers < self.next_survey || !self.is_watched(ledger) || ledger.domain.has_elements() {
            return;
        }
        self.next_survey = answers + 1 + answers / (SURVEY_STEP + 1);
        if std::mem::replace(&mut self.surveyed_causes, causes.len()) < causes.len() {
            self.least_passes = least_passes(sure.domain(), causes);
        }
        let passes = sure.answers().iter().filter(|(_, value)| !value).count();
        self.calls_needed = self.least_passes.saturating_sub(passes as u64);
        if ledger.is_observed() {
            self.proof.advance(ledger, sure, self.top(ledger), |work| work > SURVEY_WORK);
            let (complete_up_to, calls_needed) = (self.proof.size(), self.calls_needed);
            let is_far = self.is_far(ledger);
            ledger.notify(Event::Progress { complete_up_to, calls_needed, is_far });
        }
    }

    fn is_far(&self, ledger: &Ledger) -> bool {
        let answers = ledger.answers().len();
        answers >= FIRST_CLIMB && self.calls_needed / FAR >= answers as u64
    }

    /// The last size to prove.
    fn top(&self, ledger: &Ledger) -> usize {
        self.wish.max_size.unwrap_or_else(|| size_limit(&ledger.domain))
    }

    pub(super) fn complete_up_to(&self, ledger: &Ledger, sure: &Knowledge) -> Option<usize> {
        let mut proof = self.proof.clone();
        proof.advance(ledger, sure, self.top(ledger), |work| work > RESULT_WORK);
        proof.size()
    }

    /// Whether this knowledge of the whole domain proves the size that was asked for.
    pub(super) fn is_proved_by(&self, ledger: &Ledger, whole: &Knowledge) -> bool {
        self.wish.max_size.is_some() && self.complete_up_to(ledger, whole) == self.wish.max_size
    }

    /// Whether the user has enough, so that no vote is due either.
    pub(super) fn is_reached(&self) -> bool {
        let Wish { max_size, max_causes, .. } = self.wish;
        max_causes.is_some_and(|wanted| self.causes.confirmed().len() >= wanted)
            || max_size.is_some() && self.proof.size() >= max_size
    }

    /// The next question for the goal, or why there is none. `None` leaves it to the learner.
    pub(super) fn next(&mut self, context: &Context<'_>, sure: &Knowledge) -> Option<Next> {
        let ledger = context.ledger;
        if !self.is_reached() {
            if let Some(wanted) = self.wish.max_causes.filter(|_| ledger.noise.is_some()) {
                self.plan_votes_on_causes(context, wanted);
            }
            let is_bounded = self.wish.max_size.is_some();
            let is_detour = self.may_climb && self.wish.max_causes.is_none() && self.is_far(ledger);
            let next = self.vote(ledger);
            let next =
                next.or_else(|| (is_bounded || is_detour).then(|| self.climb(context, sure))?);
            if next.is_some() || !is_bounded {
                // Jobs that the ladder has no work for are the learner's.
                return next.filter(|next| is_bounded || !is_detour || next.is_ok());
            }
        }
        if !ledger.in_flight().is_empty() {
            return Some(Err(Stop::Running));
        }
        if !self.is_reached() {
            return Some(Err(ledger.interruption().unwrap_or(Stop::Skipped)));
        }
        match Search::default().next(sure, &|| context.interrupted()) {
            Found::Exhausted => None,
            Found::Point(point) if context.is_open(&point) && self.may_finish(ledger, sure) => {
                Some(Ok(point))
            }
            _ => Some(Err(Stop::Enough)),
        }
    }

    /// Whether one more call may go to the full proof. With few causes, a few large passes take the
    /// place of many small ones, and so save more repeats than they cost.
    fn may_finish(&mut self, ledger: &Ledger, sure: &Knowledge) -> bool {
        let is_free =
            self.wish.max_causes.is_none() && ledger.noise.is_none() && !ledger.has_untestable();
        let causes =
            if self.wish.is_checked && is_free { sure.frontier(true) } else { return false };
        if !causes.iter().all(|cause| sure.is_border(cause, true)) {
            return false;
        }
        let calls = self.to_finish.get_or_insert_with(|| {
            let passes = least_passes(sure.domain(), &causes);
            let repeats = sure.frontier(false).len().min(WHOLE_BORDER) as u64;
            if passes <= (repeats + PARTIAL_CHECKS) / 2 { passes } else { 0 }
        });
        calls.checked_sub(1).map(|left| *calls = left).is_some()
    }

    /// `None` once it has nothing more to ask of any size.
    fn climb(&mut self, context: &Context<'_>, sure: &Knowledge) -> Option<Next> {
        let (ledger, top) = (context.ledger, self.top(context.ledger));
        let gives_up = &|_| context.interrupted();
        while self.climbed < top || self.rung.is_some() || self.must_go_higher(context, sure) {
            let size = self.climbed + 1;
            let rung = self.rung.get_or_insert_with(|| Rung::new(context, size).into());
            if let Some(point) = rung.propose(context) {
                return Some(Ok(point));
            }
            if let Some(stop) = (!ledger.in_flight().is_empty()).then_some(Stop::Running) {
                return Some(Err(stop));
            }
            // On the way to a given size, later passes take the place of most earlier ones.
            if ledger.noise.is_some() && self.wish.max_size.is_none_or(|last| last <= size) {
                let is_untestable = &|point: &Point| context.is_untestable(point);
                let gaps = Gaps { knowledge: sure, size, is_untestable, gives_up }.sample(None);
                self.votes = votes_for(ledger, context.knowledge(), gaps);
                if let Some(next) = self.vote(ledger) {
                    return Some(next);
                }
            }
            self.proof.advance(ledger, sure, size.min(top), gives_up);
            if let Some(stop) = ledger.interruption() {
                return Some(Err(stop));
            }
            (self.climbed, self.rung) = (size, None);
        }
        None
    }

    /// Whether a small point is left that can be tested only with further variables on.
    fn must_go_higher(&mut self, context: &Context<'_>, sure: &Knowledge) -> bool {
        let Some(size) = self.wish.max_size else { return false };
        self.proof.advance(context.ledger, sure, size, |_| context.interrupted());
        let gap = self.proof.gap().filter(|_| !self.is_reached());
        gap.map(|gap| context.domain().close(gap.clone(), true)).is_some_and(|point| {
            let sizes = self.climbed + 1..=size_limit(context.domain());
            sizes.contains(&point.ones().count()) && context.is_open(&point)
        })
    }

    /// Once short votes confirm enough causes, only their sure votes are lacking.
    fn plan_votes_on_causes(&mut self, context: &Context<'_>, wanted: usize) {
        self.likely_causes.update(context.knowledge());
        let is_settled = |point: &Point| context.ledger.verdict(point).is_final();
        let (likely, sure) = (self.likely_causes.confirmed(), self.causes.confirmed());
        if likely.len() >= wanted && self.votes.iter().all(is_settled) {
            let causes = likely.iter().filter(|cause| !sure.contains(cause)).take(1);
            let due = causes.flat_map(|x| context.domain().covers(x, false).chain([x.clone()]));
            let due = due.map(|point| Gap::at(&point)).collect();
            self.votes = votes_for(context.ledger, context.knowledge(), due);
        }
    }

    fn vote(&mut self, ledger: &Ledger) -> Option<Next> {
        self.votes.retain(|point| !ledger.verdict(point).is_final());
        let idle = self.votes.iter().find(|point| !ledger.in_flight().contains(point));
        (!self.votes.is_empty()).then(|| idle.cloned().ok_or(Stop::Running))
    }
}
