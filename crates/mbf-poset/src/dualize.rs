//! From one border of a monotone function to the other.

use crate::{Domain, Point};

/// The other border of the function whose minimal true (`value`) or maximal false points are given.
pub(crate) fn other_border(domain: &Domain, border: &[Point], value: bool) -> Vec<Point> {
    let settled = |point: &Point| border.iter().any(|own| own.implies(value, point));
    let is_extreme = |point: &Point| domain.covers(point, value).all(|cover| settled(&cover));
    if domain.poset().is_some() {
        return domain.points().filter(|point| !settled(point) && is_extreme(point)).collect();
    }
    let mut others = vec![domain.end(value)];
    for own in border {
        let (hit, kept): (Vec<_>, _) = others.into_iter().partition(|p| own.implies(value, p));
        others = kept;
        for point in &hit {
            for i in domain.movable(own, !value).ones() {
                let level = if value { own.level(i) - 1 } else { own.level(i) + 1 };
                let next = domain.close(point.with_level(i, level), !value);
                if !others.iter().any(|other| other.implies(!value, &next)) {
                    others.retain(|other| !next.implies(!value, other));
                    others.push(next);
                }
            }
        }
    }
    others
}
