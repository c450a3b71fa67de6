//! A depth-first walk over the maximal points that lie above none of a growing list of terms.
//!
//! A node is the top of the domain with some atoms *banned*. A term is *open* while it holds no
//! banned atom, and a node without open terms is a leaf. A ban is needed while it has a *witness*:
//! a term that it alone keeps out, and that lifting it by one level would let in.
//!
//! The terms given at the start are taken narrowest first, and a branch may not ban what an earlier
//! branch did. Later terms are taken in order, and only earlier terms count as witnesses, so adding
//! one changes nothing that was already visited. These are Murakami and Uno's MMCS and RS, extended
//! from sets to levels and rules.

use std::sync::Arc;
use std::{iter, mem};

use super::terms::{Atom, Terms};
use super::walk::{Growing, Step, Walk};
use crate::{Bits, Domain, Point, ones};

/// With more branches than this for each word of a point, it pays to test them a word at a time.
const BRANCHES_PER_WORD: usize = 8;
/// A ban with more witnesses than this rules out too few branches for that.
const FEW_WITNESSES: usize = 8;

#[derive(Clone, Debug, Default)]
struct Node {
    /// The atom that this node bans, and the terms that could be its witnesses.
    atom: Atom,
    own: Vec<u64>,
    /// The terms that hold no banned atom, and those that hold exactly one.
    open: Vec<u64>,
    once: Vec<u64>,
    /// The bans that this node changed or made redundant, as they were before.
    saved: Vec<Ban>,
    /// The branches still to take, last first.
    branches: Vec<Atom>,
    /// The length of the trail on entry.
    trail: usize,
}

/// A ban that no lower one has made redundant.
#[derive(Clone, Copy, Debug)]
struct Ban {
    depth: usize,
    /// The first word of the columns that has witnesses, and those witnesses.
    word: usize,
    witnesses: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Entered,
    AtLeaf,
    Branched,
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    terms: Arc<Terms>,
    /// How many terms were given at the start.
    base: usize,
    max_bans: Option<usize>,
    /// The path to the current node, then spare nodes.
    nodes: Vec<Node>,
    depth: usize,
    state: State,
    /// The bans of the current node, by depth.
    bans: Vec<Ban>,
    /// For each variable, the highest level that the base terms may no longer ban; and a bit for
    /// each variable where that is 0. On a cube, only the bits count.
    floors: Vec<u32>,
    free: Vec<u64>,
    /// Earlier floors, each with its word of those bits.
    trail: Vec<(Atom, u64)>,
    /// Rough word operations spent on the base terms, and on later ones.
    pub(crate) work: [u64; 2],
}

impl Tree {
    /// `domain` is not an explicit poset. What it excludes is added to the terms. With a limit on
    /// the bans of a leaf, no terms may be added later.
    pub(crate) fn new(domain: &Domain, mut terms: Vec<Point>, max_bans: Option<usize>) -> Self {
        terms.extend(domain.forbidden());
        let domain = &domain.hull();
        terms.sort_by_cached_key(Point::weight);
        let (base, variables) = (terms.len(), domain.variables().len());
        let mut open = vec![!0; base / 64];
        open.push((1 << (base % 64)) - 1);
        open.truncate(base.div_ceil(64));
        let none = vec![0; open.len()];
        Self {
            terms: Arc::new(Terms::new(domain, terms)),
            base,
            max_bans,
            nodes: vec![Node { open, own: none.clone(), once: none, ..Node::default() }],
            depth: 0,
            state: State::Entered,
            bans: Vec::new(),
            floors: vec![0; variables],
            free: vec![!0; variables.div_ceil(64)],
            trail: Vec::new(),
            work: [0; 2],
        }
    }

    pub(crate) fn terms(&self) -> &[Point] {
        &self.terms.rows
    }

    /// Once the walk is done, goes on below a former leaf that a later term has let down.
    pub(crate) fn reopen(&mut self, leaf: &Point) {
        self.state = State::Entered;
        for variable in self.terms.domain.movable(leaf, true).ones() {
            self.enter(Atom { variable, level: leaf.level(variable) + 1 });
        }
    }

    fn enter(&mut self, atom: Atom) {
        self.depth += 1;
        if self.depth == self.nodes.len() {
            self.nodes.push(Node::default());
        }
        let (path, rest) = self.nodes.split_at_mut(self.depth);
        let (parent, node, terms) = (&path[self.depth - 1], &mut rest[0], &self.terms);
        (node.atom, node.trail) = (atom, self.trail.len());
        let words = parent.open.len();
        for column in [&mut node.own, &mut node.open, &mut node.once] {
            column.resize(words, 0);
        }
        if let Some(column) = terms.column(atom) {
            let (column, movable) = (&column[..words], &terms.movable(atom.variable)[..words]);
            node.ban(parent, |word| (column[word], movable[word]));
        } else {
            node.ban(parent, |word| terms.compare(atom, word));
        }
        if !terms.domain.is_cube() {
            let is_replaced = |ban: &mut Ban| requires(&terms.domain, path[ban.depth].atom, atom);
            node.saved.extend(self.bans.extract_if(.., is_replaced));
        }
        self.bans.push(Ban { depth: self.depth, word: 0, witnesses: 0 });
        self.raise_floor(Atom { level: u32::MAX, ..atom });
        self.state = State::Entered;
    }

    fn leave(&mut self) {
        for (Atom { variable, level }, free) in
            self.trail.drain(self.nodes[self.depth].trail..).rev()
        {
            self.floors[variable] = level;
            self.free[variable / 64] = free;
        }
        for ban in self.nodes[self.depth].saved.drain(..).rev() {
            match self.bans.binary_search_by_key(&ban.depth, |other| other.depth) {
                Ok(slot) => self.bans[slot] = ban,
                Err(slot) => self.bans.insert(slot, ban),
            }
        }
        self.bans.pop();
        self.depth -= 1;
    }

    #[inline]
    fn save_floor(&mut self, variable: usize) {
        self.trail
            .push((Atom { variable, level: self.floors[variable] }, self.free[variable / 64]));
    }

    #[inline]
    fn raise_floor(&mut self, Atom { variable, level }: Atom) {
        self.save_floor(variable);
        self.floors[variable] = self.floors[variable].max(level);
        self.free[variable / 64] &= !(1 << (variable % 64));
    }

    /// Whether so many more bans may be enough: open terms that share no variable need one each.
    fn can_end_with(&mut self, bans: usize) -> bool {
        // A variable with levels can be banned at a higher level when it is no longer free.
        let graded = if self.terms.domain.0.graded.is_empty() { 0 } else { !0 };
        let (mut taken, mut needed) = (vec![0; self.free.len()], 0);
        for term in ones(self.nodes[self.depth].open.iter().copied()) {
            let words = self.terms.rows[term].words();
            self.work[0] += words.len() as u64;
            if needed <= bans && words.iter().zip(&taken).all(|(on, taken)| on & taken == 0) {
                let own = words.iter().zip(&self.free).map(|(on, free)| on & (free | graded));
                taken.iter_mut().zip(own).for_each(|(taken, own)| *taken |= own);
                needed += 1;
            }
        }
        needed <= bans
    }

    /// Lists the ways to keep out one open term that leave every ban a witness.
    fn branch(&mut self, first_open: usize) {
        let mut branches = mem::take(&mut self.nodes[self.depth].branches);
        let in_base = first_open < self.base;
        if in_base {
            self.narrowest_branches(&mut branches);
        } else {
            let term = &self.terms.rows[first_open];
            let movable = self.terms.domain.movable(term, false);
            branches.extend(movable.ones().map(|i| Atom { variable: i, level: term.level(i) }));
        }
        if self.max_bans == Some(self.depth + 1) {
            let open = self.nodes[self.depth].open.iter().enumerate();
            let holds = |atom, word| self.terms.compare(atom, word).0;
            branches.retain(|&atom| open.clone().all(|(i, open)| open & !holds(atom, i) == 0));
        }
        let limit = first_open.max(self.base);
        self.work[usize::from(!in_base)] += (branches.len() * self.bans.len()) as u64;
        let mut saved = mem::take(&mut self.nodes[self.depth].saved);
        let (mut bans, once) = (mem::take(&mut self.bans), &self.nodes[self.depth].once);
        for ban in &mut bans {
            let own = &self.nodes[ban.depth].own;
            let has_witness = |&word: &usize| own[word] & once[word] != 0;
            if !has_witness(&ban.word) {
                saved.push(*ban);
                ban.word = (ban.word..own.len()).find(has_witness).unwrap_or(ban.word);
            }
            ban.witnesses = own[ban.word] & once[ban.word] & before(limit, ban.word);
        }
        branches.retain(|&atom| {
            let is_replaced = |ban: &Ban| {
                !in_base && requires(&self.terms.domain, self.nodes[ban.depth].atom, atom)
            };
            let needed = if let Some(column) = self.terms.column(atom) {
                bans.iter()
                    .all(|b| self.keeps_witness(b, limit, |word| column[word]) || is_replaced(b))
            } else {
                let holds = |word| self.terms.compare(atom, word).0;
                bans.iter().all(|b| self.keeps_witness(b, limit, holds) || is_replaced(b))
            };
            if !needed && in_base {
                self.raise_floor(atom);
            }
            needed
        });
        branches.reverse();
        let node = &mut self.nodes[self.depth];
        (node.branches, node.saved, self.bans) = (branches, saved, bans);
    }

    /// Whether `ban` has a witness before `limit` that is not among the terms in `lost`.
    #[inline]
    fn keeps_witness(&self, ban: &Ban, limit: usize, lost: impl Fn(usize) -> u64) -> bool {
        ban.witnesses & !lost(ban.word) != 0 || {
            let (own, once) = (&self.nodes[ban.depth].own, &self.nodes[self.depth].once);
            let left = |word: usize| own[word] & once[word] & !lost(word);
            let first = (ban.word + 1..limit.div_ceil(64)).find(|&word| left(word) != 0);
            first.is_some_and(|word| left(word) & before(limit, word) != 0)
        }
    }

    /// The atoms above their floors in the open base term that has the fewest of them.
    fn narrowest_branches(&mut self, branches: &mut Vec<Atom>) {
        let (open, rows) = (&self.nodes[self.depth].open, &self.terms.rows);
        let mut narrowest = (u64::MAX, 0);
        for term in ones(open.iter().copied()).take_while(|&term| term < self.base) {
            let words = rows[term].words().iter().zip(&self.free);
            let on = words.map(|(on, free)| u64::from((on & free).count_ones()));
            let above = |(i, level): (usize, u32)| level.saturating_sub(self.floors[i].max(1));
            let width = on.chain(rows[term].high_levels().map(above).map(u64::from)).sum();
            narrowest = narrowest.min((width, term));
            self.work[0] += self.free.len() as u64 + 2;
            if width <= 1 {
                break;
            }
        }
        if self.terms.domain.is_cube() {
            let (width, term) = narrowest;
            if width as usize > BRANCHES_PER_WORD * self.free.len()
                && self.max_bans != Some(self.depth + 1)
            {
                self.rule_out(term);
            }
            let free = iter::zip(self.terms.rows[term].words(), &self.free).map(|(a, b)| a & b);
            branches.extend(ones(free).map(|variable| Atom { variable, level: 1 }));
            return;
        }
        let term = &rows[narrowest.1];
        for variable in term.ones() {
            let levels = self.floors[variable].saturating_add(1)..=term.level(variable);
            if levels.is_empty() {
                continue;
            }
            // Only the level of an open term can have a witness.
            let movable = open.iter().zip(self.terms.movable(variable)).map(|(a, b)| a & b);
            let found = ones(movable).take_while(|&other| other < self.base);
            let found = found.map(|other| rows[other].level(variable));
            let found = found.filter(|level| levels.contains(level));
            let enough = if levels.start() == levels.end() { 1 } else { usize::MAX };
            branches.extend(found.take(enough).map(|level| Atom { variable, level }));
        }
        branches.sort_unstable();
        branches.dedup();
    }

    /// A shortcut on a cube: the variables of `term` that are in all witnesses of a ban are no
    /// longer free. It counts the work that [`branch`](Self::branch) would have spent on them.
    fn rule_out(&mut self, term: usize) {
        let (rows, once) = (&self.terms.rows, &self.nodes[self.depth].once);
        let mut lost = Bits::empty(self.floors.len());
        for ban in &self.bans {
            let words = iter::zip(&self.nodes[ban.depth].own, once).map(|(own, once)| own & once);
            let witnesses = || ones(words.clone()).take_while(|&other| other < self.base);
            if witnesses().nth(FEW_WITNESSES).is_none() {
                let mut common = Bits::from_words(rows[term].words());
                witnesses().for_each(|other| common.keep(&rows[other].words()));
                lost.add_all(&common);
            }
        }
        self.work[0] += (lost.count_common(&self.free) * self.bans.len()) as u64;
        for (word, lost) in lost.words().iter().enumerate() {
            self.save_floor(64 * word);
            self.free[word] &= !lost;
        }
    }
}

impl Walk for Tree {
    fn step(&mut self) -> Step {
        while self.state != State::Entered {
            if let Some(atom) = self.nodes[self.depth].branches.pop() {
                self.raise_floor(atom);
                self.enter(atom);
            } else if self.depth == 0 {
                self.state = State::Branched;
                return Step::Done;
            } else {
                self.leave();
            }
        }
        let node = &self.nodes[self.depth];
        let first_open = ones(node.open.iter().copied()).next();
        let cost = node.open.len() + self.bans.len() * 4 + self.free.len() + 32;
        self.work[usize::from(first_open.is_some_and(|term| term >= self.base))] += cost as u64;
        let Some(term) = first_open else {
            self.state = State::AtLeaf;
            return Step::Leaf;
        };
        if self.max_bans.is_none_or(|max| self.can_end_with(max - self.depth)) {
            self.branch(term);
        }
        self.state = State::Branched;
        Step::Inner
    }

    fn split(&mut self) -> Option<Box<dyn Walk>> {
        let depth = self.nodes[..self.depth].iter().position(|node| !node.branches.is_empty())?;
        let mut part = self.clone();
        while part.depth > depth {
            part.nodes[part.depth].branches.clear();
            part.leave();
        }
        part.state = State::Branched;
        self.nodes[depth].branches.clear();
        Some(Box::new(part))
    }

    fn write_leaf(&self, top: &Point, leaf: &mut Point) {
        if self.terms.domain.is_cube() {
            let words = leaf.words_mut();
            words.copy_from_slice(top.words());
            for variable in self.bans.iter().map(|ban| self.nodes[ban.depth].atom.variable) {
                words[variable / 64] &= !(1 << (variable % 64));
            }
            return;
        }
        let mut point = top.clone();
        for ban in &self.bans {
            let atom = self.nodes[ban.depth].atom;
            point.set_level(atom.variable, atom.level - 1);
        }
        *leaf = self.terms.domain.close(point, false);
    }

    fn work(&self) -> u64 {
        self.work[0] + self.work[1]
    }
}

impl Growing for Tree {
    /// Adds a term. If the last step gave a leaf above it, the walk goes on below that leaf; other
    /// such leaves must be [reopened](Tree::reopen). With rules, leaves may then come twice.
    fn push(&mut self, term: Point) {
        let (word, bit) = (self.terms().len() / 64, self.terms().len() % 64);
        Arc::make_mut(&mut self.terms).push(term);
        let mut held = 0;
        for (depth, node) in self.nodes[..=self.depth].iter_mut().enumerate() {
            let (holds, highest) =
                if depth == 0 { (0, 0) } else { self.terms.compare(node.atom, word) };
            let own = held == 0 && highest >> bit & 1 == 1;
            held += holds >> bit & 1;
            let columns = [&mut node.own, &mut node.open, &mut node.once];
            for (column, set) in columns.into_iter().zip([own, held == 0, held == 1]) {
                column.resize(word + 1, 0);
                column[word] |= u64::from(set) << bit;
            }
        }
        if self.state == State::AtLeaf && held == 0 {
            self.state = State::Entered;
        }
    }
}

impl Node {
    /// Fills the columns from the parent's and those of the banned atom.
    #[inline]
    fn ban(&mut self, parent: &Self, compare: impl Fn(usize) -> (u64, u64)) {
        let words = parent.open.len();
        let (open, once) = (&mut self.open[..words], &mut self.once[..words]);
        let (own, was_once) = (&mut self.own[..words], &parent.once[..words]);
        for (word, &was_open) in parent.open.iter().enumerate() {
            let (holds, highest) = compare(word);
            own[word] = was_open & highest;
            open[word] = was_open & !holds;
            once[word] = was_open & holds | was_once[word] & !holds;
        }
    }
}

/// The bits of a word that stand for terms before `limit`, given that its first bit does.
#[inline]
fn before(limit: usize, word: usize) -> u64 {
    !0 >> (word * 64 + 64).saturating_sub(limit)
}

/// Whether `lower` holds at every point of the domain where `upper` does.
#[inline]
fn requires(domain: &Domain, upper: Atom, lower: Atom) -> bool {
    if upper.variable == lower.variable || domain.is_grid() {
        return upper.variable == lower.variable && upper.level >= lower.level;
    }
    let least = domain.close(domain.bottom().with_level(upper.variable, upper.level), true);
    least.level(lower.variable) >= lower.level
}
