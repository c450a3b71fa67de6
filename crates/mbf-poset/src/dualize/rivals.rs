//! Decision diagrams that take turns with a walk. Either can be a thousand times faster than the
//! other, and nothing simple tells which.

use std::sync::Arc;

use super::cluster;
use super::diagram::Diagram;
use super::family::Family;
use super::job::Job;
use super::pool::{Pending, Pool};
use super::walk::POINT_WORK;

/// The work before the first turn, and the work in the time of one step of a diagram.
const FIRST_TURN: u64 = 1 << 14;
const WORK_PER_STEP: u64 = 40;
/// The work before the first turn for each variable of each term, which is to pay for reading it.
const WORK_PER_ENTRY: u64 = 16;
/// A turn adds one part in so many to the work so far.
const GROWTH: u64 = 4;
/// Most diagrams that win do so early, so up to this work they get as much as the walk.
const EARLY_WORK: u64 = 1 << 23;
/// A diagram gains little on a walk that finds a point for so much work.
const WORK_PER_POINT: u64 = 1000;

/// The diagrams for one job, each with its own order of the variables.
struct Rivals {
    job: Arc<Job>,
    /// The walk's work at which the next turn is due.
    due: u64,
    /// The terms, as lists of variables.
    sets: Vec<Vec<usize>>,
    diagrams: Vec<Diagram>,
    /// The walk's work at which clustering is worth its cost.
    cluster_at: u64,
}

impl Rivals {
    /// They get no turn unless the variables are on/off and free of rules.
    fn new(job: Arc<Job>) -> Self {
        let size = || job.terms.iter().map(|term| term.weight()).sum::<u64>();
        let due =
            if job.domain.is_cube() { FIRST_TURN + WORK_PER_ENTRY * size() } else { u64::MAX };
        Self { job, due, sets: Vec::new(), diagrams: Vec::new(), cluster_at: 0 }
    }

    /// Lets the diagrams work for the turn that is due, and gives the result if one finishes.
    fn take_turn(&mut self) -> Option<Family> {
        let (sets, work, max_size) = (&mut self.sets, self.due, self.job.max_bans);
        if sets.is_empty() {
            sets.extend(self.job.terms.iter().map(|term| term.ones().collect()));
            let order = cluster::banded(sets);
            self.cluster_at = cluster::cost(sets, order.len());
            self.diagrams.extend(Diagram::new(sets, order, max_size));
        } else if work >= self.cluster_at {
            self.cluster_at = u64::MAX;
            self.diagrams.extend(Diagram::new(sets, cluster::clustered(sets), max_size));
            // The size of the input's diagram is a fair guide to an order, unless it is close.
            let least = self.diagrams.iter().map(Diagram::input_len).min().unwrap_or_default();
            self.diagrams.retain(|diagram| diagram.input_len() <= least + least / 4);
        }
        let fuel = work / GROWTH / WORK_PER_STEP / self.diagrams.len().max(1) as u64;
        let family = self.diagrams.iter_mut().find_map(|diagram| diagram.solve(fuel));
        self.diagrams.retain(|diagram| !diagram.is_full());
        let is_over = self.diagrams.is_empty() && self.cluster_at == u64::MAX;
        self.due = if is_over { u64::MAX } else { after(work) };
        family
    }
}

fn after(due: u64) -> u64 {
    due.saturating_add(due / GROWTH)
}

/// Rivals whose turns run beside the walk. The result of each is read when the next is due.
pub(super) struct Race {
    /// Against a walk that does well, they get one part in so many of its work.
    least_share: u64,
    due: u64,
    turn: Option<Pending<(Rivals, Option<Family>)>>,
}

impl Race {
    pub(super) fn new(job: &Arc<Job>, least_share: u64, pool: &mut Pool) -> Self {
        let rivals = Rivals::new(job.clone());
        Self { least_share, due: rivals.due, turn: Some(pool.run(|| (rivals, None))) }
    }

    /// Whether the diagrams may still win.
    pub(super) fn is_on(&self) -> bool {
        self.due < u64::MAX
    }

    pub(super) fn call_off(&mut self) {
        (self.due, self.turn) = (u64::MAX, None);
    }

    /// Lets the diagrams catch up with a walk that has `found` so many points for so much `work`,
    /// and gives the result if one has finished.
    pub(super) fn catch_up(&mut self, pool: &mut Pool, work: u64, found: u64) -> Option<Family> {
        let excess = work.saturating_sub(WORK_PER_POINT.saturating_mul(found));
        let early = EARLY_WORK.min(work.saturating_add(POINT_WORK.saturating_mul(found)));
        while self.due <= excess.max(work / self.least_share).max(early) {
            let (mut rivals, family) = self.turn.take()?.wait();
            if family.is_some() || rivals.due == u64::MAX {
                self.call_off();
                return family;
            }
            self.due = after(rivals.due);
            self.turn = Some(pool.run(move || {
                let family = rivals.take_turn();
                (rivals, family)
            }));
        }
        None
    }
}
