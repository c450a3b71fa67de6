//! Arithmetic for numbers that do not fit a float.

use std::f64::consts::LN_2;

use mbf_poset::BigUint;

/// `ln(e^a + e^b)`.
pub(crate) fn ln_add(a: f64, b: f64) -> f64 {
    let (high, low) = (a.max(b), a.min(b));
    if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() }
}

/// The natural logarithm of an integer of any size.
pub(crate) fn ln_big(number: &BigUint) -> f64 {
    let shift = number.bits().saturating_sub(64);
    let leading = (number >> shift).iter_u64_digits().next().unwrap_or(0);
    (leading as f64).ln() + shift as f64 * LN_2
}

/// The binomial coefficient, which is exact below 2⁵³ / n.
pub(crate) fn binomial(n: usize, k: usize) -> f64 {
    (0..k).fold(1.0, |product, i| product * n.saturating_sub(i) as f64 / (i + 1) as f64)
}
