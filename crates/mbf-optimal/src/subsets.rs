//! The least total of every subset of one part, by the plain recursion from the bottom up.
//!
//! A dense, irregular part of under 30 elements has no symmetry and weak bounds, so the search meets
//! a large share of its subsets. A table of them all then takes a hundredth of the time for each.

use mbf_poset::{Set, ones};
use multiversion::multiversion;

use crate::Limit;
use crate::order::Order;

/// The subsets that differ only in so many of the first elements are worked out together.
const BLOCK: usize = 1 << 5;
/// So many subsets take about 20 ms.
const POLL: usize = 1 << 20;

pub(crate) struct Subsets<const W: usize> {
    part: Set<W>,
    /// Bit `i` of an index stands for the part's `i`-th element.
    totals: Vec<u32>,
}

impl<const W: usize> Subsets<W> {
    /// The bytes for `part`, unless it is too small for a block, or its totals could overflow.
    pub(crate) fn size(costs: &[u64], part: Set<W>, functions: u128) -> Option<usize> {
        let all_costs: u128 = part.map(|element| u128::from(costs[element])).sum();
        u32::try_from(all_costs.max(1).checked_mul(functions)?).ok()?;
        let len = 1usize.checked_shl(part.len() as u32).filter(|&len| len >= BLOCK)?;
        len.checked_mul(size_of::<u32>())
    }

    /// `part` must have a [`size`](Self::size). `keep_going` is shown the share that is done.
    pub(crate) fn new(
        order: &Order<W>,
        costs: &[u64],
        part: Set<W>,
        mut keep_going: impl FnMut(f64) -> bool,
    ) -> Result<Self, Limit> {
        let after =
            |element| [false, true].map(|said| index(part, order.after(part, element, said)));
        let queries = Vec::from_iter(part.map(|element| (after(element), costs[element] as u32)));
        let (mut table, len) = (Vec::new(), 1usize << part.len());
        table.try_reserve_exact(len).map_err(|_| Limit::Memory)?;
        // Each entry holds its number of functions, until its total takes that place.
        table.push(1);
        for set in 1..len {
            let ([no, yes], _) = queries[set.ilog2() as usize];
            table.push(table[set & no] + table[set & yes]);
            (set % POLL > 0 || keep_going(0.0)).then_some(()).ok_or(Limit::Time)?;
        }
        table[0] = 0;
        for start in (0..len).step_by(BLOCK) {
            fill_block(&mut table, &queries, start);
            let share = start as f64 / len as f64;
            (start % POLL > 0 || keep_going(share)).then_some(()).ok_or(Limit::Time)?;
        }
        Ok(Self { part, totals: table })
    }

    pub(crate) fn total(&self, set: Set<W>) -> Option<u64> {
        (set - self.part).is_empty().then(|| self.totals[index(self.part, set)].into())
    }
}

fn index<const W: usize>(part: Set<W>, set: Set<W>) -> usize {
    part.enumerate().map(|(bit, element)| usize::from(set.has(element)) << bit).sum()
}

/// Each query comes with what its two answers leave open, and its cost.
#[multiversion(targets("x86_64+avx2+bmi1"))]
fn fill_block(table: &mut [u32], queries: &[([usize; 2], u32)], start: usize) {
    let mut least = [u32::MAX; BLOCK];
    let blocks = table.as_chunks::<BLOCK>().0;
    let counts = &blocks[start / BLOCK];
    for ([no, yes], cost) in ones([start as u64]).map(|bit| queries[bit]) {
        let [after_no, after_yes] = [no, yes].map(|open| &blocks[(start & open) / BLOCK]);
        // Narrow indices let the lookups go eight at a time.
        let [no, yes] = [no as u32, yes as u32];
        for i in 0..BLOCK as u32 {
            let rest = after_no[(i & no) as usize] + after_yes[(i & yes) as usize];
            least[i as usize] = least[i as usize].min(cost * counts[i as usize] + rest);
        }
    }
    for (i, least) in least.into_iter().enumerate().skip(usize::from(start == 0)) {
        let set = start + i;
        let total = |([no, yes], cost): ([usize; 2], u32)| {
            cost * table[set] + table[set & no] + table[set & yes]
        };
        table[set] = ones([i as u64]).map(|bit| total(queries[bit])).fold(least, u32::min);
    }
}

#[cfg(test)]
mod tests {
    use mbf_poset::Poset;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::Solver;

    #[test]
    fn totals_match_the_search() {
        for mut rng in (0..40).map(ChaCha8Rng::seed_from_u64) {
            let (len, density) = (rng.random_range(9..15), rng.random_range(0.1..0.6));
            let pairs = (0..len).flat_map(|upper| (0..upper).map(move |lower| (lower, upper)));
            let pairs = Vec::from_iter(pairs.filter(|_| rng.random_bool(density)));
            let poset = Poset::new((0..len).map(|i| i.to_string()), pairs).unwrap();
            let costs = Vec::from_iter((0..len).map(|_| rng.random_range(0..4u8)));
            let units = Vec::from_iter(costs.iter().copied().map(u64::from));
            let order = Order::<1>::new(&poset);
            let table = Subsets::new(&order, &units, order.all(), |_| true).unwrap();
            let solver =
                Solver::with_costs(&poset, &Vec::from_iter(costs.into_iter().map(f64::from)));
            let total = table.total(order.all()).map(|total| total.to_string());
            assert_eq!(total, solver.unwrap().solve().total);
        }
    }
}
