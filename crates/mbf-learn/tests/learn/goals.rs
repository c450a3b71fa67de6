//! Runs that stop at a size or a number of causes, and what partial results prove.

use mbf_learn::poset::Literal;
use mbf_learn::{
    Algorithm, Answer, Audit, Builder, Domain, Error, Event, Noise, Outcome, Point, Poset, Session,
    Stop, Variable, from_fn,
};
use rand::RngExt;

use crate::cases::Case;

fn unchecked(domain: &Domain) -> Builder {
    Session::builder(domain).audit(Audit::Off)
}

fn size(point: &Point) -> usize {
    point.ones().count()
}

fn cases(count: u64) -> impl Iterator<Item = (usize, Case)> {
    (0..count).map(Case::new).filter(|case| !case.domain.has_elements()).enumerate()
}

/// Keeps `jobs` questions in flight, and answers the oldest.
fn drive(mut session: Session, jobs: usize, mut oracle: impl FnMut(&Point) -> Answer) -> Outcome {
    loop {
        session.ask_many(jobs - session.in_flight().len());
        let Some(point) = session.in_flight().first().cloned() else { return session.outcome() };
        session.tell(&point, oracle(&point)).unwrap();
    }
}

/// By brute force: the fewest variables that are on in an undecided point.
fn smallest_open(case: &Case, outcome: &Outcome) -> Option<usize> {
    let knowledge = outcome.knowledge().unwrap();
    case.points.iter().filter(|point| knowledge.value(point).is_none()).map(size).min()
}

fn assert_proves(case: &Case, outcome: &Outcome, max_size: usize) {
    let border = case.border(true);
    assert!(outcome.minimal_true.iter().all(|cause| border.contains(cause)));
    let small = border.iter().filter(|cause| size(cause) <= max_size);
    assert!(small.into_iter().all(|cause| outcome.minimal_true.contains(cause)));
    match smallest_open(case, outcome) {
        None => assert_eq!((outcome.stop, outcome.complete_up_to), (Stop::Complete, None)),
        Some(open) => {
            assert!(open > max_size);
            assert_eq!((outcome.stop, outcome.complete_up_to), (Stop::Enough, Some(max_size)));
        }
    }
}

fn twenty_pairs(x: &Point) -> bool {
    (0..20).any(|i| x[i * 37 % 200] && x[(i * 37 + 101) % 200])
}

#[test]
fn small_causes_are_proved_on_any_domain_with_any_jobs() {
    for (i, case) in cases(160) {
        let max_size = 1 + i % 3;
        let session = unchecked(&case.domain).max_size(max_size).start().unwrap();
        let outcome = drive(session, 1 + i % 5 / 3 * 3, |x| case.value(x).into());
        assert_proves(&case, &outcome, max_size);
    }
}

#[test]
fn under_noise_the_proof_rests_on_sure_votes() {
    let noise = Noise::two_sided(0.1, 0.99999).unwrap();
    for (i, case) in cases(16) {
        let mut rng = case.rng.clone();
        let mut oracle = |x: &Point| (case.value(x) != rng.random_bool(0.1)).into();
        let start = |builder: Builder| builder.noise(noise).start().unwrap();
        let outcome = drive(start(unchecked(&case.domain).max_size(2)), 1 + i % 3, &mut oracle);
        assert_proves(&case, &outcome, 2);
        let first = drive(start(unchecked(&case.domain).max_causes(1)), 1 + i % 3, &mut oracle);
        let border = case.border(true);
        assert!(first.minimal_true.iter().all(|cause| border.contains(cause)));
        assert_eq!(first.minimal_true.is_empty(), border.is_empty());
    }
}

#[test]
fn a_size_is_claimed_only_if_no_untestable_point_of_it_is_left() {
    for (i, case) in cases(80) {
        let is_skipped =
            |x: &Point| (x.weight() as usize + 3 * x.ones().sum::<usize>() + i).is_multiple_of(7);
        let session = unchecked(&case.domain).max_size(2).start().unwrap();
        let answer =
            |x: &Point| if is_skipped(x) { Answer::Untestable } else { case.value(x).into() };
        let outcome = drive(session, 1 + i % 2, answer);
        let (knowledge, open) = (outcome.knowledge().unwrap(), smallest_open(&case, &outcome));
        assert!(open.is_none_or(|open| outcome.complete_up_to.is_none_or(|size| size < open)));
        assert_eq!(outcome.stop == Stop::Skipped, open.is_some_and(|open| open <= 2));
        let small = case.points.iter().filter(|x| size(x) <= 2);
        assert!(small.into_iter().all(|x| is_skipped(x) || knowledge.value(x).is_some()));
    }
}

#[test]
fn an_inferred_region_is_proved_around_but_never_over() {
    let domain = Domain::cube(24).unwrap();
    let regions = [
        (vec![Literal::on(3), Literal::off(17)], Stop::Enough, 2),
        (vec![Literal::on(3), Literal::on(17)], Stop::Skipped, 1),
        (vec![Literal::on(3), Literal::on(17), Literal::on(9)], Stop::Enough, 2),
    ];
    for (region, stop, proved) in regions {
        let rule = |x: &Point| (0..4).any(|i| x[4 + i] && x[20 + i]);
        let session = Session::builder(&domain).max_size(2).start().unwrap();
        let outcome =
            drive(
                session,
                1,
                |x| if x.meets(&region) { Answer::Untestable } else { rule(x).into() },
            );
        assert_eq!((outcome.stop, outcome.complete_up_to), (stop, Some(proved)));
        assert_eq!(outcome.minimal_true.len(), 4);
        let knowledge = outcome.knowledge().unwrap();
        let mut pairs = (0..24 * 24).map(|i| Point::from_ones(24, [i / 24, i % 24]));
        assert_eq!(pairs.all(|pair| knowledge.value(&pair).is_some()), proved == 2);
    }
}

#[test]
fn a_sample_of_the_suspects_leads_to_a_whole_proof() {
    let mut session = unchecked(&Domain::cube(600).unwrap()).max_size(2).start().unwrap();
    let rule = |x: &Point| x[17] && x[420] || x[99] && x[100] && x[555];
    assert_eq!(session.run(from_fn(rule)).unwrap(), Stop::Enough);
    assert!(session.outcome().minimal_true.contains(&Point::from_ones(600, [17, 420])));
    let passes = session.knowledge().frontier(false);
    for variable in 0..600 {
        let holding = passes.iter().filter(|pass| pass[variable]);
        let partners = holding.fold(Point::zero(600), |all, pass| all.join(pass));
        assert_eq!(size(&partners), if matches!(variable, 17 | 420) { 599 } else { 600 });
    }
    assert!(session.counts().queries < 120, "{:?}", session.counts());
}

#[test]
fn any_partial_result_says_which_size_its_answers_prove() {
    for (i, case) in cases(160) {
        let builder = unchecked(&case.domain).learner(Algorithm::DualizeAdvance);
        let session = builder.max_queries(i as u64 % 16).start().unwrap();
        let outcome = drive(session, 1, |x| case.value(x).into());
        let proved = smallest_open(&case, &outcome).filter(|&open| open > 1).map(|open| open - 1);
        assert_eq!(outcome.complete_up_to, proved);
    }
}

#[test]
fn a_million_levels_are_bisected() {
    let domain = Domain::grid([1_000_000; 5]).unwrap();
    let mut session = unchecked(&domain).max_size(2).start().unwrap();
    let rule = |x: &Point| x.level(0) >= 700_001 || x.level(0) >= 12_345 && x.level(3) >= 99;
    session.run(from_fn(rule)).unwrap();
    let causes = [[700_001, 0, 0, 0, 0], [12_345, 0, 0, 99, 0]].map(Point::from_levels);
    assert_eq!(session.outcome().minimal_true, causes);
    assert!(session.counts().queries < 100, "{:?}", session.counts());
}

#[test]
fn a_larger_size_reuses_every_answer() {
    let domain = Domain::cube(200).unwrap();
    let [mut first, mut second] = [2, 3].map(|k| unchecked(&domain).max_size(k).start().unwrap());
    first.run(from_fn(twenty_pairs)).unwrap();
    second.import(first.answers().to_vec()).unwrap();
    assert_eq!(second.run(from_fn(twenty_pairs)).unwrap(), Stop::Enough);
    assert_eq!(second.outcome().minimal_true.len(), 20);
    let calls = [first, second].map(|session| session.counts().queries);
    assert!(calls[0] < 330 && calls[1] < 40, "{calls:?}");
}

#[test]
fn a_prior_shortens_the_search_up_to_a_size() {
    let domain = Domain::cube(200).unwrap();
    let [plain, led] = [1.0, 100.0].map(|weight| {
        let prior = |variable: &Variable| if variable.name().ends_with('7') { weight } else { 1.0 };
        let mut session = unchecked(&domain).max_size(1).prior(prior).start().unwrap();
        session.run(from_fn(|x| [7, 47, 87, 127, 157, 197].iter().any(|&i| x[i]))).unwrap();
        assert_eq!(session.outcome().minimal_true.len(), 6);
        session.counts().queries
    });
    assert!(led < plain, "{led} against {plain}");
}

#[test]
fn a_default_run_climbs_where_the_full_proof_is_far_off() {
    let (reports, received) = std::sync::mpsc::channel();
    let observer = move |event: Event| {
        if let Event::Progress { calls_needed, is_far, .. } = event {
            _ = reports.send((calls_needed, is_far));
        }
    };
    let builder = Session::builder(&Domain::cube(200).unwrap()).observer(observer);
    let mut session = builder.max_queries(600).start().unwrap();
    assert_eq!(session.run(from_fn(twenty_pairs)).unwrap(), Stop::Budget);
    let outcome = session.outcome();
    assert_eq!(outcome.minimal_true.len(), 20);
    assert!(outcome.complete_up_to >= Some(3));
    let (needed, is_far) = received.try_iter().last().unwrap();
    assert!(is_far && ((1 << 20) - 600..1 << 20).contains(&needed));
}

#[test]
fn a_run_stops_at_so_many_causes_with_any_learner() {
    for learner in [Algorithm::Auto, Algorithm::DualizeAdvance] {
        let builder = unchecked(&Domain::cube(200).unwrap()).learner(learner);
        let mut session = builder.max_causes(2).start().unwrap();
        assert_eq!(session.run(from_fn(twenty_pairs)).unwrap(), Stop::Enough);
        assert!((2..5).contains(&session.outcome().minimal_true.len()));
    }
}

#[test]
fn goals_that_cannot_act_are_refused() {
    let cube = |count| unchecked(&Domain::cube(count).unwrap());
    assert!(matches!(cube(10_000).max_size(4).start(), Err(Error::TooLarge(_))));
    assert!(matches!(cube(9).max_size(0).start(), Err(Error::OutOfRange { .. })));
    assert!(matches!(cube(9).max_causes(0).start(), Err(Error::OutOfRange { .. })));
    let poset = Domain::from_poset(Poset::new(["a", "b"], [(0, 1)]).unwrap()).unwrap();
    for builder in [unchecked(&poset), cube(9).learner(Algorithm::Hansel)] {
        assert!(matches!(builder.max_size(1).start(), Err(Error::Unused(..))));
    }
}

#[test]
fn a_proof_that_is_nearly_whole_is_finished_only_where_that_saves_checks() {
    let stops = [Audit::Off, Audit::Standard].map(|audit| {
        let builder = Session::builder(&Domain::cube(60).unwrap()).max_size(2).audit(audit);
        builder.start().unwrap().run(from_fn(|x| x[25] || x[7] && x[19])).unwrap()
    });
    assert_eq!(stops, [Stop::Enough, Stop::Complete]);
}
