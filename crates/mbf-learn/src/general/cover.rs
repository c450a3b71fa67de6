//! Whether terms cover another term, by backtracking, and the simplification that rests on it.

use mbf_poset::Point;

use super::atoms::{Atoms, Bit, Term};

/// Values for some atoms, closed under the domain's rules.
#[derive(Clone)]
struct Partial {
    fixed: Point,
    values: Point,
}

impl Partial {
    fn get(&self, atom: usize) -> Option<bool> {
        self.fixed[atom].then(|| self.values[atom])
    }

    /// Fixes an open atom. Since all consequences are drawn at once, this meets no contradiction.
    fn assume(&mut self, atoms: &Atoms, Bit { atom, value }: Bit) {
        let (mut next, mut waiting) = (Some(atom), Vec::new());
        while let Some(atom) = next {
            if !self.fixed[atom] {
                self.fixed.set_level(atom, 1);
                self.values.set_level(atom, value.into());
                waiting.extend(atoms.consequences(Bit { atom, value }));
            }
            next = waiting.pop();
        }
    }

    fn excludes(&self, term: &[Bit]) -> bool {
        term.iter().any(|bit| self.get(bit.atom) == Some(!bit.value))
    }

    fn open<'a>(&'a self, term: &'a [Bit]) -> impl Iterator<Item = Bit> + 'a {
        term.iter().copied().filter(|bit| !self.fixed[bit.atom])
    }

    /// Drops the terms that are false by now, and makes false those with one open atom. Says
    /// whether all of them can still be false.
    fn propagate(&mut self, atoms: &Atoms, terms: &mut Vec<&Term>) -> bool {
        let (mut possible, mut changed) = (true, true);
        while possible && std::mem::take(&mut changed) {
            terms.retain(|term| {
                if !possible || self.excludes(term) {
                    return false;
                }
                let open = (self.open(term).next(), self.open(term).count());
                match open {
                    (None, _) => possible = false,
                    (Some(bit), 1) => {
                        self.assume(atoms, !bit);
                        changed = true;
                    }
                    _ => return true,
                }
                false
            });
        }
        possible
    }
}

/// A valid setting of the atoms that satisfies `within` and none of `terms`. The problem is
/// NP-complete, but the search is exponential only in the atoms that occur with both signs.
pub(super) fn uncovered<'a>(
    atoms: &Atoms,
    within: &[Bit],
    terms: impl IntoIterator<Item = &'a Term>,
) -> Option<Point> {
    let mut start = Partial { fixed: Point::zero(atoms.len()), values: Point::zero(atoms.len()) };
    within.iter().for_each(|&bit| start.assume(atoms, bit));
    if start.excludes(within) {
        return None;
    }
    let terms: Vec<_> = terms.into_iter().filter(|term| !start.excludes(term)).collect();
    let mut branches = vec![(start, terms)];
    while let Some((mut partial, mut terms)) = branches.pop() {
        if !partial.propagate(atoms, &mut terms) {
            continue;
        }
        // Turning off every open atom breaks no rule, so only terms that would then hold matter.
        let threats = terms.iter().filter(|term| partial.open(term).all(|bit| !bit.value));
        let shortest = threats.min_by_key(|term| partial.open(term).count());
        let Some(bit) = shortest.and_then(|term| partial.open(term).next()) else {
            return Some(partial.values);
        };
        let mut against = partial.clone();
        against.assume(atoms, !bit);
        // A choice that brings no term nearer to holding is never regretted.
        let harmless = terms.iter().all(|term| {
            against.excludes(term) || against.open(term).count() == partial.open(term).count()
        });
        if !harmless {
            partial.assume(atoms, bit);
            branches.push((partial, terms.clone()));
        }
        branches.push((against, terms));
    }
    None
}

/// The same function on the domain, with no literal and no term to spare, shortest terms first.
pub(super) fn simplify(atoms: &Atoms, mut terms: Vec<Term>) -> Vec<Term> {
    terms.retain(|term| uncovered(atoms, term, []).is_some());
    for i in 0..terms.len() {
        for slot in (0..terms[i].len()).rev() {
            let mut wider = terms[i].clone();
            wider.remove(slot);
            if uncovered(atoms, &wider, &terms).is_none() {
                terms[i] = wider;
            }
        }
    }
    terms.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    terms.dedup();
    for i in (0..terms.len()).rev() {
        if uncovered(atoms, &terms[i], terms[..i].iter().chain(&terms[i + 1..])).is_none() {
            terms.remove(i);
        }
    }
    terms
}
