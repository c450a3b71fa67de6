//! All that the learner has gathered about the function.

mod analogy;
mod borders;
mod company;
mod dominance;
mod guess;
mod index;
mod threshold;

use self::analogy::Analogies;
pub(super) use self::borders::{Borders, Family};
pub(super) use self::guess::CoreGuess;
pub(super) use self::index::{Index, Overlap};
use self::threshold::Threshold;
use super::atoms::{Atoms, Side};
use super::set::Set;
use super::settings::{Part, Settings};

#[derive(Debug)]
pub(super) struct Evidence {
    pub(super) borders: Borders,
    pub(super) analogies: [Analogies; 2],
    pub(super) threshold: Option<Threshold>,
    /// For each side, the set that is being shrunk.
    pub(super) guesses: [Option<CoreGuess>; 2],
    /// For each side, the recent share of its minimal unclassified sets that proved to be on it.
    pub(super) hit_rates: [f32; 2],
    /// For each side, how far its failed group tests have outrun its successful ones.
    pub(super) setbacks: [usize; 2],
    draws_analogies: bool,
}

impl Evidence {
    pub(super) fn new(atoms: Atoms, settings: &Settings) -> Self {
        Self {
            threshold: Threshold::new(atoms.len()).filter(|_| settings.has(Part::Threshold)),
            borders: Borders::new(atoms, settings),
            analogies: Default::default(),
            guesses: [None, None],
            hit_rates: [0.5; 2],
            setbacks: [0; 2],
            draws_analogies: settings.has(Part::Analogies),
        }
    }

    /// Records that the unclassified `set` is on `side`. It has so many `free` tips on each side.
    pub(super) fn insert(&mut self, side: Side, set: Set, free: [usize; 2], settled: bool) {
        for (rate, minimal) in
            self.hit_rates.iter_mut().zip(0..).filter(|&(_, minimal)| free[minimal] == 0)
        {
            *rate += 0.12 * (if minimal == side { 0.98 } else { 0.02 } - *rate);
        }
        if let Some(threshold) = &mut self.threshold {
            threshold.observe(side, &self.borders.atoms.turn(side, &set));
        }
        self.threshold.take_if(|threshold| threshold.is_hopeless());
        self.analogies[1 - side].refute(&self.borders, 1 - side, &self.borders.atoms.flip(&set));
        if self.guesses[side].take_if(|guess| set.is_subset(&guess.set)).is_some() {
            self.setbacks[side] = self.setbacks[side].saturating_sub(2);
        }
        // A failed test that left out a single atom is no setback: it proves that atom critical.
        let failed = |guess: &CoreGuess| {
            guess.trust == 1.0
                && self.borders.atoms.flip(&set).is_subset(&guess.set)
                && guess.doubtful.count_common(&set) > 1
        };
        self.setbacks[1 - side] += usize::from(self.guesses[1 - side].as_ref().is_some_and(failed));
        self.guesses[1 - side].take_if(|guess| !guess.set.meets(&set));
        let id = self.borders.insert(side, set);
        if settled {
            self.borders.settle(side, id);
        }
        self.draw_analogies();
    }

    /// Takes a member for a border point from now on.
    pub(super) fn settle(&mut self, side: Side, id: usize) {
        self.borders.settle(side, id);
        self.draw_analogies();
    }

    fn draw_analogies(&mut self) {
        while let Some((side, id)) = self.borders.newly_settled.pop() {
            if self.draws_analogies {
                self.analogies[side].learn(&self.borders, side, id);
            }
        }
    }
}
