use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use mbf_poset::Domain;

use crate::ledger::{Ledger, Observer};
use crate::noise::Verdict;
use crate::{Algorithm, Audit, Error, Event, Journal, Noise, Session, Strategy};

/// Which answer of the oracle spreads upwards, and so counts as true in the result.
///
/// ```
/// # use mbf_learn::{Domain, Find, Session, from_fn};
/// // The oracle says whether the build works, and x1 breaks it.
/// let mut session = Session::builder(&Domain::cube(3)?).find(Find::Auto).start()?;
/// session.run(from_fn(|x| !x[1]))?;
/// assert!(!session.outcome().sought);
/// assert_eq!(session.function().unwrap().dnf(), "x1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Find {
    /// Turning things on makes the oracle say true.
    #[default]
    True,
    /// Turning things on makes the oracle say false.
    False,
    /// Ask both ends first, and take the answer at the top. If they agree, take `True`.
    Auto,
}

impl Find {
    /// Which answer counts as true, if the answers so far settle that.
    pub(crate) fn sought(self, ledger: &mut Ledger) -> Option<bool> {
        if self != Self::Auto {
            return Some(self == Self::True);
        }
        let [top, bottom] = [true, false].map(|up| ledger.domain.end(up));
        match (ledger.verdict(&top), ledger.verdict(&bottom)) {
            (top, bottom) if !top.is_final() || !bottom.is_final() => None,
            (Verdict::Sure(false), bottom) => Some(bottom == Verdict::Sure(false)),
            (Verdict::Untestable, bottom) => Some(bottom != Verdict::Sure(true)),
            _ => Some(true),
        }
    }
}

/// The settings of a [`Session`]. By default it uses [`Algorithm::Auto`], trusts the oracle and
/// has no limits.
///
/// ```
/// use std::time::Duration;
/// use mbf_learn::{Domain, Session, Stop, from_fn};
///
/// let mut session = Session::builder(&Domain::cube(50)?)
///     .max_queries(5)
///     .time_limit(Duration::from_secs(60))
///     .start()?;
/// assert_eq!(session.run(from_fn(|x| x[7] && x[30]))?, Stop::Budget);
/// assert_eq!(session.counts().queries, 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct Builder {
    pub(crate) domain: Domain,
    pub(crate) strategy: Box<dyn Strategy>,
    pub(crate) find: Find,
    pub(crate) audit: Audit,
    pub(crate) noise: Option<Noise>,
    pub(crate) max_queries: u64,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) cancel: Option<Arc<AtomicBool>>,
    pub(crate) observer: Option<Observer>,
    pub(crate) journal: Option<Journal>,
}

impl Builder {
    pub(crate) fn new(domain: &Domain) -> Self {
        Self {
            domain: domain.clone(),
            strategy: Box::new(Algorithm::Auto),
            find: Find::True,
            audit: Audit::Off,
            noise: None,
            max_queries: u64::MAX,
            time_limit: None,
            cancel: None,
            observer: None,
            journal: None,
        }
    }

    /// Who chooses the questions: an [`Algorithm`], or your own [`Strategy`].
    pub fn learner(self, strategy: impl Strategy + 'static) -> Self {
        Self { strategy: Box::new(strategy), ..self }
    }

    /// Which answer counts as true.
    pub fn find(self, find: Find) -> Self {
        Self { find, ..self }
    }

    /// Spends extra calls on testing that the oracle is monotone.
    pub fn audit(self, audit: Audit) -> Self {
        Self { audit, ..self }
    }

    /// Repeats questions to outvote a flaky oracle.
    pub fn noise(self, noise: Noise) -> Self {
        Self { noise: Some(noise), ..self }
    }

    /// Stops after this many oracle calls. Answers that are reused are free.
    pub fn max_queries(self, max_queries: u64) -> Self {
        Self { max_queries, ..self }
    }

    /// Asks nothing more once this much time has passed since [`start`](Self::start).
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Asks nothing more while `flag` is set, as by another thread or a signal handler.
    pub fn cancel_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancel: Some(flag), ..self }
    }

    /// Reports each answer, and each cause as soon as it is confirmed.
    pub fn observer(self, observer: impl FnMut(Event<'_>) + Send + 'static) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }

    /// Records every answer in a file, and resumes from that file if it exists.
    pub fn journal(self, journal: Journal) -> Self {
        Self { journal: Some(journal), ..self }
    }

    /// Starts learning a monotone function.
    ///
    /// # Errors
    /// The learner cannot take the domain, or the journal is refused.
    pub fn start(self) -> Result<Session, Error> {
        Session::start(self)
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Builder")
            .field("domain", &self.domain)
            .field("find", &self.find)
            .field("audit", &self.audit)
            .field("noise", &self.noise)
            .field("max_queries", &self.max_queries)
            .field("time_limit", &self.time_limit)
            .field("journal", &self.journal)
            .finish_non_exhaustive()
    }
}
