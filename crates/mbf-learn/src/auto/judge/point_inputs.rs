//! Describes an unclassified point to the network that forecasts its answer.

use mbf_poset::{Bits, Overlap, Side, Sides};

use super::inputs::Inputs;
use crate::auto::evidence::{Evidence, Family, Margin};
use crate::auto::scales::{count, log, odds, squash};
use crate::auto::sets::adjacent_pairs;

/// How many members of each side a point is compared with, unless more are one atom away.
const NEIGHBOURS: usize = 12;

pub(crate) struct Description {
    /// The side on which the point is closer to being minimal. Its inputs are named `near`. The
    /// outputs are log odds: that the point is on this side, that it is a border point if it is, and
    /// that it is one if it is not.
    pub(crate) side: Side,
    /// For each side, the number of tips that can be removed without classifying the point.
    pub(crate) free: Sides<usize>,
    pub(crate) inputs: Inputs,
}

impl Description {
    pub(super) const CLASSES: usize = 4;

    /// Describes the point whose true set is `point`, unless it is classified.
    pub(super) fn new(evidence: &Evidence, point: &Bits, mut inputs: Inputs) -> Option<Self> {
        let (borders, atoms) = (&evidence.borders, &evidence.borders.atoms);
        let outside = atoms.flip(point);
        let sets = Sides([&outside, point]);
        let neighbours =
            |side: Side| borders.sides[side].index.nearest_unless_disjoint(sets[!side], NEIGHBOURS);
        let neighbours = Sides([neighbours(false)?, neighbours(true)?]);
        let view = |side: Side| {
            let tips = atoms.tips(side, sets[side]);
            let free =
                tips.minus(&borders.sides[!side].index.confirmed(sets[side], &neighbours[!side]));
            let (own, neighbours) =
                (&borders.sides[side], &neighbours[side][..neighbours[side].len().min(200)]);
            View {
                evidence,
                own,
                side,
                set: sets[side],
                outside: sets[!side],
                tips,
                free,
                neighbours,
            }
        };
        let views = Sides::from_fn(view);
        let free = Sides::from_fn(|side| views[side].free.len());
        let side = free[true] <= free[false];

        let vote = evidence.threshold.as_ref();
        let margin = vote.map(|vote| vote.margin(point));
        let lead = margin.map_or(0.0, |margin| squash(margin.lead(side) / margin.deviation));
        let faith = vote.map_or(0.0, |vote| vote.faith());
        let [close_by, around] = evidence.surprises.lean(point, side);
        inputs.put([
            ("side", f32::from(side)),
            ("is_cube", f32::from(atoms.is_cube())),
            ("atoms", count(atoms.len()).min(4.5)),
            ("set_share", odds((sets[side].len() as f32 + 0.5) / (atoms.len() as f32 + 1.0))),
            ("vote_lead", lead),
            ("trusted_vote_lead", lead * faith),
            ("vote_loss", vote.map_or(0.0, |vote| log(vote.loss() + 0.02))),
            ("vote_faith", faith),
            ("surprise_close_by", squash(close_by)),
            ("surprise_around", squash(around)),
        ]);
        for (side, prefix) in [(side, "near."), (!side, "far.")] {
            inputs.prefix = prefix;
            views[side].describe(margin, &mut inputs);
        }
        Some(Self { side, free, inputs })
    }

    /// Which online correction applies: by the side, and whether the point is minimal there.
    pub(super) fn class(&self) -> usize {
        2 * usize::from(self.side) + usize::from(self.free[self.side] == 0)
    }
}

/// A point as seen from one side.
struct View<'a> {
    evidence: &'a Evidence,
    own: &'a Family,
    side: Side,
    set: &'a Bits,
    outside: &'a Bits,
    tips: Bits,
    free: Bits,
    /// The members of this side that stick out least from the set.
    neighbours: &'a [Overlap],
}

impl View<'_> {
    fn describe(&self, margin: Option<Margin>, inputs: &mut Inputs) {
        self.shape(inputs);
        self.neighbourhood(inputs);
        self.witnesses(inputs);
        self.analogies(inputs);
        self.swaps(inputs);
        self.guess(inputs);
        // How surely the vote is lost without the lightest free tip.
        let vote = self.evidence.threshold.as_ref().zip(margin);
        let (slack, faith) = vote.map_or((0.0, 0.0), |(vote, margin)| {
            let lightest = self.free.iter().map(|atom| vote.weight(atom)).fold(f32::MAX, f32::min);
            let lack = (lightest - margin.lead(self.side).max(0.0)) / margin.deviation;
            (squash(lack.min(8.0)), vote.faith())
        });
        inputs.put([("vote_slack", slack), ("trusted_vote_slack", slack * faith)]);
    }

    /// How the set compares with the side's border points as a whole.
    fn shape(&self, inputs: &mut Inputs) {
        let (own, borders, tips) = (self.own, &self.evidence.borders, self.tips.len());
        let (size, spread) = own.typical_size();
        let rarest = self
            .free
            .common(&borders.relevant)
            .map(|atom| own.uses[atom])
            .fold(own.settled(), f32::min);
        let by_chance = (tips as f32).powi(2) / (borders.atoms.len() as f32 + 1.0);
        let clustering = (adjacent_pairs(&self.tips) as f32 - by_chance) / (tips as f32 + 1.0);
        inputs.put([
            ("size_excess", squash((tips as f32 - size) / spread).min(7.0)),
            ("free_tips", count(self.free.len()).min(4.5)),
            ("is_minimal", f32::from(self.free.is_empty())),
            ("tips", count(tips).min(4.5)),
            ("size_spread", log(spread / size)),
            ("settled", 0.7 * log(1.0 + own.settled())),
            ("unsettled", count(own.unsettled.len())),
            ("hit_rate", odds(self.evidence.hit_rates[self.side])),
            (
                "unknown_outside",
                count(self.outside.len() - self.outside.count_common(&borders.relevant)).min(4.5),
            ),
            ("rarest_tip", log((rarest + 0.3) / (own.settled() + 0.3))),
            ("retractions", log((own.retractions as f32 + 1.0) / (own.settled() + 10.0)) + 1.0),
            ("clustering", 2.0 * own.clustering()),
            (
                "clustering_excess",
                4.0 * own.clustering().max(0.0) * (clustering - own.clustering()),
            ),
        ]);
    }

    /// The members that stick out by one atom, grouped by that atom.
    fn witnesses(&self, inputs: &mut Inputs) {
        let adjacent = self.neighbours.iter().take_while(|overlap| overlap.count == 1);
        let members = adjacent.map(|overlap| self.own.member(overlap));
        let mut lost = Vec::from_iter(members.filter_map(|it| it.set.common(self.outside).next()));
        lost.sort_unstable();
        let sizes = lost.chunk_by(usize::eq).map(<[_]>::len);
        inputs.put([
            ("missing_atoms", count(sizes.clone().count())),
            ("most_witnesses", count(sizes.clone().max().unwrap_or(0))),
            ("fewest_witnesses", count(sizes.min().unwrap_or(0))),
        ]);
    }

    /// How close the nearest members are, and whether the set may hold their cores.
    fn neighbourhood(&self, inputs: &mut Inputs) {
        let size = self.own.typical_size().0;
        let (mut adjacent, mut second, mut unproved, mut shared_core) = (0, 0, [0; 2], 0.0);
        let mut covered = self.evidence.borders.atoms.none();
        for overlap in self.neighbours {
            let member = self.own.member(overlap);
            if overlap.count == 1 {
                adjacent += 1;
                covered.add_all(&member.set);
            }
            second += usize::from(overlap.count == 2);
            if member.free > 0 && !member.critical.meets(self.outside) {
                unproved[usize::from(member.settled)] += usize::from(overlap.count == 1);
                let lacking =
                    (size - member.critical.len() as f32).max(0.5).min(0.8 * member.free as f32);
                let kept = (1.0 - overlap.count as f32 / (member.free as f32 + 0.5)).max(0.01);
                shared_core += (2.0 * lacking * log(kept)).max(-20.0).exp()
                    * if member.settled { 0.2 } else { 1.0 };
            }
        }
        inputs.put([
            ("adjacent", count(adjacent)),
            ("shared_core", log(1.0 + 10.0 * shared_core)),
            ("two_away", count(second)),
            (
                "nearest",
                self.neighbours
                    .first()
                    .map_or(0.0, |nearest| count(nearest.count as usize).min(4.5)),
            ),
            ("uncovered", count(self.set.len() - self.set.count_common(&covered)).min(4.5)),
            ("adjacent_unsettled", count(unproved[0])),
            ("adjacent_unconfirmed", count(unproved[1])),
        ]);
    }

    /// The records of the substitutions that lead here from settled members.
    fn analogies(&self, inputs: &mut Inputs) {
        let (mut best, mut best_hits, mut best_doubt, mut best_hit_rate) =
            (0.0f32, 0.0, 0.0, 0.0f32);
        let (mut support, mut hits, mut overshoots, mut refuted, mut misses) =
            (0.0, 0.0, 0.0, 0.0, 0.0);
        let mut vouched = self.evidence.borders.atoms.none();
        let members = self.neighbours.iter().take(24).map(|overlap| self.own.member(overlap));
        for member in members.filter(|member| member.settled) {
            let Some(record) = self.evidence.analogies[self.side].record(&member.set, self.set)
            else {
                continue;
            };
            let (reliability, trials) =
                (record.reliability(), record.hits + record.overshoots + record.misses + 1.0);
            if reliability > best {
                (best, best_hits, best_doubt) =
                    (reliability, record.hits, count(member.free) - 0.5);
            }
            if reliability > 0.5 {
                vouched.add_all(&member.critical);
            }
            best_hit_rate = best_hit_rate.max(record.hits / trials);
            support += reliability * reliability;
            hits += record.hits / trials;
            overshoots += record.overshoots / trials;
            refuted += record.misses / trials;
            misses += record.misses;
        }
        inputs.put([
            ("best_analogy", 2.0 * best),
            ("its_hits", log(1.0 + best_hits)),
            ("its_doubt", best_doubt),
            ("best_hit_rate", 2.0 * best_hit_rate),
            ("analogy_support", log(1.0 + 3.0 * support)),
            ("analogy_hits", log(1.0 + 3.0 * hits)),
            ("analogy_overshoots", log(1.0 + 3.0 * overshoots)),
            ("analogy_refutals", log(1.0 + 3.0 * refuted)),
            ("analogy_misses", 0.5 * log(1.0 + misses)),
            ("unvouched_tips", count(self.free.len() - self.free.count_common(&vouched)).min(4.5)),
        ]);
    }

    /// For the members that have one atom outside the set: can an atom of the set replace it?
    fn swaps(&self, inputs: &mut Inputs) {
        let borders = &self.evidence.borders;
        let (mut safest, mut safety, mut swaps, mut closest, mut soundest) =
            (1.0f32, 0.0, 0.0, 0.0f32, 0.0f32);
        for overlap in self.neighbours.iter().take(16).take_while(|overlap| overlap.count == 1) {
            let member = self.own.member(overlap);
            let Some(lost) = member.set.common(self.outside).next() else { continue };
            let mut least = 1.0f32;
            for gained in self.set.beyond(&member.set).take(8) {
                let rate = borders.dominance.failure_rate(lost, gained);
                least = least.min(rate);
                // Users tend to declare similar variables together.
                if member.settled && borders.atoms.is_cube() {
                    let closeness = 1.0 / lost.abs_diff(gained) as f32;
                    closest = closest.max(closeness);
                    soundest = soundest.max(2.0 * closeness * (1.0 - rate));
                }
            }
            safest = safest.min(least);
            safety -= log(least);
            swaps += 1.0;
        }
        let clustering = borders.sides[!self.side].clustering();
        inputs.put([
            ("safest_swap", log(safest)),
            ("swap_safety", log(1.0 + safety)),
            ("mean_swap_safety", safety / (swaps + 0.5)),
            ("closest_swap", closest),
            ("soundest_swap", soundest),
            ("clustered_swap", soundest * clustering),
        ]);
    }

    /// Whether the set holds the core of the set that is being shrunk.
    fn guess(&self, inputs: &mut Inputs) {
        let guess = self.evidence.guesses[self.side].as_ref();
        let fit = guess.and_then(|guess| Some((guess, guess.survival(self.outside)?)));
        inputs.put([
            ("holds_core", fit.map_or(-2.5, |(_, (survival, _))| 0.5 * odds(survival))),
            ("is_core", fit.map_or(-2.0, |(guess, _)| 0.5 * odds(guess.tightness(&self.free)))),
            ("core_size", fit.map_or(0.0, |(guess, _)| log(1.0 + guess.mass))),
            (
                "core_at_risk",
                fit.map_or(0.0, |(guess, (_, risk))| 2.0 * risk / (guess.mass + 0.01)),
            ),
            ("may_hold_core", 2.0 * f32::from(fit.is_some())),
        ]);
    }
}
