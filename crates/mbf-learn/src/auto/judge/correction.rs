//! Adapts a network's first output to the function at hand.

use crate::auto::network::{Activations, SECOND, sigmoid};

const TERMS: usize = SECOND + 2;
/// The variance of each weight at the start, and what it gains with each answer.
const VARIANCE: f32 = 0.007;
const DRIFT: f32 = 0.00005;

/// Bayesian logistic regression on the last hidden layer, by an extended Kalman filter.
#[derive(Clone, Debug)]
pub(super) struct Correction {
    weights: [f32; TERMS],
    covariance: [[f32; TERMS]; TERMS],
}

impl Correction {
    pub(super) fn new() -> Self {
        let mut covariance = [[0.0; TERMS]; TERMS];
        (0..TERMS).for_each(|term| covariance[term][term] = VARIANCE);
        Self { weights: [0.0; TERMS], covariance }
    }

    /// The corrected log odds.
    pub(super) fn apply(&self, activations: &Activations) -> f32 {
        activations.last[0] + dot(&self.weights, &terms(activations))
    }

    pub(super) fn update(&mut self, activations: &Activations, outcome: bool) {
        let (terms, chance) = (terms(activations), sigmoid(self.apply(activations)));
        let mut gain = [0.0; TERMS];
        for (row, term) in self.covariance.iter().zip(terms) {
            gain.iter_mut().zip(row).for_each(|(sum, cell)| *sum += term * cell);
        }
        let curvature = (chance * (1.0 - chance)).max(0.02);
        let damping = 1.0 / (1.0 + curvature * dot(&gain, &terms).max(0.0));
        for (term, row) in self.covariance.iter_mut().enumerate() {
            self.weights[term] += gain[term] * damping * (f32::from(outcome) - chance);
            for (cell, other) in row.iter_mut().zip(&gain) {
                *cell -= curvature * damping * (gain[term] * other);
            }
            row[term] += DRIFT;
        }
    }
}

/// The hidden units, the output itself and a constant.
fn terms(activations: &Activations) -> [f32; TERMS] {
    let mut terms = [2.5; TERMS];
    terms[..SECOND].copy_from_slice(&activations.second);
    terms[SECOND] = 0.5 * activations.last[0];
    terms
}

fn dot(a: &[f32; TERMS], b: &[f32; TERMS]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
