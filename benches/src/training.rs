//! Gradient descent for the networks of the `auto` learner.

use mbf_learn::fitting::{Activations, Network, OUTPUTS, sigmoid};
use multiversion::multiversion;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const BATCH: usize = 128;
const RATE: f32 = 0.003;

/// A network with small random weights.
pub fn untrained(inputs: usize, rng: &mut ChaCha8Rng) -> Network {
    Network::new(inputs, std::iter::repeat_with(|| rng.random_range(-0.15..0.15)))
}

/// Minimises the loss with AdamW, at a rate that falls to zero, and with this weight `decay`.
pub fn train(network: &mut Network, lessons: &[Example], epochs: usize, decay: f32, seed: u64) {
    let zeros = Network::new(network.first.len() - 1, std::iter::empty());
    let [mut gradient, mut means, mut squares] = [zeros.clone(), zeros.clone(), zeros];
    let (mut order, mut rng) = (Vec::from_iter(lessons), ChaCha8Rng::seed_from_u64(seed));
    let (steps, mut step) = ((epochs * lessons.len().div_ceil(BATCH)) as f32, 0.0f32);
    for _ in 0..epochs {
        order.shuffle(&mut rng);
        for batch in order.chunks(BATCH) {
            batch.iter().for_each(|lesson| lesson.teach(network, &mut gradient));
            step += 1.0;
            let rate = RATE * (1.0 - step / steps) * (step / 200.0).min(1.0);
            for layer in 0..3 {
                let [weights, slopes, means, squares] =
                    [&mut *network, &mut gradient, &mut means, &mut squares]
                        .map(|network| std::mem::take(&mut network.layers_mut()[layer]));
                descend(weights, slopes, means, squares, rate, decay);
            }
        }
    }
}

/// One step for one layer. It clears the slopes.
fn descend(
    weights: &mut [f32],
    slopes: &mut [f32],
    means: &mut [f32],
    squares: &mut [f32],
    rate: f32,
    decay: f32,
) {
    for (((weight, slope), mean), square) in weights.iter_mut().zip(slopes).zip(means).zip(squares)
    {
        // The offset keeps the moments of unused weights out of the slow subnormal range.
        let slope = std::mem::take(slope) + 1e-12;
        *mean += 0.1 * (slope - *mean);
        *square += 0.005 * (slope * slope - *square);
        *weight -= rate * (*mean / (square.sqrt() + 1e-4) + decay * *weight);
    }
}

/// The inputs of a network and the outputs that it should give, as probabilities.
#[derive(Clone, Debug)]
pub struct Example {
    /// The inputs.
    pub inputs: Vec<f32>,
    /// The wanted outputs, where they apply.
    pub targets: [Option<f32>; OUTPUTS],
}

impl Example {
    /// Adds the gradient of the cross-entropy to `gradient`.
    fn teach(&self, network: &Network, gradient: &mut Network) {
        let activations = network.run(&self.inputs);
        let mut errors = activations.last.map(sigmoid);
        for (error, target) in errors.iter_mut().zip(self.targets) {
            *error = target.map_or(0.0, |target| *error - target);
        }
        backpropagate(network, &self.inputs, &activations, errors, gradient);
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn backpropagate(
    network: &Network,
    inputs: &[f32],
    activations: &Activations,
    errors: [f32; OUTPUTS],
    gradient: &mut Network,
) {
    accumulate(&mut gradient.last, &activations.second, &errors);
    let errors = pass_back(&network.last, &activations.second, &errors);
    accumulate(&mut gradient.second, &activations.first, &errors);
    let errors = pass_back(&network.second, &activations.first, &errors);
    accumulate(&mut gradient.first, inputs, &errors);
}

#[inline(always)]
fn accumulate<const N: usize>(rows: &mut [[f32; N]], inputs: &[f32], errors: &[f32; N]) {
    let errors = *errors;
    (0..N).for_each(|unit| rows[0][unit] += errors[unit]);
    for (row, &input) in rows[1..].iter_mut().zip(inputs) {
        for unit in 0..N {
            row[unit] += input * errors[unit];
        }
    }
}

#[inline(always)]
fn pass_back<const M: usize, const N: usize>(
    rows: &[[f32; N]],
    inputs: &[f32; M],
    errors: &[f32; N],
) -> [f32; M] {
    let mut passed = [0.0; M];
    for ((passed, row), &input) in passed.iter_mut().zip(&rows[1..]).zip(inputs) {
        // Four running sums, which the compiler keeps in one register.
        let mut sums = [0.0; 4];
        for (weights, errors) in row.as_chunks::<4>().0.iter().zip(errors.as_chunks::<4>().0) {
            for lane in 0..4 {
                sums[lane] += weights[lane] * errors[lane];
            }
        }
        *passed = f32::from(input > 0.0) * (sums[0] + sums[1] + (sums[2] + sums[3]));
    }
    passed
}

/// The text of a weights file for a network with these inputs.
pub fn weights_text(mut network: Network, inputs: &[String]) -> String {
    let thousandths = |weight: &mut f32| format!(" {}", (*weight * 1000.0).round() as i16);
    let mut weights = network.layers_mut().into_iter().flatten().map(thousandths);
    let line =
        |(name, width)| format!("{name}{}\n", String::from_iter(weights.by_ref().take(width)));
    Network::layout(inputs).into_iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_read_back_and_refused_if_damaged_or_for_other_inputs() {
        let names = ["size".to_string(), "depth".to_string()];
        let text = weights_text(untrained(2, &mut ChaCha8Rng::seed_from_u64(0)), &names);
        assert_eq!(weights_text(Network::parse(&names, &text).unwrap(), &names), text);
        let (cut, longer) = (text[..text.len() / 2].into(), text.clone() + "1\n");
        for bad in [cut, longer, text.replace("size", "bulk"), text.replacen(" -", " x", 1)] {
            assert!(Network::parse(&names, &bad).is_err());
        }
        assert!(Network::parse(&names[..1], &text).is_err());
    }
}
