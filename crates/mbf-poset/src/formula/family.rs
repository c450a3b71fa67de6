//! A function as a family of sets of smaller formulas, and the ways to take it apart.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::{Formula, symmetry};
use crate::dualize::{Step, Tree, Walk, holders};
use crate::{Bits, Domain, Point, Side};

/// The other side is of use only if it has at most this many times as many sets.
const MAX_GROWTH: usize = 4;
/// The steps that the search for the other side may take for each set of this one, and in all.
const STEPS_PER_SET: usize = 32;
const MAX_STEPS: usize = 4096;
/// With more members, each step is slow and the other side is hardly ever small.
const MAX_TURNED: usize = 256;
/// From how many sets a threshold is grown.
const THRESHOLD_SEEDS: usize = 8;

/// On the true side, an "or" of sets that are each an "and". On the false side, an "and" of sets
/// that are each an "or". Comments here speak of the true side.
#[derive(Clone)]
pub(super) struct Family {
    pub(super) side: Side,
    /// What the members of the sets stand for. Each is in some set.
    parts: Vec<Formula>,
    /// Each is sorted, and no two are equal.
    pub(super) sets: Vec<Vec<usize>>,
}

/// At least `count` of the sorted `members`.
pub(super) struct Gate {
    count: usize,
    members: Vec<usize>,
}

/// The function `(gate and inner) or rest`.
pub(super) struct Division {
    pub(super) gate: Formula,
    pub(super) inner: Family,
    pub(super) rest: Family,
}

impl Family {
    /// Keeps the `parts` that the sets use.
    pub(super) fn new(side: Side, parts: &[Formula], mut sets: Vec<Vec<usize>>) -> Self {
        let (mut numbers, mut used) = (FxHashMap::default(), Vec::new());
        used.extend(sets.iter().flatten().filter(|&&i| numbers.insert(i, 0).is_none()));
        used.sort_unstable();
        if used.len() < parts.len() {
            numbers.extend(used.iter().copied().zip(0..));
            sets.iter_mut().flatten().for_each(|i| *i = numbers[i]);
        }
        Self { side, parts: used.into_iter().map(|i: usize| parts[i].clone()).collect(), sets }
    }

    fn with(&self, sets: impl Iterator<Item = Vec<usize>>) -> Self {
        Self::new(self.side, &self.parts, sets.collect())
    }

    /// The members of all sets, added up.
    pub(super) fn size(&self) -> usize {
        self.sets.iter().map(Vec::len).sum()
    }

    fn formula(&self, count: usize, members: &[usize]) -> Formula {
        let count = if self.side { count } else { members.len() + 1 - count };
        Formula::at_least(count, members.iter().map(|&i| self.parts[i].clone()))
    }

    /// Each set written out.
    pub(super) fn plain(&self) -> Formula {
        Formula::joined(!self.side, self.sets.iter().map(|set| self.formula(set.len(), set)))
    }

    /// The families that share no member, if there are several. No set may be empty.
    pub(super) fn components(&self) -> Option<Vec<Self>> {
        let mut links = UnionFind::new(self.parts.len());
        self.sets.iter().flat_map(|set| set.windows(2)).for_each(|p| _ = links.union(p[0], p[1]));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        self.sets.iter().for_each(|set| groups.entry(links.find(set[0])).or_default().push(set));
        let family = |sets: Vec<&Vec<usize>>| self.with(sets.into_iter().cloned());
        (groups.len() > 1).then(|| groups.into_values().map(family).collect())
    }

    /// Each way in which a set meets a class of members that can trade places, with the classes
    /// and counts that spare the most names first.
    pub(super) fn gates(&self) -> Vec<Gate> {
        let classes = symmetry::classes(self.parts.len(), &self.sets);
        let holders = holders(self.parts.len(), &self.sets);
        let (mut gates, mut met) = (Vec::new(), vec![0; self.sets.len()]);
        for members in classes {
            let sets = || members.iter().flat_map(|&member| &holders[member]);
            sets().for_each(|&set| met[set] += 1);
            let mut uses = BTreeMap::<_, usize>::new();
            for count in sets().map(|&set| std::mem::take(&mut met[set])).filter(|&n| n > 0) {
                *uses.entry(count).or_default() += count;
            }
            let names = members.iter().map(|&i| self.parts[i].names()).sum::<usize>();
            for (count, uses) in uses {
                let spared = uses * names / members.len() - names;
                gates.push((spared, Gate { count, members: members.clone() }));
            }
        }
        gates.sort_by_key(|&(spared, _)| Reverse(spared));
        gates.into_iter().map(|(_, gate)| gate).collect()
    }

    /// The same function with one member for each class that has just one of these
    /// [`gates`](Self::gates): all that matters of such a class is whether that gate holds.
    pub(super) fn merged(&self, gates: &[Gate]) -> Option<Self> {
        let mut counts = vec![0; self.parts.len()];
        gates.iter().for_each(|gate| counts[gate.members[0]] += 1);
        let is_whole = |gate: &&Gate| gate.members.len() > 1 && counts[gate.members[0]] == 1;
        gates.iter().find(is_whole)?;
        let (mut parts, mut is_needed) = (self.parts.clone(), vec![true; self.parts.len()]);
        let mut is_absorbed = vec![false; parts.len()];
        for Gate { count, members } in gates.iter().filter(is_whole) {
            // The sets with the first `count` members speak for all.
            parts[members[0]] = self.formula(*count, members);
            members[1..].iter().for_each(|&i| is_absorbed[i] = true);
            members[*count..].iter().for_each(|&i| is_needed[i] = false);
        }
        let sets = self.sets.iter().filter(|set| set.iter().all(|&i| is_needed[i]));
        let sets = sets.map(|set| set.iter().copied().filter(|&i| !is_absorbed[i]).collect());
        Some(Self::new(self.side, &parts, sets.collect()))
    }

    /// Takes out the members that every set has, if there are any.
    pub(super) fn common(&self) -> Option<Division> {
        let is_common = |i: &usize| self.sets.iter().all(|set| set.binary_search(i).is_ok());
        let members: Vec<_> = self.sets.first()?.iter().copied().filter(is_common).collect();
        (!members.is_empty()).then(|| self.divide(&Gate { count: members.len(), members }))
    }

    /// Takes one of the [`gates`](Self::gates) out of the sets that meet its class just so.
    pub(super) fn divide(&self, Gate { count, members }: &Gate) -> Division {
        let class = Bits::of(self.parts.len(), members.iter().copied());
        let (taken, rest): (Vec<_>, Vec<_>) = (self.sets.iter())
            .partition(|set| set.iter().filter(|&&i| class.has(i)).count() == *count);
        let has_first =
            |set: &&Vec<usize>| members[..*count].iter().all(|i| set.binary_search(i).is_ok());
        let outside = |set: &Vec<usize>| set.iter().copied().filter(|&i| !class.has(i)).collect();
        Division {
            gate: self.formula(*count, members),
            inner: self.with(taken.into_iter().filter(has_first).map(outside)),
            rest: self.with(rest.into_iter().cloned()),
        }
    }

    /// Takes out the sets of the "at least k of" that spares the most names among a few that imply
    /// the function. `other` is the [`other_side`](Self::other_side).
    pub(super) fn peel_threshold(&self, other: &Self) -> Option<Division> {
        let bound = self.parts.len();
        let clauses = Vec::from_iter(other.sets.iter().map(|c| Bits::of(bound, c.iter().copied())));
        let grow = |seed: &Vec<usize>| {
            // Any k of some members are enough if each clause leaves out fewer than k of them.
            let left_out = |clause: &Bits| seed.iter().filter(|&&i| !clause.has(i)).count();
            let mut room = Vec::from_iter(clauses.iter().map(|c| seed.len() - 1 - left_out(c)));
            let mut members = Bits::of(bound, seed.iter().copied());
            for i in (0..bound).filter(|i| seed.binary_search(i).is_err()) {
                if clauses.iter().zip(&room).all(|(clause, &room)| room > 0 || clause.has(i)) {
                    clauses.iter().zip(&mut room).for_each(|(c, n)| *n -= usize::from(!c.has(i)));
                    members.insert(i);
                }
            }
            (seed.len(), members)
        };
        let covers = |(count, members): &(usize, Bits), set: &Vec<usize>| {
            set.iter().filter(|&&i| members.has(i)).count() >= *count
        };
        let spared = |gate: &(usize, Bits)| {
            let covered = self.sets.iter().filter(|set| covers(gate, set));
            covered.map(Vec::len).sum::<usize>().saturating_sub(gate.1.len())
        };
        let seeds = self.sets.iter().step_by(self.sets.len().div_ceil(THRESHOLD_SEEDS));
        let gate = seeds.map(grow).max_by_key(spared).filter(|gate| spared(gate) > 0)?;
        Some(Division {
            gate: self.formula(gate.0, &Vec::from_iter(gate.1.iter())),
            inner: self.with([Vec::new()].into_iter()),
            rest: self.with(self.sets.iter().filter(|set| !covers(&gate, set)).cloned()),
        })
    }

    /// The same function by the sets of its other side, over the same parts, if those are few and
    /// quick to find.
    pub(super) fn other_side(&self) -> Option<Self> {
        let bound = Some(self.parts.len()).filter(|&bound| bound <= MAX_TURNED)?;
        let points = self.sets.iter().map(|set| Point::from_ones(bound, set.iter().copied()));
        let domain = Domain::cube(bound).ok()?;
        let (mut tree, mut sets) = (Tree::new(&domain, points.collect(), None), vec![]);
        for _ in 0..MAX_STEPS.min(STEPS_PER_SET * self.sets.len()) {
            match tree.step() {
                Step::Inner => {}
                Step::Leaf if sets.len() == MAX_GROWTH * self.sets.len() => return None,
                Step::Leaf => {
                    let highest = tree.leaf(domain.ceiling());
                    sets.push((0..bound).filter(|&i| !highest[i]).collect());
                }
                Step::Done => {
                    let other = Self::new(!self.side, &self.parts, sets);
                    return (other.parts.len() == bound).then_some(other);
                }
            }
        }
        None
    }
}
