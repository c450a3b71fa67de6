//! From a true point that no earlier cause explains to a new cause.

use mbf_poset::{Knowledge, Point};

use super::guess::Guess;
use crate::learners::partition_point;

/// How likely a variable is to be in the new cause, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suspicion {
    /// It is in a cause that seems to have grown or shrunk.
    Kin,
    New,
    HasMattered,
    Other,
}

/// A search for the shortest run of suspects that is true beside the variables that are needed.
pub(super) struct Lead {
    /// The lowest true point so far.
    pub(super) point: Point,
    suspects: Vec<(Suspicion, usize)>,
    has_needed: bool,
}

impl Lead {
    pub(super) fn new(point: Point, kin: Option<&Point>, guess: &Guess) -> Self {
        let suspicion = |variable| match () {
            () if kin.is_some_and(|kin| kin[variable]) => Suspicion::Kin,
            () if guess.is_new[variable] => Suspicion::New,
            () if guess.has_mattered[variable] => Suspicion::HasMattered,
            () => Suspicion::Other,
        };
        let mut suspects = Vec::from_iter(point.ones().map(|i| (suspicion(i), i)));
        suspects.sort_unstable();
        Self { point, suspects, has_needed: false }
    }

    pub(super) fn lower_to(&mut self, point: &Point) {
        self.suspects.retain(|&(_, variable)| point[variable]);
        self.point = point.clone();
    }

    /// The next point to try, or `None` once [`point`](Self::point) is likely a cause. Its kin are
    /// not tried one by one: the false border shows for free whether they are needed.
    pub(super) fn question(&mut self, knowledge: &Knowledge) -> Option<Point> {
        while self.suspects.last()?.0 != Suspicion::Kin {
            let (suspects, len) = (&self.suspects, self.suspects.len());
            let keeping = |count: usize| {
                let mut point = self.point.clone();
                suspects[count..].iter().for_each(|&(_, variable)| point.set_level(variable, 0));
                knowledge.domain().close(point, false)
            };
            let first_open =
                partition_point(0..len, |count| knowledge.implies(&keeping(count), false));
            if first_open == len {
                self.suspects.pop();
                self.has_needed = true;
                continue;
            }
            let ends_group = |&count: &usize| match count {
                0 => self.has_needed && suspects[0].0 != Suspicion::Kin,
                _ => suspects[count - 1].0 != suspects[count].0,
            };
            return Some(keeping(
                (first_open..len).find(ends_group).unwrap_or(first_open.midpoint(len)),
            ));
        }
        None
    }
}
