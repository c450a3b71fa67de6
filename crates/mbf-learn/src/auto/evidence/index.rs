//! Finds the stored sets that share few atoms with a given one.

use multiversion::multiversion;

use crate::auto::set::Set;

const LANES: usize = 8;
/// How many short counts are compared at once.
const RUN: usize = 32;
/// The starting count of an empty slot: more than any limit.
const VACANT: u64 = 1 << 40;

/// A stored set, and how many atoms it shares with the probe.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overlap {
    pub(crate) id: u32,
    pub(crate) count: u32,
}

/// Sets in blocks of eight, word by word, so that one vector instruction serves eight sets.
#[derive(Debug, Default)]
pub(crate) struct Index {
    /// For each block, a row of starting counts and then a row per word.
    rows: Vec<[u64; LANES]>,
    stride: usize,
    len: usize,
}

impl Index {
    /// Stores `set` under the next id.
    pub(crate) fn push(&mut self, set: &Set) {
        self.stride = set.words().len() + 1;
        let (block, lane) = (self.len / LANES * self.stride, self.len % LANES);
        if lane == 0 {
            self.rows.push([VACANT; LANES]);
            self.rows.resize(block + self.stride, [0; LANES]);
        }
        self.rows[block][lane] = 0;
        for (row, &word) in self.rows[block + 1..].iter_mut().zip(set.words()) {
            row[lane] = word;
        }
        self.len += 1;
    }

    pub(crate) fn remove(&mut self, id: usize) {
        self.rows[id / LANES * self.stride][id % LANES] = VACANT;
    }

    /// Whether some set is disjoint from `probe`.
    pub(crate) fn avoids(&self, probe: &Set) -> bool {
        let mut found = false;
        scan(self, probe.words(), 0, |_| {
            found = true;
            None
        });
        found
    }

    /// The sets that share at most `limit` atoms with `probe`, newest first.
    pub(crate) fn within(&self, probe: &Set, limit: u32) -> Vec<Overlap> {
        let mut found = Vec::with_capacity(32);
        scan(self, probe.words(), limit, |overlap| {
            found.push(overlap);
            Some(limit)
        });
        found
    }

    /// The `wanted` sets that share least with `probe`, and any others that share at most one
    /// atom, in order of overlap and then newest first.
    pub(crate) fn nearest(&self, probe: &Set, wanted: usize) -> Vec<Overlap> {
        nearest(self, probe.words(), wanted, true).unwrap_or_default()
    }

    /// Like [`nearest`](Self::nearest), but `None` if some set is disjoint from `probe`.
    pub(crate) fn nearest_unless_disjoint(
        &self,
        probe: &Set,
        wanted: usize,
    ) -> Option<Vec<Overlap>> {
        nearest(self, probe.words(), wanted, false)
    }

    #[inline(always)]
    fn counts(&self, block: usize, probe: &[u64]) -> [u64; LANES] {
        let rows = &self.rows[block * self.stride..][..self.stride];
        let mut counts = rows[0];
        for (row, &word) in rows[1..].iter().zip(probe) {
            for lane in 0..LANES {
                counts[lane] += u64::from((row[lane] & word).count_ones());
            }
        }
        counts
    }
}

#[multiversion(targets("x86_64+avx512bw+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn nearest(
    index: &Index,
    probe: &[u64],
    wanted: usize,
    may_be_disjoint: bool,
) -> Option<Vec<Overlap>> {
    let mut counts = vec![[u16::MAX; RUN]; index.len.div_ceil(RUN)];
    let slots = counts.as_flattened_mut().as_chunks_mut::<LANES>().0;
    for (block, slot) in slots.iter_mut().enumerate().take(index.len.div_ceil(LANES)) {
        let counts = index.counts(block, probe);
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

/// Visits the sets within `limit`, newest first. `visit` returns the next limit, or `None` to stop.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn scan<F: FnMut(Overlap) -> Option<u32>>(index: &Index, probe: &[u64], limit: u32, mut visit: F) {
    let mut limit = u64::from(limit);
    for block in (0..index.len.div_ceil(LANES)).rev() {
        let counts = index.counts(block, probe);
        let mut close = 0u8;
        for (lane, &count) in counts.iter().enumerate() {
            close |= u8::from(count <= limit) << lane;
        }
        while close != 0 {
            let lane = close.ilog2() as usize;
            close ^= 1 << lane;
            let overlap = Overlap { id: (block * LANES + lane) as u32, count: counts[lane] as u32 };
            let Some(next) = visit(overlap) else { return };
            limit = u64::from(next);
        }
    }
}
