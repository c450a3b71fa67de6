//! Dualization, the checker, evaluation, truth tables and the own time of `dualize-advance`.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use mbf_learn::{Algorithm, Session, from_fn};
use mbf_poset::{Domain, MonotoneFn, Point, check_borders};
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn random_function(variables: usize, terms: usize, size: usize) -> MonotoneFn {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let draw = |_| Point::from_ones(variables, index::sample(&mut rng, variables, size));
    MonotoneFn::from_minimal_true(&Domain::cube(variables).unwrap(), (0..terms).map(draw)).unwrap()
}

/// Each cause is two neighbours on a ring, so the other border repeats the same parts.
fn ring(variables: usize) -> MonotoneFn {
    let pairs = (0..variables).map(|i| Point::from_ones(variables, [i, (i + 1) % variables]));
    MonotoneFn::from_minimal_true(&Domain::cube(variables).unwrap(), pairs).unwrap()
}

/// The baseline: Berge's method, which takes in one cause at a time.
fn berge(function: &MonotoneFn) -> Vec<Point> {
    function.minimal_true().fold(vec![function.domain().top()], |old, cause| {
        let (above, kept): (Vec<_>, Vec<_>) = old.into_iter().partition(|p| cause.is_below(p));
        let lowered = above.iter().flat_map(|point| cause.ones().map(|i| point.with_level(i, 0)));
        let new: Vec<_> = lowered.filter(|p| !kept.iter().any(|k| p.is_below(k))).collect();
        [kept, new].concat()
    })
}

fn dualization(criterion: &mut Criterion) {
    let inputs = [
        ("random, small", random_function(26, 40, 12), true),
        ("ring, small", ring(30), true),
        ("random, large", random_function(40, 300, 28), false),
        ("ring, large", ring(50), false),
    ];
    for (name, function, is_small) in inputs {
        let mut group = criterion.benchmark_group(format!("dualize {name}"));
        group.bench_function("list", |b| b.iter(|| function.maximal_false().count()));
        group.bench_function("count", |b| b.iter(|| function.border_len(false)));
        if is_small {
            group.bench_function("baseline: Berge", |b| b.iter(|| berge(&function)));
            let [trues, falses] = [true, false].map(|v| function.border(v).collect::<Vec<_>>());
            let check = || check_borders(function.domain(), &trues, &falses).unwrap();
            group.bench_function("check", |b| b.iter(check));
        }
    }
}

fn evaluation(criterion: &mut Criterion) {
    for variables in [64, 1000] {
        let (function, mut rng) =
            (random_function(variables, 1000, 12), ChaCha8Rng::seed_from_u64(2));
        let mut draw = |_| Point::from_words(variables, (&mut rng).random_iter());
        let points: Vec<_> = (0..1000).map(&mut draw).collect();
        let terms: Vec<_> = function.minimal_true().collect();
        let scan = |point: &&Point| terms.iter().any(|term| term.is_below(point));
        let mut group =
            criterion.benchmark_group(format!("evaluate 1000 terms of {variables} variables"));
        group.throughput(Throughput::Elements(points.len() as u64));
        group.bench_function("index", |b| {
            b.iter(|| points.iter().filter(|p| function.evaluate(p)).count())
        });
        group.bench_function("baseline: scan", |b| b.iter(|| points.iter().filter(scan).count()));
    }
}

fn truth_tables(criterion: &mut Criterion) {
    for variables in [6, 20] {
        let function = random_function(variables, 100, variables / 2);
        let (domain, table) = (function.domain(), function.truth_table().unwrap());
        let one_by_one = || domain.points().filter(|point| function.evaluate(point)).count();
        let mut group = criterion.benchmark_group(format!("truth table of {variables} variables"));
        group.bench_function("to", |b| b.iter(|| black_box(&function).truth_table()));
        group.bench_function("from", |b| b.iter(|| MonotoneFn::from_truth_table(domain, &table)));
        group.bench_function("baseline: point by point", |b| b.iter(one_by_one));
    }
}

/// Recorded answers are played back, so that the oracle takes no time. The peer is MUST's TOME.
fn own_time(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("dualize-advance own time");
    let inputs = [
        ("30 variables", random_function(26, 40, 12)),
        ("100,000 variables", random_function(100_000, 3, 2)),
    ];
    for (name, function) in inputs {
        let learn = |oracle: &mut dyn FnMut(&Point) -> bool| {
            let builder = Session::builder(function.domain()).learner(Algorithm::DualizeAdvance);
            builder.start().unwrap().run(from_fn(oracle)).unwrap()
        };
        let mut answers = Vec::new();
        learn(&mut |point| *answers.push_mut(function.evaluate(point)));
        group.throughput(Throughput::Elements(answers.len() as u64));
        group.bench_function(name, |b| {
            b.iter(|| {
                let mut recorded = answers.iter();
                learn(&mut |_| *recorded.next().unwrap())
            });
        });
    }
}

criterion_group! {
    name = benches;
    config = mbf_benches::brief_runs();
    targets = dualization, evaluation, truth_tables, own_time
}
criterion_main!(benches);
