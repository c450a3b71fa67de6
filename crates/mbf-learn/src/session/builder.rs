//! The settings of a session.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use mbf_poset::{Domain, Point, Variable};

use super::Session;
use super::checks::{Audit, Checks};
use super::direction::Find;
use super::findings::{Hints, Trouble};
use super::goal::{Goal, Wish};
use super::ledger::Ledger;
use super::outcome::Outcome;
use super::prior::Suspicions;
use super::search::Search;
use super::status::{Event, Stop};
use crate::earlier::guess::Guess;
use crate::earlier::revisit::Revision;
use crate::general::conquer::Conquest;
use crate::{Algorithm, Error, Journal, Noise, Strategy};

/// The settings of a [`Session`]. By default it uses [`Algorithm::Auto`], [checks](Audit) the
/// oracle and has no limits.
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
    pub(crate) ledger: Ledger,
    strategy: Option<Box<dyn Strategy>>,
    earlier: Option<Result<Arc<Guess>, Error>>,
    suspicions: Suspicions,
    find: Find,
    wish: Wish,
    audit: Option<Audit>,
    time_limit: Option<Duration>,
    journal: Option<Journal>,
    retractions: Vec<Point>,
    retries_skipped: bool,
}

impl Session {
    /// A session with the default settings.
    ///
    /// # Errors
    /// The default learner cannot take the domain.
    pub fn new(domain: &Domain) -> Result<Self, Error> {
        Self::builder(domain).start()
    }

    /// Settings for a session on this domain.
    #[inline]
    pub fn builder(domain: &Domain) -> Builder {
        Builder {
            ledger: Ledger::new(domain),
            strategy: None,
            earlier: None,
            suspicions: Suspicions::default(),
            find: Find::True,
            wish: Wish::default(),
            audit: None,
            time_limit: None,
            journal: None,
            retractions: Vec::new(),
            retries_skipped: false,
        }
    }
}

impl Builder {
    /// Who chooses the questions: an [`Algorithm`], or your own [`Strategy`].
    pub fn learner(mut self, strategy: impl Strategy + 'static) -> Self {
        self.strategy = Some(Box::new(strategy));
        self
    }

    /// Takes an earlier result as a guess, and never as fact. If the function is the same, only its
    /// border is asked, beside the checks; a changed cause of k variables adds about k · log₂ n
    /// queries. Variables are matched by name, so some may have come or gone. Starting fails if
    /// none is left.
    ///
    /// ```
    /// use mbf_learn::{Audit, Domain, Session, from_fn};
    ///
    /// let builder = || Ok::<_, mbf_learn::Error>(Session::builder(&Domain::cube(500)?).audit(Audit::Off));
    /// let mut first = builder()?.start()?;
    /// first.run(from_fn(|x| x[7] && x[300]))?;
    /// let mut again = builder()?.start_from(&first.outcome()).start()?;
    /// again.run(from_fn(|x| x[7] && x[300]))?;
    /// assert_eq!(again.counts().queries, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn start_from(self, earlier: &Outcome) -> Self {
        Self { earlier: Some(Guess::new(earlier, &self.ledger.domain).map(Arc::new)), ..self }
    }

    /// Tells the default learner how much to suspect each variable. The weights multiply those of
    /// [`Variable::prior`], and only their ratios count. Wrong ones cost up to about four calls for
    /// each variable that matters, and never change the result.
    ///
    /// ```
    /// # use mbf_learn::{Domain, Session};
    /// let domain = Domain::named(["cache", "new_parser", "tls"])?;
    /// let builder = Session::builder(&domain);
    /// builder.prior(|v| if v.name().starts_with("new") { 10.0 } else { 1.0 }).start()?;
    /// # Ok::<(), mbf_learn::Error>(())
    /// ```
    pub fn prior(mut self, weight: impl FnMut(&Variable) -> f64) -> Self {
        self.suspicions.factors = self.ledger.domain.variables().iter().map(weight).collect();
        self
    }

    /// A [`prior`](Self::prior) that suspects the variables whose names begin like `name` or hold
    /// its words. It may be given several times. Starting fails if no name has a word of it.
    ///
    /// ```
    /// # use mbf_learn::{Domain, Session};
    /// let domain = Domain::named(["db/test_open", "db/test_close", "web/test_get"])?;
    /// Session::builder(&domain).near("db/test_read").start()?;
    /// # Ok::<(), mbf_learn::Error>(())
    /// ```
    pub fn near(mut self, name: impl Into<String>) -> Self {
        self.suspicions.near.push(name.into());
        self
    }

    /// Which answer counts as true.
    pub fn find(self, find: Find) -> Self {
        Self { find, ..self }
    }

    /// Stops with [`Stop::Enough`] once every cause of up to `size` variables is confirmed, and
    /// proved to be all. Smaller causes come first, and larger ones are not chased. Where the full
    /// proof saves more checks than it costs calls, the session ends as complete instead.
    ///
    /// A cause's size is the number of variables that it has on, required ones included. On
    /// on/off variables it typically takes a small share of a call for each set of that size.
    /// Starting fails with a learner other than the default, on an explicit poset, and if there
    /// are over 10¹² sets of one size.
    ///
    /// ```
    /// # use mbf_learn::{Domain, Session, Stop, from_fn};
    /// let mut session = Session::builder(&Domain::cube(40)?).max_size(2).start()?;
    /// let stop = session.run(from_fn(|x| (0..10).any(|i| x[i] && x[i + 20])))?;
    /// let outcome = session.outcome();
    /// assert_eq!((stop, outcome.complete_up_to), (Stop::Enough, Some(2)));
    /// assert_eq!(outcome.minimal_true.len(), 10);
    /// assert!(outcome.counts.queries < 200); // The full proof takes over 1,024.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn max_size(mut self, size: usize) -> Self {
        self.wish.max_size = Some(size);
        self
    }

    /// Stops with [`Stop::Enough`] once `count` causes are confirmed. One answer can confirm
    /// several, so there may be more.
    ///
    /// ```
    /// # use mbf_learn::{Domain, Session, Stop, from_fn};
    /// let mut session = Session::builder(&Domain::cube(40)?).max_causes(1).start()?;
    /// assert_eq!(session.run(from_fn(|x| x[3] || x[30]))?, Stop::Enough);
    /// assert_eq!(session.outcome().minimal_true.len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn max_causes(mut self, count: usize) -> Self {
        self.wish.max_causes = Some(count);
        self
    }

    /// How many extra calls test that the oracle is steady and monotone. The default is
    /// [`Audit::Standard`]. But if you choose a learner, or general learning, it is [`Audit::Off`],
    /// so that the questions are those of the algorithm alone.
    pub fn audit(self, audit: Audit) -> Self {
        Self { audit: Some(if audit == Audit::Calls(0) { Audit::Off } else { audit }), ..self }
    }

    /// Repeats questions to outvote a flaky oracle.
    pub fn noise(mut self, noise: Noise) -> Self {
        self.ledger.noise = Some(noise);
        self
    }

    /// Stops after this many oracle calls. Answers that are reused are free.
    pub fn max_queries(mut self, max_queries: u64) -> Self {
        self.ledger.max_queries = max_queries;
        self
    }

    /// Asks nothing more once this much time has passed since [`start`](Self::start).
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))] // It has no clock.
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Asks nothing more while `flag` is set, as by another thread or a signal handler.
    pub fn cancel_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.ledger.cancel = Some(flag);
        self
    }

    /// Reports each answer, and each cause as soon as it is confirmed.
    pub fn observer(mut self, observer: impl FnMut(Event<'_>) + Send + 'static) -> Self {
        self.ledger.observer = Some(Box::new(observer));
        self
    }

    /// Records every answer in a file, and resumes from that file if it exists.
    pub fn journal(self, journal: Journal) -> Self {
        Self { journal: Some(journal), ..self }
    }

    /// Takes back the journal's answers at `point` before anything is concluded from them.
    /// Starting fails if it has none.
    pub fn retract(mut self, point: Point) -> Self {
        self.retractions.push(point);
        self
    }

    /// Takes back the journal's skips at points that have no other answer, so that those may be
    /// asked again.
    pub fn retry_skipped(self, retries_skipped: bool) -> Self {
        Self { retries_skipped, ..self }
    }

    /// Starts learning a monotone function.
    ///
    /// # Errors
    /// The learner cannot take the domain, or the journal is refused.
    #[inline]
    pub fn start(self) -> Result<Session, Error> {
        self.start_with(None)
    }

    pub(crate) fn start_with(self, general: Option<Box<Conquest>>) -> Result<Session, Error> {
        let Self { mut ledger, find, .. } = self;
        if general.is_some() && self.wish.max_size.or(self.wish.max_causes).is_some() {
            return Err(Error::Unused("a largest size or number of causes", "general learning"));
        }
        let may_climb = self.strategy.as_ref().is_none_or(|strategy| strategy.takes_turns());
        if !may_climb && self.wish.max_size.is_some() {
            return Err(Error::Unused("a learner", "a search up to a size"));
        }
        let is_default = self.strategy.is_none() && general.is_none();
        let audit = self.audit.unwrap_or(if is_default { Audit::Standard } else { Audit::Off });
        let wish = Wish { is_checked: audit != Audit::Off, ..self.wish.checked(&ledger.domain)? };
        let strategy = match (self.strategy, &general) {
            (Some(_), Some(_)) => return Err(Error::Unused("a learner", "general learning")),
            (Some(strategy), None) => strategy,
            (None, None) => Box::new(Algorithm::Auto),
            // It is never asked, and this one costs nothing to make.
            (None, Some(_)) => Box::new(Algorithm::DualizeAdvance),
        };
        if !self.suspicions.is_empty() && (!strategy.uses_prior() || ledger.domain.has_elements()) {
            let case = "a poset, general learning, or a learner other than `auto`";
            return Err(Error::Unused("a prior", case));
        }
        let (mut retries, mut trouble) = (Vec::new(), Trouble::default());
        let strategy = match self.earlier.transpose()? {
            None => strategy,
            Some(guess) => {
                retries = guess.first_questions(general.is_some(), wish.max_size);
                if guess.was_flaky && audit != Audit::Off && ledger.noise.is_none() {
                    trouble.expect_flakes();
                }
                Box::new(Revision(guess, strategy))
            }
        };
        ledger.deadline = self.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        ledger.prior = self.suspicions.weights(&ledger.domain)?;
        let search = Search::new(strategy, Goal::new(wish, may_climb), &ledger)?;
        self.journal.map_or(Ok(()), |journal| ledger.open(journal))?;
        ledger.amend(self.retractions, self.retries_skipped)?;
        let mut session = Session {
            checks: Checks::new(audit, &ledger),
            trouble,
            ledger,
            find,
            sought: None,
            search,
            general,
            hints: Hints::default(),
            retries,
            skips_in_a_row: 0,
            has_given_up: false,
            stop: Stop::Running,
        };
        session.take_in()?;
        Ok(session)
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Builder");
        fields
            .field("domain", &self.ledger.domain)
            .field("journal", &self.journal)
            .finish_non_exhaustive()
    }
}
