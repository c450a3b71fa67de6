//! The result that the checks put to the test.

use std::cell::OnceCell;

use mbf_poset::{Knowledge, Literal, Point, Side, Sides};

use crate::session::ledger::Ledger;

/// So many of the oldest points of a frontier are ranked, against so many of the other.
pub(super) const RANKED: usize = 200;
/// The most border points that a probe is steered around. Past that it leans on a known answer.
const MAX_TERMS: usize = 1 << 16;

/// A monotone result, as far as it is known.
pub(in crate::session) struct Claim<'a> {
    pub(in crate::session) knowledge: &'a Knowledge,
    /// Which answer counts as true.
    pub(in crate::session) sought: bool,
    /// Where the oracle cannot be asked.
    pub(in crate::session) regions: &'a [Vec<Literal>],
    /// Whether it says that there are no further causes, of any size or up to one.
    pub(in crate::session) denies_others: bool,
    pub(in crate::session) frontiers: OnceCell<Sides<Vec<Point>>>,
}

impl Claim<'_> {
    pub(super) fn frontier(&self, side: Side) -> &[Point] {
        &self.frontiers.get_or_init(|| Sides::from_fn(|side| self.knowledge.frontier(side)))[side]
    }

    /// The untestable regions, and then the terms that put a point on the other side than `side`.
    pub(super) fn terms_beyond(&self, side: Side) -> Vec<Vec<Literal>> {
        let term = |point| {
            let conditions = self.knowledge.domain().conditions(point, !side).into_iter();
            conditions.map(|literal| if side { !literal } else { literal }).collect()
        };
        let beyond = self.frontier(!side).iter().take(MAX_TERMS).map(term);
        self.regions.iter().cloned().chain(beyond).collect()
    }

    /// The frontier of one side, the most doubtful first: hints, then the answers that most others
    /// only just escape. A wrong answer stands for long, and the search builds much around it.
    pub(super) fn surprises(&self, ledger: &Ledger, side: Side) -> Vec<Point> {
        let (mut points, others) = (self.frontier(side).to_vec(), self.frontier(!side));
        points.sort_by_cached_key(|point| (!ledger.is_hinted(point), ledger.first(point)));
        let others = others.iter().step_by(others.len() / RANKED + 1);
        let ranked = points.len().min(RANKED);
        points[..ranked].sort_by_cached_key(|point| {
            let is_next = |&other: &&Point| {
                let (high, low) = if side { (point, other) } else { (other, point) };
                high.weight() - high.meet(low).weight() == 1
            };
            (!ledger.is_hinted(point), !others.clone().filter(is_next).count())
        });
        points
    }
}
