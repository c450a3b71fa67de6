//! Where a point keeps its words.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut, Range};
use std::slice;
use std::sync::Arc;

/// A list of words that does not allocate for one or two.
pub(crate) enum Words {
    One(u64),
    Two([u64; 2]),
    Many(Vec<u64>),
    /// A part of the cones of a poset, so that its points cost no memory. A change copies it.
    Shared(Arc<Vec<u64>>, Range<u32>),
}

impl Words {
    #[inline]
    pub(crate) fn zero(count: usize) -> Self {
        if count <= 2 { Self::copy_of(&[0; 2][..count]) } else { Self::Many(vec![0; count]) }
    }

    #[inline]
    pub(crate) fn copy_of(words: &[u64]) -> Self {
        match *words {
            [word] => Self::One(word),
            [first, second] => Self::Two([first, second]),
            _ => Self::Many(words.to_vec()),
        }
    }

    /// Adds a word after the first.
    pub(crate) fn insert(&mut self, slot: usize, word: u64) {
        match self {
            Self::One(first) => *self = Self::Two([*first, word]),
            Self::Many(words) => words.insert(slot, word),
            _ => {
                // More are likely to follow.
                let mut words = Vec::with_capacity(2 * self.len());
                words.extend_from_slice(self);
                words.insert(slot, word);
                *self = Self::Many(words);
            }
        }
    }

    /// Removes a word after the first.
    pub(crate) fn remove(&mut self, slot: usize) {
        match self {
            Self::Two([first, _]) => *self = Self::One(*first),
            Self::Many(words) => _ = words.remove(slot),
            _ => *self = Self::Many([&self[..slot], &self[slot + 1..]].concat()),
        }
    }

    #[cold]
    fn unshare(&mut self) -> &mut [u64] {
        *self = Self::copy_of(self);
        self
    }
}

impl Clone for Words {
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Self::One(word) => Self::One(*word),
            Self::Two(words) => Self::Two(*words),
            Self::Many(words) => Self::copy_of(words),
            Self::Shared(words, range) => Self::Shared(words.clone(), range.clone()),
        }
    }
}

impl Deref for Words {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        match self {
            Self::One(word) => slice::from_ref(word),
            Self::Two(words) => words,
            Self::Many(words) => words,
            Self::Shared(words, range) => {
                std::hint::cold_path();
                &words[range.start as usize..range.end as usize]
            }
        }
    }
}

impl DerefMut for Words {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Self::One(word) => slice::from_mut(word),
            Self::Two(words) => words,
            Self::Many(words) => words,
            Self::Shared(..) => self.unshare(),
        }
    }
}

impl PartialEq for Words {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::One(ours), Self::One(theirs)) => ours == theirs,
            (Self::Two(ours), Self::Two(theirs)) => ours == theirs,
            _ => **self == **other,
        }
    }
}

impl Eq for Words {}

impl Hash for Words {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}
