//! The search for *singles*: atoms that put a set on their side by themselves.
//!
//! On the true side these are causes of one variable, and on the false side they are the variables
//! that every cause needs. Once there are many, no forecast beats walking through the atoms in order
//! with groups that hold a single half of the time.

use mbf_poset::{Atoms, Bits, Point, Side};

use super::evidence::Borders;
use crate::Context;

/// It begins with so many likely singles, if at least so many other atoms may be singles too.
const SUSPECTS: usize = 16;
const UNTRIED: usize = 32;
/// It ends early once the groups that held no single after all, or were untestable, exceed this
/// plus a share of the singles.
const LETDOWNS: f32 = 2.0;
const LETDOWN_SHARE: f32 = 0.25;
/// From this chance of being a single, an atom is asked alone. That is free if it is one.
const LIKELY: f32 = 0.23;
/// The gaps between singles are taken for a mixture of so many rates, each half the one before.
const RATES: usize = 18;
/// What the weight of the earlier gaps is multiplied by with each new one.
const FADING: f32 = 0.97;

pub(super) enum Step {
    Ask(Point),
    Wait,
    Done,
}

/// Atoms under test.
struct Group {
    atoms: Vec<usize>,
    /// Whether the answers suggest that it holds a single.
    is_hit: bool,
    /// How many of its atoms the question has, and that question.
    asked: usize,
    question: Point,
}

pub(super) struct Singles {
    pub(super) side: Side,
    /// The untested atoms, the next one last.
    queue: Vec<usize>,
    groups: Vec<Group>,
    /// All atoms but the singles found.
    rest: Bits,
    letdowns: f32,
    gaps: Gaps,
}

impl Singles {
    /// The search on a side, if the answers suggest many singles.
    pub(super) fn new(borders: &Borders, side: Side) -> Option<Self> {
        let (atoms, alone) = (&borders.atoms, &borders.sides[side].alone);
        let suspects = alone.count_common(&borders.relevant);
        if !atoms.is_cube() || suspects < SUSPECTS || alone.len() < suspects + UNTRIED {
            return None;
        }
        let mut queue = Vec::from_iter(alone.beyond(&borders.relevant));
        // Singles often come in runs, so it begins where they do.
        let first = alone.common(&borders.relevant).next()?;
        let earlier = queue.partition_point(|&atom| atom < first);
        queue.rotate_left(earlier);
        queue.reverse();
        let (rest, gaps) = (atoms.flip(&atoms.none()), Gaps::default());
        let mut singles = Self { side, queue, groups: Vec::new(), rest, letdowns: 0.0, gaps };
        alone.common(&borders.relevant).for_each(|atom| singles.test(atoms, vec![atom], true));
        singles.gaps.known = suspects;
        Some(singles)
    }

    pub(super) fn next(&mut self, atoms: &Atoms, context: &Context<'_>) -> Step {
        let singles = |it: &Self| (atoms.len() - it.rest.len() + it.gaps.known) as f32;
        while self.letdowns <= LETDOWNS + LETDOWN_SHARE * singles(self) {
            let is_idle = |group: &Group| !context.in_flight().contains(&group.question);
            if let Some(index) = self.groups.iter().position(is_idle) {
                let question = &self.groups[index].question;
                match context.knowledge().value(question) {
                    Some(value) => self.take_in(atoms, index, value == self.side),
                    None if context.is_untestable(question) => {
                        self.groups.remove(index);
                        self.let_down();
                    }
                    None => return Step::Ask(question.clone()),
                }
            } else if !self.queue.is_empty() {
                let size = self.gaps.halve(self.queue.len(), false);
                let group = Vec::from_iter(self.queue.drain(self.queue.len() - size..).rev());
                self.test(atoms, group, false);
            } else {
                // If there is nothing but singles, all other atoms together are the last border point.
                let last = atoms.point(&atoms.turn(self.side, &self.rest));
                return match self.groups.is_empty() {
                    true if context.is_open(&last) => Step::Ask(last),
                    true if !context.in_flight().contains(&last) => Step::Done,
                    _ => Step::Wait,
                };
            }
        }
        Step::Done
    }

    fn test(&mut self, all: &Atoms, atoms: Vec<usize>, is_hit: bool) {
        let asked = if is_hit { self.gaps.halve(atoms.len(), true) } else { atoms.len() };
        let set = Bits::of(all.len(), atoms[..asked].iter().copied());
        let question = all.point(&all.turn(self.side, &set));
        self.groups.push(Group { atoms, is_hit, asked, question });
    }

    fn let_down(&mut self) {
        self.letdowns += 1.0;
        self.gaps.known = self.gaps.known.saturating_sub(1);
    }

    fn take_in(&mut self, all: &Atoms, index: usize, is_on_side: bool) {
        let Group { mut atoms, is_hit, asked, .. } = self.groups.remove(index);
        let unasked = atoms.split_off(asked);
        if is_on_side {
            self.queue.extend(unasked.iter().rev());
            if let [single] = atoms[..] {
                self.rest.remove(single);
                return self.gaps.end();
            }
            return self.test(all, atoms, true);
        }
        self.gaps.length += asked;
        match unasked.is_empty() {
            true if is_hit => self.let_down(),
            true => {}
            false => self.test(all, unasked, true),
        }
    }
}

/// Forecasts how many atoms come before the next single. Singles may be spread evenly, or in runs.
struct Gaps {
    /// For each rate, how many of the gaps so far it accounts for.
    weights: [f32; RATES],
    /// How many atoms have passed since the last single.
    length: usize,
    /// How many singles are still to come that were found out of turn, and so end no gap.
    known: usize,
}

impl Default for Gaps {
    fn default() -> Self {
        Self { weights: [0.1; RATES], length: 0, known: 0 }
    }
}

impl Gaps {
    /// For each rate: that rate, and its weight times its chance of a gap with at least this length.
    fn survivals(&self, length: usize) -> impl Iterator<Item = (f32, f32)> {
        let rates = std::iter::successors(Some(0.95f32), |rate| Some(rate / 2.0));
        let survival = move |(rate, weight): (f32, f32)| {
            (rate, (weight + 1e-3) * ((1.0 - rate).ln() * length as f32).exp())
        };
        rates.zip(self.weights).map(survival)
    }

    /// How many of the next `count` atoms hold a single half of the time.
    fn halve(&self, count: usize, is_hit: bool) -> usize {
        let survival = |more| self.survivals(self.length + more).map(|pair| pair.1).sum::<f32>();
        let (whole, beyond) = (survival(0), if is_hit { survival(count) } else { 0.0 });
        let chance = |size| (whole - survival(size)) / (whole - beyond);
        let (mut low, mut high) = (1, count - usize::from(is_hit && count > 1));
        while low < high && chance(1) < LIKELY {
            let middle = low.midpoint(high);
            if chance(middle) + chance(middle + 1) < 1.0 { low = middle + 1 } else { high = middle }
        }
        low
    }

    fn end(&mut self) {
        let shares = Vec::from_iter(self.survivals(self.length).map(|(rate, left)| rate * left));
        let total = shares.iter().sum::<f32>();
        for (weight, share) in self.weights.iter_mut().zip(shares).filter(|_| self.known == 0) {
            *weight = FADING * *weight + share / total;
        }
        (self.length, self.known) = (0, self.known.saturating_sub(1));
    }
}
