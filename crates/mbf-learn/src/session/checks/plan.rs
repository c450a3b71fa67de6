//! What a finished result is tested with.

use mbf_poset::{Point, Side};

use super::claim::{Claim, RANKED};
use super::probes::Probes;
use crate::session::ledger::Ledger;

/// About how many checks a small result takes.
pub(super) const USUAL: usize = 40;
/// Up to so many border points are all asked again. Of a larger border, ever fewer are.
pub(in crate::session) const WHOLE_BORDER: usize = 80;
/// But one is for so many answers, up to that number.
const ANSWERS_PER_REPEAT: usize = 200;
/// Beside the last repeat, the true side gets at least so many checks. They are what shows a rare
/// failure to be rare.
const TRUE_CHECKS: usize = 2;
/// Without any true answer, the top is asked so often. That shows a rate of one in five 99.6% of
/// the time.
const TOP_REPEATS: u32 = 25;
/// And so many more points are drawn, with these shares of the variables on in turn. A rule of six
/// conditions is then met about 99% of the time if all but one are of a kind, or else 80%. The first
/// number is for a run without any false answer, whose oracle is most often just broken.
const HARD_LOOK: [usize; 2] = [64, 140];
const DENSITIES: [f64; 4] = [0.25, 0.5, 0.125, 0.75];
/// The most points that are added to set pairs of variables apart: for a whole border, and for one
/// that is known in part.
const LONE: [usize; 2] = [64, 12];
/// The most repeats of a formula's answers on each side, and among how many answers they are chosen.
const ISOLATED: (usize, usize) = (2, 512);

/// A point that must give the answer `said` so many `times`, from position `since` in the ledger on.
#[derive(Clone)]
pub(super) struct Check {
    pub(super) point: Point,
    pub(super) said: bool,
    pub(super) since: usize,
    pub(super) times: u32,
}

impl Check {
    pub(super) fn once(point: Point, said: bool, since: usize) -> Self {
        Self { point, said, since, times: 1 }
    }

    pub(super) fn is_done(&self, ledger: &Ledger) -> bool {
        let tally = ledger.tally_since(&self.point, self.since);
        // A point that was really tested once must not get away with a skip.
        let may_skip = self.since == 0 || ledger.is_hinted(&self.point);
        tally.count(self.said) >= self.times
            || may_skip && tally.total() > tally.values()
            || ledger.is_untestable(&self.point)
    }
}

impl Claim<'_> {
    fn check(&self, point: Point, since: usize) -> Option<Check> {
        let is_testable = self.knowledge.domain().check(&point).is_ok()
            && !self.regions.iter().any(|term| point.meets(term));
        let value = self.knowledge.value(&point).filter(|_| is_testable)?;
        Some(Check::once(point, value == self.sought, since))
    }

    /// The checks in their order. Answers before position `stale` count as no repeats.
    pub(super) fn plan(&self, ledger: &Ledger, stale: usize) -> Vec<Check> {
        let mut sides = [false, true].map(|side| self.surprises(ledger, side));
        let floor = (sides[0].len() + sides[1].len()).max(1);
        let share = (ledger.answers().len() / ANSWERS_PER_REPEAT).clamp(2, WHOLE_BORDER);
        let allowance = (WHOLE_BORDER.pow(2) / floor).max(share);
        let position = |point: &Point| ledger.first(point).unwrap_or_default();
        let since = sides.iter().flatten().map(|point| position(point) + 1).fold(stale, usize::max);
        let repeat = |point| self.check(point, since);
        let is_partial = sides[0].iter().take(RANKED).any(|x| !self.knowledge.is_border(x, false));
        // The oldest answer of each side comes last, since a change is most likely to have hit it.
        let oldest = sides.each_mut().map(|points| {
            (0..points.len()).min_by_key(|&i| position(&points[i])).map(|i| points.remove(i))
        });
        let mut probes = Probes::new(self.knowledge.domain());
        let mut plan = Vec::from_iter(in_turn(&sides).take(allowance - 2).filter_map(repeat));
        plan.extend(self.implied(&mut probes, allowance, LONE[usize::from(is_partial)]));
        let trues = plan.iter().filter(|check| check.said == self.sought).count();
        let above = oldest[1].iter().flat_map(|cause| self.above(&mut probes, cause));
        let opening = above.take(TRUE_CHECKS.saturating_sub(trues));
        opening.chain(plan).chain(oldest.iter().flatten().cloned().filter_map(repeat)).collect()
    }

    /// Points that were never asked, and that a rule with an exception would answer otherwise.
    fn implied(&self, probes: &mut Probes<'_>, allowance: usize, lone: usize) -> Vec<Check> {
        let [has_false, has_true] = [false, true].map(|side| !self.frontier(side).is_empty());
        let mut spread = Vec::new();
        if self.denies_others {
            spread.extend(probes.spread(self, false, allowance.min(lone)));
        }
        // Where true is a pass, or all there is, an unseen failure hides on the true side.
        if !self.sought && self.denies_others || !has_false {
            spread.extend(probes.spread(self, true, allowance.min(lone)));
        }
        if !has_true && self.denies_others || !has_false {
            return self.hard_look(spread);
        }
        let sides = [true, false].into_iter().take(if self.sought { 1 } else { 2 });
        let points = sides.flat_map(|side| self.covers(side, allowance)).chain(spread);
        points.filter_map(|point| self.check(point, 0)).collect()
    }

    /// Two points that hold `cause`, and opposite halves of the other variables.
    fn above(&self, probes: &mut Probes<'_>, cause: &Point) -> Vec<Check> {
        let keep = self.knowledge.domain().conditions(cause, true);
        let points = probes.opposites().map(|half| probes.steer(half, &keep, self.regions));
        points.into_iter().filter_map(|point| self.check(point?, 0)).collect()
    }

    /// Each cause with everything else that makes no other cause, which shows what suppresses it;
    /// or on the false side, the mirror image. The shortest come first.
    fn covers(&self, side: Side, allowance: usize) -> Vec<Point> {
        let domain = self.knowledge.domain();
        let mut terms = self.terms_beyond(!side);
        let mut shortest = terms[self.regions.len()..].to_vec();
        shortest.sort_by_key(Vec::len);
        let (mut probes, mut points) = (Probes::new(domain), Vec::new());
        for keep in shortest.into_iter().take(allowance).filter(|_| !domain.has_elements()) {
            let own = terms.iter().position(|term| *term == keep).map(|i| terms.swap_remove(i));
            let mut covers = probes.covers(&keep, &terms, side);
            // Only a lone variable makes a rule of two conditions, which must never be missed.
            covers.truncate(if keep.len() > 1 { 1 } else { usize::MAX });
            points.push(covers);
            terms.extend(own);
        }
        in_turn(&points).take(allowance).collect()
    }

    /// The search for an answer that no point has given. A true one may also be rare at the top.
    fn hard_look(&self, spread: Vec<Point>) -> Vec<Check> {
        let domain = self.knowledge.domain();
        let mut probes = Probes::new(domain);
        let tops = self.frontier(false);
        let (mut spread, mut plan) = (spread.into_iter(), Vec::new());
        let rounds = HARD_LOOK[usize::from(!tops.is_empty())];
        for (round, density) in DENSITIES.into_iter().cycle().take(rounds).enumerate() {
            let drawn = probes.scatter(density);
            let points = spread.next().into_iter().chain(probes.steer(drawn, &[], self.regions));
            plan.extend(points.filter_map(|point| self.check(point, 0)));
            if let (Some(top), times @ 1..=TOP_REPEATS) = (tops.first(), round as u32 / 2 + 2) {
                plan.push(Check { point: top.clone(), said: !self.sought, since: 0, times });
            }
        }
        plan.extend(spread.filter_map(|point| self.check(point, 0)));
        plan
    }

    /// Random points on both sides in turn.
    pub(super) fn extras(&self, count: usize) -> Vec<Check> {
        let mut probes = Probes::new(self.knowledge.domain());
        let draw = |side| {
            let point = probes.scatter(0.5);
            self.check(probes.onto_side(self, side, point, self.regions)?, 0)
        };
        [false, true].into_iter().cycle().take(count).filter_map(draw).collect()
    }
}

/// The first point of each list, then the second of each, and so on.
fn in_turn(lists: &[Vec<Point>]) -> impl Iterator<Item = Point> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or_default();
    (0..longest).flat_map(move |i| lists.iter().filter_map(move |points| points.get(i).cloned()))
}

/// For rules that need not be monotone: the answers `said` that most of their neighbours contradict.
/// A wrong answer makes the rules carve out its point, and so asks those neighbours.
pub(super) fn isolated(ledger: &Ledger, said: bool) -> Vec<Point> {
    let latest = ledger.first_answers().rev();
    let values = latest.filter_map(|(_, point, answer)| Some((point, answer.value()?)));
    let recent = Vec::from_iter(values.take(ISOLATED.1));
    let mut points: Vec<_> =
        recent.iter().filter(|answer| answer.1 == said).map(|answer| answer.0).collect();
    points.sort_by_cached_key(|point| {
        !recent
            .iter()
            .filter(|(other, value)| {
                *value != said && other.differences(point).take(2).count() == 1
            })
            .count()
    });
    points.into_iter().take(ISOLATED.0).cloned().collect()
}

/// The checks of rules that need not be monotone. Their own judge has asked what they imply.
pub(super) fn for_rules(ledger: &Ledger, stale: usize) -> Vec<Check> {
    let since = ledger.first_answers().next_back().map_or(0, |(i, ..)| i + 1).max(stale);
    let repeats = |said: bool| {
        let is_sure = move |point: &Point| ledger.verdict(point).answer() == Some(said.into());
        isolated(ledger, said)
            .into_iter()
            .filter(is_sure)
            .map(move |point| Check::once(point, said, since))
    };
    repeats(false).chain(repeats(true)).collect()
}
