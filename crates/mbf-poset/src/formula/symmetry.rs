//! Which members of a family of sets can trade places.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashSet;

use crate::dualize::holders;

/// The numbers below `bound` in sorted classes, such that swapping two of one class leaves the
/// family as it is. Each set must be sorted, and each number must be in some set.
pub(super) fn classes(bound: usize, sets: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let (holders, known) =
        (holders(bound, sets), FxHashSet::from_iter(sets.iter().map(|s| &s[..])));
    let keys: Vec<_> = (0..bound).map(scramble).collect();
    let sums: Vec<_> = sets.iter().map(|s| s.iter().fold(0, |sum, &i| sum ^ keys[i])).collect();
    let rest = |set: usize, member: usize| sums[set] ^ keys[member];
    let mut by_rest = Vec::from_iter(
        (0..sets.len())
            .flat_map(|set| sets[set].iter().map(move |&member| (rest(set, member), member))),
    );
    by_rest.sort_unstable();

    let mut swapped = Vec::new();
    let mut can_swap = |a: usize, b: usize| {
        holders[a].len() == holders[b].len()
            && holders[a].iter().all(|&set| {
                let Err(place) = sets[set].binary_search(&b) else { return true };
                swapped.clone_from(&sets[set]);
                swapped.insert(place, b);
                swapped.retain(|&member| member != a);
                known.contains(&swapped[..])
            })
    };
    let (mut classes, mut is_placed) = (Vec::new(), vec![false; bound]);
    for a in 0..bound {
        if std::mem::replace(&mut is_placed[a], true) {
            continue;
        }
        // Take any set with `a`. A partner is in it too, or else stands in for `a` in another.
        let (set, mut class) = (holders[a][0], vec![a]);
        let alike = &by_rest[by_rest.partition_point(|&(hash, _)| hash < rest(set, a))..];
        let stand_ins = alike.iter().take_while(|(hash, _)| *hash == rest(set, a));
        for &b in sets[set].iter().chain(stand_ins.map(|(_, member)| member)) {
            if !is_placed[b] && can_swap(a, b) {
                is_placed[b] = true;
                class.push(b);
            }
        }
        class.sort_unstable();
        classes.push(class);
    }
    classes
}

/// Hashes only propose partners, so the classes do not depend on them.
fn scramble(number: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    number.hash(&mut hasher);
    hasher.finish()
}
