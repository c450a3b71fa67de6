use std::iter;
use std::sync::Arc;

use mbf_poset::ones;
use multiversion::multiversion;

use super::counts::Counts;

/// The cost of a block in which nothing can be asked.
const NONE: i64 = i64::MAX;

/// A cost function, with the loop over blocks compiled for it.
pub(super) trait Cost: Send + Sync {
    fn of(&self, k1: u32, k0: u32) -> i64;

    /// Brings a [`Ranking`]'s tree up to date.
    fn rank(&self, counts: &mut Counts, tree: &mut [i64]);
}

impl<F: Fn(i64, i64) -> i64 + Send + Sync> Cost for F {
    #[inline]
    fn of(&self, k1: u32, k0: u32) -> i64 {
        self(k1.into(), k0.into()).min(NONE - 1)
    }

    fn rank(&self, counts: &mut Counts, tree: &mut [i64]) {
        rank(self, counts, tree);
    }
}

/// A tournament between blocks, each of which plays with its cheapest point.
pub(super) struct Ranking {
    cost: Arc<dyn Cost>,
    /// Node `i` holds the lesser of nodes `2i` and `2i + 1`. The second half are the blocks.
    tree: Vec<i64>,
}

impl Ranking {
    pub(super) fn new(cost: Arc<dyn Cost>, counts: &Counts) -> Self {
        Self { cost, tree: vec![NONE; 2 * counts.open.len().next_power_of_two()] }
    }

    /// The first of the cheapest points that are open and eligible.
    pub(super) fn best(&mut self, counts: &mut Counts) -> Option<usize> {
        self.cost.rank(counts, &mut self.tree);
        let (least, leaves, mut node) = (self.tree[1], self.tree.len() / 2, 1);
        while node < leaves {
            node = 2 * node + usize::from(self.tree[2 * node] != least);
        }
        let (block, [k0, k1]) = (node - leaves, &counts.reach);
        let lanes = ones([counts.open[block] & counts.eligible[block]]);
        lanes.map(|lane| block * counts.lanes + lane).find(|&i| self.cost.of(k1[i], k0[i]) == least)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512bw+avx512vl", "x86_64+avx2"))]
fn rank<C: Cost>(cost: &C, counts: &mut Counts, tree: &mut [i64]) {
    while let Some(block) = counts.changed.pop() {
        // With a constant length, the loop is unrolled into vector instructions.
        let mut least = match counts.lanes {
            64 => least_in(cost, counts, block, 64),
            lanes => least_in(cost, counts, block, lanes),
        };
        let mut node = tree.len() / 2 + block;
        while node > 0 && tree[node] != least {
            tree[node] = least;
            (least, node) = (least.min(tree[node ^ 1]), node / 2);
        }
    }
}

#[inline(always)]
fn least_in(cost: &impl Cost, counts: &Counts, block: usize, lanes: usize) -> i64 {
    let candidates = counts.open[block] & counts.eligible[block];
    let [k0, k1] = [0, 1].map(|side| &counts.reach[side][block * lanes..][..lanes]);
    let mut least = NONE;
    for (lane, (&k1, &k0)) in iter::zip(k1, k0).enumerate() {
        least = least.min(if candidates >> lane & 1 == 1 { cost.of(k1, k0) } else { NONE });
    }
    least
}
