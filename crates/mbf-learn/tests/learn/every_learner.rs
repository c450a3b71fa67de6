//! What must hold whichever learner chooses the questions.

use mbf_learn::{Algorithm, Answer, Domain, Error, Point, Session, Stop, Strategy, from_fn};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::cases::{Case, sorted};

/// A session for each learner that takes the domain.
fn sessions(domain: &Domain) -> impl Iterator<Item = (Algorithm, Session)> {
    Algorithm::ALL.iter().filter_map(move |&algorithm| {
        match Session::builder(domain).learner(algorithm).start() {
            Ok(session) => Some((algorithm, session)),
            Err(Error::TooLarge { .. }) => None,
            Err(error) => panic!("{algorithm}: {error}"),
        }
    })
}

/// Few enough points for the exact learners to be quick.
fn small_cases(count: usize) -> impl Iterator<Item = Case> {
    (0..)
        .map(Case::new)
        .filter(|case| case.points.len() <= 20 || case.points.len() > 64)
        .take(count)
}

#[test]
fn all_functions_of_up_to_five_variables_are_recovered() {
    for domain in (0..=5).map(|n| Domain::cube(n).unwrap()) {
        for function in domain.functions().unwrap() {
            let mut learners = 0;
            for (algorithm, mut session) in sessions(&domain) {
                assert_eq!(session.run(function.clone()).unwrap(), Stop::Complete);
                assert_eq!(session.function().unwrap(), function, "{algorithm}");
                learners += 1;
            }
            assert_eq!(learners, Algorithm::ALL.len());
        }
    }
}

#[test]
fn facts_and_answers_in_any_order_give_both_borders_without_implied_questions() {
    for mut case in small_cases(120) {
        let borders = [true, false].map(|value| case.border(value));
        for (algorithm, mut session) in sessions(&case.domain.clone()) {
            let pays = algorithm.start(&case.domain).unwrap().pays_for_implied();
            let (jobs, mut in_flight) = (case.rng.random_range(1..6), Vec::<Point>::new());
            loop {
                if case.rng.random_ratio(1, 8) {
                    let fact = case.points.choose(&mut case.rng).unwrap();
                    if !in_flight.contains(fact) {
                        session.tell(fact, case.value(fact)).unwrap();
                    }
                }
                while let Some(point) = (in_flight.len() < jobs).then(|| session.ask()).flatten() {
                    assert_eq!(case.domain.check(&point), Ok(()), "{algorithm}");
                    assert!(pays || session.knowledge().value(&point).is_none(), "{algorithm}");
                    assert!(!in_flight.contains(&point), "{algorithm}");
                    in_flight.push(point);
                }
                if in_flight.is_empty() {
                    break;
                }
                let point = in_flight.swap_remove(case.rng.random_range(0..in_flight.len()));
                session.tell(&point, case.value(&point)).unwrap();
            }
            let outcome = session.outcome();
            assert_eq!(outcome.stop, Stop::Complete, "{algorithm}");
            assert_eq!([outcome.minimal_true, outcome.maximal_false], borders, "{algorithm}");
        }
    }
}

#[test]
fn untestable_points_leave_exactly_what_no_testable_point_decides() {
    for mut case in small_cases(80) {
        let share = case.rng.random_range(0.0..0.7);
        let (untestable, testable): (Vec<_>, Vec<_>) =
            case.points.iter().partition(|_| case.rng.random_bool(share));
        let is_decided = |p: &Point| testable.iter().any(|t| t.implies(case.value(t), p));
        let undecided = sorted(untestable.iter().filter(|p| !is_decided(p)).map(|&p| p.clone()));
        for (algorithm, mut session) in sessions(&case.domain) {
            let mut skipped = Vec::new();
            let oracle = from_fn(|point| {
                if !untestable.contains(&point) {
                    return case.value(point).into();
                }
                assert!(!skipped.contains(point), "{algorithm} asked twice");
                skipped.push(point.clone());
                Answer::Untestable
            });
            let stop = session.run(oracle).unwrap();
            assert_eq!(stop, if undecided.is_empty() { Stop::Complete } else { Stop::Skipped });
            let outcome = session.outcome();
            assert!(outcome.exhaustive);
            assert_eq!(outcome.untestable, undecided, "{algorithm}");
            let open = case.points.iter().filter(|p| session.knowledge().value(p).is_none());
            assert_eq!(sorted(open.cloned()), undecided, "{algorithm}");
        }
    }
}

#[test]
fn a_large_domain_is_refused_with_a_learner_that_works() {
    let domain = Domain::cube(200).unwrap();
    let refusals = Algorithm::ALL.iter().filter_map(|algorithm| algorithm.start(&domain).err());
    refusals.for_each(|error| assert!(error.to_string().contains("`auto`"), "{error}"));
    for (algorithm, mut session) in sessions(&domain) {
        session.run(from_fn(|x| x[3] && (x[100] || x[199]))).unwrap();
        assert_eq!(
            session.function().unwrap().dnf(),
            "(x3 and x100) or (x3 and x199)",
            "{algorithm}"
        );
    }
}
