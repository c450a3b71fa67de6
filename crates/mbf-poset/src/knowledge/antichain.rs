//! The one index of sets: which of them share few bits with a given set?
//!
//! Sets lie in groups of eight, word by word, so that one vector instruction serves eight sets.
//! All but the newest are also kept transposed, where one instruction tests a bit of hundreds.

use multiversion::multiversion;

use super::block::{BLOCK_LEN, Block, SHELF_LEN};
use crate::Bits;

const LANES: usize = 8;
/// How many short counts are compared at once.
const RUN: usize = 32;
/// The starting count of an empty slot: more than any limit.
const VACANT: u64 = 1 << 40;

/// A set of an [`Antichain`], and how many bits it shares with a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overlap {
    /// The number that the set was stored under.
    pub id: u32,
    /// The bits that they share.
    pub count: u32,
}

/// The answered sets of one side, indexed by their overlap with a probe.
///
/// Probe it with a set of the opposite side. A stored set that shares nothing with the probe
/// refutes it, and one that shares a single atom confirms that the probe needs that atom. For m
/// sets of n bits, a search takes O(m · n / 64) at worst.
///
/// ```
/// use mbf_poset::{Antichain, Bits};
///
/// // The point with only x0 and x2 on is false, so a true point needs x1.
/// let mut falses = Antichain::default();
/// falses.push(&Bits::of(3, [1]));
/// assert!(falses.avoids(&Bits::of(3, [0])));
/// let probe = Bits::of(3, [0, 1]);
/// assert_eq!(falses.confirmed(&probe, &falses.within(&probe, 1)), Bits::of(3, [1]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Antichain {
    /// For each group, a row of starting counts and then a row for each word.
    rows: Vec<[u64; LANES]>,
    stride: usize,
    len: usize,
    /// So many of the sets are in the blocks too.
    shelved: usize,
    blocks: Vec<Block>,
}

impl Antichain {
    /// Stores `set` under the next number, from 0. All sets must have the same bound.
    pub fn push(&mut self, set: &impl AsRef<[u64]>) {
        self.stride = set.as_ref().len() + 1;
        if self.len == self.shelved + SHELF_LEN {
            self.shelve();
        }
        if self.len.is_multiple_of(LANES) {
            self.rows.push([VACANT; LANES]);
            self.rows.resize(self.rows.len() + self.stride - 1, [0; LANES]);
        }
        self.len += 1;
        self.write(self.len - 1, set.as_ref());
    }

    /// Copies the newest sets, which fill a shelf, into the last block.
    fn shelve(&mut self) {
        let first = self.shelved;
        let unfilled = self.blocks.pop_if(|_| !first.is_multiple_of(BLOCK_LEN));
        let mut block = unfilled.unwrap_or_else(|| Block::new(self.stride - 1));
        block.fill(first % BLOCK_LEN / SHELF_LEN, |slot, word| self.word(first + slot, word));
        (first..self.len)
            .filter(|&id| self.is_vacant(id))
            .for_each(|id| block.remove(id % BLOCK_LEN));
        self.blocks.push(block);
        self.shelved = self.len;
    }

    /// Takes a set out of all searches. O(1).
    pub fn remove(&mut self, id: usize) {
        self.rows[id / LANES * self.stride][id % LANES] = VACANT;
        if let Some(block) = self.blocks.get_mut(id / BLOCK_LEN) {
            block.remove(id % BLOCK_LEN);
        }
    }

    /// Whether some set is disjoint from `probe`.
    pub fn avoids(&self, probe: &impl AsRef<[u64]>) -> bool {
        self.any::<false>(probe.as_ref(), |_| true)
    }

    /// The sets that share at most `limit` bits with `probe`, newest first.
    pub fn within(&self, probe: &Bits, limit: u32) -> Vec<Overlap> {
        within(self, probe.words(), limit.into())
    }

    /// The `wanted` sets that share least with `probe`, and any others that share at most one bit,
    /// in order of overlap and then newest first.
    pub fn nearest(&self, probe: &Bits, wanted: usize) -> Vec<Overlap> {
        nearest(self, probe.words(), wanted, true).unwrap_or_default()
    }

    /// Like [`nearest`](Self::nearest), but `None` if some set is disjoint from `probe`.
    pub fn nearest_unless_disjoint(&self, probe: &Bits, wanted: usize) -> Option<Vec<Overlap>> {
        nearest(self, probe.words(), wanted, false)
    }

    /// The bits of `probe` that are all it shares with one of the `overlaps`. If the probe was
    /// answered and these are all that it could lose, it is a confirmed border point.
    pub fn confirmed(&self, probe: &Bits, overlaps: &[Overlap]) -> Bits {
        let witnesses = overlaps.iter().filter(|overlap| overlap.count == 1);
        let any = |word| witnesses.clone().fold(0, |any, o| any | self.word(o.id as usize, word));
        Bits::from_fn(probe.words().len(), |word| probe.words()[word] & any(word))
    }

    /// Whether `accept` takes one of the sets that have all of `bits` (`HAVING`), or else none.
    #[inline]
    pub(super) fn any<const HAVING: bool>(
        &self,
        bits: &[u64],
        mut accept: impl FnMut(usize) -> bool,
    ) -> bool {
        let flip = if HAVING { !0 } else { 0 };
        for group in (self.shelved / LANES..self.len.div_ceil(LANES)).rev() {
            let rows = &self.rows[group * self.stride..][..self.stride];
            let mut misses = rows[0];
            for (rows, words) in rows[1..].chunks(4).zip(bits.chunks(4)) {
                for (row, word) in rows.iter().zip(words) {
                    (0..LANES).for_each(|lane| misses[lane] |= (row[lane] ^ flip) & word);
                }
                if !has_zero(&misses) {
                    break;
                }
            }
            let mut found = (0..LANES).filter(|&lane| misses[lane] == 0);
            if has_zero(&misses) && found.any(|lane| accept(group * LANES + lane)) {
                return true;
            }
        }
        self.shelved > 0 && any_shelved::<HAVING>(&self.blocks, bits, &mut accept)
    }

    /// Stores `set` in place of a removed one, unless that is part of a block by now.
    pub(super) fn replace(&mut self, id: usize, set: &[u64]) -> bool {
        (id >= self.shelved).then(|| self.write(id, set)).is_some()
    }

    fn write(&mut self, id: usize, set: &[u64]) {
        let rows = &mut self.rows[id / LANES * self.stride..];
        rows.iter_mut().zip([0].iter().chain(set)).for_each(|(row, &word)| row[id % LANES] = word);
    }

    fn is_vacant(&self, id: usize) -> bool {
        self.rows[id / LANES * self.stride][id % LANES] == VACANT
    }

    #[inline]
    fn word(&self, id: usize, word: usize) -> u64 {
        self.rows[id / LANES * self.stride + 1 + word][id % LANES]
    }

    #[inline(always)]
    fn counts(&self, group: usize, probe: &[u64]) -> [u64; LANES] {
        let rows = &self.rows[group * self.stride..][..self.stride];
        let mut counts = rows[0];
        for (row, &word) in rows[1..].iter().zip(probe) {
            for lane in 0..LANES {
                counts[lane] += u64::from((row[lane] & word).count_ones());
            }
        }
        counts
    }
}

/// The top bit of `!x & (x - 1)` says that x is zero, and needs no branch.
#[inline]
fn has_zero(words: &[u64; LANES]) -> bool {
    words.iter().fold(0, |found, word| found | !word & word.wrapping_sub(1)) >> 63 == 1
}

#[multiversion(targets("x86_64+avx2+bmi1+lzcnt"))]
fn any_shelved<const HAVING: bool>(
    blocks: &[Block],
    bits: &[u64],
    accept: &mut dyn FnMut(usize) -> bool,
) -> bool {
    for (i, block) in blocks.iter().enumerate().rev() {
        if let Some(found) = block.select::<HAVING>(bits)
            && crate::ones(found).any(|slot| accept(i * BLOCK_LEN + slot))
        {
            return true;
        }
    }
    false
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn within(index: &Antichain, probe: &[u64], limit: u64) -> Vec<Overlap> {
    let mut found = Vec::with_capacity(32);
    for group in (0..index.len.div_ceil(LANES)).rev() {
        let counts = index.counts(group, probe);
        let mut close = 0u8;
        for (lane, &count) in counts.iter().enumerate() {
            close |= u8::from(count <= limit) << lane;
        }
        while close != 0 {
            let lane = close.ilog2() as usize;
            close ^= 1 << lane;
            found.push(Overlap { id: (group * LANES + lane) as u32, count: counts[lane] as u32 });
        }
    }
    found
}

#[multiversion(targets("x86_64+avx512bw+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn nearest(
    index: &Antichain,
    probe: &[u64],
    wanted: usize,
    may_be_disjoint: bool,
) -> Option<Vec<Overlap>> {
    let mut counts = vec![[u16::MAX; RUN]; index.len.div_ceil(RUN)];
    let slots = counts.as_flattened_mut().as_chunks_mut::<LANES>().0;
    for (group, slot) in slots.iter_mut().enumerate().take(index.len.div_ceil(LANES)) {
        let counts = index.counts(group, probe);
        for lane in 0..LANES {
            slot[lane] = counts[lane].min(u16::MAX.into()) as u16;
        }
    }
    let (mut found, mut floor) = (Vec::with_capacity(2 * wanted), 0u16);
    while found.len() < wanted || floor <= 1 {
        // Counts under the floor wrap around, out of the way.
        let gap = counts.as_flattened().iter().map(|count| count.wrapping_sub(floor)).min();
        let Some(level) =
            gap.and_then(|gap| floor.checked_add(gap)).filter(|&level| level < u16::MAX)
        else {
            break;
        };
        if level == 0 && !may_be_disjoint {
            return None;
        }
        for (run, counts) in counts.iter().enumerate().rev() {
            let mut equal = 0u32;
            for (lane, &count) in counts.iter().enumerate() {
                equal |= u32::from(count == level) << lane;
            }
            while equal != 0 {
                if level > 1 && found.len() >= wanted {
                    return Some(found);
                }
                found.push(Overlap { id: (run * RUN) as u32 + equal.ilog2(), count: level.into() });
                equal ^= 1 << equal.ilog2();
            }
        }
        floor = level + 1;
    }
    Some(found)
}
