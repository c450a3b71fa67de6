//! Sets of elements in a fixed number of words, and the order on them.

use std::array;
use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitOr, BitXor, Sub};

use mbf_poset::Poset;

/// A set of up to `64 · W` elements, which iterates in increasing order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Set<const W: usize>(pub(crate) [u64; W]);

impl<const W: usize> Set<W> {
    pub(crate) const EMPTY: Self = Self([0; W]);

    pub(crate) fn from_words(words: &[u64]) -> Self {
        Self(array::from_fn(|i| words.get(i).copied().unwrap_or(0)))
    }

    #[inline]
    pub(crate) fn single(element: usize) -> Self {
        Self(array::from_fn(|i| u64::from(W == 1 || i == element / 64) << (element % 64)))
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub(crate) fn first(mut self) -> Option<usize> {
        self.next()
    }
}

impl<const W: usize> Iterator for Set<W> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let (i, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(64 * i + bit)
    }
}

impl<const W: usize> FromIterator<usize> for Set<W> {
    fn from_iter<I: IntoIterator<Item = usize>>(elements: I) -> Self {
        elements.into_iter().fold(Self::EMPTY, |set, element| set | Self::single(element))
    }
}

impl<const W: usize> Hash for Set<W> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        // The fold lets the high bits reach the low ones, which a multiplying hash does not.
        self.0.iter().for_each(|&word| state.write_u64(word ^ word >> 29));
    }
}

macro_rules! word_by_word {
    ($trait:ident, $method:ident, $operation:expr) => {
        impl<const W: usize> $trait for Set<W> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|i| $operation(self.0[i], other.0[i])))
            }
        }
    };
}
word_by_word!(BitAnd, bitand, u64::bitand);
word_by_word!(BitOr, bitor, u64::bitor);
word_by_word!(BitXor, bitxor, u64::bitxor);
word_by_word!(Sub, sub, |a: u64, b: u64| a & !b);

/// A poset's cones as sets.
pub(crate) struct Order<const W: usize> {
    /// For each element, what a false and what a true answer there classifies.
    cones: Vec<[Set<W>; 2]>,
    related: Vec<Set<W>>,
    all: Set<W>,
    /// For each element, its lower and its upper covers.
    covers: Vec<[Set<W>; 2]>,
}

impl<const W: usize> Order<W> {
    pub(crate) fn new(poset: &Poset) -> Self {
        let elements = 0..poset.len();
        let cones = |i| [false, true].map(|up| Set::from_words(poset.cone(i, up)));
        let covers = |i| [false, true].map(|up| poset.covers(i, up).into_iter().collect());
        Self {
            cones: elements.clone().map(cones).collect(),
            related: elements.clone().map(cones).map(|[below, above]| below | above).collect(),
            all: elements.clone().collect(),
            covers: elements.map(covers).collect(),
        }
    }

    pub(crate) fn all(&self) -> Set<W> {
        self.all
    }

    /// What stays open of `set` when `element` turns out to have this value.
    #[inline]
    pub(crate) fn after(&self, set: Set<W>, element: usize, value: bool) -> Set<W> {
        set - self.cone(element, value)
    }

    /// How many elements of `set` a false and a true answer at `element` classify.
    #[inline]
    pub(crate) fn reach(&self, set: Set<W>, element: usize) -> [usize; 2] {
        self.cones[element].map(|cone| (set & cone).len())
    }

    #[inline]
    pub(crate) fn cone(&self, element: usize, up: bool) -> Set<W> {
        self.cones[element][usize::from(up)]
    }

    /// Both cones.
    #[inline]
    pub(crate) fn related(&self, element: usize) -> Set<W> {
        self.related[element]
    }

    #[inline]
    pub(crate) fn covers(&self, element: usize, up: bool) -> Set<W> {
        self.covers[element][usize::from(up)]
    }

    /// The connected parts of `set`, by their first elements.
    #[inline]
    pub(crate) fn parts(&self, mut set: Set<W>) -> impl Iterator<Item = Set<W>> {
        std::iter::from_fn(move || {
            let seed = set.first()?;
            let mut rest = set - self.related(seed);
            let mut fringe = set - rest - Set::single(seed);
            while !rest.is_empty() && !fringe.is_empty() {
                let reached = fringe.fold(Set::EMPTY, |all, element| all | self.related(element));
                (fringe, rest) = (rest & reached, rest - reached);
            }
            Some(std::mem::replace(&mut set, rest) - rest)
        })
    }
}
