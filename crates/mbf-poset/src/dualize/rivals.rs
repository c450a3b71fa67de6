//! Decision diagrams that take turns with the tree. Either can be a thousand times faster than the
//! other, and nothing simple tells which.

use super::cluster;
use super::diagram::{Diagram, Family};
use super::tree::Tree;
use crate::Point;

/// The diagrams recurse once for each variable.
const MAX_VARIABLES: usize = 2048;

/// The tree's work before the first turn, and its work in the time of one step of a diagram.
const FIRST_TURN: u64 = 1 << 14;
const WORK_PER_STEP: u64 = 40;

pub(super) struct Rivals {
    /// The tree's work at which the next turn is due.
    due: u64,
    variables: Vec<usize>,
    diagrams: Vec<Diagram>,
    /// The tree's work at which clustering is worth its cost.
    cluster_at: u64,
}

impl Rivals {
    pub(super) fn new(tree: &Tree) -> Self {
        let due = if tree.domain().is_cube() { FIRST_TURN } else { u64::MAX };
        Self { due, variables: Vec::new(), diagrams: Vec::new(), cluster_at: 0 }
    }

    /// Lets the diagrams catch up with the tree's work, and gives the result if one finishes.
    #[inline]
    pub(super) fn catch_up(&mut self, tree: &Tree) -> Option<Family> {
        if tree.work[0] < self.due { None } else { self.take_turn(tree.terms(), tree.work[0]) }
    }

    /// Gives the diagrams every turn, for as long as a result is `wanted`.
    pub(super) fn run(&mut self, sets: &[Point], wanted: impl Fn() -> bool) -> Option<Family> {
        while self.due < u64::MAX && wanted() {
            if let Some(family) = self.take_turn(sets, self.due) {
                return Some(family);
            }
        }
        None
    }

    fn take_turn(&mut self, sets: &[Point], work: u64) -> Option<Family> {
        if self.due == FIRST_TURN {
            let used = sets.iter().fold(sets[0].clone(), |used, set| used.join(set));
            self.variables = used.ones().collect();
            self.cluster_at = u64::MAX;
            if self.variables.len() <= MAX_VARIABLES {
                self.diagrams.push(Diagram::new(sets, self.variables.clone()));
                self.cluster_at = cluster::cost(sets, self.variables.len());
            }
        } else if work >= self.cluster_at {
            self.cluster_at = u64::MAX;
            self.diagrams.push(Diagram::new(sets, cluster::clustered(sets, &self.variables)));
            // The size of the input's diagram is a fair guide to an order, unless it is close.
            let least = self.diagrams.iter().map(Diagram::input_len).min()?;
            self.diagrams.retain(|diagram| diagram.input_len() <= least + least / 4);
        }
        let turn = work / 4;
        let fuel = turn / WORK_PER_STEP / self.diagrams.len().max(1) as u64;
        let family = self.diagrams.iter_mut().find_map(|diagram| diagram.solve(fuel));
        self.diagrams.retain(|diagram| !diagram.is_full());
        let is_over = self.diagrams.is_empty() && self.cluster_at == u64::MAX;
        self.due = if is_over { u64::MAX } else { work.saturating_add(turn) };
        family
    }
}
