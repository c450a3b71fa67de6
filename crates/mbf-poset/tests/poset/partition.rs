//! Components, layers and chains against brute force.

use mbf_poset::{Domain, Point, Poset};
use petgraph::algo::{connected_components, maximum_matching};
use petgraph::graph::UnGraph;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Random orders whose numbering is not a linear extension.
fn posets(most: usize) -> impl Strategy<Value = Poset> {
    (1..=most).prop_flat_map(|len| {
        let numbering = Just(Vec::from_iter(0..len)).prop_shuffle();
        (numbering, vec((0..len, 0..len), 0..3 * len)).prop_map(move |(number, pairs)| {
            let pairs = pairs.into_iter().filter(|(a, b)| a != b);
            let pairs = pairs.map(|(a, b)| (number[a.min(b)], number[a.max(b)]));
            Poset::new((0..len).map(|i| format!("e{i}")), pairs).unwrap()
        })
    })
}

fn strict_pairs(poset: &Poset) -> Vec<(usize, usize)> {
    let pairs = (0..poset.len()).flat_map(|a| (0..poset.len()).map(move |b| (a, b)));
    pairs.filter(|&(a, b)| a != b && poset.is_below(a, b)).collect()
}

/// Which part each element is in. Checks that it is exactly one.
fn part_numbers(poset: &Poset, parts: &[Vec<usize>]) -> Vec<usize> {
    assert_eq!(parts.concat().len(), poset.len());
    (0..poset.len()).map(|i| parts.iter().position(|part| part.contains(&i)).unwrap()).collect()
}

fn checked_chain_count(poset: &Poset) -> usize {
    let chains = poset.chains();
    part_numbers(poset, &chains);
    assert!(chains.iter().all(|chain| chain.is_sorted_by(|&a, &b| poset.is_below(a, b))));
    chains.len()
}

/// The textbook recursion: each chain times a variable's levels is peeled into hooks.
fn plain_symmetric_chains(counts: &[u32]) -> Vec<Vec<Point>> {
    let mut chains = vec![vec![Point::zero(counts.len())]];
    for (variable, &count) in counts.iter().enumerate() {
        for chain in std::mem::take(&mut chains) {
            for (level, corner) in (0..count).zip((0..chain.len()).rev()) {
                let side = chain[..corner].iter().map(|point| point.with_level(variable, level));
                let rise = (level..count).map(|level| chain[corner].with_level(variable, level));
                chains.push(side.chain(rise).collect());
            }
        }
    }
    chains
}

fn check_symmetric_chains(counts: &[u32]) {
    let domain = Domain::grid(counts.iter().copied()).unwrap();
    let mut plain = plain_symmetric_chains(counts);
    let mut points = plain.concat();
    points.sort();
    assert!(domain.points().eq(points));
    for chain in &plain {
        assert_eq!(chain[0].weight() + chain.last().unwrap().weight(), domain.top().weight());
    }
    for (longest_first, sign) in [(false, 1), (true, -1)] {
        plain.sort_by_key(|chain| (sign * chain.len() as i64, chain[0].clone()));
        let chains = domain.symmetric_chains(longest_first).unwrap();
        let listed = chains.map(|chain| (0..=chain.steps()).map(|i| chain.point(i)).collect());
        assert_eq!(listed.collect::<Vec<Vec<_>>>(), plain);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..Default::default() })]

    #[test]
    fn components_are_closed_and_as_many_as_the_graph_has(poset in posets(140)) {
        let components = poset.components();
        let part = part_numbers(&poset, &components);
        prop_assert!(strict_pairs(&poset).iter().all(|&(a, b)| part[a] == part[b]));
        prop_assert_eq!(components.len(), connected_components(&poset.to_graph()));
    }

    #[test]
    fn an_element_is_one_layer_above_the_highest_below_it(poset in posets(140)) {
        let layer = part_numbers(&poset, &poset.layers());
        let mut expected = vec![0; poset.len()];
        for (a, b) in strict_pairs(&poset) {
            expected[b] = expected[b].max(layer[a] + 1);
        }
        prop_assert_eq!(layer, expected);
    }

    #[test]
    fn chains_are_as_many_as_the_largest_antichain(poset in posets(11)) {
        let pairs = strict_pairs(&poset);
        let is_antichain = |set: &u32| pairs.iter().all(|&(a, b)| set >> a & set >> b & 1 == 0);
        let width = (0..1 << poset.len()).filter(is_antichain).map(u32::count_ones).max();
        prop_assert_eq!(Some(checked_chain_count(&poset) as u32), width);
    }

    #[test]
    fn chains_agree_with_a_general_matching(poset in posets(140)) {
        let edges = strict_pairs(&poset).into_iter().map(|(a, b)| (2 * a as u32, 2 * b as u32 + 1));
        let matching = maximum_matching(&UnGraph::<(), ()>::from_edges(edges)).len();
        prop_assert_eq!(checked_chain_count(&poset), poset.len() - matching);
    }

    #[test]
    fn symmetric_chains_of_grids_follow_the_recursion(counts in vec(1..7u32, 0..5)) {
        check_symmetric_chains(&counts);
    }
}

#[test]
fn symmetric_chains_of_cubes_follow_the_recursion() {
    (0..=9).for_each(|n| check_symmetric_chains(&vec![2; n]));
}

#[test]
fn symmetric_chains_of_a_huge_cube_start_at_once() {
    let domain = Domain::cube(1001).unwrap();
    let shortest = domain.symmetric_chains(false).unwrap().next().unwrap();
    assert_eq!([0, 1, 2].map(|steps| shortest.point(steps).weight()), [500, 501, 501]);
    assert_eq!(domain.symmetric_chains(true).unwrap().next().unwrap().point(1001), domain.top());
}

#[test]
fn the_empty_poset_has_no_parts() {
    let poset = Poset::new([""; 0], []).unwrap();
    assert!([poset.components(), poset.layers(), poset.chains()].iter().all(Vec::is_empty));
}
