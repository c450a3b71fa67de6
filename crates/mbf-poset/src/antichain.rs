//! The minimal points of a set, indexed for "is one of them below this point?".

use crate::{Point, ones};

const LANES: usize = 4;
const BLOCK_LEN: usize = LANES * 64;

/// A bit for each member of a block.
type Members = [u64; LANES];

/// New members wait in a plain list, where most are soon replaced by lower ones. A full list is
/// transposed into a block, so that one word operation tests a variable of 64 members.
#[derive(Clone, Default)]
pub(crate) struct Antichain {
    blocks: Vec<Block>,
    recent: Vec<Point>,
}

#[derive(Clone)]
struct Block {
    points: Vec<Point>,
    alive: Members,
    /// For each variable, the members that have it on.
    columns: Vec<Members>,
    /// The variables whose column is not empty.
    support: Vec<u64>,
}

impl Antichain {
    /// Whether a member is at or below `point`.
    pub(crate) fn has_below(&self, point: &Point) -> bool {
        self.recent.iter().rev().any(|member| member.is_below(point))
            || self.blocks.iter().rev().any(|block| {
                let off = block.support.iter().zip(point.words()).map(|(used, on)| used & !on);
                ones(block.matching(ones(off), false)).any(|i| block.points[i].is_below(point))
            })
    }

    /// Adds a point that has no member below it, and drops the members above it.
    pub(crate) fn insert(&mut self, point: Point) {
        self.recent.retain(|member| !point.is_below(member));
        self.blocks.retain_mut(|block| {
            for i in ones(block.matching(point.ones(), true)) {
                block.alive[i / 64] &= !(u64::from(point.is_below(&block.points[i])) << (i % 64));
            }
            // A block that is mostly dead costs as much to search as a full one.
            let keep = ones(block.alive).nth(BLOCK_LEN / 4).is_some();
            if !keep {
                self.recent.extend(block.members().cloned());
            }
            keep
        });
        self.push(point);
    }

    /// Adds a point that is unrelated to every member.
    pub(crate) fn push(&mut self, point: Point) {
        self.recent.push(point);
        while self.recent.len() >= BLOCK_LEN {
            self.blocks.push(Block::new(self.recent.drain(..BLOCK_LEN).collect()));
        }
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Point> {
        self.blocks.iter().flat_map(Block::members).chain(&self.recent)
    }
}

impl Block {
    fn new(points: Vec<Point>) -> Self {
        let mut columns = vec![[0; LANES]; points[0].len()];
        let mut support = vec![0; points[0].words().len()];
        for (i, point) in points.iter().enumerate() {
            point.ones().for_each(|variable| columns[variable][i / 64] |= 1 << (i % 64));
            support.iter_mut().zip(point.words()).for_each(|(used, on)| *used |= on);
        }
        Self { points, alive: [!0; LANES], columns, support }
    }

    /// The members that have all these variables on, or all off.
    #[inline]
    fn matching(&self, variables: impl Iterator<Item = usize>, on: bool) -> Members {
        let flip = if on { 0 } else { !0 };
        let mut left = self.alive;
        for variable in variables {
            left.iter_mut().zip(self.columns[variable]).for_each(|(word, has)| *word &= has ^ flip);
            if left.iter().fold(0, |any, word| any | word) == 0 {
                break;
            }
        }
        left
    }

    fn members(&self) -> impl Iterator<Item = &Point> {
        ones(self.alive).map(|i| &self.points[i])
    }
}
