//! DCLearn on random 6-term formulas over 200 variables, with the exact equivalence oracle.
//!
//! The baseline is the algorithm as Bshouty and Kushilevitz print it. A table of query counts and
//! of the slowest single run comes first.

#![allow(missing_docs, reason = "criterion's macros make a public function")]

#[path = "../../crates/mbf-learn/tests/learn/general/printed.rs"]
mod printed;

use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use mbf_learn::general::Dnf;
use printed::{library, means, printed, random_dnf};

/// The literals of a term, and the variables that they are drawn from.
const SHAPES: [(usize, usize); 5] = [(3, 200), (5, 200), (10, 200), (20, 200), (5, 20)];

fn targets(count: u64, (width, pool): (usize, usize)) -> Vec<Dnf> {
    (0..count).map(|seed| random_dnf(seed, width, pool)).collect()
}

fn time(target: &Dnf, pads: bool) -> Duration {
    let start = Instant::now();
    library(target, pads);
    start.elapsed()
}

fn print_counts() {
    println!("width pool padded |    MQ printed distinct |  EQ printed | slowest");
    for pads in [false, true] {
        for shape @ (width, pool) in SHAPES {
            let targets = targets(20, shape);
            let [membership, _, equivalence] = means(library, &targets, pads);
            let [raw, distinct, printed_equivalence] = means(printed, &targets, pads);
            let slowest = targets.iter().map(|target| time(target, pads)).max().unwrap_or_default();
            println!(
                "{width:5} {pool:4} {pads:6} | {membership:5.0} {raw:7.0} {distinct:8.0} | \
                 {equivalence:3.0} {printed_equivalence:7.0} | {slowest:.1?}"
            );
        }
    }
}

fn six_terms(criterion: &mut Criterion) {
    print_counts();
    let mut group = criterion.benchmark_group("general");
    group.sample_size(10).warm_up_time(Duration::from_millis(300));
    group.measurement_time(Duration::from_secs(1));
    let targets = targets(5, (5, 200));
    group.bench_function("mbf", |bencher| bencher.iter(|| means(library, &targets, true)));
    group.bench_function("as printed", |bencher| bencher.iter(|| means(printed, &targets, true)));
    group.finish();
}

criterion_group!(benches, six_terms);
criterion_main!(benches);
