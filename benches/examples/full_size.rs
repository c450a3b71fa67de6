//! Times one whole session on a cube that is too large to repeat under criterion.
//!
//! Usage: `full_size LEARNER VARIABLES [SEED]`. The target is a nearly uniform function up to 20
//! variables, and a random middle layer beyond.

use std::env;
use std::error::Error;
use std::time::{Duration, Instant};

use mbf_benches::recount::Recount;
use mbf_learn::sample::Sequential;
use mbf_learn::{Algorithm, Domain, Point, Session, Stop, from_fn};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// How many of the choices of `balanced` are checked and timed by a recount.
const RECOUNTS: usize = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let usage = "usage: full_size LEARNER VARIABLES [SEED]";
    let algorithm: Algorithm = arguments.next().ok_or(usage)?.parse()?;
    let domain = Domain::cube(arguments.next().ok_or(usage)?.parse()?)?;
    let seed = arguments.next().map_or(Ok(1), |seed| seed.parse())?;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let target: Box<dyn Fn(&Point) -> bool> = match Sequential::new(&domain) {
        Ok(mut sampler) => {
            let function = sampler.draw(&mut rng).function;
            Box::new(move |point| function.evaluate(point))
        }
        Err(_) => Box::new(random_middle_layer(&domain, &mut rng)?),
    };

    let start = Instant::now();
    let mut session = Session::builder(&domain).learner(algorithm).start()?;
    assert_eq!(session.run(from_fn(target))?, Stop::Complete);
    let (time, queries) = (start.elapsed(), session.counts().queries);
    println!("{queries} queries in {time:.2?}: {:.2?} a query", time.div_f64(queries as f64));

    if algorithm == Algorithm::Balanced {
        let baseline = recount_time(&session).mul_f64(queries as f64);
        let ratio = baseline.div_duration_f64(time);
        println!(
            "recounting makes the same choices and would take {baseline:.0?}: {ratio:.0} times as long"
        );
    }
    Ok(())
}

/// True above the middle layer, false below it, and a fair coin on it.
fn random_middle_layer(
    domain: &Domain,
    rng: &mut ChaCha8Rng,
) -> Result<impl Fn(&Point) -> bool + use<>, &'static str> {
    let size = domain.size_up_to(1 << 26).ok_or("at most 26 variables")?;
    let coins = rng.random_iter().take(size.div_ceil(64));
    let (coins, middle): (Vec<u64>, _) = (coins.collect(), size.ilog2() / 2);
    Ok(move |point: &Point| {
        let index = point.words().first().map_or(0, |&word| word as usize);
        index.count_ones() + (coins[index / 64] >> (index % 64) & 1) as u32 > middle
    })
}

/// The mean time of a recount, over evenly spaced moments of the session.
fn recount_time(session: &Session) -> Duration {
    let answers = session.knowledge().answers();
    let mut recount = Recount::new(session.knowledge().domain());
    let moments = (0..answers.len()).step_by(answers.len().div_ceil(RECOUNTS));
    let times = moments.clone().map(|moment| {
        recount.read(&answers[..moment]);
        let start = Instant::now();
        assert_eq!(recount.choose().as_ref(), Some(&answers[moment].0));
        start.elapsed()
    });
    times.sum::<Duration>() / moments.len() as u32
}
