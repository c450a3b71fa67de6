//! Choosing implied points whose answers would expose a function that is not monotone.

use mbf_poset::{Domain, Knowledge, Point};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;

/// The most points that an audit plans, whatever it is allowed.
const MAX_POINTS: usize = 1 << 16;

/// Extra calls that test monotonicity.
///
/// A learner asks only undecided points, so its answers can never conflict. An audit asks both ends
/// first, and at the end some points that the result implies. It can refute, but not prove.
///
/// ```
/// use mbf_learn::{Audit, Domain, Session, Stop, from_fn};
///
/// // It fails with x0 unless x1 is on, so both ends pass.
/// let mut session = Session::builder(&Domain::cube(8)?).audit(Audit::Standard).start()?;
/// assert!(session.run(from_fn(|x| x[0] && !x[1])).is_err());
/// assert_eq!(session.outcome().stop, Stop::Conflict);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Audit {
    /// No extra calls.
    #[default]
    Off,
    /// Both ends, and about log₂ n + 4 points for n variables (more with rules). If the result is
    /// a constant, then for any two variables one of those points has the first on and the second
    /// off, so "A unless B" is always caught.
    Standard,
    /// At most this many: the standard points in their order, then random ones.
    Calls(usize),
}

impl Audit {
    /// How many of the two ends it asks.
    pub(super) fn ends(self) -> usize {
        match self {
            Self::Off => 0,
            Self::Standard => 2,
            Self::Calls(calls) => calls.min(2),
        }
    }

    /// The points to ask after learning, given `spent` calls on the ends. They depend on the
    /// answers alone, so a resumed session does not pay for new ones.
    pub(super) fn points(self, knowledge: &Knowledge, spent: usize) -> Vec<Point> {
        if self == Self::Off {
            return Vec::new();
        }
        let domain = knowledge.domain();
        let masks = separating_points(domain);
        let frontiers = [false, true].map(|value| knowledge.frontier(value));
        let sides: Vec<_> =
            [false, true].into_iter().filter(|&v| !frontiers[usize::from(v)].is_empty()).collect();
        let (Some(&first), Some(&last)) = (sides.first(), sides.last()) else { return Vec::new() };
        // A point that is wrongly held false hides a cause, so that side gets every mask.
        let standard = masks.len() + if first == last { 0 } else { 2 };
        let (wanted, tries) = match self {
            Self::Calls(calls) => {
                ((calls - spent).min(MAX_POINTS), standard + 8 * calls.min(MAX_POINTS))
            }
            _ => (standard, standard),
        };
        let mut seen: FxHashSet<_> =
            knowledge.answers().iter().map(|(point, _)| point.clone()).collect();
        seen.extend([domain.top(), domain.bottom()]);
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let probes = (0..tries).map(|i| {
            let value = if i < masks.len() || i >= standard && rng.random() { first } else { last };
            let frontier = &frontiers[usize::from(value)];
            let anchor = &frontier[rng.random_range(0..frontier.len())];
            if let Some((poset, element)) = domain.poset().zip(domain.element(anchor)) {
                let cone: Vec<_> =
                    mbf_poset::ones(poset.cone(element, value).iter().copied()).collect();
                return domain.element_point(cone[rng.random_range(0..cone.len())]);
            }
            let mask =
                masks.get(i).cloned().unwrap_or_else(|| random_point(domain, value, &mut rng));
            Some(if value { anchor.join(&mask) } else { anchor.meet(&mask) })
        });
        probes.flatten().filter(|point| seen.insert(point.clone())).take(wanted).collect()
    }
}

fn random_point(domain: &Domain, up: bool, rng: &mut ChaCha8Rng) -> Point {
    let levels =
        domain.variables().iter().map(|variable| rng.random_range(0..variable.level_count()));
    domain.close(Point::from_levels(levels), up)
}

/// Few points such that, for any two variables, one has the first on and the second off.
///
/// Each variable is on in a different half of the points, and no such half holds another.
fn separating_points(domain: &Domain) -> Vec<Point> {
    let variables = domain.variables();
    let halves = |count: u32| (0..1u32 << count).filter(move |code| code.count_ones() == count / 2);
    let count = (2..).find(|&count| halves(count).count() >= variables.len()).unwrap_or_default();
    let point = |bit: u32| {
        let on = halves(count).map(|code| code >> bit & 1);
        let levels =
            variables.iter().zip(on).map(|(variable, on)| on * (variable.level_count() - 1));
        domain.close(Point::from_levels(levels), true)
    };
    let mut points: Vec<_> = (0..count).map(point).collect();
    // Rules turn required variables on, which can leave them without a point where they are off.
    let mut required: Vec<_> = domain.rules().iter().map(|rule| rule.required).collect();
    required.sort_unstable();
    required.dedup();
    for variable in required {
        let without = domain.close(domain.top().with_level(variable, 0), false);
        let off = points.iter().filter(|point| !point[variable]);
        let covered = off.fold(domain.bottom(), |all, point| all.join(point));
        if without.ones().any(|i| !covered[i]) {
            points.push(without);
        }
        if points.len() >= 4 * count as usize {
            break;
        }
    }
    points
}
