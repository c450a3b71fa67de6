//! Predicts border points by analogy: if A+X, A+Y and B+X are border points, so may B+Y be.
//!
//! The substitution of Y for X swaps symmetric variables, two ways to fail one module of a fault
//! tree, two routes between the same nodes, or one level for another.

use mbf_poset::{Bits, Side};
use rustc_hash::FxHashMap;

use super::borders::Borders;
use crate::auto::sets::{change_key, key};

/// How many of a new border point's nearest members it is compared with.
const COMPARED: usize = 12;
/// How many substitutions may generate candidates.
const MAX_ACTIVE: usize = 1024;
/// The promise that makes a substitution active, and the promise that it needs to stay in use.
const PROMISING: f32 = 0.45;
const HOPELESS: f32 = 0.2;

/// How a substitution has fared on border points.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Record {
    /// It led to a border point.
    pub(crate) hits: f32,
    /// It kept the answer but left the border.
    pub(crate) overshoots: f32,
    /// It changed the answer.
    pub(crate) misses: f32,
    active: bool,
}

impl Record {
    /// An estimate of the chance that the substitution keeps the answer.
    pub(crate) fn reliability(&self) -> f32 {
        let kept = self.hits + 0.5 * self.overshoots;
        kept / (kept + 3.0 * self.misses + 1.5)
    }

    fn promise(&self) -> f32 {
        self.hits / (self.hits + 3.0 * self.misses + self.overshoots + 1.5)
    }
}

#[derive(Debug)]
struct Substitution {
    key: u64,
    serial: usize,
    removed: Bits,
    changed: Bits,
}

#[derive(Clone, Copy, Debug)]
enum Outcome {
    Hit,
    Overshoot,
    Miss,
}

/// The substitutions seen on one side.
#[derive(Debug, Default)]
pub(crate) struct Analogies {
    records: FxHashMap<u64, Record>,
    /// The substitutions that generate candidates, oldest first.
    active: Vec<Substitution>,
    serial: usize,
    /// Settled members, each with the serial number of the first substitution not yet applied.
    bases: Vec<(usize, usize)>,
    /// Positions in `bases` that have never been expanded.
    fresh: Vec<usize>,
    cursor: usize,
    /// Classified results, by key.
    outcomes: FxHashMap<u64, Outcome>,
}

impl Analogies {
    pub(crate) fn record(&self, from: &Bits, to: &Bits) -> Option<&Record> {
        self.records.get(&change_key(from, to))
    }

    /// Learns the substitutions between a newly settled member and its nearest settled ones.
    pub(crate) fn learn(&mut self, borders: &Borders, side: Side, id: usize) {
        let family = &borders.sides[side];
        let set = &family.members[id].set;
        let outside = borders.atoms.flip(set);
        for overlap in family.index.nearest(&outside, COMPARED).iter().take(2 * COMPARED) {
            let other = family.member(overlap);
            if other.settled && overlap.count > 0 {
                self.credit(set, &other.set);
                self.credit(&other.set, set);
            }
        }
        self.outcomes.insert(key(set), Outcome::Hit);
        self.fresh.push(self.bases.len());
        self.bases.push((id, 0));
        if self.active.len() > MAX_ACTIVE {
            self.prune(MAX_ACTIVE / 2);
        }
    }

    /// Debits the substitutions that lead to `set`, which is not on `side`.
    pub(crate) fn refute(&mut self, borders: &Borders, side: Side, set: &Bits) {
        let family = &borders.sides[side];
        for overlap in
            family.index.nearest(&borders.atoms.flip(set), COMPARED).iter().take(2 * COMPARED)
        {
            let member = family.member(overlap);
            if let Some(record) = self.records.get_mut(&change_key(&member.set, set)) {
                record.misses += 1.0;
            }
        }
    }

    /// Up to about `wanted` unclassified sets, from new members first and then from old ones.
    pub(crate) fn suggest(&mut self, borders: &Borders, side: Side, wanted: usize) -> Vec<Bits> {
        let mut open = Vec::new();
        for _ in 0..self.bases.len().min(wanted) {
            let base = self.fresh.pop().unwrap_or_else(|| {
                self.cursor = (self.cursor + 1) % self.bases.len();
                self.cursor
            });
            self.expand(borders, side, base, &mut open);
            if open.len() >= wanted {
                break;
            }
        }
        open
    }

    fn credit(&mut self, from: &Bits, to: &Bits) {
        let key = change_key(from, to);
        let record = self.records.entry(key).or_default();
        record.hits += 1.0;
        if !record.active && record.promise() > PROMISING {
            record.active = true;
            let (removed, changed) = (from.minus(to), from.xor(to));
            self.active.push(Substitution { key, serial: self.serial, removed, changed });
            self.serial += 1;
        }
    }

    fn prune(&mut self, kept: usize) {
        self.active.sort_by_cached_key(|rule| !self.records[&rule.key].promise().to_bits());
        for rule in self.active.drain(kept..) {
            self.records.entry(rule.key).and_modify(|record| record.active = false);
        }
        self.active.sort_by_key(|rule| rule.serial);
    }

    /// Applies to one member the substitutions that it has not met.
    fn expand(&mut self, borders: &Borders, side: Side, base: usize, open: &mut Vec<Bits>) {
        let (id, first) = self.bases[base];
        self.bases[base].1 = self.serial;
        let member = &borders.sides[side].members[id];
        if !member.live {
            return;
        }
        for rule in &self.active[self.active.partition_point(|rule| rule.serial < first)..] {
            if !member
                .set
                .pairs(&rule.changed)
                .zip(rule.removed.words())
                .all(|((a, b), &c)| a & b == c)
            {
                continue;
            }
            let Some(record) = self.records.get_mut(&rule.key) else { continue };
            let set = member.set.xor(&rule.changed);
            if record.promise() < HOPELESS || !borders.atoms.is_closed(side, &set) {
                continue;
            }
            let outcome = match self.outcomes.get(&key(&set)) {
                Some(&outcome) => outcome,
                None if borders.refutes(side, &set) => Outcome::Miss,
                None if borders.implies(side, &set) => Outcome::Overshoot,
                None => {
                    open.push(set);
                    continue;
                }
            };
            self.outcomes.insert(key(&set), outcome);
            match outcome {
                Outcome::Hit => {}
                Outcome::Overshoot => record.overshoots += 1.0,
                Outcome::Miss => record.misses += 1.0,
            }
        }
    }
}
