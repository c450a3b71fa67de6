//! The hypothesis that the answer is a weighted vote of the atoms.
//!
//! A Gaussian over the weights is fitted to the answers by expectation propagation. On voting and
//! scoring rules it soon predicts every border point; elsewhere it is a rough guide.

use mbf_poset::{Atoms, Bits, Side};
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::auto::network::sigmoid;

/// The covariance takes quadratic time and space, so larger domains go without.
const MAX_ATOMS: usize = 64;
/// The variance of the noise on a vote's margin.
const NOISE: f64 = 1e-3;

/// About how many covariance cells may be updated to refit old answers, after each new one.
const EFFORT: usize = 10_000;

/// A linear form that is known to be positive, and the Gaussian factor that stands for that.
#[derive(Debug)]
struct Site {
    /// The weights that it adds up, and whether the sum is negated.
    terms: Vec<u8>,
    sign: f64,
    precision: f64,
    shift: f64,
}

#[derive(Debug)]
pub(crate) struct Threshold {
    /// A weight per atom, then the margin of the bottom point.
    mean: Vec<f64>,
    covariance: Vec<f64>,
    sites: Vec<Site>,
    cursor: usize,
    /// The recent share of answers that it gave under one chance in five.
    surprises: f32,
    /// Its recent mean log loss.
    loss: f32,
}

/// By how much a point is expected to be true.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Margin {
    mean: f32,
    pub(crate) deviation: f32,
}

impl Margin {
    /// By how much it is expected to be on `side`.
    pub(crate) fn lead(self, side: Side) -> f32 {
        if side { self.mean } else { -self.mean }
    }
}

impl Threshold {
    pub(crate) fn new(atoms: usize) -> Option<Self> {
        if atoms > MAX_ATOMS {
            return None;
        }
        // The weights are independent, and the quota is about half their sum.
        let size = atoms + 1;
        let (mut mean, mut covariance) = (vec![0.5; size], vec![0.0; size * size]);
        for atom in 0..atoms {
            covariance[atom * size + atom] = 1.0;
            covariance[atom * size + atoms] = -0.5;
            covariance[atoms * size + atom] = -0.5;
        }
        mean[atoms] = -0.25 * atoms as f64;
        covariance[size * size - 1] = 0.25 * atoms as f64 + (size * size) as f64 / 25.0;
        let mut model =
            Self { mean, covariance, sites: Vec::new(), cursor: 0, surprises: 0.1, loss: 0.6 };
        (0..atoms).for_each(|atom| model.require(vec![atom as u8], 1.0));
        Some(model)
    }

    /// From 1 if it is never surprised, down to 0 if it often is.
    pub(crate) fn faith(&self) -> f32 {
        (1.0 - 7.0 * self.surprises).max(0.0)
    }

    pub(crate) fn loss(&self) -> f32 {
        self.loss
    }

    /// Whether it has so clearly failed that it is not worth its time.
    pub(crate) fn is_hopeless(&self) -> bool {
        self.sites.len() > 150 + 4 * self.mean.len() && self.loss > 0.55
    }

    pub(crate) fn weight(&self, atom: usize) -> f32 {
        self.mean[atom] as f32
    }

    /// The weight as a multiple of the mean weight.
    pub(crate) fn relative_weight(&self, atom: usize) -> f32 {
        let weights = &self.mean[..self.mean.len() - 1];
        let total: f64 = weights.iter().map(|weight| weight.abs()).sum();
        (weights[atom] * weights.len() as f64 / (total + 1e-9)) as f32
    }

    /// The margin of the point whose true set is `point`.
    pub(crate) fn margin(&self, point: &Bits) -> Margin {
        let terms = self.terms(point);
        let variance = sum(&self.spread(&terms), &terms).max(0.0) + NOISE;
        Margin { mean: sum(&self.mean, &terms) as f32, deviation: variance.sqrt() as f32 }
    }

    /// Takes in that the point whose true set is `point` is on `side`.
    pub(crate) fn observe(&mut self, side: Side, point: &Bits) {
        let margin = self.margin(point);
        let chance = sigmoid(1.7 * margin.lead(side) / margin.deviation);
        let rate = (1.0 / (self.sites.len() + 5 - self.mean.len()) as f32).max(0.02);
        self.surprises += rate * (f32::from(chance < 0.2) - self.surprises);
        self.loss += rate * (-(chance + 0.01).ln().min(0.0) - self.loss);
        self.require(self.terms(point), if side { 1.0 } else { -1.0 });
        let effort = EFFORT / self.covariance.len();
        for _ in 0..effort.min(self.sites.len()) {
            self.cursor = (self.cursor + 1) % self.sites.len();
            self.refit(self.cursor);
        }
    }

    /// A random set near `set` that wins narrowly: it would lose without any one of its tips.
    pub(crate) fn suggest(
        &self,
        atoms: &Atoms,
        side: Side,
        mut set: Bits,
        rng: &mut ChaCha8Rng,
    ) -> Bits {
        let margin = sum(&self.mean, &self.terms(&atoms.turn(side, &set)));
        let mut margin = if side { margin } else { -margin };
        let mut order: Vec<usize> = (0..atoms.len()).collect();
        order.shuffle(rng);
        while margin <= 0.0 {
            let addable = atoms.tips(!side, &atoms.flip(&set));
            let Some(&atom) = order.iter().find(|&&atom| addable.has(atom)) else { break };
            set.insert(atom);
            margin += self.mean[atom];
        }
        loop {
            let tips = atoms.tips(side, &set);
            let spare = order.iter().rfind(|&&atom| tips.has(atom) && self.mean[atom] < margin);
            let Some(&atom) = spare else { return set };
            set.remove(atom);
            margin -= self.mean[atom];
        }
    }

    fn terms(&self, point: &Bits) -> Vec<u8> {
        let mut terms = Vec::with_capacity(self.mean.len());
        terms.extend(point.iter().chain([self.mean.len() - 1]).map(|term| term as u8));
        terms
    }

    /// The covariance of each weight with the sum of `terms`.
    fn spread(&self, terms: &[u8]) -> [f64; MAX_ATOMS + 1] {
        let (mut spread, size) = ([0.0; MAX_ATOMS + 1], self.mean.len());
        for &term in terms {
            let row = &self.covariance[usize::from(term) * size..][..size];
            spread.iter_mut().zip(row).for_each(|(sum, cell)| *sum += cell);
        }
        spread
    }

    fn require(&mut self, terms: Vec<u8>, sign: f64) {
        self.sites.push(Site { terms, sign, precision: 0.0, shift: 0.0 });
        self.refit(self.sites.len() - 1);
    }

    /// Divides one site out of the Gaussian, and puts back the factor that best matches its fact.
    fn refit(&mut self, site: usize) {
        let spread = self.spread(&self.sites[site].terms);
        let site = &mut self.sites[site];
        let (mean, variance) =
            (site.sign * sum(&self.mean, &site.terms), sum(&spread, &site.terms));
        let cavity_variance = 1.0 / (1.0 / variance - site.precision);
        if !(cavity_variance > 0.0 && cavity_variance.is_finite()) {
            return;
        }
        let cavity_mean = cavity_variance * (mean / variance - site.shift);
        let scale = (cavity_variance + NOISE).sqrt();
        let z = cavity_mean / scale;
        let hazard = normal_hazard(z);
        let shrink = (hazard * (z + hazard)).clamp(0.0, 0.99) * cavity_variance / (scale * scale);
        let new_mean = cavity_mean + cavity_variance * hazard / scale;
        let new_variance = cavity_variance * (1.0 - shrink);
        site.precision = 1.0 / new_variance - 1.0 / cavity_variance;
        site.shift = new_mean / new_variance - cavity_mean / cavity_variance;
        let (step, loss) = (
            site.sign * (new_mean - mean) / variance,
            (variance - new_variance) / (variance * variance),
        );
        let rows = self.covariance.chunks_exact_mut(self.mean.len());
        for ((row, weight), factor) in rows.zip(&mut self.mean).zip(&spread) {
            *weight += step * factor;
            row.iter_mut().zip(&spread).for_each(|(cell, other)| *cell -= loss * (factor * other));
        }
    }
}

/// The standard normal density over its distribution function.
fn normal_hazard(z: f64) -> f64 {
    // Börjesson and Sundberg's approximation of the tail.
    let tail_ratio = 0.661 * z.abs() + 0.339 * (z * z + 5.51).sqrt();
    if z < 0.0 {
        return tail_ratio;
    }
    let density = (-0.5 * z * z).exp() / std::f64::consts::TAU.sqrt();
    density / (1.0 - density / tail_ratio)
}

fn sum(values: &[f64], terms: &[u8]) -> f64 {
    terms.iter().map(|&term| values[usize::from(term)]).sum()
}
