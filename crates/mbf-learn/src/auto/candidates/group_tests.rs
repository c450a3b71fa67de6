//! Group testing: finds the border point inside an answered set by leaving out atoms in bulk.

use std::cmp::Reverse;

use mbf_poset::{Atoms, Bits, Side};

use crate::auto::evidence::{CoreGuess, Family};

/// The expected number of the core's tips that the first test of a chain leaves out.
const FIRST_RISK: f32 = 0.17;
/// Beyond this risk a test succeeds only if the set holds many cores, so tests are spaced wider.
const HIGH_RISK: f32 = 2.0;

/// From so many needed atoms on, the spare atoms for each of them say how dense the core is.
const DENSE_CORE: usize = 3;

/// A few unsettled members: those with no test in flight and the least work left come first.
pub(crate) fn easiest(family: &Family, shunned: &[Bits]) -> Vec<usize> {
    let size = family.typical_size().0;
    let mut ids = family.unsettled.clone();
    ids.sort_by_cached_key(|&id| {
        let member = &family.members[id];
        let lacking = (size - member.critical.len() as f32).max(0.0) + 0.5;
        let under_test = shunned.iter().filter(|set| set.is_subset(&member.set)).count();
        (under_test, (lacking * (member.free as f32).ln_1p()).to_bits())
    });
    ids.truncate(8);
    ids
}

/// Ever smaller subsets that may still hold the core, down to a minimal unclassified one.
pub(crate) fn chain(atoms: &Atoms, side: Side, guess: &CoreGuess, shunned: &[Bits]) -> Vec<Bits> {
    let order = removal_order(atoms, side, guess, shunned);
    // A constraint is in danger only when the last of its atoms is due to go.
    let mut ranks = vec![0; atoms.len()];
    order.iter().enumerate().for_each(|(rank, &atom)| ranks[atom] = rank);
    let last_rank = |constraint: &Bits| constraint.iter().map(|atom| ranks[atom]).max();
    let mut due: Vec<_> = guess.constraints.iter().map(|set| (last_rank(set), set)).collect();
    due.sort_unstable_by_key(|&(rank, _)| Reverse(rank));

    let (mut set, mut kept) = (guess.set.clone(), atoms.none());
    let (mut tests, mut risk, mut next_risk) = (Vec::new(), 0.0, FIRST_RISK);
    for (rank, &atom) in order.iter().enumerate() {
        let mut is_needed = atoms.needs(!side, atom).iter().any(|&above| set.has(above));
        while let Some((_, constraint)) = due.pop_if(|&mut (last, _)| last <= Some(rank)) {
            is_needed |= !constraint.meets(&kept);
        }
        if is_needed {
            kept.insert(atom);
            continue;
        }
        set.remove(atom);
        risk += guess.chances[atom];
        if risk >= next_risk {
            tests.push(set.clone());
            next_risk = risk * if risk < HIGH_RISK { 1.33 } else { 1.7 };
        }
    }
    tests.push(set);
    tests
}

/// A test that needs no good guess: it leaves out half of the tightest constraint, so that either
/// answer halves that constraint. It leaves out less once the core has proved to be dense.
pub(crate) fn bisection(atoms: &Atoms, side: Side, guess: &CoreGuess) -> Bits {
    let group = guess.constraints.first().unwrap_or(&guess.doubtful);
    let order = removal_order(atoms, side, guess, &[]).into_iter().filter(|&atom| group.has(atom));
    let mut outside = atoms.flip(&guess.set);
    let needed = atoms.tips(side, &guess.set).minus(&guess.doubtful).len();
    let most = if needed < DENSE_CORE { usize::MAX } else { outside.len() / needed };
    order
        .take((group.len() / 2).min(most).max(1))
        .for_each(|atom| atoms.raise(!side, &mut outside, atom));
    atoms.flip(&outside)
}

/// The doubtful atoms, the least likely first, each after the atoms that need it.
fn removal_order(atoms: &Atoms, side: Side, guess: &CoreGuess, shunned: &[Bits]) -> Vec<usize> {
    let losses = losses(atoms, side, guess);
    let tests: Vec<&Bits> = shunned.iter().filter(|test| test.is_subset(&guess.set)).collect();
    let cost = |atom| {
        // What a test in flight leaves out goes last, so that the answers tell different things.
        let delay = tests.iter().filter(|test| !test.has(atom)).count() as f32;
        delay + losses[atom]
    };
    let mut order: Vec<_> =
        guess.doubtful.iter().map(|atom| (cost(atom).to_bits(), Reverse(atom))).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, Reverse(atom))| atom).collect()
}

/// For each doubtful atom, its chance plus the losses of the atoms that would go with it.
fn losses(atoms: &Atoms, side: Side, guess: &CoreGuess) -> Vec<f32> {
    let (mut losses, mut done) = (guess.chances.clone(), atoms.flip(&guess.doubtful));
    let mut waiting = Vec::from_iter(guess.doubtful.iter().filter(|_| !atoms.is_cube()));
    while let Some(&atom) = waiting.last() {
        let above = atoms.needs(!side, atom).iter().filter(|&&above| guess.set.has(above));
        let known = waiting.len();
        waiting.extend(above.clone().filter(|&&above| !done.has(above)));
        if waiting.len() == known && waiting.pop().is_some_and(|atom| !done.has(atom)) {
            losses[atom] += above.map(|&above| losses[above]).sum::<f32>();
            done.insert(atom);
        }
    }
    losses
}
