//! The domain as a poset of atoms.
//!
//! An atom is a statement `variable >= level`. A point is told by the atoms that hold there (its
//! set on the true side) or by those that do not (its set on the false side). On either side a
//! superset of an answered set has the same answer, so all the other parts are written once.

use super::set::Set;

/// An index into per-side arrays: [`FALSE`] or [`TRUE`]. The opposite side is `1 - side`.
pub(crate) type Side = usize;
pub(crate) const FALSE: Side = 0;
pub(crate) const TRUE: Side = 1;

#[derive(Debug)]
pub(crate) struct Atoms {
    len: usize,
    all: Set,
    /// Pairs of an atom and one that it directly needs on the true side.
    links: Vec<[usize; 2]>,
    /// For each side and atom, the atoms that a set must hold with it.
    needs: [Vec<Vec<usize>>; 2],
}

impl Atoms {
    pub(crate) fn new(len: usize, links: Vec<[usize; 2]>) -> Self {
        let mut all = Set::empty(len);
        (0..len).for_each(|atom| all.insert(atom));
        let mut needs = [vec![Vec::new(); len], vec![Vec::new(); len]];
        for &[upper, lower] in &links {
            needs[TRUE][upper].push(lower);
            needs[FALSE][lower].push(upper);
        }
        Self { len, all, links, needs }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn none(&self) -> Set {
        Set::empty(self.len)
    }

    /// Whether every set is a point.
    pub(crate) fn is_cube(&self) -> bool {
        self.links.is_empty()
    }

    /// The same point as a set of the opposite side.
    pub(crate) fn flip(&self, set: &Set) -> Set {
        self.all.minus(set)
    }

    /// Converts between a point's true set and its set on `side`, either way.
    pub(crate) fn turn(&self, side: Side, set: &Set) -> Set {
        if side == TRUE { set.clone() } else { self.flip(set) }
    }

    pub(crate) fn needs(&self, side: Side, atom: usize) -> &[usize] {
        &self.needs[side][atom]
    }

    /// The atoms of `set` that no other atom of it needs: each can be removed alone.
    pub(crate) fn tips(&self, side: Side, set: &Set) -> Set {
        let mut tips = set.clone();
        for link in self.links.iter().filter(|link| set.has(link[1 - side])) {
            tips.remove(link[side]);
        }
        tips
    }

    pub(crate) fn is_point(&self, side: Side, set: &Set) -> bool {
        self.links.iter().all(|link| !set.has(link[1 - side]) || set.has(link[side]))
    }

    /// Adds `atom` and all that it needs to the point `set`.
    pub(crate) fn raise(&self, side: Side, set: &mut Set, atom: usize) {
        let (mut next, mut waiting) = (Some(atom), Vec::new());
        while let Some(atom) = next {
            set.insert(atom);
            waiting.extend(self.needs[side][atom].iter().filter(|&&needed| !set.has(needed)));
            next = waiting.pop();
        }
    }

    /// The least point that holds all of `set`.
    pub(crate) fn closure(&self, side: Side, set: &Set) -> Set {
        let mut closed = set.clone();
        if !self.is_cube() {
            set.iter().for_each(|atom| self.raise(side, &mut closed, atom));
        }
        closed
    }
}
