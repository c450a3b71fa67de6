use mbf_poset::{Domain, MonotoneFn, NotDual, Point, check_borders, count_transversals};
use num_bigint::BigUint;
use rand::seq::{SliceRandom, index};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cases::{Case, sorted};
use crate::function::widened;

#[test]
fn either_border_gives_the_other() {
    for case in (0..600).map(Case::new) {
        let (trues, falses) = (case.border(true), case.border(false));
        let from_true = MonotoneFn::from_minimal_true(&case.domain, case.causes.clone()).unwrap();
        if let Some((wide, widen)) = widened(&case.domain) {
            let function =
                MonotoneFn::from_minimal_true(&wide, trues.iter().map(|p| widen(p, 0))).unwrap();
            assert_eq!(
                sorted(function.maximal_false()),
                sorted(falses.iter().map(|p| widen(p, 1)))
            );
            assert_eq!(function.border_len(false), falses.len().into());
        }
        assert_eq!(sorted(from_true.maximal_false()), falses);
        assert_eq!(from_true.border_len(false), falses.len().into());
        let from_false = MonotoneFn::from_maximal_false(&case.domain, falses).unwrap();
        assert_eq!(from_false.border_len(true), trues.len().into());
        assert_eq!(sorted(from_false.minimal_true()), trues);
    }
}

#[test]
fn a_size_limit_keeps_exactly_the_small_points() {
    for (case, max_size) in (0..400).map(Case::new).zip([0, 1, 2, 3, 4].into_iter().cycle()) {
        let wide = widened(&case.domain);
        for value in [false, true] {
            let (mut small, given) = (case.border(value), case.border(!value));
            small.retain(|point| case.domain.conditions(point, value).len() <= max_size);
            let build = |domain, points: Vec<Point>| match value {
                true => MonotoneFn::from_maximal_false(domain, points).unwrap(),
                false => MonotoneFn::from_minimal_true(domain, points).unwrap(),
            };
            let function = build(&case.domain, given.clone());
            assert_eq!(sorted(function.border_up_to(value, max_size)), small);
            assert_eq!(function.border_len_up_to(value, max_size), small.len().into());
            if let Some((wide, widen)) = &wide {
                let function = build(wide, given.iter().map(|p| widen(p, value.into())).collect());
                assert_eq!(function.border_up_to(value, max_size).count(), small.len());
                assert_eq!(function.border_len_up_to(value, max_size), small.len().into());
            }
        }
    }
}

#[test]
fn a_long_ring_is_counted_whatever_its_numbering() {
    let mut order: Vec<_> = (0..3000).collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
    let ring = Vec::from_iter((0..3000).map(|i| vec![order[i], order[(i + 1) % 3000]]));
    // The minimal vertex covers of a ring number Perrin's sequence.
    let step = |[a, b, c]: [BigUint; 3], _| [b.clone(), c, a + b];
    let [expected, ..] = (0..3000).fold([3u8, 0, 2].map(BigUint::from), step);
    assert_eq!(count_transversals(&ring, usize::MAX).unwrap(), expected);
    let points = ring.into_iter().map(|edge| Point::from_ones(3000, edge));
    let function = MonotoneFn::from_minimal_true(&Domain::cube(3000).unwrap(), points).unwrap();
    assert_eq!(function.border_len(false), expected);
}

#[test]
fn a_huge_border_is_listed_lazily() {
    let domain = Domain::cube(100_000).unwrap();
    let pairs = (0..100).map(|i| Point::from_ones(100_000, [i, 99_999 - i]));
    let function = MonotoneFn::from_minimal_true(&domain, pairs).unwrap();
    assert_eq!(function.maximal_false().take(50).filter(|p| p.weight() == 99_900).count(), 50);
}

#[test]
fn a_million_levels_cost_no_more_than_a_few() {
    let domain = Domain::grid([1_000_000; 2]).unwrap();
    let stairs = (0..100).map(|i| Point::from_levels([i * 9_001, (99 - i) * 7_001]));
    let function = MonotoneFn::from_minimal_true(&domain, stairs).unwrap();
    let corners = (1..100).map(|i| Point::from_levels([i * 9_001 - 1, (100 - i) * 7_001 - 1]));
    assert_eq!(sorted(function.maximal_false()), sorted(corners));
}

/// Berge's method: the transversals of one more set at a time.
fn plain_transversals(sets: &[u64]) -> Vec<u64> {
    sets.iter().fold(vec![0], |old, &set| {
        let (kept, missed): (Vec<_>, Vec<_>) = old.into_iter().partition(|t| t & set != 0);
        let grown = missed.iter().flat_map(|t| mbf_poset::ones([set]).map(move |i| t | 1 << i));
        let grown: Vec<_> = grown.filter(|t| kept.iter().all(|other| other & !t != 0)).collect();
        [kept, grown].concat()
    })
}

#[test]
fn inputs_large_enough_for_diagrams_and_threads_agree_with_the_plain_method() {
    let (domain, mut rng) = (Domain::cube(40).unwrap(), ChaCha8Rng::seed_from_u64(1));
    for (variables, size, count) in
        [(22, 3, 40), (20, 8, 200), (40, 25, 60), (30, 2, 40), (18, 7, 900)]
    {
        let mut order: Vec<_> = (0..variables).collect();
        let mut draw = |_| order.partial_shuffle(&mut rng, size).0.iter().map(|i| 1u64 << i).sum();
        let sets: Vec<u64> = (0..count).map(&mut draw).collect();
        let expected =
            sorted(plain_transversals(&sets).iter().map(|t| Point::from_words(40, [!t])));
        let points = sets.iter().map(|&set| Point::from_words(40, [set]));
        let function = MonotoneFn::from_minimal_true(&domain, points).unwrap();
        assert_eq!(sorted(function.maximal_false()), expected);
        assert_eq!(function.border_len(false), expected.len().into());
        assert_eq!(check_borders(&domain, &sorted(function.minimal_true()), &expected), Ok(()));
        // Each width has a walk of its own.
        let max_size = 41 - expected.iter().map(Point::weight).max().unwrap() as usize;
        let small = expected.iter().filter(|p| p.weight() as usize + max_size >= 40).count();
        let lists = Vec::from_iter(sets.iter().map(|&set| mbf_poset::ones([set]).collect()));
        assert_eq!(count_transversals(&lists, max_size).unwrap(), small.into());
        for width in [40, 120, 400, 5000] {
            let spread = |set: &Vec<_>| Point::from_ones(width, set.iter().map(|i| i * width / 40));
            let domain = Domain::cube(width).unwrap();
            let function =
                MonotoneFn::from_minimal_true(&domain, lists.iter().map(spread)).unwrap();
            assert_eq!(function.maximal_false().count(), expected.len());
            assert_eq!(function.border_up_to(false, max_size).count(), small);
            assert_eq!(function.border_len_up_to(false, max_size), small.into());
        }
    }
}

#[test]
fn repeated_parts_are_counted_whatever_their_numbering() {
    let mut order: Vec<_> = (0..161).collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
    let triples = (0..80).map(|i| Point::from_ones(161, [order[160], order[i], order[i + 80]]));
    let function = MonotoneFn::from_minimal_true(&Domain::cube(161).unwrap(), triples).unwrap();
    assert_eq!(function.border_len(false), BigUint::from((1u128 << 80) + 1));
}

#[test]
fn the_checker_accepts_true_borders_and_shows_what_is_wrong_with_others() {
    for mut case in (0..600).map(Case::new) {
        let mut borders = [false, true].map(|value| case.border(value));
        assert_eq!(check_borders(&case.domain, &borders[1], &borders[0]), Ok(()));
        let side = &mut borders[case.rng.random_range(0..2)];
        if side.is_empty() || case.rng.random() {
            side.push(case.points[case.rng.random_range(0..case.points.len())].clone());
        } else {
            side.remove(case.rng.random_range(0..side.len()));
        }
        let settles = |value: bool, point: &Point| {
            borders[usize::from(value)].iter().filter(|own| own.implies(value, point)).count()
        };
        match check_borders(&case.domain, &borders[1], &borders[0]).unwrap_err() {
            NotDual::Overlap(conflict) => {
                assert!(
                    borders[1].contains(&conflict.true_at)
                        && borders[0].contains(&conflict.false_at)
                );
                assert!(conflict.true_at.is_below(&conflict.false_at));
            }
            NotDual::Redundant { point, implied_by } => {
                let value = settles(true, &point) > 0;
                assert!(implied_by.implies(value, &point) && settles(value, &point) > 1);
            }
            NotDual::Unclassified(point) => {
                assert!(case.points.contains(&point));
                assert_eq!(settles(true, &point) + settles(false, &point), 0);
            }
            other => panic!("{other}"),
        }
    }
    let outside = check_borders(&Domain::cube(2).unwrap(), &[Point::zero(3)], &[]);
    assert!(matches!(outside, Err(NotDual::Outside(_))));
}

#[test]
fn every_core_gives_the_points_of_one_thread_in_their_order() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    // The fast walk, the walk for levels, and a diagram that overtakes its walk.
    let sets = Vec::from_iter((0..90).map(|_| index::sample(&mut rng, 34, 6)));
    let random = |_| Point::from_levels((0..11).map(|_| rng.random_range(0..5)));
    let levels = Vec::from_iter((0..250).map(random).filter(|point| point.weight() > 17));
    for (domain, causes) in [
        (Domain::cube(34), sets.iter().map(|set| Point::from_ones(34, set.iter())).collect()),
        (Domain::grid([8; 11]), levels),
        (Domain::cube(42), (0..42).map(|i| Point::from_ones(42, [i, (i + 1) % 42])).collect()),
    ] {
        let function = MonotoneFn::from_minimal_true(&domain.unwrap(), causes).unwrap();
        let keep = |batch: &mut Vec<Point>, point: &Point| batch.push(point.clone());
        let batches = Vec::from_iter(function.border_batches(false, usize::MAX, keep));
        assert!(batches.len() > 16, "{} batches are too few to split", batches.len());
        let mut points = batches.concat();
        assert!(function.maximal_false().eq(points.iter().cloned()));
        assert_eq!(function.border_len(false), points.len().into());
        let step = points.len() / 500 + 1;
        let is_maximal = |point: &Point| {
            let mut above = function.domain().covers(point, true);
            !function.evaluate(point) && above.all(|up| function.evaluate(&up))
        };
        assert!(points.iter().step_by(step).all(is_maximal));
        points.sort_unstable();
        assert!(points.array_windows().all(|[a, b]| a != b));
        // In the reverse order of the variables, the walk splits in other places.
        let reversed =
            |point: Point| Point::from_levels((0..point.len()).rev().map(|i| point.level(i)));
        let other =
            MonotoneFn::from_minimal_true(function.domain(), function.minimal_true().map(reversed));
        assert_eq!(other.unwrap().border_len(false), points.len().into());
    }
}

#[test]
fn a_dense_graph_has_the_covers_that_the_checker_accepts() {
    let (domain, mut rng) = (Domain::cube(130).unwrap(), ChaCha8Rng::seed_from_u64(3));
    let pairs = (0..130).flat_map(|a| (0..a).map(move |b| Point::from_ones(130, [a, b])));
    let edges = sorted(pairs.filter(|_| rng.random_bool(0.93)));
    let function = MonotoneFn::from_minimal_true(&domain, edges.clone()).unwrap();
    assert_eq!(check_borders(&domain, &edges, &sorted(function.maximal_false())), Ok(()));
}

#[test]
fn thousands_of_variables_that_are_in_every_set_only_add_themselves() {
    let (few, many, mut rng) = (30, 4200, ChaCha8Rng::seed_from_u64(4));
    let sets = Vec::from_iter((0..12).map(|_| index::sample(&mut rng, few, 18)));
    let transversals = |len, max_size| {
        let points = sets.iter().map(|set| Point::from_ones(len, set.iter().chain(few..len)));
        let function = MonotoneFn::from_minimal_true(&Domain::cube(len).unwrap(), points).unwrap();
        let left_out =
            |point: Point| Vec::from_iter(point.differences(function.domain().ceiling()));
        let mut all = Vec::from_iter(function.border_up_to(false, max_size).map(left_out));
        all.sort_unstable();
        all
    };
    for max_size in [3, usize::MAX] {
        let mut expected = transversals(few, max_size);
        expected.extend((few..many).map(|variable| vec![variable]));
        assert_eq!(transversals(many, max_size), expected);
    }
}
