//! What is proven about a whole poset.

use mbf_poset::{BigUint, TooLarge};

use crate::costs::Costs;
use crate::engine::Status;
use crate::total::Total;
use crate::{Error, Limit};

/// Proven bounds on the least mean cost of identifying a function, which meet once it is solved.
/// Without costs, each query costs one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The number of monotone functions, if the solver got as far as counting them.
    pub functions: Option<BigUint>,
    /// What the best policy found costs, summed over all functions, as an exact decimal.
    pub total: Option<String>,
    /// No policy has a lower mean.
    pub lower: f64,
    /// Some policy has this mean or less. Once [`proven`](Self::proven), it is the optimum.
    pub upper: f64,
    /// Whether `total` is the least possible.
    pub proven: bool,
    /// What stopped the search, if it ended without a proof.
    pub limit: Option<Limit>,
    /// How many connected sets have bounds in memory. It varies with the timing of threads.
    pub states: usize,
    /// While the search runs: roughly how near it is to a proof or to its memory limit, from 0 to 1.
    pub progress: f64,
}

impl Solution {
    /// The most variables whose bounds fit in an `f64`.
    const MAX_CUBE: usize = 1000;

    /// Bounds for a cube that need no search: its middle layer from below, and Hansel's worst case
    /// from above. O(n).
    ///
    /// ```
    /// let bracket = mbf_optimal::Solution::cube_bracket(10)?;
    /// assert_eq!((bracket.lower, bracket.upper, bracket.proven), (252.0, 462.0, false));
    /// # Ok::<(), mbf_optimal::Error>(())
    /// ```
    ///
    /// # Errors
    /// There are more than 1,000 variables.
    pub fn cube_bracket(variables: usize) -> Result<Self, Error> {
        let advice = "the mean is over 10^299 queries";
        TooLarge::new("variables", Self::MAX_CUBE, advice).check(variables)?;
        let layer = |k| (0..k).fold(1.0, |size, i| size * (variables - i) as f64 / (i + 1) as f64);
        let (middle, next) = (layer(variables / 2), layer(variables / 2 + 1));
        Ok(Self { limit: Some(Limit::Size), ..Self::between(middle, middle + next) })
    }

    fn between(lower: f64, upper: f64) -> Self {
        Self {
            functions: None,
            total: None,
            lower,
            upper,
            proven: false,
            limit: None,
            states: 0,
            progress: 0.0,
        }
    }

    /// Bounds from a least partition into chains. An antichain of as many elements takes any
    /// values, and bisecting each chain finds any function.
    pub(crate) fn from_chains(chains: &[Vec<usize>], costs: &Costs) -> Self {
        let bisection = |chain: &Vec<usize>| {
            let dearest = chain.iter().map(|&element| costs.units[element]).max().unwrap_or(0);
            f64::from(chain.len().ilog2() + 1) * dearest as f64
        };
        let bits = (chains.len() as f64).max((costs.units.len() + 1).ilog2().into());
        let upper = chains.iter().map(bisection).fold(0.0, |sum, cost| sum + cost);
        Self::between(costs.value(bits * costs.cheapest() as f64), costs.value(upper))
    }

    /// Adds what the search knows of each connected part.
    pub(crate) fn refined(mut self, parts: &[Status], costs: &Costs) -> Self {
        let (mut functions, mut total) = (BigUint::from(1u8), Some(BigUint::ZERO));
        let (mut lower, mut upper, mut proven) = (0.0, 0.0, true);
        for part in parts {
            let (count, least, spent) = match *part {
                Status::Unknown => return self,
                Status::Counted(count) => {
                    (count, count.huffman() * u128::from(costs.cheapest()), None)
                }
                Status::Bounded(bounds) => (bounds.count, bounds.lower, Some(bounds.upper)),
            };
            total = total.zip(spent).map(|(total, spent)| total * count + &functions * spent);
            functions *= count;
            lower += least as f64 / count as f64;
            upper += spent.map_or(f64::INFINITY, |spent| spent as f64 / count as f64);
            proven &= spent == Some(least);
        }
        let (lower, upper) = (costs.value(lower), costs.value(upper));
        if proven || upper <= self.upper {
            (self.upper, self.total) = (upper, total.map(|total| costs.decimal(&total)));
        }
        self.lower = if proven { lower } else { self.lower.max(lower) };
        Self { functions: Some(functions), proven, ..self }
    }
}
