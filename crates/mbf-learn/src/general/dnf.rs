//! Formulas with negation, in the user's own names.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;

use mbf_poset::{Domain, Point};

use super::GeneralError;
use super::atoms::{Atoms, Term};
use super::cover::{simplify, uncovered};
use crate::{Answer, Oracle};

/// "This variable is at this level or above", or its negation. A switch is on at level 1.
///
/// ```
/// # use mbf_learn::{Domain, general::Literal};
/// assert_eq!(Literal::off(1).describe(&Domain::named(["a", "b"])?), "not b");
/// # Ok::<(), mbf_learn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    /// The variable's index.
    pub variable: usize,
    /// The threshold, from 1.
    pub level: u32,
    /// Whether the variable must reach the threshold, or else stay below it.
    pub positive: bool,
}

impl Literal {
    /// The variable is on.
    pub fn on(variable: usize) -> Self {
        Self { variable, level: 1, positive: true }
    }

    /// The variable is off.
    pub fn off(variable: usize) -> Self {
        Self { variable, level: 1, positive: false }
    }

    /// Whether it is true at `point`.
    pub fn holds(self, point: &Point) -> bool {
        (point.level(self.variable) >= self.level) == self.positive
    }

    /// The condition for people to read.
    pub fn describe(self, domain: &Domain) -> String {
        let describe = if self.positive { Domain::condition } else { Domain::negated_condition };
        describe(domain, self.variable, self.level)
    }
}

/// With which signs a variable occurs in a formula. In a [simplified](Dnf::simplified) formula
/// over free switches, that depends on the function alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Orientation {
    /// It makes no difference.
    Irrelevant,
    /// Raising it can only make the function true.
    Positive,
    /// Raising it can only make the function false.
    Negative,
    /// It works both ways, depending on the others.
    Binate,
}

/// An "or" of terms, each an "and" of [`Literal`]s. As a known target it is both an [`Oracle`] and
/// an exact [`EquivalenceOracle`](super::EquivalenceOracle).
///
/// ```
/// use mbf_learn::Domain;
/// use mbf_learn::general::{Dnf, Literal, Orientation};
///
/// let domain = Domain::named(["a", "b"])?;
/// let dnf = Dnf::new(&domain, [vec![Literal::on(0), Literal::on(1)], vec![Literal::off(1)]])?;
/// assert!(dnf.evaluate(&domain.point(["a"])?));
/// assert_eq!(dnf.to_string(), "(a and b) or not b");
/// assert_eq!(dnf.simplified().rules(), ["a", "not b"]);
/// assert_eq!(dnf.simplified().orientations(), [Orientation::Positive, Orientation::Negative]);
/// # Ok::<(), mbf_learn::Error>(())
/// ```
#[derive(Clone)]
pub struct Dnf {
    pub(super) atoms: Arc<Atoms>,
    pub(super) terms: Vec<Term>,
}

impl Dnf {
    /// The formula with these terms, as they are.
    ///
    /// # Errors
    /// A literal names no variable or level, or the domain is an explicit poset or too large.
    pub fn new(
        domain: &Domain,
        terms: impl IntoIterator<Item: IntoIterator<Item = Literal>>,
    ) -> Result<Self, GeneralError> {
        let atoms = Arc::new(Atoms::new(domain)?);
        let bit = |literal| atoms.bit(literal).ok_or(GeneralError::UnknownLiteral(literal));
        let terms = terms.into_iter().map(|term| term.into_iter().map(bit).collect());
        let mut terms: Vec<Term> = terms.collect::<Result<_, _>>()?;
        for term in &mut terms {
            term.sort();
            term.dedup();
        }
        Ok(Self { atoms, terms })
    }

    /// The domain.
    pub fn domain(&self) -> &Domain {
        &self.atoms.domain
    }

    /// The terms. With none the formula is false, and an empty term is true.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = Vec<Literal>> + '_ {
        self.terms.iter().map(|term| term.iter().map(|&bit| self.atoms.literal(bit)).collect())
    }

    /// The value at `point`. Linear in the formula.
    pub fn evaluate(&self, point: &Point) -> bool {
        self.terms.iter().any(|term| term.iter().all(|&bit| self.atoms.literal(bit).holds(point)))
    }

    /// Each term for people to read, such as `stdio and not websocket`.
    pub fn rules(&self) -> Vec<String> {
        let rule = |mut term: Vec<Literal>| {
            term.sort_by_key(|literal| !literal.positive);
            let parts: Vec<_> =
                term.iter().map(|literal| literal.describe(self.domain())).collect();
            if parts.is_empty() { "true".into() } else { parts.join(" and ") }
        };
        self.terms().map(rule).collect()
    }

    /// The orientation of each variable.
    pub fn orientations(&self) -> Vec<Orientation> {
        let mut signs = vec![[false; 2]; self.domain().variables().len()];
        self.terms().flatten().for_each(|l| signs[l.variable][usize::from(l.positive)] = true);
        let orientation = |signs: [bool; 2]| match signs {
            [false, false] => Orientation::Irrelevant,
            [false, true] => Orientation::Positive,
            [true, false] => Orientation::Negative,
            [true, true] => Orientation::Binate,
        };
        signs.into_iter().map(orientation).collect()
    }

    /// The same function with no literal and no term to spare, given the domain's rules; shortest
    /// terms first. It need not be the shortest formula. One backtracking search a literal.
    #[must_use]
    pub fn simplified(&self) -> Self {
        Self { atoms: self.atoms.clone(), terms: simplify(&self.atoms, &self.terms) }
    }

    /// A point where the two formulas differ, if there is one. It takes a backtracking search for
    /// each term, and never scans the domain. Variables that play no part are off.
    ///
    /// # Errors
    /// The formulas are on different domains.
    pub fn difference(&self, other: &Self) -> Result<Option<Point>, GeneralError> {
        if self.domain() != other.domain() {
            return Err(GeneralError::OtherDomain);
        }
        Ok(other.exceeds(self).or_else(|| self.exceeds(other)))
    }

    fn exceeds(&self, other: &Self) -> Option<Point> {
        let bits = self.terms.iter().find_map(|term| uncovered(&self.atoms, term, &other.terms))?;
        Some(self.atoms.decode(&bits))
    }
}

impl fmt::Display for Dnf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wrap = |(rule, term): (String, &Term)| {
            if term.len() > 1 && self.terms.len() > 1 { format!("({rule})") } else { rule }
        };
        let parts: Vec<_> = self.rules().into_iter().zip(&self.terms).map(wrap).collect();
        formatter.write_str(&if parts.is_empty() { "false".into() } else { parts.join(" or ") })
    }
}

impl fmt::Debug for Dnf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Dnf({self})")
    }
}

impl Oracle for Dnf {
    type Error = Infallible;

    fn query(&mut self, point: &Point) -> Result<Answer, Infallible> {
        Ok(self.evaluate(point).into())
    }
}
