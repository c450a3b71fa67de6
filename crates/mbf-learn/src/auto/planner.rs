//! Chooses the next question. Cheap sources of candidates come first, and the dearer ones are
//! tried only while nothing good has turned up.

use std::collections::BinaryHeap;

use mbf_poset::{Atoms, Bits, Side};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::candidates::frontier::{self, Taste};
use super::candidates::group_tests;
use super::evidence::Evidence;
use super::judge::{Forecast, Judge};
use super::round::{Kind, Prospect, Round};
use super::settings::{Part, Settings};
use super::situation::Situation;

/// From this chance of being a border point, a question ends the search for candidates.
const SURE: f32 = 0.96;
/// Below this value, in nats per wasted query, a complete search is tried. A fair group test has 0.7.
const POOR: f32 = 1.0;

/// How many candidates a round takes from each source.
const REVISITS: usize = 3;
const ANALOGIES: usize = 6;
const SEEDS: usize = 5;
const VOTES: usize = 20;
const PROOFS: usize = 3;
/// How many prospects outlast a purge.
const POOL: usize = 1000;

/// The chance of being a border point above which an answered set is not tested further.
const SETTLED: f32 = 0.65;
/// With more setbacks than this, the guesses are misleading and group tests fall back on bisection.
const SETBACKS: usize = 8;
/// After so many answers without a first confirmed cause, or without a further one, all questions
/// go to confirming one. The planner only needs that when it has several unconfirmed rivals.
const FIRST_PATIENCE: usize = 8;
const PATIENCE: usize = 64;
const RIVALS: usize = 3;
/// The chance of being false from which a higher point is asked in place of a cause less one tip.
const LIKELY_PROOF: f32 = 0.5;
/// With calls in flight, a question that is worth less than this waits for their answers.
const WORTH_A_JOB: f32 = 0.5;
/// How many maximal false points, and how many unconfirmed causes, may pile up before confirmed
/// causes take precedence. Both allowances grow with the causes found.
const CROWD: f32 = 80.0;
const BACKLOG: f32 = 50.0;

pub(super) struct Planner {
    pub(super) evidence: Evidence,
    judge: Judge,
    pool: BinaryHeap<Prospect>,
    /// How many answers have come since one confirmed a cause.
    since_cause: usize,
    rng: ChaCha8Rng,
    pub(super) settings: Settings,
}

impl Planner {
    pub(super) fn new(atoms: Atoms, settings: &Settings) -> Self {
        let forbidden: Vec<_> = atoms.domain().forbidden().map(|point| atoms.set(&point)).collect();
        let mut planner = Self {
            evidence: Evidence::new(atoms, settings.without),
            judge: Judge::new(settings),
            pool: BinaryHeap::new(),
            since_cause: 0,
            rng: ChaCha8Rng::seed_from_u64(settings.seed),
            settings: settings.clone(),
        };
        forbidden.into_iter().for_each(|set| _ = planner.observe(set, true));
        planner
    }

    /// Takes in that the point whose true set is `point` is on `side`, and says what chance that
    /// had been given, unless it was known.
    pub(super) fn observe(&mut self, point: Bits, side: Side) -> Option<f32> {
        let forecast = self.judge.forecast(&self.evidence, &point, true)?;
        self.judge.correct(&forecast, side);
        let set = self.evidence.borders.atoms.turn(side, &point);
        self.evidence.surprises.note(point, forecast.chances[true], side);
        let settled = self.is_settled(forecast.tightness[side]);
        let confirmed = self.evidence.borders.sides[true].confirmed();
        self.evidence.insert(side, set, forecast.description.free, settled);
        let has_confirmed = self.evidence.borders.sides[true].confirmed() > confirmed;
        self.since_cause = if has_confirmed { 0 } else { self.since_cause + 1 };
        Some(forecast.chances[side])
    }

    /// The true set of the best question, unless it is better to wait.
    pub(super) fn choose(&mut self, situation: &mut Situation) -> Option<Bits> {
        let [zeros, ones] = &self.evidence.borders.sides.0;
        let causes_first = self.settings.has(Part::CausesFirst);
        let in_debt = ones.unconfirmed.len() as f32 > BACKLOG + 4.0 * ones.confirmed() as f32;
        let crowded = zeros.settled() > CROWD + ones.settled().powi(3) / 100.0;
        let mut round = Round::new(situation, causes_first && in_debt);
        let (is_urgent, rivals) =
            (round.situation.is_urgent, ones.unsettled.len() + ones.unconfirmed.len());
        if causes_first
            && (is_urgent || rivals >= RIVALS)
            && let Some(id) = self.focus(is_urgent)
        {
            self.try_confirming(&mut round, id);
        }
        if causes_first && crowded && round.best.is_none() {
            self.try_causes(&mut round);
        }
        if round.best.is_none() {
            self.try_everything(&mut round);
        }
        self.pool.extend(round.prospects);
        if self.pool.len() > 2 * POOL {
            self.pool = std::mem::take(&mut self.pool).into_sorted_vec().split_off(POOL).into();
        }
        let is_worthwhile = !round.situation.can_wait()
            || round.best.as_ref().is_some_and(|best| best.0 >= WORTH_A_JOB);
        round.best.filter(|_| is_worthwhile).map(|(_, point)| point)
    }

    /// The forecast for a true set, unless it is classified.
    pub(super) fn forecast(&self, point: &Bits) -> Option<Forecast> {
        self.judge.forecast(&self.evidence, point, false)
    }

    /// The true member that is closest to being confirmed, if that is overdue or `is_urgent`.
    pub(super) fn focus(&self, is_urgent: bool) -> Option<usize> {
        let ones = &self.evidence.borders.sides[true];
        let patience = if ones.confirmed() == 0 { FIRST_PATIENCE } else { PATIENCE };
        let members = ones.unsettled.iter().chain(&ones.unconfirmed);
        let is_due = is_urgent || self.since_cause >= patience;
        is_due.then(|| members.copied().min_by_key(|&id| ones.members[id].free))?
    }

    /// Shrinks a true member, or if it is settled, tries to show that another of its tips is needed.
    fn try_confirming(&mut self, round: &mut Round, id: usize) {
        if !self.evidence.borders.sides[true].members[id].settled {
            self.try_group_tests(round, &[true], Some(id));
        }
        let borders = &self.evidence.borders;
        for _ in 0..PROOFS * usize::from(borders.sides[true].members[id].settled) {
            let Some(plain) = frontier::proof(borders, id, &mut self.rng) else { return };
            // A higher point proves as much and may be free, but only if it is false.
            let higher = frontier::minimise(borders, false, &plain, &mut self.rng);
            let forecast = self.forecast(&borders.atoms.flip(&higher));
            let is_likely = forecast.is_some_and(|forecast| forecast.chances[false] > LIKELY_PROOF);
            self.predict(round, false, if is_likely { higher } else { plain });
        }
    }

    fn try_everything(&mut self, round: &mut Round) {
        self.revisit_pool(round);
        if round.border < SURE {
            self.try_analogies(round);
        }
        if round.border < SURE
            && !self.try_frontier(round)
            && round.value < POOR
            && let Some(point) = round.situation.search()
        {
            self.try_both_ends(round, true, &point);
        }
        if round.border < SURE {
            self.try_votes(round);
        }
        if round.border < SURE {
            self.try_group_tests(round, &[true, false], None);
        }
    }

    /// Shrinks or confirms the causes in hand, or else looks for another in a fresh place.
    fn try_causes(&mut self, round: &mut Round) {
        if !self.evidence.borders.sides[true].unsettled.is_empty() {
            self.try_group_tests(round, &[true], None);
        }
        for _ in 0..PROOFS {
            if let Some(&id) = self.evidence.borders.sides[true].unconfirmed.choose(&mut self.rng)
                && let Some(set) = frontier::proof(&self.evidence.borders, id, &mut self.rng)
            {
                self.try_end(round, false, &set);
            }
        }
        let taste = if self.rng.random_bool(0.3) { Taste::Unusual } else { Taste::Usual };
        if round.best.is_none()
            && let Some(set) = frontier::fresh(&self.evidence.borders, false, taste, &mut self.rng)
        {
            self.try_end(round, false, &set);
        }
    }

    /// Forecasts old prospects anew, best first, until none can be expected to win.
    fn revisit_pool(&mut self, round: &mut Round) {
        let mut visits = 0;
        while visits < REVISITS
            && round.border < SURE
            && let Some(prospect) = self.pool.pop()
        {
            if 1.3 * prospect.value() < round.value {
                return self.pool.push(prospect);
            }
            visits += usize::from(self.predict(round, prospect.side, prospect.set));
        }
    }

    fn try_analogies(&mut self, round: &mut Round) {
        for side in [true, false] {
            for set in
                self.evidence.analogies[side].suggest(&self.evidence.borders, side, ANALOGIES)
            {
                self.predict(round, side, set);
            }
        }
    }

    /// Says whether it found any unclassified point.
    fn try_frontier(&mut self, round: &mut Round) -> bool {
        let mut found = 0;
        for side in [false, true].into_iter().cycle().take(3 * SEEDS + 2) {
            let borders = &self.evidence.borders;
            let seed = if borders.sides[side].members.is_empty() || self.rng.random_bool(0.1) {
                frontier::fresh(borders, side, Taste::Usual, &mut self.rng)
            } else {
                frontier::neighbour(borders, side, &mut self.rng)
            };
            let Some(seed) = seed else { continue };
            self.try_both_ends(round, side, &seed);
            found += 1;
            if found == SEEDS || round.border > SURE {
                break;
            }
        }
        found > 0
    }

    /// Enters a minimal and a maximal unclassified point around the unclassified `set`.
    fn try_both_ends(&mut self, round: &mut Round, side: Side, set: &Bits) {
        self.try_end(round, side, set);
        self.try_end(round, !side, &self.evidence.borders.atoms.flip(set));
    }

    fn try_end(&mut self, round: &mut Round, side: Side, set: &Bits) {
        let least = frontier::minimise(&self.evidence.borders, side, set, &mut self.rng);
        self.predict(round, side, least);
    }

    fn try_votes(&mut self, round: &mut Round) {
        let Some(threshold) = self.evidence.threshold.as_ref().filter(|model| model.faith() > 0.0)
        else {
            return;
        };
        let atoms = &self.evidence.borders.atoms;
        let attempts = (VOTES as f32 * threshold.faith()) as usize + 2;
        for (attempt, side) in [false, true].into_iter().cycle().take(attempts).enumerate() {
            let start = round.frontier[side].as_ref().filter(|_| attempt % 4 < 2);
            let start = start.map_or_else(|| atoms.none(), |(_, set)| set.clone());
            let set = threshold.suggest(atoms, side, start, &mut self.rng);
            self.predict(round, side, set);
        }
    }

    /// On each side, tests inside the easiest unsettled set, or `only` inside one.
    fn try_group_tests(&mut self, round: &mut Round, sides: &[Side], only: Option<usize>) {
        let mut tests = Vec::new();
        for &side in sides {
            let atoms = &self.evidence.borders.atoms;
            let shunned: Vec<Bits> =
                round.situation.shunned.iter().map(|point| atoms.turn(side, point)).collect();
            let mut guess = None;
            let easiest = || group_tests::easiest(&self.evidence.borders.sides[side], &shunned);
            for id in only.map_or_else(easiest, |id| vec![id]) {
                let member = &self.evidence.borders.sides[side].members[id];
                let free =
                    self.evidence.borders.atoms.tips(side, &member.set).minus(&member.critical);
                let core = self.judge.guess(&self.evidence, side, member.set.clone());
                if !self.is_settled(core.tightness(&free).max(core.least_chance(&free) - 0.2)) {
                    guess = Some(core);
                    break;
                }
                self.evidence.settle(side, id);
            }
            let borders = &self.evidence.borders;
            if let Some(guess) = &guess {
                let chain = if self.evidence.setbacks[side] > SETBACKS {
                    vec![group_tests::bisection(&borders.atoms, side, guess)]
                } else {
                    group_tests::chain(&borders.atoms, side, guess, &shunned)
                };
                tests.extend(chain.into_iter().map(|set| (side, set)));
            }
            self.evidence.guesses[side] = guess;
        }
        for (side, set) in tests {
            round.enter(&self.judge, &self.evidence, side, set, Kind::Test);
        }
    }

    fn predict(&self, round: &mut Round, side: Side, set: Bits) -> bool {
        round.enter(&self.judge, &self.evidence, side, set, Kind::Prediction)
    }

    fn is_settled(&self, tightness: f32) -> bool {
        tightness > SETTLED && self.settings.has(Part::Laziness)
    }
}
