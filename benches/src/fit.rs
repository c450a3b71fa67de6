//! Fits the priors of the `auto` learner on generated functions.
//!
//! Each round lets the learner run with the priors so far, labels what it looked at with the truth,
//! and trains on that. The policy network learns from the learner's own randomised choices.

use std::sync::Arc;

use mbf_learn::fitting::{
    ATOM_INPUTS, Example, Network, POINT_INPUTS, POLICY_INPUTS, PROGRESS_INPUTS, Priors, Rehearsal,
    Settings, rehearse, sigmoid,
};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::families::{self, FAMILIES, Instance};
use crate::training::{Preference, train, untrained};

/// Benchmarks draw their functions from other seeds.
const SEED: u64 = 1;
/// For each round, how many functions it runs and with at most how many queries each.
const WARM_UP: [(usize, usize); 3] = [(300, 60), (400, 150), (700, 400)];
const ROUND: (usize, usize) = (2000, 6000);
/// The most examples kept for each network.
const MEMORY: usize = 2_000_000;
/// How far a round moves the policy's score for each query that a choice saves.
const POLICY_STEP: f32 = 4.0;
/// How much credit passes back over a wasted query, and over a free one.
const TRACE: [f32; 2] = [0.88, 0.98];

/// Fits from scratch, and shows `report` the priors and the mean waste per border point after each
/// round. It is seeded, and the number of threads does not affect the result.
pub fn fit(rounds: usize, mut report: impl FnMut(&Priors, f64)) -> Priors {
    let mut rng = ChaCha8Rng::seed_from_u64(SEED);
    let pool = pool();
    let mut priors = Priors {
        points: untrained(POINT_INPUTS, &mut rng),
        atoms: untrained(ATOM_INPUTS, &mut rng),
        policy: untrained(POLICY_INPUTS, &mut rng),
    };
    priors.policy.last.fill([0.0; 4]);
    let (mut critic, mut points, mut atoms) =
        (untrained(PROGRESS_INPUTS, &mut rng), Vec::new(), Vec::new());
    for (round, (runs, budget)) in WARM_UP.into_iter().chain(vec![ROUND; rounds]).enumerate() {
        // Long runs cost more and teach less per query, so they are drawn less often.
        let weight = |instance: &Instance| 1.0 / (100.0 + instance.baseline as f64).powf(0.7);
        let shared = Arc::new(priors.clone());
        let jobs: Vec<_> = (0..runs)
            .filter_map(|_| Some((pool.choose_weighted(&mut rng, weight).ok()?, rng.random())))
            .collect();
        let run = |&(instance, seed): &(&Instance, u64)| {
            let settings = Settings { priors: Arc::clone(&shared), seed, without: None };
            let examples = 12.0 * (instance.baseline.min(budget) as f32).powf(0.55);
            rehearse(&settings, &instance.function, budget, examples as usize)
        };
        let mut rehearsals: Vec<Rehearsal> = jobs.par_iter().map(run).collect();

        let is_warming_up = round <= WARM_UP.len();
        for (memory, pick) in [(&mut points, 0), (&mut atoms, 1)] {
            memory.shuffle(&mut rng);
            memory.truncate(if is_warming_up { memory.len() / 3 } else { MEMORY });
            rehearsals
                .iter_mut()
                .for_each(|run| memory.append([&mut run.points, &mut run.atoms][pick]));
        }
        rehearsals.retain(|run| run.is_complete);
        let preferences = if round < WARM_UP.len() {
            Vec::new()
        } else {
            preferences(&rehearsals, &mut critic, &priors.policy, &mut rng)
        };
        let (epochs, seed) = (if is_warming_up { 5 } else { 2 }, rng.random());
        let Priors { points: point_network, atoms: atom_network, policy } = &mut priors;
        rayon::join(
            || train(point_network, &points, epochs, 0.003, seed),
            || {
                train(atom_network, &atoms, epochs / 2, 0.003, seed);
                train(policy, &preferences, 2, 0.0015, seed);
            },
        );
        let logs = rehearsals.iter().map(|run| {
            (f64::from(waste(run) + 1.0) / (run.steps.len() as f64 - f64::from(waste(run)))).ln()
        });
        report(&priors, (logs.sum::<f64>() / rehearsals.len() as f64).exp());
    }
    priors
}

fn pool() -> Vec<Instance> {
    let small =
        FAMILIES.par_iter().flat_map_iter(|family| family.instances(SEED, 0..1200).take(300));
    let large = FAMILIES[..5]
        .par_iter()
        .flat_map_iter(|family| family.instances(SEED + 1, 700..4000).take(50));
    let mut pool: Vec<Instance> = small.chain(large).collect();
    for variables in 4..=10 {
        pool.extend(families::uniform(variables, SEED).take(30));
    }
    pool
}

fn waste(run: &Rehearsal) -> f32 {
    run.steps.iter().filter(|step| step.wasted).count() as f32
}

/// What each randomised choice turned out to save. The `critic`, which knows the function, estimates
/// the share of a run's waste that is still to come.
fn preferences(
    runs: &[Rehearsal],
    critic: &mut Network,
    policy: &Network,
    rng: &mut ChaCha8Rng,
) -> Vec<Preference> {
    let mut examples = Vec::new();
    for run in runs {
        let (total, mut left) = (waste(run) + 0.01, waste(run));
        for step in &run.steps {
            if rng.random_range(0..run.steps.len()) < 100 {
                examples.push(Example {
                    inputs: step.before.clone(),
                    targets: [Some(left / total), None, None, None],
                });
            }
            left -= f32::from(step.wasted);
        }
    }
    train(critic, &examples, 3, 0.003, rng.random());

    let mut preferences = Vec::new();
    for run in runs {
        // The longer the run, the more the critic's errors drown a single choice.
        let (total, mut later, mut saving) = (waste(run), 0.0, 0.0);
        let weight = 1.0 / (1.0 + (total / 60.0).powf(1.5));
        for step in run.steps.iter().rev() {
            let expected = total * sigmoid(critic.run(&step.before).last[0]);
            saving = expected - later - f32::from(step.wasted)
                + saving * TRACE[usize::from(!step.wasted)];
            later = expected;
            if let Some(inputs) = step.choice.filter(|_| weight > 0.05) {
                // Either question was as likely to be the one asked, so twice the saving estimates
                // the difference between them.
                let lead = policy.run(&inputs[0]).last[0] - policy.run(&inputs[1]).last[0];
                preferences.push(Preference {
                    inputs,
                    lead: lead + POLICY_STEP * 2.0 * saving.clamp(-10.0, 10.0),
                    weight,
                });
            }
        }
    }
    preferences
}
