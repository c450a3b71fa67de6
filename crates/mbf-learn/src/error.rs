use mbf_poset::{Conflict, Point};

use crate::JournalError;

/// Why a session could not start or take an answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A bad domain, or a point outside it.
    #[error(transparent)]
    Domain(mbf_poset::Error),
    /// The answers fit no monotone function. Both are kept; retract one to go on.
    #[error(transparent)]
    Conflict(#[from] Conflict),
    /// The journal could not be opened or written.
    #[error(transparent)]
    Journal(#[from] JournalError),
    /// A comparison could not draw its functions.
    #[error(transparent)]
    Sample(#[from] mbf_sample::Error),
    /// A function that need not be monotone could not be learned.
    #[error(transparent)]
    General(#[from] crate::general::GeneralError),
    /// The exact solver refused the costs.
    #[error(transparent)]
    Solver(#[from] mbf_optimal::Error),
    /// The system refused a thread for an oracle.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
    /// No built-in learner has this name.
    #[error("unknown learner {0:?}; choose one of {names}", names = crate::Algorithm::names())]
    UnknownLearner(String),
    /// The domain is past a learner's limit.
    #[error(
        "the domain is too large for `{learner}`, which takes at most {limit} {what}; \
         use `auto` or `dualize-advance`"
    )]
    TooLarge {
        /// The learner's name.
        learner: &'static str,
        /// What it counts, such as points.
        what: &'static str,
        /// The most that it takes.
        limit: usize,
    },
    /// A number is outside its range.
    #[error("the {what} must be {range}, not {value}")]
    OutOfRange {
        /// What the number stands for.
        what: &'static str,
        /// The values that it may take.
        range: &'static str,
        /// The value given.
        value: f64,
    },
}

/// Refuses a `value` unless the condition that `range` describes `holds`.
pub(crate) fn check(
    holds: bool,
    what: &'static str,
    range: &'static str,
    value: f64,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::OutOfRange { what, range, value }) }
}

impl From<mbf_poset::Error> for Error {
    fn from(error: mbf_poset::Error) -> Self {
        match error {
            mbf_poset::Error::Conflict(conflict) => Self::Conflict(conflict),
            other => Self::Domain(other),
        }
    }
}

/// Why a run ended early. The session keeps every answer and can be run again.
///
/// ```
/// use mbf_learn::{Domain, RunError, Session, from_fn, try_from_fn};
///
/// let mut session = Session::new(&Domain::cube(4)?)?;
/// let error = session.run(try_from_fn(|_| Err::<bool, _>("offline"))).unwrap_err();
/// assert!(matches!(error, RunError::Oracle { source: "offline", .. }));
/// session.run(from_fn(|x| x[2]))?;
/// assert_eq!(session.function().unwrap().dnf(), "x2");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError<E> {
    /// The oracle failed.
    #[error("the oracle failed at {point:?}")]
    Oracle {
        /// The point that it was asked.
        point: Point,
        /// The oracle's own error.
        source: E,
    },
    /// The answers conflict, or the journal could not be written.
    #[error(transparent)]
    Session(#[from] Error),
}
