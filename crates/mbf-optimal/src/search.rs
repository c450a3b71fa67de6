//! Branch and bound: raising a lower bound until it reaches a target or meets the upper bound.

use mbf_poset::Set;
use smallvec::SmallVec;

use crate::Limit;
use crate::bounds::{Split, Term};
use crate::tables::Bounds;
use crate::team::Worker;
use crate::total::Total;

impl<const W: usize, T: Total> Worker<'_, W, T> {
    /// Solves each part of `set`. It takes the cheapest facts first and then rising targets, which
    /// costs little more than one endless target and leaves better bounds if it is cut short.
    pub(crate) fn solve(&self, set: Set<W>) -> Result<(), Limit> {
        let mut keys: Vec<_> = self.tables.order.parts(set).map(|p| self.tables.key(p)).collect();
        keys.sort_by_key(|key| key.len());
        for &key in &keys {
            self.count(key)?;
        }
        for worker in [&self.rough(), self] {
            keys.iter().try_for_each(|&key| worker.estimate(key).map(drop))?;
        }
        for key in keys {
            let Bounds { lower, upper, .. } = self.estimate(key)?;
            let mut step = (upper - lower) / T::from(256) + T::ONE;
            while !self.raise(key, lower + step)?.settles(T::MAX) {
                step += step.div_ceil(&T::from(3));
            }
        }
        Ok(())
    }

    /// Bounds of a connected set that [settle](Bounds::settles) `target`.
    pub(crate) fn raise(&self, key: Set<W>, target: T) -> Result<Bounds<T>, Limit> {
        let mut bounds = self.estimate(key)?;
        if bounds.settles(target) {
            return Ok(bounds);
        }
        if let Some(total) = self.tables.subsets.get().and_then(|subsets| subsets.total(key)) {
            return self.store(key, bounds.tightened(total.into(), total.into()));
        }
        self.check_stop()?;
        self.set_busy(key, true);
        let pivot = self.pivot(key);
        let price = bounds.count * self.tables.cost(pivot);
        let saving = price.min(self.saving(key, pivot)?);
        let split = self.split(key, pivot)?;
        // Where every element has many relatives the saving is slight, and the bound at the pivot
        // would reach the target only with both sides solved.
        if split.sum.lower + saving >= bounds.lower {
            let rest = self.raise_split(split, target.min(bounds.upper).saturating_sub(saving))?;
            bounds = bounds.tightened(rest.lower + saving, rest.upper + price);
        }
        if !bounds.settles(target) {
            let twin = self.tables.twin(key)?;
            let found = match twin == key {
                true => self.try_every_query(key, bounds, target)?,
                false => self.raise(twin, target)?,
            };
            bounds = bounds.tightened(found.lower, found.upper);
        }
        self.set_busy(key, false);
        self.store(key, bounds)
    }

    fn try_every_query(
        &self,
        key: Set<W>,
        mut bounds: Bounds<T>,
        target: T,
    ) -> Result<Bounds<T>, Limit> {
        let mut queries = self.ranked(key, key);
        let (mut least, mut next) = (T::MAX, 0);
        while let Some(&element) = queries.get(next) {
            next += 1;
            let price = bounds.count * self.tables.cost(element);
            let needed = target.min(bounds.upper).saturating_sub(price);
            let split = self.split(key, element)?;
            // A query that another thread is working on goes to the back, once.
            if next <= key.len()
                && !split.sum.settles(needed)
                && split.unsolved.iter().any(|term| self.is_busy(term.key))
            {
                queries.push(element);
                continue;
            }
            let rest = self.raise_split(split, needed)?;
            bounds.upper = bounds.upper.min(rest.upper + price);
            least = least.min(rest.lower + price);
            if bounds.settles(target) {
                return Ok(bounds);
            }
        }
        Ok(bounds.tightened(least, T::MAX))
    }

    /// The `candidates` in `part`, the most promising first.
    pub(crate) fn ranked(&self, part: Set<W>, candidates: Set<W>) -> SmallVec<[usize; 64]> {
        let mut ranks: SmallVec<[_; 32]> = candidates.map(|i| (self.rank(part, i), i)).collect();
        ranks.sort_unstable();
        ranks.into_iter().map(|(_, element)| element).collect()
    }

    /// Bounds of the whole sum that settle `target`. Each part is first asked for its share of what
    /// is missing, since small gains come cheaply, and then for all of it.
    pub(crate) fn raise_split(&self, split: Split<W, T>, target: T) -> Result<Bounds<T>, Limit> {
        let Split { mut sum, mut unsolved } = split;
        unsolved.sort_by_key(|term| (self.is_busy(term.key), term.bounds.count));
        for in_shares in [true, false] {
            let mut room = sum.upper - sum.lower;
            for Term { key, weight, bounds } in &mut unsolved {
                if sum.settles(target) {
                    return Ok(sum);
                }
                let (missing, own_room) =
                    (target - sum.lower, (bounds.upper - bounds.lower) * *weight);
                let share = (own_room.into() as f64 / room.into() as f64) * missing.into() as f64;
                let asked = if in_shares {
                    T::clamped((share.ceil() as u128).min(missing.into()))
                } else {
                    missing
                };
                let new = self.raise(*key, bounds.lower + asked.min(own_room).div_ceil(weight))?;
                sum.lower += (new.lower - bounds.lower) * *weight;
                sum.upper -= (bounds.upper - new.upper) * *weight;
                (*bounds, room) = (new, room - own_room);
            }
        }
        Ok(sum)
    }

    /// The total of asking `element` first and then doing the best, unless it is over `ceiling`.
    pub(crate) fn total_within(
        &self,
        part: Set<W>,
        element: usize,
        ceiling: T,
    ) -> Result<Option<T>, Limit> {
        let split = self.split(part, element)?;
        let price = split.sum.count * self.tables.cost(element);
        let rest =
            self.raise_split(split, ceiling.saturating_sub(price).min(T::MAX - T::ONE) + T::ONE)?;
        Ok(Some(rest.lower + price).filter(|&total| total <= ceiling))
    }

    pub(crate) fn optimum(&self, part: Set<W>) -> Result<T, Limit> {
        Ok(self.raise(self.tables.key(part), T::MAX)?.lower)
    }
}
