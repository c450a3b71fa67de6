//! Points that an oracle vouches for without a test. They count as answers until one is refuted.

use mbf_poset::{Knowledge, Point};

use super::Session;
use super::findings::Hints;
use super::noise::Verdict;
use super::status::Event;
use crate::{Answer, Error};

const MUST_BE_SMALLER: &str = "with this answer it may only turn variables off, or lower them";
const MUST_BE_LARGER: &str = "with this answer it may only turn variables on, or raise them";

impl Session {
    /// Takes the hint that came with the ledger's last answer, which was given at `point`.
    pub(super) fn take_hint(
        &mut self,
        point: &Point,
        answer: Answer,
        hint: &Point,
    ) -> Result<(), Error> {
        let refusal = |reason: &str| Error::BadHint(reason.into());
        let said = answer.value().ok_or_else(|| refusal("an untestable point has none"))?;
        self.ledger.domain.check(hint).map_err(|error| refusal(&error.to_string()))?;
        let sought = self.sought.or_else(|| self.find.sought(&self.ledger));
        let is_stronger = |sought: bool| hint.implies(said == sought, point);
        match sought {
            Some(sought) if is_stronger(sought) => {}
            Some(sought) if said == sought => return Err(refusal(MUST_BE_SMALLER)),
            Some(_) => return Err(refusal(MUST_BE_LARGER)),
            // Only the ends are asked before the direction is settled.
            None => {}
        }
        let is_refuted = hint != point && self.ledger.verdict(hint) == Verdict::Sure(!said);
        if is_refuted && self.ledger.takes_hints {
            return self.drop_hints();
        }
        self.ledger.record_hint(hint, said)
    }

    /// Reads the ledger's new answers, and says whether a hint disagrees with any answer or hint.
    pub(super) fn refutes_a_hint(&mut self) -> bool {
        let (ledger, Hints { implied, read }) = (&self.ledger, &mut self.hints);
        let Some(sought) = self.sought.filter(|_| ledger.has_hints()) else { return false };
        let [by_hints, by_all] = &mut **implied
            .get_or_insert_with(|| std::array::from_fn(|_| Knowledge::new(&ledger.domain)).into());
        for index in std::mem::replace(read, ledger.answers().len())..ledger.answers().len() {
            let (point, answer) = &ledger.answers()[index];
            let Some(value) = answer.value().map(|said| said == sought) else { continue };
            let is_hint = ledger.is_hint(index);
            if (if is_hint { &*by_all } else { &*by_hints }).implies(point, !value) {
                return true;
            }
            // Two real answers that disagree are no matter for the hints.
            _ = by_all.insert(point.clone(), value);
            if is_hint {
                _ = by_hints.insert(point.clone(), value);
            }
        }
        false
    }

    /// Takes back every hint, accepts no further one, and goes on from the real answers.
    pub(super) fn drop_hints(&mut self) -> Result<(), Error> {
        for index in (0..self.ledger.answers().len()).filter(|&index| self.ledger.is_hint(index)) {
            self.search.hear_of_retraction(&self.ledger.answers()[index].0, 1);
        }
        let written = self.ledger.drop_hints();
        self.ledger.notify(Event::HintsDropped);
        self.restart().and(written)
    }
}
