//! A result that `--json` or `--save` wrote earlier.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mbf_learn::general::Dnf;
use mbf_learn::{Domain, Knowledge, Point};
use serde::Deserialize;

use super::read_text;
use crate::terms::{Term, formula};
use crate::words::Sought;

type Points = Vec<Vec<String>>;

#[derive(Deserialize)]
struct Form {
    stop: String,
    find: Sought,
    domain: Domain,
    minimal_true: Points,
    maximal_false: Points,
    #[serde(default)]
    unconfirmed_true: Points,
    #[serde(default)]
    unconfirmed_false: Points,
    untestable: Points,
    dnf: Option<Vec<Term>>,
    guarantee: Option<String>,
}

pub(crate) struct Saved {
    pub(crate) domain: Domain,
    sought: Sought,
    model: Model,
}

enum Model {
    Borders(Knowledge),
    Formula { dnf: Dnf, untestable: HashSet<Point> },
}

impl Saved {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let failure = || format!("cannot use {} as a result of --save or --json", path.display());
        Self::parse(&read_text(path)?).with_context(failure)
    }

    fn parse(text: &str) -> Result<Self> {
        let form: Form = serde_json::from_str(text)?;
        ensure!(form.stop != "conflict", "its answers conflict, so they predict nothing");
        ensure!(
            form.guarantee.is_none_or(|guarantee| guarantee != "consistent"),
            "its formula is only a guess; resume the run to its end"
        );
        let domain = form.domain;
        let model = if let Some(terms) = form.dnf {
            let untestable = form.untestable.into_iter().map(|tokens| domain.point(tokens));
            let untestable = untestable.collect::<Result<_, _>>()?;
            Model::Formula { dnf: formula(&domain, &terms)?, untestable }
        } else {
            let mut knowledge = Knowledge::new(&domain);
            for (value, lists) in [
                (true, [form.minimal_true, form.unconfirmed_true]),
                (false, [form.maximal_false, form.unconfirmed_false]),
            ] {
                for tokens in lists.into_iter().flatten() {
                    knowledge.insert(domain.point(tokens)?, value)?;
                }
            }
            Model::Borders(knowledge)
        };
        Ok(Self { domain, sought: form.find, model })
    }

    /// The result's value at `point`, unless it is undecided.
    pub(crate) fn value(&self, point: &Point) -> Option<bool> {
        match &self.model {
            Model::Borders(knowledge) => knowledge.value(point),
            Model::Formula { dnf, untestable } => {
                (!untestable.contains(point)).then(|| dnf.evaluate(point))
            }
        }
    }

    /// What the oracle would answer at `point`.
    pub(crate) fn predict(&self, point: &Point) -> &'static str {
        self.value(point).map_or("undecided", |value| self.sought.name(value))
    }

    /// Whether `point` is a minimal true or a maximal false point of a monotone result.
    pub(crate) fn is_border(&self, point: &Point) -> bool {
        let Model::Borders(knowledge) = &self.model else { return false };
        knowledge.value(point).is_some_and(|value| knowledge.is_border(point, value))
    }
}
