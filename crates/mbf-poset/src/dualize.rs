//! From one border of a monotone function to the other.

mod terms;
mod tree;

use std::iter;

pub(crate) use tree::{Step, Tree};

use crate::{Domain, Point, Poset};

/// The other border of the function whose minimal true (`value`) or maximal false points are
/// given, lazily.
pub(crate) fn other_border(
    domain: &Domain,
    border: &[Point],
    value: bool,
) -> Box<dyn Iterator<Item = Point> + Send> {
    let domain = domain.clone();
    if let Some(poset) = domain.poset() {
        let mut settled = vec![0; poset.len().div_ceil(64)];
        border.iter().for_each(|point| settle(&domain, &mut settled, point, value));
        let last = (0..poset.len()).filter(|&i| is_last_outside(poset, &settled, i, value));
        let points: Vec<_> = last.filter_map(|i| domain.element_point(i)).collect();
        return Box::new(points.into_iter());
    }
    if !value {
        let mirrors: Vec<_> = border.iter().map(|point| domain.mirror(point)).collect();
        let others = other_border(&domain.dual(), &mirrors, true);
        return Box::new(others.map(move |point| domain.mirror(&point)));
    }
    let mut tree = Tree::new(&domain, border.to_vec());
    Box::new(iter::from_fn(move || {
        loop {
            match tree.step() {
                Step::Leaf(point) => return Some(point),
                Step::Inner => {}
                Step::Done => return None,
            }
        }
    }))
}

/// Adds the cone of a point of an explicit poset to a set of its elements.
pub(crate) fn settle(domain: &Domain, settled: &mut [u64], point: &Point, up: bool) {
    if let Some((poset, element)) = domain.poset().zip(domain.element(point)) {
        settled.iter_mut().zip(poset.cone(element, up)).for_each(|(word, cone)| *word |= cone);
    }
}

/// Whether `element` is the only one of its cone outside `settled`.
pub(crate) fn is_last_outside(poset: &Poset, settled: &[u64], element: usize, up: bool) -> bool {
    let outside = poset.cone(element, up).iter().zip(settled).map(|(cone, word)| cone & !word);
    settled[element / 64] >> (element % 64) & 1 == 0 && crate::ones(outside).eq([element])
}
