//! Any domain as bit sets.

use rustc_hash::FxHashSet;

use super::Domain;
use crate::{Bits, Literal, Point, Poset, Side, Sides};

/// An explicit poset is compact if it has so many elements for each atom.
const ELEMENTS_PER_ATOM: usize = 4;

/// A domain as numbered *atoms*, and the rules between them.
///
/// An atom is a statement `variable >= level`, or `x >= element` in an explicit poset. A point is
/// told by the atoms that hold there (its set on the true side) or by those that do not (its set on
/// the false side). On either side a superset of an answered set has the same answer, so code on
/// atoms is written once for both sides and for every kind of domain.
///
/// A variable gets atoms only for the levels that are asked for, so a million levels cost nothing.
/// Variables that require each other share one atom. An explicit poset gets one for each element
/// that is more than the least upper bound of those below it.
///
/// ```
/// use mbf_poset::{Atoms, Domain, Literal, Variable};
///
/// let domain = Domain::new([Variable::switch("tls"), Variable::range("load", 1_000_001)])?;
/// let atoms = Atoms::new(&domain, 3, [Literal::at_least(1, 7)]);
/// assert_eq!(atoms.len(), 4); // tls, and load from 7, from 500,000 and from 1,000,000.
/// let set = atoms.set(&domain.point(["load=600000"])?);
/// assert!(set.iter().eq([1, 2]) && atoms.tips(true, &set).iter().eq([2]));
/// assert_eq!(atoms.point(&set), domain.point(["load=500000"])?);
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Atoms {
    domain: Domain,
    /// What each atom says, sorted.
    literals: Vec<Literal>,
    /// Whether atom `i` is variable `i`.
    is_plain: bool,
    all: Bits,
    /// An atom (true side) and one that it directly needs (false side).
    links: Vec<Sides<usize>>,
    /// For each side and atom, the atoms that a set must hold with it.
    needs: Sides<Vec<Vec<usize>>>,
}

impl Atoms {
    /// The atoms for at most `levels` evenly spaced levels of each variable, both ends included,
    /// and for the `thresholds` and those of the rules. Linear in those and the rules.
    pub fn new(
        domain: &Domain,
        levels: u32,
        thresholds: impl IntoIterator<Item = Literal>,
    ) -> Self {
        let (literals, needs) = match domain.poset() {
            Some(poset) => of_elements(poset),
            None => of_levels(domain, levels, thresholds.into_iter().collect()),
        };
        let count = literals.len();
        let is_plain = domain.poset().is_none() && count == domain.variables().len();
        let mut atoms = Self {
            domain: domain.clone(),
            is_plain: is_plain && (0..count).all(|i| literals[i] == Literal::on(i)),
            literals,
            all: Bits::full(count),
            links: Vec::new(),
            needs: Sides::from_fn(|_| vec![Vec::new(); count]),
        };
        for pair in needs {
            if let [Some(upper), Some(lower)] = pair.map(|literal| atoms.find(literal))
                && upper != lower
            {
                atoms.links.push(Sides([lower, upper]));
                atoms.needs[true][upper].push(lower);
                atoms.needs[false][lower].push(upper);
            }
        }
        atoms
    }

    /// The domain.
    pub fn domain(&self) -> &Domain {
        &self.domain
    }

    /// The number of atoms.
    #[inline]
    pub fn len(&self) -> usize {
        self.literals.len()
    }

    /// Whether the domain has one point only.
    pub fn is_empty(&self) -> bool {
        self.literals.is_empty()
    }

    /// Whether no atom needs another.
    #[inline]
    pub fn is_cube(&self) -> bool {
        self.links.is_empty()
    }

    /// Whether the atoms say more briefly what a list of the points would. They do for variables,
    /// and for posets that are like grids, but not for a history of commits.
    pub fn is_compact(&self) -> bool {
        self.domain.poset().is_none_or(|poset| ELEMENTS_PER_ATOM * self.len() <= poset.len())
    }

    /// What an atom says. O(1).
    #[inline]
    pub fn literal(&self, atom: usize) -> Literal {
        self.literals[atom]
    }

    /// The atom for a literal or its negation, if there is one. It takes a binary search.
    pub fn find(&self, Literal { variable, level, .. }: Literal) -> Option<usize> {
        let leader = self.domain.0.rules.tie(variable).filter(|tie| tie.level == level);
        let (variable, level) =
            leader.map_or((variable, level), |t| (t.required, t.required_level));
        self.literals.binary_search(&Literal::at_least(variable, level)).ok()
    }

    /// The atoms that hold at `point`. A level between two atoms is rounded down.
    pub fn set(&self, point: &Point) -> Bits {
        if self.is_plain && !self.is_empty() {
            return Bits::from_words(point.words());
        }
        Bits::of(self.len(), (0..self.len()).filter(|&atom| self.literals[atom].holds(point)))
    }

    /// The least point at which the atoms of `set` hold; it may break an "excludes" rule. In an
    /// explicit poset it is a lowest element above as many of them as possible, taken in order.
    pub fn point(&self, set: &Bits) -> Point {
        let literals = set.iter().map(|atom| self.literals[atom]);
        if let Some(poset) = self.domain.poset() {
            let element = poset.lowest_above(literals.map(|literal| literal.variable));
            return poset.cone_point(element, false);
        }
        if self.is_plain {
            return self
                .domain
                .close(Point::from_words(self.len(), set.words().iter().copied()), true);
        }
        self.domain.least_with(literals)
    }

    /// The true set of the [`point`](Self::point) for `set`, which is closed under the rules. Only
    /// in an explicit poset can that differ from `set`.
    pub fn nearest(&self, set: Bits) -> Bits {
        if self.domain.poset().is_some() { self.set(&self.point(&set)) } else { set }
    }

    /// The set without atoms.
    #[inline]
    pub fn none(&self) -> Bits {
        Bits::empty(self.len())
    }

    /// The same point as a set of the opposite side.
    #[inline]
    pub fn flip(&self, set: &Bits) -> Bits {
        self.all.minus(set)
    }

    /// Converts between a point's true set and its set on `side`, either way.
    #[inline]
    pub fn turn(&self, side: Side, set: &Bits) -> Bits {
        if side { set.clone() } else { self.flip(set) }
    }

    /// The atoms that a set of `side` must hold along with `atom`. They may need further ones.
    #[inline]
    pub fn needs(&self, side: Side, atom: usize) -> &[usize] {
        &self.needs[side][atom]
    }

    /// The atoms of `set` that no other atom of it needs: each can be removed alone.
    #[inline]
    pub fn tips(&self, side: Side, set: &Bits) -> Bits {
        let mut tips = set.clone();
        for link in self.links.iter().filter(|link| set.has(link[side])) {
            tips.remove(link[!side]);
        }
        tips
    }

    /// Whether `set` holds all that its atoms need.
    pub fn is_closed(&self, side: Side, set: &Bits) -> bool {
        self.links.iter().all(|link| !set.has(link[side]) || set.has(link[!side]))
    }

    /// Adds `atom` and all that it needs to the closed `set`.
    pub fn raise(&self, side: Side, set: &mut Bits, atom: usize) {
        let (mut next, mut waiting) = (Some(atom), Vec::new());
        while let Some(atom) = next {
            set.insert(atom);
            waiting.extend(self.needs[side][atom].iter().filter(|&&needed| !set.has(needed)));
            next = waiting.pop();
        }
    }

    /// A minimal closed subset of the closed `set` that still `suffices`. It drops an atom together
    /// with all that need it, so a chain of n rules takes about log₂ n tries.
    pub fn shorten(&self, side: Side, mut set: Bits, suffices: impl Fn(&Bits) -> bool) -> Bits {
        let mut kept = self.none();
        while let Some(atom) = { set.beyond(&kept).nth((set.len() - kept.len()) / 2) } {
            let mut outside = self.flip(&set);
            self.raise(!side, &mut outside, atom);
            match self.flip(&outside) {
                shorter if suffices(&shorter) => set = shorter,
                _ => self.raise(side, &mut kept, atom),
            }
        }
        set
    }

    /// The least closed set that holds all of `set`.
    pub fn closure(&self, side: Side, set: &Bits) -> Bits {
        let mut closed = set.clone();
        if !self.is_cube() {
            set.iter().for_each(|atom| self.raise(side, &mut closed, atom));
        }
        closed
    }
}

/// The literals of the atoms, and pairs of one and another that it needs.
type Parts = (Vec<Literal>, Vec<[Literal; 2]>);

fn of_levels(domain: &Domain, levels: u32, mut literals: Vec<Literal>) -> Parts {
    let at_least = Literal::at_least;
    for (i, variable) in domain.variables().iter().enumerate() {
        let last = u64::from(variable.level_count() - 1);
        let steps = last.min(u64::from(levels.max(2) - 1));
        literals.extend((1..=steps).map(|step| at_least(i, (step * last / steps) as u32)));
    }
    let rules = domain.rules().iter();
    let rules =
        rules.map(|r| [at_least(r.variable, r.level), at_least(r.required, r.required_level)]);
    literals.extend(rules.clone().flatten().chain(domain.exclusions().iter().flatten().copied()));
    literals.iter_mut().for_each(|literal| literal.positive = true);
    literals.retain(|&literal| domain.has_literal(literal));
    literals.sort_unstable();
    literals.dedup();
    let steps = literals.array_windows().filter(|[lower, upper]| lower.variable == upper.variable);
    let needs = steps.map(|&[lower, upper]| [upper, lower]).chain(rules).collect();
    literals.retain(|l| domain.0.rules.tie(l.variable).is_none_or(|tie| tie.level != l.level));
    (literals, needs)
}

fn of_elements(poset: &Poset) -> Parts {
    let is_atom = |element: usize| {
        let mut bounds = poset.everything();
        poset
            .covers(element, false)
            .iter()
            .for_each(|&cover| bounds.keep(&poset.cone(cover, true)));
        bounds.words() != poset.cone(element, true)
    };
    let atoms = Bits::of(poset.len(), (0..poset.len()).filter(|&element| is_atom(element)));
    let mut needs = Vec::new();
    for atom in atoms.iter() {
        let (mut waiting, mut seen) = (poset.covers(atom, false), FxHashSet::default());
        while let Some(lower) = waiting.pop() {
            match (seen.insert(lower), atoms.has(lower)) {
                (true, true) => needs.push([atom, lower].map(Literal::on)),
                (true, false) => waiting.extend(poset.covers(lower, false)),
                (false, _) => {}
            }
        }
    }
    (atoms.iter().map(Literal::on).collect(), needs)
}
