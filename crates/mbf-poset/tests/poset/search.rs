use std::cell::Cell;

use mbf_poset::{Causes, Domain, Found, Knowledge, MonotoneFn, Point, Search};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cases::{Case, sorted};

#[test]
fn search_gives_each_maximal_open_point_once_whatever_the_order_of_answers() {
    for mut case in (0..900).map(Case::new) {
        let (mut knowledge, mut search) = (Knowledge::new(&case.domain), Search::default());
        let (mut waiting, mut given) = (Vec::new(), Vec::new());
        let (in_flight, extra) = (case.rng.random_range(1..6), case.rng.random_range(0..12));
        loop {
            if let Found::Point(point) = search.next(&knowledge, &|| false) {
                assert!(case.domain.check(&point).is_ok() && !given.contains(&point));
                assert_eq!(knowledge.value(&point), None);
                assert!(case.domain.covers(&point, true).all(|up| knowledge.implies(&up, true)));
                given.push(point.clone());
                waiting.push(point);
                if waiting.len() < in_flight {
                    continue;
                }
            } else if waiting.is_empty() {
                break;
            }
            let mut asked = vec![waiting.swap_remove(case.rng.random_range(0..waiting.len()))];
            asked.extend(case.points.sample(&mut case.rng, extra / 3 * (extra / 4)).cloned());
            for point in asked {
                knowledge.insert(point.clone(), case.value(&point)).unwrap();
            }
        }
        assert!(case.points.iter().all(|point| knowledge.value(point).is_some()));
    }
}

#[test]
fn an_interrupted_search_goes_on() {
    let domain = Domain::cube(28).unwrap();
    let pairs = (0..14).map(|i| Point::from_ones(28, [2 * i, 2 * i + 1]));
    let function = MonotoneFn::from_minimal_true(&domain, pairs).unwrap();
    let mut knowledge = Knowledge::new(&domain);
    for value in [true, false] {
        function.border(value).for_each(|point| _ = knowledge.insert(point, value).unwrap());
    }
    let (mut search, polls) = (Search::default(), Cell::new(0));
    let stop = || polls.replace(polls.get() + 1) < u32::MAX;
    let stops = (0..).take_while(|_| search.next(&knowledge, &stop) == Found::Interrupted).count();
    assert!(stops > 0 && stops == polls.get() as usize);
    assert_eq!(search.next(&knowledge, &stop), Found::Exhausted);
}

#[test]
fn causes_are_the_same_whether_answers_come_in_bulk_or_one_by_one() {
    let domain = Domain::cube(11).unwrap();
    let (mut knowledge, mut singly) = (Knowledge::new(&domain), Causes::default());
    for (i, point) in domain.points().filter(|point| (5..=6).contains(&point.weight())).enumerate()
    {
        if i % 50 != 0 {
            knowledge.insert(point.clone(), point.weight() == 6).unwrap();
            singly.update(&knowledge);
        }
    }
    let in_bulk = sorted(Causes::default().update(&knowledge).to_vec());
    assert!((1..400).contains(&(462 - in_bulk.len())));
    assert_eq!(in_bulk, sorted(singly.confirmed().to_vec()));
}

#[test]
fn search_ends_with_the_right_borders_when_causes_come_scattered() {
    // Each cause takes one of five variables from each of four groups.
    let (domain, mut rng) = (Domain::cube(60).unwrap(), ChaCha8Rng::seed_from_u64(1));
    let cause =
        |i: usize| Point::from_ones(60, (0..4).map(|g| 5 * g + i / 5usize.pow(g as u32) % 5));
    let shifted = |i: usize| Point::from_ones(60, cause(i % 625).ones().map(|v| v + i / 625 * 20));
    let function = MonotoneFn::from_minimal_true(&domain, (0..1875).map(shifted)).unwrap();
    let (mut knowledge, mut search) = (Knowledge::new(&domain), Search::default());
    while let Found::Point(mut point) = search.next(&knowledge, &|| false) {
        assert_eq!(knowledge.value(&point), None);
        assert!(domain.covers(&point, true).all(|up| knowledge.implies(&up, true)));
        let (value, mut order) = (function.evaluate(&point), Vec::from_iter(point.ones()));
        order.shuffle(&mut rng);
        for variable in order.into_iter().filter(|_| value) {
            let lower = point.with_level(variable, 0);
            point = if function.evaluate(&lower) { lower } else { point };
        }
        knowledge.insert(point, value).unwrap();
    }
    assert_eq!(knowledge.frontier(true), sorted(function.minimal_true()));
    assert_eq!(knowledge.frontier(false).len(), 4 * 4 * 4);
}
