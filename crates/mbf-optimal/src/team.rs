//! Threads that all run the same search over shared tables, and keep out of each other's way.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use mbf_poset::Set;
use rustc_hash::FxBuildHasher;

use crate::Limit;
use crate::tables::Tables;
use crate::total::Total;

/// Up to this many elements, a job is over in a moment, and runs on the caller's thread.
const SMALL: usize = 20;
/// The recursion is at most a few frames deep for each element.
const STACK_PER_ELEMENT: usize = 32 << 10;
const POLL: Duration = Duration::from_millis(20);

/// How a job may run: on how many threads, and for as long as `keep_going` says so. That is shown
/// how near the job is to an end that can be foreseen, from 0 to 1.
pub(crate) struct Control<'a> {
    pub(crate) threads: usize,
    pub(crate) keep_going: &'a mut dyn FnMut(f64) -> bool,
}

/// One thread's view of the search.
pub(crate) struct Worker<'a, const W: usize, T> {
    pub(crate) tables: &'a Tables<W, T>,
    /// The answer that it follows first. Workers that differ here meet late.
    pub(crate) first_answer: bool,
    /// Whether it works on the rough bounds.
    pub(crate) is_rough: bool,
    stop: &'a AtomicBool,
    /// Fingerprints of the sets that are being searched. They only affect the order of the work.
    busy: &'a [AtomicU32],
}

impl<const W: usize, T: Total> Tables<W, T> {
    /// Runs `job`, which is about `set`, on every thread, and returns the first result.
    pub(crate) fn run<R: Send>(
        &self,
        set: Set<W>,
        control: &mut Control<'_>,
        job: impl Fn(&Worker<'_, W, T>) -> Result<R, Limit> + Sync,
    ) -> Result<R, Limit> {
        let (stop, job) = (&AtomicBool::new(false), &job);
        let alone = Worker { tables: self, first_answer: false, is_rough: false, stop, busy: &[] };
        if set.len() <= SMALL || cfg!(target_family = "wasm") {
            return job(&alone);
        }
        let busy: &Vec<_> = &(0..1024).map(|_| AtomicU32::new(0)).collect();
        let (sender, results) = mpsc::channel();
        thread::scope(|scope| {
            let _stop_on_exit = Stopper(stop);
            for index in 0..control.threads {
                let worker = Worker { first_answer: index % 2 == 1, busy, ..alone };
                let sender = sender.clone();
                // The threads that do start can do without the others.
                _ = thread::Builder::new()
                    .stack_size(STACK_PER_ELEMENT * set.len())
                    .spawn_scoped(scope, move || sender.send(job(&worker)).is_ok());
            }
            drop(sender);
            loop {
                match results.recv_timeout(POLL) {
                    Ok(result) => return result,
                    Err(RecvTimeoutError::Disconnected) => return Err(Limit::Memory),
                    Err(_) if !(control.keep_going)(self.allowance.share_used()) => {
                        return Err(Limit::Time);
                    }
                    Err(_) => {}
                }
            }
        })
    }
}

/// Stops the workers even if the caller's closure panics.
struct Stopper<'a>(&'a AtomicBool);

impl Drop for Stopper<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl<const W: usize, T> Worker<'_, W, T> {
    pub(crate) fn rough(&self) -> Self {
        Self { is_rough: true, ..*self }
    }

    #[inline]
    pub(crate) fn check_stop(&self) -> Result<(), Limit> {
        if self.stop.load(Relaxed) { Err(Limit::Time) } else { Ok(()) }
    }

    fn busy_slot(&self, part: Set<W>) -> Option<(&AtomicU32, u32)> {
        let hash = FxBuildHasher.hash_one(part);
        Some((self.busy.get(hash as usize % 1024)?, (hash >> 32) as u32 | 1))
    }

    pub(crate) fn is_busy(&self, part: Set<W>) -> bool {
        self.busy_slot(part).is_some_and(|(slot, mark)| slot.load(Relaxed) == mark)
    }

    pub(crate) fn set_busy(&self, part: Set<W>, busy: bool) {
        if let Some((slot, mark)) = self.busy_slot(part) {
            slot.store(if busy { mark } else { 0 }, Relaxed);
        }
    }
}
