//! Keeping the questions in flight from implying one another.

use mbf_poset::Point;

use crate::Context;

/// How many points a learner passes over for each question in flight before it waits instead.
pub(super) const LOOK_AHEAD: usize = 64;

/// Whether an answer that is still to come could classify `point`, or be made needless by it.
pub(super) fn is_related_to_flight(context: &Context<'_>, point: &Point) -> bool {
    context.in_flight().iter().any(|other| {
        (other.is_below(point) || point.is_below(other))
            && context.knowledge().value(other).is_none()
    })
}
