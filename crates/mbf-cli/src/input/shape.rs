//! The ways to give a domain whose functions are sampled or counted.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use mbf_learn::Domain;

use super::poset::read_poset;
use super::space::read_space;

/// Which points the functions are defined on.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct ShapeArgs {
    /// This many on/off variables; `compare` also takes a range such as 1..8
    #[arg(long, value_name = "N", value_parser = parse_range)]
    cube: Option<RangeInclusive<usize>>,
    /// Variables with these numbers of levels
    #[arg(long, value_name = "L1,L2", value_delimiter = ',')]
    grid: Option<Vec<u32>>,
    /// A TOML or JSON file of variables, which may have levels and require each other
    #[arg(long, value_name = "FILE")]
    space: Option<PathBuf>,
    /// A file of ordered items, in lines `a < b` or as lone names
    #[arg(long, value_name = "FILE")]
    poset: Option<PathBuf>,
}

fn parse_range(text: &str) -> Result<RangeInclusive<usize>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let (Ok(first), Ok(last)) = (first.parse(), last.parse()) else {
        bail!("expected a number of variables, such as 7");
    };
    ensure!(first <= last, "the range is empty");
    Ok(first..=last)
}

impl ShapeArgs {
    /// Whether the variables are known by their numbers, from 1.
    pub(crate) fn is_numbered(&self) -> bool {
        self.cube.is_some()
    }

    /// The one domain.
    pub(crate) fn domain(&self) -> Result<Domain> {
        let (first, last) = self.cube.clone().unwrap_or(0..=0).into_inner();
        ensure!(first == last, "this command takes one number for --cube, not a range");
        self.read(first)
    }

    /// The one domain, or each of a range of cubes.
    pub(crate) fn domains(&self) -> impl DoubleEndedIterator<Item = Result<Domain>> {
        self.cube.clone().unwrap_or(0..=0).map(|variables| self.read(variables))
    }

    fn read(&self, variables: usize) -> Result<Domain> {
        Ok(match self {
            Self { space: Some(path), .. } => read_space(path)?,
            Self { poset: Some(path), .. } => Domain::from_poset(read_poset(path)?)?,
            Self { grid: Some(levels), .. } => Domain::grid(levels.iter().copied())?,
            _ => Domain::named((1..=variables).map(|i| format!("x{i}")))?,
        })
    }
}
