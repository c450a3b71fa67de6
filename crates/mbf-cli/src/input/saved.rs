//! A result that `--json` or `--save` wrote earlier.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use mbf_learn::{Domain, Knowledge, Point};
use serde::Deserialize;

use super::read_text;
use crate::words::Sought;

type Tokens = Vec<String>;

#[derive(Deserialize)]
struct Form {
    stop: String,
    find: Sought,
    domain: Domain,
    minimal_true: Vec<Tokens>,
    maximal_false: Vec<Tokens>,
    unconfirmed_true: Vec<Tokens>,
    unconfirmed_false: Vec<Tokens>,
}

pub(crate) struct Saved {
    sought: Sought,
    pub(crate) knowledge: Knowledge,
}

impl Saved {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(&read_text(path)?).with_context(|| {
            format!("cannot use {} as a result from --save or --json", path.display())
        })
    }

    fn parse(text: &str) -> Result<Self> {
        let form: Form = serde_json::from_str(text)?;
        ensure!(form.stop != "conflict", "its answers conflict, so they predict nothing");
        let mut knowledge = Knowledge::new(&form.domain);
        let sides = [
            (true, [form.minimal_true, form.unconfirmed_true]),
            (false, [form.maximal_false, form.unconfirmed_false]),
        ];
        for (value, lists) in sides {
            for tokens in lists.into_iter().flatten() {
                knowledge.insert(form.domain.point(tokens)?, value)?;
            }
        }
        Ok(Self { sought: form.find, knowledge })
    }

    pub(crate) fn domain(&self) -> &Domain {
        self.knowledge.domain()
    }

    /// What the oracle would answer at `point`.
    pub(crate) fn predict(&self, point: &Point) -> &'static str {
        self.name(self.knowledge.value(point))
    }

    pub(crate) fn name(&self, value: Option<bool>) -> &'static str {
        value.map_or("undecided", |value| self.sought.name(value))
    }
}
