use std::collections::HashMap;

use mbf_poset::{Domain, Poset, Variable};
use mbf_sample::Uniform;

/// Pearson's statistic as a standard score, for draws that should be uniform on `functions` values.
fn chi_square_score(draws: impl Iterator<Item = mbf_poset::MonotoneFn>, functions: usize) -> f64 {
    let mut counts = HashMap::<Vec<_>, f64>::new();
    draws.for_each(|draw| *counts.entry(draw.minimal_true().collect()).or_default() += 1.0);
    assert_eq!(counts.len(), functions);
    let expected = counts.values().sum::<f64>() / functions as f64;
    let statistic: f64 = counts.values().map(|count| (count - expected).powi(2) / expected).sum();
    let freedom = (functions - 1) as f64;
    (statistic - freedom) / (2.0 * freedom).sqrt()
}

#[test]
fn draws_pass_a_chi_square_test_on_every_kind_of_domain() {
    let fence = Poset::new(["a", "b", "c", "d", "e"], [(1, 0), (1, 2), (3, 2), (3, 4)]).unwrap();
    let rules = [Variable::switch("a"), Variable::switch("b").requires("a"), Variable::switch("c")];
    for (domain, functions, draws) in [
        (Domain::cube(0), 2, 1_000),
        (Domain::cube(4), 168, 50_000),
        (Domain::cube(5), 7581, 150_000),
        (Domain::grid([3, 3, 3]), 980, 50_000),
        (Domain::new(rules), 10, 20_000),
        (Domain::from_poset(fence), 13, 20_000),
    ] {
        let domain = domain.unwrap();
        let score = chi_square_score(Uniform::seeded(&domain, 1).unwrap().take(draws), functions);
        assert!(score < 4.0, "{domain:?}: {score}");
    }
}

#[test]
fn the_first_draw_of_a_stream_is_uniform_too() {
    let domain = Domain::cube(2).unwrap();
    let firsts = (0..3000).map(|seed| Uniform::seeded(&domain, seed).unwrap().draw());
    assert!(chi_square_score(firsts, 6) < 4.0);
}

#[test]
fn a_domain_out_of_reach_is_refused_with_the_limit() {
    let message = |domain: Result<Domain, _>| {
        Uniform::seeded(&domain.unwrap(), 0).err().map(|error| error.to_string()).unwrap()
    };
    assert!(message(Domain::cube(13)).contains("at most 12 on/off variables"));
    assert!(message(Domain::grid([1000; 9])).contains("at most 65536 points"));
}
