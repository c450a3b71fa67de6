//! A session whose runs take an equivalence oracle.

use std::ops::{Deref, DerefMut};

use mbf_poset::Dnf;

use super::conquer::{Boxed, Conquest};
use super::divide::{Class, Divider};
use super::equivalence::{EquivalenceOracle, Guarantee};
use super::sampled::Sampled;
use super::tree::Tree;
use crate::{Builder, Error, Oracle, Outcome, RunError, Session, Stop};

/// What a [`GeneralSession`] knows. It has the fields of an [`Outcome`] too. There, a stop for
/// `Conflict` means that the answers fit no function of the class, or contradict each other or a
/// counterexample.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GeneralOutcome {
    /// The formula, simplified. Short of a conflict it fits every sure answer, even after an early
    /// stop. What it says at untestable points means nothing.
    pub dnf: Dnf,
    /// How far it can be trusted elsewhere.
    pub guarantee: Guarantee,
    /// The divide steps.
    pub tree: Tree,
    /// The calls of the equivalence oracle in the last run.
    pub equivalence_queries: u64,
    outcome: Outcome,
}

impl Deref for GeneralOutcome {
    type Target = Outcome;

    fn deref(&self) -> &Outcome {
        &self.outcome
    }
}

/// A [`Session`] for a function that need not be monotone. [`Builder::general`] starts it. It has
/// all the methods of a session, and [`Session::ask`] judges formulas by [`Sampled`].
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
#[derive(Debug)]
pub struct GeneralSession(Session);

impl Builder {
    /// Starts learning a function that need not be monotone. No causes are announced.
    ///
    /// # Errors
    /// The domain does not suit the class, a learner was chosen, or the journal is refused.
    pub fn general(self, class: Class) -> Result<GeneralSession, Error> {
        let divider = Divider::new(&self.ledger.domain, class)?;
        self.start_with(Some(Conquest::new(divider, Sampled::default()).into())).map(GeneralSession)
    }
}

impl GeneralSession {
    /// Asks the two oracles until a hypothesis is accepted or the session stops, and says which.
    /// With no judge of formulas at hand, pass [`Sampled::default()`].
    ///
    /// # Errors
    /// An oracle fails or gives a bad counterexample, the target is outside its class, or the
    /// journal cannot be written. Every answer is kept.
    pub fn run<O: Oracle>(
        &mut self,
        oracle: O,
        equivalence: impl EquivalenceOracle,
    ) -> Result<Stop, RunError<O::Error>> {
        self.0.restart()?;
        self.0.run_alone(oracle, Some(&mut Boxed(equivalence)))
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
        self.0.restart()?;
        self.0.run_pool(oracles.into_iter().map(|oracle| || oracle), Some(&mut Boxed(equivalence)))
    }

    /// The plain session, which judges formulas by `sampled`. Its [`Outcome::dnf`] has the rules.
    pub fn judged_by(mut self, sampled: Sampled) -> Session {
        self.0.general.iter_mut().for_each(|general| general.sampled = sampled);
        self.0
    }

    /// What is known so far, even after an error.
    pub fn outcome(&self) -> GeneralOutcome {
        let outcome = self.0.outcome();
        let general = self.0.general.as_ref().expect("it was started as a general session");
        let (tree, (dnf, guarantee)) =
            (self.0.divide_tree().zip(outcome.dnf.clone().zip(outcome.guarantee)))
                .expect("a general session has rules");
        GeneralOutcome {
            dnf,
            guarantee,
            tree,
            equivalence_queries: general.equivalence_queries,
            outcome,
        }
    }
}

impl Deref for GeneralSession {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.0
    }
}

impl DerefMut for GeneralSession {
    fn deref_mut(&mut self) -> &mut Session {
        &mut self.0
    }
}
