//! LearnMonotone on one part of the cube, and the walk that tells LearnUDNF what to flip.
//!
//! Points here are settings of the atoms. "Above" means farther from the origin.

use std::mem;

use mbf_poset::{Point, ones};

use super::Edge;
use super::atoms::{Bit, Term};

/// Up to this many bits, dropping them one by one is as cheap as in blocks.
const FEW_BITS: usize = 6;

/// A membership query. `None` means that the point cannot be tested, and never counts as a value.
pub(super) type Ask<'a> = &'a mut dyn FnMut(&Point) -> Option<bool>;

fn xor<'a>(a: &'a Point, b: &'a Point) -> impl Iterator<Item = u64> + 'a {
    a.words().iter().zip(b.words()).map(|(a, b)| a ^ b)
}

pub(super) fn difference(a: &Point, b: &Point) -> Vec<usize> {
    ones(xor(a, b)).collect()
}

fn distance(a: &Point, b: &Point) -> u32 {
    xor(a, b).map(u64::count_ones).sum()
}

fn is_below(origin: &Point, lower: &Point, upper: &Point) -> bool {
    xor(origin, lower).zip(xor(lower, upper)).all(|(raised, changed)| raised & changed == 0)
}

fn toggled(point: &Point, atoms: &[usize]) -> Point {
    let mut toggled = point.clone();
    atoms.iter().for_each(|&atom| toggled.set_level(atom, u32::from(!point[atom])));
    toggled
}

/// An answer that the leaf's hypothesis gets wrong.
pub(super) enum Fault {
    /// A true point above no minterm.
    Missed(Point),
    /// A false point above a true one.
    Reversed(Edge),
}

#[derive(Default)]
struct Answers {
    trues: Vec<Point>,
    falses: Vec<Point>,
    /// The indices of the true points that the hypothesis misses.
    missed: Vec<usize>,
    /// The indices of the false points that it covers.
    covered: Vec<usize>,
}

pub(super) struct Leaf {
    /// The conditions that lead here from the root. The origin meets them.
    path: Term,
    /// The paper's c: the hypothesis is monotone away from it.
    origin: Point,
    /// The atoms flipped since this leaf was made, each with its witness.
    pub(super) flips: Vec<(usize, Edge)>,
    /// True points, none above another. The hypothesis is true at and above them.
    minterms: Vec<Point>,
    answers: Answers,
}

impl Leaf {
    pub(super) fn new(origin: Point, path: Term) -> Self {
        Self { path, origin, flips: Vec::new(), minterms: Vec::new(), answers: Answers::default() }
    }

    /// The terms of the hypothesis, with or without the path.
    pub(super) fn terms(&self, with_path: bool) -> impl Iterator<Item = Term> + '_ {
        self.minterms.iter().map(move |minterm| {
            let own =
                ones(xor(minterm, &self.origin)).map(|atom| Bit { atom, value: minterm[atom] });
            let mut term: Term =
                own.chain(self.path.iter().copied().filter(|_| with_path)).collect();
            term.sort();
            term
        })
    }

    fn covers(&self, point: &Point) -> bool {
        self.minterms.iter().any(|minterm| is_below(&self.origin, minterm, point))
    }

    /// Takes an answer, and says whether the hypothesis gets it wrong.
    pub(super) fn insert(&mut self, point: Point, value: bool) -> bool {
        let wrong = self.covers(&point) != value;
        let Answers { trues, falses, missed, covered } = &mut self.answers;
        let (points, faults) = if value { (trues, missed) } else { (falses, covered) };
        faults.extend(wrong.then_some(points.len()));
        points.push(point);
        wrong
    }

    /// The fault that is cheapest to mend. False points come first, as they change the origin.
    pub(super) fn fault(&self) -> Option<Fault> {
        let (origin, Answers { trues, falses, missed, covered }) = (&self.origin, &self.answers);
        let lowest = |points: &[Point], indices: &[usize]| {
            indices.iter().map(|&i| &points[i]).min_by_key(|point| distance(point, origin)).cloned()
        };
        let Some(false_at) = lowest(falses, covered) else {
            return lowest(trues, missed).map(Fault::Missed);
        };
        let below = self.minterms.iter().chain(trues).filter(|x| is_below(origin, x, &false_at));
        let true_at = below.min_by_key(|point| distance(point, &false_at))?.clone();
        Some(Fault::Reversed(Edge { true_at, false_at }))
    }

    /// Walks down from a true point until no single bit drops, and takes what it reaches as a term.
    pub(super) fn descend(&mut self, mut point: Point, ask: Ask<'_>) {
        let raised = difference(&point, &self.origin);
        if raised.len() > FEW_BITS {
            drop_blocks(&mut point, &raised, ask);
        }
        // One pass is not enough: where the function is not monotone, a drop can free earlier bits.
        let mut dropped = true;
        while mem::take(&mut dropped) {
            for atom in difference(&point, &self.origin).into_iter().rev() {
                dropped |= try_toggle(&mut point, &[atom], ask);
            }
        }
        self.add(point);
    }

    fn add(&mut self, minterm: Point) {
        if self.covers(&minterm) {
            return;
        }
        let above = |point: &Point| is_below(&self.origin, &minterm, point);
        let Answers { trues, falses, missed, covered } = &mut self.answers;
        missed.retain(|&i| !above(&trues[i]));
        covered.extend((0..falses.len()).filter(|&i| above(&falses[i])));
        self.minterms.retain(|point| !above(point));
        self.minterms.push(minterm);
    }

    /// Reverses an atom. The terms are kept, at one query each to see whether they need it.
    pub(super) fn flip(&mut self, atom: usize, witness: Edge, ask: Ask<'_>) {
        self.origin = toggled(&self.origin, &[atom]);
        self.flips.push((atom, witness));
        let answers = mem::take(&mut self.answers);
        for mut minterm in mem::take(&mut self.minterms) {
            if minterm[atom] != self.origin[atom] {
                try_toggle(&mut minterm, &[atom], ask);
            }
            self.add(minterm);
        }
        self.inherit(&answers, |_| true);
    }

    /// The half where `bit` holds. It keeps the origin, the answers and the terms that are true
    /// there, but not the flips: they were witnessed elsewhere.
    pub(super) fn half(&self, bit: Bit, ask: Ask<'_>) -> Self {
        let origin = self.origin.with_level(bit.atom, bit.value.into());
        let mut half = Self::new(origin, self.path.iter().copied().chain([bit]).collect());
        for mut minterm in self.minterms.iter().cloned() {
            if minterm[bit.atom] == bit.value || try_toggle(&mut minterm, &[bit.atom], ask) {
                half.add(minterm);
            }
        }
        half.inherit(&self.answers, |point| point[bit.atom] == bit.value);
        half
    }

    fn inherit(&mut self, answers: &Answers, keep: impl Fn(&Point) -> bool) {
        for (points, value) in [(&answers.trues, true), (&answers.falses, false)] {
            points.iter().filter(|x| keep(x)).for_each(|x| _ = self.insert(x.clone(), value));
        }
    }
}

/// Changes these atoms if the function stays true, and says whether it did.
fn try_toggle(point: &mut Point, atoms: &[usize], ask: Ask<'_>) -> bool {
    let next = toggled(point, atoms);
    ask(&next).is_some_and(|value| value) && {
        *point = next;
        true
    }
}

/// Drops what it can of `block` by halving: about 1.5 k log2(n / k) queries if k bits must stay.
/// High atoms go first, which makes this a binary search on a variable with levels.
fn drop_blocks(point: &mut Point, block: &[usize], ask: Ask<'_>) {
    if !try_toggle(point, block, ask) && block.len() > 1 {
        let (low, high) = block.split_at(block.len() / 2);
        drop_blocks(point, high, ask);
        drop_blocks(point, low, ask);
    }
}

/// Bisects until the two points are neighbours, or no point that it tries between them is testable.
pub(super) fn narrow(mut edge: Edge, ask: Ask<'_>) -> Edge {
    loop {
        let gap = difference(&edge.true_at, &edge.false_at);
        if gap.len() < 2 {
            return edge;
        }
        let (low, high) = gap.split_at(gap.len() / 2);
        let steps = [low, high].into_iter().chain(gap.chunks(1));
        let mut between =
            steps.flat_map(|step| [&edge.true_at, &edge.false_at].map(|x| toggled(x, step)));
        match between.find_map(|point| Some((ask(&point)?, point))) {
            Some((true, point)) => edge.true_at = point,
            Some((false, point)) => edge.false_at = point,
            None => return edge,
        }
    }
}
