//! The size of the other border.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use num_bigint::BigUint;
use petgraph::unionfind::UnionFind;

use super::rivals::Rivals;
use super::tree::{Step, Tree};
use crate::{Domain, Point};

/// Work that is not worth a thread.
const SMALL_WORK: u64 = 1 << 19;

/// About how many subtrees the threads share out.
const SHARES: usize = 512;

/// The number of maximal points above none of `terms`, in a domain that is not an explicit poset.
pub(super) fn count(domain: &Domain, terms: &[Point]) -> BigUint {
    if !domain.is_grid() || terms.iter().any(|term| term.ones().next().is_none()) {
        return count_part(Tree::new(domain, terms.to_vec()));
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
        count_part(Tree::new(&domain, part.iter().map(|(_, term)| renumbered(term)).collect()))
    };
    terms.chunk_by(|a, b| a.0 == b.0).map(count).product()
}

fn count_part(mut tree: Tree) -> BigUint {
    let (mut rivals, mut leaves) = (Rivals::new(&tree), 0u64);
    let start = tree.clone();
    while tree.work[0] < SMALL_WORK {
        match tree.step() {
            Step::Done => return leaves.into(),
            step => leaves += u64::from(step == Step::Leaf),
        }
    }
    let (next_share, solved) = (AtomicUsize::new(0), AtomicBool::new(false));
    thread::scope(|scope| {
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        let help = || count_shares(start.clone(), &next_share, |_| solved.load(Relaxed));
        // The shares of a thread that cannot be started go to the others.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, help).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        // The diagrams get this thread to themselves, or every other turn if it is the only one.
        let mut family = rivals.run(start.terms(), || helpers.iter().any(|h| !h.is_finished()));
        let own = count_shares(start.clone(), &next_share, |tree| {
            family = family.take().or_else(|| rivals.catch_up(tree));
            family.is_some()
        });
        solved.store(family.is_some(), Relaxed);
        let others =
            helpers.into_iter().map(|helper| helper.join().expect("counting never panics"));
        family.map_or_else(|| (own + others.sum::<u64>()).into(), |family| family.count())
    })
}

/// Walks the top of the tree, as every thread does, and counts the leaves of the subtrees that it
/// claims first.
fn count_shares(mut tree: Tree, next: &AtomicUsize, mut stop: impl FnMut(&Tree) -> bool) -> u64 {
    // For each depth above the shares, how many nodes it has if all branch like this path.
    let mut widths = vec![1];
    let (mut share, mut claimed, mut leaves) = (0, next.fetch_add(1, Relaxed), 0);
    while !stop(&tree) {
        let step = tree.step();
        let (depth, branches) = tree.position();
        if step == Step::Done {
            break;
        } else if depth < widths.len() {
            widths.truncate(depth + 1);
            if step == Step::Inner && widths[depth] < SHARES {
                widths.push(widths[depth] * branches);
                continue;
            }
            if claimed < share {
                claimed = next.fetch_add(1, Relaxed);
            }
            share += 1;
            if claimed >= share {
                tree.prune();
                continue;
            }
        }
        leaves += u64::from(step == Step::Leaf);
    }
    leaves
}
