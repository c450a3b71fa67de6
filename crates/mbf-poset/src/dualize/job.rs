//! One dualization, and the walk that suits it.

use super::lists::Lists;
use super::tree::Tree;
use super::walk::Growing;
use crate::{Domain, Point, Set};

/// The most variables that [`Lists`] is built for.
const MAX_LISTED: usize = 64 * 64;

/// Asks for the maximal points that lie above none of `terms`, and need at most `max_bans` bans.
pub(crate) struct Job {
    /// It is not an explicit poset, and what it excludes is among the terms.
    pub(super) domain: Domain,
    pub(super) terms: Vec<Point>,
    pub(super) max_bans: Option<usize>,
}

impl Job {
    /// The job for the other border of the minimal true (`value`) or maximal false points. The
    /// latter is done in the dual domain.
    pub(crate) fn new(domain: &Domain, border: &[Point], value: bool, max_bans: usize) -> Self {
        let (domain, terms): (_, Vec<_>) = match value {
            true => (domain.hull(), border.iter().cloned().chain(domain.forbidden()).collect()),
            false => (domain.dual(), border.iter().map(|point| domain.mirror(point)).collect()),
        };
        let max_bans = (max_bans < terms.len().min(domain.variables().len())).then_some(max_bans);
        Self { domain, terms, max_bans }
    }

    /// Whether the fast walk takes this domain, once what it excludes is among the terms.
    pub(crate) fn has_lists(domain: &Domain) -> bool {
        domain.hull().is_cube() && domain.variables().len() <= MAX_LISTED
    }

    pub(crate) fn walk(&self) -> Box<dyn Growing> {
        let Self { domain, terms, max_bans } = self;
        let has_lists = Self::has_lists(domain) && !terms.is_empty();
        let lists = match domain.variables().len().div_ceil(64).next_power_of_two() {
            1 if has_lists => Lists::<1, Set<1>>::boxed,
            2 if has_lists => Lists::<2, Set<2>>::boxed,
            4 if has_lists => Lists::<4, u32>::boxed,
            8 if has_lists => Lists::<8, u32>::boxed,
            16 if has_lists => Lists::<16, u32>::boxed,
            32 if has_lists => Lists::<32, u32>::boxed,
            64 if has_lists => Lists::<64, u32>::boxed,
            _ => return Box::new(Tree::new(domain, terms.clone(), *max_bans)),
        };
        lists(terms, *max_bans)
    }

    /// About the most memory that a walk needs: a few bytes for each term at each depth.
    pub(super) fn walk_bytes(&self) -> usize {
        let depth = self.max_bans.unwrap_or(self.terms.len().min(self.domain.variables().len()));
        self.terms.len().saturating_mul(depth).saturating_mul(size_of::<u32>())
    }
}
