//! A parallel map whose result does not depend on the number of threads.

use std::num::NonZero;
use std::sync::Mutex;
use std::{panic, thread};

/// Maps `items` on `threads` threads, or on every core for 0, and keeps their order. Items are
/// taken one at a time, so only those in progress are held.
pub(crate) fn map<I, T: Send>(
    threads: usize,
    items: impl Iterator<Item = I> + Send,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = if threads == 0 { cores } else { threads.min(4 * cores) };
    let items = Mutex::new(items.enumerate().fuse());
    let next = || items.lock().ok()?.next();
    let worker = || Vec::from_iter(std::iter::from_fn(next).map(|(i, item)| (i, work(item))));
    let mut results = thread::scope(|scope| {
        // The items of a thread that cannot be started go to the others.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, worker).ok();
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut results = worker();
        for other in others {
            results.extend(other.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        results
    });
    results.sort_by_key(|&(i, _)| i);
    results.into_iter().map(|(_, result)| result).collect()
}
