//! What a session does about the trouble that its checks find.

use mbf_poset::{Found, Search};

use super::Session;
use super::checks::dispute::{Finding, is_bottom_alone};
use super::checks::rates::Rates;
use super::findings::{Trouble, Whole};
use super::status::{Event, Next, Stop};
use crate::general::conquer::Conquest;

/// Rates are estimated anew when the answers have grown by this share, as a divisor.
const ESTIMATE_GROWTH: usize = 16;

impl Session {
    /// Acts on a finding. `None` means that the session has changed course and must look again.
    pub(super) fn pursue(&mut self, finding: Finding) -> Option<Next> {
        match finding {
            Finding::Ask(points) => {
                let free = points.into_iter().find(|point| !self.in_flight().contains(point));
                return Some(free.ok_or(Stop::Running));
            }
            Finding::Changed(point) => self.trouble.changed = Some(point),
            Finding::Flaky => {
                let flaky = Rates::estimate(&self.ledger).mean();
                self.ledger.notify(Event::Flaky(flaky));
                self.trouble.estimated = Some(0);
                if !self.follow_rates(true) {
                    return Some(Err(Stop::Conflict));
                }
            }
            Finding::Exception => {
                let conflict = self.disagreement()?.clone();
                let (ledger, sought) = (&self.ledger, self.sought?);
                let spares_bottom = match is_bottom_alone(ledger, sought) {
                    Ok(is_alone) => is_alone,
                    Err(point) => return self.pursue(Finding::Ask(vec![point])),
                };
                let general = Conquest::after_exception(
                    &ledger.domain,
                    ledger.seen_by(&conflict),
                    spares_bottom,
                );
                (self.general, self.trouble.exception) = (general.map(Box::new), Some(conflict));
                self.checks.restart(&self.ledger);
            }
        }
        None
    }

    /// Keeps the votes in step with the estimated rates. True if they had to begin again.
    pub(super) fn follow_rates(&mut self, is_due: bool) -> bool {
        let answers = self.answers().len();
        let is_due =
            |last: &usize| *last < answers && (is_due || answers - last > last / ESTIMATE_GROWTH);
        if self.trouble.estimated.filter(is_due).is_none() {
            return false;
        }
        self.trouble.estimated = Some(answers);
        let noise = Rates::estimate(&self.ledger).noise().ok();
        if noise == self.ledger.noise {
            return false;
        }
        self.ledger.noise = noise;
        self.drop_exception();
        self.read_again(true).is_ok()
    }

    /// An exception rests on votes, and is found again if they still hold.
    fn drop_exception(&mut self) {
        if self.trouble.exception.take().is_some() {
            self.general = None;
        }
    }

    /// Forgets every finding, as when answers are taken back. True if the search's terms change.
    pub(super) fn forget_trouble(&mut self) -> bool {
        self.drop_exception();
        let Trouble { estimated, whole, is_named, .. } = std::mem::take(&mut self.trouble);
        self.trouble.is_named = is_named;
        self.ledger.testable = self.ledger.domain.clone();
        if estimated.is_some() {
            self.ledger.noise = None;
        }
        estimated.is_some() || whole.is_some()
    }

    /// Lets the search work on the part of the domain that is due.
    pub(super) fn narrow(&mut self) {
        self.ledger.testable = self.trouble.regions.part(&self.ledger.domain);
        if self.trouble.regions.parts() > 1 {
            // What is minimal in one part need not be in all, so only the end confirms a cause.
            self.search.goal.wish.max_causes = None;
        }
        self.trouble.whole = Some(Whole::new(&self.ledger).into());
        if self.read_again(true).is_err() {
            // The learner takes no rules, so it has to meet the untestable points one by one.
            self.ledger.testable = self.ledger.domain.clone();
            _ = self.read_again(true);
        }
    }

    /// Announces the first rule with an exception.
    pub(super) fn name_exception(&mut self) {
        let is_due = self.trouble.exception.is_some() && !self.trouble.is_named;
        let general = self.general.as_ref().filter(|_| is_due);
        let mut terms = general.map(|general| general.rules_on_trial()).into_iter().flatten();
        if let Some(term) = terms.find(|term| term.iter().any(|literal| !literal.positive)) {
            self.trouble.is_named = true;
            self.ledger.notify(Event::Exception(&term));
        }
    }

    /// How a session ends whose search came to `end`, and whose checks have passed.
    pub(super) fn ending(&self, end: Stop) -> Stop {
        match &self.trouble.whole {
            _ if self.trouble.exception.is_some() => Stop::Conflict,
            Some(whole) if matches!(end, Stop::Complete | Stop::Skipped) => {
                let is_open =
                    matches!(Search::default().next(&whole.knowledge, &|| false), Found::Point(_));
                match is_open {
                    false => Stop::Complete,
                    true if self.search.goal.is_proved_by(&self.ledger, &whole.knowledge) => {
                        Stop::Enough
                    }
                    true => Stop::Skipped,
                }
            }
            _ => end,
        }
    }
}
