//! Threads that take tasks in the order given.

use std::num::NonZero;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

/// So many tasks run on the caller's thread first, since most jobs are too small for threads.
const WARM_UP: usize = 32;

type Task = Box<dyn FnOnce() + Send>;

/// Without threads, a task runs as soon as it is given. The threads end when the pool is dropped.
pub(super) struct Pool {
    is_parallel: bool,
    given: usize,
    queue: Option<Sender<Task>>,
}

/// The result of a task, which may still be running.
pub(super) struct Pending<T>(Receiver<T>);

impl Pool {
    pub(super) fn new(is_parallel: bool) -> Self {
        Self { is_parallel, given: 0, queue: None }
    }

    pub(super) fn run<T: Send + 'static>(
        &mut self,
        task: impl FnOnce() -> T + Send + 'static,
    ) -> Pending<T> {
        self.given += 1;
        if self.is_parallel && self.given == WARM_UP {
            self.queue = start_threads();
        }
        let (sender, result) = mpsc::sync_channel(1);
        let task = move || _ = sender.send(task());
        match &self.queue {
            Some(queue) => _ = queue.send(Box::new(task)),
            None => task(),
        }
        Pending(result)
    }
}

impl<T> Pending<T> {
    pub(super) fn wait(self) -> T {
        self.0.recv().expect("a task panicked")
    }
}

/// A thread for each core, unless there is only one or none can be started.
fn start_threads() -> Option<Sender<Task>> {
    let cores = Some(thread::available_parallelism().map_or(1, NonZero::get)).filter(|&n| n > 1)?;
    let (queue, tasks) = mpsc::channel::<Task>();
    let tasks = Arc::new(Mutex::new(tasks));
    let start = |_| {
        let tasks = tasks.clone();
        let next = move || tasks.lock().ok()?.recv().ok();
        thread::Builder::new().spawn(|| std::iter::from_fn(next).for_each(|task| task())).ok()
    };
    ((0..cores).filter_map(start).count() > 0).then_some(queue)
}
