//! The recursion of Lemma 2 with no bounds, parts or symmetry, and posets to try it on.

use std::collections::HashMap;

use mbf_optimal::{Rule, Solver};
use mbf_poset::{Domain, Poset, ones};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

pub(crate) struct Plain<'a> {
    poset: &'a Poset,
    costs: &'a [u64],
    known: HashMap<u64, (u64, u64)>,
}

impl<'a> Plain<'a> {
    pub(crate) fn new(poset: &'a Poset, costs: &'a [u64]) -> Self {
        Self { poset, costs, known: HashMap::from([(0, (1, 0))]) }
    }

    /// The number of functions on `open`, and their least total cost.
    pub(crate) fn best(&mut self, open: u64) -> (u64, u64) {
        if let Some(&known) = self.known.get(&open) {
            return known;
        }
        let best = ones([open]).map(|element| self.asking(open, element)).min().unwrap();
        self.known.insert(open, best);
        best
    }

    pub(crate) fn asking(&mut self, open: u64, element: usize) -> (u64, u64) {
        let [no, yes] = [false, true].map(|up| self.best(open & !self.poset.cone(element, up)[0]));
        (no.0 + yes.0, no.1 + yes.1 + (no.0 + yes.0) * self.costs[element])
    }
}

/// Plays `rule` against every function, and returns the total cost. Functions that have given the
/// same answers so far are played together.
pub(crate) fn replay(solver: &Solver, rule: Rule, poset: &Poset, costs: &[u64]) -> u64 {
    let tables: Vec<u64> = poset.truth_tables().map(|table| table.as_raw_slice()[0]).collect();
    let (mut pending, mut total) = (vec![(everything(poset), tables)], 0);
    while let Some((open, tables)) = pending.pop() {
        let Some(query) = solver.choose(rule, &[open], &[open], || true).unwrap() else {
            assert_eq!(tables.len(), 1);
            continue;
        };
        total += costs[query] * tables.len() as u64;
        let (yes, no) = tables.into_iter().partition(|table| table >> query & 1 == 1);
        pending.push((open & !poset.cone(query, true)[0], yes));
        pending.push((open & !poset.cone(query, false)[0], no));
    }
    total
}

pub(crate) fn everything(poset: &Poset) -> u64 {
    u64::MAX >> (64 - poset.len())
}

pub(crate) fn numbered(len: usize, relations: impl IntoIterator<Item = (usize, usize)>) -> Poset {
    Poset::new((0..len).map(|i| i.to_string()), relations).unwrap()
}

pub(crate) fn cube(variables: usize) -> Poset {
    Domain::cube(variables).unwrap().to_poset().unwrap()
}

pub(crate) fn chain(len: usize) -> Poset {
    numbered(len, (1..len).map(|i| (i - 1, i)))
}

pub(crate) fn sawtooth(len: usize) -> Poset {
    numbered(len, (1..len).map(|i| if i % 2 == 0 { (i, i - 1) } else { (i - 1, i) }))
}

pub(crate) fn shuffled(poset: &Poset, rng: &mut ChaCha8Rng) -> Poset {
    let mut image: Vec<_> = (0..poset.len()).collect();
    image.shuffle(rng);
    let covers =
        (0..poset.len()).flat_map(|a| poset.covers(a, true).into_iter().map(move |b| (a, b)));
    numbered(poset.len(), covers.map(|(a, b)| (image[a], image[b])))
}

/// A poset of two to five layers, with relations between any two of them.
pub(crate) fn random_poset(len: usize, rng: &mut ChaCha8Rng) -> Poset {
    let (density, height) = (rng.random_range(0.2..0.8), rng.random_range(2..6));
    let layer: Vec<u8> = (0..len).map(|_| rng.random_range(0..height)).collect();
    let pairs = (0..len).flat_map(|a| (0..len).map(move |b| (a, b)));
    numbered(len, pairs.filter(|&(a, b)| layer[a] < layer[b] && rng.random_bool(density)))
}
