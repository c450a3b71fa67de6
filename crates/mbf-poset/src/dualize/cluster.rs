//! Orders of variables that keep decision diagrams small, whatever their numbering.

use crate::Bits;

/// Clustering takes memory for each two variables.
const MAX_CLUSTERED: usize = 2048;
/// How many times closer the members of sets must come for the given order to be set aside.
const MIN_GAIN: u64 = 4;

/// The variables of `sets` in rising order, or else breadth first if that brings the members of
/// each set much closer together, as it does for a path that is numbered at random.
pub(super) fn banded(sets: &[Vec<usize>]) -> Vec<usize> {
    let rising = variables(sets);
    let uses = holders(rising.last().map_or(0, |last| last + 1), sets);
    let (mut order, mut ranks, mut read) = (Vec::new(), vec![None; uses.len()], 0);
    let mut unseen = Vec::from_iter(sets.iter().map(Some));
    for start in &rising {
        let mut found = vec![std::slice::from_ref(start)];
        loop {
            for &variable in found.drain(..).flatten() {
                if ranks[variable].is_none() {
                    ranks[variable] = Some(order.len());
                    order.push(variable);
                }
            }
            let Some(&variable) = order.get(read) else { break };
            found.extend(uses[variable].iter().filter_map(|&id| Some(&unseen[id].take()?[..])));
            read += 1;
        }
    }
    let spread = |rank: &dyn Fn(usize) -> usize| -> u64 {
        let gaps = sets.iter().flat_map(|set| set.iter().map(|&i| rank(i).abs_diff(rank(set[0]))));
        gaps.map(|gap| gap as u64).sum()
    };
    let is_closer = MIN_GAIN * spread(&|i| ranks[i].unwrap_or(0)) < spread(&|i| i);
    if is_closer { order } else { rising }
}

/// For each number below `bound`, the sets that have it.
pub(crate) fn holders(bound: usize, sets: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut holders = vec![Vec::new(); bound];
    sets.iter().enumerate().for_each(|(id, set)| set.iter().for_each(|&i| holders[i].push(id)));
    holders
}

fn variables(sets: &[Vec<usize>]) -> Vec<usize> {
    let bound = sets.iter().flatten().max().map_or(0, |last| last + 1);
    Bits::of(bound, sets.iter().flatten().copied()).iter().collect()
}

/// Rough word operations that [`clustered`] takes.
pub(super) fn cost(sets: &[Vec<usize>], variables: usize) -> u64 {
    let pairs = sets.iter().map(|set| (set.len() as u64).pow(2)).sum::<u64>();
    if variables > MAX_CLUSTERED { u64::MAX } else { (variables as u64).pow(3) + pairs }
}

/// The variables of `sets`, with those that keep the same company side by side.
///
/// The variables of one module meet every outside variable in the same proportions. So this
/// compares those proportions, and merges the two most similar groups until one is left.
pub(super) fn clustered(sets: &[Vec<usize>]) -> Vec<usize> {
    let variables = variables(sets);
    let mut company = vec![vec![0f32; variables.len()]; variables.len()];
    for set in sets {
        let members: Vec<_> = set.iter().filter_map(|i| variables.binary_search(i).ok()).collect();
        members.iter().for_each(|&a| members.iter().for_each(|&b| company[a][b] += 1.0));
    }
    let mut groups: Vec<_> = (company.iter().enumerate())
        .map(|(id, counts)| Group { id, members: vec![variables[id]], uses: counts[id] })
        .collect();
    let mut similarity = cosines(&company);
    while groups.len() > 1 {
        let pairs = (0..groups.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let score = |&(a, b): &(usize, usize)| similarity[groups[a].id][groups[b].id].to_bits();
        let Some((a, b)) = pairs.max_by_key(score) else { break };
        let mut pair = [groups.remove(a), groups.remove(b)];
        pair.sort_by(|a, b| (b.uses / b.len()).total_cmp(&(a.uses / a.len())));
        let [mut first, second] = pair;
        for Group { id, .. } in &groups {
            let sum = |group: &Group| similarity[group.id][*id] * group.len();
            let mean = (sum(&first) + sum(&second)) / (first.len() + second.len());
            (similarity[first.id][*id], similarity[*id][first.id]) = (mean, mean);
        }
        first.members.extend(second.members);
        first.uses += second.uses;
        groups.push(first);
    }
    groups.pop().map_or(Vec::new(), |group| group.members)
}

struct Group {
    id: usize,
    members: Vec<usize>,
    /// How often the members occur in sets.
    uses: f32,
}

impl Group {
    fn len(&self) -> f32 {
        self.members.len() as f32
    }
}

/// The cosine of the angle between each two rows of a symmetric matrix.
fn cosines(rows: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let norms: Vec<_> =
        rows.iter().map(|row| row.iter().map(|x| x * x).sum::<f32>().sqrt()).collect();
    let with_all = |(row, norm): (&Vec<f32>, &f32)| {
        let mut products = vec![0.0; rows.len()];
        for (weight, other) in row.iter().zip(rows).filter(|(weight, _)| **weight > 0.0) {
            products.iter_mut().zip(other).for_each(|(sum, x)| *sum += weight * x);
        }
        products.iter().zip(&norms).map(|(product, other)| product / (norm * other)).collect()
    };
    rows.iter().zip(&norms).map(with_all).collect()
}
