//! The terms of a formula in JSON.

use anyhow::{Context, Result};
use mbf_learn::Domain;
use mbf_learn::general::{Dnf, Literal};
use serde::{Deserialize, Serialize};

/// A token `name=level` is on at that level and above.
#[derive(Serialize, Deserialize)]
pub(crate) struct Term {
    on: Vec<String>,
    off: Vec<String>,
}

impl Term {
    pub(crate) fn new(domain: &Domain, literals: &[Literal]) -> Self {
        let [on, off] = [true, false].map(|positive| {
            let chosen = literals.iter().filter(|literal| literal.positive == positive);
            chosen.map(|l| domain.variables()[l.variable].token(l.level).into()).collect()
        });
        Self { on, off }
    }
}

/// The formula that has these terms.
pub(crate) fn formula(domain: &Domain, terms: &[Term]) -> Result<Dnf> {
    let literal = |token: &String, positive| {
        let (variable, level) = domain.meaning(token).context(format!("unknown name {token:?}"))?;
        Ok(Literal { variable, level, positive })
    };
    let literals = |Term { on, off }: &Term| -> Result<Vec<_>> {
        let on = on.iter().map(|token| literal(token, true));
        on.chain(off.iter().map(|token| literal(token, false))).collect()
    };
    Ok(Dnf::new(domain, terms.iter().map(literals).collect::<Result<Vec<_>>>()?)?)
}
