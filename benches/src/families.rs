//! Generated functions, modelled on what users bring.

mod circuit;
mod designs;
mod everyday;
mod networks;

use std::ops::Range;

use mbf_learn::{Algorithm, Audit, Session, Strategy};
use mbf_poset::{Domain, MonotoneFn, Point};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A known function to learn.
#[derive(Clone, Debug)]
pub struct Instance {
    /// Its own name.
    pub name: String,
    /// The name of its kind.
    pub family: String,
    /// The function.
    pub function: MonotoneFn,
    /// The number of its border points, all of which every learner must ask.
    pub floor: usize,
    /// The queries that another learner needs.
    pub baseline: usize,
}

impl Instance {
    /// The number of queries with which `strategy` learns it, with up to `jobs` in flight.
    ///
    /// # Errors
    /// The learner cannot take the domain.
    pub fn queries(
        &self,
        strategy: impl Strategy + 'static,
        jobs: usize,
    ) -> Result<usize, mbf_learn::Error> {
        let builder = Session::builder(self.function.domain()).audit(Audit::Off);
        drive(&mut builder.learner(strategy).start()?, jobs, |point| self.function.evaluate(point))
    }

    /// Its queries beyond the floor as a share of the baseline's, each plus one.
    pub fn waste(&self, queries: usize) -> f64 {
        (queries + 1 - self.floor) as f64 / (self.baseline + 1 - self.floor) as f64
    }

    /// The baseline is dualize-and-advance on the function or on its mirror, whichever is better.
    fn generated(family: &str, number: usize, function: MonotoneFn) -> Self {
        let floor = function.minimal_true().count() + function.maximal_false().count();
        let (name, family) = (format!("{family}-{number}"), family.into());
        let mut instance = Self { name, family, function, floor, baseline: 0 };
        let mirror = Self { function: instance.function.dual(), ..instance.clone() };
        let counts = [&instance, &mirror].map(|one| one.queries(Algorithm::DualizeAdvance, 1));
        instance.baseline = counts.into_iter().flatten().min().unwrap_or(floor);
        instance
    }
}

/// Runs a session with up to `jobs` questions in flight, answered in turn, and counts its queries.
pub(crate) fn drive(
    session: &mut Session,
    jobs: usize,
    mut oracle: impl FnMut(&Point) -> bool,
) -> Result<usize, mbf_learn::Error> {
    loop {
        session.ask_many(jobs - session.in_flight().len());
        let Some(point) = session.in_flight().first().cloned() else {
            return Ok(session.counts().queries as usize);
        };
        session.tell(&point, oracle(&point))?;
    }
}

/// Exactly uniform functions of a few variables.
///
/// # Panics
/// The sampler cannot take so many variables.
pub fn uniform(variables: usize, seed: u64) -> impl Iterator<Item = Instance> {
    let functions = mbf_sample::Uniform::seeded(&cube(variables), seed).expect("a small cube");
    let family = format!("uniform-{variables}");
    functions
        .enumerate()
        .map(move |(number, function)| Instance::generated(&family, number, function))
}

/// A monotone function that can only be asked.
struct BlackBox {
    domain: Domain,
    rule: Box<dyn Fn(&Point) -> bool>,
}

/// A kind of function.
#[derive(Clone, Copy)]
pub struct Family {
    /// A short name.
    pub name: &'static str,
    design: fn(&mut ChaCha8Rng) -> BlackBox,
}

/// The families with a few causes and small borders.
pub const EVERYDAY: [Family; 3] = [
    Family { name: "polluters", design: everyday::polluters },
    Family { name: "interactions", design: everyday::interactions },
    Family { name: "essentials", design: everyday::essentials },
];

/// The other families. The first six often have thousands of border points.
pub const FAMILIES: [Family; 12] = [
    Family { name: "fault-tree", design: designs::fault_tree },
    Family { name: "plant", design: designs::plant },
    Family { name: "network", design: networks::reliability },
    Family { name: "table-keys", design: designs::table_keys },
    Family { name: "hypergraph", design: designs::hypergraph },
    Family { name: "itemsets", design: designs::rare_itemsets },
    Family { name: "voting", design: designs::voting },
    Family { name: "decision-table", design: designs::decision_table },
    Family { name: "unsat-cores", design: designs::unsatisfiable_cores },
    Family { name: "conflicts", design: designs::conflicts },
    Family { name: "few-causes", design: designs::few_causes },
    Family { name: "options", design: designs::options_with_rules },
];

impl Family {
    /// Random members whose floors are in a range, without end. Near-trivial ones are thinned out,
    /// unless the family is an everyday one.
    pub fn instances(&self, seed: u64, floors: Range<usize>) -> impl Iterator<Item = Instance> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(
            self.name.bytes().fold(0, |hash: u64, byte| hash.rotate_left(7) ^ u64::from(byte)),
        );
        let is_everyday = EVERYDAY.iter().any(|family| family.name == self.name);
        let attempts = std::iter::repeat_with(move || {
            let black_box = self.draw(&mut rng);
            let least =
                rng.random_range(3..if black_box.domain.variables().len() > 80 { 11 } else { 50 });
            black_box.reveal(floors.start.max(if is_everyday { 2 } else { least })..floors.end)
        });
        attempts
            .flatten()
            .enumerate()
            .map(|(number, function)| Instance::generated(self.name, number, function))
    }

    /// A random member. One in five is mirrored, and one in four has its variables shuffled.
    fn draw(&self, rng: &mut ChaCha8Rng) -> BlackBox {
        let mut function = (self.design)(rng);
        if rng.random_bool(0.2) {
            function = function.mirrored();
        }
        if rng.random_bool(0.25) && function.domain.is_grid() {
            function = function.shuffled(rng);
        }
        function
    }
}

impl BlackBox {
    /// The function, if its floor is in the range.
    fn reveal(self, floors: Range<usize>) -> Option<MonotoneFn> {
        let builder =
            Session::builder(&self.domain).audit(Audit::Off).learner(Algorithm::DualizeAdvance);
        let mut session = builder.max_queries(5 * floors.end as u64).start().ok()?;
        session.run(mbf_learn::from_fn(|point| (self.rule)(point))).ok()?;
        let function = session.function()?;
        floors
            .contains(&(function.minimal_true().count() + function.maximal_false().count()))
            .then_some(function)
    }

    fn mirrored(self) -> Self {
        let dual = self.domain.dual();
        Self {
            domain: dual.clone(),
            rule: Box::new(move |point| !(self.rule)(&dual.mirror(point))),
        }
    }

    fn shuffled(self, rng: &mut ChaCha8Rng) -> Self {
        let variables = self.domain.variables();
        let mut places: Vec<usize> = (0..variables.len()).collect();
        places.shuffle(rng);
        let mut counts = vec![0; places.len()];
        places
            .iter()
            .zip(variables)
            .for_each(|(&place, variable)| counts[place] = variable.level_count());
        let restore =
            move |point: &Point| Point::from_levels(places.iter().map(|&place| point.level(place)));
        Self { domain: grid(counts), rule: Box::new(move |point| (self.rule)(&restore(point))) }
    }
}

fn grid(level_counts: impl IntoIterator<Item = u32>) -> Domain {
    Domain::grid(level_counts).expect("generated grids are small")
}

fn cube(variables: usize) -> Domain {
    Domain::cube(variables).expect("generated cubes are small")
}

/// A whole number between `low` and `high`, uniform on a logarithmic scale.
fn scale(rng: &mut ChaCha8Rng, low: usize, high: usize) -> usize {
    rng.random_range((low as f64).ln()..(high as f64 + 1.0).ln()).exp().max(low as f64) as usize
}
