//! Any domain as a cube, with a bit for each condition "this variable is at this level or above".

use std::ops::Not;

use mbf_poset::{Domain, Point};

use super::{GeneralError, Literal};

/// Sampling holds two probes for each atom, each of a bit an atom.
const MAX_ATOMS: usize = 1 << 14;

/// An atom and the value that it must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Bit {
    pub(super) atom: usize,
    pub(super) value: bool,
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self { value: !self.value, ..self }
    }
}

/// A conjunction, sorted by atom.
pub(super) type Term = Vec<Bit>;

#[derive(Debug)]
pub(super) struct Atoms {
    pub(super) domain: Domain,
    /// The variable and level of each atom, sorted.
    pub(super) conditions: Vec<(usize, u32)>,
    /// For each atom and value, what follows directly from the order of levels and the rules.
    consequences: Vec<[Vec<usize>; 2]>,
}

impl Atoms {
    pub(super) fn new(domain: &Domain) -> Result<Self, GeneralError> {
        if domain.poset().is_some() {
            return Err(GeneralError::ExplicitPoset);
        }
        let variables = domain.variables().iter().enumerate();
        let conditions = variables.flat_map(|(i, v)| (1..v.level_count()).map(move |l| (i, l)));
        let conditions: Vec<_> = conditions.take(MAX_ATOMS + 1).collect();
        if conditions.len() > MAX_ATOMS {
            return Err(GeneralError::TooManyLevels { limit: MAX_ATOMS });
        }
        let mut consequences = vec![[Vec::new(), Vec::new()]; conditions.len()];
        let atom = |variable, level| conditions.binary_search(&(variable, level)).ok();
        let steps = conditions.iter().map(|&(i, level)| atom(i, level).zip(atom(i, level - 1)));
        let rules = domain.rules().iter();
        let rules =
            rules.map(|r| atom(r.variable, r.level).zip(atom(r.required, r.required_level)));
        for (needy, needed) in steps.chain(rules).flatten() {
            consequences[needy][1].push(needed);
            consequences[needed][0].push(needy);
        }
        Ok(Self { domain: domain.clone(), conditions, consequences })
    }

    pub(super) fn len(&self) -> usize {
        self.conditions.len()
    }

    /// The atoms that must have the value of `bit` once it holds.
    pub(super) fn consequences(&self, bit: Bit) -> &[usize] {
        &self.consequences[bit.atom][usize::from(bit.value)]
    }

    pub(super) fn literal(&self, bit: Bit) -> Literal {
        let (variable, level) = self.conditions[bit.atom];
        Literal { variable, level, positive: bit.value }
    }

    pub(super) fn bit(&self, literal: Literal) -> Option<Bit> {
        let atom = self.conditions.binary_search(&(literal.variable, literal.level)).ok()?;
        Some(Bit { atom, value: literal.positive })
    }

    /// The atoms that hold at a point of the domain.
    pub(super) fn encode(&self, point: &Point) -> Point {
        if self.domain.is_cube() {
            return point.clone();
        }
        Point::from_levels(self.conditions.iter().map(|&(i, l)| u32::from(point.level(i) >= l)))
    }

    /// The least point of the domain at which these atoms hold. Every setting of the atoms thus
    /// stands for a valid point, and no other is ever asked.
    pub(super) fn decode(&self, bits: &Point) -> Point {
        if self.domain.is_cube() {
            return bits.clone();
        }
        let mut point = self.domain.bottom();
        bits.ones().map(|atom| self.conditions[atom]).for_each(|(i, l)| point.set_level(i, l));
        self.domain.close(point, true)
    }
}
