//! Putting the cases, one after another.

use mbf_learn::{Answer, Error, Point, Session};

use super::prompt::Prompt;
use super::wording;
use crate::report::text;
use crate::words::Words;
use crate::{output, status};

const DOUBLE_CHECK: &str = "\nIn case an answer was a slip, a few cases now come once more.";
const CUT_SHORT: &str = "The rules below rest on answers that were not all double-checked.";

#[derive(Clone, Copy)]
enum Choice {
    Answer(Answer),
    Undo,
}

const CHOICES: [(&str, Choice); 4] = [
    ("yes", Choice::Answer(Answer::True)),
    ("no", Choice::Answer(Answer::False)),
    ("skip", Choice::Answer(Answer::Untestable)),
    ("undo", Choice::Undo),
];

pub(super) struct Interview<'a> {
    pub(super) session: Session,
    pub(super) prompt: Prompt,
    pub(super) question: &'a str,
    /// How many more doubtful answers may be asked again.
    pub(super) repeats_left: usize,
}

impl Interview<'_> {
    /// Asks until the session stops or the person quits.
    pub(super) fn conduct(&mut self, experiments: Vec<(Point, Answer)>) -> Result<(), Error> {
        allow_conflict(self.session.import(experiments))?;
        status::end();
        let (mut previous, mut replaced, mut was_repeat) = (None, 0, false);
        loop {
            let new_case = self.next_case()?;
            let is_repeat = new_case.is_none() && self.repeats_left > 0;
            let repeat = is_repeat.then(|| self.session.ask_doubtful()).flatten();
            let Some(point) = new_case.or(repeat) else { break };
            self.repeats_left -= usize::from(is_repeat);
            if is_repeat && !was_repeat {
                output::note(DOUBLE_CHECK);
            }
            self.show(&point, previous.as_ref(), self.session.answers().len() + replaced + 1);
            match self.prompt.choose(self.question, &CHOICES) {
                Some(Choice::Answer(answer)) => replaced += usize::from(self.take(&point, answer)?),
                Some(Choice::Undo) => self.undo(&point)?,
                None => {
                    is_repeat.then(|| output::note(CUT_SHORT));
                    break;
                }
            }
            (previous, was_repeat) = (Some(point), is_repeat);
        }
        self.session.withdraw();
        Ok(())
    }

    /// Programs read the cases too, so only a terminal gets the progress and the marks.
    fn show(&self, point: &Point, previous: Option<&Point>, number: usize) {
        let (knowledge, is_terminal) = (self.session.knowledge(), status::is_seen());
        let causes = || self.session.outcome().minimal_true.len();
        let progress = is_terminal.then(|| wording::progress(knowledge, causes()));
        let case = wording::case(knowledge.domain(), point, previous.filter(|_| is_terminal));
        output::note(format!("\nCase {number}{}\n{case}", progress.unwrap_or_default()));
    }

    /// Keeps an answer, and says whether it has replaced an earlier one.
    fn take(&mut self, point: &Point, answer: Answer) -> Result<bool, Error> {
        let has_replaced = allow_conflict(self.session.correct(point, answer))?;
        if has_replaced {
            let [old, new] = [answer != Answer::True, answer == Answer::True]
                .map(|said| Words::Person.name(said.into()));
            output::note(format!(
                "You had said {old} to this case. Your {new} now counts instead."
            ));
        }
        Ok(has_replaced)
    }

    /// Takes back the latest answer, be it from an earlier run, so that its case comes next.
    fn undo(&mut self, current: &Point) -> Result<(), Error> {
        let last = self.session.answers().last().cloned();
        output::note(match &last {
            Some((_, answer)) => format!("Took back your {}.", Words::Person.name(*answer)),
            None => "There is nothing to undo.".into(),
        });
        self.session.withdraw();
        self.session.ask_again(last.as_ref().map_or(current, |(point, _)| point))
    }

    /// The session's question. If two answers conflict, the person picks one to give again.
    fn next_case(&mut self) -> Result<Option<Point>, Error> {
        if let Some(point) = self.session.ask() {
            return Ok(Some(point));
        }
        let outcome = self.session.outcome();
        let Some(conflict) = outcome.conflict else { return Ok(None) };
        let sought = Words::Person.seeking(outcome.sought);
        let [low, high] = text::conflict(&outcome.domain, sought, &conflict);
        output::note(format!(
            "\nThese two answers pull in opposite ways:\n  1. {low}\n  2. {high}"
        ));
        let choices = [("1", &conflict.true_at), ("2", &conflict.false_at)];
        match self.prompt.choose("Which one should be asked again?", &choices) {
            Some(point) => self.session.ask_again(point).and_then(|()| self.next_case()),
            None => Ok(None),
        }
    }
}

/// The session keeps a conflict, and shows it in its outcome.
fn allow_conflict<T: Default>(result: Result<T, Error>) -> Result<T, Error> {
    if let Err(Error::Conflict(_)) = result { Ok(T::default()) } else { result }
}
