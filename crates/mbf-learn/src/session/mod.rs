//! Ask and tell for a monotone function.

mod audit;
mod beliefs;
mod causes;
mod explorer;
mod outcome;
mod reviews;

use std::collections::VecDeque;
use std::fmt;

use mbf_poset::{Domain, Knowledge, MonotoneFn, Point};

pub use self::audit::Audit;
use self::beliefs::Beliefs;
use self::causes::CauseWatch;
pub(crate) use self::explorer::Explorer;
pub use self::outcome::Outcome;
use self::reviews::Reviews;
use crate::driver::{self, Callers, Inquiry};
use crate::ledger::Ledger;
use crate::noise::Verdict;
use crate::{
    Answer, Builder, Context, Counts, Error, Event, Find, Learner, Oracle, RunError, Stop, Strategy,
};

/// So many untestable answers in a row end a run: the region may be too large to try whole.
const PATIENCE: u32 = 1000;

/// One effort to learn a monotone function. It hands out questions and keeps every answer.
///
/// [`run`](Self::run) and [`run_parallel`](Self::run_parallel) drive it with an [`Oracle`]. Or
/// drive it yourself, with any number of questions in flight and answers in any order:
///
/// ```
/// use mbf_learn::{Domain, Session};
///
/// let domain = Domain::named(["a", "b", "c"])?;
/// let mut session = Session::new(&domain)?;
/// session.tell(&domain.point(["a", "b"])?, false)?; // Known beforehand.
/// while let Some(point) = session.ask() {
///     session.tell(&point, point[0] && point[2])?;
/// }
/// assert_eq!(session.outcome().minimal_true, [domain.point(["a", "c"])?]);
/// # Ok::<(), mbf_learn::Error>(())
/// ```
pub struct Session {
    ledger: Ledger,
    strategy: Box<dyn Strategy>,
    learner: Box<dyn Learner>,
    find: Find,
    audit: Audit,
    /// Which answer counts as true, once that is settled.
    sought: Option<bool>,
    beliefs: Beliefs,
    explorer: Explorer,
    causes: CauseWatch,
    /// Points to ask before any new one, each while it is still needed.
    queue: VecDeque<(Point, Need)>,
    reviews: Reviews,
    audited: bool,
    untestable_run: u32,
    stop: Stop,
}

/// When a queued point need no longer be asked.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    /// Once it is classified.
    Value,
    /// Once its own answers agree with the beliefs, as clearly as so many short votes.
    Votes(u32),
    /// Once its own answers are sure.
    Proof,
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
    pub fn builder(domain: &Domain) -> Builder {
        Builder::new(domain)
    }

    pub(crate) fn start(mut builder: Builder) -> Result<Self, Error> {
        let learner = builder.strategy.start(&builder.domain)?;
        let ledger = Ledger::open(&mut builder)?;
        let mut session = Self {
            beliefs: Beliefs::new(&ledger),
            ledger,
            strategy: builder.strategy,
            learner,
            find: builder.find,
            audit: builder.audit,
            sought: None,
            explorer: Explorer::default(),
            causes: CauseWatch::default(),
            queue: VecDeque::new(),
            reviews: Reviews::default(),
            audited: false,
            untestable_run: 0,
            stop: Stop::Interrupted,
        };
        session.queue_ends();
        session.settle_sought();
        Ok(session)
    }

    /// The next point to test. `None` means "wait" while questions are in flight, and otherwise
    /// that the session has stopped, for the reason in [`stop`](Self::stop).
    ///
    /// It does no I/O, so it suits async code as it is:
    ///
    /// ```
    #[doc = include_str!("../../examples/async_loop.rs")]
    /// ```
    pub fn ask(&mut self) -> Option<Point> {
        let asked =
            self.next_question().and_then(|(point, need)| match self.ledger.begin(&point) {
                Ok(()) => Ok(point),
                Err(stop) => {
                    self.queue.push_front((point, need));
                    Err(stop)
                }
            });
        self.stop = asked.as_ref().err().copied().unwrap_or(Stop::Interrupted);
        asked.ok()
    }

    /// Takes the answer to a question, or a fact that was not asked for, which is free.
    ///
    /// # Errors
    /// The point is outside the domain, and is ignored. Or the answers conflict, or the journal
    /// cannot be written; the answer is then kept.
    pub fn tell(&mut self, point: &Point, answer: impl Into<Answer>) -> Result<(), Error> {
        let answer = answer.into();
        self.ledger.domain.check(point)?;
        let written = self.ledger.record(point, answer);
        self.untestable_run =
            if answer == Answer::Untestable { self.untestable_run + 1 } else { 0 };
        if self.ledger.noise.is_some() {
            let need = if self.sought.is_some() { Need::Votes(1) } else { Need::Proof };
            self.queue.push_back((point.clone(), need));
        }
        match self.sought {
            Some(sought) if self.beliefs.absorb(&mut self.ledger, point, answer, sought) => {
                self.causes.update(self.beliefs.sure(), &mut self.ledger);
            }
            Some(_) => self.restart()?,
            None => self.settle_sought(),
        }
        written.and_then(|()| self.check_conflict())
    }

    /// Takes earlier experiments in bulk. Those that it holds already are passed over, so that
    /// importing the same list on every resume does no harm.
    ///
    /// # Errors
    /// As for [`tell`](Self::tell). If a point is outside the domain, nothing is taken.
    pub fn import(
        &mut self,
        answers: impl IntoIterator<Item = (Point, impl Into<Answer>)>,
    ) -> Result<(), Error> {
        let written = self.ledger.import(answers);
        self.restart().and(written).and_then(|()| self.check_conflict())
    }

    /// Gives back a question whose call failed. It counts as a query, and is asked again.
    pub fn abandon(&mut self, point: &Point) {
        if self.ledger.abandon(point) {
            self.queue.push_front((point.clone(), Need::Votes(1)));
        }
    }

    /// Takes back every answer to `point`, in the journal too, and says whether there was one. The
    /// learner starts afresh from the other answers.
    ///
    /// # Errors
    /// The journal cannot be written.
    pub fn retract(&mut self, point: &Point) -> Result<bool, Error> {
        let found = self.ledger.retract(point);
        self.restart().and(found)
    }

    /// Asks `oracle` until the session stops, and says why it did.
    ///
    /// # Errors
    /// The oracle fails, the answers conflict, or the journal cannot be written.
    pub fn run<O: Oracle>(&mut self, oracle: O) -> Result<Stop, RunError<O::Error>> {
        self.run_with(&mut driver::Serial(oracle))
    }

    /// Like [`run`](Self::run), with a thread and a question in flight for each oracle.
    ///
    /// ```
    /// # use mbf_learn::{Domain, Session, from_fn};
    /// let mut session = Session::new(&Domain::cube(30)?)?;
    /// session.run_parallel((0..4).map(|_| from_fn(|x| x[5] || x[20])))?;
    /// assert_eq!(session.function().unwrap().dnf(), "x5 or x20");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for `run`, after the calls in flight have ended and their answers are kept.
    pub fn run_parallel<O: Oracle<Error: Send> + Send>(
        &mut self,
        oracles: impl IntoIterator<Item = O>,
    ) -> Result<Stop, RunError<O::Error>> {
        driver::with_pool(oracles, |pool| self.run_with(pool))
    }

    fn run_with<C: Callers>(&mut self, callers: &mut C) -> Result<Stop, RunError<C::Error>> {
        self.untestable_run = 0;
        if let Err(error) = callers.drive(self) {
            self.ledger.stop_for(error, &mut self.stop)?;
        }
        self.check_conflict()?;
        Ok(self.stop)
    }

    /// What is known so far. It takes a lookup for each cover of each frontier point, unless the
    /// function is complete.
    pub fn outcome(&self) -> Outcome {
        Outcome::new(self)
    }

    /// The function, once the session is complete.
    pub fn function(&self) -> Option<MonotoneFn> {
        (self.stop() == Stop::Complete).then(|| MonotoneFn::from_knowledge(self.knowledge()))
    }

    /// What the sure answers imply, with the sought answer as true.
    pub fn knowledge(&self) -> &Knowledge {
        self.beliefs.sure()
    }

    /// The oracle's answers as it gave them, oldest first, less those that were retracted.
    pub fn answers(&self) -> &[(Point, Answer)] {
        self.ledger.answers()
    }

    /// How many answers were paid for and reused.
    pub fn counts(&self) -> Counts {
        self.ledger.counts
    }

    /// The questions that await a [`tell`](Self::tell) or an [`abandon`](Self::abandon).
    pub fn in_flight(&self) -> &[Point] {
        self.ledger.in_flight()
    }

    /// Why the session has stopped, or [`Stop::Interrupted`] while it is under way. O(1).
    pub fn stop(&self) -> Stop {
        if self.beliefs.conflict.is_some() { Stop::Conflict } else { self.stop }
    }

    fn check_conflict(&self) -> Result<(), Error> {
        self.beliefs.conflict.clone().map_or(Ok(()), |conflict| Err(conflict.into()))
    }

    /// The next question, or why there is none. Waiting counts as `Interrupted`.
    fn next_question(&mut self) -> Result<(Point, Need), Stop> {
        if self.beliefs.conflict.is_some() {
            return Err(Stop::Conflict);
        }
        while let Some((point, votes)) = self.reviews.next(&mut self.ledger, &self.beliefs.working)
        {
            self.queue.push_back((point, Need::Votes(votes)));
        }
        loop {
            if let Some(question) = self.next_queued() {
                return Ok(question);
            }
            if self.sought.is_none() {
                return Err(Stop::Interrupted);
            }
            if self.untestable_run >= PATIENCE {
                return Err(Stop::Skipped);
            }
            if let Some(point) = self.next_proposal() {
                return Ok((point, Need::Value));
            }
            let waiting = (!self.ledger.in_flight().is_empty()).then_some(Stop::Interrupted);
            let unproven = self.ledger.interruption().filter(|_| !self.explorer.is_exhausted());
            if let Some(stop) = waiting.or(unproven) {
                return Err(stop);
            }
            if !self.enqueue(Need::Proof, |session| {
                session.beliefs.unproven(&mut session.ledger, session.find)
            }) && !self.enqueue(Need::Votes(1), Self::audit_points)
            {
                let undecided = self.explorer.has_undecided(&self.beliefs.working);
                return Err(if undecided { Stop::Skipped } else { Stop::Complete });
            }
        }
    }

    fn enqueue(&mut self, need: Need, points: impl FnOnce(&mut Self) -> Vec<Point>) -> bool {
        let points = points(self);
        let any = !points.is_empty();
        self.queue.extend(points.into_iter().map(|point| (point, need)));
        any
    }

    /// The first queued point that is needed and not in flight. Under noise it stays queued, since
    /// one call may not be enough.
    fn next_queued(&mut self) -> Option<(Point, Need)> {
        let mut slot = 0;
        while let Some((point, need)) = self.queue.get(slot).cloned() {
            if self.ledger.in_flight().contains(&point) {
                slot += 1;
                continue;
            }
            let (verdict, known) =
                (self.ledger.verdict(&point), self.beliefs.working.value(&point));
            let agrees = matches!(verdict, Verdict::Likely(said) if Some(Some(said) == self.sought) == known);
            let met = match need {
                Need::Value => known.is_some(),
                Need::Votes(votes) => agrees && self.ledger.short_votes(&point) >= votes,
                Need::Proof => false,
            };
            if !met && !verdict.is_final() {
                return Some((point, need));
            }
            self.queue.remove(slot);
        }
        None
    }

    /// The learner's choice if it is open, or else any open point.
    fn next_proposal(&mut self) -> Option<Point> {
        let (knowledge, ledger) = (&self.beliefs.working, &self.ledger);
        let mut context = Context { knowledge, ledger, explorer: &mut self.explorer };
        let pays = self.learner.pays_for_implied();
        match self.learner.propose(&mut context) {
            Some(point)
                if ledger.domain.check(&point).is_ok()
                    && (context.is_open(&point) || pays && !ledger.is_blocked(&point)) =>
            {
                Some(point)
            }
            None if !ledger.in_flight().is_empty() => None,
            _ => context.find_open(),
        }
    }

    /// The ends come first: they tell the direction, and the soonest whether there is one.
    fn queue_ends(&mut self) {
        let (count, need) = match self.find {
            Find::Auto => (2, Need::Proof),
            _ => (self.audit.ends(), Need::Votes(1)),
        };
        let ends = [true, false].into_iter().take(count).map(|up| self.ledger.domain.end(up));
        self.queue.extend(ends.map(|point| (point, need)));
    }

    fn audit_points(&mut self) -> Vec<Point> {
        if std::mem::replace(&mut self.audited, true) {
            return Vec::new();
        }
        let spent = if self.find == Find::Auto { 0 } else { self.audit.ends() };
        self.audit.points(&self.beliefs.working, spent)
    }

    /// Settles which answer counts as true, if that can be done by now, and reads the ledger so.
    fn settle_sought(&mut self) {
        let Some(sought) = self.find.sought(&mut self.ledger) else { return };
        self.sought = Some(sought);
        self.ledger.notify(Event::Seeking(sought));
        self.beliefs.replay(&mut self.ledger, sought);
        self.causes.update(self.beliefs.sure(), &mut self.ledger);
    }

    /// Begins again from the answers that stand.
    fn restart(&mut self) -> Result<(), Error> {
        self.learner = self.strategy.start(&self.ledger.domain)?;
        self.beliefs = Beliefs::new(&self.ledger);
        self.explorer = Explorer::default();
        self.causes.rewind();
        // What the dropped answer had superseded is back on the frontier, unreviewed.
        self.reviews = Reviews::default();
        self.queue.clear();
        (self.sought, self.audited, self.stop) = (None, false, Stop::Interrupted);
        self.queue_ends();
        self.settle_sought();
        Ok(())
    }
}

impl Inquiry for Session {
    fn ask(&mut self) -> Option<Point> {
        self.ask()
    }

    fn tell(&mut self, point: &Point, answer: Answer) -> Result<(), Error> {
        self.tell(point, answer)
    }

    fn abandon(&mut self, point: &Point) {
        self.abandon(point);
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Session")
            .field("domain", &self.ledger.domain)
            .field("stop", &self.stop())
            .field("counts", &self.counts())
            .field("in_flight", &self.in_flight())
            .finish_non_exhaustive()
    }
}
