//! What the user suspects, as a weight for each variable.

use mbf_poset::Domain;

use crate::Error;
use crate::auto::formulas::words;
use crate::error::check;

#[derive(Default)]
pub(super) struct Suspicions {
    /// A factor for each variable, or none at all.
    pub(super) factors: Vec<f64>,
    /// Names that suspects resemble.
    pub(super) near: Vec<String>,
}

impl Suspicions {
    pub(super) fn is_empty(&self) -> bool {
        self.factors.is_empty() && self.near.is_empty()
    }

    /// The variables' own weights times these suspicions, the largest being 1.
    pub(super) fn weights(&self, domain: &Domain) -> Result<Vec<f64>, Error> {
        let mut weights = Vec::from_iter(domain.variables().iter().map(|v| v.prior_weight()));
        if self.is_empty() && weights.iter().all(|&weight| weight == 1.0) {
            return Ok(weights);
        }
        let mut nearness = vec![f64::from(self.near.is_empty()); weights.len()];
        for name in &self.near {
            nearness.iter_mut().zip(resemblances(domain, name)?).for_each(|(sum, one)| *sum += one);
        }
        for (index, weight) in weights.iter_mut().enumerate() {
            let factor = self.factors.get(index).copied().unwrap_or(1.0);
            check(factor >= 0.0 && factor.is_finite(), "prior", "finite and at least 0", factor)?;
            *weight = (*weight * factor * nearness[index]).clamp(f64::MIN_POSITIVE, f64::MAX);
        }
        let largest = weights.iter().copied().fold(0.0, f64::max);
        Ok(weights.into_iter().map(|weight| weight / largest).collect())
    }
}

/// For each variable, one over the number of those that are as much like `name`. So its file, its
/// folder and all the rest each get about the same weight in all.
fn resemblances(domain: &Domain, name: &str) -> Result<Vec<f64>, Error> {
    let lower = name.to_lowercase();
    let likeness = |other: &str| {
        let prefix = words(&lower).zip(words(other)).take_while(|(a, b)| a == b).count();
        (prefix, words(&lower).filter(|word| other.contains(word)).count())
    };
    let all = Vec::from_iter(domain.variables().iter().map(|v| likeness(&v.name().to_lowercase())));
    let mut sorted = all.clone();
    sorted.sort_unstable();
    if sorted.last().is_none_or(|&best| best == (0, 0)) {
        return Err(Error::NothingNear(name.into()));
    }
    let rivals = |own| sorted.len() - sorted.partition_point(|other| other < own);
    Ok(all.iter().map(|own| 1.0 / rivals(own) as f64).collect())
}
