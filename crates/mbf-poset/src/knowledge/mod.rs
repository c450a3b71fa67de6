//! What answers imply: the known regions, their confirmed borders, and the search for open points.

pub(crate) mod antichain;
mod block;
pub(crate) mod causes;
pub(crate) mod frontier;
pub(crate) mod region;
mod rerun;
pub(crate) mod search;

use self::region::Region;
use crate::{Conflict, Domain, Error, Point, Sides};

/// Answers about an unknown monotone function, and what they imply.
///
/// On a grid of up to 2²⁶ points it turns to bit tables as answers pile up, and a lookup is O(1).
/// Otherwise it keeps the m lowest true and highest false points in an index, where a lookup or an
/// insertion takes O(n · m / 64) for n variables at worst.
///
/// ```
/// use mbf_poset::{Domain, Knowledge};
///
/// let domain = Domain::named(["a", "b"])?;
/// let a = domain.point(["a"])?;
/// let mut knowledge = Knowledge::new(&domain);
/// knowledge.insert(a.clone(), true)?;
/// assert_eq!(knowledge.value(&domain.top()), Some(true));
/// assert!(!knowledge.is_border(&a, true));
/// knowledge.insert(domain.point(["b"])?, false)?;
/// assert!(knowledge.is_border(&a, true));
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Knowledge {
    domain: Domain,
    answers: Vec<(Point, bool)>,
    /// What is known to be false, and what is known to be true.
    pub(crate) regions: Sides<Region>,
}

impl Knowledge {
    /// No answers yet.
    pub fn new(domain: &Domain) -> Self {
        let regions = Sides::from_fn(|value| Region::new(domain, value));
        Self { domain: domain.clone(), answers: Vec::with_capacity(16), regions }
    }

    /// The domain.
    #[inline]
    pub fn domain(&self) -> &Domain {
        &self.domain
    }

    /// The answers that were not implied when they came, oldest first.
    #[inline]
    pub fn answers(&self) -> &[(Point, bool)] {
        &self.answers
    }

    /// The value that the answers give `point`, if any. A point that breaks an "excludes" rule is
    /// true, so that it never looks worth asking.
    #[inline]
    pub fn value(&self, point: &Point) -> Option<bool> {
        [true, false].into_iter().find(|&value| self.implies(point, value))
    }

    /// Whether the answers give `point` this value. It costs half of [`value`](Self::value).
    #[inline]
    pub fn implies(&self, point: &Point, value: bool) -> bool {
        self.domain.bounds(point) && self.regions[value].contains(point)
    }

    /// Records an answer, and says whether it was news.
    ///
    /// # Errors
    /// The point is outside the domain, or an earlier answer implies the opposite. The knowledge
    /// is then unchanged.
    pub fn insert(&mut self, point: Point, value: bool) -> Result<bool, Error> {
        self.domain.check(&point)?;
        if self.regions[!value].contains(&point) {
            let opposed =
                |(other, said): &&(Point, bool)| *said != value && other.implies(*said, &point);
            let other =
                self.answers.iter().rfind(opposed).map_or(&point, |answer| &answer.0).clone();
            let (true_at, false_at) = if value { (point, other) } else { (other, point) };
            return Err(Conflict { true_at, false_at }.into());
        }
        let region = &mut self.regions[value];
        let news = !region.contains(&point);
        if news {
            region.insert(&point);
            self.answers.push((point, value));
        }
        Ok(news)
    }

    /// The lowest points known to be true, or the highest known to be false, in the order of
    /// `Ord`. Once every point is classified, these are the function's borders.
    pub fn frontier(&self, value: bool) -> Vec<Point> {
        self.regions[value].generators()
    }

    /// Whether `point` is a confirmed minimal true point, or a confirmed maximal false point. It
    /// takes a lookup for each cover of the point.
    pub fn is_border(&self, point: &Point, value: bool) -> bool {
        self.implies(point, value) && self.doubt(point, value, 0).is_none()
    }

    /// The first cover from position `start` on that keeps `point` from being confirmed.
    fn doubt(&self, point: &Point, value: bool, start: usize) -> Option<(usize, Point)> {
        let mut covers = self.domain.covers(point, !value).enumerate().skip(start);
        covers.find(|(_, cover)| !self.implies(cover, !value))
    }

    /// Whether the tables show at a glance that every point is classified.
    pub(crate) fn is_counted_complete(&self) -> bool {
        let counts = self.regions[false].count().zip(self.regions[true].count());
        self.domain.layout().zip(counts).is_some_and(|(layout, (a, b))| a + b == layout.points())
    }
}
