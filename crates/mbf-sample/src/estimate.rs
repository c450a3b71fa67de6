//! An estimate and its uncertainty.

/// An estimate, with its variance and the effective size of the sample behind it.
///
/// ```
/// let estimate = mbf_sample::Estimate::mean([1.0, 2.0, 6.0]);
/// assert_eq!((estimate.value, estimate.effective_samples), (3.0, 3.0));
/// assert!((estimate.standard_error() - 1.5275).abs() < 1e-4);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate.
    pub value: f64,
    /// Its estimated variance: 0 if it is exact, and NaN if one draw is all there is.
    pub variance: f64,
    /// How many uniform draws the sample is worth: (Σw)² / Σw² for weights w. Distrust the variance
    /// if this is a small part of the sample.
    pub effective_samples: f64,
}

impl Estimate {
    /// The mean of independent, equally weighted values. Linear time.
    pub fn mean(values: impl IntoIterator<Item = f64>) -> Self {
        Self::weighted_mean(values.into_iter().map(|value| (0.0, value)))
    }

    /// The mean of independent pairs `(ln_weight, value)`, normalised by the sum of the weights.
    /// The bias of that falls with the effective sample size, faster than the standard error does.
    /// Linear time.
    pub fn weighted_mean(draws: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let (ln_weights, values): (Vec<_>, Vec<_>) = draws.into_iter().unzip();
        let (weights, _) = relative_weights(&ln_weights);
        let (total, count) = (weights.iter().sum::<f64>(), values.len() as f64);
        let pairs = || weights.iter().zip(&values);
        let mean = pairs().map(|(weight, value)| weight * value).sum::<f64>() / total;
        let spread: f64 = pairs().map(|(weight, value)| (weight * (value - mean)).powi(2)).sum();
        Self {
            value: mean,
            variance: spread / (total * total) * count / (count - 1.0),
            effective_samples: effective_samples(&weights),
        }
    }

    /// The square root of the variance. NaN if that is unknown or, as a Horvitz-Thompson variance
    /// can be, negative.
    pub fn standard_error(&self) -> f64 {
        self.variance.sqrt()
    }
}

/// The weights divided by the largest, and the logarithm of that one.
pub(crate) fn relative_weights(ln_weights: &[f64]) -> (Vec<f64>, f64) {
    let largest = ln_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    (ln_weights.iter().map(|ln_weight| (ln_weight - largest).exp()).collect(), largest)
}

pub(crate) fn effective_samples(weights: &[f64]) -> f64 {
    weights.iter().sum::<f64>().powi(2) / weights.iter().map(|weight| weight * weight).sum::<f64>()
}
