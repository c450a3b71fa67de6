//! The question that tells most about which formula is right.

use std::borrow::Cow;

use mbf_poset::{Bits, Sides};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::Population;
use super::formula::Formula;
use super::table::{Run, Table};
use crate::auto::judge::Forecast;
use crate::auto::planner::Planner;
use crate::auto::situation::Situation;

/// How many open border points, and how many chains, a round draws.
const BORDERS: usize = 24;
const CHAINS: usize = 32;
/// How many draws it may take to find those border points.
const DRAWS: usize = 200;
/// What it is worth, in bits, that a question is a border point and so has to be asked anyway.
const FREE: f64 = 1.0;
/// What a cause is worth on top of that, and what it is worth if the run ends with a few causes.
const EAGER: f64 = 0.3;
const URGENT: f64 = 1.0;
/// With calls in flight, a question that is worth less than this waits for their answers.
const WORTH_A_JOB: f64 = 0.3;
/// A set with more tips on a side is not taken for a border point there.
const MOST_TIPS: usize = 128;

/// The planner's own choice, and a vote for its forecasts. No point may be shunned.
pub(in crate::auto) struct Advice<'a> {
    pub(in crate::auto) planner: &'a Planner,
    pub(in crate::auto) question: Bits,
    /// What its forecast weighs against those of all formulas together.
    pub(in crate::auto) weight: f64,
}

impl Population {
    /// The best open question. It is `None` if the formulas suggest none, and `Some(None)` if it is
    /// better to wait for the calls in flight. A `focus` is a true set whose cause is due.
    pub(in crate::auto) fn choose(
        &mut self,
        situation: &Situation,
        focus: Option<&Bits>,
        advice: Option<Advice>,
    ) -> Option<Option<Bits>> {
        let mut rng = self.rng.clone();
        let mut formulas = Cow::from(&self.formulas);
        for term in &self.forbidden {
            formulas.to_mut().iter_mut().for_each(|formula| formula.terms.push(term.clone()));
        }
        let shunned = Vec::from_iter(situation.shunned.iter().map(|set| self.inner(set)));
        let focus = focus.map(|set| self.inner(set));
        let is_open = |set: &Bits| situation.is_open(&self.outer(set));

        let mut candidates = self.borders(&formulas, focus.as_ref(), &is_open, &mut rng);
        let chains = Chains::new(&self.table, &formulas, &shunned, focus.as_ref());
        for _ in 0..CHAINS {
            for set in chains.middles(&mut rng) {
                let side = rng.random();
                let closed = self.atoms.closure(side, &self.atoms.turn(side, &set));
                candidates.push(self.atoms.nearest(self.atoms.turn(side, &closed)));
            }
        }
        candidates.extend(advice.iter().map(|advice| self.inner(&advice.question)));
        let opinion = |set: &Bits| {
            let advice = advice.as_ref()?;
            Some((advice.planner.forecast(&self.outer(set))?, advice.weight))
        };
        candidates.sort_unstable();
        candidates.dedup();

        let cells = cells(&formulas, &shunned);
        let bonuses = Sides(if situation.is_urgent { [0.0, URGENT] } else { [FREE, FREE + EAGER] });
        let mut rated = Vec::from_iter(
            candidates
                .into_iter()
                .map(|set| (self.worth(&formulas, &cells, &set, bonuses, opinion(&set)), set)),
        );
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        let best =
            rated.into_iter().take_while(|rated| rated.0 > 1e-6).find(|(_, set)| is_open(set));
        self.rng = rng;
        match best {
            Some((worth, set)) if worth >= WORTH_A_JOB || !situation.can_wait() => {
                Some(Some(self.outer(&set)))
            }
            _ => situation.can_wait().then_some(None),
        }
    }

    /// Open border points of random formulas.
    fn borders(
        &self,
        formulas: &[Formula],
        focus: Option<&Bits>,
        is_open: &dyn Fn(&Bits) -> bool,
        rng: &mut ChaCha8Rng,
    ) -> Vec<Bits> {
        let (mut open, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for draw in 0..DRAWS {
            if draw >= BORDERS && 4 * open.len() >= BORDERS
                || draw >= 2 * BORDERS && !open.is_empty()
            {
                break;
            }
            let formula = &formulas[rng.random_range(0..formulas.len())];
            let mut set = formula.border(&self.atoms, draw % 2 == 0, rng);
            // A set that lacks one atom of a cause shows, if it is false, that the atom is needed.
            let is_proof = |focus: &Bits| {
                let trues = || formulas.iter().filter(|formula| formula.holds(&set)).count();
                focus.minus(&set).len() == 1 && 3 * trues() < 2 * formulas.len()
            };
            if let Some(focus) = focus.filter(|focus| !is_proof(focus)) {
                set.keep(focus);
            }
            let set = self.atoms.nearest(set);
            if seen.insert(set.clone()) && is_open(&set) {
                open.push(set);
            }
        }
        open
    }

    /// What the answer would add to those in flight, as a share of the most that one call can
    /// tell, plus the bonuses for a border point.
    fn worth(
        &self,
        formulas: &[Formula],
        cells: &[usize],
        set: &Bits,
        bonuses: Sides<f64>,
        opinion: Option<(Forecast, f64)>,
    ) -> f64 {
        let tips = Sides::from_fn(|side| {
            let tips = self.atoms.tips(side, &self.atoms.turn(side, set));
            (tips.len() <= MOST_TIPS).then(|| tips.iter().collect())
        });
        let (mut counts, mut bonus) = (vec![Sides([0.0; 2]); formulas.len()], 0.0);
        for (formula, &cell) in formulas.iter().zip(cells) {
            let (value, is_border) = formula.judge(set, &tips);
            counts[cell][value] += 1.0;
            bonus += f64::from(is_border) * bonuses[value];
        }
        for (side, (opinion, weight)) in [false, true].into_iter().zip(opinion.iter().cycle()) {
            let votes = f64::from(opinion.chances[side]) * weight * formulas.len() as f64;
            counts[0][side] += votes;
            bonus += votes * f64::from(opinion.tightness[side]) * bonuses[side];
        }
        let voters = formulas.len() as f64 * (1.0 + opinion.map_or(0.0, |(_, weight)| weight));
        let information = |counts: &Sides<f64>| {
            let ([spurious, miss], [falses, trues]) = (self.errors.0, counts.0);
            let (all, said_true) = (falses + trues, falses * spurious + trues * (1.0 - miss));
            all * entropy(said_true / all) - falses * entropy(spurious) - trues * entropy(miss)
        };
        let split = counts.iter().filter(|counts| counts[false] * counts[true] > 0.0);
        (split.map(information).sum::<f64>() / information(&Sides([0.5; 2])) + bonus) / voters
    }
}

/// For each formula, the first one that agrees with it at all of the `sets`.
fn cells(formulas: &[Formula], sets: &[Bits]) -> Vec<usize> {
    let mut firsts = rustc_hash::FxHashMap::default();
    let values = |formula: &Formula| {
        Bits::of(sets.len(), (0..sets.len()).filter(|&i| formula.holds(&sets[i])))
    };
    formulas
        .iter()
        .enumerate()
        .map(|(index, formula)| *firsts.entry(values(formula)).or_insert(index))
        .collect()
}

fn entropy(chance: f64) -> f64 {
    [chance, 1.0 - chance]
        .iter()
        .filter(|&&chance| chance > 0.0)
        .map(|chance| -chance * chance.ln())
        .sum()
}

/// Orders in which to turn the atoms on. Halfway along one, half of the formulas are true.
struct Chains<'a> {
    formulas: &'a [Formula],
    /// Its runs are also divided by the shunned sets, and then in halves.
    table: Table,
    /// For each run: how many atoms of the formulas fall on each of its atoms, and whether it is a
    /// second half.
    suspicions: Vec<f64>,
    is_second: Vec<bool>,
    /// The runs that a chain may use.
    allowed: Vec<usize>,
    is_parallel: bool,
}

impl<'a> Chains<'a> {
    fn new(table: &Table, formulas: &'a [Formula], shunned: &[Bits], focus: Option<&Bits>) -> Self {
        let mut whole = table.clone();
        whole.split(|atom| {
            shunned.iter().chain(focus).any(|set| set.has(atom) != set.has(atom - 1))
        });
        let mut counts = vec![0.0; whole.runs.len()];
        let run_of = |atom: usize| whole.run_of[atom] as usize;
        formulas.iter().flat_map(Formula::atoms).for_each(|atom| counts[run_of(atom)] += 1.0);
        let around = |atom| &whole.runs[run_of(atom)].atoms;
        let mut table = whole.clone();
        table.split(|atom| atom == around(atom).start.midpoint(around(atom).end));
        let starts = || table.runs.iter().map(|run| run.atoms.start);
        let is_allowed =
            |&run: &usize| focus.is_none_or(|set| set.has(table.runs[run].atoms.start));
        Self {
            formulas,
            suspicions: starts()
                .map(|atom| counts[run_of(atom)] / around(atom).len() as f64)
                .collect(),
            is_second: starts().map(|atom| atom > around(atom).start).collect(),
            allowed: (0..table.runs.len()).filter(is_allowed).collect(),
            is_parallel: !shunned.is_empty(),
            table,
        }
    }

    /// The two sets between which a random chain turns true for half of the formulas.
    fn middles(&self, rng: &mut ChaCha8Rng) -> [Bits; 2] {
        let guide = &self.formulas[rng.random_range(0..self.formulas.len())];
        let is_backward = rng.random();
        let order = self.order(guide, is_backward, rng);
        // A known cause would end the chain, so the atom that completes one is left out.
        let mut known = self.table.said[true].minus(&self.table.uncovered(&guide.terms));
        let (mut later, mut completed) = (known.minus(&known), Vec::new());
        for &run in order.iter().rev() {
            completed.push(self.table.runs[run].column.minus(&later));
            later.add_all(&self.table.runs[run].column);
        }
        // For each run: the rank of its first atom on the chain, and how many are on it.
        let (mut spans, mut length) = (vec![(0, 0); self.table.runs.len()], 0);
        for (&index, completed) in order.iter().zip(completed.iter().rev()) {
            let run = &self.table.runs[index];
            let completes = known.meets(completed);
            if completes {
                known = known.minus(&run.column);
            }
            spans[index] = (length, run.atoms.len() - usize::from(completes));
            length += spans[index].1;
        }
        let rank = |atom: usize| {
            let index = self.table.run_of[atom] as usize;
            let (atoms, (first, count)) = (&self.table.runs[index].atoms, spans[index]);
            let step = if is_backward { atoms.end - 1 - atom } else { atom - atoms.start };
            if step < count { first + step } else { usize::MAX }
        };
        let mut turns = Vec::from_iter(self.formulas.iter().map(|formula| formula.turn(rank)));
        let median = *turns.select_nth_unstable(self.formulas.len() / 2).1;
        let median = median.min(length.saturating_sub(1));
        [median, median + 1].map(|length| {
            let mut set = Bits::empty(self.table.run_of.len());
            for (Run { atoms, .. }, &(first, count)) in self.table.runs.iter().zip(&spans) {
                let count = count.min(length.saturating_sub(first));
                let start = if is_backward { atoms.end - count } else { atoms.start };
                set.insert_range(start..start + count);
            }
            set
        })
    }

    fn order(&self, guide: &Formula, is_backward: bool, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let mut order = self.allowed.clone();
        if is_backward {
            order.reverse();
        }
        let likely = 0.6 * self.formulas.len() as f64;
        match rng.random_range(0..if self.is_parallel { 8 } else { 5 }) {
            0 => order.sort_by(|&a, &b| self.suspicions[b].total_cmp(&self.suspicions[a])),
            1 => order.sort_by(|&a, &b| self.suspicions[a].total_cmp(&self.suspicions[b])),
            2 => order.sort_by_key(|&run| self.suspicions[run] < likely),
            3 => {}
            4 | 5 => order.sort_by_key(|&run| {
                (self.suspicions[run] < likely, self.is_second[run] != is_backward)
            }),
            _ => order.shuffle(rng),
        }
        // Half of the chains begin with the runs of one term, or end with those of a whole formula.
        let mut marked = vec![false; self.table.runs.len()];
        let mut mark = |atom: usize| marked[self.table.run_of[atom] as usize] = true;
        let is_first = rng.random();
        match (rng.random(), is_first) {
            (false, _) => return order,
            (true, true) => {
                guide.terms.choose(rng).into_iter().flatten().for_each(|slot| mark(slot[0]))
            }
            (true, false) => guide
                .terms
                .iter()
                .filter_map(|term| term.choose(rng))
                .flatten()
                .for_each(|&atom| mark(atom)),
        }
        order.sort_by_key(|&run| marked[run] != is_first);
        order
    }
}
