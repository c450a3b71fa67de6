//! One walk, split into lanes that take turns.
//!
//! Turns are measured in work and not in time, and their results are read in the order that the
//! turns were given. So the results are the same on any number of threads.

use std::collections::VecDeque;
use std::sync::Arc;

use super::job::Job;
use super::pool::{Pending, Pool};
use super::walk::Walk;
use crate::Point;

/// The most lanes, and so the most cores that one walk keeps busy.
const MAX_LANES: usize = 64;
/// The most memory that all lanes together may come to need.
const MAX_BYTES: usize = 1 << 30;
/// The work of the first turn, and the most that later ones grow to.
const TURN_WORK: [u64; 2] = [1 << 12, 1 << 19];
/// There is a lane for so many turns that were read, so little is lost if the reader stops.
const READ_PER_LANE: usize = 4;

/// What adds a leaf to the result of a turn.
pub(super) type Gather<T> = Arc<dyn Fn(&mut T, &Point) + Send + Sync>;

struct Turn<T> {
    result: T,
    leaves: u64,
    work: u64,
    /// The lane, unless it has ended.
    walk: Option<Box<dyn Walk>>,
}

pub(super) struct Lanes<T> {
    job: Arc<Job>,
    gather: Option<Gather<T>>,
    idle: Option<Box<dyn Walk>>,
    turns: VecDeque<Pending<Turn<T>>>,
    /// The turns that were read, and their leaves and work.
    read: usize,
    pub(super) leaves: u64,
    pub(super) work: u64,
}

impl<T: Default + Send + 'static> Lanes<T> {
    /// Without `gather`, the leaves are only counted.
    pub(super) fn new(job: &Arc<Job>, walk: Box<dyn Walk>, gather: Option<Gather<T>>) -> Self {
        let (job, turns) = (job.clone(), VecDeque::new());
        Self { job, gather, idle: Some(walk), turns, read: 0, leaves: 0, work: 0 }
    }

    /// The result of the next turn.
    pub(super) fn next(&mut self, pool: &mut Pool) -> Option<T> {
        if let Some(mut walk) = self.idle.take() {
            let room = MAX_LANES.min(MAX_BYTES / self.job.walk_bytes().max(1));
            while self.turns.len() + 1 < room.min(self.read / READ_PER_LANE)
                && let Some(part) = walk.split()
            {
                self.start_turn(pool, part);
            }
            self.start_turn(pool, walk);
        }
        let Turn { result, leaves, work, walk } = self.turns.pop_front()?.wait();
        (self.idle, self.read) = (walk, self.read.saturating_add(1));
        (self.leaves, self.work) = (self.leaves + leaves, self.work + work);
        Some(result)
    }

    fn start_turn(&mut self, pool: &mut Pool, mut walk: Box<dyn Walk>) {
        let (job, gather, growth) = (self.job.clone(), self.gather.clone(), self.read as u64 + 1);
        let allowance = TURN_WORK[0].saturating_mul(growth.saturating_pow(2)).min(TURN_WORK[1]);
        self.turns.push_back(pool.run(move || {
            let (start, mut result, top) = (walk.work(), T::default(), job.domain.ceiling());
            let (leaves, is_done) = match gather {
                Some(add) => {
                    walk.take_turn(allowance, top, Some(&mut |leaf| add(&mut result, leaf)))
                }
                None => walk.take_turn(allowance, top, None),
            };
            Turn { result, leaves, work: walk.work() - start, walk: (!is_done).then_some(walk) }
        }));
    }
}
