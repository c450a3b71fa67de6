//! Sampling, counting and the posterior learner.
//!
//! The baseline for uniform draws is textbook coupling from the past, one function at a time with
//! 64 points to a word. The baseline for `posterior` is `balanced`.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use mbf_learn::sample::{Count, Sequential, Uniform};
use mbf_learn::{Algorithm, Domain, Session};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The bits of a word whose index has bit `i` set.
const ON: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// Updates the points of even weight, then those of odd weight.
fn sweep(table: &mut [u64], coins: &[u64]) {
    let odd_bits = ON.iter().fold(0, |odd, on| odd ^ on);
    for parity in 0..2 {
        for i in 0..table.len() {
            let (word, mut must, mut may) = (table[i], 0, !0);
            for (variable, on) in ON.into_iter().enumerate() {
                must |= word << (1 << variable) & on;
                may &= word >> (1 << variable) | on;
            }
            for bit in (0..table.len().ilog2()).map(|variable| 1 << variable) {
                if i & bit == 0 { may &= table[i | bit] } else { must |= table[i ^ bit] }
            }
            let updated = if i.count_ones() % 2 == parity { !odd_bits } else { odd_bits };
            table[i] = word & !updated | (must | may & coins[i]) & updated;
        }
    }
}

/// The truth table of a uniform function of at least six variables.
fn textbook_draw(variables: usize, rng: &mut impl Rng) -> Vec<u64> {
    let (words, mut past) = (1 << (variables - 6), Vec::new());
    loop {
        past.resize_with((2 * past.len()).max(32 * words), || rng.next_u64());
        let [least, greatest] = [0, !0].map(|start| {
            let mut table = vec![start; words];
            past.chunks(words).rev().for_each(|coins| sweep(&mut table, coins));
            table
        });
        if least == greatest {
            return least;
        }
    }
}

fn draws(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("draw");
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    // Uniform draws come in bursts, so an iteration takes several bursts.
    const BULK: usize = 1024;
    group.throughput(Throughput::Elements(BULK as u64));
    for variables in [8, 10, 12] {
        let mut uniform = Uniform::seeded(&Domain::cube(variables).unwrap(), 1).unwrap();
        group.bench_function(BenchmarkId::new("uniform", variables), |bencher| {
            bencher.iter(|| uniform.by_ref().take(BULK).map(black_box).count());
        });
        group.bench_function(BenchmarkId::new("textbook", variables), |bencher| {
            bencher
                .iter(|| (0..BULK).for_each(|_| _ = black_box(textbook_draw(variables, &mut rng))));
        });
    }
    group.throughput(Throughput::Elements(1));
    for variables in [13, 16, 20] {
        let mut sequential = Sequential::new(&Domain::cube(variables).unwrap()).unwrap();
        group.bench_function(BenchmarkId::new("sequential", variables), |bencher| {
            bencher.iter(|| sequential.draw(&mut rng));
        });
    }
}

fn count(criterion: &mut Criterion) {
    let domain = Domain::cube(14).unwrap();
    criterion.bench_function("count/14 variables, 1024 draws", |bencher| {
        bencher.iter(|| Count::estimate(&domain, Some(1024), 1).unwrap());
    });
}

/// The throughput is in queries.
fn learn(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("learn a uniform function");
    for variables in [7, 10] {
        let domain = Domain::cube(variables).unwrap();
        let function = Uniform::seeded(&domain, 1).unwrap().draw();
        for algorithm in [Algorithm::Posterior, Algorithm::Balanced] {
            let queries = || {
                let mut session = Session::builder(&domain).learner(algorithm).start().unwrap();
                session.run(function.clone()).unwrap();
                session.counts().queries
            };
            group.throughput(Throughput::Elements(queries()));
            group.bench_function(BenchmarkId::new(algorithm.name(), variables), |bencher| {
                bencher.iter(queries)
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = mbf_benches::brief_runs();
    targets = draws, count, learn
}
criterion_main!(benches);
