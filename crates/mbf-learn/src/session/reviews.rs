//! Under noise, asking a point again because it has stayed on the frontier.
//!
//! A right answer is soon superseded, or else is on the border and needs repeats anyway. No right
//! answer supersedes a wrong one, and the work spent around that draws further wrong answers. So the
//! longer a point lasts, the clearer its vote must be.

use mbf_poset::{Knowledge, Point};

use crate::ledger::Ledger;

/// After so many further calls, a point must be as clear as so many short votes.
const STAGES: [(usize, u32); 3] = [(8, 2), (48, 3), (240, u32::MAX)];

/// For each stage, how many of the ledger's answers have been through it.
#[derive(Default)]
pub(super) struct Reviews([usize; STAGES.len()]);

impl Reviews {
    /// A point that is due, and the short votes that it needs.
    pub(super) fn next(
        &mut self,
        ledger: &mut Ledger,
        working: &Knowledge,
    ) -> Option<(Point, u32)> {
        ledger.noise?;
        for (cursor, (age, votes)) in self.0.iter_mut().zip(STAGES) {
            while *cursor + age < ledger.answers().len() {
                let point = ledger.answers()[*cursor].0.clone();
                *cursor += 1;
                if ledger.short_votes(&point) < votes
                    && !ledger.verdict(&point).is_final()
                    && is_on_frontier(working, &point)
                {
                    return Some((point, votes));
                }
            }
        }
        None
    }
}

/// An answer that settles an earlier one always comes after it.
fn is_on_frontier(knowledge: &Knowledge, point: &Point) -> bool {
    let latest = knowledge.answers().iter().rfind(|(other, value)| other.implies(*value, point));
    latest.is_some_and(|(other, _)| other == point)
}
