//! The size of the other border.

use std::sync::Arc;

use num_bigint::BigUint;
use petgraph::unionfind::UnionFind;

use super::cluster::banded;
use super::diagram::{Diagram, MAX_NODES};
use super::job::Job;
use super::lanes::Lanes;
use super::pool::Pool;
use super::rivals::Race;
use crate::{Domain, Point, TooLarge};

/// A diagram counts without listing, so it gets a large share even against a walk that does well.
const LEAST_SHARE: u64 = 3;

/// A diagram that works alone gives up after so many steps for each node that it may have.
const STEPS_PER_NODE: u64 = 8;

/// The number of minimal sets of at most `max_size` numbers that meet each of `sets`, for input
/// that is too large to hold as points. The numbers should have few gaps.
///
/// It uses a decision diagram alone, so it is quick only where each part of the input touches few
/// others, as in a path or a ring. [`border_len`](crate::MonotoneFn::border_len) takes any shape.
///
/// ```
/// let path = Vec::from_iter((0..4).map(|i| vec![i, i + 1]));
/// assert_eq!(mbf_poset::count_transversals(&path, usize::MAX)?, 4u32.into());
/// # Ok::<(), mbf_poset::TooLarge>(())
/// ```
///
/// # Errors
/// A number is past [`Domain::MAX_VARIABLES`], or the diagram grows past 2²³ nodes.
pub fn count_transversals(sets: &[Vec<usize>], max_size: usize) -> Result<BigUint, TooLarge> {
    Domain::check_variable_count(sets.iter().flatten().max().map_or(0, |&i| i.saturating_add(1)))?;
    let diagram = Diagram::new(sets, banded(sets), Some(max_size).filter(|&max| max < sets.len()));
    let family = diagram.and_then(|mut diagram| diagram.solve(STEPS_PER_NODE * MAX_NODES as u64));
    let advice = "count groups of sets that share no element one at a time";
    Ok(family.ok_or(TooLarge::new("nodes in a decision diagram", MAX_NODES, advice))?.count())
}

/// The number of points that `job` asks for. Parts that share no variable are counted apart.
pub(super) fn count(job: Job) -> BigUint {
    let Job { domain, terms, max_bans } = &job;
    if !domain.is_grid() || max_bans.is_some() || terms.iter().any(|term| term.weight() == 0) {
        return count_part(job);
    }
    let mut parts = UnionFind::new(domain.variables().len());
    let first = |term: &Point| term.ones().next().unwrap_or_default();
    for term in terms {
        let first = first(term);
        term.ones().for_each(|variable| _ = parts.union(first, variable));
    }
    let mut terms: Vec<_> = terms.iter().map(|term| (parts.find_mut(first(term)), term)).collect();
    terms.sort_by_key(|&(part, _)| part);
    let count = |part: &[(usize, &Point)]| {
        let used = part.iter().fold(part[0].1.clone(), |used, (_, term)| used.join(term));
        let used: Vec<_> = used.ones().collect();
        let levels = used.iter().map(|&i| domain.variables()[i].level_count());
        let domain = Domain::grid(levels).expect("a part of a grid is a grid");
        let renumbered = |term: &Point| {
            let mut point = domain.bottom();
            for i in term.ones() {
                point.set_level(used.partition_point(|&other| other < i), term.level(i));
            }
            point
        };
        let terms = part.iter().map(|(_, term)| renumbered(term)).collect();
        count_part(Job { domain, terms, max_bans: None })
    };
    terms.chunk_by(|a, b| a.0 == b.0).map(count).product()
}

fn count_part(job: Job) -> BigUint {
    let (job, mut pool) = (Arc::new(job), Pool::new(true));
    let mut lanes = Lanes::<()>::new(&job, job.walk(), None);
    let mut race = Race::new(&job, LEAST_SHARE, &mut pool);
    while lanes.next(&mut pool).is_some() {
        if let Some(family) = race.catch_up(&mut pool, lanes.work, lanes.leaves) {
            return family.count();
        }
    }
    lanes.leaves.into()
}
