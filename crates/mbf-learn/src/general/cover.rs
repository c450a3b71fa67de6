//! Whether terms cover another term, by backtracking, and the simplification that rests on it.

use mbf_poset::{Point, ones};
use rustc_hash::FxHashMap;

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

/// For each atom and value, a bit for each term that has it. It spares most pairs of terms a look.
struct Index {
    columns: FxHashMap<Bit, Vec<u64>>,
    terms: usize,
}

impl Index {
    fn new(terms: &[Term]) -> Self {
        let mut columns = FxHashMap::default();
        for (i, term) in terms.iter().enumerate() {
            for &bit in term {
                let column =
                    columns.entry(bit).or_insert_with(|| vec![0; terms.len().div_ceil(64)]);
                column[i / 64] |= 1 << (i % 64);
            }
        }
        Self { columns, terms: terms.len() }
    }

    /// The terms that contradict `term` in one atom at most.
    fn near(&self, term: &[Bit]) -> Vec<usize> {
        let mut clashes = vec![(0, 0); self.terms.div_ceil(64)];
        for column in term.iter().filter_map(|&bit| self.columns.get(&!bit)) {
            for ((once, twice), word) in clashes.iter_mut().zip(column) {
                *twice |= *once & word;
                *once |= word;
            }
        }
        ones(clashes.iter().map(|(_, twice)| !twice)).take_while(|&i| i < self.terms).collect()
    }
}

/// `term` without the literals that it does not need to stay within `terms`.
fn widen(atoms: &Atoms, term: &Term, terms: &[Term], index: &Index) -> Term {
    let (mut term, mut near) = (term.clone(), index.near(term));
    for slot in (0..term.len()).rev() {
        let wider = [&term[..slot], &term[slot + 1..]].concat();
        if uncovered(atoms, &wider, near.iter().map(|&i| &terms[i])).is_none() {
            near = index.near(&wider);
            term = wider;
        }
    }
    term
}

/// The same function on the domain, with no literal and no term to spare, shortest terms first.
pub(super) fn simplify(atoms: &Atoms, terms: &[Term]) -> Vec<Term> {
    let index = Index::new(terms);
    let possible = terms.iter().filter(|term| uncovered(atoms, term, []).is_some());
    let mut primes: Vec<_> = possible.map(|term| widen(atoms, term, terms, &index)).collect();
    primes.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    primes.dedup();
    let (index, mut needed) = (Index::new(&primes), vec![true; primes.len()]);
    for (i, prime) in primes.iter().enumerate().rev() {
        let others = index.near(prime).into_iter().filter(|&j| j != i && needed[j]);
        needed[i] = uncovered(atoms, prime, others.map(|j| &primes[j])).is_some();
    }
    primes.into_iter().zip(needed).filter_map(|(prime, needed)| needed.then_some(prime)).collect()
}
