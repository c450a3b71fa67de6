//! What the benchmarks may vary.

use std::sync::Arc;

use mbf_poset::{Atoms, Bits, Side, Sides};

use super::network::Network;

/// The networks know short ladders only, so a variable starts with at most so many of its levels.
pub(super) const FIRST_LEVELS: u32 = 16;

/// What the planner has learned from generated functions.
#[derive(Clone, Debug)]
pub struct Networks {
    /// Forecasts a point's answer, and whether it is a border point given either answer.
    pub points: Network,
    /// Gives an atom's chance of being a tip of the border point inside a set.
    pub atoms: Network,
}

/// Sees the inputs of the networks, for the fit.
pub trait Watcher: std::fmt::Debug + Send + Sync {
    /// They describe the point with this true set, with `near` as its near side.
    fn point(
        &self,
        atoms: &Atoms,
        set: &Bits,
        is_answered: bool,
        near: Side,
        is_minimal: Sides<bool>,
        inputs: &[f32],
    );
    /// They describe an atom of a set that is on `side`.
    fn atom(&self, atoms: &Atoms, side: Side, set: &Bits, atom: usize, inputs: &[f32]);
}

/// An ingredient that can be left out, to measure what it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The population of short formulas.
    Formulas,
    /// The search for atoms that decide the answer by themselves.
    Singles,
    /// Substitutions between border points.
    Analogies,
    /// The weighted-vote hypothesis.
    Threshold,
    /// Which atoms can replace which.
    Dominance,
    /// Taking likely border points for real ones before they are confirmed.
    Laziness,
    /// The online correction of the forecasts.
    Correction,
    /// The rule that keeps causes from being crowded out.
    CausesFirst,
}

impl Part {
    /// Every part.
    #[cfg(feature = "fitting")]
    pub const ALL: [Self; 8] = [
        Self::Formulas,
        Self::Singles,
        Self::Analogies,
        Self::Threshold,
        Self::Dominance,
        Self::Laziness,
        Self::Correction,
        Self::CausesFirst,
    ];
}

/// A variant of the learner.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The networks.
    pub networks: Arc<Networks>,
    /// The seed of its random choices.
    pub seed: u64,
    /// A part to leave out.
    pub without: Option<Part>,
    /// Who is shown what the networks are given.
    pub watcher: Option<Arc<dyn Watcher>>,
}

impl Settings {
    pub(super) fn has(&self, part: Part) -> bool {
        self.without != Some(part)
    }
}
