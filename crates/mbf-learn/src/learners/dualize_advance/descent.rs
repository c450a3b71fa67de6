//! From a true element of an explicit poset to a minimal one, by bisecting chains.

use std::cmp::Reverse;

use mbf_poset::{Domain, Point};

use super::Reply;

pub(super) struct Descent {
    domain: Domain,
    /// The lower elements that may be true, each before those below it.
    candidates: Vec<usize>,
    asked: usize,
}

impl Descent {
    pub(super) fn new(domain: &Domain, start: &Point) -> Self {
        let top = domain.element(start);
        let mut candidates: Vec<_> = start.ones().filter(|&i| Some(i) != top).collect();
        candidates.sort_by_cached_key(|&i| Reverse(domain.element_point(i).map(|p| p.weight())));
        Self { domain: domain.clone(), candidates, asked: 0 }
    }

    /// The middle of a maximal chain of candidates.
    pub(super) fn next(&mut self) -> Option<Point> {
        let (poset, mut chain) = (self.domain.poset()?, Vec::new());
        for &element in &self.candidates {
            if chain.last().is_none_or(|&last| poset.is_below(element, last)) {
                chain.push(element);
            }
        }
        self.asked = *chain.get(chain.len() / 2)?;
        self.domain.element_point(self.asked)
    }

    pub(super) fn reply(&mut self, reply: Reply) {
        let is_below = |i| self.domain.poset().is_some_and(|p| p.is_below(i, self.asked));
        let stays = |i| reply == Reply::Untestable || is_below(i) == (reply == Reply::True);
        self.candidates.retain(|&i| i != self.asked && stays(i));
    }
}
