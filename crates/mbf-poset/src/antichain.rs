//! The lowest true or highest false points of a set, indexed for "does one of them settle this?".
//!
//! Each point has a *key*: a row of bits such that a member settles a point only if the member's
//! key is a subset of the point's. New members wait in a plain list, where most are soon replaced.
//! A full list is transposed into a block, where one lookup tests four bits of all its members.

use std::ops::BitOrAssign;

use smallvec::SmallVec;

use crate::{Domain, Point, ones};

const BLOCK_LEN: usize = 128;

/// A variable with more levels has them rounded in keys, so that matches need checking.
const MAX_STEPS: u32 = 64;

type Key = SmallVec<[u64; 16]>;

#[derive(Clone)]
pub(crate) struct Antichain {
    keys: Keys,
    blocks: Vec<Block>,
    recent: Vec<Point>,
    recent_keys: Vec<u64>,
}

/// A key has a bit for each variable, then one for each further level; inverted for false points.
#[derive(Clone)]
struct Keys {
    value: bool,
    /// For each variable of a domain with levels: where its further bits start, and its top level.
    fields: Vec<(usize, u32)>,
    /// Every bit that is in use.
    all: Vec<u64>,
    exact: bool,
}

#[derive(Clone)]
struct Block {
    points: Vec<Point>,
    alive: u128,
    /// For each word of the keys: the bits that all members have, and those that any has.
    common: Vec<u64>,
    support: Vec<u64>,
    /// For each group of four bits and each subset of it, the members that have one of those bits.
    tables: Vec<[Members; 16]>,
}

/// A bit for each member of a block, in a form that fits a vector register.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Members([u64; 2]);

impl BitOrAssign for Members {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 = [self.0[0] | other.0[0], self.0[1] | other.0[1]];
    }
}

impl Members {
    #[inline]
    fn bits(self) -> u128 {
        u128::from(self.0[0]) | u128::from(self.0[1]) << 64
    }
}

fn slots(members: u128) -> impl Iterator<Item = usize> {
    ones([members as u64, (members >> 64) as u64])
}

impl Antichain {
    pub(crate) fn new(domain: &Domain, value: bool) -> Self {
        let keys = Keys::new(domain, value);
        Self { keys, blocks: Vec::new(), recent: Vec::new(), recent_keys: Vec::new() }
    }

    /// Whether a member settles `point`.
    pub(crate) fn settles(&self, point: &Point) -> bool {
        let lacking = &self.keys.of(point, !self.keys.value)[..];
        let confirms = |member: &Point| self.keys.exact || member.implies(self.keys.value, point);
        let in_block = |block: &Block| {
            let found = block.without(lacking);
            found != 0 && slots(found).any(|slot| confirms(&block.points[slot]))
        };
        self.recent_without(lacking, 0)
            .is_some_and(|end| self.keys.exact || self.recent[..end].iter().rev().any(confirms))
            || self.blocks.iter().rev().any(in_block)
    }

    /// If a recent key, inverted by `flip`, has none of `bits`: a position after the last such.
    #[inline]
    fn recent_without(&self, bits: &[u64], flip: u64) -> Option<usize> {
        // The top bit of `!x & (x - 1)` says that x is zero, and needs no branch.
        let zero = |found: u64, shared: u64| found | !shared & shared.wrapping_sub(1);
        let found = match *bits {
            [a] => self.recent_keys.iter().map(|key| (key ^ flip) & a).fold(0, zero),
            [a, b] => {
                let keys = self.recent_keys.as_chunks().0.iter();
                keys.map(|[x, y]| (x ^ flip) & a | (y ^ flip) & b).fold(0, zero)
            }
            _ => {
                let bits = bits.as_chunks::<4>().0;
                let is_apart = |(key, bits): (&[u64; 4], &[u64; 4])| {
                    key.iter().zip(bits).fold(0, |any, (key, bits)| any | (key ^ flip) & bits) == 0
                };
                let mut keys = self.recent_keys.as_chunks().0.chunks_exact(bits.len());
                return Some(keys.rposition(|key| key.iter().zip(bits).all(is_apart))? + 1);
            }
        };
        (found >> 63 == 1).then_some(self.recent.len())
    }

    /// Adds a point that no member settles, and drops the members that it settles.
    pub(crate) fn insert(&mut self, point: Point) {
        let (value, key) = (self.keys.value, self.keys.of(&point, self.keys.value));
        // The order of the list is free, and the newest member is the likeliest to go.
        while let Some(end) = self.recent_without(&key, !0)
            && let Some(slot) = self.recent[..end].iter().rposition(|old| point.implies(value, old))
        {
            self.recent.swap_remove(slot);
            let last = self.recent.len() * key.len();
            self.recent_keys.copy_within(last.., slot * key.len());
            self.recent_keys.truncate(last);
        }
        let mut survivors = Vec::new();
        self.blocks.retain_mut(|block| {
            let found = block.with_all(&key);
            if found == 0 {
                return true;
            }
            for slot in slots(found) {
                block.alive &= !(u128::from(point.implies(value, &block.points[slot])) << slot);
            }
            // A block that is mostly dead costs as much to search as a full one.
            let keep = block.alive.count_ones() as usize > BLOCK_LEN / 3;
            survivors.extend(block.members().take_while(|_| !keep).cloned());
            keep
        });
        for survivor in survivors {
            self.push(&self.keys.of(&survivor, value), survivor);
        }
        self.push(&key, point);
    }

    fn push(&mut self, key: &[u64], point: Point) {
        self.recent.push(point);
        self.recent_keys.extend_from_slice(key);
        if self.recent.len() == BLOCK_LEN {
            self.blocks.push(Block::new(self.recent.split_off(0), &self.recent_keys));
            self.recent_keys.clear();
        }
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Point> {
        self.blocks.iter().flat_map(Block::members).chain(&self.recent)
    }
}

impl Keys {
    fn new(domain: &Domain, value: bool) -> Self {
        let ceiling = &domain.0.ceiling;
        let (mut fields, mut bits) = (Vec::new(), ceiling.len());
        for (variable, top) in ceiling.high_levels() {
            fields.resize(variable + 1, (bits, top));
            bits += top.min(MAX_STEPS) as usize - 1;
        }
        let words = if bits <= 128 { bits.div_ceil(64).max(1) } else { bits.div_ceil(256) * 4 };
        let exact = fields.iter().all(|&(_, top)| top <= MAX_STEPS);
        let mut keys = Self { value, fields, all: vec![0; words], exact };
        keys.all = keys.of(ceiling, true).to_vec();
        keys
    }

    /// The levels that `point` reaches (`reached`), or those that it does not.
    #[inline]
    fn of(&self, point: &Point, reached: bool) -> Key {
        let mut key = Key::from_buf_and_len([0; 16], self.all.len().min(16));
        if self.all.len() > 16 {
            key.resize(self.all.len(), 0);
        }
        let words = &mut key[..];
        words.iter_mut().zip(point.words()).for_each(|(word, on)| *word |= on);
        for (variable, level) in point.high_levels() {
            let (start, top) = self.fields[variable];
            let steps = if top <= MAX_STEPS {
                u64::from(level)
            } else {
                (u64::from(level) * u64::from(MAX_STEPS) / u64::from(top)).max(1)
            };
            let field = ((1u128 << (steps - 1)) - 1) << (start % 64);
            let halves = [field as u64, (field >> 64) as u64];
            words[start / 64..].iter_mut().zip(halves).for_each(|(word, half)| *word |= half);
        }
        if !reached {
            words.iter_mut().zip(&self.all).for_each(|(word, all)| *word ^= all);
        }
        key
    }
}

impl Block {
    fn new(points: Vec<Point>, keys: &[u64]) -> Self {
        let words = keys.len() / BLOCK_LEN;
        let (mut common, mut support) = (vec![!0; words], vec![0; words]);
        let mut tables = vec![[Members::default(); 16]; words * 16];
        for word in 0..words {
            for (half, keys) in keys.chunks(64 * words).enumerate() {
                let rows = std::array::from_fn(|slot| keys[slot * words + word]);
                common[word] = rows.iter().fold(common[word], |all, row| all & row);
                support[word] = rows.iter().fold(support[word], |any, row| any | row);
                for (bit, column) in transposed(rows).into_iter().enumerate() {
                    tables[word * 16 + bit / 4][1 << (bit % 4)].0[half] = column;
                }
            }
        }
        for table in &mut tables {
            for subset in 1..16 {
                let (rest, lowest) = (table[subset & (subset - 1)], table[subset & !(subset - 1)]);
                table[subset] = rest;
                table[subset] |= lowest;
            }
        }
        Self { points, alive: !0, common, support, tables }
    }

    /// The members that have none of these bits.
    #[inline]
    fn without(&self, bits: &[u64]) -> u128 {
        if bits.iter().zip(&self.common).any(|(bits, common)| bits & common != 0) {
            return 0;
        }
        let mut having = Members::default();
        for ((&bits, support), tables) in
            bits.iter().zip(&self.support).zip(self.tables.as_chunks::<16>().0)
        {
            for (half, tables) in tables.as_chunks::<8>().0.iter().enumerate() {
                let bits = ((bits & support) >> (32 * half)) as u32 as usize;
                if bits != 0 {
                    (0..8).for_each(|group| having |= tables[group][bits >> (4 * group) & 15]);
                }
            }
            if self.alive & !having.bits() == 0 {
                return 0;
            }
        }
        self.alive & !having.bits()
    }

    /// The members that have all of these bits.
    #[inline]
    fn with_all(&self, bits: &[u64]) -> u128 {
        if bits.iter().zip(&self.support).any(|(bits, support)| bits & !support != 0) {
            return 0;
        }
        let mut left = self.alive;
        for bit in ones(bits.iter().zip(&self.common).map(|(bits, common)| bits & !common)) {
            left &= self.tables[bit / 4][1 << (bit % 4)].bits();
            if left == 0 {
                break;
            }
        }
        left
    }

    fn members(&self) -> impl Iterator<Item = &Point> {
        slots(self.alive).map(|slot| &self.points[slot])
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
