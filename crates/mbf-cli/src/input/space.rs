//! The ways to give variables.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mbf_learn::Domain;

use super::poset::read_poset;
use super::{lines, read_text};
use crate::words::Words;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
#[command(next_help_heading = "Variables (give one of these)")]
pub(crate) struct SpaceArgs {
    /// Names of things that can be on or off, separated by commas
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    vars: Option<String>,
    /// A file of such names, one on each line
    #[arg(long, value_name = "FILE")]
    vars_file: Option<PathBuf>,
    /// A TOML or JSON file of variables, which may have levels and require or exclude each other
    #[arg(long, value_name = "FILE")]
    space: Option<PathBuf>,
    /// A file of ordered items, such as commits, in lines `a < b`; each point is one item
    #[arg(long, value_name = "FILE")]
    poset: Option<PathBuf>,
}

impl SpaceArgs {
    /// The variables of an oracle that uses these `words`.
    pub(crate) fn domain(&self, words: Words) -> Result<Domain> {
        if let Some(path) = &self.vars_file {
            let text = read_text(path)?;
            let names = Vec::from_iter(lines(&text).map(|(_, name)| name));
            return listed(&names, words, "write a name a line").context(place(path));
        }
        if let Some(path) = &self.space {
            return read_space(path);
        }
        if let Some(path) = &self.poset {
            return Domain::from_poset(read_poset(path)?).context(place(path));
        }
        let names = Vec::from_iter(comma_list(self.vars.as_deref().unwrap_or_default()));
        if let [name] = names[..] {
            ensure!(!Path::new(name).is_file(), "{name} is a file; use --vars-file for its lines");
        }
        listed(&names, words, "put commas between the names").context("in --vars")
    }
}

/// Refuses a list that would be learned as something else than was meant.
fn listed(names: &[&str], words: Words, advice: &str) -> Result<Domain> {
    // A person's variables are phrases.
    let is_separator = |c| ",;|\t".contains(c) || c == ' ' && matches!(words, Words::Command);
    match names {
        [] => bail!("there are no variables; {advice}"),
        [name] if name.contains(is_separator) => {
            bail!("the only variable would be {name:?}; {advice}, or use --space if that is meant")
        }
        ["[" | "{", ..] => bail!("this looks like JSON; {advice}, or use --space for a domain"),
        _ if names.contains(&"[[variable]]") => bail!("this looks like a file for --space"),
        _ => Ok(Domain::listed(names.iter().copied())?),
    }
}

pub(super) fn read_space(path: &Path) -> Result<Domain> {
    let domain: Domain = read_text(path)?.parse().context(place(path))?;
    let advice = "start each with a line [[variable]]";
    ensure!(!domain.variables().is_empty(), "{} has no variables; {advice}", path.display());
    Ok(domain)
}

fn place(path: &Path) -> String {
    format!("in {}", path.display())
}

pub(super) fn comma_list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|name| !name.is_empty())
}
