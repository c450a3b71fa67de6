//! What answers are called.

use mbf_learn::Answer;
use serde::{Deserialize, Serialize};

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
            (_, Answer::Untestable) => "skip",
        }
    }

    /// The answer with this name, in any letter case.
    pub(crate) fn parse(self, text: &str) -> Option<Answer> {
        let mut answers = [Answer::True, Answer::False, Answer::Untestable].into_iter();
        answers.find(|&answer| self.name(answer).eq_ignore_ascii_case(text))
    }

    /// The result that takes the answer `sought` as true.
    pub(crate) fn seeking(self, sought: bool) -> Sought {
        match (self, sought) {
            (Self::Command, true) => Sought::Failing,
            (Self::Command, false) => Sought::Passing,
            (Self::Person, true) => Sought::Yes,
            (Self::Person, false) => Sought::No,
        }
    }
}

/// Which answer counts as true in a result.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sought {
    Failing,
    Passing,
    Yes,
    No,
}

impl Sought {
    /// The answer that a value of the result stands for.
    pub(crate) fn name(self, value: bool) -> &'static str {
        let words =
            if matches!(self, Self::Yes | Self::No) { Words::Person } else { Words::Command };
        words.name((value == matches!(self, Self::Failing | Self::Yes)).into())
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
