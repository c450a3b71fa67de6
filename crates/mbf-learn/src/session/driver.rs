//! The loop between a session and the oracles that answer.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::thread;

use mbf_poset::Point;

use super::Session;
use super::status::Stop;
use crate::error::check;
use crate::general::conquer::Judge;
use crate::{Answer, Error, Oracle, RunError};

type Ending<O> = Result<Stop, RunError<<O as Oracle>::Error>>;
/// An answer and its hint, either of which may have failed.
type Call<E> = Result<(Answer, Result<Option<Point>, E>), E>;

#[inline(always)]
fn call<O: Oracle>(oracle: &mut O, point: &Point) -> Call<O::Error> {
    Ok((oracle.query(point)?, oracle.hint(point)))
}

impl Session {
    /// Asks `oracle` until the session stops, and says why it did.
    ///
    /// # Errors
    /// The oracle fails, or the journal cannot be written. Or the oracle is not monotone or has
    /// changed, and the [`outcome`](Self::outcome) says more.
    pub fn run<O: Oracle>(&mut self, oracle: O) -> Result<Stop, RunError<O::Error>> {
        self.run_alone(oracle, None)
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
        self.run_pool(oracles.into_iter().map(|oracle| || oracle), None)
    }

    /// Like [`run_parallel`](Self::run_parallel) with so many `jobs`, for oracles that cannot move
    /// between threads. Each thread calls `build` with its number, from 0, at its first question.
    ///
    /// ```
    /// # use mbf_learn::{Domain, Session, from_fn};
    /// let mut session = Session::new(&Domain::cube(30)?)?;
    /// session.run_parallel_with(4, |_| {
    ///     let culprit = std::rc::Rc::new(5);
    ///     from_fn(move |x| x[*culprit])
    /// })?;
    /// assert_eq!(session.function().unwrap().dnf(), "x5");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for `run_parallel`.
    pub fn run_parallel_with<O: Oracle<Error: Send>>(
        &mut self,
        jobs: usize,
        build: impl Fn(usize) -> O + Sync,
    ) -> Result<Stop, RunError<O::Error>> {
        let build = &build;
        self.run_pool((0..jobs).map(|job| move || build(job)), None)
    }

    pub(crate) fn run_alone<O: Oracle>(
        &mut self,
        mut oracle: O,
        mut judge: Option<&mut Judge<'_>>,
    ) -> Ending<O> {
        while let Some(point) = self.ask_with(1, judge.as_deref_mut()) {
            let reply = call(&mut oracle, &point);
            if let Err(error) = self.deliver(point, reply) {
                return self.end_run(Err(error));
            }
        }
        self.end_run(Ok(()))
    }

    /// After an error it starts no new call, but still takes the answers of those in flight.
    pub(crate) fn run_pool<O: Oracle<Error: Send>>(
        &mut self,
        builders: impl Iterator<Item: FnOnce() -> O + Send>,
        mut judge: Option<&mut Judge<'_>>,
    ) -> Ending<O> {
        let result = thread::scope(|scope| {
            let ((reply_to, replies), mut workers) = (mpsc::channel(), Vec::new());
            for (worker, build) in builders.enumerate() {
                let ((sender, questions), reply_to) = (mpsc::channel::<Point>(), reply_to.clone());
                let serve = move || {
                    let mut oracle = std::cell::LazyCell::new(build);
                    for point in questions {
                        let reply =
                            panic::catch_unwind(AssertUnwindSafe(|| call(&mut *oracle, &point)));
                        _ = reply_to.send((worker, point, reply));
                    }
                };
                thread::Builder::new().spawn_scoped(scope, serve).map_err(Error::Thread)?;
                workers.push(sender);
            }
            check(!workers.is_empty(), "number of oracles", "at least 1", 0.0)?;
            let mut idle: Vec<_> = (0..workers.len()).rev().collect();
            let (mut result, mut panicked) = (Ok(()), None);
            loop {
                // Answers that wait come first: they are safe sooner and inform the next question.
                let (worker, point, reply) = if let Ok(reply) = replies.try_recv() {
                    reply
                } else if let Some(&worker) = idle.last()
                    && result.is_ok()
                    && panicked.is_none()
                    && let Some(point) = self.ask_with(idle.len(), judge.as_deref_mut())
                {
                    idle.pop();
                    _ = workers[worker].send(point);
                    continue;
                } else if idle.len() < workers.len()
                    && let Ok(reply) = replies.recv()
                {
                    reply
                } else {
                    return panicked.map_or(result, |payload| panic::resume_unwind(payload));
                };
                idle.push(worker);
                match reply {
                    Ok(reply) => result = result.and(self.deliver(point, reply)),
                    Err(payload) => {
                        self.abandon(&point);
                        panicked = Some(payload);
                    }
                }
            }
        });
        self.end_run(result)
    }

    #[inline(always)]
    fn deliver<E>(&mut self, point: Point, reply: Call<E>) -> Result<(), RunError<E>> {
        match reply {
            Ok((answer, Ok(hint))) => Ok(self.take(&point, answer, hint.as_ref())?),
            Ok((answer, Err(source))) => {
                self.tell(&point, answer)?;
                Err(RunError::Oracle { point, source })
            }
            Err(source) => {
                self.abandon(&point);
                Err(RunError::Oracle { point, source })
            }
        }
    }

    /// A failed call is no error if the run was cancelled: that may well be what made it fail.
    fn end_run<E>(&mut self, result: Result<(), RunError<E>>) -> Result<Stop, RunError<E>> {
        let is_cancelled = self.ledger.interruption() == Some(Stop::Interrupted);
        match result {
            Err(RunError::Oracle { .. }) if is_cancelled => self.stop = Stop::Interrupted,
            Err(error @ (RunError::Oracle { .. } | RunError::Session(Error::BadHint(_)))) => {
                self.stop = Stop::OracleError;
                return Err(error);
            }
            other => other?,
        }
        if let Some(fault) = self.general.as_mut().and_then(|general| general.take_fault()) {
            return Err(Error::General(fault).into());
        }
        self.check_conflict()?;
        Ok(self.stop)
    }
}
