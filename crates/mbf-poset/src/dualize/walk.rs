//! What the depth-first searches have in common.

use crate::Point;

/// Rough word operations for making and using a point, beside those that grow with its length.
pub(super) const POINT_WORK: u64 = 128;

/// What a step of a walk came to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    Leaf,
    Inner,
    Done,
}

/// What is called with the point of each leaf, unless only their number is wanted.
pub(crate) type Visit<'a> = Option<&'a mut dyn FnMut(&Point)>;

/// A walk over a tree whose leaves are the maximal points above none of some terms. Each node
/// *bans* more conditions than its parent.
pub(crate) trait Walk: Send + Sync {
    /// Visits one node.
    fn step(&mut self) -> Step;

    /// Turns a point of the domain with this `top` into that of the current leaf.
    fn write_leaf(&self, top: &Point, leaf: &mut Point);

    /// The point of the current leaf, written into `spare` unless the walk has it at hand.
    #[inline]
    fn lend_leaf<'a>(&'a self, top: &Point, spare: &'a mut Point) -> &'a Point {
        self.write_leaf(top, spare);
        spare
    }

    /// Hands some of the branches that are still to take, from near the root, to a new walk.
    fn split(&mut self) -> Option<Box<dyn Walk>>;

    /// Rough word operations spent so far.
    fn work(&self) -> u64;

    /// The point of the current leaf.
    fn leaf(&self, top: &Point) -> Point {
        let mut leaf = top.clone();
        self.write_leaf(top, &mut leaf);
        leaf
    }

    /// Walks on for so much work, the visits included. Gives the number of leaves, and whether it
    /// is done.
    fn take_turn(&mut self, work: u64, top: &Point, mut visit: Visit<'_>) -> (u64, bool) {
        let (mut limit, mut leaves, mut leaf) = (self.work() + work, 0, top.clone());
        while self.work() < limit {
            match (self.step(), &mut visit) {
                (Step::Done, _) => return (leaves, true),
                (Step::Inner, _) => {}
                (Step::Leaf, None) => leaves += 1,
                (Step::Leaf, Some(visit)) => {
                    visit(self.lend_leaf(top, &mut leaf));
                    leaves += 1;
                    limit = limit.saturating_sub(POINT_WORK + top.len() as u64 / 4);
                }
            }
        }
        (leaves, false)
    }
}

/// A walk that takes further terms on its way.
pub(crate) trait Growing: Walk {
    /// No later leaf lies above this term.
    fn push(&mut self, term: Point);
}
