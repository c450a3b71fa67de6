//! The public face of the search.

use std::fmt;
use std::num::NonZero;
use std::thread;

use mbf_poset::{Domain, Poset, Set};

use crate::costs::Costs;
use crate::cube::Cube;
use crate::engine::{Engine, engine};
use crate::team::Control;
use crate::{Error, Limit, Rule, Solution, tables};

/// Finds the least mean cost of identifying a monotone function on a poset, all functions being
/// equally likely, and the queries that achieve it.
///
/// The time is exponential at worst: milliseconds for a cube of five variables, and seconds for
/// six. A solver keeps what it has proven, so later calls are lookups, a stopped search resumes,
/// and threads can share it. Proven results do not depend on the number or timing of threads.
///
/// ```
/// use mbf_optimal::Solver;
/// use mbf_poset::Domain;
///
/// let solver = Solver::new(&Domain::cube(4)?.to_poset()?);
/// let solution = solver.solve();
/// assert!(solution.proven);
/// assert_eq!((solution.total.unwrap(), solution.functions.unwrap()), ("1286".into(), 168u8.into()));
/// assert_eq!(solver.optimal_queries(|| true)?, [3, 5, 6, 9, 10, 12]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Solver {
    pub(crate) poset: Poset,
    costs: Costs,
    /// The bounds that need no search.
    bracket: Solution,
    /// None past [`MAX_LEN`](Self::MAX_LEN).
    engine: Option<Box<dyn Engine>>,
    /// For a cube whose elements are in another order, the element at each point.
    renumbering: Option<Vec<usize>>,
    threads: usize,
}

impl Solver {
    /// The most elements that are searched. A larger poset gets bounds from its chains.
    pub const MAX_LEN: usize = tables::MAX_LEN;
    /// The default [`memory_limit`](Self::memory_limit): 2 GiB.
    pub const DEFAULT_MEMORY: usize = tables::DEFAULT_MEMORY;

    /// A solver for which every query costs one. It takes the time of [`Poset::chains`].
    pub fn new(poset: &Poset) -> Self {
        Self::build(poset, Costs::equal(poset.len()))
    }

    /// A solver with a cost for each element. Costs count as the decimals that they print as, to
    /// 19 digits of the largest, so 0.1 + 0.2 ties with 0.3.
    ///
    /// ```
    /// let chain = mbf_poset::Poset::new(["a", "b", "c"], [(0, 1), (1, 2)])?;
    /// let solver = mbf_optimal::Solver::with_costs(&chain, &[0.5, 9.0, 1.0])?;
    /// assert_eq!(solver.solve().total.unwrap(), "23");
    /// assert_eq!(solver.optimal_queries(|| true)?, [0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// A cost is negative or not finite, or there is not one for each element.
    pub fn with_costs(poset: &Poset, costs: &[f64]) -> Result<Self, Error> {
        Ok(Self::build(poset, Costs::new(poset, costs)?))
    }

    fn build(poset: &Poset, costs: Costs) -> Self {
        let (poset, chains) = (poset.clone(), poset.chains());
        let log_count = chains.iter().map(|chain| (chain.len() as f64 + 1.0).log2()).sum();
        let elements = Cube::recognise(&poset);
        let variables = elements.as_ref().map(|elements| elements.len().ilog2() as usize);
        let cube = variables.map(Cube::new);
        let mut bracket = Solution::from_chains(&chains, &costs);
        if let Some(Ok(hansel)) = variables.map(Solution::cube_bracket) {
            let dearest = costs.units.iter().copied().max().unwrap_or(0);
            bracket.upper = bracket.upper.min(costs.value(hansel.upper * dearest as f64));
        }
        let renumbering = elements.filter(|elements| !elements.is_sorted());
        let engine = match &renumbering {
            None => engine(poset.clone(), costs.units.clone(), cube, log_count),
            Some(elements) => {
                let sorted =
                    Domain::cube(elements.len().ilog2() as usize).and_then(|d| d.to_poset());
                let units = elements.iter().map(|&element| costs.units[element]).collect();
                sorted.ok().and_then(|sorted| engine(sorted, units, cube, log_count))
            }
        };
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(8);
        Self { poset, costs, bracket, engine, renumbering, threads }
    }

    /// Lets the search take this many bytes. When its tables are full, it stops.
    #[must_use]
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.engine.iter_mut().for_each(|engine| engine.set_memory(bytes));
        self
    }

    /// Searches on this many threads. The default is one for each core, up to eight.
    #[must_use]
    pub fn threads(mut self, threads: NonZero<usize>) -> Self {
        self.threads = threads.get();
        self
    }

    /// Searches until the optimum is proven or the memory is full.
    pub fn solve(&self) -> Solution {
        self.solve_while(|_| true)
    }

    /// Searches for about this long at most.
    ///
    /// ```
    /// # use std::time::Duration;
    /// let solver = mbf_optimal::Solver::new(&mbf_poset::Domain::cube(7)?.to_poset()?);
    /// let bracket = solver.solve_for(Duration::from_millis(10));
    /// assert!(!bracket.proven && bracket.lower < 42.0 && bracket.upper > 42.0);
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))] // It has no clock.
    pub fn solve_for(&self, time: std::time::Duration) -> Solution {
        let start = std::time::Instant::now();
        self.solve_while(|_| start.elapsed() < time)
    }

    /// Searches while `keep_going` returns true. It is shown the bounds so far, on the calling
    /// thread, about every 20 ms.
    pub fn solve_while(&self, mut keep_going: impl FnMut(&Solution) -> bool) -> Solution {
        let mut first_gap = None;
        let keep_going = |share: f64| {
            let so_far = self.solution();
            let gap = so_far.total.is_some().then_some(so_far.upper - so_far.lower);
            let left = |gap: f64| if gap > 0.0 { gap / *first_gap.get_or_insert(gap) } else { 0.0 };
            let closed = 1.0 - gap.map_or(1.0, left);
            keep_going(&Solution { progress: closed + (1.0 - closed) * share, ..so_far })
        };
        let stopped = self.watched(keep_going, |engine, control| engine.solve(control));
        let solution = self.solution();
        Solution { limit: stopped.err().filter(|_| !solution.proven), ..solution }
    }

    fn solution(&self) -> Solution {
        let bracket = self.bracket.clone();
        let Some(engine) = &self.engine else { return bracket };
        Solution { states: engine.states(), ..bracket.refined(&engine.status(), &self.costs) }
    }

    /// The number of functions on each connected part. Counting is far quicker than solving, and
    /// the largest count is a rough guide to how long solving takes.
    ///
    /// # Errors
    /// The limit that was reached.
    pub fn part_counts(&self, keep_going: impl FnMut() -> bool) -> Result<Vec<u128>, Limit> {
        self.search(keep_going, |engine, control| engine.part_counts(control))
    }

    /// Whether the poset is a cube of two to seven variables whose costs depend only on the layer.
    /// Its symmetry makes it far quicker to solve than its count suggests.
    pub fn is_symmetric_cube(&self) -> bool {
        self.engine.as_ref().is_some_and(|engine| engine.is_symmetric_cube())
    }

    /// Every element that some optimal policy asks first, in order. It searches as far as that
    /// takes, while `keep_going` returns true.
    ///
    /// # Errors
    /// The limit that was reached.
    pub fn optimal_queries(&self, keep_going: impl FnMut() -> bool) -> Result<Vec<usize>, Limit> {
        let mut queries = self.search(keep_going, |e, control| e.optimal_queries(control))?;
        queries.iter_mut().for_each(|query| *query = self.element(*query));
        queries.sort_unstable();
        Ok(queries)
    }

    /// The element that `rule` asks next, if the `open` ones are unclassified and only the
    /// `allowed` ones can be asked now; `None` if no element is both. Both sets are bits, as in
    /// [`Poset::cone`].
    ///
    /// It searches as far as that takes, while `keep_going` returns true. Asked again, it takes a
    /// lookup for each connected part.
    ///
    /// ```
    /// use mbf_optimal::{Rule, Solver};
    ///
    /// let solver = Solver::new(&mbf_poset::Poset::new(["a", "b", "c"], [(0, 1), (1, 2)])?);
    /// assert_eq!(solver.choose(Rule::Optimal, &[0b111], &[0b111], || true)?, Some(1));
    /// assert_eq!(solver.choose(Rule::Halving, &[0b111], &[0b101], || true)?, Some(0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The limit that was reached.
    pub fn choose(
        &self,
        rule: Rule,
        open: &[u64],
        allowed: &[u64],
        keep_going: impl FnMut() -> bool,
    ) -> Result<Option<usize>, Limit> {
        let choice = self.search(keep_going, |engine, control| match &self.renumbering {
            None => engine.choose(rule, open, allowed, control),
            Some(elements) => {
                let [open, allowed] = [open, allowed].map(|set| renumber(set, elements));
                engine.choose(rule, &open, &allowed, control)
            }
        })?;
        Ok(choice.map(|point| self.element(point)))
    }

    fn search<R>(
        &self,
        mut keep_going: impl FnMut() -> bool,
        job: impl FnOnce(&dyn Engine, &mut Control<'_>) -> Result<R, Limit>,
    ) -> Result<R, Limit> {
        self.watched(|_| keep_going(), job)
    }

    fn watched<R>(
        &self,
        mut keep_going: impl FnMut(f64) -> bool,
        job: impl FnOnce(&dyn Engine, &mut Control<'_>) -> Result<R, Limit>,
    ) -> Result<R, Limit> {
        let engine = self.engine.as_deref().ok_or(Limit::Size)?;
        job(engine, &mut Control { threads: self.threads, keep_going: &mut keep_going })
    }

    fn element(&self, point: usize) -> usize {
        self.renumbering.as_ref().map_or(point, |elements| elements[point])
    }
}

fn renumber(set: &[u64], elements: &[usize]) -> [u64; 2] {
    let is_in = |&point: &usize| Set::<2>::from_words(set).has(elements[point]);
    Set::from_iter((0..elements.len()).filter(is_in)).0
}

impl fmt::Debug for Solver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Solver")
            .field("solution", &self.solution())
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}
