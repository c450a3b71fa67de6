//! Starting points for further walks while others are under way.

use mbf_poset::{Domain, Found, Knowledge, Point, Search};

use crate::Context;

/// How many open points it chooses from.
const CHOICES: usize = 32;

/// A search that is told only where walks ended. The points just below an unfinished walk nearly
/// all hold its cause, so a search that knew them would send every new walk to the same place.
pub(super) struct Scout {
    knowledge: Knowledge,
    search: Search,
    choices: Vec<Point>,
    /// How many of the session's answers, and how many ends of walks, it has read.
    read: [usize; 2],
}

impl Scout {
    pub(super) fn new(domain: &Domain) -> Self {
        let knowledge = Knowledge::new(domain);
        Self { knowledge, search: Search::default(), choices: Vec::new(), read: [0; 2] }
    }

    /// An open maximal point that is least likely to hold the cause of a point in flight.
    pub(super) fn next(&mut self, context: &Context<'_>, ends: &[Point]) -> Option<Point> {
        let answers = context.knowledge().answers();
        let falses = answers[self.read[0]..].iter().filter(|answer| !answer.1).cloned();
        for (point, value) in falses.chain(ends[self.read[1]..].iter().map(|p| (p.clone(), true))) {
            // These are facts of the session's knowledge, so they cannot be refused.
            _ = self.knowledge.insert(point, value);
        }
        self.read = [answers.len(), ends.len()];
        self.choices.retain(|point| context.is_open(point));
        // Exponentially many points can lie above an unfinished walk, so look at only a few.
        for _ in self.choices.len()..CHOICES {
            // A long search is not worth it: the answers in flight will change the question.
            let Found::Point(point) = self.search.next(&self.knowledge, &|| true) else { break };
            self.choices.extend(Some(point).filter(|point| context.is_open(point)));
        }
        let risk = |point: &Point| -> u64 {
            let lacks = |other: &Point| other.weight() - other.meet(point).weight();
            context.in_flight().iter().map(|other| 1 << 32 >> lacks(other).min(32)).sum()
        };
        let slot = (0..self.choices.len()).min_by_key(|&slot| risk(&self.choices[slot]))?;
        Some(self.choices.remove(slot))
    }
}
