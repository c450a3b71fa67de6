//! Sets of atoms.

use mbf_poset::ones;
use smallvec::SmallVec;

/// A set of atoms, a bit each. All the sets of one domain have the same number of words.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Set(SmallVec<[u64; 4]>);

impl Clone for Set {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Set {
    pub(crate) fn empty(atoms: usize) -> Self {
        Self(SmallVec::from_elem(0, atoms.div_ceil(64).max(1)))
    }

    pub(crate) fn words(&self) -> &[u64] {
        &self.0
    }

    pub(crate) fn has(&self, atom: usize) -> bool {
        self.0[atom / 64] >> (atom % 64) & 1 == 1
    }

    pub(crate) fn insert(&mut self, atom: usize) {
        self.0[atom / 64] |= 1 << (atom % 64);
    }

    pub(crate) fn remove(&mut self, atom: usize) {
        self.0[atom / 64] &= !(1 << (atom % 64));
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        ones(self.0.iter().copied())
    }

    /// The atoms that are also in `other`.
    pub(crate) fn common(&self, other: &Self) -> impl Iterator<Item = usize> {
        ones(self.pairs(other).map(|(a, b)| a & b))
    }

    pub(crate) fn count_common(&self, other: &Self) -> usize {
        self.pairs(other).map(|(a, b)| (a & b).count_ones() as usize).sum()
    }

    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.pairs(other).any(|(a, b)| a & b != 0)
    }

    pub(crate) fn is_subset(&self, other: &Self) -> bool {
        self.pairs(other).all(|(a, b)| a & !b == 0)
    }

    /// Whether the atoms of this set within `window` are exactly `pattern`.
    pub(crate) fn matches(&self, window: &Self, pattern: &Self) -> bool {
        self.pairs(window).zip(pattern.words()).all(|((a, b), &c)| a & b == c)
    }

    pub(crate) fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    pub(crate) fn xor(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a ^ b)
    }

    /// Removes the atoms that are not in `other`.
    pub(crate) fn keep(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.words()).for_each(|(a, b)| *a &= b);
    }

    pub(crate) fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.words()).for_each(|(a, b)| *a |= b);
    }

    /// How many atoms directly follow another atom of the set.
    pub(crate) fn adjacent_pairs(&self) -> usize {
        let mut carry = 0;
        let pairs = |&word: &u64| {
            (word & (word << 1 | std::mem::replace(&mut carry, word >> 63))).count_ones() as usize
        };
        self.0.iter().map(pairs).sum()
    }

    /// The atoms that are not in `other`.
    pub(crate) fn beyond(&self, other: &Self) -> impl Iterator<Item = usize> {
        ones(self.pairs(other).map(|(a, b)| a & !b))
    }

    /// A hash of the set.
    pub(crate) fn key(&self) -> u64 {
        self.0.iter().fold(0, |hash, &word| mix(hash, word))
    }

    /// A hash of what is removed and added on the way to `other`.
    pub(crate) fn change_key(&self, other: &Self) -> u64 {
        self.pairs(other).fold(0, |hash, (a, b)| mix(mix(hash, a & !b), b & !a))
    }

    fn pairs(&self, other: &Self) -> impl Iterator<Item = (u64, u64)> {
        self.0.iter().copied().zip(other.0.iter().copied())
    }

    fn combine(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let mut result = self.clone();
        result.0.iter_mut().zip(other.words()).for_each(|(a, &b)| *a = operation(*a, b));
        result
    }
}

fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
