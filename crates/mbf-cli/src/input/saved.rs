//! A result that `--json` or `--save` wrote earlier.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use mbf_learn::general::Guarantee;
use mbf_learn::{Knowledge, Outcome, Point, Saved, Stop};

use super::read_text;
use crate::words::Sought;

/// A saved result that can answer for new points.
pub(crate) struct Predictor {
    pub(crate) outcome: Outcome,
    pub(crate) knowledge: Knowledge,
    sought: Sought,
}

impl Predictor {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::new(read_saved(path)?).with_context(|| refusal(path))
    }

    fn new(saved: Saved) -> Result<Self> {
        let (sought, mut outcome) = (Sought::of(&saved), saved.outcome);
        check_predicts(&outcome)?;
        outcome.conflict = None;
        outcome.untestable.sort_unstable();
        Ok(Self { knowledge: outcome.knowledge()?, outcome, sought })
    }

    /// The result's value at `point`, unless it is undecided.
    pub(crate) fn value(&self, point: &Point) -> Option<bool> {
        if self.outcome.untestable_when.iter().any(|term| point.meets(term)) {
            return self.knowledge.value(point);
        }
        let Some(dnf) = &self.outcome.dnf else { return self.knowledge.value(point) };
        self.outcome.untestable.binary_search(point).is_err().then(|| dnf.evaluate(point))
    }

    /// What the oracle would answer at `point`.
    pub(crate) fn predict(&self, point: &Point) -> &'static str {
        self.value(point).map_or("undecided", |value| self.sought.name(value))
    }
}

/// A result as it was saved, whatever stopped its run.
pub fn read_saved(path: &Path) -> Result<Saved> {
    serde_json::from_str(&read_text(path)?).with_context(|| refusal(path))
}

fn refusal(path: &Path) -> String {
    format!("cannot use {} as a result of --save or --json", path.display())
}

/// Refuses a result that says nothing sure about any point.
pub(crate) fn check_predicts(outcome: &Outcome) -> Result<()> {
    ensure!(outcome.stop != Stop::Changed, "its command changed, so it predicts nothing");
    let fits = outcome.conflict.as_ref().map_or(outcome.stop != Stop::Conflict, |conflict| {
        outcome.dnf.is_some() && conflict.true_at != conflict.false_at
    });
    ensure!(fits, "its answers conflict, so they predict nothing");
    ensure!(
        outcome.guarantee != Some(Guarantee::Consistent),
        "its formula is only a guess; resume the run to its end"
    );
    Ok(())
}
