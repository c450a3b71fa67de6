//! The mean number of queries over all monotone functions, for several learners at once.

use std::fmt;
use std::sync::Arc;

use mbf_poset::{Domain, MonotoneFn};
use mbf_sample::{Estimate, Method, Sample, Survey};

use crate::learners::teacher_bound;
use crate::{Algorithm, Error, Learner, Session, Strategy};

/// Runs learners on the same functions, which a [`Survey`] chooses and weighs.
///
/// It costs one session for each learner and function, spread over the survey's threads.
///
/// ```
/// use mbf_learn::sample::Survey;
/// use mbf_learn::{Algorithm, Comparison, Context, Domain, Learner, Point};
///
/// struct Scan;
///
/// impl Learner for Scan {
///     fn propose(&mut self, context: &mut Context) -> Option<Point> {
///         context.domain().points().find(|point| context.is_open(point))
///     }
/// }
///
/// let standings = Comparison::new(Survey::new(&Domain::cube(6)?).samples(100))
///     .algorithms(&[Algorithm::Posterior, Algorithm::Hansel])
///     .learner("scan", |_: &Domain| Scan)
///     .run()?;
/// println!("{standings}");
/// let extra = standings.learners[2].difference;
/// assert!(extra.value > 4.0 * extra.standard_error());
/// # Ok::<(), mbf_learn::Error>(())
/// ```
#[must_use]
pub struct Comparison {
    survey: Survey,
    learners: Vec<(String, Shared)>,
}

#[derive(Clone)]
struct Shared(Arc<dyn Strategy>);

impl Strategy for Shared {
    fn start(&self, domain: &Domain) -> Result<Box<dyn Learner>, Error> {
        self.0.start(domain)
    }
}

/// What a [`Comparison`] found. It displays as a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standings {
    /// Where the functions came from.
    pub method: Method,
    /// How many functions each learner learned.
    pub functions: usize,
    /// The border points, which every learner has to ask: the paper's Teacher.
    pub teacher: Standing,
    /// The learners, in the order that they were added.
    pub learners: Vec<Standing>,
}

/// One learner's row of the [`Standings`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// The name that it was given.
    pub name: String,
    /// The mean number of queries.
    pub queries: Estimate,
    /// The mean excess over the first learner. Both saw the same functions, so this error is the
    /// one to judge a gap by.
    pub difference: Estimate,
    /// The most queries on any one function of the sample.
    pub worst: u64,
}

impl Comparison {
    /// A comparison without learners yet.
    pub fn new(survey: Survey) -> Self {
        Self { survey, learners: Vec::new() }
    }

    /// Adds any [`Strategy`], such as a closure that makes your own [`Learner`].
    pub fn learner(mut self, name: impl Into<String>, strategy: impl Strategy + 'static) -> Self {
        self.learners.push((name.into(), Shared(Arc::new(strategy))));
        self
    }

    /// Adds built-in learners, under their own names.
    pub fn algorithms(self, algorithms: &[Algorithm]) -> Self {
        algorithms.iter().fold(self, |all, &algorithm| all.learner(algorithm.name(), algorithm))
    }

    /// Has every learner learn every function of the sample.
    ///
    /// # Errors
    /// The survey or a learner cannot take the domain, or the number of samples is out of range.
    pub fn run(&self) -> Result<Standings, Error> {
        self.run_observed(|| ())
    }

    /// How many times a learner will learn a function, at most.
    pub fn max_runs(&self) -> u64 {
        (self.survey.max_functions() as u64).saturating_mul(self.learners.len() as u64)
    }

    /// Like [`run`](Self::run), and calls `progress` each time that a learner finishes a function.
    ///
    /// # Errors
    /// As for `run`.
    pub fn run_observed(&self, progress: impl Fn() + Sync) -> Result<Standings, Error> {
        // Sampling can take seconds to start, and a learner's refusal should not wait for that.
        for (_, strategy) in &self.learners {
            strategy.start(self.survey.domain())?;
        }
        let sample = self.survey.try_run(|function| self.queries(function, &progress))?;
        let names = self.learners.iter().map(|(name, _)| name).enumerate();
        Ok(Standings {
            method: sample.method(),
            functions: sample.values().len(),
            teacher: Standing::new("teacher", self.learners.len(), &sample),
            learners: names.map(|(column, name)| Standing::new(name, column, &sample)).collect(),
        })
    }

    /// The queries of each learner, and then the number of border points.
    fn queries(&self, function: &MonotoneFn, progress: impl Fn()) -> Result<Vec<u64>, Error> {
        let mut counts = Vec::with_capacity(self.learners.len() + 1);
        let mut last = None;
        for (_, strategy) in &self.learners {
            let mut session =
                Session::builder(function.domain()).learner(strategy.clone()).start()?;
            while let Some(point) = session.ask() {
                session.tell(&point, function.evaluate(&point))?;
            }
            counts.push(session.counts().queries);
            last = Some(session);
            progress();
        }
        // A learned function has both borders at hand, which saves a dualization.
        let learned = last.and_then(|session| session.function());
        counts.push(teacher_bound(learned.as_ref().unwrap_or(function)));
        Ok(counts)
    }
}

impl Standing {
    fn new(name: &str, column: usize, sample: &Sample<Vec<u64>>) -> Self {
        Self {
            name: name.into(),
            queries: sample.mean(|row| row[column] as f64),
            difference: sample.mean(|row| row[column] as f64 - row[0] as f64),
            worst: sample.values().iter().map(|row| row[column]).max().unwrap_or(0),
        }
    }
}

impl Standings {
    /// The learners, and then the teacher.
    pub fn rows(&self) -> impl Iterator<Item = &Standing> {
        self.learners.iter().chain([&self.teacher])
    }
}

impl fmt::Display for Standings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rows().map(|row| row.name.chars().count()).max().unwrap_or(0);
        let mut line = |name: &str, [a, b, c, d]: [&str; 4], worst: &dyn fmt::Display| {
            writeln!(formatter, "{name:width$} {a:>11} {b:>9} {c:>11} {d:>9} {worst:>7}")
        };
        line("learner", ["mean", "error", "vs first", "error"], &"worst")?;
        for Standing { name, queries, difference, worst } in self.rows() {
            let cells = [queries, difference].map(|e| [e.value, e.standard_error()].map(number));
            let [[a, b], [c, d]] = &cells;
            line(name, [a, b, c, d], worst)?;
        }
        let (functions, effective) = (self.functions, self.teacher.queries.effective_samples);
        let method = self.method.name();
        write!(
            formatter,
            "method: {method}, functions: {functions}, effective samples: {effective:.1}"
        )
    }
}

/// Three decimals, unless that would hide the number.
fn number(value: f64) -> String {
    match value.abs() {
        size if size.is_nan() => "unknown".into(),
        size if size == 0.0 || (1e-3..1e7).contains(&size) => format!("{value:.3}"),
        _ => format!("{value:.1e}"),
    }
}

impl fmt::Debug for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Comparison")
            .field("survey", &self.survey)
            .field("learners", &Vec::from_iter(self.learners.iter().map(|(name, _)| name)))
            .finish_non_exhaustive()
    }
}
