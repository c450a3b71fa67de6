//! An order of variables that keeps decision diagrams small, whatever their numbering.

use crate::Point;

/// Rough word operations that [`clustered`] takes.
pub(super) fn cost(sets: &[Point], variables: usize) -> u64 {
    (variables as u64).pow(3) / 2 + sets.iter().map(|set| set.weight().pow(2)).sum::<u64>()
}

/// The sorted `variables` of `sets`, with those that keep the same company side by side.
///
/// The variables of one module meet every outside variable in the same proportions. So this
/// compares those proportions, and merges the two most similar groups until one is left.
pub(super) fn clustered(sets: &[Point], variables: &[usize]) -> Vec<usize> {
    let mut company = vec![vec![0f32; variables.len()]; variables.len()];
    for set in sets {
        let members: Vec<_> = set.ones().filter_map(|i| variables.binary_search(&i).ok()).collect();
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
