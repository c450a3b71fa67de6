//! What the benchmarks may vary.

use std::sync::Arc;

use super::judge::Priors;

/// An ingredient that can be left out, to measure what it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Substitutions between border points.
    Analogies,
    /// The weighted-vote hypothesis.
    Threshold,
    /// Which atoms appear together.
    Company,
    /// Which atoms can replace which.
    Dominance,
    /// Taking likely border points for real ones before they are confirmed.
    Laziness,
    /// Group tests inside sets that have not been asked.
    Speculation,
    /// The online correction of the forecasts.
    Correction,
    /// The fitted adjustment of a question's value.
    Policy,
    /// The rule that keeps causes from being crowded out.
    CausesFirst,
}

impl Part {
    /// Every part.
    pub const ALL: [Self; 9] = [
        Self::Analogies,
        Self::Threshold,
        Self::Company,
        Self::Dominance,
        Self::Laziness,
        Self::Speculation,
        Self::Correction,
        Self::Policy,
        Self::CausesFirst,
    ];
}

/// A variant of the learner. The default is [`Algorithm::Auto`](crate::Algorithm::Auto).
#[derive(Clone, Debug)]
pub struct Settings {
    /// The networks.
    pub priors: Arc<Priors>,
    /// The seed of its random choices.
    pub seed: u64,
    /// A part to leave out.
    pub without: Option<Part>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { priors: Priors::fitted(), seed: 0, without: None }
    }
}

impl Settings {
    pub(super) fn has(&self, part: Part) -> bool {
        self.without != Some(part)
    }
}
