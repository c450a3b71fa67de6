//! What answers are called.

use mbf_learn::{Answer, Saved};

/// The names that a kind of oracle has for its answers.
#[derive(Clone, Copy)]
pub(crate) enum Words {
    Command,
    Person,
}

impl Words {
    pub(crate) fn name(self, answer: Answer) -> &'static str {
        match (self, answer) {
            (Self::Command, Answer::True) => "fail",
            (Self::Command, Answer::False) => "pass",
            (Self::Person, Answer::True) => "yes",
            (Self::Person, Answer::False) => "no",
            _ => "skip",
        }
    }

    /// The answer with this name, in any letter case.
    pub(crate) fn parse(self, text: &str) -> Option<Answer> {
        let mut answers = [Answer::True, Answer::False, Answer::Untestable].into_iter();
        answers.find(|&answer| self.name(answer).eq_ignore_ascii_case(text))
    }

    /// The result that takes the answer `sought` as true.
    pub(crate) fn seeking(self, sought: bool) -> Sought {
        Sought(self, sought)
    }
}

/// Which answer counts as true in a result.
#[derive(Clone, Copy)]
pub(crate) struct Sought(Words, bool);

impl Sought {
    pub(crate) fn of(saved: &Saved) -> Self {
        Self(if saved.by_person { Words::Person } else { Words::Command }, saved.outcome.sought)
    }

    pub(crate) fn is_by_person(self) -> bool {
        matches!(self.0, Words::Person)
    }

    /// The answer that a value of the result stands for.
    pub(crate) fn name(self, value: bool) -> &'static str {
        self.0.name((value == self.1).into())
    }

    /// The same as a clause, such as "it fails".
    pub(crate) fn clause(self, value: bool) -> String {
        match self.name(value) {
            "fail" => "it fails".into(),
            "pass" => "it passes".into(),
            answer => format!("the answer is {answer}"),
        }
    }
}

/// A number with its noun, such as "1 call" or "2 calls".
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few items, and then one that says how many more there are.
pub(crate) fn first_few(items: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let len = items.len();
    items.take(most).chain((len > most).then(|| format!("and {} more", len - most))).collect()
}

/// The [`first_few`] items within a sentence.
pub(crate) fn list(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    match &first_few(items, most)[..] {
        [] => "none".into(),
        [shown @ .., rest] if shown.len() == most => format!("{} {rest}", shown.join(", ")),
        all => all.join(", "),
    }
}
