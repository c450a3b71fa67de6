//! Moving about in a domain: ends, covers, closure under rules, enumeration.

use std::iter;

use super::Domain;
use crate::{Literal, Point, Side, ones};

/// How many variables a quick test of the size tries to turn on.
const MAX_TRIED: usize = 1024;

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

    /// The point with everything on. Of variables that exclude each other it has the earlier one,
    /// and in an explicit poset it is a maximal element above the bottom.
    pub fn top(&self) -> Point {
        self.end(true)
    }

    /// Every variable at its last level, whatever it excludes.
    pub fn ceiling(&self) -> &Point {
        &self.0.ceiling
    }

    /// The [`top`](Self::top) if `up`, or else the [`bottom`](Self::bottom).
    pub fn end(&self, up: bool) -> Point {
        let last_element = self.poset().and_then(|poset| {
            let cone = ones(poset.cone(0, up).iter().copied());
            let beyond = |a, b| if up { poset.is_below(a, b) } else { poset.is_below(b, a) };
            self.element_point(cone.fold(0, |end, i| if beyond(end, i) { i } else { end }))
        });
        last_element.unwrap_or_else(|| match (up, &self.1) {
            (false, _) => Point::zero(self.variables().len()),
            (true, None) => self.0.ceiling.clone(),
            (true, Some(exclusions)) => {
                let top = || self.climb(self.bottom(), 0..self.variables().len(), &[]);
                exclusions.top.get_or_init(top).clone()
            }
        })
    }

    /// Raises each of `variables` in turn as far as it can go without breaking a rule or meeting
    /// one of the `terms`. Each step is linear in the rules and the terms.
    ///
    /// ```
    /// # use mbf_poset::{Domain, Literal};
    /// let domain = Domain::named(["a", "b", "c"])?;
    /// let point = domain.climb(domain.bottom(), [2, 1, 0], &[vec![Literal::on(1), Literal::on(2)]]);
    /// assert_eq!(domain.tokens(&point), ["a", "c"]);
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn climb(
        &self,
        point: Point,
        variables: impl IntoIterator<Item = usize>,
        terms: &[Vec<Literal>],
    ) -> Point {
        let is_free = |point: &Point| self.allows(point) && !terms.iter().any(|t| point.meets(t));
        self.climb_while(point, variables, is_free)
    }

    /// Raises each of `variables` in turn as far as `is_free` holds.
    pub(crate) fn climb_while(
        &self,
        mut point: Point,
        variables: impl IntoIterator<Item = usize>,
        is_free: impl Fn(&Point) -> bool,
    ) -> Point {
        for variable in variables {
            let mut too_high = self.variables()[variable].level_count();
            while too_high - point.level(variable) > 1 {
                let level = too_high.midpoint(point.level(variable));
                let higher = self.close(point.with_level(variable, level), true);
                if is_free(&higher) { point = higher } else { too_high = level }
            }
        }
        point
    }

    /// The points directly above (`up`) or directly below `point`, lazily, by variable.
    pub fn covers<'a>(&'a self, point: &'a Point, up: bool) -> impl Iterator<Item = Point> + 'a {
        let elements = self.poset().zip(self.element(point)).map(|(poset, i)| poset.covers(i, up));
        let elements = elements.into_iter().flatten().filter_map(|i| self.element_point(i));
        let steps = ones(self.movable(point, up).words().to_vec()).map(move |i| {
            let step =
                point.with_level(i, if up { point.level(i) + 1 } else { point.level(i) - 1 });
            if self.0.rules.ties.is_empty() { step } else { self.close(step, up) }
        });
        elements.chain(steps.filter(move |step| !up || self.allows(step)))
    }

    /// The variables that can go one level up (`up`) or down without breaking a "requires" rule,
    /// as the ones of a point. Of variables that move together it has the leader, and in an explicit
    /// poset none. Linear in the words and the rules.
    pub fn movable(&self, point: &Point, up: bool) -> Point {
        if self.poset().is_some() {
            return Point::zero(point.len());
        }
        let mut movable = if up { self.reflect(point) } else { point.clone() };
        for rule in self.rules().iter().filter(|rule| !self.0.rules.is_tie(rule)) {
            let (own, required) = (point.level(rule.variable), point.level(rule.required));
            if up && own == rule.level - 1 && required < rule.required_level {
                movable.set_level(rule.variable, 0);
            } else if !up && own >= rule.level && required == rule.required_level {
                movable.set_level(rule.required, 0);
            }
        }
        for tie in &self.0.rules.ties {
            let crosses = |variable, level| point.level(variable) + u32::from(up) == level;
            let follows = crosses(tie.variable, tie.level);
            if crosses(tie.required, tie.required_level) && !(follows && movable[tie.variable]) {
                movable.set_level(tie.required, 0);
            }
            if follows {
                movable.set_level(tie.variable, 0);
            }
        }
        movable
    }

    /// The fewest conditions that put a point at or above `point` (true side), or else those of
    /// which any one lifts it out of the lower cone. Variables that move together are all named.
    ///
    /// ```
    /// # use mbf_poset::{Domain, Literal, Variable};
    /// let domain = Domain::new([Variable::switch("net"), Variable::switch("tls").requires("net")])?;
    /// assert_eq!(domain.conditions(&domain.top(), true), [Literal::on(1)]);
    /// assert_eq!(domain.conditions(&domain.bottom(), false), [Literal::on(0)]);
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn conditions(&self, point: &Point, side: Side) -> Vec<Literal> {
        if let Some((poset, element)) = self.poset().zip(self.element(point)) {
            let is_next =
                |&i: &usize| !point[i] && poset.covers(i, false).iter().all(|&j| point[j]);
            let elements =
                if side { vec![element] } else { (0..poset.len()).filter(is_next).collect() };
            return elements.into_iter().map(Literal::on).collect();
        }
        let (mut movable, next) =
            (self.movable(point, !side), |i| point.level(i) + u32::from(!side));
        for tie in &self.0.rules.ties {
            if movable[tie.required] && next(tie.required) == tie.required_level {
                movable.set_level(tie.variable, 1);
            }
        }
        movable.ones().map(|i| Literal::at_least(i, next(i))).collect()
    }

    /// Moves `point` just far enough to meet `literal` and the "requires" rules.
    #[inline]
    pub fn assume(&self, point: &mut Point, literal: Literal) {
        if !literal.holds(point) {
            point.set_level(literal.variable, literal.level - u32::from(!literal.positive));
            *point = self.close(std::mem::replace(point, Point::zero(0)), literal.positive);
        }
    }

    /// The least point that meets the positive ones of these literals, and the "requires" rules.
    pub fn least_with(&self, literals: impl Iterator<Item = Literal>) -> Point {
        let mut point = Point::zero(self.variables().len());
        let literals = literals.filter(|literal| literal.positive);
        literals.for_each(|l| point.set_level(l.variable, l.level.max(point.level(l.variable))));
        self.close(point, true)
    }

    /// A point of the domain near any setting of the variables. It is [closed](Self::close) upwards
    /// or downwards. Then, of each "excludes" rule that it breaks, `choose` picks which of so many
    /// variables gives way. In an explicit poset, `choose` picks an element that is on instead.
    pub fn mend(&self, point: Point, up: bool, mut choose: impl FnMut(usize) -> usize) -> Point {
        if self.poset().is_some() {
            let element = point.ones().nth(choose(point.ones().count().max(1)));
            return element.and_then(|i| self.element_point(i)).unwrap_or_else(|| self.bottom());
        }
        let mut point = self.close(point, up);
        for term in self.exclusions() {
            if point.meets(term) {
                self.assume(&mut point, !term[choose(term.len())]);
            }
        }
        point
    }

    /// The nearest point that obeys the "requires" rules: `up` turns on what is required, and
    /// otherwise what lacks a requirement is turned off. Linear in the rules.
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
            Some((poset, i)) => poset.cone_point(i, true),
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
                let is_kept = |j| j <= i || next.level(j) == point.level(j);
                if self.is_grid() || next.ones().all(is_kept) && self.allows(&next) {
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
        if self.1.is_some() || !self.0.rules.ties.is_empty() {
            // Here only the points just above the bottom are counted on, where they go together.
            let bottom = self.bottom();
            let add = |(all, count): (Point, u32), cover: Point| match all.join(&cover) {
                joined if self.allows(&joined) => (joined, count + 1),
                _ => (all, count),
            };
            let free = self.covers(&bottom, true).take(MAX_TRIED).fold((self.bottom(), 0), add).1;
            return free > limit.max(1).ilog2();
        }
        for rule in self.rules() {
            depth[rule.required] = depth[rule.required].max(depth[rule.variable] + 1);
        }
        let mut width = vec![0u32; depth.len()];
        self.0.ceiling.ones().for_each(|i| width[depth[i]] += 1);
        self.0.ceiling.weight() >= limit as u64 || width.iter().any(|&w| w > limit.max(1).ilog2())
    }
}
