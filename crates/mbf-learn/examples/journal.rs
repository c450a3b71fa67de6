//! An oracle that can fail, and a journal that keeps its answers for the next attempt.

use std::error::Error;
use std::fmt;
use std::path::Path;

use mbf_learn::{Answer, Domain, Journal, Oracle, Point, RunError, Session};

/// A build farm that says whether a set of plugins breaks the build, while the credit lasts.
struct Farm {
    domain: Domain,
    credit: u32,
    built: Vec<Point>,
}

#[derive(Debug)]
struct OutOfCredit;

impl fmt::Display for OutOfCredit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the farm is out of credit")
    }
}

impl Error for OutOfCredit {}

impl Oracle for Farm {
    type Error = OutOfCredit;

    fn query(&mut self, point: &Point) -> Result<Answer, OutOfCredit> {
        self.credit = self.credit.checked_sub(1).ok_or(OutOfCredit)?;
        self.built.push(point.clone());
        let plugins = self.domain.tokens(point);
        let has = |name| plugins.iter().any(|plugin| plugin == name);
        Ok((has("cache") && has("minify") || has("lint") && has("types")).into())
    }
}

/// Starts from the file alone, as a new process would.
fn resume(domain: &Domain, path: &Path) -> Result<Session, mbf_learn::Error> {
    Session::builder(domain).journal(Journal::new(path).tag("revision", "4f2a9c1")).start()
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("answers.log");
    let domain = Domain::named(["cache", "fonts", "lint", "maps", "minify", "types"])?;
    let mut farm = Farm { domain: domain.clone(), credit: 5, built: Vec::new() };

    let failure = resume(&domain, &path)?.run(&mut farm);
    let Err(RunError::Oracle { point, source }) = failure else {
        panic!("five builds cannot be enough");
    };
    println!("stopped at {:?}: {source}", domain.tokens(&point));

    farm.credit = 100;
    let mut session = resume(&domain, &path)?;
    session.run(&mut farm)?;
    let breaks = session.function().expect("no limit was set");
    println!("after {} builds in all: {breaks}", farm.built.len());

    assert_eq!(breaks.dnf(), "(cache and minify) or (lint and types)");
    let (before, after) = farm.built.split_at(5);
    assert!(after.iter().all(|point| !before.contains(point)), "nothing is paid for twice");
    Ok(())
}
