//! Putting a few questions to a person again, in case one answer was a slip.

use mbf_poset::Point;

use super::Session;
use super::irregular::ranking;
use super::status::Stop;
use crate::{Answer, Error};

/// For so many points that were asked, one more may be asked again, up to a limit.
const POINTS_PER_REPEAT: usize = 6;
const MAX_REPEATS: usize = 8;
/// Of the slips in generated rules, 1 in 20 is less irregular than this.
const SUSPECT_FROM: f32 = -10.0;
/// For so many points, one is asked again however regular it is, since that costs little.
const POINTS_PER_ROUTINE_REPEAT: usize = 32;

impl Session {
    /// Once [`ask`](Self::ask) has no more questions: the answered point that looks most like a
    /// slip, while one is worth asking again. Give its answer to [`correct`](Self::correct).
    ///
    /// This suits a person, who errs rarely and pays dearly for each question. A slip stands out
    /// because it makes the rule irregular, as when all sets of three findings count but one. At
    /// most one point in six is asked again, and eight in all; a constant rule has both its ends
    /// asked again. Each call compares up to 1,024 border points with all the others.
    ///
    /// ```
    /// use mbf_learn::{Audit, Domain, Session};
    ///
    /// let mut session = Session::builder(&Domain::cube(6)?).audit(Audit::Off).start()?;
    /// let mut questions = 0;
    /// while let Some(case) = session.ask().or_else(|| session.ask_doubtful()) {
    ///     questions += 1;
    ///     let slips = questions == 20;
    ///     session.correct(&case, (case.weight() >= 3) != slips)?;
    /// }
    /// assert!(session.outcome().minimal_true.iter().all(|cause| cause.weight() == 3));
    /// assert_eq!(session.outcome().minimal_true.len(), 20);
    /// # Ok::<(), mbf_learn::Error>(())
    /// ```
    pub fn ask_doubtful(&mut self) -> Option<Point> {
        let has_ended = matches!(self.stop(), Stop::Complete | Stop::Enough | Stop::Skipped);
        if !has_ended || self.general.is_some() || !self.in_flight().is_empty() {
            return None;
        }
        let point = self.most_doubtful()?;
        self.ledger.begin(&point).ok().map(|()| point)
    }

    /// Like [`tell`](Self::tell), but the answer replaces any earlier one at `point` that says the
    /// opposite. It says whether there was one.
    ///
    /// # Errors
    /// As for `tell`.
    pub fn correct(&mut self, point: &Point, answer: impl Into<Answer>) -> Result<bool, Error> {
        let answer = answer.into();
        let opposite = answer.value().map(|said| Answer::from(!said));
        let differs =
            self.answers().iter().any(|(at, said)| Some(*said) == opposite && at == point);
        let retracted = if differs { self.retract(point) } else { Ok(false) };
        self.tell(point, answer).and(retracted)
    }

    /// It depends on the answers alone, so a resumed session repeats no repeat.
    fn most_doubtful(&self) -> Option<Point> {
        let is_unconfirmed = |point: &Point| self.ledger.tally(point).total() == 1;
        let knowledge = self.knowledge();
        if [true, false].iter().any(|&side| knowledge.answers().iter().all(|it| it.1 == side)) {
            return [true, false]
                .map(|up| knowledge.domain().end(up))
                .into_iter()
                .find(is_unconfirmed);
        }
        let asked = || self.ledger.first_answers().map(|(_, point, _)| point);
        let (points, repeats) = (asked().count(), asked().filter(|x| !is_unconfirmed(x)).count());
        if repeats >= MAX_REPEATS.min((points + POINTS_PER_REPEAT / 2) / POINTS_PER_REPEAT) {
            return None;
        }
        let (irregularity, point) =
            ranking(knowledge).into_iter().find(|(_, point)| is_unconfirmed(point))?;
        let is_routine = repeats < points / POINTS_PER_ROUTINE_REPEAT;
        (is_routine || irregularity >= SUSPECT_FROM).then_some(point)
    }
}
