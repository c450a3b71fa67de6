//! The points on which a result rests.

use mbf_poset::{Dnf, Literal, Point};
use rustc_hash::FxHashSet;

use crate::Outcome;

/// The points with the values that the result gives them, the true ones first.
pub(super) fn border(outcome: &Outcome) -> Vec<(Point, bool)> {
    let Some(dnf) = &outcome.dnf else {
        let side = |value| outcome.frontier(value).map(move |point| (point.clone(), value));
        return side(true).chain(side(false)).collect();
    };
    let mut seen = FxHashSet::from_iter(outcome.untestable.iter().cloned());
    let exception = outcome.conflict.iter().flat_map(|pair| [&pair.true_at, &pair.false_at]);
    let points = exception.cloned().chain(around_rules(dnf, &outcome.untestable_when));
    let points = points.filter(|p| !outcome.untestable_when.iter().any(|term| p.meets(term)));
    let points = points.filter(|p| dnf.domain().check(p).is_ok() && seen.insert(p.clone()));
    let mut border = Vec::from_iter(points.map(|point| (point.clone(), dnf.evaluate(&point))));
    border.sort_by_key(|&(_, value)| !value);
    border
}

/// For each rule, a lowest and a highest point where it holds, and for each of its conditions, a
/// highest point where only that one is broken. As far as they can, they meet no other rule,
/// and no `untestable` region.
fn around_rules(dnf: &Dnf, untestable: &[Vec<Literal>]) -> Vec<Point> {
    let (domain, terms) = (dnf.domain(), Vec::from_iter(dnf.terms()));
    let mut points = vec![domain.bottom(), domain.top()];
    for (number, term) in terms.iter().enumerate() {
        for broken in [None].into_iter().chain((0..term.len()).map(Some)) {
            let conditions = term.iter().enumerate();
            let conditions: Vec<Literal> = conditions
                .map(|(i, &literal)| if Some(i) == broken { !literal } else { literal })
                .collect();
            let low = domain.least_with(conditions.iter().copied());
            let others =
                terms.iter().enumerate().filter(|&(i, _)| i != number).map(|(_, t)| t.clone());
            let others = others.chain(untestable.iter().cloned());
            let limits = Vec::from_iter(others.chain(conditions.iter().map(|&l| vec![!l])));
            points.extend(broken.is_none().then(|| low.clone()));
            points.push(domain.climb(low, 0..domain.variables().len(), &limits));
        }
    }
    points
}
