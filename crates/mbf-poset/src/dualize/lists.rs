//! The walk for on/off variables, where each node copies the terms that still matter.
//!
//! A term is *open* while it holds no banned variable, and a *witness* of a ban if that is the only
//! one that it holds. Each ban must keep a witness, so a variable that is in all the witnesses of
//! one ban is no longer *free* to be banned. A ban is dropped from the lists once it has a witness
//! without free variables. Nearly all nodes are deep ones, and their lists are short.

use std::hint::select_unpredictable;
use std::sync::Arc;

use multiversion::multiversion;

use super::walk::{Growing, Step, Walk};
use crate::{Point, Set};

/// The work of a node, apart from its terms.
const NODE_WORK: usize = 16;
/// From so many entries on, the memory of a finished node is worth a copy.
const LONG_LISTS: usize = 1 << 12;

/// How a list holds a term: a narrow one as itself, and a wide one by its number among the rows.
pub(super) trait Entry<const W: usize>: Copy + Send + Sync + 'static {
    fn new(number: usize, rows: &[Set<W>]) -> Self;
    fn term(self, rows: &[Set<W>]) -> Set<W>;
}

impl<const W: usize> Entry<W> for Set<W> {
    fn new(number: usize, rows: &[Set<W>]) -> Self {
        rows[number]
    }

    #[inline(always)]
    fn term(self, _: &[Set<W>]) -> Set<W> {
        self
    }
}

impl<const W: usize> Entry<W> for u32 {
    fn new(number: usize, _: &[Set<W>]) -> Self {
        number as u32
    }

    #[inline(always)]
    fn term(self, rows: &[Set<W>]) -> Set<W> {
        rows[self as usize]
    }
}

#[derive(Clone, Copy)]
struct Node<const W: usize> {
    banned: Set<W>,
    /// The free variables, less those of the branches still to take.
    free: Set<W>,
    /// The branches still to take: those that end at once, and the others.
    leaves: Set<W>,
    branches: Set<W>,
    /// Its first list, which holds the open terms. The witnesses follow, a list for each ban.
    list: usize,
}

pub(super) struct Lists<const W: usize, E> {
    rows: Arc<Vec<Set<W>>>,
    max_bans: Option<usize>,
    /// The lists of all nodes on the path, and where each starts. The last entry is their end.
    entries: Vec<E>,
    starts: Vec<usize>,
    path: Vec<Node<W>>,
    /// The bans of the current leaf.
    leaf: Set<W>,
    work: u64,
}

impl<const W: usize, E: Entry<W>> Lists<W, E> {
    /// The work of a look at one term. Vector instructions take four words at once.
    const TERM_WORK: usize = 1 + W / 4;

    /// There is at least one term.
    pub(super) fn boxed(terms: &[Point], max_bans: Option<usize>) -> Box<dyn Growing> {
        let rows = Arc::new(Vec::from_iter(terms.iter().map(|term| Set::from_words(term.words()))));
        let entries = (0..rows.len()).map(|number| E::new(number, &rows)).collect();
        let (starts, path) = (vec![0, rows.len()], Vec::new());
        Box::new(Self { rows, max_bans, entries, starts, path, leaf: Set::EMPTY, work: 0 })
    }

    /// Adds the lists of the child of `parent` that bans `ban`, and gives its free variables.
    #[inline(always)]
    fn inherit(&mut self, parent: &Node<W>, ban: Set<W>) -> Set<W> {
        let (list, rows) = (self.starts.len() - 1, &self.rows[..]);
        let (start, end) = (self.starts[parent.list], self.starts[list]);
        if self.entries.len() <= 2 * end - start {
            self.entries.resize(2 * end - start + 1, self.entries[0]);
        }
        let (old, new) = self.entries.split_at_mut(end);
        let (mut len, mut useful) = (0, Set::EMPTY);
        for &entry in &old[start..self.starts[parent.list + 1]] {
            let term = entry.term(rows);
            let stays = (term & ban).is_empty();
            (new[len], useful) = (entry, useful | only_if(stays, term));
            len += usize::from(stays);
        }
        self.starts.push(end + len);
        let mut free = parent.free & useful;
        for from in parent.list..list {
            let (mut common, mut is_safe, first) = (free, false, len);
            for &entry in &old[self.starts[from]..self.starts[from + 1]] {
                let term = entry.term(rows);
                let stays = (term & ban).is_empty() != (from == parent.list);
                (new[len], common) = (entry, common - only_if(stays, free - term));
                is_safe |= stays & (term & free).is_empty();
                len += usize::from(stays);
                if W > 4 && is_safe {
                    break;
                }
            }
            free = free - common;
            if is_safe {
                len = first;
            } else {
                self.starts.push(end + len);
            }
        }
        self.work += ((end - start) * Self::TERM_WORK) as u64;
        free
    }

    /// Bans all of `forced` at once, in the lists from `list` on. Each is the last free variable of
    /// a term, which stays its witness for good. Gives what is still free, unless an earlier ban has
    /// lost its last witness.
    #[inline(always)]
    fn force(&mut self, forced: Set<W>, mut free: Set<W>, list: usize) -> Option<Set<W>> {
        let (rows, mut len, mut kept) = (&self.rows[..], self.starts[list], list);
        let (mut start, lists) = (len, self.starts.len() - 1);
        self.work += ((self.starts[lists] - start) * Self::TERM_WORK) as u64;
        for from in list..lists {
            let (first, end) = (len, self.starts[from + 1]);
            let (mut useful, mut spared, mut is_safe) = (Set::EMPTY, Set::EMPTY, false);
            for slot in start..end {
                let (entry, term) = (self.entries[slot], self.entries[slot].term(rows));
                let stays = (term & forced).is_empty();
                useful = useful | only_if(stays, term);
                spared = spared | only_if(stays, free - term);
                is_safe |= stays & (term & free).is_empty();
                self.entries[len] = entry;
                len += usize::from(stays);
            }
            if from > list && len == first {
                return None;
            }
            (start, free) = (end, free & if from == list { useful } else { spared });
            if from > list && is_safe {
                len = first;
            } else {
                kept += 1;
                self.starts[kept] = len;
            }
        }
        self.starts.truncate(kept + 1);
        Some(free)
    }

    /// Enters the node whose lists start at `list`. It branches on its narrowest open term.
    #[inline(always)]
    fn enter(&mut self, mut banned: Set<W>, mut free: Set<W>, list: usize) -> Step {
        loop {
            let open = &self.entries[self.starts[list]..self.starts[list + 1]];
            let Some(&(mut narrowest)) = open.first() else {
                self.leaf = banned;
                return Step::Leaf;
            };
            let (mut leaves, mut forced, mut width) = (free, Set::EMPTY, usize::MAX);
            for &entry in open {
                let own = entry.term(&self.rows) & free;
                narrowest = select_unpredictable(own.len() < width, entry, narrowest);
                (leaves, width) = (leaves & own, width.min(own.len()));
                forced = forced | only_if(own.len() == 1, own);
            }
            self.work += (open.len() * Self::TERM_WORK + NODE_WORK) as u64;
            let room = self.max_bans.map_or(usize::MAX, |max| max - banned.len());
            if width == 0 || room < forced.len().max(1) {
                return Step::Inner;
            }
            if width > 1 || !leaves.is_empty() {
                let mut branches = (narrowest.term(&self.rows) & free) - leaves;
                if self.max_bans.is_some()
                    && (room < 2 || self.count_apart(open, free - leaves) > room)
                {
                    branches = Set::EMPTY;
                }
                let free = free - leaves - branches;
                self.path.push(Node { banned, free, leaves, branches, list });
                return Step::Inner;
            }
            let Some(left) = self.force(forced, free - forced, list) else { return Step::Inner };
            (banned, free) = (banned | forced, left);
        }
    }

    /// Moves the last node into the place of its parent, which has no branch left.
    fn drop_parent(&mut self) {
        let depth = self.path.len() - 2;
        let (to, from) = (self.path.remove(depth).list, self.path[depth].list);
        let (start, end) = (self.starts[from], self.starts[self.starts.len() - 1]);
        let gap = start - self.starts[to];
        self.entries.copy_within(start..end, start - gap);
        self.starts.drain(to..from);
        self.starts[to..].iter_mut().for_each(|start| *start -= gap);
        self.path[depth].list = to;
    }

    /// How many terms it finds that share no free variable, and so need a ban each.
    #[inline(always)]
    fn count_apart(&self, open: &[E], free: Set<W>) -> usize {
        let (mut taken, mut count) = (Set::EMPTY, 0);
        for term in open.iter().map(|entry| entry.term(&self.rows)) {
            let is_apart = (term & taken).is_empty();
            (taken, count) =
                (taken | only_if(is_apart, term & free), count + usize::from(is_apart));
        }
        count
    }
}

#[inline]
fn pop_last<const W: usize>(set: &mut Set<W>) -> Option<usize> {
    let slot = set.0.iter().rposition(|&word| word != 0)?;
    let bit = set.0[slot].ilog2();
    set.0[slot] ^= 1 << bit;
    Some(64 * slot + bit as usize)
}

/// A narrow set is quicker to mask than to branch around.
#[inline(always)]
fn only_if<const W: usize>(holds: bool, set: Set<W>) -> Set<W> {
    if W > 4 && !holds { Set::EMPTY } else { set & Set([u64::from(holds).wrapping_neg(); W]) }
}

/// Takes the branch of the last node that bans `variable`.
#[multiversion(targets("x86_64+popcnt+bmi1+avx2"))]
fn descend<const W: usize, E: Entry<W>>(lists: &mut Lists<W, E>, variable: usize) -> Step {
    let (depth, list, ban) = (lists.path.len(), lists.starts.len() - 1, Set::single(variable));
    let parent = lists.path[depth - 1];
    // Earlier branches may not ban what this one does, so no leaf comes twice.
    lists.path[depth - 1].free = parent.free | ban;
    let free = lists.inherit(&parent, ban);
    let step = lists.enter(parent.banned | ban, free, list);
    if lists.path.len() == depth {
        lists.starts.truncate(list + 1);
    } else if parent.branches.is_empty()
        && lists.starts[list] - lists.starts[parent.list] > LONG_LISTS
    {
        lists.drop_parent();
    }
    step
}

impl<const W: usize, E: Entry<W>> Walk for Lists<W, E> {
    #[inline]
    fn step(&mut self) -> Step {
        if self.work == 0 {
            return self.enter(Set::EMPTY, Set([!0; W]), 0);
        }
        while let Some(node) = self.path.last_mut() {
            if let Some(variable) = node.leaves.next() {
                self.leaf = node.banned;
                self.leaf.0[variable / 64] |= 1 << (variable % 64);
                return Step::Leaf;
            }
            if let Some(variable) = pop_last(&mut node.branches) {
                return descend(self, variable);
            }
            self.starts.truncate(node.list + 1);
            self.path.pop();
        }
        Step::Done
    }

    #[inline]
    fn write_leaf(&self, top: &Point, leaf: &mut Point) {
        let words = leaf.words_mut().iter_mut().zip(top.words()).zip(&self.leaf.0);
        words.for_each(|((word, all), banned)| *word = all ^ banned);
    }

    fn split(&mut self) -> Option<Box<dyn Walk>> {
        let depth = self.path.iter().position(|node| !node.branches.is_empty())?;
        let child = self.path.get(depth + 1).map(|child| child.list);
        let node = &mut self.path[depth];
        let count = (node.branches.len() + usize::from(child.is_some())) / 2;
        let branches = Some(Set::from_iter(node.branches.skip(node.branches.len() - count)))
            .filter(|_| count > 0)?;
        let starts = &self.starts[node.list..=child.unwrap_or(self.starts.len() - 1)];
        let part = Self {
            rows: self.rows.clone(),
            entries: self.entries[starts[0]..starts[starts.len() - 1]].to_vec(),
            starts: starts.iter().map(|start| start - starts[0]).collect(),
            path: vec![Node { leaves: Set::EMPTY, branches, list: 0, ..*node }],
            ..*self
        };
        (node.branches, node.free) = (node.branches - branches, node.free | branches);
        Some(Box::new(part))
    }

    fn work(&self) -> u64 {
        self.work
    }
}

impl<const W: usize, E: Entry<W>> Growing for Lists<W, E> {
    /// The leaves that the walk still gives are right, but it can now miss some.
    fn push(&mut self, term: Point) {
        let term = *Arc::make_mut(&mut self.rows).push_mut(Set::from_words(term.words()));
        let entry = E::new(self.rows.len() - 1, &self.rows);
        // It is open at the first so many nodes. What follows each of their lists moves up.
        let open = self.path.partition_point(|node| (term & node.banned).is_empty());
        let (mut list, mut end) = (self.starts.len(), self.starts[self.starts.len() - 1]);
        self.entries.resize(self.entries.len().max(end + open), entry);
        for (depth, node) in self.path[..open].iter_mut().enumerate().rev() {
            let start = self.starts[node.list + 1];
            self.entries.copy_within(start..end, start + depth + 1);
            self.entries[start + depth] = entry;
            self.starts[node.list + 1..list].iter_mut().for_each(|start| *start += depth + 1);
            (list, end) = (node.list + 1, start);
            (node.branches, node.leaves) =
                (node.branches | (node.leaves - term), node.leaves & term);
        }
    }
}
