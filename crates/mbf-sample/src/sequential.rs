//! Nearly uniform functions on a cube, with exactly known probabilities.
//!
//! Almost every monotone function is false below a middle layer, true above it and arbitrary on
//! it, apart from a few *defects*. A defect that fixes c free middle points leaves 2⁻ᶜ times as
//! many functions, so it is drawn with those odds, farthest layers first. The middle points that
//! stay free get fair coins.
//!
//! Each of the M middle points thus costs a factor of 2 either way, and a function has probability
//! 2⁻ᴹ · ∏ 1 / (1 + 2⁻ᶜ) over the points where there was a choice. The logarithm of a
//! denominator is that point's *hazard*.

use std::f64::consts::LN_2;

use mbf_poset::{Domain, MonotoneFn, Point};
use rand::{Rng, RngExt};

use crate::Error;
use crate::numeric::{binomial, ln_add};

/// From here on 2⁻ᶜ is below the smallest normal float.
const MAX_FIXED: usize = 1022;
/// A term this far below another, in logarithms, leaves their sum unchanged in a float.
const NEGLIGIBLE: f64 = 40.0;

/// A function and the probability with which it was drawn. Weigh it by the inverse of that.
#[derive(Clone, Debug, PartialEq)]
pub struct Weighted {
    /// The function.
    pub function: MonotoneFn,
    /// The natural logarithm of its probability.
    pub ln_probability: f64,
}

/// Draws weighted functions on a cube of up to 20 variables, in O(2ⁿ) time each.
///
/// The draws are **not uniform**. From 12 variables their weights are even enough for a sample to
/// be worth 40% or more of a uniform one. With 9 or 11 they are not: use
/// [`Uniform`](crate::Uniform) wherever it applies.
///
/// ```
/// use mbf_poset::Domain;
/// use mbf_sample::{Estimate, Sequential};
/// use rand::SeedableRng;
///
/// let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
/// let mut sampler = Sequential::new(&Domain::cube(14)?)?;
/// let draws = (0..50).map(|_| sampler.draw(&mut rng));
/// let causes = draws.map(|d| (-d.ln_probability, d.function.minimal_true().count() as f64));
/// assert!(Estimate::weighted_mean(causes).effective_samples > 25.0);
/// # Ok::<(), mbf_sample::Error>(())
/// ```
#[derive(Clone)]
pub struct Sequential {
    domain: Domain,
    layers: Vec<Vec<u32>>,
    /// By the number of middle points that a defect would fix.
    hazards: Vec<f64>,
    /// What the defects so far imply, near the middle layer.
    fixed: Vec<Option<bool>>,
    /// For each point, how many of the middle points in its cone are fixed.
    lost: Vec<u32>,
    /// The truth table of the last draw.
    table: Vec<bool>,
}

impl Sequential {
    /// The most variables.
    pub const MAX_CUBE: usize = 20;

    /// A sampler for this cube.
    ///
    /// # Errors
    /// The domain is not a cube, or has too many variables.
    pub fn new(domain: &Domain) -> Result<Self, Error> {
        let (method, variables) = ("sequential sampling", domain.variables().len());
        if !domain.is_cube() {
            return Err(Error::NotACube(method));
        }
        if variables > Self::MAX_CUBE {
            let alternative = "no method here reaches further";
            return Err(Error::TooLarge {
                method,
                limit: Self::MAX_CUBE,
                unit: "variables",
                alternative,
            });
        }
        let size = 1 << variables;
        let mut layers = vec![Vec::new(); variables + 1];
        (0..size as u32).for_each(|point| layers[point.count_ones() as usize].push(point));
        Ok(Self {
            domain: domain.clone(),
            layers,
            hazards: (0..=MAX_FIXED).map(|fixed| 0.5f64.powi(fixed as i32).ln_1p()).collect(),
            fixed: vec![None; size],
            lost: vec![0; size],
            table: vec![false; size],
        })
    }

    /// Draws a function, independently of earlier ones.
    pub fn draw(&mut self, rng: &mut impl Rng) -> Weighted {
        let ln_probability = self.draw_table(rng);
        let variables = self.variables();
        let is_minimal = |&point: &usize| {
            self.table[point]
                && mbf_poset::ones([point as u64]).all(|i| !self.table[point ^ 1 << i])
        };
        let minimal = (0..self.table.len()).filter(is_minimal);
        let minimal = minimal.map(|point| Point::from_words(variables, [point as u64]));
        let function = MonotoneFn::from_minimal_true(&self.domain, minimal);
        Weighted { function: function.expect("the points are the domain's"), ln_probability }
    }

    /// The natural logarithm of the probability that a draw gives `function`.
    ///
    /// # Errors
    /// The function has another domain.
    pub fn ln_probability(&mut self, function: &MonotoneFn) -> Result<f64, Error> {
        if function.domain() != &self.domain {
            return Err(Error::OtherDomain);
        }
        let table: Vec<_> = function.truth_table()?.into_iter().collect();
        Ok(self.ln_probability_of(&table))
    }

    pub(crate) fn ln_probability_of(&mut self, table: &[bool]) -> f64 {
        // The likelier middle layer goes first, so that the other can be given up early.
        let mostly_false = 2 * table.iter().filter(|&&value| value).count() < table.len();
        let middle = (self.variables() + usize::from(mostly_false)) / 2;
        let hazard = self.replay(middle, f64::INFINITY, table);
        self.mix_middles(middle, hazard, table)
    }

    /// Draws into `self.table`, and returns the logarithm of its probability.
    pub(crate) fn draw_table(&mut self, rng: &mut impl Rng) -> f64 {
        let middle = (self.variables() + usize::from(rng.random::<bool>())) / 2;
        // A defect comes when the hazards add up to an exponential variate: one draw a defect.
        let mut exponential = || -(1.0 - rng.random::<f64>()).ln();
        let mut due = exponential();
        let hazard = self.walk(middle, f64::INFINITY, |_, _, hazard| {
            let is_defect = hazard > due;
            if is_defect {
                due = hazard + exponential();
            }
            is_defect
        });
        let mut table = std::mem::take(&mut self.table);
        for (weight, layer) in self.layers.iter().enumerate() {
            for points in layer.chunks(64) {
                let usual = if weight == middle {
                    rng.next_u64()
                } else {
                    u64::from(weight > middle).wrapping_neg()
                };
                for (i, &point) in points.iter().enumerate() {
                    table[point as usize] =
                        self.fixed[point as usize].unwrap_or(usual >> i & 1 == 1);
                }
            }
        }
        let ln_probability = self.mix_middles(middle, hazard, &table);
        self.table = table;
        ln_probability
    }

    fn variables(&self) -> usize {
        self.layers.len() - 1
    }

    /// The log probability of a table with this total hazard around `middle`. An odd number of
    /// variables has a second middle layer, which could have given the same table.
    fn mix_middles(&mut self, middle: usize, hazard: f64, table: &[bool]) -> f64 {
        let other = self.variables() - middle;
        let other_hazard =
            if other == middle { hazard } else { self.replay(other, hazard + NEGLIGIBLE, table) };
        ln_add(-hazard, -other_hazard) - LN_2 * (1 + self.layers[middle].len()) as f64
    }

    fn replay(&mut self, middle: usize, cutoff: f64, table: &[bool]) -> f64 {
        self.walk(middle, cutoff, |point, value, _| table[point] == value)
    }

    /// Offers each open point outside the middle layer to `is_defect`, with the value that would
    /// make it one and the total hazard so far. Returns that total, early once it is past `cutoff`.
    fn walk(
        &mut self,
        middle: usize,
        cutoff: f64,
        mut is_defect: impl FnMut(usize, bool, f64) -> bool,
    ) -> f64 {
        let Self { layers, hazards, fixed, lost, .. } = self;
        let (variables, mut hazard) = (layers.len() - 1, 0.0);
        fixed.fill(None);
        lost.fill(0);
        for distance in (1..=variables).rev() {
            for (weight, value) in
                [(middle.wrapping_sub(distance), true), (middle + distance, false)]
            {
                let Some(layer) = layers.get(weight) else { continue };
                let cone =
                    binomial(if value { variables - weight } else { weight }, distance) as usize;
                for &point in layer {
                    let index = point as usize;
                    if fixed[index].is_none() {
                        hazard += hazards[(cone - lost[index] as usize).min(MAX_FIXED)];
                        if is_defect(index, value, hazard) {
                            if hazard > cutoff {
                                return hazard;
                            }
                            add_defect(fixed, lost, point, value, distance);
                        }
                    }
                }
            }
        }
        hazard
    }
}

/// Spreads a defect to the points within `distance` of the middle layer. The rest are decided.
#[inline(never)]
fn add_defect(
    fixed: &mut [Option<bool>],
    lost: &mut [u32],
    point: u32,
    value: bool,
    distance: usize,
) {
    let all = fixed.len() as u32 - 1;
    let steps = |point: u32, up: bool| if up { all & !point } else { point };
    fixed[point as usize] = Some(value);
    flip_some(point, steps(point, value), distance, &mut |near, flips_left| {
        if fixed[near as usize].replace(value).is_none() && flips_left == 0 {
            flip_some(near, steps(near, value), distance, &mut |far, _| {
                fixed[far as usize] = Some(value)
            });
            flip_some(near, steps(near, !value), distance, &mut |back, _| lost[back as usize] += 1);
        }
    });
}

/// Visits `point` with each set of 1 to `flips` of `bits` flipped, and says how many flips are left.
fn flip_some(point: u32, mut bits: u32, flips: usize, visit: &mut impl FnMut(u32, usize)) {
    while bits != 0 {
        let flipped = point ^ 1 << bits.trailing_zeros();
        bits &= bits - 1;
        visit(flipped, flips - 1);
        if flips > 1 {
            flip_some(flipped, bits, flips - 1, visit);
        }
    }
}
