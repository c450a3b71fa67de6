//! Functions that are not monotone.

mod formulas;
mod four_variables;
mod printed;
mod sessions;

use mbf_learn::general::{Class, EquivalenceOracle, GeneralOutcome};
use mbf_learn::{Domain, Oracle, Session};

fn learn(
    domain: &Domain,
    class: Class,
    oracle: impl Oracle<Error: std::fmt::Debug>,
    equivalence: impl EquivalenceOracle,
) -> GeneralOutcome {
    let mut session = Session::builder(domain).general(class).unwrap();
    session.run(oracle, equivalence).unwrap();
    session.outcome()
}
