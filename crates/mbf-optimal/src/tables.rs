//! A problem in fixed-width integers, and everything that is known about its subsets.

use std::sync::OnceLock;

use mbf_poset::{Poset, Set, Shape};

use crate::cube::Cube;
use crate::memo::{Allowance, Memo};
use crate::order::Order;
use crate::rule::Choice;
use crate::subsets::Subsets;
use crate::total::Total;
use crate::{Limit, Rule};

pub(crate) const MAX_LEN: usize = 1024;
pub(crate) const DEFAULT_MEMORY: usize = 2 << 30;
/// A smaller set is solved in less time than it takes to look for its twin.
const MIN_TWIN_LEN: usize = 16;

/// What is proven about a set of open elements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds<T> {
    /// The number of monotone functions on it.
    pub(crate) count: T,
    /// No policy spends less, summed over those functions.
    pub(crate) lower: T,
    /// Some policy spends this much.
    pub(crate) upper: T,
}

impl<T: Total> Bounds<T> {
    /// Whether the optimum is known, or known to be at least `target`.
    #[inline]
    pub(crate) fn settles(self, target: T) -> bool {
        self.lower >= target.min(self.upper)
    }

    pub(crate) fn tightened(self, lower: T, upper: T) -> Self {
        Self { count: self.count, lower: self.lower.max(lower), upper: self.upper.min(upper) }
    }
}

/// Every entry is a proven fact, so threads and calls can share the tables and stop at any time.
pub(crate) struct Tables<const W: usize, T> {
    poset: Poset,
    pub(crate) order: Order<W>,
    pub(crate) costs: Vec<u64>,
    pub(crate) cube: Option<Cube>,
    /// Whether the costs are the same under permutations of the cube, and under its complement.
    pub(crate) symmetric: [bool; 2],
    /// Up to this count, no sum of costs overflows.
    max_count: T,
    pub(crate) counts: Memo<Set<W>, T>,
    pub(crate) bounds: Memo<Set<W>, Bounds<T>>,
    /// Bounds that leave out the savings, so that a large poset has a policy early.
    pub(crate) rough_bounds: Memo<Set<W>, Bounds<T>>,
    pub(crate) choices: Memo<(Rule, Set<W>), Choice>,
    /// The first set that was seen with each shape.
    twins: Memo<Shape, Set<W>>,
    /// Takes over from the search on the largest part, if that gets nowhere.
    pub(crate) subsets: OnceLock<Subsets<W>>,
    pub(crate) allowance: Allowance,
}

/// A count times this covers every intermediate sum.
pub(crate) fn headroom(costs: &[u64]) -> u128 {
    4 * costs.iter().map(|&cost| u128::from(cost.max(1))).sum::<u128>().max(1)
}

impl<const W: usize, T: Total> Tables<W, T> {
    pub(crate) fn new(poset: Poset, costs: Vec<u64>, cube: Option<Cube>) -> Self {
        let same_cost = |image: &dyn Fn(usize) -> usize| {
            cube.is_some() && (0..costs.len()).all(|point| costs[point] == costs[image(point)])
        };
        let by_weight = same_cost(&|point| (1 << point.count_ones()) - 1);
        Self {
            order: Order::new(&poset),
            symmetric: [by_weight, same_cost(&|point| costs.len() - 1 - point)],
            max_count: T::clamped(T::MAX.into() / headroom(&costs)),
            counts: Memo::new(),
            bounds: Memo::new(),
            rough_bounds: Memo::new(),
            choices: Memo::new(),
            twins: Memo::new(),
            subsets: OnceLock::new(),
            allowance: Allowance::new(DEFAULT_MEMORY),
            poset,
            costs,
            cube,
        }
    }

    #[inline]
    pub(crate) fn cost(&self, element: usize) -> T {
        self.costs[element].into()
    }

    /// The count of two unrelated sets together.
    #[inline]
    pub(crate) fn product(&self, a: T, b: T) -> Result<T, Limit> {
        a.checked_mul(&b).filter(|&count| count <= self.max_count).ok_or(Limit::Size)
    }

    /// A set with the same count as `part`.
    #[inline]
    pub(crate) fn count_key(&self, part: Set<W>) -> Set<W> {
        self.cube.as_ref().map_or(part, |cube| cube.key(part, true))
    }

    /// A set with the same optimum as `part`.
    #[inline]
    pub(crate) fn key(&self, part: Set<W>) -> Set<W> {
        match (&self.cube, self.symmetric) {
            (Some(cube), [true, duality]) => cube.key(part, duality),
            _ => part,
        }
    }

    /// The one set that stands for all those isomorphic or dual to `part`, costs included. It is
    /// far slower than [`key`](Self::key), so it is only worth it before trying every query.
    pub(crate) fn twin(&self, part: Set<W>) -> Result<Set<W>, Limit> {
        if self.symmetric[0] || part.len() < MIN_TWIN_LEN {
            return Ok(part);
        }
        let shape = self.poset.canonical_form_of(part, |element| self.costs[element], true).shape;
        if let Some(twin) = self.twins.get(&shape) {
            return Ok(twin);
        }
        let allocations = 32 + 8 * shape.colours.capacity() + 4 * shape.covers.capacity();
        self.allowance.take(allocations)?;
        self.twins.insert(shape, part, &self.allowance)
    }

    #[inline]
    pub(crate) fn memo(&self, rough: bool) -> &Memo<Set<W>, Bounds<T>> {
        if rough { &self.rough_bounds } else { &self.bounds }
    }

    #[inline]
    pub(crate) fn known(&self, key: Set<W>, rough: bool) -> Option<Bounds<T>> {
        let (Some(element), 1) = (key.first(), key.len()) else {
            return self.memo(rough).get(&key);
        };
        let total = self.cost(element) * T::from(2);
        Some(Bounds { count: T::from(2), lower: total, upper: total })
    }
}
