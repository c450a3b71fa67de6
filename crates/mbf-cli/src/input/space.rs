//! The ways to give variables.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mbf_learn::{Domain, Variable};
use serde::Deserialize;
use toml::Value;

use super::poset::read_poset;
use super::{lines, read_text};
use crate::output;

/// The most levels that the ranges of a file may spell out between them.
const MAX_RANGE_LEVELS: u64 = 1_000_000;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
#[command(next_help_heading = "Variables (give one of these)")]
pub(crate) struct SpaceArgs {
    /// On/off variables, separated by commas
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    vars: Option<String>,
    /// On/off variables, a name a line
    #[arg(long, value_name = "FILE")]
    vars_file: Option<PathBuf>,
    /// Variables with levels and "requires" rules
    #[arg(long, value_name = "FILE.toml")]
    space: Option<PathBuf>,
    /// The elements of a partial order, in lines `a < b`; a point is one element
    #[arg(long, value_name = "FILE")]
    poset: Option<PathBuf>,
}

impl SpaceArgs {
    pub(crate) fn domain(&self) -> Result<Domain> {
        let domain = self.read()?;
        if domain.variables().is_empty() {
            output::note("warning: there are no variables");
        }
        Ok(domain)
    }

    fn read(&self) -> Result<Domain> {
        if let Some(path) = &self.vars_file {
            let text = read_text(path)?;
            return Domain::named(lines(&text).map(|(_, name)| name)).context(place(path));
        }
        if let Some(path) = &self.space {
            return read_space(path);
        }
        if let Some(path) = &self.poset {
            return Domain::from_poset(read_poset(path)?).context(place(path));
        }
        Domain::named(comma_list(self.vars.as_deref().unwrap_or_default())).context("in --vars")
    }
}

pub(super) fn read_space(path: &Path) -> Result<Domain> {
    parse_space(&read_text(path)?).context(place(path))
}

fn place(path: &Path) -> String {
    format!("in {}", path.display())
}

pub(super) fn comma_list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|name| !name.is_empty())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Space {
    #[serde(default)]
    variable: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    levels: Option<Vec<Value>>,
    /// The first and the last level.
    range: Option<Vec<i64>>,
    step: Option<u64>,
    #[serde(default)]
    requires: Vec<String>,
}

/// TOML, or the JSON form of a domain: no TOML document begins with a brace.
fn parse_space(text: &str) -> Result<Domain> {
    if text.trim_start().starts_with('{') {
        return Ok(serde_json::from_str(text)?);
    }
    let mut allowance = MAX_RANGE_LEVELS;
    let variables = toml::from_str::<Space>(text)?.variable.into_iter().map(|entry| {
        let variable = entry.variable(&mut allowance);
        let variable = variable.with_context(|| format!("variable {:?}", entry.name))?;
        Ok(entry.requires.into_iter().fold(variable, Variable::requires))
    });
    Ok(Domain::new(variables.collect::<Result<Vec<_>>>()?)?)
}

impl Entry {
    fn variable(&self, allowance: &mut u64) -> Result<Variable> {
        let name = &self.name;
        Ok(match (&self.levels, self.range.as_deref(), self.step) {
            (None, None, None) => Variable::switch(name),
            (Some(levels), None, None) => {
                Variable::levels(name, levels.iter().map(level_name).collect::<Result<Vec<_>>>()?)
            }
            (None, Some(&[first, last]), step) => {
                range(name, first, last, step.unwrap_or(1), allowance)?
            }
            _ => bail!("give either `levels`, or `range = [first, last]` and perhaps `step`"),
        })
    }
}

fn level_name(level: &Value) -> Result<String> {
    match level {
        Value::String(name) => Ok(name.clone()),
        Value::Array(_) | Value::Table(_) => bail!("a level must be a name or a number"),
        other => Ok(other.to_string()),
    }
}

fn range(name: &str, first: i64, last: i64, step: u64, allowance: &mut u64) -> Result<Variable> {
    let span = first.abs_diff(last);
    ensure!(step > 0 && span.is_multiple_of(step), "steps of {step} do not lead to {last}");
    let count = (span / step).saturating_add(1);
    if let (0, 0.., 1, Ok(count)) = (first, last, step, u32::try_from(count)) {
        return Ok(Variable::range(name, count));
    }
    *allowance = allowance.checked_sub(count).with_context(|| {
        format!(
            "the ranges have over {MAX_RANGE_LEVELS} levels in all; use a larger `step`, or count \
             up from 0, which allows 4 billion"
        )
    })?;
    let stride = i128::from(step) * if last < first { -1 } else { 1 };
    let level = |index| (i128::from(first) + i128::from(index) * stride).to_string();
    Ok(Variable::levels(name, (0..count).map(level)))
}
