//! The answers so far, as an antichain of sets on each side.

use std::sync::Arc;

use mbf_poset::{Antichain, Atoms, Bits, Overlap, Side, Sides};

use super::dominance::Dominance;
use crate::auto::sets::adjacent_pairs;
use crate::auto::settings::Part;

/// An answered set.
#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) set: Bits,
    /// The tips whose removal is known to change the answer.
    pub(crate) critical: Bits,
    /// How many tips are not critical. With none, the member is a confirmed border point.
    pub(crate) free: usize,
    /// Whether it is believed to be a border point.
    pub(crate) settled: bool,
    /// False once a subset has been answered.
    pub(crate) live: bool,
}

/// The answered sets of one side, with statistics of the settled ones.
#[derive(Debug)]
pub(crate) struct Family {
    pub(crate) members: Vec<Member>,
    pub(crate) index: Antichain,
    /// The live members that are not settled, oldest first.
    pub(crate) unsettled: Vec<usize>,
    /// For each atom, how many settled members have it as a tip.
    pub(crate) uses: Vec<f32>,
    /// The live members that are settled and have a free tip.
    pub(crate) unconfirmed: Vec<usize>,
    /// The atoms that no answer has shown to be too little for this side by themselves.
    pub(crate) alone: Bits,
    /// How many members were settled and then proved not to be border points.
    pub(crate) retractions: usize,
    /// The count, sum and sum of squares of the settled members' numbers of tips.
    moments: [f64; 3],
    /// Their pairs of consecutive tips, and how many chance alone would give.
    adjacency: [f32; 2],
}

impl Family {
    pub(crate) fn member(&self, overlap: &Overlap) -> &Member {
        &self.members[overlap.id as usize]
    }

    pub(crate) fn settled(&self) -> f32 {
        self.moments[0] as f32
    }

    /// How many members have no free tip.
    pub(crate) fn confirmed(&self) -> usize {
        self.moments[0] as usize - self.unconfirmed.len()
    }

    /// The mean and standard deviation of a border point's number of tips, smoothed by a prior.
    pub(crate) fn typical_size(&self) -> (f32, f32) {
        let [count, sum, squares] = self.moments;
        let mean = (sum + 0.3) / (count + 0.1);
        let scatter = (squares - 2.0 * mean * sum + mean * mean * count).max(0.0);
        (mean as f32, ((scatter + 1.0 + 0.1 * mean * mean) / (count + 1.0)).sqrt() as f32)
    }

    /// How much more often than by chance the tips of a border point are consecutive, up to 1.
    pub(crate) fn clustering(&self) -> f32 {
        let [seen, expected] = self.adjacency;
        (seen - expected) / ((self.moments[1] - self.moments[0]) as f32 - expected + 2.0).max(1.0)
    }

    fn tally(&mut self, tips: &Bits, weight: f32) {
        tips.iter().for_each(|atom| self.uses[atom] += weight);
        let size = tips.len() as f64;
        self.adjacency[0] += weight * adjacent_pairs(tips) as f32;
        self.adjacency[1] += weight * (size * (size - 1.0)) as f32 / self.uses.len().max(1) as f32;
        for (moment, power) in self.moments.iter_mut().zip([1.0, size, size * size]) {
            *moment += f64::from(weight) * power;
        }
    }
}

#[derive(Debug)]
pub(crate) struct Borders {
    pub(crate) atoms: Arc<Atoms>,
    pub(crate) sides: Sides<Family>,
    /// The atoms that are known to matter somewhere.
    pub(crate) relevant: Bits,
    pub(crate) dominance: Dominance,
    /// Members settled since this list was last drained.
    pub(crate) newly_settled: Vec<(Side, usize)>,
}

impl Borders {
    pub(crate) fn new(atoms: Atoms, without: Option<Part>) -> Self {
        let tracked = if without == Some(Part::Dominance) { 0 } else { atoms.len() };
        let sides = Sides::from_fn(|_| Family {
            members: Vec::new(),
            index: Antichain::default(),
            unsettled: Vec::new(),
            uses: vec![0.0; atoms.len()],
            alone: atoms.flip(&atoms.none()),
            retractions: 0,
            unconfirmed: Vec::new(),
            adjacency: [0.0; 2],
            moments: [0.0; 3],
        });
        Self {
            relevant: atoms.none(),
            dominance: Dominance::new(tracked),
            atoms: Arc::new(atoms),
            sides,
            newly_settled: Vec::new(),
        }
    }

    /// Whether the answers put `set` on `side`.
    pub(crate) fn implies(&self, side: Side, set: &Bits) -> bool {
        self.sides[side].index.avoids(&self.atoms.flip(set))
    }

    /// Whether the answers put `set` on the side opposite to `side`.
    pub(crate) fn refutes(&self, side: Side, set: &Bits) -> bool {
        self.sides[!side].index.avoids(set)
    }

    /// The atoms whose removal from `set` is known to take it off `side`.
    pub(crate) fn critical(&self, side: Side, set: &Bits) -> Bits {
        let opposite = &self.sides[!side].index;
        opposite.confirmed(set, &opposite.within(set, 1))
    }

    /// Records that the unclassified `set` is on `side`, and returns its id.
    pub(crate) fn insert(&mut self, side: Side, set: Bits) -> usize {
        self.retire_supersets(side, &set);
        self.sides[!side].alone.keep(&set);
        let mut critical = self.atoms.none();
        // For each critical atom, what all its witnesses hold.
        let mut witnessed: Vec<(usize, Bits)> = Vec::new();
        for overlap in self.sides[!side].index.within(&set, 1) {
            let witness = &mut self.sides[!side].members[overlap.id as usize];
            let Some(atom) = witness.set.common(&set).next() else { continue };
            critical.insert(atom);
            match witnessed.iter_mut().find(|(other, _)| *other == atom) {
                Some((_, held)) => held.keep(&witness.set),
                None => witnessed.push((atom, witness.set.clone())),
            }
            if !witness.critical.has(atom) {
                witness.critical.insert(atom);
                witness.free -= 1;
                if witness.free == 0 {
                    self.confirm(!side, overlap.id as usize);
                }
            }
        }
        let outside = self.atoms.flip(&set);
        witnessed
            .iter()
            .for_each(|(atom, held)| self.dominance.refute(*atom, &outside.minus(held)));
        self.relevant.add_all(&critical);
        let free = self.atoms.tips(side, &set).len() - critical.len();
        let family = &mut self.sides[side];
        let id = family.members.len();
        family.index.push(&set);
        family.members.push(Member { set, critical, free, settled: false, live: true });
        family.unsettled.push(id);
        if free == 0 {
            self.confirm(side, id);
        }
        id
    }

    /// Takes a member for a border point from now on.
    pub(crate) fn settle(&mut self, side: Side, id: usize) {
        let family = &mut self.sides[side];
        if !std::mem::replace(&mut family.members[id].settled, true) {
            family.unsettled.retain(|&other| other != id);
            let tips = self.atoms.tips(side, &family.members[id].set);
            family.tally(&tips, 1.0);
            family.unconfirmed.push(id);
            self.newly_settled.push((side, id));
        }
    }

    fn confirm(&mut self, side: Side, id: usize) {
        self.settle(side, id);
        self.sides[side].unconfirmed.retain(|&other| other != id);
    }

    fn retire_supersets(&mut self, side: Side, set: &Bits) {
        let family = &mut self.sides[side];
        for id in [&family.unsettled[..], &family.unconfirmed].concat() {
            let member = &mut family.members[id];
            if set.is_subset(&member.set) {
                member.live = false;
                family.index.remove(id);
                if std::mem::take(&mut member.settled) {
                    let tips = self.atoms.tips(side, &member.set);
                    family.tally(&tips, -1.0);
                    family.retractions += 1;
                }
            }
        }
        family.unsettled.retain(|&id| family.members[id].live);
        family.unconfirmed.retain(|&id| family.members[id].live);
    }
}
