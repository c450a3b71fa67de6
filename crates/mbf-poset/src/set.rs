//! Sets in a fixed number of words.

use std::array;
use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitOr, BitXor, Sub};

/// A set of numbers below `64 · W`, for searches that hold millions. Unlike [`Bits`](crate::Bits)
/// it is `Copy`, and each operation is a few instructions. It iterates in rising order.
///
/// ```
/// let odd: mbf_poset::Set<2> = [1, 3, 101].into_iter().collect();
/// assert!((odd - mbf_poset::Set::single(3)).eq([1, 101]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Set<const W: usize>(pub [u64; W]);

impl<const W: usize> Set<W> {
    /// No number.
    pub const EMPTY: Self = Self([0; W]);

    /// The set with these words. Missing words count as zero, and further ones are dropped.
    pub fn from_words(words: &[u64]) -> Self {
        Self(array::from_fn(|i| words.get(i).copied().unwrap_or(0)))
    }

    /// Just this number.
    #[inline]
    pub fn single(element: usize) -> Self {
        Self(array::from_fn(|i| u64::from(W == 1 || i == element / 64) << (element % 64)))
    }

    /// Whether there is no number.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Whether `number` is in the set.
    #[inline]
    pub fn has(self, number: usize) -> bool {
        number < 64 * W && !(self & Self::single(number)).is_empty()
    }

    /// How many numbers there are.
    #[inline]
    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The least number.
    #[inline]
    pub fn first(mut self) -> Option<usize> {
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
