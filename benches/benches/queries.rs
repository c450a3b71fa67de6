//! Query counts. The baseline is dualize-and-advance in its
//! better direction or, for a corpus named by `MBF_CORPUS`, the best peer in its manifest.
//!
//! `cargo bench --bench queries` prints learners by families. `-- uniform`, `-- jobs`,
//! `-- ablation` and `-- time` print the other figures of `docs/auto.md`, and `-- plot` redraws
//! the README's picture. `-- small` prints the figures of `docs/small-causes.md`.

use std::path::Path;

use anyhow::Result;
use mbf_benches::families::{self, EVERYDAY, FAMILIES, Instance};
use mbf_benches::{chart, corpus};
use mbf_learn::fitting::{Part, Settings};
use mbf_learn::{Algorithm, Audit, MonotoneFn, Point, Session, Strategy, from_fn};
use rayon::prelude::*;

/// The networks are fitted on other seeds.
const SEED: u64 = 100;
const PER_FAMILY: usize = 20;
const MAX_FLOOR: usize = 1000;
/// The learners that list the domain are run up to this size.
const MAX_LISTED: usize = 1 << 16;
/// Screening is counted up to so many variables.
const MAX_SCREENED: usize = 300;

fn main() -> Result<()> {
    let wants = |table: &str| std::env::args().any(|argument| argument == table);
    if wants("uniform") {
        return uniform();
    }
    let instances = match corpus::folder() {
        Some(folder) => corpus::read(&folder)?,
        None => {
            let draw = |family: &families::Family| {
                Vec::from_iter(family.instances(SEED, 0..MAX_FLOOR).take(PER_FAMILY))
            };
            EVERYDAY.par_iter().chain(&FAMILIES).flat_map_iter(draw).collect()
        }
    };
    if wants("jobs") {
        jobs(instances)
    } else if wants("ablation") {
        ablation(&instances)
    } else if wants("small") {
        small(instances)
    } else if wants("plot") {
        plot(&instances)
    } else if wants("time") {
        time(&instances)
    } else {
        learners(&instances)
    }
}

fn plot(instances: &[Instance]) -> Result<()> {
    let mut rows = Vec::new();
    for family in instances.chunk_by(|a, b| a.family == b.family) {
        let baseline = family.iter().map(|instance| instance.baseline).collect();
        let bars = [counts(family, &Algorithm::Auto, 1)?, baseline].map(|queries| {
            geometric_mean(family.iter().zip(queries).map(|(one, n)| n as f64 / one.floor as f64))
        });
        rows.push((family[0].family.replace('_', " "), bars));
    }
    chart::draw(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/figures/queries.svg"), &rows)
}

/// The session's time for each query of `auto`, one function after another.
fn time(instances: &[Instance]) -> Result<()> {
    let mut times = Vec::new();
    for instance in instances {
        let start = std::time::Instant::now();
        let queries = instance.queries(Algorithm::Auto, 1)?;
        times.push(start.elapsed().as_secs_f64() * 1e3 / queries as f64);
    }
    times.sort_by(f64::total_cmp);
    if let (Some(median), Some(most)) = (times.get(times.len() / 2), times.last()) {
        println!("Milliseconds a query: median {median:.3}, at most {most:.3}");
    }
    Ok(())
}

/// Mean queries, by family and by size.
fn learners(instances: &[Instance]) -> Result<()> {
    let auto = counts(instances, &Algorithm::Auto, 1)?;
    let advance = counts(instances, &Algorithm::DualizeAdvance, 1)?;
    let listed = [Algorithm::Balanced, Algorithm::Hansel].map(|algorithm| {
        let count = |instance: &Instance| {
            instance.function.domain().size_up_to(MAX_LISTED)?;
            instance.queries(algorithm, 1).ok()
        };
        instances.par_iter().map(count).collect::<Vec<_>>()
    });
    println!(
        "| Functions | Count | Floor | auto | Baseline | Waste | Worst | dualize-advance | balanced | hansel |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    let row = |name: &str, belongs: &dyn Fn(&Instance) -> bool| {
        let rows: Vec<usize> = (0..instances.len()).filter(|&i| belongs(&instances[i])).collect();
        let mean = |queries: &dyn Fn(usize) -> Option<usize>| {
            let counts =
                Option::<Vec<_>>::from_iter(rows.iter().map(|&i| Some(queries(i)? as f64)));
            counts.map_or(String::new(), |counts| format!("{:.1}", geometric_mean(counts)))
        };
        let floor = mean(&|i| Some(instances[i].floor));
        let waste = geometric_mean(rows.iter().map(|&i| instances[i].waste(auto[i])));
        let worst =
            rows.iter().map(|&i| auto[i] as f64 / instances[i].baseline as f64).fold(0.0, f64::max);
        let [own, baseline] = [mean(&|i| Some(auto[i])), mean(&|i| Some(instances[i].baseline))];
        let others =
            [mean(&|i| Some(advance[i])), mean(&|i| listed[0][i]), mean(&|i| listed[1][i])];
        if !rows.is_empty() {
            println!(
                "| {name} | {} | {floor} | {own} | {baseline} | {waste:.2} | {worst:.2} | {} |",
                rows.len(),
                others.join(" | ")
            );
        }
    };
    for family in instances.chunk_by(|a, b| a.family == b.family) {
        row(&family[0].family, &|instance| instance.family == family[0].family);
    }
    row("floor under 100", &|instance| instance.floor < 100);
    row("floor 100 to 999", &|instance| (100..1000).contains(&instance.floor));
    row("floor from 1,000", &|instance| instance.floor >= 1000);
    row("all", &|_| true);
    Ok(())
}

/// Mean queries on the functions that the balanced criterion is made for.
fn uniform() -> Result<()> {
    println!("| Variables | Functions | auto | balanced | Ratio |\n|--:|--:|--:|--:|--:|");
    for (variables, samples) in [(5, 3000), (6, 1000), (7, 400), (8, 200), (9, 100), (10, 50)] {
        let instances: Vec<_> = families::uniform(variables, SEED).take(samples).collect();
        let mean = |algorithm| {
            anyhow::Ok(
                counts(&instances, &algorithm, 1)?.iter().sum::<usize>() as f64 / samples as f64,
            )
        };
        let (auto, balanced) = (mean(Algorithm::Auto)?, mean(Algorithm::Balanced)?);
        println!(
            "| {variables} | {samples} | {auto:.1} | {balanced:.1} | {:.3} |",
            auto / balanced
        );
    }
    Ok(())
}

/// Queries for the causes of up to a size, as a share of screening: asking each set of up to that
/// size that holds no smaller cause.
fn small(mut instances: Vec<Instance>) -> Result<()> {
    instances.retain(|instance| instance.function.domain().is_cube());
    println!("| Size | Functions | Share of screening | Worst |\n|--:|--:|--:|--:|");
    for size in 1..=3 {
        let share = |Instance { function, .. }: &Instance| {
            let builder = Session::builder(function.domain()).audit(Audit::Off);
            let mut session = builder.max_size(size).start()?;
            session.run(from_fn(|point| function.evaluate(point)))?;
            let causes = function.border_up_to(true, size).count();
            let sets = passing_sets(function, &function.domain().bottom(), 0, size);
            anyhow::Ok(session.counts().queries as f64 / (causes + sets) as f64)
        };
        let is_screened = |instance: &&Instance| {
            (size + 1..=MAX_SCREENED).contains(&instance.function.domain().variables().len())
        };
        let shares: Vec<_> =
            instances.par_iter().filter(is_screened).map(share).collect::<Result<_>>()?;
        let (count, worst) = (shares.len(), shares.iter().copied().fold(0.0, f64::max));
        println!("| {size} | {count} | {:.2} | {worst:.2} |", geometric_mean(shares));
    }
    Ok(())
}

/// The passing sets that add up to `room` of the variables from `first` on to `point`.
fn passing_sets(function: &MonotoneFn, point: &Point, first: usize, room: usize) -> usize {
    let larger = |i| passing_sets(function, &point.with_level(i, 1), i + 1, room - 1);
    let added = (first..point.len()).filter(|_| room > 0).map(larger);
    if function.evaluate(point) { 0 } else { 1 + added.sum::<usize>() }
}

/// The price of parallel questions, where the floor is over 100.
fn jobs(mut instances: Vec<Instance>) -> Result<()> {
    instances.retain(|instance| instance.floor > 100);
    let alone = counts(&instances, &Algorithm::Auto, 1)?;
    println!("| In flight | Queries, against one at a time | Worst |\n|--:|--:|--:|");
    for jobs in [2, 8, 32] {
        let together = counts(&instances, &Algorithm::Auto, jobs)?;
        let ratios = together.iter().zip(&alone).map(|(&a, &b)| a as f64 / b as f64);
        println!(
            "| {jobs} | {:.2} | {:.2} |",
            geometric_mean(ratios.clone()),
            ratios.fold(0.0, f64::max)
        );
    }
    Ok(())
}

/// The waste with each part left out, without refitting.
fn ablation(instances: &[Instance]) -> Result<()> {
    println!("| Left out | Waste |\n|---|--:|");
    for without in [None].into_iter().chain(Part::ALL.map(Some)) {
        let queries = counts(instances, &Settings { without, ..Settings::shipped()? }, 1)?;
        let waste =
            geometric_mean(instances.iter().zip(queries).map(|(one, queries)| one.waste(queries)));
        println!(
            "| {} | {waste:.3} |",
            without.map_or("Nothing".into(), |part| format!("{part:?}"))
        );
    }
    Ok(())
}

fn counts(
    instances: &[Instance],
    strategy: &(impl Strategy + Clone + 'static),
    jobs: usize,
) -> Result<Vec<usize>> {
    instances
        .par_iter()
        .with_max_len(1)
        .map(|instance| Ok(instance.queries(strategy.clone(), jobs)?))
        .collect()
}

fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) =
        values.into_iter().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value.ln()));
    f64::exp(sum / count)
}
