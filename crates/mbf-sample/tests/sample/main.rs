//! Samplers and estimators against exhaustive enumeration.

mod count;
mod paper;
mod posterior;
mod sequential;
mod survey;
mod uniform;

use mbf_poset::{Domain, MonotoneFn, Point};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

fn cube(variables: usize) -> Domain {
    Domain::cube(variables).unwrap()
}

fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

fn border_size(function: &MonotoneFn) -> f64 {
    function.minimal_true().chain(function.maximal_false()).count() as f64
}

fn refusal<T>(result: Result<T, mbf_sample::Error>) -> String {
    result.err().expect("it should be refused").to_string()
}

/// Pearson's statistic as a standard score, for draws that should have these probabilities.
fn chi_square_score(
    domain: &Domain,
    draws: impl Iterator<Item = MonotoneFn>,
    mut probability: impl FnMut(&MonotoneFn) -> f64,
) -> f64 {
    let key = |function: &MonotoneFn| function.minimal_true().collect::<Vec<Point>>();
    let mut counts = std::collections::HashMap::<_, f64>::new();
    draws.for_each(|draw| *counts.entry(key(&draw)).or_default() += 1.0);
    let total: f64 = counts.values().sum();
    let (mut statistic, mut freedom) = (0.0, -1.0f64);
    for function in domain.functions().unwrap() {
        let (count, expected) = (counts.get(&key(&function)), total * probability(&function));
        statistic += (count.unwrap_or(&0.0) - expected).powi(2) / expected;
        freedom += 1.0;
    }
    (statistic - freedom) / (2.0 * freedom).sqrt()
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
