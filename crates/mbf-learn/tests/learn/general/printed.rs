//! DCLearn as its authors print it, and random targets on which to compare with it. The benchmark
//! uses this file too.

use std::collections::HashSet;
use std::convert::Infallible;

use mbf_learn::general::{Class, Dnf, EquivalenceOracle, Guarantee, Literal, Membership, Reply};
use mbf_learn::{Domain, Point, Session};
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Six terms of `width` literals with random signs, on the first `pool` of 200 variables. A small
/// pool makes many of them occur with both signs.
pub(crate) fn random_dnf(seed: u64, width: usize, pool: usize) -> Dnf {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let terms = (0..6).map(|_| {
        let variables = index::sample(&mut rng, pool, width).into_iter();
        variables.map(|i| Literal { positive: rng.random(), ..Literal::on(i) }).collect::<Vec<_>>()
    });
    Dnf::new(&Domain::cube(200).unwrap(), terms).unwrap()
}

fn toggled(point: &Point, variable: usize) -> Point {
    point.with_level(variable, u32::from(!point[variable]))
}

/// The exact oracle. If it `pads`, it then changes each variable with even odds, wherever the point
/// stays a counterexample.
pub(crate) struct Teacher {
    target: Dnf,
    padding: Option<ChaCha8Rng>,
}

impl Teacher {
    pub(crate) fn new(target: &Dnf, pads: bool) -> Self {
        Self { target: target.clone(), padding: pads.then(|| ChaCha8Rng::seed_from_u64(1)) }
    }

    fn counterexample(&mut self, hypothesis: &Dnf) -> Option<Point> {
        let mut point = self.target.difference(hypothesis).unwrap()?;
        let Some(rng) = &mut self.padding else { return Some(point) };
        for variable in (0..point.len()).filter(|_| rng.random()) {
            let next = toggled(&point, variable);
            if self.target.evaluate(&next) != hypothesis.evaluate(&next) {
                point = next;
            }
        }
        Some(point)
    }
}

impl EquivalenceOracle for Teacher {
    type Error = Infallible;

    fn check(&mut self, hypothesis: &Dnf, _: &mut Membership<'_>) -> Result<Reply, Infallible> {
        let wrong = self.counterexample(hypothesis);
        Ok(wrong.map_or(Reply::Accept(Guarantee::Exact), Reply::Counterexample))
    }
}

pub(crate) struct Cost {
    pub(crate) formula: Dnf,
    pub(crate) membership: u64,
    /// The membership queries that are left if repeats are free.
    pub(crate) distinct: u64,
    pub(crate) equivalence: u64,
}

/// The library's DCLearn.
pub(crate) fn library(target: &Dnf, pads: bool) -> Cost {
    let mut session = Session::builder(target.domain()).general(Class::Any).unwrap();
    session.run(target.clone(), Teacher::new(target, pads)).unwrap();
    let outcome = session.outcome();
    let (membership, equivalence) = (outcome.counts.queries, outcome.equivalence_queries);
    Cost { formula: outcome.dnf, membership, distinct: membership, equivalence }
}

struct Leaf {
    path: Vec<Literal>,
    origin: Point,
    flipped: Vec<usize>,
    minterms: Vec<Point>,
}

impl Leaf {
    fn new(origin: Point, path: Vec<Literal>) -> Self {
        Self { path, origin, flipped: Vec::new(), minterms: Vec::new() }
    }

    fn raised(&self, point: &Point) -> Vec<usize> {
        (0..point.len()).filter(|&i| point[i] != self.origin[i]).collect()
    }

    fn term(&self, minterm: &Point) -> Vec<Literal> {
        let literal = |i| Literal { positive: minterm[i], ..Literal::on(i) };
        self.raised(minterm).into_iter().map(literal).chain(self.path.iter().copied()).collect()
    }

    fn descend(&mut self, mut point: Point, mut ask: impl FnMut(&Point) -> bool) {
        loop {
            let before = point.clone();
            for variable in self.raised(&before) {
                let lower = toggled(&point, variable);
                point = if ask(&lower) { lower } else { point };
            }
            if point == before {
                return self.minterms.push(point);
            }
        }
    }

    /// Steps from a false point to a minterm below it, and names the step that turns true.
    fn blame(&self, mut point: Point, mut ask: impl FnMut(&Point) -> bool) -> usize {
        let covers = |minterm: &&Point| self.term(minterm).iter().all(|l| l.holds(&point));
        let minterm = self.minterms.iter().find(covers).unwrap();
        let steps: Vec<_> = (0..point.len()).filter(|&i| point[i] != minterm[i]).collect();
        let turns = |&variable: &usize| {
            point = toggled(&point, variable);
            point == *minterm || ask(&point)
        };
        steps.into_iter().find(turns).unwrap()
    }
}

/// Walks one bit at a time, trusts counterexamples, and drops its terms at each flip and divide.
pub(crate) fn printed(target: &Dnf, pads: bool) -> Cost {
    let (mut teacher, mut asked) = (Teacher::new(target, pads), HashSet::new());
    let (mut membership, mut equivalence) = (0, 0);
    let mut leaves = vec![Leaf::new(target.domain().bottom(), Vec::new())];
    loop {
        let terms = leaves.iter().flat_map(|leaf| leaf.minterms.iter().map(|x| leaf.term(x)));
        let formula = Dnf::new(target.domain(), terms).unwrap();
        equivalence += 1;
        let Some(point) = teacher.counterexample(&formula) else {
            return Cost { formula, membership, distinct: asked.len() as u64, equivalence };
        };
        let ask = |point: &Point| {
            membership += 1;
            asked.insert(point.clone());
            target.evaluate(point)
        };
        let slot =
            leaves.iter().position(|leaf| leaf.path.iter().all(|l| l.holds(&point))).unwrap();
        let leaf = &mut leaves[slot];
        if !formula.evaluate(&point) {
            leaf.descend(point, ask);
            continue;
        }
        let variable = leaf.blame(point, ask);
        if leaf.flipped.contains(&variable) {
            let leaf = leaves.swap_remove(slot);
            leaves.extend([Literal::off(variable), Literal::on(variable)].map(|side| {
                let origin = leaf.origin.with_level(variable, side.positive.into());
                Leaf::new(origin, leaf.path.iter().copied().chain([side]).collect())
            }));
        } else {
            leaf.origin = toggled(&leaf.origin, variable);
            leaf.flipped.push(variable);
            leaf.minterms.clear();
        }
    }
}

/// The geometric means of the membership queries, the distinct ones and the equivalence queries.
pub(crate) fn means(learner: fn(&Dnf, bool) -> Cost, targets: &[Dnf], pads: bool) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for target in targets {
        let cost = learner(target, pads);
        assert_eq!(cost.formula.difference(target).unwrap(), None);
        let counts = [cost.membership, cost.distinct, cost.equivalence];
        sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += (count as f64).ln());
    }
    sums.map(|sum| (sum / targets.len() as f64).exp())
}
