use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use bitvec::slice::BitSlice;
use bitvec::vec::BitVec;
use num_bigint::BigUint;

use crate::dualize::{other_border, other_border_len};
use crate::knowledge::frontier::outermost;
use crate::knowledge::region::Region;
use crate::{Domain, Error, Formula, Knowledge, Point, TooLarge, Word};

/// The points in a batch of a border that is at hand.
const BATCH_LEN: usize = 256;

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
    /// The side that `border` and `region` describe. One of the two is set from the start.
    value: bool,
    /// Borders are in the order of `Ord`.
    border: OnceLock<Vec<Point>>,
    region: OnceLock<Region>,
    other_border: Option<Vec<Point>>,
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
        let points = points.into_iter().map(|point| domain.check(&point).map(|()| point));
        if domain.layout().is_none() && !domain.has_elements() {
            let border = outermost(domain, points.collect::<Result<_, _>>()?, value).into();
            let (domain, region) = (domain.clone(), OnceLock::new());
            return Ok(Self(Arc::new(Inner { domain, value, border, region, other_border: None })));
        }
        let mut region = Region::new(domain, value);
        for point in points {
            region.add(&point?);
        }
        Ok(Self::from_region(domain, value, region, None))
    }

    fn from_region(
        domain: &Domain,
        value: bool,
        region: Region,
        other_border: Option<Vec<Point>>,
    ) -> Self {
        let (domain, region) = (domain.clone(), region.into());
        Self(Arc::new(Inner { domain, value, border: OnceLock::new(), region, other_border }))
    }

    /// The function that `rule` computes. It is called on each of [`Domain::points`] in turn.
    ///
    /// # Errors
    /// `rule` is not monotone, or there are more than [`MAX_TABLE`](Self::MAX_TABLE) points.
    pub fn from_fn(domain: &Domain, mut rule: impl FnMut(&Point) -> bool) -> Result<Self, Error> {
        table_len(domain)?;
        Self::from_truth_table(domain, &domain.points().map(|p| rule(&p)).collect::<BitVec<Word>>())
    }

    /// The function with this [`truth_table`](Self::truth_table). On a grid it checks up to 64
    /// points at a time, and finds the borders only when they are asked for.
    ///
    /// # Errors
    /// The table has the wrong length or is not monotone.
    pub fn from_truth_table(domain: &Domain, table: &BitSlice<Word>) -> Result<Self, Error> {
        let expected = table_len(domain)?;
        if table.len() != expected {
            return Err(Error::WrongLength { expected, found: table.len() });
        }
        if let Some(region) = Region::from_bits(domain, table) {
            return Ok(Self::from_region(domain, true, region, None));
        }
        let mut knowledge = Knowledge::new(domain);
        for (point, value) in domain.points().zip(table.iter().by_vals()) {
            knowledge.insert(point, value)?;
        }
        Ok(Self::from_knowledge(&knowledge))
    }

    /// The function with both frontiers of `knowledge` as its borders. The caller vouches that no
    /// point is unclassified; otherwise the two borders describe different functions.
    pub fn from_knowledge(knowledge: &Knowledge) -> Self {
        let (trues, falses) = (knowledge.regions[true].clone(), knowledge.frontier(false));
        Self::from_region(knowledge.domain(), true, trues, Some(falses))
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
            self.own_border().iter().for_each(|point| region.insert(point));
            region
        })
    }

    fn own_border(&self) -> &[Point] {
        self.0.border.get_or_init(|| self.region().generators())
    }

    /// The border that is not stored, if the region has it at hand.
    fn tabled_border(&self) -> Option<Vec<Point>> {
        let is_small = self.domain().layout().is_some() || self.domain().has_elements();
        is_small.then(|| self.region().other_generators())?
    }

    /// The lowest true points: the causes.
    pub fn minimal_true(&self) -> impl Iterator<Item = Point> + '_ {
        self.border(true)
    }

    /// The highest false points.
    pub fn maximal_false(&self) -> impl Iterator<Item = Point> + '_ {
        self.border(false)
    }

    /// The minimal true (`value`) or the maximal false points. A border that is not stored comes
    /// lazily, in an order that is arbitrary but the same on every run.
    pub fn border(&self, value: bool) -> impl Iterator<Item = Point> + '_ {
        self.border_up_to(value, usize::MAX)
    }

    /// The points of a [`border`](Self::border) with at most `max_size` [conditions](Domain::conditions):
    /// for switches, the causes with so many on, or the maximal false points with so many off.
    ///
    /// It does not go through the larger ones. If the stored points have up to c conditions, it
    /// looks at c to the power `max_size` points at most, and usually at far fewer.
    ///
    /// ```
    /// # use mbf_poset::{Domain, MonotoneFn, Point};
    /// // Besides the point without x200, there are 2¹⁰⁰ maximal false points.
    /// let triples = (0..100).map(|i| Point::from_ones(201, [i, i + 100, 200]));
    /// let function = MonotoneFn::from_minimal_true(&Domain::cube(201)?, triples)?;
    /// assert!(function.border_up_to(false, 99).eq([Point::from_ones(201, 0..200)]));
    /// assert_eq!(function.border_len_up_to(false, 99), 1u32.into());
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn border_up_to(&self, value: bool, max_size: usize) -> impl Iterator<Item = Point> + '_ {
        self.batches(value, max_size, false, |batch: &mut Vec<_>, point| batch.push(point.clone()))
            .flatten()
    }

    /// The points of [`border_up_to`](Self::border_up_to) in the same order, found on every core.
    /// Each batch starts as `T::default()`, and the thread that finds a point adds it with `gather`.
    ///
    /// Batches may be empty, and come about once a millisecond. They are the same on any number of
    /// cores, and only a few dozen are made ahead of the reader.
    ///
    /// ```
    /// # use mbf_poset::{Domain, MonotoneFn, Point};
    /// let pairs = (0..16).map(|i| Point::from_ones(32, [i, i + 16]));
    /// let function = MonotoneFn::from_minimal_true(&Domain::cube(32)?, pairs)?;
    /// let with_x0 = |count: &mut usize, point: &Point| *count += usize::from(point[0]);
    /// assert_eq!(function.border_batches(false, usize::MAX, with_x0).sum::<usize>(), 1 << 15);
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn border_batches<T: Default + Send + 'static>(
        &self,
        value: bool,
        max_size: usize,
        gather: impl Fn(&mut T, &Point) + Send + Sync + 'static,
    ) -> impl Iterator<Item = T> {
        self.batches(value, max_size, true, gather)
    }

    fn batches<T: Default + Send + 'static>(
        &self,
        value: bool,
        max_size: usize,
        is_parallel: bool,
        gather: impl Fn(&mut T, &Point) + Send + Sync + 'static,
    ) -> Box<dyn Iterator<Item = T> + Send + '_> {
        let (domain, stored) = (self.domain().clone(), self.stored(value).map(Cow::from));
        let at_hand = stored.or_else(|| self.tabled_border().map(Cow::from));
        let takes_all =
            max_size >= domain.variables().len() || at_hand.is_none() && domain.is_grid();
        let gather = move |batch: &mut T, point: &Point| {
            if takes_all || domain.conditions(point, value).len() <= max_size {
                gather(batch, point);
            }
        };
        let Some(points) = at_hand else {
            let (domain, border) = (self.domain(), self.own_border());
            return Box::new(other_border(domain, border, !value, max_size, is_parallel, gather));
        };
        let starts = (0..points.len()).step_by(BATCH_LEN);
        Box::new(starts.map(move |start| {
            let mut batch = T::default();
            points[start..].iter().take(BATCH_LEN).for_each(|point| gather(&mut batch, point));
            batch
        }))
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
        self.border_len_up_to(value, usize::MAX)
    }

    /// The number of points of [`border_up_to`](Self::border_up_to), found like
    /// [`border_len`](Self::border_len).
    pub fn border_len_up_to(&self, value: bool, max_size: usize) -> BigUint {
        let (domain, stored) = (self.domain(), self.stored(value));
        let count = match stored {
            Some(points) => (max_size >= domain.variables().len()).then(|| points.len().into()),
            None if domain.layout().is_some() && self.region().count().is_some() => None,
            None => other_border_len(domain, self.own_border(), !value, max_size),
        };
        count.unwrap_or_else(|| self.border_up_to(value, max_size).count().into())
    }

    pub(crate) fn stored(&self, value: bool) -> Option<&[Point]> {
        if value == self.0.value { Some(self.own_border()) } else { self.0.other_border.as_deref() }
    }

    /// The function on [`Domain::dual`] that is true at the mirror of each false point. On a cube
    /// that is `not f(not x)`. Excluded points count as true. It takes a sort of the stored borders.
    #[must_use]
    pub fn dual(&self) -> Self {
        let mirrored = |points: &[Point]| {
            let mut points: Vec<_> = points.iter().map(|p| self.domain().mirror(p)).collect();
            points.sort_unstable();
            points
        };
        if !self.domain().exclusions().is_empty() {
            let forbidden = self.domain().forbidden();
            let whole = Self::from_minimal_true(
                &self.domain().hull(),
                self.minimal_true().chain(forbidden),
            );
            return whole.expect("the hull holds these points").dual();
        }
        Self(Arc::new(Inner {
            domain: self.domain().dual(),
            value: !self.0.value,
            border: mirrored(self.own_border()).into(),
            region: OnceLock::new(),
            other_border: self.0.other_border.as_deref().map(mirrored),
        }))
    }

    /// A term for each minimal true point, shortest first. Conditions that follow from the rules
    /// are left out. It lists the whole border.
    ///
    /// ```
    /// # use mbf_poset::{Domain, MonotoneFn};
    /// let domain = Domain::grid([2, 3])?;
    /// let function = MonotoneFn::from_fn(&domain, |x| x.weight() >= 2)?;
    /// assert_eq!(function.dnf(), "x1 >= 2 or (x0 >= 1 and x1 >= 1)");
    /// assert_eq!(function.cnf(), "x1 >= 1 and (x0 >= 1 or x1 >= 2)");
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn dnf(&self) -> String {
        self.normal_form(true)
    }

    /// A clause for each maximal false point; otherwise like [`dnf`](Self::dnf).
    pub fn cnf(&self) -> String {
        self.normal_form(false)
    }

    fn normal_form(&self, side: bool) -> String {
        Formula::of_border(self.domain(), self.border(side), side)
            .display(self.domain())
            .to_string()
    }

    /// The value at each of [`Domain::points`]. On a cube, variable `i` is bit `i` of the index.
    ///
    /// # Errors
    /// There are more than [`MAX_TABLE`](Self::MAX_TABLE) points.
    pub fn truth_table(&self) -> Result<BitVec<Word>, Error> {
        table_len(self.domain())?;
        let Some(layout) = self.domain().layout().filter(|_| self.domain().is_grid()) else {
            return Ok(self.domain().points().map(|point| self.evaluate(&point)).collect());
        };
        let table = self.region().to_table(layout);
        Ok(if self.0.value { table } else { table.complement(layout) }.into_bits(layout))
    }
}

fn table_len(domain: &Domain) -> Result<usize, Error> {
    let (limit, advice) = (MonotoneFn::MAX_TABLE, "work with a border instead");
    Ok(domain.size_up_to(limit).ok_or(TooLarge::new("points for a truth table", limit, advice))?)
}

impl PartialEq for MonotoneFn {
    fn eq(&self, other: &Self) -> bool {
        let ours = self.own_border();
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

#[cfg(feature = "serde")]
mod stored {
    use std::borrow::Cow;

    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    use super::MonotoneFn;
    use crate::{Domain, Error};

    #[derive(Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct FunctionForm<'a> {
        domain: Domain,
        minimal_true: Option<Vec<Vec<Cow<'a, str>>>>,
        maximal_false: Option<Vec<Vec<Cow<'a, str>>>>,
    }

    /// The `domain`, and either `minimal_true` or `maximal_false` as lists of tokens.
    ///
    /// ```
    /// # use mbf_poset::{Domain, MonotoneFn};
    /// let function = MonotoneFn::from_fn(&Domain::cube(3)?, |x| x[0] || x[2])?;
    /// let text = serde_json::to_string(&function)?;
    /// assert_eq!(serde_json::from_str::<MonotoneFn>(&text)?, function);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    impl Serialize for MonotoneFn {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let border =
                |value| Some(self.stored(value)?.iter().map(|p| self.domain().tokens(p)).collect());
            let minimal_true = border(true);
            let maximal_false = if minimal_true.is_some() { None } else { border(false) };
            FunctionForm { domain: self.domain().clone(), minimal_true, maximal_false }
                .serialize(serializer)
        }
    }

    impl<'de> Deserialize<'de> for MonotoneFn {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let form = FunctionForm::deserialize(deserializer)?;
            let (border, side) = match (form.minimal_true, form.maximal_false) {
                (Some(border), None) => (border, true),
                (None, Some(border)) => (border, false),
                _ => return Err(de::Error::custom("give `minimal_true` or `maximal_false`")),
            };
            let points = border.into_iter().map(|tokens| form.domain.point(tokens));
            let points = points.collect::<Result<Vec<_>, Error>>();
            points.and_then(|p| Self::from_border(&form.domain, p, side)).map_err(de::Error::custom)
        }
    }
}
