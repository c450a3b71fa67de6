use std::hash::{DefaultHasher, Hash, Hasher};
use std::iter;

use mbf_learn::{Algorithm, Answer, Domain, MonotoneFn, Point, Session, Stop};
use mbf_poset::Poset;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::drive::start;

/// The queries and the rounds that it takes to learn `function` with `jobs` questions a round.
fn cost(function: &MonotoneFn, jobs: usize) -> (u64, u64) {
    let mut session = start(function.domain(), Algorithm::DualizeAdvance);
    for rounds in 0.. {
        let points: Vec<_> = iter::from_fn(|| session.ask()).take(jobs).collect();
        if points.is_empty() {
            assert_eq!(session.function().as_ref(), Some(function));
            return (session.counts().queries, rounds);
        }
        points.iter().for_each(|point| session.tell(point, function.evaluate(point)).unwrap());
    }
    unreachable!()
}

/// The queries until `cause` is first asked, when points that `skips` are untestable.
fn queries_to_reach(domain: &Domain, cause: &Point, skips: impl Fn(&Point) -> bool) -> u64 {
    let mut session = start(domain, Algorithm::DualizeAdvance);
    while let Some(point) = session.ask().filter(|point| point != cause) {
        let answer = if skips(&point) { Answer::Untestable } else { cause.is_below(&point).into() };
        session.tell(&point, answer).unwrap();
    }
    assert_eq!(session.outcome().stop, Stop::Running);
    session.counts().queries
}

fn one_in_three(point: &Point) -> bool {
    let mut hasher = DefaultHasher::new();
    point.hash(&mut hasher);
    hasher.finish().is_multiple_of(3)
}

#[test]
fn a_few_causes_among_100_000_variables_take_a_few_hundred_queries() {
    let causes = [[7, 50_000], [123, 99_999], [4_000, 4_001]].map(|c| Point::from_ones(100_000, c));
    let function = MonotoneFn::from_minimal_true(&Domain::cube(100_000).unwrap(), causes).unwrap();
    let (queries, _) = cost(&function, 1);
    assert!(queries <= 3 * 2 * 2 * 17, "{queries}");
}

#[test]
fn a_million_levels_take_about_twenty_queries_a_border_point() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for variables in 1..=3 {
        let domain = Domain::grid(vec![1_000_000; variables]).unwrap();
        let mut draw = |_| Point::from_levels((0..variables).map(|_| rng.random_range(0..999_999)));
        let function = MonotoneFn::from_minimal_true(&domain, (0..200).map(&mut draw)).unwrap();
        let border = function.minimal_true().chain(function.maximal_false()).count() as u64;
        let (queries, _) = cost(&function, 1);
        assert!(queries <= 22 * border, "{queries} for {border}");
    }
}

#[test]
fn an_explicit_chain_is_bisected() {
    let chain = Poset::new((0..1024).map(|i| i.to_string()), (1..1024).map(|i| (i - 1, i)));
    let domain = Domain::from_poset(chain.unwrap()).unwrap();
    let function = MonotoneFn::from_minimal_true(&domain, domain.element_point(345)).unwrap();
    assert!(cost(&function, 1).0 <= 12);
}

#[test]
fn untestable_points_keep_the_cost_logarithmic() {
    let (cube, cause) = (Domain::cube(10_000).unwrap(), Point::from_ones(10_000, [77, 6_543]));
    let hidden_rule = |point: &Point| point[9_000] && !point[20] || point[30] && !point[8_000];
    let (line, level) = (Domain::grid([1_000_000]).unwrap(), Point::from_levels([123_456]));
    let broken_range = |point: &Point| (123_460..999_000).contains(&point.level(0));
    let queries = [
        queries_to_reach(&cube, &cause, one_in_three),
        queries_to_reach(&cube, &cause, hidden_rule),
        queries_to_reach(&line, &level, one_in_three),
        queries_to_reach(&line, &level, broken_range),
    ];
    assert!(queries.iter().all(|&queries| queries <= 250), "{queries:?}");
}

#[test]
fn eight_questions_in_flight_take_a_fifth_of_the_rounds() {
    let (domain, mut rng) = (Domain::cube(24).unwrap(), ChaCha8Rng::seed_from_u64(1));
    let causes = (0..60).map(|_| Point::from_ones(24, index::sample(&mut rng, 24, 4)));
    let function = MonotoneFn::from_minimal_true(&domain, causes).unwrap();
    let ((alone, _), (queries, rounds)) = (cost(&function, 1), cost(&function, 8));
    assert!(rounds * 5 <= alone && queries * 10 <= alone * 13, "{alone} {queries} {rounds}");
}

#[test]
fn walks_from_points_that_hold_every_cause_head_for_different_ones() {
    let pairs = (0..8).map(|i| Point::from_ones(16, [2 * i, 2 * i + 1]));
    let function = MonotoneFn::from_minimal_true(&Domain::cube(16).unwrap(), pairs).unwrap();
    let ((alone, _), (queries, _)) = (cost(&function, 1), cost(&function, 8));
    assert!(queries * 10 <= alone * 13, "{alone} {queries}");
}

#[test]
fn a_web_of_rules_takes_few_calls_in_any_order_of_declaration() {
    let variable = |i: usize| {
        let required = [i.checked_sub(2), i.checked_sub(6)].into_iter().flatten();
        let switch = mbf_learn::Variable::switch(format!("v{i}"));
        required.fold(switch, |own, other| own.requires(format!("v{}", other / 2 * 2)))
    };
    for stride in [1, 1999, 777] {
        let domain = Domain::new((0..2000).map(|i| variable(i * stride % 2000))).unwrap();
        let cause = domain.position("v1251").unwrap();
        let builder = Session::builder(&domain)
            .learner(Algorithm::DualizeAdvance)
            .audit(mbf_learn::Audit::Off);
        let mut session = builder.start().unwrap();
        session.run(mbf_learn::from_fn(|point| point[cause])).unwrap();
        assert_eq!(session.function().unwrap().dnf(), "v1251");
        assert!(session.counts().queries <= 30, "{}", session.counts().queries);
    }
}
