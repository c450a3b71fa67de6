//! The default learner on a few causes: priors, jobs and noise.

use mbf_learn::{
    Algorithm, Audit, Builder, Domain, Error, Noise, Point, Session, Stop, Variable, from_fn,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn unchecked(domain: &Domain) -> Builder {
    Session::builder(domain).audit(Audit::Off)
}

/// The calls and the result, with up to `jobs` in flight that are answered in turn.
fn learn(builder: Builder, jobs: usize, mut rule: impl FnMut(&Point) -> bool) -> (u64, String) {
    let mut session = builder.start().unwrap();
    session.ask_many(jobs);
    while let Some(point) = session.in_flight().first().cloned() {
        session.tell(&point, rule(&point)).unwrap();
        session.ask_many(jobs - session.in_flight().len());
    }
    (session.counts().queries, session.function().unwrap().dnf())
}

/// A thousand tests, declared so that those of one file lie far apart.
fn suite() -> Domain {
    Domain::named((0..1000).map(|i| format!("d{}/f{}::t{i}", i % 10, i % 100))).unwrap()
}

#[test]
fn causes_with_related_names_cost_less_than_scattered_ones() {
    let cost = |step: usize| learn(unchecked(&suite()), 1, |x| (0..8).any(|i| x[37 + step * i])).0;
    let (related, scattered) = (cost(100), cost(111));
    assert!(related <= 50 && 3 * related < 2 * scattered, "{related} against {scattered}");
}

#[test]
fn a_right_prior_saves_calls_and_a_wrong_one_costs_few() {
    let culprits = [37, 437, 737, 937];
    let cost = |builder: &dyn Fn() -> Builder| {
        let runs = culprits.map(|culprit| (culprit, learn(builder(), 1, |x| x[culprit])));
        assert!(runs.iter().all(|(culprit, (_, dnf))| dnf.contains(&format!("t{culprit}"))));
        runs.iter().map(|(_, (calls, _))| calls).sum::<u64>() / 4
    };
    let weigh = |v: Variable| if v.name().contains("f37:") { v.prior(500.0) } else { v };
    let weighted = Domain::new(suite().variables().iter().cloned().map(weigh)).unwrap();
    let plain = cost(&|| unchecked(&suite()));
    assert!(cost(&|| unchecked(&suite()).near("d7/f37::victim")) + 3 <= plain);
    assert!(cost(&|| unchecked(&weighted)) + 3 <= plain);
    let only_first = |v: &Variable| f64::from(v.name().ends_with("t0"));
    assert!(cost(&|| unchecked(&suite()).prior(only_first)) <= plain + 5);
}

#[test]
fn a_prior_that_is_bad_or_cannot_act_is_refused() {
    let builder = || unchecked(&suite());
    assert!(matches!(builder().near("web").start(), Err(Error::NothingNear(_))));
    assert!(matches!(builder().prior(|_| f64::NAN).start(), Err(Error::OutOfRange { .. })));
    let other = builder().near("d7").learner(Algorithm::DualizeAdvance);
    assert!(matches!(other.start(), Err(Error::Unused(..))));
    assert!(Domain::new([Variable::switch("a").prior(-1.0)]).is_err());
}

#[test]
fn sixteen_jobs_take_a_few_times_the_calls_of_one() {
    let domain = Domain::cube(100).unwrap();
    let (calls, dnf) = learn(unchecked(&domain), 16, |x| x[5] || x[7] && x[80]);
    assert!(calls <= 130 && dnf == "x5 or (x7 and x80)", "{calls}");
}

#[test]
fn one_of_astronomically_many_causes_is_confirmed_at_once_and_more_follow() {
    for (budget, least) in [(70, 1), (400, 3)] {
        let mut session =
            unchecked(&Domain::cube(45).unwrap()).max_queries(budget).start().unwrap();
        assert_eq!(session.run(from_fn(|x| x.weight() >= 37)).unwrap(), Stop::Budget);
        assert!(session.outcome().minimal_true.len() >= least, "{budget}");
    }
}

#[test]
fn a_failure_that_shows_half_the_time_is_found_without_voting_on_each_question() {
    let (mut rng, noise) = (ChaCha8Rng::seed_from_u64(0), Noise::one_sided(0.5, 0.99).unwrap());
    let calls = [11, 222, 333, 499].map(|culprit| {
        let builder = unchecked(&Domain::cube(500).unwrap()).noise(noise);
        let (calls, dnf) = learn(builder, 1, |x| x[culprit] && rng.random());
        assert_eq!(dnf, format!("x{culprit}"));
        calls
    });
    assert!(calls.iter().sum::<u64>() <= 4 * 60, "{calls:?}");
}

/// About one variable in `rarity`, at random.
fn scattered(variables: usize, rarity: u32) -> Vec<usize> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    (0..variables).filter(|_| rng.random_ratio(1, rarity)).collect()
}

#[test]
fn many_single_causes_cost_little_more_than_the_bits_that_name_them() {
    let (domain, causes) = (Domain::cube(1000).unwrap(), scattered(1000, 10));
    let count = causes.len();
    let bits = (0..count).map(|i| ((1000 - i) as f64 / (i + 1) as f64).log2()).sum::<f64>();
    for (jobs, most) in [(1, 1.1), (8, 1.6)] {
        let (calls, dnf) = learn(unchecked(&domain), jobs, |x| causes.iter().any(|&i| x[i]));
        assert_eq!(dnf.split(" or ").count(), count);
        assert!(calls as f64 <= most * (bits + count as f64), "{calls} with {jobs} jobs");
    }
}

#[test]
fn a_pair_is_found_among_many_single_causes() {
    let rule = |x: &Point| x.ones().any(|i| i % 7 == 3) || x[100] && x[102] || x[5] && x[250];
    let (calls, dnf) = learn(unchecked(&Domain::cube(300).unwrap()), 1, rule);
    assert!(dnf.ends_with("x297 or (x5 and x250) or (x100 and x102)"), "{dnf}");
    assert!(calls <= 400, "{calls}");
}

#[test]
fn a_cause_of_half_the_variables_costs_about_a_call_for_each_variable() {
    let cause = scattered(400, 2);
    let rule = |x: &Point| cause.iter().all(|&i| x[i]);
    let (calls, dnf) = learn(unchecked(&Domain::cube(400).unwrap()), 1, rule);
    assert!(calls <= 520 && dnf.split(" and ").count() == cause.len(), "{calls}");
}

#[test]
fn jobs_wait_rather_than_ask_what_tells_little() {
    let rule = |x: &Point| (0..4).any(|i| (0..4).all(|j| x[(41 * (4 * i + j)) % 300]));
    let [alone, together] =
        [1, 16].map(|jobs| learn(unchecked(&Domain::cube(300).unwrap()), jobs, rule).0);
    assert!(together <= 3 * alone, "{together} against {alone}");
}
