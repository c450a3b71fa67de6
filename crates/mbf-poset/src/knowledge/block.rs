//! Up to 512 sets transposed, so that one cache line holds one bit of all of them.

use std::array;

/// Sets join a block so many at a time, and it has room for so many such shelves.
pub(super) const SHELF_LEN: usize = 64;
const SHELVES: usize = 8;
pub(super) const BLOCK_LEN: usize = SHELVES * SHELF_LEN;

/// So many bits are tested between two looks at whether any member is left.
const STRIDE: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct Block {
    alive: Members,
    /// For each word of the sets: the bits that all members have, and those that any has.
    bounds: Vec<[u64; 2]>,
    /// For each bit, the members that have it.
    columns: Vec<[Members; 64]>,
}

/// A bit for each member of a block.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Members([u64; SHELVES]);

impl Block {
    pub(super) fn new(words: usize) -> Self {
        let none = Members::default();
        Self { alive: none, bounds: vec![[!0, 0]; words], columns: vec![[none; 64]; words] }
    }

    /// Fills a shelf. `read` gives a word of the member in a slot of it.
    pub(super) fn fill(&mut self, shelf: usize, read: impl Fn(usize, usize) -> u64) {
        self.alive.0[shelf] = !0;
        for (word, (bounds, columns)) in self.bounds.iter_mut().zip(&mut self.columns).enumerate() {
            let rows = array::from_fn(|slot| read(slot, word));
            *bounds = rows.iter().fold(*bounds, |[all, any], row| [all & row, any | row]);
            columns.iter_mut().zip(transposed(rows)).for_each(|(all, own)| all.0[shelf] = own);
        }
    }

    /// The members that have all of these bits (`HAVING`), or else none.
    #[inline(always)]
    pub(super) fn select<const HAVING: bool>(&self, bits: &[u64]) -> Option<[u64; SHELVES]> {
        let fatal = |&[all, any]: &[u64; 2]| if HAVING { !any } else { all };
        if bits.iter().zip(&self.bounds).any(|(bits, bounds)| bits & fatal(bounds) != 0) {
            return None;
        }
        let mut left = self.alive.0;
        for ((bits, [all, any]), columns) in bits.iter().zip(&self.bounds).zip(&self.columns) {
            let mut bits = bits & any & !all;
            while bits != 0 {
                // The last bit stands in for those that are lacking, which saves a branch for each.
                let last = 1 << bits.ilog2();
                for _ in 0..STRIDE {
                    let column = &columns[(bits | last).trailing_zeros() as usize].0;
                    left =
                        array::from_fn(|i| left[i] & if HAVING { column[i] } else { !column[i] });
                    bits &= bits.wrapping_sub(1);
                }
                if left.iter().fold(0, |any, shelf| any | shelf) == 0 {
                    return None;
                }
            }
        }
        Some(left)
    }

    pub(super) fn remove(&mut self, slot: usize) {
        self.alive.0[slot / SHELF_LEN] &= !(1 << (slot % SHELF_LEN));
    }
}

/// A square of bits mirrored in its diagonal, by swapping ever smaller corners.
fn transposed(mut rows: [u64; 64]) -> [u64; 64] {
    for size in [32, 16, 8, 4, 2, 1] {
        let mask = u64::MAX / ((1 << size) + 1);
        for square in rows.chunks_exact_mut(2 * size) {
            let (upper, lower) = square.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differ = (*upper >> size ^ *lower) & mask;
                *upper ^= differ << size;
                *lower ^= differ;
            }
        }
    }
    rows
}
