//! The exact solver, counting and canonical forms, each beside the baseline that its group names.

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use mbf_optimal::{Solver, library};
use mbf_poset::{Domain, Poset};
use petgraph::algo::is_isomorphic;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::plain::{Plain, cube, everything, shuffled};

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../crates/mbf-optimal/tests/optimal/plain.rs"]
mod plain;

fn grid(levels: &[u32]) -> Poset {
    Domain::grid(levels.iter().copied()).unwrap().to_poset().unwrap()
}

fn solve(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("solve, against the plain recursion");
    group.sampling_mode(SamplingMode::Flat);
    let uneven: Vec<u64> = (0..32).map(|point| 1 + point * 7 % 9).collect();
    for (name, poset, costs) in [
        ("cube 5", cube(5), vec![1; 32]),
        ("cube 5 with costs", cube(5), uneven),
        ("grid 3x3x3", grid(&[3, 3, 3]), vec![1; 27]),
    ] {
        let decimals: Vec<_> = costs.iter().map(|&cost| cost as f64).collect();
        group.bench_function(format!("{name}/solver"), |bencher| {
            bencher.iter(|| assert!(Solver::with_costs(&poset, &decimals).unwrap().solve().proven));
        });
        // The plain recursion visits every subset that can occur, so it gets the smallest case.
        if poset.len() < 32 {
            group.bench_function(format!("{name}/plain"), |bencher| {
                bencher.iter(|| Plain::new(&poset, &costs).best(everything(&poset)));
            });
        }
    }
}

fn count(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("count, against listing");
    group.sampling_mode(SamplingMode::Flat);
    let (six, seven) = (cube(6), Domain::cube(7).unwrap());
    group.bench_function("cube 6/count", |bencher| bencher.iter(|| six.count_functions()));
    group.bench_function("cube 6/list", |bencher| bencher.iter(|| six.truth_tables().count()));
    group.bench_function("cube 7/count", |bencher| bencher.iter(|| seven.count_functions()));
}

fn isomorphism(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("isomorphism, against petgraph");
    group.sampling_mode(SamplingMode::Flat);
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (name, poset) in [("cube 5", cube(5)), ("grid 4x4x4", grid(&[4, 4, 4]))] {
        let pair = [shuffled(&poset, &mut rng), shuffled(&poset, &mut rng)];
        let graphs = pair.each_ref().map(Poset::to_graph);
        group.bench_function(format!("{name}/canonical forms"), |bencher| {
            let shape = |i: usize| pair[i].canonical_form(false).shape;
            bencher.iter(|| assert!(shape(0) == shape(1)));
        });
        group.bench_function(format!("{name}/petgraph"), |bencher| {
            bencher.iter(|| assert!(is_isomorphic(&graphs[0], &graphs[1])));
        });
    }
    let five = cube(5);
    group.bench_function("library of cube 5", |bencher| bencher.iter(|| library(&five)));
}

criterion_group! {
    name = benches;
    config = mbf_benches::brief_runs();
    targets = solve, count, isomorphism
}
criterion_main!(benches);
