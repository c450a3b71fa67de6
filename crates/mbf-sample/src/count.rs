//! The number of monotone functions, exactly or with an error bar.

use std::f64::consts::LN_10;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use mbf_poset::{BigUint, Domain};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::dedekind::{MAX_COMPUTED, MAX_KNOWN};
use crate::diagram::Diagram;
use crate::estimate::{effective_samples, relative_weights};
use crate::lanes::{LANES, Lanes, sweep};
use crate::numeric::ln_big;
use crate::{Error, Estimate, Sequential, Survey, Uniform, dedekind, parallel};

/// The draws that share a random stream, and so a thread.
const BATCH: usize = 256;
/// Enough that successive states of a chain have almost unrelated weights.
const SWEEPS_BETWEEN_STATES: usize = 24;

/// How a [`Count`] was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum CountMethod {
    /// Counted exactly.
    Computed,
    /// The published value for 8 or 9 variables.
    Published,
    /// Bridge sampling between [`Sequential`] and [`Uniform`] draws.
    Bridged,
    /// The mean weight of [`Sequential`] draws.
    Sequential,
}

impl CountMethod {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The number of monotone functions on a domain.
///
/// ```
/// use mbf_poset::Domain;
/// use mbf_sample::Count;
///
/// let cube = Domain::cube(6)?;
/// let (exact, estimate) = (Count::of(&cube, 0)?, Count::estimate(&cube, Some(10_000), 0)?);
/// assert_eq!(exact.exact, Some(7_828_354u32.into()));
/// let ratio = 10f64.powf(estimate.log10 - exact.log10);
/// assert!((ratio - 1.0).abs() < 4.0 * estimate.relative_error);
/// # Ok::<(), mbf_sample::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// The common logarithm of the number.
    pub log10: f64,
    /// One standard error, as a share of the number. It is 0 for an exact number, and NaN if one
    /// draw is all there is.
    pub relative_error: f64,
    /// The number, if it is known exactly.
    pub exact: Option<BigUint>,
    /// How many equally weighted draws an estimate is worth.
    pub effective_samples: Option<f64>,
    /// How it was found.
    pub method: CountMethod,
}

impl Count {
    /// The exact number where there is one, and for cubes of 10 to 20 variables an
    /// [`estimate`](Self::estimate) that takes a few seconds.
    ///
    /// # Errors
    /// A cube has more than 20 variables, or another domain is too large to count exactly.
    pub fn of(domain: &Domain, seed: u64) -> Result<Self, Error> {
        if Self::needs_estimate(domain) {
            return Self::estimate(domain, None, seed);
        }
        let variables = domain.variables().len();
        let (exact, method) = match (domain.is_cube(), variables) {
            (false, _) => (domain.count_functions()?, CountMethod::Computed),
            (true, ..=MAX_COMPUTED) => (dedekind(variables)?, CountMethod::Computed),
            (true, _) => (dedekind(variables)?, CountMethod::Published),
        };
        let log10 = ln_big(&exact) / LN_10;
        Ok(Self { log10, relative_error: 0.0, exact: Some(exact), effective_samples: None, method })
    }

    /// Whether the domain is a cube whose exact number nobody knows.
    pub fn needs_estimate(domain: &Domain) -> bool {
        domain.is_cube() && domain.variables().len() > MAX_KNOWN
    }

    /// An estimate for a cube from `samples` sequential draws, in O(samples · 2ⁿ) time on all
    /// cores. By default it takes enough for an error of 0.3% or less. The result depends only on
    /// the arguments.
    ///
    /// # Errors
    /// The domain is not a cube of at most 20 variables, or `samples` is out of range.
    pub fn estimate(domain: &Domain, samples: Option<usize>, seed: u64) -> Result<Self, Error> {
        Self::estimate_observed(domain, samples, seed, |_| ())
    }

    /// Like [`estimate`](Self::estimate), and shows `progress` the share of the draws that are done.
    ///
    /// # Errors
    /// As for `estimate`.
    pub fn estimate_observed(
        domain: &Domain,
        samples: Option<usize>,
        seed: u64,
        progress: impl Fn(f64) + Sync,
    ) -> Result<Self, Error> {
        let sampler = Sequential::new(domain)?;
        let samples =
            samples.unwrap_or((200_000_000 >> domain.variables().len()).clamp(2000, 500_000));
        Error::check_samples(samples, Survey::MAX_SAMPLES)?;
        let stream = |number: usize| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_stream(number as u64);
            rng
        };
        let is_bridged = domain.variables().len() <= Uniform::MAX_CUBE;
        let (done, due) = (AtomicUsize::new(0), samples * (1 + usize::from(is_bridged)));
        let count_draw =
            || progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / due as f64);
        let batches = parallel::map(0, (0..samples).step_by(BATCH), |start| {
            let (mut sampler, mut rng) = (sampler.clone(), stream(1 + start));
            let draws = (start..samples).take(BATCH).map(|_| -sampler.draw_table(&mut rng));
            Vec::from_iter(draws.inspect(|_| count_draw()))
        });
        let ln_weights = batches.concat();
        let (weights, ln_scale) = relative_weights(&ln_weights);
        let mean = Estimate::mean(weights.iter().copied());
        let ln_mean = ln_scale + mean.value.ln();
        if !is_bridged {
            return Ok(Self::estimated(ln_mean, &[mean], &weights, CountMethod::Sequential));
        }

        // For any Z, D = Z · E[w / (w + Z)] over weighted draws ÷ E[Z / (w + Z)] over uniform ones.
        // Both terms are bounded, so the rare heavy weights of 9 and 11 variables do no harm.
        let share = |ln_ratio: f64| 1.0 / (1.0 + (-ln_ratio).exp());
        let shares: Vec<_> =
            ln_weights.iter().map(|ln_weight| share(ln_weight - ln_mean)).collect();
        let weighted = Estimate::mean(shares.iter().copied());
        let uniform = uniform_mean(domain, samples, stream(0), &sampler, |ln_weight| {
            count_draw();
            share(ln_mean - ln_weight)
        })?;
        let ln_count = ln_mean + (weighted.value / uniform.value).ln();
        Ok(Self::estimated(ln_count, &[weighted, uniform], &shares, CountMethod::Bridged))
    }

    /// An estimate that is a product or ratio of independent `factors`.
    fn estimated(
        ln_count: f64,
        factors: &[Estimate],
        weights: &[f64],
        method: CountMethod,
    ) -> Self {
        let variance: f64 =
            factors.iter().map(|factor| factor.variance / factor.value.powi(2)).sum();
        Self {
            log10: ln_count / LN_10,
            relative_error: variance.sqrt(),
            exact: None,
            effective_samples: Some(effective_samples(weights)),
            method,
        }
    }
}

/// The exact number, or the estimate with its standard error and its basis.
impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(exact) = &self.exact {
            return exact.fmt(formatter);
        }
        let (digits, exponent) = (10f64.powf(self.log10.fract()), self.log10.trunc());
        let error = match 100.0 * self.relative_error {
            percent if percent.is_finite() => format!(" ± {percent:.2}%"),
            _ => ", error unknown".into(),
        };
        let (method, samples) = (self.method.name(), self.effective_samples.unwrap_or_default());
        write!(
            formatter,
            "{digits:.4}e{exponent}{error} ({method}, {samples:.0} effective samples)"
        )
    }
}

/// The mean of `term(ln w)` over uniform functions, where w is the weight that `sampler` gives.
///
/// A chain that starts at an exact draw stays exactly uniform, and its later states cost far less
/// than new draws. They are correlated, so the error comes from the means of whole chains.
fn uniform_mean(
    domain: &Domain,
    samples: usize,
    mut rng: ChaCha8Rng,
    sampler: &Sequential,
    term: impl Fn(f64) -> f64 + Sync,
) -> Result<Estimate, Error> {
    let starts: Vec<_> = Uniform::new(domain, &mut rng)?.take(LANES).collect();
    let diagram = Diagram::new(domain, "bridge sampling", "use fewer variables")?;
    let values = |point| [Lanes::from_fn(|lane| starts[lane].evaluate(point))];
    let mut cells: Vec<_> = diagram.points.iter().map(values).collect();
    let order = diagram.sweep_order();
    let states = (0..samples.div_ceil(LANES)).map(|_| {
        (0..SWEEPS_BETWEEN_STATES).for_each(|_| sweep(&diagram, &mut cells, &order, &mut rng));
        cells.clone()
    });
    let terms = parallel::map(0, states, |cells| {
        let mut sampler = sampler.clone();
        let table = |lane| Vec::from_iter(cells.iter().map(|[values]| values.get(lane)));
        Vec::from_iter((0..LANES).map(|lane| term(-sampler.ln_probability_of(&table(lane)))))
    });
    let chain_mean = |lane| terms.iter().map(|state| state[lane]).sum::<f64>() / terms.len() as f64;
    Ok(Estimate::mean((0..LANES).map(chain_mean)))
}
