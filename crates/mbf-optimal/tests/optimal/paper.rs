//! The results of Torvik and Triantaphyllou, as corrected in `docs/optimal.md`.

use mbf_optimal::{Rule, Solver, library, optimal_sequence};
use mbf_poset::{Poset, ones};

use crate::plain::{chain, cube, replay, sawtooth};

fn total(poset: &Poset) -> u128 {
    let solution = Solver::new(poset).solve();
    assert!(solution.proven);
    solution.total.unwrap().parse().unwrap()
}

fn replay_on_cube(rule: Rule, variables: usize) -> u64 {
    let cube = cube(variables);
    replay(&Solver::new(&cube), rule, &cube, &[1; 64])
}

#[test]
fn cubes_have_the_published_optima_and_first_queries() {
    assert_eq!([0, 1, 2, 3, 4, 5].map(|n| total(&cube(n))), [2, 5, 16, 91, 1286, 103_204]);
    for (variables, weights) in [(3, 1..=2), (4, 2..=2), (5, 2..=3)] {
        let points = (0..1usize << variables).filter(|point| weights.contains(&point.count_ones()));
        assert!(points.eq(Solver::new(&cube(variables)).optimal_queries(|| true).unwrap()));
    }
}

#[test]
fn each_rule_has_its_total() {
    let totals = |rule| [1, 2, 3, 4, 5].map(|variables| replay_on_cube(rule, variables));
    assert_eq!(totals(Rule::Optimal), [5, 16, 91, 1286, 103_204]);
    assert_eq!(totals(Rule::Greedy), [5, 16, 92, 1303, 105_163]);
    assert_eq!(totals(Rule::Border), [5, 16, 91, 1287, 103_395]);
    assert_eq!(totals(Rule::Halving), [5, 16, 91, 1286, 103_254]);
}

#[test]
#[ignore = "plays four rules against 7,828,354 functions; run it in release"]
fn six_variables_replay_to_their_totals() {
    let cube = cube(6);
    let solver = Solver::new(&cube);
    assert_eq!(solver.solve().total.unwrap(), "185219952");
    let rules = [Rule::Optimal, Rule::Greedy, Rule::Border, Rule::Halving];
    let totals = rules.map(|rule| replay(&solver, rule, &cube, &[1; 64]));
    assert_eq!(totals, [185_219_952, 190_473_712, 185_504_635, 185_509_548]);
    let middle: Vec<_> = (0..64usize).filter(|point| point.count_ones() == 3).collect();
    assert_eq!(solver.optimal_queries(|| true).unwrap(), middle);
}

#[test]
fn the_library_is_table_two() {
    assert_eq!([1, 2, 3, 4].map(|n| library(&cube(n)).unwrap().len()), [3, 5, 13, 84]);
    let mut by_size = [0; 33];
    library(&cube(5)).unwrap().iter().for_each(|poset| by_size[poset.len()] += 1);
    let expected = [
        1, 1, 1, 1, 3, 4, 11, 19, 44, 84, 171, 301, 492, 668, 802, 799, 713, 555, 417, 282, 197,
        123, 83, 48, 33, 18, 12, 6, 5, 2, 2, 1, 1,
    ];
    assert_eq!((by_size, by_size.iter().sum()), (expected, 5900));
}

#[test]
fn balanced_cones_miss_the_optimum_on_some_posets() {
    let misses = |poset: &&Poset| {
        let size = |element, up| ones(poset.cone(element, up).iter().copied()).count();
        let imbalance = |element| size(element, false).abs_diff(size(element, true));
        let optimal = Solver::new(poset).optimal_queries(|| true).unwrap();
        optimal.into_iter().map(imbalance).min() != (0..poset.len()).map(imbalance).min()
    };
    assert_eq!([4, 5].map(|n| library(&cube(n)).unwrap().iter().filter(misses).count()), [7, 442]);
}

#[test]
fn chains_are_bisected() {
    for len in (1..70).chain([128, 129, 199, 1024]) {
        let bits = u128::from(usize::ilog2(len) + 1);
        assert_eq!(total(&chain(len)), (bits + 1) * (len as u128 + 1) - (1 << bits));
    }
    assert!(Solver::new(&chain(100)).optimal_queries(|| true).unwrap().contains(&50));
}

#[test]
fn sawteeth_are_asked_from_an_end() {
    let (mut counts, mut totals) = (vec![1u128, 2], vec![0, 2]);
    for len in 2..=160 {
        counts.push(counts[len - 1] + counts[len - 2]);
        totals.push(totals[len - 1] + totals[len - 2] + counts[len]);
    }
    for len in (1..40).chain([64, 65, 120, 160]) {
        assert_eq!(total(&sawtooth(len)), totals[len]);
    }
    let solver = Solver::new(&sawtooth(120));
    assert!((solver.solve().upper - (0.723_606_8 * 120.0 + 0.229_179_6)).abs() < 1e-5);
    assert_eq!(solver.optimal_queries(|| true).unwrap(), [0, 119]);
}

/// A search for p keywords costs p for each article that it reads. After a search for some of the
/// same keywords has found articles (false), only those are read.
fn keyword_search(asked: &[(usize, bool)]) -> f64 {
    let articles = |keywords: usize| 1000.0 / f64::from(1 << (2 * keywords.count_ones()));
    let price = |(i, &(keywords, _)): (usize, &(usize, bool))| {
        let found = asked[..i].iter().filter(|&&(some, none)| !none && some & !keywords == 0);
        f64::from(keywords.count_ones())
            * found.map(|&(some, _)| articles(some)).fold(1000.0, f64::min)
    };
    asked.iter().enumerate().map(price).sum()
}

#[test]
fn the_order_of_keyword_searches_matters() {
    assert_eq!(keyword_search(&[(0b101, false), (0b111, true)]), 2.0 * 1000.0 + 3.0 * 62.5);
    assert_eq!(keyword_search(&[(0b111, true), (0b101, false)]), 5.0 * 1000.0);

    let mut calls = 0;
    let counted = |asked: &[_]| {
        calls += 1;
        keyword_search(asked)
    };
    let optimum = optimal_sequence(&cube(2), &[], counted).unwrap();
    assert_eq!((optimum.leaves, calls), (76, 76));
    // The empty search is free, and five functions then search for one keyword. Where that finds
    // articles (three functions), the pair is cheap and comes next; one of them is then done.
    let total = 5.0 * 1000.0 + 3.0 * 500.0 + 4.0 * 1000.0;
    assert_eq!((optimum.mean, optimum.queries), (total / 6.0, vec![0]));
    let next = optimal_sequence(&cube(2), &[(0, false)], keyword_search).unwrap();
    assert_eq!(next.queries, [1, 2]);
    let done = optimal_sequence(&cube(2), &[(3, false)], keyword_search).unwrap();
    assert_eq!((done.mean, done.queries), (2000.0, vec![]));
}
