//! The order of a session's work.

use mbf_poset::Point;

use super::Session;
use super::checks::claim::Claim;
use super::checks::dispute::{self, Finding};
use super::checks::regions::Step;
use super::findings::Whole;
use super::status::{Event, Next, Stop};
use crate::Error;
use crate::general::conquer::Judge;

/// So many untestable answers in a row end a run: the region may be too large to try whole.
const PATIENCE: u32 = 1000;

/// Who wants a question asked.
#[derive(PartialEq)]
enum Asker {
    Checks,
    Other,
}

impl Session {
    /// Puts a question in flight. The caller has room for `wanted`, this one included.
    #[inline]
    pub(super) fn ask_with(
        &mut self,
        wanted: usize,
        judge: Option<&mut Judge<'_>>,
    ) -> Option<Point> {
        let mut asker = Asker::Other;
        let next = match self.is_plain() {
            true => self.search.next(&self.ledger, self.find, wanted),
            false => self.settle_question(wanted, judge, &mut asker),
        };
        let stop = match next {
            Err(stop) => stop,
            Ok(point) => {
                let Err(stop) = self.ledger.begin(&point) else {
                    self.ledger.counts.checks += u64::from(asker == Asker::Checks);
                    self.stop = Stop::Running;
                    return Some(point);
                };
                self.retries.push(point);
                stop
            }
        };
        self.stop = if self.in_flight().is_empty() { stop } else { Stop::Running };
        if matches!(self.stop, Stop::Skipped | Stop::Complete) {
            self.has_given_up = std::mem::take(&mut self.skips_in_a_row) >= PATIENCE;
        }
        None
    }

    /// Whether the search alone has a say. Comparing learners takes millions of such questions.
    #[inline]
    fn is_plain(&self) -> bool {
        !self.checks.is_on()
            && self.general.is_none()
            && self.sought.is_some()
            && self.retries.is_empty()
            && self.skips_in_a_row == 0
            && self.search.votes.conflict.is_none()
    }

    #[inline(never)]
    fn settle_question(
        &mut self,
        wanted: usize,
        mut judge: Option<&mut Judge<'_>>,
        asker: &mut Asker,
    ) -> Next {
        loop {
            *asker = Asker::Other;
            if let Some(next) = self.next_question(wanted, judge.as_deref_mut(), asker) {
                return next;
            }
        }
    }

    /// `None` means that the session has changed course, and must look again.
    fn next_question(
        &mut self,
        wanted: usize,
        judge: Option<&mut Judge<'_>>,
        asker: &mut Asker,
    ) -> Option<Next> {
        if self.trouble.changed.is_some() {
            return Some(Err(Stop::Changed));
        }
        self.follow_rates(self.disagreement().is_some());
        if let Some(conflict) = self.disagreement() {
            if !self.checks.is_on() || self.general.is_none() && self.trouble.exception.is_some() {
                return Some(Err(Stop::Conflict));
            }
            return self.pursue(dispute::settle(&self.ledger, conflict, self.checks.resumed));
        }
        let ledger = &self.ledger;
        while let Some(point) = self.retries.pop() {
            if !ledger.in_flight().contains(&point) && !ledger.verdict(&point).is_final() {
                return Some(Ok(point));
            }
        }
        let Some(sought) = self.sought else { return Some(self.find.next(ledger)) };
        if self.skips_in_a_row >= PATIENCE {
            return Some(Err(Stop::Skipped));
        }
        if self.checks.is_on() && self.general.is_none() {
            match self.trouble.regions.next(ledger) {
                Step::Ask(point) => return self.pursue(Finding::Ask(vec![point])),
                Step::Revised { is_new } => {
                    let term = self.trouble.regions.terms.last().filter(|_| is_new);
                    term.into_iter().for_each(|term| self.ledger.notify(Event::Untestable(term)));
                    self.narrow();
                    return None;
                }
                Step::Idle => {}
            }
        }
        if let Some(finding) = self.check(sought, None) {
            *asker = Asker::Checks;
            return self.pursue(finding);
        }
        let next = match &mut self.general {
            Some(general) => general.next(&self.ledger, sought, judge),
            None => self.search.next(&self.ledger, self.find, wanted),
        };
        self.name_exception();
        match next {
            Err(end @ (Stop::Complete | Stop::Skipped | Stop::Enough)) => {
                self.close(sought, end, asker)
            }
            other => Some(other),
        }
    }

    /// What is left to do once the search has come to `end`.
    fn close(&mut self, sought: bool, end: Stop, asker: &mut Asker) -> Option<Next> {
        if self.general.is_none() && !self.checks.is_closing() {
            let mut tests = self.trouble.regions.tests(&self.ledger.domain);
            tests.retain(|point| self.ledger.tally(point).total() == 0);
            if !tests.is_empty() {
                return self.pursue(Finding::Ask(tests));
            }
            let has_causes = end == Stop::Enough && self.search.goal.wish.max_causes.is_some();
            if !has_causes && self.trouble.regions.advance(&self.ledger) {
                self.narrow();
                return None;
            }
        }
        if self.follow_rates(true) {
            return None;
        }
        let was_closing = self.checks.is_closing();
        let Some(finding) = self.check(sought, Some(end)) else {
            return Some(Err(self.ending(end)));
        };
        if !was_closing {
            self.ledger.notify(Event::Checking);
        }
        *asker = Asker::Checks;
        self.pursue(finding)
    }

    /// The check that is due, in the course of the search or at its `end`.
    fn check(&mut self, sought: bool, end: Option<Stop>) -> Option<Finding> {
        let claim = self.general.is_none().then(|| Claim {
            knowledge: self.trouble.knowledge(&self.search.votes),
            sought,
            regions: &self.trouble.regions.terms,
            denies_others: end != Some(Stop::Enough) || self.search.goal.wish.max_causes.is_none(),
            frontiers: Default::default(),
        });
        match end {
            Some(_) => self.checks.after(&self.ledger, claim.as_ref()),
            None => self.checks.during(&self.ledger, claim.as_ref()),
        }
    }

    /// Reads the ledger's new answers.
    pub(super) fn take_in(&mut self) -> Result<(), Error> {
        if self.sought.is_none() {
            self.sought = self.find.sought(&self.ledger);
            self.sought.iter().for_each(|&sought| self.ledger.notify(Event::Seeking(sought)));
        }
        if self.refutes_a_hint() {
            return self.drop_hints();
        }
        if self.stop != Stop::Complete || self.general.is_some() {
            self.stop = Stop::Running;
        }
        match (&mut self.general, self.sought) {
            (Some(general), _) => general.take_in(&self.ledger),
            (None, Some(sought)) if !self.search.take_in(&mut self.ledger, sought) => {
                return self.read_again(false);
            }
            (None, Some(sought)) => {
                self.trouble.whole.iter_mut().for_each(|whole| whole.take_in(&self.ledger, sought));
            }
            (None, None) => {}
        }
        if self.disagreement().is_some() {
            self.stop = Stop::Running;
        }
        Ok(())
    }

    /// Begins again from the answers that stand.
    pub(crate) fn restart(&mut self) -> Result<(), Error> {
        let has_new_terms = self.forget_trouble();
        self.read_again(has_new_terms)
    }

    /// Forgets all beliefs. With new noise or a new domain, the learner is made anew.
    pub(super) fn read_again(&mut self, has_new_terms: bool) -> Result<(), Error> {
        self.search.restart(&self.ledger, has_new_terms)?;
        self.general.iter_mut().for_each(|general| general.restart());
        self.hints = Default::default();
        self.trouble.whole.iter_mut().for_each(|whole| **whole = Whole::new(&self.ledger));
        self.checks.restart(&self.ledger);
        (self.sought, self.stop) = (None, Stop::Running);
        self.take_in()
    }
}
