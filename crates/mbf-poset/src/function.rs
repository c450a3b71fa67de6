use std::fmt;
use std::sync::{Arc, OnceLock};

use bitvec::slice::BitSlice;
use bitvec::vec::BitVec;
use num_bigint::BigUint;

use crate::dualize::{other_border, other_border_len};
use crate::region::Region;
use crate::{Domain, Error, Knowledge, Point};

/// A monotone Boolean function on a [`Domain`], as a value that clones in O(1).
///
/// It stores the border that it was made from. The other can be exponentially larger, so it is
/// generated lazily whenever it is asked for.
///
/// ```
/// use mbf_poset::{Domain, MonotoneFn};
///
/// let domain = Domain::named(["a", "b", "c"])?;
/// let majority = MonotoneFn::from_fn(&domain, |point| point.weight() >= 2)?;
/// assert!(majority.evaluate(&domain.point(["a", "c"])?));
/// assert_eq!(majority.minimal_true().count(), 3);
/// assert_eq!(majority.dual(), majority);
/// assert_eq!(MonotoneFn::from_maximal_false(&domain, majority.maximal_false())?, majority);
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone)]
pub struct MonotoneFn(Arc<Inner>);

struct Inner {
    domain: Domain,
    /// The side that `region` covers. Its border is always stored.
    value: bool,
    /// The maximal false and the minimal true points, each in the order of `Ord`.
    borders: [Option<Vec<Point>>; 2],
    region: OnceLock<Region>,
}

impl MonotoneFn {
    /// The most points that a truth table may have.
    pub const MAX_TABLE: usize = 1 << 26;

    /// The function that is true exactly at and above these points, which need not be minimal.
    ///
    /// # Errors
    /// A point is outside the domain.
    pub fn from_minimal_true(
        domain: &Domain,
        points: impl IntoIterator<Item = Point>,
    ) -> Result<Self, Error> {
        Self::from_border(domain, points, true)
    }

    /// The function that is false exactly at and below these points, which need not be maximal.
    ///
    /// # Errors
    /// A point is outside the domain.
    pub fn from_maximal_false(
        domain: &Domain,
        points: impl IntoIterator<Item = Point>,
    ) -> Result<Self, Error> {
        Self::from_border(domain, points, false)
    }

    fn from_border(
        domain: &Domain,
        points: impl IntoIterator<Item = Point>,
        value: bool,
    ) -> Result<Self, Error> {
        let mut region = Region::new(domain, value);
        for point in points {
            domain.check(&point)?;
            if !region.contains(&point) {
                region.insert(&point);
            }
        }
        let mut borders = [None, None];
        borders[usize::from(value)] = Some(region.generators());
        Ok(Self(Arc::new(Inner { domain: domain.clone(), value, borders, region: region.into() })))
    }

    /// The function that `rule` computes. It is called on each of [`Domain::points`] in turn.
    ///
    /// # Errors
    /// `rule` is not monotone, or there are more than [`MAX_TABLE`](Self::MAX_TABLE) points.
    pub fn from_fn(domain: &Domain, mut rule: impl FnMut(&Point) -> bool) -> Result<Self, Error> {
        table_len(domain)?;
        let mut knowledge = Knowledge::new(domain);
        for point in domain.points() {
            let value = rule(&point);
            knowledge.insert(point, value)?;
        }
        Ok(Self::from_knowledge(&knowledge))
    }

    /// The function with this [`truth_table`](Self::truth_table).
    ///
    /// # Errors
    /// The table has the wrong length or is not monotone.
    pub fn from_truth_table(domain: &Domain, table: &BitSlice<u64>) -> Result<Self, Error> {
        let expected = table_len(domain)?;
        if table.len() != expected {
            return Err(Error::WrongLength { expected, found: table.len() });
        }
        let mut values = table.iter().by_vals();
        Self::from_fn(domain, |_| values.next() == Some(true))
    }

    /// The function with both frontiers of `knowledge` as its borders. The caller vouches that no
    /// point is unclassified; otherwise the two borders describe different functions.
    pub fn from_knowledge(knowledge: &Knowledge) -> Self {
        Self(Arc::new(Inner {
            domain: knowledge.domain().clone(),
            value: true,
            borders: [false, true].map(|value| Some(knowledge.frontier(value))),
            region: knowledge.regions[1].clone().into(),
        }))
    }

    /// The domain.
    pub fn domain(&self) -> &Domain {
        &self.0.domain
    }

    /// The value at `point`, at the cost of a lookup in [`Knowledge`]. A point with other variables
    /// or levels than the domain's is false.
    #[inline]
    pub fn evaluate(&self, point: &Point) -> bool {
        self.domain().bounds(point) && self.region().contains(point) == self.0.value
    }

    fn region(&self) -> &Region {
        self.0.region.get_or_init(|| {
            let mut region = Region::new(self.domain(), self.0.value);
            self.border(self.0.value).for_each(|point| region.insert(&point));
            region
        })
    }

    /// The lowest true points: the causes.
    pub fn minimal_true(&self) -> impl Iterator<Item = Point> + '_ {
        self.border(true)
    }

    /// The highest false points.
    pub fn maximal_false(&self) -> impl Iterator<Item = Point> + '_ {
        self.border(false)
    }

    /// The minimal true (`value`) or the maximal false points.
    pub fn border(&self, value: bool) -> impl Iterator<Item = Point> + '_ {
        let (stored, given) = (self.stored(value), self.stored(!value).unwrap_or_default());
        let computed = stored.is_none().then(|| other_border(self.domain(), given, !value));
        stored.unwrap_or_default().iter().cloned().chain(computed.into_iter().flatten())
    }

    /// The number of points of a [`border`](Self::border). Where the function has repeated or
    /// independent parts, this takes far less time than listing them. It uses every core.
    ///
    /// ```
    /// # use mbf_poset::{Domain, MonotoneFn, Point};
    /// let pairs = (0..100).map(|i| Point::from_ones(200, [i, i + 100]));
    /// let function = MonotoneFn::from_minimal_true(&Domain::cube(200)?, pairs)?;
    /// assert_eq!(function.border_len(false), (1u128 << 100).into());
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn border_len(&self, value: bool) -> BigUint {
        let given = self.stored(!value).unwrap_or_default();
        let count = || other_border_len(self.domain(), given, !value);
        self.stored(value).map_or_else(count, |border| border.len().into())
    }

    pub(crate) fn stored(&self, value: bool) -> Option<&[Point]> {
        self.0.borders[usize::from(value)].as_deref()
    }

    /// The function on [`Domain::dual`] that is true at the mirror of each false point. On a cube
    /// that is `not f(not x)`. It takes a sort of the stored borders.
    #[must_use]
    pub fn dual(&self) -> Self {
        let mirrored = |value| {
            let mirrors = self.stored(value)?.iter().map(|point| self.domain().mirror(point));
            let mut points: Vec<_> = mirrors.collect();
            points.sort_unstable();
            Some(points)
        };
        Self(Arc::new(Inner {
            domain: self.domain().dual(),
            value: !self.0.value,
            borders: [mirrored(true), mirrored(false)],
            region: OnceLock::new(),
        }))
    }

    /// The value at each of [`Domain::points`]. On a cube, variable `i` is bit `i` of the index.
    ///
    /// # Errors
    /// There are more than [`MAX_TABLE`](Self::MAX_TABLE) points.
    pub fn truth_table(&self) -> Result<BitVec<u64>, Error> {
        table_len(self.domain())?;
        Ok(self.domain().points().map(|point| self.evaluate(&point)).collect())
    }
}

fn table_len(domain: &Domain) -> Result<usize, Error> {
    let limit = MonotoneFn::MAX_TABLE;
    domain.size_up_to(limit).ok_or(Error::TooLarge { what: "points for a truth table", limit })
}

impl PartialEq for MonotoneFn {
    fn eq(&self, other: &Self) -> bool {
        let ours = self.stored(self.0.value).unwrap_or_default();
        self.domain() == other.domain() && {
            // One point too many is enough to differ, however long their border is.
            let mut theirs: Vec<_> = other.border(self.0.value).take(ours.len() + 1).collect();
            theirs.sort_unstable();
            ours == theirs
        }
    }
}

impl Eq for MonotoneFn {}

impl fmt::Debug for MonotoneFn {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "MonotoneFn({self})")
    }
}

/// The DNF, or the CNF if only the false border is stored.
impl fmt::Display for MonotoneFn {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&if self.stored(true).is_some() { self.dnf() } else { self.cnf() })
    }
}
