//! The search at the narrowest width that a problem fits, behind one interface.

use mbf_poset::{Poset, Set};

use crate::cube::Cube;
use crate::rule::Choice;
use crate::subsets::Subsets;
use crate::tables::{Bounds, MAX_LEN, Tables, headroom};
use crate::team::{Control, Worker};
use crate::total::Total;
use crate::{Limit, Rule};

/// The search gives way to a table of all subsets once it has met one in so many, which takes a fifth
/// of the table's time.
const SUBSETS_PER_STATE: usize = 512;

/// What is known of a connected part of the whole poset.
pub(crate) enum Status {
    Unknown,
    Counted(u128),
    Bounded(Bounds<u128>),
}

/// Sets are words of bits. Bits past the last element are ignored.
pub(crate) trait Engine: Send + Sync {
    fn solve(&self, control: &mut Control<'_>) -> Result<(), Limit>;
    fn part_counts(&self, control: &mut Control<'_>) -> Result<Vec<u128>, Limit>;
    fn status(&self) -> Vec<Status>;
    fn states(&self) -> usize;
    fn is_symmetric_cube(&self) -> bool;
    fn set_memory(&mut self, bytes: usize);
    fn optimal_queries(&self, control: &mut Control<'_>) -> Result<Vec<usize>, Limit>;
    fn choose(
        &self,
        rule: Rule,
        open: &[u64],
        allowed: &[u64],
        control: &mut Control<'_>,
    ) -> Result<Option<usize>, Limit>;
}

/// `log_count` bounds the binary logarithm of the number of functions from above.
pub(crate) fn engine(
    poset: Poset,
    costs: Vec<u64>,
    cube: Option<Cube>,
    log_count: f64,
) -> Option<Box<dyn Engine>> {
    const WORDS: usize = MAX_LEN / 64;
    let narrow = log_count + (headroom(&costs) as f64).log2() < 63.0;
    Some(match poset.len() {
        ..=64 if narrow => Box::new(Tables::<1, u64>::new(poset, costs, cube)),
        len if len <= 128 => Box::new(Tables::<2, u128>::new(poset, costs, cube)),
        ..=MAX_LEN => Box::new(Tables::<WORDS, u128>::new(poset, costs, cube)),
        _ => return None,
    })
}

impl<const W: usize, T: Total> Tables<W, T> {
    /// Takes the bytes for a table of the subsets of `part`, if the time has come and there is room.
    fn reserve_table(&self, part: Set<W>) -> Option<usize> {
        let is_open =
            |bounds: &Bounds<T>| bounds.lower < bounds.upper && self.subsets.get().is_none();
        let functions = self.known(part, false).filter(is_open)?.count;
        let bytes = Subsets::size(&self.costs, part, functions.into())?;
        let is_due = self.states() >= (1 << part.len()) / SUBSETS_PER_STATE;
        (is_due && self.allowance.take(bytes).is_ok()).then_some(bytes)
    }
}

impl<const W: usize, T: Total> Engine for Tables<W, T> {
    fn solve(&self, control: &mut Control<'_>) -> Result<(), Limit> {
        let all = self.order.all();
        let job = |worker: &Worker<'_, W, T>| worker.solve(all);
        let (part, mut table) = (self.order.parts(all).max_by_key(|part| part.len()), None);
        let keep_going = &mut |share| {
            table = part.and_then(|part| self.reserve_table(part));
            table.is_none() && (control.keep_going)(share)
        };
        let result = self.run(all, &mut Control { threads: control.threads, keep_going }, job);
        let Some((part, bytes)) = part.zip(table) else { return result };
        let subsets = Subsets::new(&self.order, &self.costs, part, &mut *control.keep_going);
        _ = self.subsets.set(subsets.inspect_err(|_| self.allowance.give_back(bytes))?);
        self.run(all, control, job)
    }

    fn part_counts(&self, control: &mut Control<'_>) -> Result<Vec<u128>, Limit> {
        let count = |part| self.run(part, control, |worker| worker.count(part)).map(T::into);
        self.order.parts(self.order.all()).map(count).collect()
    }

    fn status(&self) -> Vec<Status> {
        let known = |key| {
            let both = [false, true].into_iter().filter_map(|rough| self.known(key, rough));
            both.reduce(|a, b| a.tightened(b.lower, b.upper))
        };
        let status = |part| match known(self.key(part)) {
            Some(Bounds { count, lower, upper }) => Status::Bounded(Bounds {
                count: count.into(),
                lower: lower.into(),
                upper: upper.into(),
            }),
            None => match self.counts.get(&self.count_key(self.key(part))) {
                Some(count) => Status::Counted(count.into()),
                None => Status::Unknown,
            },
        };
        self.order.parts(self.order.all()).map(status).collect()
    }

    fn states(&self) -> usize {
        self.bounds.len() + self.rough_bounds.len()
    }

    fn is_symmetric_cube(&self) -> bool {
        self.symmetric[0]
    }

    fn set_memory(&mut self, bytes: usize) {
        self.allowance.set_limit(bytes);
    }

    fn optimal_queries(&self, control: &mut Control<'_>) -> Result<Vec<usize>, Limit> {
        let all = self.order.all();
        Ok(self.run(all, control, |worker| worker.optimal_queries(all))?.collect())
    }

    fn choose(
        &self,
        rule: Rule,
        open: &[u64],
        allowed: &[u64],
        control: &mut Control<'_>,
    ) -> Result<Option<usize>, Limit> {
        let mut best: Option<Choice> = None;
        for part in self.order.parts(self.order.all() & Set::from_words(open)) {
            let allowed = part & Set::from_words(allowed);
            if allowed.is_empty() {
                continue;
            }
            let mut compute = || self.run(part, control, |w| w.choose(rule, part, allowed));
            let choice = match self.choices.get(&(rule, part)) {
                Some(choice) if allowed.has(choice.element) => choice,
                _ if allowed != part => compute()?,
                _ => {
                    let choice = compute()?;
                    self.choices.insert((rule, part), choice, &self.allowance).unwrap_or(choice)
                }
            };
            if best.is_none_or(|best| (choice.merit, best.element) > (best.merit, choice.element)) {
                best = Some(choice);
            }
        }
        Ok(best.map(|choice| choice.element))
    }
}
