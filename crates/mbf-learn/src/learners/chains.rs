//! Hansel's and Sokolov's learners: a binary search of each chain of a partition.

use std::cmp::Reverse;
use std::iter::Peekable;
use std::ops::Range;

use mbf_poset::{Domain, Knowledge, Point, SymmetricChain};

use super::listed::Listed;
use crate::error::too_large;
use crate::{Context, Error, Learner, Strategy};

/// Bisects the chains of a partition into the fewest chains, one length after another.
///
/// Cubes and grids of up to [`MAX_POINTS`](Self::MAX_POINTS) use their
/// [symmetric chains](Domain::symmetric_chains), at O(variables) time a chain and with no table of
/// their own. Other domains use [`Poset::chains`](mbf_poset::Poset::chains), within its limit. A
/// chain of k points takes at most ⌈log₂(k + 1)⌉ queries.
///
/// ```
/// use mbf_learn::learners::{Chains, Midpoint};
/// use mbf_learn::{Domain, Session, from_fn};
///
/// let hansel = Chains::hansel().midpoint(Midpoint::Central);
/// let mut session = Session::builder(&Domain::cube(5)?).learner(hansel).start()?;
/// session.run(from_fn(|x| x.weight() >= 3))?;
/// assert_eq!(session.counts().queries, 20);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chains {
    longest_first: bool,
    midpoint: Midpoint,
}

/// Which point [`Chains`] asks when the unclassified part of a chain has two in its middle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Midpoint {
    /// The lower.
    #[default]
    Lower,
    /// The upper.
    Upper,
    /// The one nearer the middle of the chain, or else the lower.
    Central,
    /// Bisect the whole chain instead, at lower midpoints, and pass over implied answers.
    Whole,
}

impl Chains {
    /// The most points that a cube or grid may have.
    pub const MAX_POINTS: usize = 1 << 26;

    /// Shortest chains first (Hansel, 1966). On a cube of n variables it takes at most
    /// C(n, ⌊n/2⌋) + C(n, ⌊n/2⌋ + 1) queries, the best worst case there is. To keep that bound it
    /// lets all questions of one length be answered before it starts on the next.
    pub fn hansel() -> Self {
        Self { longest_first: false, midpoint: Midpoint::Lower }
    }

    /// Longest chains first (Sokolov, 1982), which is quicker on simple functions only.
    pub fn sokolov() -> Self {
        Self { longest_first: true, midpoint: Midpoint::Lower }
    }

    /// Sets where a chain is cut.
    #[must_use]
    pub fn midpoint(self, midpoint: Midpoint) -> Self {
        Self { midpoint, ..self }
    }

    fn bisect(self, chains: impl Iterator<Item: Chain> + Send + 'static) -> Box<dyn Learner> {
        Box::new(Bisection { settings: self, chains: chains.peekable(), begun: Vec::new() })
    }
}

impl Strategy for Chains {
    fn start(&self, domain: &Domain) -> Result<Box<dyn Learner>, Error> {
        let learner = if self.longest_first { "sokolov" } else { "hansel" };
        if let Some(chains) = domain.symmetric_chains(self.longest_first) {
            let limit = Self::MAX_POINTS;
            domain.size_up_to(limit).ok_or(too_large(learner, "points", limit))?;
            return Ok(self.bisect(chains));
        }
        let listing = Listed::new(domain, learner)?;
        let mut chains = listing.poset.chains();
        if self.longest_first {
            chains.sort_by_key(|chain| Reverse(chain.len()));
        } else {
            chains.sort_by_key(Vec::len);
        }
        let points =
            move |chain: Vec<_>| Vec::from_iter(chain.iter().map(|&i| listing.points.point(i)));
        Ok(self.bisect(chains.into_iter().map(points)))
    }
}

/// Points in rising order.
trait Chain: Send {
    fn len(&self) -> usize;
    fn at(&self, position: usize) -> Point;
}

impl Chain for SymmetricChain {
    fn len(&self) -> usize {
        self.steps() as usize + 1
    }

    #[inline]
    fn at(&self, position: usize) -> Point {
        self.point(position as u64)
    }
}

impl Chain for Vec<Point> {
    fn len(&self) -> usize {
        self.len()
    }

    fn at(&self, position: usize) -> Point {
        self[position].clone()
    }
}

struct Bisection<I: Iterator> {
    settings: Chains,
    chains: Peekable<I>,
    /// Each has at most one question in flight.
    begun: Vec<Cut<I::Item>>,
}

impl<I: Iterator<Item: Chain> + Send> Learner for Bisection<I> {
    fn propose(&mut self, context: &mut Context<'_>) -> Option<Point> {
        let Chains { longest_first, midpoint } = self.settings;
        let mut slot = 0;
        for passed in 1usize.. {
            if slot == self.begun.len() {
                let held = self.begun.first().filter(|_| !longest_first).map(|cut| cut.chain.len());
                let chain = self.chains.next_if(|next| held.is_none_or(|len| next.len() == len))?;
                self.begun.push(Cut { open: 0..chain.len(), chain, asked: None });
            }
            let cut = &mut self.begun[slot];
            if cut.is_waiting(context) {
                slot += 1;
            } else if let Some(point) = cut.next(context, midpoint) {
                return Some(point);
            } else {
                self.begun.swap_remove(slot);
            }
            if passed.is_multiple_of(1 << 16) && context.interrupted() {
                break;
            }
        }
        None
    }
}

/// The search for the place where one chain turns true.
struct Cut<C> {
    chain: C,
    /// The chain is false before these positions and true after them.
    open: Range<usize>,
    asked: Option<(usize, Point)>,
}

impl<C: Chain> Cut<C> {
    /// Takes in the answer to the last question, unless it is still to come.
    fn is_waiting(&mut self, context: &Context<'_>) -> bool {
        let Some((position, point)) = &self.asked else { return false };
        match context.knowledge().value(point) {
            Some(true) => self.open.end = *position,
            Some(false) => self.open.start = position + 1,
            None => return context.in_flight().contains(point),
        }
        false
    }

    /// The next question, unless no unclassified point of the chain can be asked.
    fn next(&mut self, context: &Context<'_>, midpoint: Midpoint) -> Option<Point> {
        self.narrow(context.knowledge());
        let Range { start, end } = self.open;
        if start == end {
            return None;
        }
        let (lower, upper) = ((start + end - 1) / 2, (start + end) / 2);
        let middle = match midpoint {
            Midpoint::Lower => lower,
            Midpoint::Upper => upper,
            Midpoint::Central if start + end < self.chain.len() => upper,
            Midpoint::Central => lower,
            Midpoint::Whole => self.whole_midpoint(),
        };
        // The middle, or else the nearest position that can be asked.
        for tries in 0..2 * (end - start) {
            let position = if tries % 2 == 0 {
                middle.wrapping_sub(tries / 2)
            } else {
                middle + tries.div_ceil(2)
            };
            if self.open.contains(&position)
                && let point = self.chain.at(position)
                && !context.is_untestable(&point)
                && !context.in_flight().contains(&point)
            {
                self.asked = Some((position, point.clone()));
                return Some(point);
            }
        }
        None
    }

    /// Leaves only the unclassified positions open.
    fn narrow(&mut self, knowledge: &Knowledge) {
        let implies = |position, value| knowledge.implies(&self.chain.at(position), value);
        self.open.start = partition_point(self.open.clone(), |i| implies(i, false));
        self.open.end = partition_point(self.open.clone(), |i| !implies(i, true));
    }

    /// The first open position that a binary search of the whole chain comes to.
    fn whole_midpoint(&self) -> usize {
        let mut range = 0..self.chain.len();
        loop {
            match (range.start + range.end - 1) / 2 {
                middle if middle < self.open.start => range.start = middle + 1,
                middle if middle >= self.open.end => range.end = middle,
                middle => return middle,
            }
        }
    }
}

/// The first position that fails a test which all before it pass.
#[inline]
pub(crate) fn partition_point(mut range: Range<usize>, passes: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if passes(middle) { middle + 1..range.end } else { range.start..middle };
    }
    range.start
}
