//! Fits the networks of the `auto` learner on generated functions.
//!
//! Each round lets the learner run with the networks so far, labels what it looked at with the
//! truth, and trains on that.

use std::sync::Arc;

use anyhow::Result;
use mbf_learn::fitting::{Networks, Part, Settings, input_names};
use mbf_learn::{Audit, Noise, Session};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::families::{self, EVERYDAY, FAMILIES, Instance, drive};
use crate::training::{Example, train, untrained};
use crate::tutor::Tutor;

/// Benchmarks draw their functions from other seeds.
const SEED: u64 = 1;
/// For each round: how many functions it runs, with at most how many queries each, the share of
/// the earlier examples that it keeps, and how often it goes through them all.
const ROUNDS: [(usize, usize, f64, usize); 6] = [
    (200, 60, 0.0, 4),
    (300, 150, 0.3, 4),
    (500, 400, 0.3, 3),
    (1500, 2000, 0.5, 2),
    (3500, 4000, 1.0, 2),
    (6000, 6000, 1.0, 5),
];
/// The shares of the runs with several jobs, and with a flaky oracle.
const PARALLEL: f64 = 0.08;
const FLAKY: f64 = 0.03;
/// The share of the runs on small functions in which the formulas take part. They are slow.
const WITH_FORMULAS: f64 = 0.15;
/// The weight decay of the network for points, and of that for atoms. More of it fits the families
/// worse, and other kinds of function better.
const DECAYS: [f32; 2] = [0.03, 0.1];

/// Fits from scratch, and shows `report` the networks after each round, with the mean waste of its
/// runs. It is seeded, and the number of threads does not affect the result.
///
/// # Errors
/// A session fails.
pub fn fit(mut report: impl FnMut(&Networks, f64)) -> Result<Networks> {
    let (mut rng, pool) = (ChaCha8Rng::seed_from_u64(SEED), pool());
    let [points, atoms] = input_names()?.map(|names| untrained(names.len(), &mut rng));
    let (mut networks, mut memories) = (Networks { points, atoms }, [Vec::new(), Vec::new()]);
    for (runs, budget, kept, epochs) in ROUNDS {
        // Long runs cost more and teach less per query, so they are drawn less often.
        let weight = |instance: &Instance| 1.0 / (100.0 + instance.baseline as f64).powf(0.6);
        let shared = Arc::new(networks.clone());
        let jobs: Vec<_> = (0..runs)
            .filter_map(|_| Some((pool.choose_weighted(&mut rng, weight).ok()?, rng.random())))
            .collect();
        let run = |&(instance, seed): &(&Instance, u64)| rehearse(&shared, instance, budget, seed);
        let mut rehearsals = jobs.par_iter().map(run).collect::<Result<Vec<_>>>()?;
        for (network, memory) in memories.iter_mut().enumerate() {
            memory.shuffle(&mut rng);
            memory.truncate((memory.len() as f64 * kept) as usize);
            rehearsals.iter_mut().for_each(|(examples, _)| memory.append(&mut examples[network]));
        }
        let seed = rng.random();
        rayon::join(
            || train(&mut networks.points, &memories[0], epochs, DECAYS[0], seed),
            || train(&mut networks.atoms, &memories[1], epochs.div_ceil(2), DECAYS[1], seed),
        );
        let logs = Vec::from_iter(rehearsals.iter().filter_map(|(_, waste)| waste.map(f64::ln)));
        report(&networks, (logs.iter().sum::<f64>() / logs.len() as f64).exp());
    }
    Ok(networks)
}

/// The examples from one run, and its waste if it was a plain one and came to its end.
fn rehearse(
    networks: &Arc<Networks>,
    instance: &Instance,
    budget: usize,
    seed: u64,
) -> Result<([Vec<Example>; 2], Option<f64>)> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let examples = 28.0 * (instance.baseline.min(budget) as f32).powf(0.55);
    let tutor = Arc::new(Tutor::new(&instance.function, examples as usize, seed));
    let jobs = if rng.random_bool(PARALLEL) { rng.random_range(2..=16) } else { 1 };
    let is_flaky = rng.random_bool(FLAKY) && instance.floor < 100;
    let has_formulas = rng.random_bool(WITH_FORMULAS) && instance.floor < 40 && !is_flaky;
    let without = (!has_formulas).then_some(Part::Formulas);
    let watcher = Some(Arc::clone(&tutor) as _);
    let settings = Settings { networks: Arc::clone(networks), seed, without, watcher };
    let builder = Session::builder(instance.function.domain()).audit(Audit::Off).learner(settings);
    let builder = if is_flaky { builder.noise(Noise::one_sided(0.5, 0.99)?) } else { builder };
    let mut session = builder.max_queries(budget as u64).start()?;
    let oracle = |point: &_| instance.function.evaluate(point) && (!is_flaky || rng.random());
    // One flaky run in a hundred may end in a conflict.
    let queries =
        drive(&mut session, jobs, oracle).ok().filter(|&n| n < budget && jobs == 1 && !is_flaky);
    Ok((tutor.examples(), queries.map(|queries| instance.waste(queries))))
}

/// The forecasts gain more from further functions than from further runs on the same ones.
fn pool() -> Vec<Instance> {
    let kinds = [
        (&FAMILIES[..], 0..150, 260),
        (&FAMILIES[..], 0..1200, 140),
        (&FAMILIES[..6], 700..4000, 24),
        (&EVERYDAY[..], 0..300, 130),
    ];
    let draws = (SEED..).zip(kinds).flat_map(|(seed, (families, floors, count))| {
        families.iter().map(move |family| (family, seed, floors.clone(), count))
    });
    let mut pool: Vec<Instance> = Vec::from_iter(draws)
        .into_par_iter()
        .with_max_len(1)
        .flat_map_iter(|(family, seed, floors, count)| family.instances(seed, floors).take(count))
        .collect();
    for variables in 4..=10 {
        pool.extend(families::uniform(variables, SEED).take(90));
    }
    pool
}
