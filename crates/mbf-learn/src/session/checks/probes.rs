//! Points whose value the result predicts, but a rule with an exception would not.

use mbf_poset::{Domain, Literal, Point, Side};
use rand::seq::{IndexedRandom, index};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;

use super::claim::Claim;

/// So many points with half the variables on meet any three conditions with a chance of over 95%,
/// if each variable is on in exactly half of them.
const ROWS: usize = 18;
/// On larger domains, only variables that had to be moved are looked at for a pair that no point
/// sets apart.
const PAIRED_VARIABLES: usize = 1024;
/// The most points that it takes to see a cause beside every other variable.
const COVERS: usize = 6;

/// Draws from a fixed seed, so that a resumed session does not pay for other points.
pub(super) struct Probes<'a> {
    domain: &'a Domain,
    rng: ChaCha8Rng,
}

impl<'a> Probes<'a> {
    pub(super) fn new(domain: &'a Domain) -> Self {
        Self { domain, rng: ChaCha8Rng::seed_from_u64(0) }
    }

    /// A random point with about this share of the variables on.
    pub(super) fn scatter(&mut self, density: f64) -> Point {
        crate::general::sampled::draw(self.domain, density, &mut self.rng)
    }

    pub(super) fn steer(
        &mut self,
        point: Point,
        keep: &[Literal],
        avoid: &[Vec<Literal>],
    ) -> Option<Point> {
        let rng = &mut self.rng;
        self.domain.steer(point, keep, avoid, |choices| choices[rng.random_range(0..choices.len())])
    }

    /// Points that meet `keep` and no term to `avoid`, in which as many variables as can be are on
    /// at least once, or else off.
    pub(super) fn covers(
        &mut self,
        keep: &[Literal],
        avoid: &[Vec<Literal>],
        on: bool,
    ) -> Vec<Point> {
        let [start, mut covered] = [on, !on]
            .map(|up| if up { self.domain.ceiling().clone() } else { self.domain.bottom() });
        let mut points = Vec::new();
        while points.len() < COVERS {
            let choose = |choices: &[Literal]| {
                let is_spare = |l: &&Literal| l.positive != on || l.holds(&covered);
                *choices
                    .iter()
                    .find(is_spare)
                    .or(choices.choose(&mut self.rng))
                    .unwrap_or(&choices[0])
            };
            match self.domain.steer(start.clone(), keep, avoid, choose) {
                Some(point) if points.is_empty() || !covered.implies(!on, &point) => {
                    covered = if on { covered.join(&point) } else { covered.meet(&point) };
                    points.push(point);
                }
                _ => break,
            }
        }
        points
    }

    /// A random half of the variables, and the other half.
    pub(super) fn opposites(&mut self) -> [Point; 2] {
        let half = self.scatter(0.5);
        [self.domain.close(self.domain.mirror(&half), false), half]
    }

    /// Each variable is on in a different half of these. No such half holds another, so for any two
    /// variables, one point has the first on and the second off.
    fn halves(&mut self) -> Vec<Point> {
        let ceiling = self.domain.ceiling();
        let count = ROWS.max(ceiling.len().max(1).ilog2() as usize + 6);
        let (mut points, mut taken) =
            (vec![Point::zero(ceiling.len()); count], FxHashSet::default());
        for variable in ceiling.ones() {
            let mut half = || {
                index::sample(&mut self.rng, count, count / 2)
                    .iter()
                    .fold(0u64, |all, row| all | 1 << row)
            };
            let code = std::iter::repeat_with(&mut half)
                .find(|&code| taken.insert(code))
                .unwrap_or_default();
            for (_, point) in points.iter_mut().enumerate().filter(|(row, _)| code >> row & 1 == 1)
            {
                point.set_level(variable, ceiling.level(variable));
            }
        }
        points
    }

    /// Points spread over one side of the result, outside the untestable regions. Up to `spare`
    /// more of them set apart the pairs of variables that those and the answers do not.
    pub(super) fn spread(&mut self, claim: &Claim<'_>, side: Side, spare: usize) -> Vec<Point> {
        let (domain, Claim { knowledge, regions, .. }) = (self.domain, claim);
        if domain.has_elements() {
            let elements = (0..4 * ROWS).map(|_| self.scatter(0.5));
            return elements.filter(|point| knowledge.implies(point, side)).take(ROWS).collect();
        }
        let mut rows = self.halves();
        if domain.ceiling().weight() > domain.ceiling().ones().count() as u64 {
            rows.extend((0..ROWS / 2).map(|_| self.scatter(0.5)));
        }
        let (avoid, mut points, mut moved) =
            (claim.terms_beyond(side), Vec::new(), domain.bottom());
        for (i, row) in rows.into_iter().enumerate() {
            let closed = domain.close(row.clone(), i % 2 == 0);
            let Some(point) = self.onto_side(claim, side, closed, &avoid) else { continue };
            row.differences(&point).for_each(|variable| moved.set_level(variable, 1));
            points.push(point);
        }
        let is_small = moved.len() <= PAIRED_VARIABLES;
        let suspects = domain.ceiling().ones().filter(|&variable| is_small || moved[variable]);
        let answers = knowledge.answers().iter().rev().filter(|(_, value)| *value == side);
        let known: Vec<_> =
            points.iter().chain(answers.map(|(point, _)| point).take(PAIRED_VARIABLES)).collect();
        let lone = suspects.take(PAIRED_VARIABLES).filter_map(|variable| {
            let level = if side { 1 } else { domain.ceiling().level(variable) };
            let literal = Literal { variable, level, positive: !side };
            let start = if side { domain.ceiling().clone() } else { domain.bottom() };
            let lone = domain.steer(start, &[literal], regions, |choices| choices[0])?;
            let merge =
                |all: Point, point: &&Point| if side { all.join(point) } else { all.meet(point) };
            let start = if side { domain.bottom() } else { domain.ceiling().clone() };
            let shared = known.iter().filter(|point| literal.holds(point)).fold(start, merge);
            (knowledge.implies(&lone, side) && !lone.implies(side, &shared)).then_some(lone)
        });
        let lone: Vec<_> = lone.take(spare).collect();
        points.extend(lone);
        points
    }

    /// A point near `point` that the answers put on `side`.
    pub(super) fn onto_side(
        &mut self,
        claim: &Claim<'_>,
        side: Side,
        point: Point,
        avoid: &[Vec<Literal>],
    ) -> Option<Point> {
        let mut point = self.steer(point, &[], avoid)?;
        if !claim.knowledge.implies(&point, side) {
            let anchor = claim.frontier(side).choose(&mut self.rng)?;
            point = if side { point.join(anchor) } else { point.meet(anchor) };
        }
        Some(point)
    }
}
