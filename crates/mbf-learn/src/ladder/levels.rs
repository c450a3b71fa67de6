//! What the ladder does about variables with more than two levels.

use mbf_poset::{Knowledge, Point};

use crate::Context;
use crate::learners::partition_point;

/// Raises the variables that are on in a gap, for as long as it stays one. A pass there settles
/// all their levels at once.
pub(super) fn lift(knowledge: &Knowledge, mut gap: Point) -> Point {
    let (domain, on): (_, Vec<_>) = (knowledge.domain(), gap.ones().collect());
    for &variable in &on {
        let at = |level| domain.close(gap.with_level(variable, level), true);
        let is_gap =
            |point: Point| point.ones().count() == on.len() && !knowledge.implies(&point, true);
        let levels = gap.level(variable)..domain.variables()[variable].level_count();
        gap = at(last_level(levels, |level| is_gap(at(level))));
    }
    gap
}

/// The next step of a binary search for the levels of a cause of up to `size` variables.
pub(super) fn lower(context: &Context<'_>, size: usize) -> Option<Point> {
    let (knowledge, domain) = (context.knowledge(), context.domain());
    let fails = knowledge.answers().iter().rev().filter(|(_, value)| *value);
    fails.filter(|(fail, _)| fail.ones().count() <= size).find_map(|(fail, _)| {
        let at = |variable, level| domain.close(fail.with_level(variable, level), false);
        let mut probes = fail.ones().filter_map(|variable| {
            let top = fail.level(variable);
            let passes = |level| knowledge.implies(&at(variable, level), false);
            let low = last_level(0..top, passes);
            match passes(low) {
                true => (low + 1 < top).then(|| at(variable, low.midpoint(top))),
                false => Some(at(variable, 0)),
            }
        });
        let is_lowest = || domain.covers(fail, false).all(|cover| !knowledge.implies(&cover, true));
        probes.next().filter(|probe| context.is_open(probe) && is_lowest())
    })
}

/// The last of the `levels` that `holds`, or else the first. None holds after one that does not.
fn last_level(levels: std::ops::Range<u32>, holds: impl Fn(u32) -> bool) -> u32 {
    let later = levels.start as usize + 1..levels.end as usize;
    partition_point(later, |level| holds(level as u32)) as u32 - 1
}
