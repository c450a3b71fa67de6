use mbf_optimal::{Error, Limit, Rule, Solution, Solver, library, optimal_sequence};
use mbf_poset::{BigUint, Poset};

use crate::plain::{chain, cube, numbered, sawtooth};

#[test]
fn bad_costs_are_refused_by_name() {
    let poset = Poset::new(["low", "high"], [(0, 1)]).unwrap();
    for cost in [-1.0, f64::NAN, f64::INFINITY] {
        let error = Solver::with_costs(&poset, &[1.0, cost]).err().unwrap();
        assert!(error.to_string().contains("\"high\""), "{error}");
        assert!(matches!(optimal_sequence(&poset, &[], |_| cost), Err(Error::BadCost { .. })));
    }
    let error = Solver::with_costs(&poset, &[1.0]).err();
    assert_eq!(error, Some(Error::CostCount { expected: 2, found: 1 }));
    assert_eq!(optimal_sequence(&poset, &[(0, true), (1, true)], |_| 1.0), Err(Error::NotOpen(1)));
}

#[test]
fn decimal_costs_are_exact_at_any_scale() {
    let solve = |costs: &[f64]| Solver::with_costs(&chain(2), costs).unwrap().solve();
    assert_eq!(solve(&[0.1, 0.2]).total.unwrap(), "0.7");
    assert_eq!(solve(&[1500.0, 2500.0]).total.unwrap(), "9500");
    assert_eq!(solve(&[1e-9, 1e9]).total.unwrap(), "2000000000.000000003");
    assert_eq!(solve(&[0.0, -0.0]).total.unwrap(), "0");
    assert_eq!(solve(&[3e-300, 3e-300]).upper, 5e-300);
    assert_eq!(solve(&[1e-300, 3e300]).upper, 2e300);
}

#[test]
fn unrelated_parts_have_no_limit_on_their_product() {
    let solution = Solver::new(&numbered(600, (0..300).map(|i| (i, i + 300)))).solve();
    let count = BigUint::from(3u8).pow(300);
    assert_eq!(solution.total, Some((&count * 500u32).to_string()));
    assert_eq!((solution.functions, solution.proven), (Some(count), true));
    let empty = Solver::new(&numbered(0, [])).solve();
    assert_eq!((empty.total.unwrap(), empty.upper, empty.proven), ("0".into(), 0.0, true));
}

#[test]
fn larger_inputs_get_a_bracket() {
    let check = |solution: Solution, limit, inside: f64| {
        assert_eq!((solution.proven, solution.limit), (false, Some(limit)));
        assert!(solution.lower <= inside && inside <= solution.upper, "{solution:?}");
    };
    check(Solver::new(&cube(6)).memory_limit(1 << 20).solve(), Limit::Memory, 23.66);
    check(Solver::new(&cube(7)).solve_while(|_| false), Limit::Time, 43.0);
    check(Solver::new(&cube(8)).memory_limit(1 << 20).solve(), Limit::Memory, 77.0);
    check(Solver::new(&chain(2047)).solve(), Limit::Size, 11.0);
    check(Solver::new(&sawtooth(1000)).solve(), Limit::Size, 723.83);
    for (variables, optimum) in [(0, 1.0), (1, 5.0 / 3.0), (5, 13.61), (6, 23.66)] {
        check(Solution::cube_bracket(variables).unwrap(), Limit::Size, optimum);
    }
    assert!(Solution::cube_bracket(1000).unwrap().upper.is_finite());
    let stopped = Solver::new(&cube(7)).choose(Rule::Optimal, &[!0; 2], &[!0; 2], || false);
    assert_eq!(stopped, Err(Limit::Time));
}

#[test]
fn exhaustive_routines_refuse_large_inputs() {
    assert!(matches!(optimal_sequence(&cube(6), &[], |_| 1.0), Err(Error::TooLarge { .. })));
    assert!(matches!(library(&cube(8)), Err(Error::TooLarge { .. })));
    assert!(matches!(Solver::new(&cube(6)).decision_tree(|| true), Err(Error::TooLarge { .. })));
    assert!(matches!(Solution::cube_bracket(usize::MAX), Err(Error::TooLarge { .. })));
}

#[test]
fn the_decision_tree_has_a_leaf_for_each_function() {
    let dot = Solver::new(&cube(3)).decision_tree(|| true).unwrap();
    assert_eq!((dot.matches("gray90").count(), dot.matches("?\"").count()), (20, 19));
    let hostile = Poset::new(["\"]; evil [label=\""], []).unwrap();
    let dot = Solver::new(&hostile).decision_tree(|| true).unwrap();
    assert!(dot.contains(r#"[label="\"]; evil [label=\"?"]"#), "{dot}");
}
