//! The contest among the candidates for one question.

use mbf_poset::{Bits, Side, Sides};
use rustc_hash::FxHashSet;

use super::evidence::{Evidence, Family};
use super::judge::{Forecast, Judge};
use super::situation::Situation;
use crate::auto::sets::key;

/// What a candidate's value is multiplied by for each shunned point above or below it.
const CLASH: f32 = 0.2;
/// The same for an unconfirmed cause, when there are too many of those.
const DEBT: f32 = 0.01;
/// The same for a group test. What it tells is kept, while much of what a wrong prediction tells is
/// lost among the other answers. So this grows by a power of the number of border points, and falls
/// by a share while a weighted vote, which forgets nothing, explains the answers.
const TEST_FAVOUR: f32 = 1.15;
const TEST_GROWTH: f32 = 0.07;
const VOTE_FAVOUR: f32 = 0.3;
/// A side is favoured by this power of how much smaller its border is, since it soon gives the other:
/// for a group test, and for a prediction.
const TEST_SIDE_FAVOUR: f32 = 0.22;
const SIDE_FAVOUR: f32 = 0.04;
/// The least chance of being a border point at which a candidate is kept for later rounds.
const WORTH_KEEPING: f32 = 0.1;

/// Why a set is a candidate for its side.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// It may be a border point.
    Prediction,
    /// It is a group test inside an answered set.
    Test,
}

/// A likely border point of a side, ordered by its value when it was last forecast.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Prospect {
    /// The bits of a positive float, which order as it does.
    value: u32,
    pub(super) side: Side,
    pub(super) set: Bits,
}

impl Prospect {
    pub(super) fn value(&self) -> f32 {
        f32::from_bits(self.value)
    }
}

pub(super) struct Round<'a, 'b, 'c> {
    pub(super) situation: &'a mut Situation<'b, 'c>,
    /// Whether to hold back causes that would be unconfirmed.
    in_debt: bool,
    seen: FxHashSet<u64>,
    /// The highest value so far, and the highest chance of being a border point.
    pub(super) value: f32,
    pub(super) border: f32,
    /// The best score so far, and its true set.
    pub(super) best: Option<(f32, Bits)>,
    pub(super) prospects: Vec<Prospect>,
    /// For each side, its likeliest minimal unclassified set, with that chance.
    pub(super) frontier: Sides<Option<(f32, Bits)>>,
}

impl<'a, 'b, 'c> Round<'a, 'b, 'c> {
    pub(super) fn new(situation: &'a mut Situation<'b, 'c>, in_debt: bool) -> Self {
        let seen = FxHashSet::with_capacity_and_hasher(64, Default::default());
        Self {
            situation,
            in_debt,
            seen,
            value: 0.0,
            border: 0.0,
            best: None,
            prospects: Vec::new(),
            frontier: Sides::default(),
        }
    }

    /// Enters a set of `side`, and says whether it is a new, open one.
    pub(super) fn enter(
        &mut self,
        judge: &Judge,
        evidence: &Evidence,
        side: Side,
        set: Bits,
        kind: Kind,
    ) -> bool {
        let atoms = &evidence.borders.atoms;
        let point = atoms.nearest(atoms.turn(side, &set));
        if !self.seen.insert(key(&point)) || !self.situation.allows(&point) {
            return false;
        }
        let Some(forecast) = judge.forecast(evidence, &point, false) else { return false };
        for (side, best) in [false, true].into_iter().zip(&mut self.frontier.0) {
            let chance = forecast.chances[side];
            if forecast.description.free[side] == 0
                && best.as_ref().is_none_or(|best| chance > best.0)
            {
                *best = Some((chance, atoms.turn(side, &point)));
            }
        }
        let discount = self.discount(&point, &forecast);
        let value = (forecast.value * discount).max(1e-9);
        self.value = self.value.max(value);
        self.border = self.border.max(forecast.border * discount);
        let lead = self.best.as_ref().map_or(f32::NEG_INFINITY, |best| best.0);
        let score = value * favour(evidence, side, kind);
        if score > lead || self.best.is_none() {
            self.best = Some((score, point));
        }
        if kind == Kind::Prediction && forecast.border > WORTH_KEEPING {
            self.prospects.push(Prospect { value: value.to_bits(), side, set });
        }
        true
    }

    fn discount(&self, point: &Bits, forecast: &Forecast) -> f32 {
        let clashes = |other: &&Bits| other.is_subset(point) || point.is_subset(other);
        let adds_debt = forecast.description.free[true] > 0
            && forecast.chances[true] * forecast.tightness[true] > 0.5;
        let debt = if self.in_debt && adds_debt { DEBT } else { 1.0 };
        self.situation.shunned.iter().filter(clashes).fold(debt, |discount, _| discount * CLASH)
    }
}

fn favour(evidence: &Evidence, side: Side, kind: Kind) -> f32 {
    let bulk = |side: Side| {
        let family = &evidence.borders.sides[side];
        (family.settled() + 1.0) * family.typical_size().0
    };
    let settled = evidence.borders.sides.0.iter().map(Family::settled).sum::<f32>();
    let faith = evidence.threshold.as_ref().map_or(0.0, |vote| vote.faith());
    let (by_kind, power) = match kind {
        Kind::Test => {
            let growth = (1.0 + settled).powf(TEST_GROWTH);
            (TEST_FAVOUR * growth * (1.0 - VOTE_FAVOUR * faith), TEST_SIDE_FAVOUR)
        }
        Kind::Prediction => (1.0, SIDE_FAVOUR),
    };
    by_kind * (bulk(!side) / bulk(side)).clamp(0.02, 50.0).powf(power)
}
