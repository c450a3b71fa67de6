use std::num::NonZero;

use mbf_optimal::{Rule, Solver, optimal_sequence};
use mbf_poset::{Domain, Poset, ones};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::plain::{Plain, cube, everything, random_poset, replay, shuffled};

/// Posets with equal costs, with a few costs that often tie, and with costs too large for `u64`
/// sums to be safe.
fn cases(seed: u64, count: usize, max_len: usize) -> impl Iterator<Item = (Poset, Vec<u64>)> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(move |i| {
        let poset = random_poset(rng.random_range(1..=max_len), &mut rng);
        let range = [1..2, 0..4, 1..3, 1..1 << 44][i % 4].clone();
        let costs = (0..poset.len()).map(|_| rng.random_range(range.clone())).collect();
        (poset, costs)
    })
}

fn solver(poset: &Poset, costs: &[u64]) -> Solver {
    Solver::with_costs(poset, &costs.iter().map(|&cost| cost as f64).collect::<Vec<_>>()).unwrap()
}

fn check(poset: &Poset, costs: &[u64]) {
    let (solver, mut plain, all) =
        (solver(poset, costs), Plain::new(poset, costs), everything(poset));
    let (solution, best) = (solver.solve(), plain.best(all));
    assert!(solution.proven && solution.lower == solution.upper);
    assert_eq!(solution.functions, Some(best.0.into()));
    assert_eq!(solution.total, Some(best.1.to_string()), "{poset:?} {costs:?}");
    let optimal: Vec<_> = ones([all]).filter(|&query| plain.asking(all, query) == best).collect();
    assert_eq!(solver.optimal_queries(|| true).unwrap(), optimal);
    assert_eq!(replay(&solver, Rule::Optimal, poset, costs), best.1);
}

#[test]
fn totals_first_queries_and_policies_match_the_plain_recursion() {
    cases(1, 400, 14).for_each(|(poset, costs)| check(&poset, &costs));
}

#[test]
fn cubes_match_in_any_numbering_and_with_costs_of_any_symmetry() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for variables in [2, 3, 4, 4, 4] {
        let cube = cube(variables);
        let by_weight: [u64; 5] = std::array::from_fn(|_| rng.random_range(1..5));
        let weights = || (0..cube.len()).map(|point| point.count_ones() as usize);
        check(&cube, &weights().map(|k| by_weight[k]).collect::<Vec<_>>());
        check(&cube, &weights().map(|k| by_weight[k.min(variables - k)]).collect::<Vec<_>>());
        let shuffled = shuffled(&cube, &mut rng);
        check(&shuffled, &vec![1; cube.len()]);
        check(&shuffled, &weights().map(|_| rng.random_range(1..4)).collect::<Vec<_>>());
    }
}

#[test]
fn the_best_allowed_query_is_chosen_on_any_subset() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for (poset, costs) in cases(3, 200, 12) {
        let (solver, mut plain) = (solver(&poset, &costs), Plain::new(&poset, &costs));
        for _ in 0..8 {
            let open = everything(&poset) & (rng.random::<u64>() | rng.random::<u64>());
            let allowed = rng.random::<u64>();
            let chosen = solver.choose(Rule::Optimal, &[open], &[allowed], || true).unwrap();
            let least = ones([open & allowed]).map(|query| plain.asking(open, query)).min();
            assert!(chosen.is_none_or(|query| (open & allowed) >> query & 1 == 1));
            assert_eq!(chosen.map(|query| plain.asking(open, query)), least);
        }
    }
}

#[test]
fn each_documented_bound_holds() {
    for (poset, costs) in cases(4, 300, 11) {
        let (mut plain, all) = (Plain::new(&poset, &costs), everything(&poset));
        let cone = |element, up| poset.cone(element, up)[0];
        let (count, total) = plain.best(all);
        let huffman = count * u64::from(count.ilog2()) + 2 * (count - (1 << count.ilog2()));
        assert!(total >= huffman * costs.iter().min().unwrap());
        let mut borders = 0;
        for v in ones([all]) {
            let related = cone(v, false) | cone(v, true);
            let mut saving = costs[v] * 2 * plain.best(all & !related).0;
            borders += saving;
            for up in [false, true] {
                for u in poset.covers(v, up) {
                    saving +=
                        costs[v].min(costs[u]) * plain.best(all & !cone(v, up) & !cone(u, !up)).0;
                }
            }
            let asking = plain.asking(all, v).1;
            assert!(total >= asking - count * costs[v] + saving);
            if related.count_ones() == 2 && ones([related]).all(|u| costs[v] <= costs[u]) {
                assert_eq!(asking, total);
            }
        }
        assert!(total >= borders);
    }
}

#[test]
fn a_search_cut_short_at_any_point_brackets_the_optimum() {
    let mut unproven = 0;
    for (poset, costs) in cases(5, 24, 18) {
        let optimum = solver(&poset, &costs).solve().upper;
        for memory in (0..60).map(|i| i * i * 40) {
            let solution = solver(&poset, &costs).memory_limit(memory).solve();
            assert!(solution.lower <= optimum * (1.0 + 1e-12), "{solution:?} {optimum}");
            assert!(solution.upper >= optimum * (1.0 - 1e-12), "{solution:?} {optimum}");
            assert_eq!(solution.proven, solution.limit.is_none());
            unproven += usize::from(!solution.proven && solution.total.is_some());
        }
    }
    assert!(unproven > 10, "{unproven}");
}

#[test]
fn threads_change_no_result() {
    let grids = [&[2; 5][..], &[3, 3, 3], &[5, 6]].map(|levels| Domain::grid(levels.to_vec()));
    for poset in grids.map(|grid| grid.unwrap().to_poset().unwrap()) {
        let results = [1, 2, 5].map(|threads| {
            let solver = Solver::new(&poset).threads(NonZero::new(threads).unwrap());
            let choice = solver.choose(Rule::Optimal, &[!0], &[!0], || true);
            (choice, solver.solve().total, solver.optimal_queries(|| true))
        });
        assert!(results.iter().all(|result| *result == results[0]));
    }
}

#[test]
fn sequences_priced_by_a_sum_have_the_same_optimum() {
    for (poset, costs) in cases(7, 60, 6).filter(|(_, costs)| costs[0] < 4) {
        let sum = |asked: &[(usize, bool)]| asked.iter().map(|&(i, _)| costs[i] as f64).sum();
        let (optimum, solver) =
            (optimal_sequence(&poset, &[], sum).unwrap(), solver(&poset, &costs));
        assert!((optimum.mean - solver.solve().upper).abs() < 1e-9);
        assert_eq!(optimum.queries, solver.optimal_queries(|| true).unwrap());
    }
}
