use crate::dualize::other_border;
use crate::{Knowledge, Point};

/// What a step of a [`Search`] gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// An unclassified point whose upper covers are all known to be true.
    Point(Point),
    /// Every maximal unclassified point has been given out. If those are classified by now, so is
    /// the whole domain.
    Exhausted,
    /// The caller asked to stop. The next call goes on from here.
    Interrupted,
}

/// A resumable search for the maximal points that some growing [`Knowledge`] leaves unclassified.
///
/// ```
/// use mbf_poset::{Domain, Found, Knowledge, Search};
///
/// let domain = Domain::cube(2)?;
/// let (mut knowledge, mut search) = (Knowledge::new(&domain), Search::default());
/// while let Found::Point(point) = search.next(&knowledge, &|| false) {
///     let value = point[0];
///     knowledge.insert(point, value)?;
/// }
/// assert_eq!(knowledge.frontier(true), [domain.point(["x0"])?]);
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Search {
    given: Vec<Point>,
}

impl Search {
    /// A maximal unclassified point that was not given out before. Each call must pass the same
    /// knowledge, which may have grown. `interrupted` is polled about once a millisecond.
    pub fn next(&mut self, knowledge: &Knowledge, interrupted: &dyn Fn() -> bool) -> Found {
        if knowledge.is_counted_complete() {
            return Found::Exhausted;
        }
        if interrupted() {
            return Found::Interrupted;
        }
        self.given.retain(|point| knowledge.value(point).is_none());
        let candidates = other_border(knowledge.domain(), &knowledge.frontier(true), true);
        let is_new =
            |point: &Point| !knowledge.implies(point, false) && !self.given.contains(point);
        let found = candidates.into_iter().find(is_new);
        self.given.extend(found.clone());
        found.map_or(Found::Exhausted, Found::Point)
    }
}
