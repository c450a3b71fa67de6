//! A Python function as an oracle, with Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{panic, thread};

use mbf_learn::{Answer, Domain, Oracle, Point, RunError, Session};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use crate::convert::{self, Names};

/// How often the main thread looks for signals while other threads test.
const TICK: Duration = Duration::from_millis(50);

/// The question whether a signal has come, which only Python's main thread can answer.
type Inquiry = Sender<bool>;

struct Test<'a> {
    function: &'a Py<PyAny>,
    domain: &'a Domain,
    names: &'a Names,
    hint: Option<Py<PyAny>>,
    /// `None` on the caller's own thread, where a signal raises inside the function.
    caller: Option<Sender<Inquiry>>,
}

impl Oracle for Test<'_> {
    type Error = PyErr;

    fn query(&mut self, point: &Point) -> PyResult<Answer> {
        Python::attach(|py| {
            py.check_signals()?;
            let before = self.caller.as_ref().map(|_| work_of_children(py)).transpose()?;
            let reply = self.function.bind(py).call1((self.names.set(py, point)?,))?;
            // Ctrl-C also kills child processes, and that would pass for a failing test.
            if let Some(caller) = &self.caller
                && before != Some(work_of_children(py)?)
                && py.detach(|| was_interrupted(caller))
            {
                return Err(PyKeyboardInterrupt::new_err(()));
            }
            let (answer, hint) = reply.extract().unwrap_or((reply.clone(), None));
            self.hint = hint;
            convert::answer(&answer)
        })
    }

    fn hint(&mut self, _: &Point) -> PyResult<Option<Point>> {
        let read = |hint: Py<PyAny>| {
            Python::attach(|py| convert::point(self.domain, &hint.into_bound(py)))
        };
        self.hint.take().map(read).transpose()
    }
}

/// A number that grows whenever a child process has ended.
fn work_of_children(py: Python<'_>) -> PyResult<u64> {
    let resource = py.import("resource")?;
    let usage = resource.call_method1("getrusage", (resource.getattr("RUSAGE_CHILDREN")?,))?;
    usage.getattr("ru_minflt")?.extract()
}

fn was_interrupted(caller: &Sender<Inquiry>) -> bool {
    let (inquiry, reply) = mpsc::channel();
    _ = caller.send(inquiry);
    reply.recv().unwrap_or(true)
}

/// Runs the session to its end, without holding the interpreter. `cancel` is the session's flag.
pub(crate) fn run(
    session: &mut Session,
    function: &Py<PyAny>,
    names: &Names,
    jobs: usize,
    cancel: &AtomicBool,
) -> PyResult<()> {
    let domain = &session.knowledge().domain().clone();
    let test = |caller| Test { function, domain, names, hint: None, caller };
    let ending = if jobs == 1 {
        session.run(test(None))
    } else {
        let (caller, inquiries) = mpsc::channel();
        let (ending, signal) = thread::scope(|scope| {
            let work = move || session.run_parallel_with(jobs, |_| test(Some(caller.clone())));
            let worker = scope.spawn(work);
            let signal = watch_signals(&inquiries, cancel);
            (worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)), signal)
        });
        cancel.store(false, Ordering::SeqCst);
        signal?;
        ending
    };
    match ending {
        Ok(_) => Ok(()),
        Err(RunError::Oracle { source, .. }) => Err(source),
        Err(RunError::Session(error)) => convert::unless_conflict(error),
        Err(other) => Err(convert::invalid(other)),
    }
}

/// Runs Python's signal handlers until the tests are over, and cancels at the first that raises.
fn watch_signals(inquiries: &Receiver<Inquiry>, cancel: &AtomicBool) -> PyResult<()> {
    let mut signal = Ok(());
    loop {
        let inquiry = inquiries.recv_timeout(TICK);
        signal = signal.and(Python::attach(|py| py.check_signals()));
        cancel.store(signal.is_err(), Ordering::SeqCst);
        match inquiry {
            Ok(inquiry) => _ = inquiry.send(signal.is_err()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return signal,
        }
    }
}
