//! The points of the other border, a batch at a time.

use std::iter;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;

use super::job::Job;
use super::lanes::Lanes;
use super::pool::Pool;
use super::rivals::Race;
use crate::words::Words;
use crate::{Bits, Point};

/// A walk whose points take so many words does well enough alone.
const MAX_GIVEN_WORDS: u64 = 1 << 20;
/// A diagram must still list the points, so it can gain less than it does for a count.
const LEAST_SHARE: u64 = 8;

/// For each batch of the points that `job` asks for, what `gather` makes of them.
pub(super) fn list<T: Default + Send + 'static>(
    job: Job,
    is_parallel: bool,
    gather: impl Fn(&mut T, &Point) + Send + Sync + 'static,
) -> impl Iterator<Item = T> + Send {
    let (job, gather, mut pool) = (Arc::new(job), Arc::new(gather), Pool::new(is_parallel));
    let mut race = Race::new(&job, LEAST_SHARE, &mut pool);
    let width = job.domain.ceiling().words().len();
    let max_given = MAX_GIVEN_WORDS / width.max(1) as u64;
    // A diagram that overtakes the walk must leave out the points that the walk gave.
    let (mut given, gather_all) = (Vec::<Vec<u64>>::new(), gather.clone());
    let is_over = Arc::new(AtomicBool::new(false));
    let needs_no_note = is_over.clone();
    let noting = move |(words, batch): &mut (Vec<u64>, T), point: &Point| {
        match *point.words() {
            _ if needs_no_note.load(Relaxed) => {}
            [word] => words.push(word),
            ref all => words.extend(all),
        }
        gather_all(batch, point);
    };
    let mut lanes = Lanes::new(&job, job.walk(), Some(Arc::new(noting)));
    iter::from_fn(move || {
        if let Some(family) = race.catch_up(&mut pool, lanes.work, lanes.leaves) {
            let (top, gather) = (job.domain.ceiling(), gather.clone());
            let point = |words| Point::with_words(top.len(), Words::copy_of(words));
            let mut old = FxHashSet::default();
            old.reserve(lanes.leaves as usize);
            old.extend(given.iter().flat_map(|batch| batch.chunks(width)).map(point));
            // Most points lack a variable that all the old ones have, which saves their hash.
            let mut shared = Bits::from_words(top.words());
            old.iter().for_each(|point| shared.keep(&point.words()));
            let if_new = move |(_, batch): &mut (_, T), point: &Point| {
                if !shared.is_subset(&point.words()) || !old.contains(point) {
                    gather(batch, point);
                }
            };
            lanes = Lanes::new(&job, Box::new(family.walk(top)), Some(Arc::new(if_new)));
        }
        let (words, batch) = lanes.next(&mut pool)?;
        if lanes.leaves > max_given {
            race.call_off();
        }
        if race.is_on() {
            given.push(words);
        } else {
            given.clear();
            is_over.store(true, Relaxed);
        }
        Some(batch)
    })
}
