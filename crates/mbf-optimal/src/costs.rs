//! Decimal costs as whole numbers of one unit.

use mbf_poset::{BigUint, Poset};

use crate::Error;

/// How many digits of the largest cost are kept. They fit in a `u64`.
const DIGITS: i32 = 19;

/// Element `i` costs `units[i] · factor · 10^exponent`.
pub(crate) struct Costs {
    pub(crate) units: Vec<u64>,
    factor: u64,
    exponent: i32,
}

impl Costs {
    pub(crate) fn equal(len: usize) -> Self {
        Self { units: vec![1; len], factor: 1, exponent: 0 }
    }

    pub(crate) fn new(poset: &Poset, costs: &[f64]) -> Result<Self, Error> {
        if costs.len() != poset.len() {
            return Err(Error::CostCount { expected: poset.len(), found: costs.len() });
        }
        for (name, &cost) in poset.names().iter().zip(costs) {
            Error::check_cost(cost, || format!("{name:?}"))?;
        }
        let (digits, power) = decimal(costs.iter().copied().fold(0.0, f64::max));
        let mut exponent = power + digits.max(1).ilog10() as i32 + 1 - DIGITS;
        let scale = |&cost: &f64| {
            let (digits, power) = decimal(cost);
            let ten = 10u64.checked_pow(power.abs_diff(exponent));
            ten.map_or(
                0,
                |ten| if power < exponent { (digits + ten / 2) / ten } else { digits * ten },
            )
        };
        let mut units: Vec<u64> = costs.iter().map(scale).collect();
        let mut factor = units.iter().copied().fold(0, gcd).max(1);
        units.iter_mut().for_each(|units| *units /= factor);
        while factor.is_multiple_of(10) {
            (factor, exponent) = (factor / 10, exponent + 1);
        }
        Ok(Self { units, factor, exponent })
    }

    pub(crate) fn cheapest(&self) -> u64 {
        self.units.iter().copied().min().unwrap_or(0)
    }

    /// A mean number of units, as a cost.
    pub(crate) fn value(&self, units: f64) -> f64 {
        // Moving the decimal point in text is exact, and cannot overflow on the way.
        format!("{}e{}", units * self.factor as f64, self.exponent).parse().unwrap_or(f64::INFINITY)
    }

    /// A number of units as an exact decimal, without trailing zeros after the point.
    pub(crate) fn decimal(&self, units: &BigUint) -> String {
        let whole = units * self.factor * BigUint::from(10u8).pow(self.exponent.max(0) as u32);
        let places = (-self.exponent).max(0) as usize;
        let digits = format!("{whole:0>width$}", width = places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        match fraction.trim_end_matches('0') {
            "" => whole.into(),
            fraction => format!("{whole}.{fraction}"),
        }
    }
}

/// The shortest digits and power of ten that give `cost`, so that 0.1 is one tenth.
fn decimal(cost: f64) -> (u64, i32) {
    let text = format!("{:e}", cost.abs());
    let (digits, power) = text.split_once('e').unwrap_or_default();
    let digits = digits.replace('.', "");
    (digits.parse().unwrap_or(0), power.parse().unwrap_or(0) + 1 - digits.len() as i32)
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
