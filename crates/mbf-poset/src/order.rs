//! Moving about in a domain: ends, covers, closure under rules, enumeration.

use std::iter;

use crate::{Domain, Error, Point, Poset, ones};

/// ```
/// # use mbf_poset::{Domain, Variable};
/// let domain = Domain::new([Variable::switch("net"), Variable::switch("tls").requires("net")])?;
/// let net = domain.point(["net"])?;
/// assert!(domain.covers(&domain.bottom(), true).eq([net.clone()]));
/// assert_eq!(domain.close(net.with_level(0, 0).with_level(1, 1), true), domain.top());
/// assert_eq!(domain.size_up_to(100), Some(3));
/// # Ok::<(), mbf_poset::Error>(())
/// ```
impl Domain {
    /// The point with everything off. For an explicit poset, a minimal element.
    pub fn bottom(&self) -> Point {
        self.end(false)
    }

    /// The point with everything on. For an explicit poset, a maximal element above the bottom.
    pub fn top(&self) -> Point {
        self.end(true)
    }

    /// The [`top`](Self::top) if `up`, or else the [`bottom`](Self::bottom).
    pub fn end(&self, up: bool) -> Point {
        let last_element = self.poset().and_then(|poset| {
            let cone = ones(poset.cone(0, up).iter().copied());
            let beyond = |a, b| if up { poset.is_below(a, b) } else { poset.is_below(b, a) };
            self.element_point(cone.fold(0, |end, i| if beyond(end, i) { i } else { end }))
        });
        last_element.unwrap_or_else(|| {
            if up { self.0.ceiling.clone() } else { Point::zero(self.variables().len()) }
        })
    }

    /// The points directly above (`up`) or directly below `point`, lazily, by variable.
    pub fn covers<'a>(&'a self, point: &'a Point, up: bool) -> impl Iterator<Item = Point> + 'a {
        let elements = self.poset().zip(self.element(point)).map(|(poset, i)| poset.covers(i, up));
        let elements = elements.into_iter().flatten().filter_map(|i| self.element_point(i));
        let steps = ones(self.movable(point, up).words().to_vec()).map(move |i| {
            point.with_level(i, if up { point.level(i) + 1 } else { point.level(i) - 1 })
        });
        elements.chain(steps)
    }

    /// The variables that can go one level up (`up`) or down without breaking a rule, as the ones
    /// of a point. None can in an explicit poset. Linear in the words and the rules.
    pub fn movable(&self, point: &Point, up: bool) -> Point {
        if self.poset().is_some() {
            return Point::zero(point.len());
        }
        let mut movable = if up { self.reflect(point) } else { point.clone() };
        for rule in self.rules() {
            let (own, required) = (point.level(rule.variable), point.level(rule.required));
            if up && own == rule.level - 1 && required < rule.required_level {
                movable.set_level(rule.variable, 0);
            } else if !up && own >= rule.level && required == rule.required_level {
                movable.set_level(rule.required, 0);
            }
        }
        movable
    }

    /// The nearest point that obeys the rules: `up` turns on what is required, and otherwise what
    /// lacks a requirement is turned off. Linear in the rules.
    #[inline]
    pub fn close(&self, mut point: Point, up: bool) -> Point {
        let rules = self.rules();
        for i in 0..rules.len() {
            let rule = if up { rules[i] } else { rules[rules.len() - 1 - i] };
            match (rule.is_broken_by(&point), up) {
                (true, true) => point.set_level(rule.required, rule.required_level),
                (true, false) => point.set_level(rule.variable, rule.level - 1),
                (false, _) => {}
            }
        }
        point
    }

    /// The counterpart of `point` in the [`dual`](Self::dual): for switches, its complement.
    pub fn mirror(&self, point: &Point) -> Point {
        match self.poset().zip(self.element(point)) {
            Some((poset, i)) => Point::from_words(poset.len(), poset.cone(i, true).iter().copied()),
            None => self.reflect(point),
        }
    }

    /// Counts each level from the top. This reverses the order on any domain.
    #[inline]
    pub(crate) fn reflect(&self, point: &Point) -> Point {
        let ceiling = &self.0.ceiling;
        let mut reflected =
            Point::from_words(ceiling.len(), point.words().iter().map(|word| !word));
        for &i in &self.0.graded {
            reflected.set_level(i, ceiling.level(i).saturating_sub(point.level(i)));
        }
        reflected
    }

    /// Every point, lazily: in the order of `Ord`, or of the elements of an explicit poset.
    pub fn points(&self) -> impl Iterator<Item = Point> + use<> {
        let (domain, mut element) = (self.clone(), 0);
        let first =
            if self.poset().is_some() { self.element_point(0) } else { Some(self.bottom()) };
        iter::successors(first, move |point| {
            element += 1;
            match domain.poset() {
                Some(_) => domain.element_point(element),
                None => domain.next_point(point.clone()),
            }
        })
    }

    /// Counts up with carry. A digit also carries if raising it would need a higher digit raised.
    fn next_point(&self, mut point: Point) -> Option<Point> {
        for i in 0..point.len() {
            let level = point.level(i);
            if level < self.0.ceiling.level(i) {
                // Closing also restores what the higher digits need of the digits reset so far.
                let next = self.close(point.with_level(i, level + 1), true);
                if self.is_grid() || next.ones().all(|j| j <= i || next.level(j) == point.level(j))
                {
                    return Some(next);
                }
            }
            point.set_level(i, 0);
        }
        None
    }

    /// The number of points, unless it exceeds `limit`. Only domains with rules are enumerated.
    pub fn size_up_to(&self, limit: usize) -> Option<usize> {
        let mut counts = self.variables().iter().map(|variable| variable.level_count() as usize);
        let size = match self.poset() {
            Some(poset) => poset.len(),
            None if self.is_grid() => counts.try_fold(1usize, usize::checked_mul)?,
            None if self.has_more_than(limit) => return None,
            None => self.points().take(limit.saturating_add(1)).count(),
        };
        (size <= limit).then_some(size)
    }

    /// A quick test: the variables of one depth in the rules are free of each other.
    fn has_more_than(&self, limit: usize) -> bool {
        let mut depth = vec![0; self.variables().len()];
        for rule in self.rules() {
            depth[rule.required] = depth[rule.required].max(depth[rule.variable] + 1);
        }
        let mut width = vec![0u32; depth.len()];
        self.0.ceiling.ones().for_each(|i| width[depth[i]] += 1);
        self.0.ceiling.weight() >= limit as u64 || width.iter().any(|&w| w > limit.max(1).ilog2())
    }

    /// The domain as an explicit poset, whose element `i` is the `i`-th of [`points`](Self::points)
    /// and is named by its tokens. O(covers · n / 64) for n points.
    ///
    /// # Errors
    /// There are more than [`Poset::MAX_LEN`] points.
    pub fn to_poset(&self) -> Result<Poset, Error> {
        if let Some(poset) = self.poset() {
            return Ok(poset.clone());
        }
        let (limit, advice) = (Poset::MAX_LEN, "use fewer variables or levels");
        self.size_up_to(limit).ok_or(Error::TooLarge { what: "points", limit, advice })?;
        let points: Vec<_> = self.points().collect();
        let covers = points.iter().enumerate().flat_map(|(lower, point)| {
            let uppers = self.covers(point, true).filter_map(|p| points.binary_search(&p).ok());
            uppers.map(move |upper| (lower, upper))
        });
        Poset::new(points.iter().map(|point| self.describe(point)), covers)
    }
}
