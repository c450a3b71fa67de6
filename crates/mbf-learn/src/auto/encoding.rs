//! Converts between the points of a domain and sets of atoms.

use mbf_poset::{Domain, Point};

use super::atoms::Atoms;
use super::set::Set;

#[derive(Debug)]
pub(super) struct Encoding {
    /// For each variable, the atom of its level 1; then the number of atoms.
    starts: Vec<usize>,
    /// Whether each variable is one atom.
    is_binary: bool,
}

impl Encoding {
    pub(super) fn new(domain: &Domain) -> Self {
        let mut starts = vec![0];
        for variable in domain.variables() {
            starts.push(starts[starts.len() - 1] + variable.level_count() as usize - 1);
        }
        Self {
            starts,
            is_binary: domain.variables().iter().all(|variable| variable.level_count() == 2),
        }
    }

    pub(super) fn atoms(&self, domain: &Domain) -> Atoms {
        let atom = |variable: usize, level: u32| self.starts[variable] + level as usize - 1;
        let levels = self
            .starts
            .windows(2)
            .flat_map(|span| span[0] + 1..span[1])
            .map(|upper| [upper, upper - 1]);
        let rules = (domain.rules().iter()).map(|rule| {
            [atom(rule.variable, rule.level), atom(rule.required, rule.required_level)]
        });
        Atoms::new(self.len(), levels.chain(rules).collect())
    }

    /// The atoms that hold at `point`.
    pub(super) fn set(&self, point: &Point) -> Set {
        let mut set = Set::empty(self.len());
        for variable in point.ones() {
            let start = self.starts[variable];
            (start..start + point.level(variable) as usize).for_each(|atom| set.insert(atom));
        }
        set
    }

    pub(super) fn point(&self, set: &Set) -> Point {
        if self.is_binary {
            return Point::from_words(self.len(), set.words().iter().copied());
        }
        let level =
            |span: &[usize]| (span[0]..span[1]).take_while(|&atom| set.has(atom)).count() as u32;
        Point::from_levels(self.starts.windows(2).map(level))
    }

    fn len(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }
}
