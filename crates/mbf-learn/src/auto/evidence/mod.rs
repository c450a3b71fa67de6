//! All that the learner has gathered about the function.

mod analogy;
mod borders;
mod dominance;
mod guess;
mod surprises;
mod threshold;

use mbf_poset::{Atoms, Bits, Side, Sides};

use self::analogy::Analogies;
pub(super) use self::borders::{Borders, Family};
pub(super) use self::guess::CoreGuess;
use self::surprises::Surprises;
pub(super) use self::threshold::Margin;
use self::threshold::Threshold;
use super::settings::Part;

#[derive(Debug)]
pub(super) struct Evidence {
    pub(super) borders: Borders,
    pub(super) analogies: Sides<Analogies>,
    pub(super) threshold: Option<Threshold>,
    /// For each side, the set that is being shrunk.
    pub(super) guesses: Sides<Option<CoreGuess>>,
    /// For each side, the recent share of its minimal unclassified sets that proved to be on it.
    pub(super) hit_rates: Sides<f32>,
    /// For each side, how far its failed group tests have outrun its successful ones.
    pub(super) setbacks: Sides<usize>,
    pub(super) surprises: Surprises,
    draws_analogies: bool,
}

impl Evidence {
    pub(super) fn new(atoms: Atoms, without: Option<Part>) -> Self {
        Self {
            threshold: Threshold::new(atoms.len()).filter(|_| without != Some(Part::Threshold)),
            borders: Borders::new(atoms, without),
            analogies: Default::default(),
            guesses: Sides::default(),
            hit_rates: Sides([0.5; 2]),
            setbacks: Sides::default(),
            surprises: Surprises::default(),
            draws_analogies: without != Some(Part::Analogies),
        }
    }

    /// Records that the unclassified `set` is on `side`. It has so many `free` tips on each side.
    pub(super) fn insert(&mut self, side: Side, set: Bits, free: Sides<usize>, settled: bool) {
        for minimal in [false, true].into_iter().filter(|&minimal| free[minimal] == 0) {
            let rate = &mut self.hit_rates[minimal];
            *rate += 0.12 * (if minimal == side { 0.98 } else { 0.02 } - *rate);
        }
        if let Some(threshold) = &mut self.threshold {
            threshold.observe(side, &self.borders.atoms.turn(side, &set));
        }
        self.threshold.take_if(|threshold| threshold.is_hopeless());
        self.analogies[!side].refute(&self.borders, !side, &self.borders.atoms.flip(&set));
        if self.guesses[side].take_if(|guess| set.is_subset(&guess.set)).is_some() {
            self.setbacks[side] = self.setbacks[side].saturating_sub(2);
        }
        // A failed test that left out a single atom is no setback: it proves that atom critical.
        let failed = |guess: &CoreGuess| {
            self.borders.atoms.flip(&set).is_subset(&guess.set)
                && guess.doubtful.count_common(&set) > 1
        };
        self.setbacks[!side] += usize::from(self.guesses[!side].as_ref().is_some_and(failed));
        self.guesses[!side].take_if(|guess| !guess.set.meets(&set));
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
