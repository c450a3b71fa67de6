//! Equivalence queries from membership queries alone.

use mbf_poset::{Dnf, Domain, Literal, Point};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::equivalence::{EquivalenceOracle, Exhaustive, Guarantee, Reply};
use super::membership::Membership;
use crate::Error;
use crate::error::check;

/// An exact result is worth this many times the draws of a round, which may well be followed by
/// another.
const WORTH_OF_EXACT: usize = 2;

/// A round gives up after this many times its draws, if too few of them were testable.
const PATIENCE: usize = 10;

/// A variable with more levels than this is probed at about so many, evenly spaced.
const PROBED_LEVELS: u32 = 8;

/// The shares of the other variables that are on beside a rule, or beside one with a condition
/// reversed, and the most such points.
const BACKGROUNDS: [f64; 3] = [1.0, 0.0, 0.5];
const MAX_NEAR_MISSES: usize = 512;

/// Tests a hypothesis with the membership oracle: the choice when there is no other judge.
///
/// First come probes that catch rare faults: both ends, each variable changed alone from either
/// end, and 2 log2 n points that set every pair of variables apart both ways. Then the i-th round
/// of sampling draws ln(r) / ln(1 - epsilon) random points, where r = delta (1/i² - 1/(i + 1)²). If
/// no more than twice that many points are still unasked, it asks them all, and the result is exact.
///
/// A random point has each level equally likely. Broken rules are then mended, either by turning
/// on or by turning off, on the toss of a coin.
///
/// ```
/// use mbf_learn::general::{Class, Guarantee, Sampled};
/// use mbf_learn::{Domain, Session, from_fn};
///
/// let mut session = Session::builder(&Domain::cube(40)?).general(Class::Any)?;
/// session.run(from_fn(|x| x[3] && !x[30]), Sampled::new(0.01, 0.001)?.seed(7))?;
/// let outcome = session.outcome();
/// assert_eq!(outcome.dnf.to_string(), "x3 and not x30");
/// assert_eq!(outcome.guarantee, Guarantee::Sampled { epsilon: 0.01, delta: 0.001 });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampled {
    epsilon: f64,
    delta: f64,
    seed: u64,
    /// Whether it probes every variable, and not only the rules so far.
    is_thorough: bool,
}

impl Default for Sampled {
    fn default() -> Self {
        Self {
            epsilon: Self::DEFAULT_EPSILON,
            delta: Self::DEFAULT_DELTA,
            seed: 0,
            is_thorough: true,
        }
    }
}

impl Sampled {
    /// The default share of random points on which the result may be wrong.
    pub const DEFAULT_EPSILON: f64 = 0.02;
    /// The default chance that it is wrong on more.
    pub const DEFAULT_DELTA: f64 = 0.05;

    /// The judge of a session that has met an exception by itself, whose user expects few calls.
    pub(super) const BRIEF: Self =
        Self { epsilon: 0.1, delta: Self::DEFAULT_DELTA, seed: 0, is_thorough: false };

    /// With probability `1 - delta`, the result is wrong on at most a share `epsilon` of the
    /// testable random points.
    ///
    /// # Errors
    /// `epsilon` is outside [0.00001, 1), or `delta` outside [1e-12, 1).
    pub fn new(epsilon: f64, delta: f64) -> Result<Self, Error> {
        check((1e-5..1.0).contains(&epsilon), "epsilon", "from 0.00001 to below 1", epsilon)?;
        check((1e-12..1.0).contains(&delta), "delta", "from 1e-12 to below 1", delta)?;
        Ok(Self { epsilon, delta, ..Self::default() })
    }

    /// Chooses other random points. Resume a run with the seed that it began with.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The risks of all rounds add up to delta. Most runs end in the first, so that gets the most.
    fn draws(self, round: u64) -> usize {
        let risk = self.delta * ((round as f64).powi(-2) - (round as f64 + 1.0).powi(-2));
        (risk.ln() / (-self.epsilon).ln_1p()).ceil() as usize
    }

    /// The guarantee needs points that did not shape the hypothesis. A replay that has left its old
    /// path, as after a retraction, has used more answers by now, and so draws other points.
    fn generator(self, round: u64, answers_used: usize) -> ChaCha8Rng {
        let mut generator = ChaCha8Rng::seed_from_u64(self.seed);
        generator.set_stream(round << 40 | answers_used as u64);
        generator
    }
}

impl EquivalenceOracle for Sampled {
    type Error = mbf_poset::Error;

    fn check(&mut self, dnf: &Dnf, membership: &mut Membership<'_>) -> Result<Reply, Self::Error> {
        let probes = if self.is_thorough { probes(dnf.domain()) } else { near_misses(dnf) };
        if let Some(point) = membership.find_counterexample(dnf, probes) {
            return Ok(Reply::Counterexample(point));
        }
        if membership.has_stopped() {
            return Ok(Reply::Accept(Guarantee::Consistent));
        }
        let (round, used) = membership.round();
        let draws = self.draws(round);
        let affordable = (used + WORTH_OF_EXACT * draws).min(Exhaustive::MAX_POINTS);
        if dnf.domain().size_up_to(affordable).is_some() {
            return Exhaustive.check(dnf, membership);
        }
        let mut generator = self.generator(round, used);
        let (mut missing, mut drawn) = (draws, 0);
        while missing > 0 && drawn < PATIENCE * draws {
            // In portions, so that a small epsilon needs no memory before it needs queries.
            let portion = (0..missing.min(4096)).map(|_| draw(dnf.domain(), 0.5, &mut generator));
            let points: Vec<_> = portion.collect();
            if let Some(point) = membership.find_counterexample(dnf, points.iter().cloned()) {
                return Ok(Reply::Counterexample(point));
            }
            if membership.has_stopped() {
                break;
            }
            drawn += points.len();
            missing -= points.iter().filter(|point| membership.value(point).is_some()).count();
        }
        let guarantee = Guarantee::Sampled { epsilon: self.epsilon, delta: self.delta };
        Ok(Reply::Accept(if missing == 0 { guarantee } else { Guarantee::Consistent }))
    }

    fn uses_membership(&self) -> bool {
        true
    }
}

/// A random point in which a switch is on with the chance `density`. At a half, each level of a
/// variable is equally likely.
pub(crate) fn draw(domain: &Domain, density: f64, generator: &mut ChaCha8Rng) -> Point {
    let skew = 0.5f64.ln() / (1.0 - density).ln();
    let levels = domain.variables().iter().map(|variable| {
        let share = generator.random::<f64>().powf(skew);
        ((share * f64::from(variable.level_count())) as u32).min(variable.level_count() - 1)
    });
    domain.mend(Point::from_levels(levels), generator.random(), |n| generator.random_range(0..n))
}

/// Each rule where no other holds, whole and with each condition reversed in turn. What a formula
/// lacks tends to be one more exception to a rule, or a rule that shares conditions with one.
fn near_misses(dnf: &Dnf) -> Vec<Point> {
    let (domain, terms) = (dnf.domain(), Vec::from_iter(dnf.simplified().terms()));
    let mut generator = ChaCha8Rng::seed_from_u64(0);
    let backgrounds = BACKGROUNDS.map(|density| draw(domain, density, &mut generator));
    let mut points = Vec::new();
    for (i, term) in terms.iter().enumerate() {
        // This is what a user tries first, whatever other rule holds there.
        points.push(domain.least_with(term.iter().copied()));
        let others = [&terms[..i], &terms[i + 1..]].concat();
        for reversed in [None].into_iter().chain((0..term.len()).map(Some)) {
            let mut keep = term.clone();
            reversed.into_iter().for_each(|i| keep[i] = !keep[i]);
            let choose =
                |choices: &[Literal]| *choices.iter().find(|l| l.positive).unwrap_or(&choices[0]);
            points.extend(
                backgrounds
                    .iter()
                    .filter_map(|point| domain.steer(point.clone(), &keep, &others, choose)),
            );
        }
        if points.len() >= MAX_NEAR_MISSES {
            break;
        }
    }
    points
}

fn probes(domain: &Domain) -> Vec<Point> {
    let bottom = domain.bottom();
    let top = domain.ceiling();
    let mut probes = vec![domain.top(), bottom.clone()];
    for (end, up) in [(&bottom, true), (top, false)] {
        for variable in top.ones() {
            let last = top.level(variable);
            let steps = (1..last).step_by(last.div_ceil(PROBED_LEVELS) as usize).chain([last]);
            let levels = steps.map(|step| if up { step } else { last - step });
            probes.extend(
                levels.map(|level| domain.mend(end.with_level(variable, level), up, |_| 0)),
            );
        }
    }
    // Two variables differ in some digit of their indices.
    for digit in 0..top.len().next_power_of_two().ilog2() {
        for up in [true, false] {
            let level = |i: usize| if (i >> digit & 1 == 1) == up { top.level(i) } else { 0 };
            probes.push(domain.mend(Point::from_levels((0..top.len()).map(level)), up, |n| {
                if up { n - 1 } else { 0 }
            }));
        }
    }
    probes
}
