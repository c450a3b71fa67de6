//! From one border of a monotone function to the other.

mod cluster;
mod count;
mod diagram;
mod rivals;
mod terms;
mod tree;

use std::iter;

use num_bigint::BigUint;
use rivals::Rivals;
use rustc_hash::FxHashSet;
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
        let others = other_border(&domain.dual(), &mirrors(&domain, border), true);
        return Box::new(others.map(move |point| domain.mirror(&point)));
    }
    let mut tree = Tree::new(&domain, border.to_vec());
    let (mut rivals, mut given) = (Rivals::new(&tree), FxHashSet::default());
    let mut rest = None;
    Box::new(iter::from_fn(move || {
        while rest.is_none() {
            match tree.step() {
                Step::Leaf => {
                    let leaf = tree.point();
                    if rivals.are_running() {
                        given.insert(leaf.clone());
                    } else if !given.is_empty() {
                        given = FxHashSet::default();
                    }
                    return Some(leaf);
                }
                Step::Inner => rest = rivals.catch_up(&tree).map(|sets| sets.switch(&domain.top())),
                Step::Done => return None,
            }
        }
        rest.as_mut()?.find(|point| !given.contains(point))
    }))
}

/// The length of [`other_border`].
pub(crate) fn other_border_len(domain: &Domain, border: &[Point], value: bool) -> BigUint {
    if domain.poset().is_some() {
        other_border(domain, border, value).count().into()
    } else if value {
        count::count(domain, border)
    } else {
        count::count(&domain.dual(), &mirrors(domain, border))
    }
}

fn mirrors(domain: &Domain, points: &[Point]) -> Vec<Point> {
    points.iter().map(|point| domain.mirror(point)).collect()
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
