//! Spotting the moment at which a minimal true point is confirmed.

use mbf_poset::{Knowledge, Point};
use rustc_hash::FxHashSet;

use crate::Event;
use crate::ledger::Ledger;

/// Each true frontier point watches one lower cover, and is looked at again only when that cover
/// turns out false.
#[derive(Default)]
pub(super) struct CauseWatch {
    candidates: Vec<Candidate>,
    reported: FxHashSet<Point>,
    /// How many answers of the knowledge have been read.
    read: usize,
}

struct Candidate {
    point: Point,
    /// The lower covers before this position are false.
    position: usize,
    watched: Point,
}

impl CauseWatch {
    /// Gets ready for fresh knowledge, without reporting any cause twice.
    pub(super) fn rewind(&mut self) {
        self.candidates.clear();
        self.read = 0;
    }

    /// Tells the observer of the causes that the new answers confirm.
    pub(super) fn update(&mut self, knowledge: &Knowledge, ledger: &mut Ledger) {
        if !ledger.is_observed() {
            return;
        }
        for (point, value) in &knowledge.answers()[self.read..] {
            let due: Vec<_> = if *value {
                self.candidates.retain(|candidate| !point.is_below(&candidate.point));
                vec![(point.clone(), 0)]
            } else {
                let woken = self.candidates.extract_if(.., |c| c.watched.is_below(point));
                woken.map(|candidate| (candidate.point, candidate.position)).collect()
            };
            for (point, start) in due {
                let covers = knowledge.domain().covers(&point, false).enumerate();
                let open = covers.skip(start).find(|(_, cover)| !knowledge.implies(cover, false));
                if let Some((position, watched)) = open {
                    self.candidates.push(Candidate { point, position, watched });
                } else if self.reported.insert(point.clone()) {
                    ledger.notify(Event::Cause(&point));
                }
            }
        }
        self.read = knowledge.answers().len();
    }
}
