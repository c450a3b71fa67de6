//! What a user should hear at once, since the run may be hunting something else than they think.

use std::collections::HashSet;

use mbf_learn::{Answer, Domain, Event, Point};

use super::progress::Progress;
use crate::oracle::{Harness, Symptoms};
use crate::output;
use crate::report::text;
use crate::words::Words;

pub(super) struct Surprises {
    domain: Domain,
    symptoms: Symptoms,
    progress: Progress,
    /// Whether the run chooses its direction, and has yet to say that it chose `passing`.
    may_choose: bool,
    /// Whether the user has not shown that they expect the same answer at both ends.
    ends_should_differ: bool,
    /// The answers with nothing on, and with everything on.
    ends: [(Point, Option<Answer>); 2],
    first_failure: Option<Point>,
    /// The endings that a note has shown. Further kinds of output wait for the summary.
    told: HashSet<String>,
    has_told_of_others: bool,
}

impl Surprises {
    pub(super) fn new(
        harness: &Harness,
        progress: Progress,
        may_choose: bool,
        ends_should_differ: bool,
    ) -> Self {
        Self {
            domain: harness.domain.clone(),
            symptoms: harness.symptoms.clone(),
            progress,
            may_choose,
            ends_should_differ,
            ends: [false, true].map(|up| (harness.domain.end(up), None)),
            first_failure: None,
            told: HashSet::new(),
            has_told_of_others: false,
        }
    }

    pub(super) fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Answered { point, answer, .. } => {
                if let Some(end) = self.ends.iter_mut().find(|end| end.0 == *point)
                    && end.1.replace(answer).is_none()
                    && self.ends_should_differ
                {
                    self.tell_of_equal_ends();
                }
                self.compare(point);
                self.tell_of_other(point, answer);
            }
            Event::Seeking(false) if std::mem::take(&mut self.may_choose) => self.tell_direction(),
            _ => {}
        }
    }

    fn compare(&mut self, point: &Point) {
        let Some(symptom) = self.symptoms.at(point) else { return };
        let first_point = &*self.first_failure.get_or_insert_with(|| point.clone());
        let Some(first) = self.symptoms.at(first_point) else { return };
        let are_errors = first.is_error && symptom.is_error;
        let differs =
            first.ending != symptom.ending || are_errors && first.kind() != symptom.kind();
        if differs && !self.told.contains(&symptom.ending) {
            self.told.extend([first.ending.clone(), symptom.ending.clone()]);
            let [one, other] = [first_point, point].map(|point| text::brief(&self.domain, point));
            output::note(format!(
                "note: the command fails in different ways; --fail-matching can pick one.\n\
                 note:   With {one}, it {first}\nnote:   With {other}, it {symptom}"
            ));
        }
    }

    /// Most often the command is set up wrongly, and many calls would be lost on it.
    fn tell_of_equal_ends(&self) {
        let [(_, low), (_, high)] = self.ends;
        let Some(value) = low.filter(|_| low == high).and_then(Answer::value) else { return };
        let clause = |value| Words::Command.seeking(true).clause(value);
        output::note(format!(
            "note: {} with everything on, and with nothing on too. The run now looks for a point \
             where {}, which can take many calls. If you expected otherwise, press Ctrl-C and check \
             the command.",
            clause(value),
            clause(!value)
        ));
    }

    fn tell_of_other(&mut self, point: &Point, answer: Answer) {
        if let Some(symptom) = self.symptoms.other_at(point).filter(|_| !self.has_told_of_others) {
            self.has_told_of_others = true;
            output::note(format!(
                "note: a failure that does not match --fail-matching counts as a {} (see \
                 --on-other-failure).\nnote:   With {}, it {symptom}",
                Words::Command.name(answer),
                text::brief(&self.domain, point)
            ));
        }
    }

    fn tell_direction(&self) {
        let [(bottom, low), (_, high)] = &self.ends;
        let verb = |answer: &Option<Answer>, usually| match answer {
            Some(Answer::Untestable) => "cannot be tested",
            _ => usually,
        };
        let reason = match low.or(*high) {
            Some(_) => format!(
                "it {} with everything on, and {} with nothing on",
                verb(high, "passes"),
                verb(low, "fails")
            ),
            None => "the earlier answers show that turning things on helps".into(),
        };
        self.progress.print(&format!("Looking for what makes the command pass, since {reason}."));
        if let Some(symptom) = self.symptoms.at(bottom).or_else(|| self.symptoms.other_at(bottom)) {
            self.progress.print(&format!("With nothing on it {symptom}"));
        }
    }
}
