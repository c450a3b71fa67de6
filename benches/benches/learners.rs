//! A whole session with each built-in learner, beside the baseline that its group names.

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main};
use mbf_benches::recount::Recount;
use mbf_learn::sample::Uniform;
use mbf_learn::{Algorithm, Domain, MonotoneFn, Point, Session, Stop, Strategy, from_fn};

fn time(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    strategy: impl Strategy + Copy + 'static,
    target: &MonotoneFn,
) {
    let mut queries = None;
    group.bench_function(name, |bencher| {
        bencher.iter(|| {
            let mut session = Session::builder(target.domain()).learner(strategy).start().unwrap();
            assert_eq!(session.run(from_fn(|x| target.evaluate(x))).unwrap(), Stop::Complete);
            queries = Some(session.counts().queries);
        });
    });
    if let Some(queries) = queries {
        println!("{:24}{queries} queries\n", "");
    }
}

/// Times every learner that takes the target's domain.
fn every_learner<'a>(
    criterion: &'a mut Criterion,
    name: &str,
    target: &MonotoneFn,
) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for &algorithm in Algorithm::ALL.iter().filter(|a| a.start(target.domain()).is_ok()) {
        time(&mut group, algorithm.name(), algorithm, target);
    }
    group
}

fn uniform(criterion: &mut Criterion) {
    for variables in [4, 5, 10] {
        let target = Uniform::seeded(&Domain::cube(variables).unwrap(), 1).unwrap().draw();
        let name = format!("uniform {variables} vs recount");
        time(&mut every_learner(criterion, &name, &target), "recount", Recount::new, &target);
    }
}

fn few_causes(criterion: &mut Criterion) {
    let causes = [&[17, 803][..], &[250, 251, 999], &[17, 400, 612]];
    let causes = causes.map(|cause| Point::from_ones(1000, cause.iter().copied()));
    let target = MonotoneFn::from_minimal_true(&Domain::cube(1000).unwrap(), causes).unwrap();
    every_learner(criterion, "3 causes in 1000 vs find-border", &target);
}

fn levels(criterion: &mut Criterion) {
    let outside_ball = |x: &Point| (0..3).map(|i| x.level(i).pow(2)).sum::<u32>() > 150;
    let target = MonotoneFn::from_fn(&Domain::grid([12; 3]).unwrap(), outside_ball).unwrap();
    every_learner(criterion, "ball in 12x12x12 vs find-border", &target);
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400));
    targets = uniform, few_causes, levels
}
criterion_main!(benches);
