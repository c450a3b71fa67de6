use std::f64::consts::LOG2_E;

use mbf_poset::{Domain, Point};
use mbf_sample::{Belief, Posterior};

use crate::{Context, Error, Learner};

const FIRST_SWEEPS: usize = 30;
const SWEEPS_PER_QUERY: usize = 10;
/// What it is worth, in bits, that a point would have to be asked anyway.
const BORDER_WORTH: f64 = 0.4;

/// Asks the point whose answer is the least predictable, if all functions are equally likely.
pub(crate) struct PosteriorGuided {
    posterior: Posterior,
    /// How many of the answers the posterior has seen.
    observed: usize,
}

impl PosteriorGuided {
    pub(crate) fn new(domain: &Domain) -> Result<Self, Error> {
        let (learner, limit) = ("posterior", Posterior::MAX_POINTS);
        domain.size_up_to(limit).ok_or(Error::TooLarge { learner, what: "points", limit })?;
        let mut posterior = Posterior::new(domain, 0)?;
        posterior.mix(FIRST_SWEEPS);
        Ok(Self { posterior, observed: 0 })
    }
}

impl Learner for PosteriorGuided {
    fn propose(&mut self, context: &mut Context<'_>) -> Option<Point> {
        let answers = context.knowledge().answers();
        for (point, value) in &answers[self.observed..] {
            self.posterior.observe(point, *value).ok()?;
        }
        self.observed = answers.len();
        let beliefs = self.posterior.beliefs(SWEEPS_PER_QUERY);
        let (open, mut awaited): (Vec<_>, Vec<_>) =
            beliefs.partition(|belief| context.is_open(belief.point));
        awaited.retain(|belief| !context.is_untestable(belief.point));
        let scored = open.iter().map(|belief| (score(belief, &awaited), belief.point));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point.clone())
    }
}

/// The worth of a question, given those whose answers are `awaited`.
fn score(belief: &Belief, awaited: &[Belief]) -> f64 {
    let settles = |other: &Belief| match [true, false]
        .map(|value| other.point.implies(value, belief.point))
    {
        [true, _] => other.is_true,
        [_, true] => 1.0 - other.is_true,
        _ => 0.0,
    };
    let chance_of_waste = awaited.iter().map(settles).fold(0.0, f64::max);
    // To second order, how far the entropy of the answer falls short of one bit.
    let shortfall = 2.0 * LOG2_E * (belief.is_true - 0.5).powi(2);
    BORDER_WORTH * belief.is_border - shortfall - chance_of_waste
}
