//! Default sessions on oracles that are flaky, have exceptions, skip regions or change.

use std::sync::mpsc;

use mbf_learn::poset::{Dnf, Literal};
use mbf_learn::{
    Algorithm, Answer, Audit, Domain, Event, Find, Journal, Outcome, Point, Session, Stop,
    Variable, from_fn,
};
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cases::Case;

type Terms = Vec<Vec<Literal>>;

fn holds(terms: &Terms, point: &Point) -> bool {
    terms.iter().any(|term| point.meets(term))
}

/// A term from variable numbers that count from 1. A negative one is off.
fn term(numbers: &[i32]) -> Vec<Literal> {
    let literal = |&number: &i32| Literal {
        positive: number > 0,
        ..Literal::on(number.unsigned_abs() as usize - 1)
    };
    let mut term: Vec<_> = numbers.iter().map(literal).collect();
    term.sort();
    term
}

/// Up to three causes of up to two variables, among 12 to 60.
fn few_causes(seed: u64) -> (Domain, Terms, ChaCha8Rng) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let count = rng.random_range(12..=60);
    let mut chosen = index::sample(&mut rng, count, 6).into_iter().map(Literal::on);
    let terms = (0..rng.random_range(1..=3))
        .map(|_| chosen.by_ref().take(rng.random_range(1..=2)).collect());
    (Domain::cube(count).unwrap(), terms.collect(), rng)
}

fn run<A: Into<Answer>>(
    domain: &Domain,
    jobs: usize,
    mut oracle: impl FnMut(&Point) -> A,
) -> Outcome {
    // The checks do not depend on the learner, and this one is far quicker than the default.
    let builder =
        Session::builder(domain).learner(Algorithm::DualizeAdvance).audit(Audit::Standard);
    let mut session = builder.find(Find::Auto).max_queries(4000).start().unwrap();
    loop {
        session.ask_many(jobs - session.in_flight().len());
        let Some(point) = session.in_flight().first().cloned() else { return session.outcome() };
        session.tell(&point, oracle(&point).into()).unwrap();
    }
}

fn fits(outcome: &Outcome, terms: &Terms) -> bool {
    let causes = outcome.minimal_true.iter().map(|point| outcome.domain.conditions(point, true));
    let found = outcome.dnf.clone().unwrap_or_else(|| Dnf::new(&outcome.domain, causes).unwrap());
    let wanted = Dnf::new(&outcome.domain, terms.clone()).unwrap();
    outcome.sought && found.difference(&wanted).unwrap().is_none()
}

#[test]
fn a_clean_oracle_pays_about_thirty_checks() {
    for (domain, terms, _) in (0..20).map(few_causes) {
        let outcome = run(&domain, 1, |x| holds(&terms, x));
        assert!(outcome.stop == Stop::Complete && fits(&outcome, &terms));
        assert!((20..=55).contains(&outcome.counts.checks), "{:?}", outcome.counts);
        assert_eq!(outcome.flaky, None);
    }
}

#[test]
fn a_long_run_pays_under_five_percent() {
    let terms = Vec::from_iter((1..=10).map(|i| term(&[i, 41 - i])));
    let outcome = run(&Domain::cube(40).unwrap(), 1, |x| holds(&terms, x));
    assert!(fits(&outcome, &terms) && outcome.counts.checks * 20 < outcome.counts.queries);
}

#[test]
fn flaky_oracles_end_right() {
    let (mut right, mut wrong) = (0, 0);
    for (i, (shows, spurious)) in
        [(0.95, 0.0), (0.7, 0.0), (0.3, 0.0), (1.0, 0.03), (0.9, 0.05)].into_iter().enumerate()
    {
        for (seed, (domain, terms, mut rng)) in
            (0..12).map(|seed| (seed, few_causes(100 * i as u64 + seed)))
        {
            let jobs = if seed % 4 == 0 { 4 } else { 1 };
            let outcome = run(&domain, jobs, |x| {
                rng.random_bool(if holds(&terms, x) { shows } else { spurious })
            });
            let is_complete = outcome.stop == Stop::Complete;
            right += u32::from(is_complete && fits(&outcome, &terms));
            wrong += u32::from(is_complete && !fits(&outcome, &terms));
            if shows < 0.5 {
                assert!((0.1..0.6).contains(&outcome.flaky.unwrap().fail_rate));
            }
        }
    }
    assert!(right >= 57 && wrong <= 1, "{right} right and {wrong} wrong of 60");
}

#[test]
fn a_false_cause_is_withdrawn() {
    let (domain, (sender, events)) = (Domain::cube(30).unwrap(), mpsc::channel());
    let observer = move |event: Event| match event {
        Event::Cause(point) => sender.send((point.clone(), true)).unwrap(),
        Event::Withdrawn(point) => sender.send((point.clone(), false)).unwrap(),
        _ => {}
    };
    let mut session = Session::builder(&domain).observer(observer).start().unwrap();
    let [lone, pair] = [&["x3"][..], &["x3", "x20"]].map(|names| domain.point(names).unwrap());
    session.import([(domain.bottom(), false), (lone.clone(), true)]).unwrap();
    session.run(from_fn(|x| x[3] && x[20])).unwrap();
    assert_eq!(session.function().unwrap().dnf(), "x3 and x20");
    let events = Vec::from_iter(events.try_iter());
    assert!(events.contains(&(lone.clone(), true)) && events.contains(&(lone, false)));
    assert!(events.contains(&(pair, true)));
}

#[test]
fn exceptions_end_in_their_rules() {
    let domain = Domain::cube(24).unwrap();
    for (jobs, numbers) in [
        (1, &[&[3, -17][..]][..]),
        (1, &[&[5], &[3, -17]]),
        (3, &[&[5, 6], &[1, 2, -9]]),
        (1, &[&[1, -8, -9], &[2, -8, -9]]),
        (1, &[&[4, -5, -6, -7, -8]]),
    ] {
        let terms = Vec::from_iter(numbers.iter().map(|numbers| term(numbers)));
        let outcome = run(&domain, jobs, |x| holds(&terms, x));
        assert!(outcome.stop == Stop::Conflict && fits(&outcome, &terms), "{:?}", outcome.dnf);
        let conflict = outcome.conflict.unwrap();
        assert_eq!(conflict.true_at.weight() + 1, conflict.false_at.weight());
        assert!(outcome.counts.queries < 250 && outcome.minimal_true.is_empty());
    }
}

#[test]
fn a_flaky_oracle_with_an_exception_ends_in_its_rules() {
    let (terms, mut rng) = (vec![term(&[2]), term(&[5, -9])], ChaCha8Rng::seed_from_u64(0));
    let outcome = run(&Domain::cube(12).unwrap(), 1, |x| holds(&terms, x) && rng.random_bool(0.7));
    assert!(outcome.stop == Stop::Conflict && fits(&outcome, &terms) && outcome.flaky.is_some());
}

#[test]
fn an_exception_between_levels_is_found() {
    let domain =
        Domain::new([Variable::range("load", 10), Variable::switch("a"), Variable::range("b", 50)])
            .unwrap();
    let outcome = run(&domain, 1, |x| x[1] || (3..7).contains(&x.level(0)));
    assert_eq!(outcome.dnf.unwrap().to_string(), "a or (load >= 3 and load < 7)");
}

#[test]
fn regions_are_learned_and_causes_are_minimal_outside_them() {
    let (domain, causes) = (Domain::cube(30).unwrap(), vec![term(&[1, 20]), term(&[25])]);
    for (regions, expected) in [
        (&[&[1, 2][..], &[3, 4], &[5, 6], &[7, 8]][..], &[&[1, 20][..], &[25]][..]),
        (&[&[1, -9], &[4, 11]], &[&[1, 9, 20], &[25]]),
        (&[&[20]], &[&[25]]),
        (&[&[-14]], &[&[1, 14, 20], &[14, 25]]),
        (&[&[25, -3, -4]], &[&[1, 20], &[3, 25], &[4, 25]]),
    ] {
        let [mut regions, expected] =
            [regions, expected].map(|all| Vec::from_iter(all.iter().map(|numbers| term(numbers))));
        let oracle = |x: &Point| {
            if holds(&regions, x) { Answer::Untestable } else { holds(&causes, x).into() }
        };
        let mut outcome = run(&domain, 1, oracle);
        assert!(fits(&outcome, &expected), "{regions:?}: {:?}", outcome.minimal_true);
        assert!(
            outcome.stop == Stop::Skipped && outcome.exhaustive && outcome.counts.queries < 300
        );
        outcome.untestable_when.sort();
        regions.sort();
        assert_eq!(outcome.untestable_when, regions);
    }
}

#[test]
fn any_region_in_any_domain_leaves_the_testable_points_right() {
    for mut case in (0..150).map(Case::new).filter(|case| case.points.len() <= 600) {
        let ceiling = case.domain.ceiling().clone();
        let variables = Vec::from_iter(ceiling.ones());
        let size = case.rng.random_range(1..=3).min(variables.len());
        let chosen =
            index::sample(&mut case.rng, variables.len(), size).into_iter().map(|i| variables[i]);
        let literal = |variable| Literal {
            variable,
            level: case.rng.random_range(1..=ceiling.level(variable)),
            positive: case.rng.random(),
        };
        let region = Vec::from_iter(chosen.map(literal));
        let mut session = Session::new(&case.domain).unwrap();
        let oracle =
            |x: &Point| if x.meets(&region) { Answer::Untestable } else { case.value(x).into() };
        assert!(matches!(session.run(from_fn(oracle)).unwrap(), Stop::Complete | Stop::Skipped));
        for point in case.points.iter().filter(|point| !point.meets(&region)) {
            assert_eq!(session.knowledge().value(point), Some(case.value(point)), "{region:?}");
        }
    }
}

#[test]
fn a_passing_skip_is_asked_again() {
    let (domain, terms, mut rng) = few_causes(3);
    let outcome = run(&domain, 1, |x| {
        if rng.random_bool(0.1) { Answer::Untestable } else { holds(&terms, x).into() }
    });
    assert!(
        outcome.stop == Stop::Complete
            && fits(&outcome, &terms)
            && outcome.untestable_when.is_empty()
    );
}

#[test]
fn a_change_never_ends_complete_on_a_list_that_fits_neither() {
    let mut changed = 0;
    for (seed, (domain, before, mut rng)) in (0..60).map(|seed| (seed, few_causes(seed))) {
        let after = match seed % 4 {
            0 => [before.clone(), vec![term(&[rng.random_range(1..=12)])]].concat(),
            1 => before[1..].to_vec(),
            2 => Vec::new(),
            _ => vec![Vec::new()],
        };
        let mut calls = 0..rng.random_range(2..40);
        let outcome =
            run(&domain, 1, |x| holds(if calls.next().is_some() { &before } else { &after }, x));
        changed += u32::from(outcome.stop == Stop::Changed);
        assert!(
            outcome.stop == Stop::Changed || fits(&outcome, &before) || fits(&outcome, &after),
            "{seed}"
        );
    }
    assert!(changed >= 30, "{changed}");
}

#[test]
fn a_fix_is_soon_noticed_even_if_only_the_top_had_failed() {
    let (domain, folder) = (Domain::cube(300).unwrap(), tempfile::tempdir().unwrap());
    let builder = || Session::builder(&domain).journal(Journal::new(folder.path().join("j")));
    builder().max_queries(2).start().unwrap().run(from_fn(|x| x[3])).unwrap();
    let mut session = builder().start().unwrap();
    _ = session.run(from_fn(|_| false));
    let outcome = session.outcome();
    assert!(outcome.stop == Stop::Changed && outcome.counts.queries <= 40, "{:?}", outcome.counts);
}

#[test]
fn a_resumed_session_notices_a_fix_and_otherwise_repeats_only_its_border() {
    let (domain, folder) = (Domain::cube(30).unwrap(), tempfile::tempdir().unwrap());
    let resume = |oracle: fn(&Point) -> bool| {
        let mut session = Session::builder(&domain)
            .journal(Journal::new(folder.path().join("j")))
            .start()
            .unwrap();
        _ = session.run(from_fn(oracle));
        session.outcome()
    };
    assert_eq!(resume(|x| x[3] && x[8] || x[20]).stop, Stop::Complete);
    let again = resume(|x| x[3] && x[8] || x[20]);
    assert!(again.stop == Stop::Complete && (2..=7).contains(&again.counts.queries));
    assert_eq!(resume(|x| x[20]).stop, Stop::Changed);
}

#[test]
fn a_series_of_short_runs_comes_to_an_end() {
    let (domain, folder) = (Domain::cube(20).unwrap(), tempfile::tempdir().unwrap());
    for (budget, name) in [(1, "one"), (6, "six")] {
        let sitting = || {
            let builder = Session::builder(&domain).journal(Journal::new(folder.path().join(name)));
            let oracle =
                |x: &Point| if x[1] && x[2] { Answer::Untestable } else { (x[1] && x[9]).into() };
            builder.max_queries(budget).start().unwrap().run(from_fn(oracle)).unwrap()
        };
        assert!((0..150).any(|_| sitting() != Stop::Budget), "{budget}");
    }
}

#[test]
fn a_finished_journal_is_not_believed_of_an_oracle_that_now_skips_or_passes() {
    let (domain, folder) = (Domain::cube(6).unwrap(), tempfile::tempdir().unwrap());
    for (name, budget, now) in [("a", 1000, Answer::Untestable), ("b", 3, Answer::False)] {
        let builder = || Session::builder(&domain).journal(Journal::new(folder.path().join(name)));
        builder().start().unwrap().run(from_fn(|x| x[2])).unwrap();
        let mut session = builder().max_queries(budget).start().unwrap();
        _ = session.run(from_fn(|_| now));
        assert!(matches!(session.stop(), Stop::Changed | Stop::Skipped | Stop::Budget));
    }
}

#[test]
fn skips_neither_prolong_nor_upset_a_dispute() {
    let domain = Domain::cube(1).unwrap();
    let mut answers = [true, false, false, false].into_iter().map(Answer::from);
    let outcome = run(&domain, 1, |_| answers.next().unwrap_or(Answer::Untestable));
    assert!(outcome.stop == Stop::Changed && outcome.counts.queries < 40);
    let mut session = Session::new(&domain).unwrap();
    session.import([(domain.top(), Answer::Untestable), (domain.top(), Answer::True)]).unwrap();
    assert!(session.run(from_fn(|_| false)).is_err());
}

#[test]
fn a_region_changes_neither_the_direction_nor_what_is_enough() {
    let domain = Domain::cube(6).unwrap();
    let outcome =
        run(&domain, 1, |x| if x[0] && x[1] { Answer::Untestable } else { (!x[1]).into() });
    assert_eq!((outcome.sought, outcome.minimal_true), (false, vec![Point::from_ones(6, [1])]));
    let mut session = Session::builder(&domain).max_causes(1).start().unwrap();
    session.import([(Point::from_ones(6, [0]), Answer::Untestable)]).unwrap();
    let region = term(&[1, -2, -3]);
    session
        .run(from_fn(|x| if x.meets(&region) { Answer::Untestable } else { x[3].into() }))
        .unwrap();
    assert_eq!(session.outcome().minimal_true, [Point::from_ones(6, [3])]);
}

#[test]
fn a_masked_rule_is_caught_where_turning_things_on_helps() {
    for (a, b) in (2..12).flat_map(|a| [(a, a + 1), (a + 1, a)]) {
        let outcome = run(&Domain::cube(13).unwrap(), 1, |x| !x[0] || !x[1] || !x[a] && x[b]);
        assert!(!outcome.sought && outcome.stop == Stop::Conflict, "{a} and {b}");
    }
}

#[test]
fn a_failure_with_nothing_on_is_a_rule_of_its_own_and_costs_little() {
    for (domain, mut terms, _) in (0..6).map(few_causes) {
        terms.push((0..domain.variables().len()).map(Literal::off).collect());
        let outcome = run(&domain, 1, |x| holds(&terms, x));
        assert!(outcome.stop == Stop::Conflict && fits(&outcome, &terms), "{:?}", outcome.dnf);
        assert!(outcome.counts.queries < 130, "{:?}", outcome.counts);
    }
}

#[test]
fn rare_passes_are_looked_for() {
    let passes = |x: &Point| x[3] && !x[9] && !x[11] && x[17] && !x[8];
    let outcome = run(&Domain::cube(31).unwrap(), 1, |x| !passes(x));
    assert_eq!(outcome.stop, Stop::Conflict);
}

#[test]
fn a_flaky_oracle_leaves_no_part_beside_a_region_undecided() {
    let (causes, region) = (vec![term(&[1, 7]), term(&[9])], term(&[9, -3, -4]));
    let expected = vec![term(&[1, 7]), term(&[3, 9]), term(&[4, 9])];
    for mut rng in (0..10).map(ChaCha8Rng::seed_from_u64) {
        let outcome = run(&Domain::cube(12).unwrap(), 1, |x| match x.meets(&region) {
            true => Answer::Untestable,
            false => (holds(&causes, x) && rng.random_bool(0.8)).into(),
        });
        let knowledge = outcome.knowledge().unwrap();
        let is_decided = |x: Point| x.meets(&region) || knowledge.value(&x).is_some();
        assert!(fits(&outcome, &expected) && outcome.domain.points().all(is_decided));
    }
}
