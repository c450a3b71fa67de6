//! Questions that test the oracle and the result, and when they are asked.
//!
//! If one brings a surprise, a [`dispute`] finds its cause. The [`rates`] of a flaky oracle and the
//! [`regions`] where it cannot be asked are then learned from the ledger.

pub(super) mod claim;
pub(super) mod dispute;
pub(super) mod plan;
mod probes;
pub(super) mod rates;
pub(super) mod regions;

use std::collections::VecDeque;

use mbf_poset::Point;
use rustc_hash::FxHashSet;

use self::claim::Claim;
use self::dispute::Finding;
use self::plan::{Check, isolated};
use super::ledger::Ledger;

/// The most checks that are planned, whatever is allowed.
const MAX_CHECKS: usize = 1 << 16;
/// While the search runs, an answer is repeated after so many others, or after a third as many as
/// there are, if that is more.
const GAP: (usize, usize) = (12, 3);
/// For how many answers a resumed run puts off repeating the top.
const TOP_DELAY: usize = 4;
/// A resumed run on a smaller budget than this spends nothing on what earlier runs have checked, or
/// a series of such runs would get nowhere. The first is for a known answer of each kind, and the
/// second for the whole border.
const BUDGETS: [u64; 2] = [4, 200];

/// Extra calls that test what learning assumes: that the oracle gives the same answer each time,
/// and that it is monotone.
///
/// A learner asks only undecided points, so its answers can never disagree. Checks repeat the
/// answers that the result rests on, and ask points that it implies. If they find trouble, the
/// session goes on by itself: it outvotes a [flaky](crate::Flaky) oracle, learns rules with
/// exceptions, and keeps out of untestable regions. It stops if the oracle has changed.
///
/// ```
/// use mbf_learn::{Domain, Session, Stop, from_fn};
///
/// // It fails with x0 unless x1 is on, so both ends pass.
/// let mut session = Session::new(&Domain::cube(8)?)?;
/// assert!(session.run(from_fn(|x| x[0] && !x[1])).is_err());
/// assert_eq!(session.outcome().stop, Stop::Conflict);
/// assert_eq!(session.outcome().dnf.unwrap().to_string(), "x0 and not x1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audit {
    /// No extra calls, for an oracle that is known to be reliable and monotone.
    Off,
    /// Both ends, a repeat of each border point, about one point for each cause, and 18 more. A
    /// border of over 80 points is sampled, so that a long run pays under 5%. If no answer was true,
    /// it takes up to 185 calls to look for one, and if none was false, 85.
    #[default]
    Standard,
    /// At most this many, short of trouble: a share of the standard checks, or all of them and then
    /// random points.
    Calls(usize),
}

pub(super) struct Checks {
    audit: Audit,
    /// How many answers are from earlier runs.
    pub(super) resumed: usize,
    /// The checks that come before all else, once they are chosen.
    opening: Option<VecDeque<Check>>,
    /// The checks of the finished result.
    closing: Option<VecDeque<Check>>,
    /// With how many answers the next repeat is due during the search, and on which side.
    due: (usize, bool),
}

impl Checks {
    pub(super) fn new(audit: Audit, ledger: &Ledger) -> Self {
        let resumed = ledger.answers().len();
        Self { audit, resumed, opening: None, closing: None, due: (after_gap(resumed), false) }
    }

    pub(super) fn is_on(&self) -> bool {
        self.audit != Audit::Off
    }

    /// Whether the checks of the finished result have begun.
    pub(super) fn is_closing(&self) -> bool {
        self.closing.is_some()
    }

    /// Drops the checks of a result that no longer stands.
    pub(super) fn restart(&mut self, ledger: &Ledger) {
        self.resumed = self.resumed.min(ledger.answers().len());
        self.opening.iter_mut().for_each(VecDeque::clear);
        self.closing = None;
    }

    /// How many more checks may be asked.
    fn allowance(&self, ledger: &Ledger) -> usize {
        match self.audit {
            Audit::Off => 0,
            Audit::Standard => usize::MAX,
            Audit::Calls(calls) => {
                calls.min(MAX_CHECKS).saturating_sub(ledger.counts.checks as usize)
            }
        }
    }

    /// A check that is due while the search runs. `claim` is `None` if the rules need not be monotone.
    pub(super) fn during(&mut self, ledger: &Ledger, claim: Option<&Claim<'_>>) -> Option<Finding> {
        if self.allowance(ledger) == 0 {
            return None;
        }
        if let Some(closing) = &mut self.closing {
            return next_of(closing, ledger);
        }
        let opening = self.opening.get_or_insert_with(|| {
            let mut checks = known_answers(ledger, claim, self.resumed);
            // If only the top is known to be true, the search soon finds another true point or
            // else repeats this one.
            let top = ledger.testable.end(true);
            let can_wait = self.audit == Audit::Standard && ledger.noise.is_none();
            if can_wait
                && claim.is_some_and(|claim| claim.surprises(ledger, true) == [top.clone()])
                && ledger.tally(&top).total() == 1
            {
                checks.retain(|check| check.point != top);
                self.due = (self.resumed + TOP_DELAY, true);
            }
            checks
        });
        if let Some(next) = next_of(opening, ledger) {
            return Some(next);
        }
        // The ends tell the soonest whether there is a direction, or a region.
        let is_new = |end: &Point| ledger.tally(end).total() == 0 && !ledger.is_blocked(end);
        if claim.is_some()
            && let Some(end) =
                [true, false].map(|up| ledger.testable.end(up)).into_iter().find(is_new)
        {
            return Some(Finding::Ask(vec![end]));
        }
        let (due, value) = self.due;
        let is_reserved = matches!(self.audit, Audit::Calls(calls) if calls < plan::USUAL);
        if ledger.answers().len() < due || ledger.noise.is_some() || is_reserved {
            return None;
        }
        self.due = (after_gap(ledger.answers().len()), !value);
        let points =
            claim.map_or_else(|| isolated(ledger, value), |claim| claim.surprises(ledger, value));
        points
            .into_iter()
            .find(|point| ledger.tally(point).total() == 1 && !ledger.is_blocked(point))
            .map(|point| Finding::Ask(vec![point]))
    }

    /// The next check of a finished result.
    pub(super) fn after(&mut self, ledger: &Ledger, claim: Option<&Claim<'_>>) -> Option<Finding> {
        if self.allowance(ledger) == 0 {
            return None;
        }
        if self.closing.is_none() {
            self.closing = Some(self.plan(ledger, claim).into());
        }
        next_of(self.closing.as_mut()?, ledger)
    }

    fn plan(&self, ledger: &Ledger, claim: Option<&Claim<'_>>) -> Vec<Check> {
        let stale = if ledger.max_queries >= BUDGETS[1] { self.resumed } else { 0 };
        let mut plan = match claim {
            Some(claim) => claim.plan(ledger, stale),
            None => plan::for_rules(ledger, stale),
        };
        // However small the budget, a result does not rest on earlier runs alone.
        let last = plan.iter_mut().rev().take(ledger.max_queries.min(2) as usize);
        last.filter(|check| check.since > 0)
            .for_each(|check| check.since = check.since.max(self.resumed));
        let Audit::Calls(calls) = self.audit else { return plan };
        let (calls, planned) = (calls.min(MAX_CHECKS), plan.len());
        if let Some(claim) = claim.filter(|_| calls > planned) {
            let mut seen: FxHashSet<_> = plan.iter().map(|check| check.point.clone()).collect();
            let extras = claim
                .extras(8 * calls)
                .into_iter()
                .filter(|check| seen.insert(check.point.clone()));
            let last = planned.saturating_sub(2);
            plan.splice(last..last, extras.take(calls - planned));
        }
        let is_kept =
            |i: usize| (i + 1) * calls / planned.max(calls) > i * calls / planned.max(calls);
        plan.into_iter().enumerate().filter(|&(i, _)| is_kept(i)).map(|(_, check)| check).collect()
    }
}

fn after_gap(answers: usize) -> usize {
    answers + GAP.0.max(answers / GAP.1)
}

/// A known true and a known false answer, which show whether the oracle is still the same. A point
/// next to the frontier tests monotonicity too, so it is preferred to a repeat.
fn known_answers(ledger: &Ledger, claim: Option<&Claim<'_>>, resumed: usize) -> VecDeque<Check> {
    let known = |value: bool| {
        let Some(claim) = claim else {
            return isolated(ledger, value)
                .into_iter()
                .next()
                .map(|point| Check::once(point, value, resumed));
        };
        let point = claim.surprises(ledger, value).pop()?;
        let is_new = |next: &Point| ledger.tally(next).total() == 0 && ledger.noise.is_none();
        let next = ledger.testable.covers(&point, value).find(is_new);
        Some(Check::once(next.unwrap_or(point), value == claim.sought, resumed))
    };
    let is_resumed = resumed > 0 && ledger.max_queries >= BUDGETS[0];
    [true, false].into_iter().filter(|_| is_resumed).filter_map(known).collect()
}

/// The first of the checks that is due and not in flight. `None` once all are done.
fn next_of(checks: &mut VecDeque<Check>, ledger: &Ledger) -> Option<Finding> {
    let mut slot = 0;
    while let Some(check) = checks.get(slot) {
        if ledger.in_flight().contains(&check.point) {
            slot += 1;
        } else if check.is_done(ledger) {
            checks.remove(slot);
        } else if dispute::has_turned(ledger, &check.point, check.since) {
            return Some(Finding::Changed(check.point.clone()));
        } else {
            return Some(Finding::Ask(vec![check.point.clone()]));
        }
    }
    (slot > 0).then(|| Finding::Ask(Vec::new()))
}
