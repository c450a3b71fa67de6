use mbf_poset::Point;

use crate::{Context, Learner};

/// Asks a maximal unclassified point, and shrinks it to a minimal true point if it is true.
pub(crate) struct DualizeAdvance;

impl Learner for DualizeAdvance {
    fn propose(&mut self, context: &mut Context<'_>) -> Option<Point> {
        shrink(context).or_else(|| context.find_open())
    }
}

/// The middle of the open part of a chain below the latest true point.
fn shrink(context: &Context<'_>) -> Option<Point> {
    let (domain, knowledge) = (context.domain(), context.knowledge());
    let (start, _) = knowledge.answers().iter().rfind(|answer| answer.1)?;
    let lowered = |point: &Point, i| domain.close(point.with_level(i, point.level(i) - 1), false);
    let movable = domain.movable(start, false);
    let mut point = start.clone();
    let mut chain = Vec::new();
    for i in movable.ones().filter(|&i| context.is_open(&lowered(start, i))) {
        point = lowered(&point, i);
        if !context.is_open(&point) {
            break;
        }
        chain.push(point.clone());
    }
    chain.get(chain.len().saturating_sub(1) / 2).cloned()
}
