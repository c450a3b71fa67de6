//! Describes each atom of a set to the network that guesses the set's core.

use mbf_poset::{Bits, Side};

use super::inputs::Inputs;
use super::peers::Peers;
use crate::auto::evidence::{Borders, Evidence};
use crate::auto::scales::{count, log, odds};
use crate::auto::sets::adjacent_pairs;

/// How many of the tightest constraints on a core are weighed.
const CONSTRAINTS: usize = 48;

/// What the constraints on a core say about one atom.
#[derive(Clone, Copy, Default)]
struct Pressure {
    /// Three prior chances (even, by peers and by relevance), each scaled up until every
    /// constraint expects an atom of the core.
    chances: [f32; 3],
    /// Its largest and its total share of the constraints that it is in, and their number.
    tightest: f32,
    total: f32,
    number: f32,
}

/// A set, ready to have its doubtful atoms described.
pub(super) struct Interior<'a> {
    evidence: &'a Evidence,
    side: Side,
    set: &'a Bits,
    tips: Bits,
    critical: Bits,
    /// The atoms that the core must hold, in order.
    needed: Vec<usize>,
    pub(super) doubtful: Bits,
    /// What the set shares with each opposite member that the needed atoms miss, smallest first.
    pub(super) constraints: Vec<Bits>,
    peers: Peers,
    pressures: Vec<Pressure>,
    /// The chance of an atom that no border point has used.
    rarity: f32,
    mean_nearby: f32,
}

impl<'a> Interior<'a> {
    /// It puts the inputs that all its atoms share.
    pub(super) fn new(
        evidence: &'a Evidence,
        side: Side,
        set: &'a Bits,
        inputs: &mut Inputs,
    ) -> Self {
        let (borders, atoms) = (&evidence.borders, &evidence.borders.atoms);
        let (own, opposite) = (&borders.sides[side], &borders.sides[!side]);
        let critical = borders.critical(side, set);
        let needed = atoms.closure(side, &critical);
        let (doubtful, constraints) =
            (set.minus(&needed), constraints(borders, side, &needed, set));
        let peers = Peers::new(borders, side, set, &critical, &doubtful, tightest(&constraints));
        let ((size, spread), found, left) = (own.typical_size(), critical.len(), doubtful.len());
        let even =
            (((size - found as f32).max(0.0) + 0.5 * spread) / (left as f32 + spread)).min(0.7);
        let runs = |set: &Bits| odds((adjacent_pairs(set) as f32 + 0.3) / (set.len() as f32 + 1.5));
        let share = |set: &Bits| odds(set.len() as f32 / (atoms.len() as f32 + 1.0));
        let mut interior = Self {
            evidence,
            side,
            set,
            tips: atoms.tips(side, set),
            critical,
            needed: needed.iter().collect(),
            doubtful,
            constraints,
            peers,
            pressures: Vec::new(),
            rarity: size / (atoms.len() as f32 + size),
            mean_nearby: 0.0,
        };
        interior.pressures = interior.pressures(even);
        interior.mean_nearby =
            interior.doubtful.iter().map(|atom| interior.nearby(atom)).sum::<f32>()
                / left.max(1) as f32;
        inputs.put([
            ("doubtful", count(left)),
            ("critical", count(found)),
            ("atoms", count(atoms.len())),
            ("set_share", share(set)),
            ("even_chance", odds(even)),
            ("critical_share", odds((found as f32 + 0.5) / ((atoms.len() - left) as f32 + 1.5))),
            ("setbacks", count(evidence.setbacks[side])),
            ("settled", log(1.0 + own.settled())),
            ("opposite_settled", log(1.0 + opposite.settled())),
            ("typical_size", log(size)),
            ("size_spread", log(spread)),
            ("constraints", count(interior.constraints.len())),
            (
                "tightest_constraint",
                interior.constraints.first().map_or(0.0, |tightest| count(tightest.len())),
            ),
            ("peer_weight", log(interior.peers.total.near + 0.05)),
            ("peer_distance", count(interior.peers.distance)),
            ("side", f32::from(side)),
            ("is_cube", f32::from(atoms.is_cube())),
            ("needed_adjacency", runs(&needed)),
            ("relevant_adjacency", runs(&borders.relevant)),
            ("relevant_share", share(&borders.relevant)),
            ("mean_peer_share", odds(interior.mean_nearby)),
            (
                "vote_loss",
                evidence.threshold.as_ref().map_or(0.0, |threshold| log(threshold.loss() + 0.02)),
            ),
            ("clustering", 2.0 * own.clustering()),
            ("opposite_clustering", 2.0 * opposite.clustering()),
        ]);
        interior
    }

    pub(super) fn describe(&self, atom: usize, inputs: &mut Inputs) {
        self.by_answers(atom, inputs);
        self.by_peers(atom, inputs);
        self.by_swaps(atom, inputs);
        self.by_position(atom, inputs);
    }

    fn by_answers(&self, atom: usize, inputs: &mut Inputs) {
        let (borders, pressure) = (&self.evidence.borders, &self.pressures[atom]);
        let opposite = &borders.sides[!self.side];
        inputs.put([
            ("chance_if_even", odds(pressure.chances[0])),
            ("chance_by_peers", odds(pressure.chances[1])),
            ("chance_by_relevance", odds(pressure.chances[2])),
            ("tightest_share", 2.0 * pressure.tightest),
            ("total_share", log(pressure.total + 0.02)),
            (
                "constraints_met",
                (pressure.number + 0.1) / (tightest(&self.constraints).len() as f32 + 0.2),
            ),
            ("is_relevant", f32::from(borders.relevant.has(atom))),
            ("may_suffice", f32::from(borders.sides[self.side].alone.has(atom))),
            ("may_be_vital", f32::from(opposite.alone.has(atom))),
            ("opposite_use", log((opposite.uses[atom] + 0.3) / (opposite.settled() + 1.0))),
            (
                "vote_weight",
                self.evidence
                    .threshold
                    .as_ref()
                    .map_or(0.0, |threshold| threshold.relative_weight(atom).min(4.0) - 1.0),
            ),
        ]);
    }

    fn by_peers(&self, atom: usize, inputs: &mut Inputs) {
        let (votes, total) = (&self.peers.votes[atom], &self.peers.total);
        inputs.put([
            ("use", odds(self.overall(atom))),
            ("peer_share", odds(self.nearby(atom))),
            ("peer_advantage", log(self.nearby(atom) / self.mean_nearby)),
            ("closest_peer_share", log((votes.closest + 0.1) / (total.closest + 0.1))),
            ("spread_peer_share", log(votes.shared + 0.1)),
            ("siblings_with", log(1.0 + 3.0 * votes.siblings)),
            ("siblings_without", log(1.0 + 3.0 * (total.siblings - votes.siblings).max(0.0))),
            ("proved_in_siblings", log(1.0 + 3.0 * votes.proofs)),
            ("failure_as_stand_in", log(self.peers.stand_in[atom])),
        ]);
    }

    /// Whether it stands in for the critical atoms, or they for it.
    fn by_swaps(&self, atom: usize, inputs: &mut Inputs) {
        let borders = &self.evidence.borders;
        let (mut replaced, mut replacing) = (1.0f32, 1.0f32);
        for &other in self.needed.iter().filter(|&&other| self.critical.has(other)).take(12) {
            replaced = replaced.min(borders.dominance.failure_rate(atom, other));
            replacing = replacing.min(borders.dominance.failure_rate(other, atom));
        }
        inputs.put([
            ("failure_when_replaced", log(replaced)),
            ("failure_when_replacing", log(replacing)),
        ]);
    }

    /// Where it stands among the levels, and in the order of declaration.
    fn by_position(&self, atom: usize, inputs: &mut Inputs) {
        let (borders, atoms) = (&self.evidence.borders, &self.evidence.borders.atoms);
        let (mut absent, mut relevant, mut likely) = (0.0, 0.0, 0.0);
        for other in
            [atom.wrapping_sub(1), atom + 1].into_iter().filter(|&other| other < atoms.len())
        {
            absent += f32::from(!self.set.has(other));
            relevant += f32::from(borders.relevant.has(other));
            likely += match self.doubtful.has(other) {
                true => self.pressures[other].chances[1],
                false => f32::from(self.set.has(other)),
            };
        }
        let next = self.needed.partition_point(|&other| other < atom);
        let around = self.needed[next.saturating_sub(1)..].iter().take(2);
        let distance = around.map(|other| other.abs_diff(atom)).min().unwrap_or(atoms.len());
        let steps = |side| {
            std::iter::successors(Some(&atom), |&&atom| atoms.needs(side, atom).first())
                .take(8)
                .count()
        };
        inputs.put([
            ("is_tip", f32::from(self.tips.has(atom))),
            (
                "is_lowest_doubtful",
                f32::from(
                    atoms.needs(self.side, atom).iter().all(|&other| !self.doubtful.has(other)),
                ),
            ),
            ("levels_below", 2.0 * log(steps(self.side) as f32)),
            ("levels_above", 2.0 * log(steps(!self.side) as f32)),
            ("distance_to_needed", 0.3 * distance.ilog2().min(8) as f32),
            ("absent_neighbours", absent),
            ("relevant_neighbours", relevant),
            ("likely_neighbours", likely),
            ("clustered_neighbours", 2.0 * borders.sides[self.side].clustering() * (likely - 0.5)),
        ]);
    }

    /// Its smoothed frequency among all the side's border points.
    fn overall(&self, atom: usize) -> f32 {
        let own = &self.evidence.borders.sides[self.side];
        (own.uses[atom] + self.rarity) / (own.settled() + 1.0)
    }

    /// Its smoothed frequency among the border points near the set.
    fn nearby(&self, atom: usize) -> f32 {
        let prior = 0.3 * self.peers.total.near + 0.1;
        (self.peers.votes[atom].near + prior * self.overall(atom)) / (self.peers.total.near + prior)
    }

    fn pressures(&self, even: f32) -> Vec<Pressure> {
        let borders = &self.evidence.borders;
        let mut pressures = vec![Pressure::default(); borders.atoms.len()];
        for atom in self.doubtful.iter() {
            let by_relevance = if borders.relevant.has(atom) { even } else { 0.2 * even };
            pressures[atom].chances = [even, self.nearby(atom).max(1e-9), by_relevance];
        }
        for constraint in tightest(&self.constraints) {
            let (mut expected, share) = ([0.0f32; 3], 1.0 / constraint.len() as f32);
            for atom in constraint.iter() {
                (0..3).for_each(|prior| expected[prior] += pressures[atom].chances[prior]);
            }
            let boosts = expected.map(|expected| 1.0 / expected.min(1.0));
            for atom in constraint.iter() {
                let pressure = &mut pressures[atom];
                (0..3).for_each(|prior| pressure.chances[prior] *= boosts[prior]);
                pressure.tightest = pressure.tightest.max(share);
                pressure.total += share;
                pressure.number += 1.0;
            }
        }
        pressures
    }
}

fn constraints(borders: &Borders, side: Side, needed: &Bits, set: &Bits) -> Vec<Bits> {
    let opposite = &borders.sides[!side];
    let mut missed = opposite.index.within(needed, 0);
    for overlap in &mut missed {
        overlap.count = opposite.member(overlap).set.count_common(set) as u32;
    }
    missed.sort_by_key(|overlap| overlap.count);
    missed.iter().map(|overlap| opposite.member(overlap).set.and(set)).collect()
}

fn tightest(constraints: &[Bits]) -> &[Bits] {
    &constraints[..constraints.len().min(CONSTRAINTS)]
}
