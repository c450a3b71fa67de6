//! How the latest forecasts have erred. Errors cluster, so one is a warning for the points near it.

use std::collections::VecDeque;

use mbf_poset::{Bits, Side};

/// How many answers are remembered.
const MEMORY: usize = 32;
/// Points that differ in more atoms than this say nothing about each other.
const REACH: u32 = 24;
/// What an answer's weight is multiplied by for each differing atom: close by, and further around.
const DECAYS: [f32; 2] = [0.5, 0.8];

/// True sets, each with the chance of being true that it was given, and its answer.
#[derive(Debug, Default)]
pub(crate) struct Surprises(VecDeque<(Bits, f32, Side)>);

impl Surprises {
    pub(crate) fn note(&mut self, point: Bits, chance: f32, answer: Side) {
        self.0.push_front((point, chance, answer));
        self.0.truncate(MEMORY);
    }

    /// How much more often than forecast the points around this one were on `side`, for each decay.
    pub(crate) fn lean(&self, point: &Bits, side: Side) -> [f32; 2] {
        let (mut errors, mut variances) = ([0.0; 2], [0.2; 2]);
        for (other, chance, answer) in &self.0 {
            let add = |sum: u32, (a, b): (u64, u64)| {
                Some(sum + (a ^ b).count_ones()).filter(|&sum| sum <= REACH)
            };
            let Some(distance) = point.pairs(other).try_fold(0, add) else { continue };
            for (scale, decay) in DECAYS.into_iter().enumerate() {
                let weight = (0..distance).fold(1.0, |weight, _| weight * decay);
                errors[scale] += weight * (f32::from(*answer) - chance);
                variances[scale] += weight * chance * (1.0 - chance);
            }
        }
        [0, 1].map(|scale| if side { 1.0 } else { -1.0 } * errors[scale] / variances[scale])
    }
}
