//! What lies on one side of each element of an explicit poset.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Point;
use crate::words::Words;

#[derive(Debug)]
pub(super) struct Cones {
    /// A row of bits for each element, from its start on. Rows may overlap.
    words: Arc<Vec<u64>>,
    starts: Vec<usize>,
    pub(super) covers: Vec<Vec<usize>>,
    /// The hash of each row with its element, sorted.
    hashes: Vec<(u64, usize)>,
}

impl Cones {
    /// For each element, those that reach it. `order` lists sources before targets.
    pub(super) fn new(order: &[usize], edges: impl Iterator<Item = (usize, usize)>) -> Self {
        let (width, mut rank) = (order.len().div_ceil(64), vec![0; order.len()]);
        order.iter().enumerate().for_each(|(position, &element)| rank[element] = position);
        let mut covers = vec![Vec::new(); order.len()];
        edges.for_each(|(source, target)| covers[target].push(source));
        let (mut rows, mut starts, mut hashes) =
            (Rows::default(), vec![0; order.len()], Vec::new());
        for &target in order {
            let mut row = vec![0u64; width];
            row[target / 64] |= 1 << (target % 64);
            // The nearest sources come first, so one that is not reached yet is a cover.
            covers[target].sort_by_key(|&source| Reverse(rank[source]));
            covers[target].retain(|&source| {
                let is_cover = row[source / 64] >> (source % 64) & 1 == 0;
                if is_cover {
                    row.iter_mut().zip(&rows.words[starts[source]..]).for_each(|(a, b)| *a |= b);
                }
                is_cover
            });
            covers[target].sort_unstable();
            starts[target] = rows.add(&row);
            hashes.push((FxBuildHasher.hash_one(&row[..]), target));
        }
        hashes.sort_unstable();
        Self { words: Arc::new(rows.words), starts, covers, hashes }
    }

    #[inline]
    pub(super) fn row(&self, element: usize) -> &[u64] {
        &self.words[self.starts[element]..][..self.starts.len().div_ceil(64)]
    }

    pub(super) fn point(&self, element: usize) -> Point {
        let (row, start) = (self.row(element), self.starts[element] as u32);
        let words = match row.len() {
            ..=2 => Words::copy_of(row),
            width => Words::Shared(self.words.clone(), start..start + width as u32),
        };
        Point::with_words(self.starts.len(), words)
    }

    /// The element with this row.
    pub(super) fn find(&self, row: &[u64]) -> Option<usize> {
        let hash = FxBuildHasher.hash_one(row);
        let alike = self.hashes[self.hashes.partition_point(|entry| entry.0 < hash)..].iter();
        let mut elements = alike.take_while(|entry| entry.0 == hash).map(|entry| entry.1);
        elements.find(|&element| self.row(element) == row)
    }
}

impl PartialEq for Cones {
    fn eq(&self, other: &Self) -> bool {
        self.covers == other.covers
    }
}

impl Eq for Cones {}

/// Rows of one width. Those with all their bits in one word, as in a poset with few relations, are
/// windows on a single copy of that word between two runs of zeros.
#[derive(Default)]
struct Rows {
    words: Vec<u64>,
    /// Where each such word is.
    lone: FxHashMap<u64, usize>,
}

impl Rows {
    /// Stores a row, and says where it starts.
    fn add(&mut self, row: &[u64]) -> usize {
        let (words, margin) = (&mut self.words, row.len() - 1);
        let mut used = (0..row.len()).filter(|&i| row[i] != 0);
        let (Some(slot), None) = (used.next(), used.next()) else {
            words.extend(row);
            return words.len() - row.len();
        };
        let position = self.lone.entry(row[slot]).or_insert_with(|| {
            let position = words.iter().rposition(|&word| word != 0).map_or(0, |i| i + 1) + margin;
            words.resize(position + 1 + margin, 0);
            words[position] = row[slot];
            position
        });
        *position - slot
    }
}
