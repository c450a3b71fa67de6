//! The loop between something that asks and the oracles that answer.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use mbf_poset::Point;

use crate::error::check;
use crate::{Answer, Error, Oracle, RunError};

/// A source of questions.
pub(crate) trait Inquiry {
    /// The next question; `None` when it must wait or is done.
    fn ask(&mut self) -> Option<Point>;
    fn tell(&mut self, point: &Point, answer: Answer) -> Result<(), Error>;
    /// The call for this question failed.
    fn abandon(&mut self, point: &Point);
}

/// One oracle on this thread, or several on their own.
pub(crate) trait Callers {
    type Error;

    /// Answers questions until there are none. After an error it starts no new call, but still
    /// delivers the answers of those in flight.
    fn drive(&mut self, inquiry: &mut impl Inquiry) -> Result<(), RunError<Self::Error>>;
}

fn deliver<E>(
    inquiry: &mut impl Inquiry,
    point: Point,
    reply: Result<Answer, E>,
) -> Result<(), RunError<E>> {
    match reply {
        Ok(answer) => Ok(inquiry.tell(&point, answer)?),
        Err(source) => {
            inquiry.abandon(&point);
            Err(RunError::Oracle { point, source })
        }
    }
}

pub(crate) struct Serial<O>(pub(crate) O);

impl<O: Oracle> Callers for Serial<O> {
    type Error = O::Error;

    fn drive(&mut self, inquiry: &mut impl Inquiry) -> Result<(), RunError<O::Error>> {
        while let Some(point) = inquiry.ask() {
            let reply = self.0.query(&point);
            deliver(inquiry, point, reply)?;
        }
        Ok(())
    }
}

struct Reply<E> {
    worker: usize,
    point: Point,
    outcome: thread::Result<Result<Answer, E>>,
}

pub(crate) struct Pool<E> {
    workers: Vec<Sender<Point>>,
    replies: Receiver<Reply<E>>,
}

/// Gives each oracle a thread for as long as `work` runs.
pub(crate) fn with_pool<O: Oracle<Error: Send> + Send, T>(
    oracles: impl IntoIterator<Item = O>,
    work: impl FnOnce(&mut Pool<O::Error>) -> Result<T, RunError<O::Error>>,
) -> Result<T, RunError<O::Error>> {
    thread::scope(|scope| {
        let (reply_to, replies) = mpsc::channel();
        let mut workers = Vec::new();
        for (worker, mut oracle) in oracles.into_iter().enumerate() {
            let ((sender, questions), reply_to) = (mpsc::channel(), reply_to.clone());
            let serve = move || {
                for point in questions {
                    let outcome = panic::catch_unwind(AssertUnwindSafe(|| oracle.query(&point)));
                    _ = reply_to.send(Reply { worker, point, outcome });
                }
            };
            thread::Builder::new().spawn_scoped(scope, serve).map_err(Error::Thread)?;
            workers.push(sender);
        }
        check(!workers.is_empty(), "number of oracles", "at least 1", 0.0)?;
        work(&mut Pool { workers, replies })
    })
}

impl<E> Callers for Pool<E> {
    type Error = E;

    fn drive(&mut self, inquiry: &mut impl Inquiry) -> Result<(), RunError<E>> {
        let mut idle: Vec<_> = (0..self.workers.len()).rev().collect();
        let (mut result, mut panicked) = (Ok(()), None);
        loop {
            // Answers that are waiting come first: they are safe sooner and inform the next question.
            let reply = if let Ok(reply) = self.replies.try_recv() {
                reply
            } else if let Some(&worker) = idle.last()
                && result.is_ok()
                && panicked.is_none()
                && let Some(point) = inquiry.ask()
            {
                idle.pop();
                _ = self.workers[worker].send(point);
                continue;
            } else if idle.len() < self.workers.len()
                && let Ok(reply) = self.replies.recv()
            {
                reply
            } else {
                return panicked.map_or(result, |payload| panic::resume_unwind(payload));
            };
            idle.push(reply.worker);
            match reply.outcome {
                Ok(outcome) => result = result.and(deliver(inquiry, reply.point, outcome)),
                Err(payload) => {
                    inquiry.abandon(&reply.point);
                    panicked = Some(payload);
                }
            }
        }
    }
}
