//! The conquer loop, under the limits of a [`Builder`].

use std::fmt;
use std::sync::Arc;

use mbf_poset::{Conflict, Point};
use rustc_hash::FxHashMap;

use super::atoms::Atoms;
use super::divide::Divider;
use super::membership::Batch;
use super::{Class, Dnf, EquivalenceOracle, GeneralError, Guarantee, Membership, Reply, Tree};
use crate::driver::{self, Callers};
use crate::ledger::Ledger;
use crate::{Answer, Builder, Counts, Error, Find, Oracle, RunError, Stop};

/// The result of the last run of a [`GeneralSession`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GeneralOutcome {
    /// Why the run stopped. `Conflict` means that the answers fit no function of the class, or
    /// contradict each other or a counterexample.
    pub stop: Stop,
    /// Which answer of the oracle counts as true.
    pub sought: bool,
    /// The formula, simplified. Short of a conflict it fits every sure answer, even after an early
    /// stop.
    pub dnf: Dnf,
    /// How far it can be trusted elsewhere.
    pub guarantee: Guarantee,
    /// The points that could not be tested. What the formula says there means nothing.
    pub untestable: Vec<Point>,
    /// The divide steps.
    pub tree: Tree,
    /// The membership queries of the session.
    pub counts: Counts,
    /// The calls of the equivalence oracle in this run.
    pub equivalence_queries: u64,
}

impl GeneralOutcome {
    fn blank(atoms: &Arc<Atoms>) -> Self {
        let divider = Divider::new(atoms, &Class::Any);
        Self {
            stop: Stop::Interrupted,
            sought: true,
            dnf: divider.hypothesis(),
            guarantee: Guarantee::Consistent,
            untestable: Vec::new(),
            tree: divider.tree(),
            counts: Counts::default(),
            equivalence_queries: 0,
        }
    }
}

/// One effort to learn a function that need not be monotone. [`Builder::general`] starts it.
///
/// Each run replays the algorithm on the answers that the session holds, and pays only from where
/// they end. So a run can be repeated after any error, or resumed from a journal.
///
/// ```
/// use mbf_learn::general::{Class, Sampled};
/// use mbf_learn::{Domain, Session, Stop, from_fn, try_from_fn};
///
/// let mut session = Session::builder(&Domain::cube(20)?).general(Class::Any)?;
/// let mut credit = 0..100;
/// let metered = try_from_fn(|x| credit.next().map(|_| !x[4]).ok_or("out of credit"));
/// assert!(session.run(metered, Sampled::default()).is_err());
/// assert_eq!(session.outcome().dnf.to_string(), "not x4");
///
/// let oracles = (0..4).map(|_| from_fn(|x| !x[4]));
/// assert_eq!(session.run_parallel(oracles, Sampled::default())?, Stop::Complete);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct GeneralSession {
    ledger: Ledger,
    atoms: Arc<Atoms>,
    class: Class,
    find: Find,
    outcome: GeneralOutcome,
}

impl Builder {
    /// Starts learning a function that need not be monotone. The settings apply as they do to
    /// [`start`](Self::start), except for the learner and the audit; no causes are announced.
    ///
    /// # Errors
    /// The domain does not suit the class, or the journal is refused.
    pub fn general(mut self, class: Class) -> Result<GeneralSession, Error> {
        let atoms = Arc::new(Atoms::new(&self.domain)?);
        if class != Class::Any && !self.domain.is_cube() {
            return Err(GeneralError::NeedsSwitches.into());
        }
        if let Class::Monotone(origin) = &class {
            self.domain.check(origin)?;
        }
        let (ledger, outcome) = (Ledger::open(&mut self)?, GeneralOutcome::blank(&atoms));
        Ok(GeneralSession { ledger, atoms, class, find: self.find, outcome })
    }
}

impl GeneralSession {
    /// Asks the two oracles until a hypothesis is accepted or the session stops, and says which.
    /// With no judge of formulas at hand, pass [`Sampled::default()`](super::Sampled).
    ///
    /// # Errors
    /// An oracle fails or gives a bad counterexample, the target is outside its class, or the
    /// journal cannot be written. Every answer is kept.
    pub fn run<O: Oracle>(
        &mut self,
        oracle: O,
        equivalence: impl EquivalenceOracle,
    ) -> Result<Stop, RunError<O::Error>> {
        self.run_with(&mut driver::Serial(oracle), equivalence)
    }

    /// Like [`run`](Self::run), with a thread for each oracle. They share the points that test a
    /// hypothesis; the walks between those tests ask one point at a time.
    ///
    /// # Errors
    /// As for `run`, after the calls in flight have ended and their answers are kept.
    pub fn run_parallel<O: Oracle<Error: Send> + Send>(
        &mut self,
        oracles: impl IntoIterator<Item = O>,
        equivalence: impl EquivalenceOracle,
    ) -> Result<Stop, RunError<O::Error>> {
        driver::with_pool(oracles, |pool| self.run_with(pool, equivalence))
    }

    /// Takes earlier experiments for the next run, less those that it holds already.
    ///
    /// # Errors
    /// A point is outside the domain, and nothing is taken; or the journal cannot be written.
    pub fn import(
        &mut self,
        answers: impl IntoIterator<Item = (Point, impl Into<Answer>)>,
    ) -> Result<(), Error> {
        self.outcome = GeneralOutcome::blank(&self.atoms);
        self.ledger.import(answers)
    }

    /// Takes back every answer to `point`, in the journal too, and says whether there was one. The
    /// outcome is blank until the next run.
    ///
    /// # Errors
    /// The journal cannot be written.
    pub fn retract(&mut self, point: &Point) -> Result<bool, Error> {
        self.outcome = GeneralOutcome::blank(&self.atoms);
        self.ledger.retract(point)
    }

    /// What the last run found, even if it ended in an error.
    pub fn outcome(&self) -> GeneralOutcome {
        GeneralOutcome { counts: self.counts(), ..self.outcome.clone() }
    }

    /// The oracle's answers as it gave them, oldest first, less those that were retracted.
    pub fn answers(&self) -> &[(Point, Answer)] {
        self.ledger.answers()
    }

    /// How many answers were paid for and reused.
    pub fn counts(&self) -> Counts {
        self.ledger.counts
    }

    fn run_with<C: Callers>(
        &mut self,
        callers: &mut C,
        mut equivalence: impl EquivalenceOracle,
    ) -> Result<Stop, RunError<C::Error>> {
        self.outcome = GeneralOutcome::blank(&self.atoms);
        if let Some(conflict) = self.contradiction() {
            self.outcome.stop = Stop::Conflict;
            return Err(Error::Conflict(conflict).into());
        }
        let mut failure = None;
        let mut drive =
            |batch: &mut Batch<'_>| callers.drive(batch).map_err(|e| failure = Some(e)).is_ok();
        let result = self.replay(&mut drive, &mut equivalence);
        match failure {
            Some(error) => self.ledger.stop_for(error, &mut self.outcome.stop)?,
            None => result.map_err(Error::from)?,
        }
        Ok(self.outcome.stop)
    }

    /// A point that has both values, though the oracle is taken not to err.
    fn contradiction(&self) -> Option<Conflict> {
        let mut values = FxHashMap::default();
        let mut answers = self.answers().iter().filter(|_| self.ledger.noise.is_none());
        let (point, _) = answers.find(|(point, answer)| {
            answer.value().is_some_and(|value| *values.entry(point).or_insert(value) != value)
        })?;
        Some(Conflict { true_at: point.clone(), false_at: point.clone() })
    }

    /// Runs the algorithm from its start, and again whenever a vote turns, and sets the outcome.
    fn replay(
        &mut self,
        drive: &mut dyn FnMut(&mut Batch<'_>) -> bool,
        equivalence: &mut impl EquivalenceOracle,
    ) -> Result<(), GeneralError> {
        let outcome = &mut self.outcome;
        loop {
            let mut membership = Membership::new(&mut self.ledger, drive, self.find);
            let mut divider = Divider::new(&self.atoms, &self.class);
            let queries = &mut outcome.equivalence_queries;
            let result = conquer(&mut divider, &mut membership, equivalence, queries);
            if membership.turned && !membership.failed {
                continue;
            }
            outcome.sought = membership.sought;
            outcome.dnf = divider.hypothesis().simplified();
            outcome.tree = divider.tree();
            outcome.untestable = membership.untestable();
            let undecided = equivalence.uses_membership() && !outcome.untestable.is_empty();
            outcome.stop = match (&result, membership.stop) {
                (Err(GeneralError::Equivalence(_)), _) => Stop::OracleError,
                (Err(_), _) => Stop::Conflict,
                (Ok(_), Some(stop)) => stop,
                (Ok(_), None) if undecided => Stop::Skipped,
                (Ok(_), None) => Stop::Complete,
            };
            outcome.guarantee = result?;
            if self.atoms.domain.size_up_to(membership.points_used()).is_some()
                && !membership.has_stopped()
            {
                outcome.guarantee = Guarantee::Exact;
            }
            return Ok(());
        }
    }
}

/// Mends the hypothesis until it is accepted. After a stop it goes on without queries, so that the
/// partial result fits every answer.
fn conquer(
    divider: &mut Divider<'_>,
    membership: &mut Membership<'_>,
    equivalence: &mut impl EquivalenceOracle,
    queries: &mut u64,
) -> Result<Guarantee, GeneralError> {
    let mut accepted = None;
    loop {
        let changed = divider.fit(membership)?;
        if membership.has_stopped() {
            return Ok(Guarantee::Consistent);
        }
        if let Some(guarantee) = accepted.take().filter(|_| !changed) {
            return Ok(guarantee);
        }
        let hypothesis = divider.hypothesis();
        let recalled = membership.recall_counterexample(&hypothesis);
        let reply = match recalled.filter(|_| !equivalence.uses_membership()) {
            Some(point) => Reply::Counterexample(point),
            None => {
                *queries += 1;
                let reply = equivalence.check(&hypothesis, membership);
                reply.map_err(|error| GeneralError::Equivalence(error.into()))?
            }
        };
        match reply {
            _ if membership.has_stopped() => {}
            Reply::Counterexample(point) => verify(point, &hypothesis, membership)?,
            Reply::Accept(guarantee) => {
                membership.read_all();
                membership.confirm_votes();
                accepted = Some(guarantee);
            }
        }
    }
}

/// Makes a counterexample one of the answers, from where the learner takes it.
fn verify(
    point: Point,
    hypothesis: &Dnf,
    membership: &mut Membership<'_>,
) -> Result<(), GeneralError> {
    if let Err(source) = hypothesis.domain().check(&point) {
        return Err(GeneralError::InvalidCounterexample { point, source: Box::new(source) });
    }
    let value = hypothesis.evaluate(&point);
    match membership.value(&point) {
        Some(truth) if truth == value => Err(GeneralError::NotACounterexample { point, value }),
        Some(_) => Ok(()),
        None => {
            membership.trust(&point, !value);
            Ok(())
        }
    }
}

impl fmt::Debug for GeneralSession {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("GeneralSession")
            .field("class", &self.class)
            .field("outcome", &self.outcome())
            .finish_non_exhaustive()
    }
}
