//! The ways to give variables.

use std::path::PathBuf;

use anyhow::Result;
use mbf_learn::{Domain, Variable};
use serde::Deserialize;

use super::{lines, read_text};

/// Where the variables come from.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct SpaceArgs {
    /// On/off variables, separated by commas
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    vars: Option<String>,
    /// On/off variables, a name a line
    #[arg(long, value_name = "FILE")]
    vars_file: Option<PathBuf>,
    /// Variables with levels and "requires" rules, in TOML
    #[arg(long, value_name = "FILE")]
    space: Option<PathBuf>,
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
    levels: Option<Vec<String>>,
    #[serde(default)]
    requires: Vec<String>,
}

impl SpaceArgs {
    pub(crate) fn domain(&self) -> Result<Domain> {
        if let Some(path) = &self.vars_file {
            return Ok(Domain::named(lines(&read_text(path)?).map(|(_, name)| name))?);
        }
        if let Some(path) = &self.space {
            let space: Space = toml::from_str(&read_text(path)?)?;
            return Ok(Domain::new(space.variable.into_iter().map(|entry| {
                let variable = match entry.levels {
                    Some(levels) => Variable::levels(entry.name, levels),
                    None => Variable::switch(entry.name),
                };
                entry.requires.into_iter().fold(variable, Variable::requires)
            }))?);
        }
        let names = self.vars.as_deref().unwrap_or_default().split(',').map(str::trim);
        Ok(Domain::named(names.filter(|name| !name.is_empty()))?)
    }
}
