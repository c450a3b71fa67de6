//! Minimal transversals by decision diagrams, which share the work on repeated parts.
//!
//! The steps are Toda's: the family of sets, then the function "meets every set", then the family
//! of its minimal true points. A family drops nodes with no high branch, and a function drops nodes
//! with equal branches; both live in one table.

use std::thread;

use super::family::{Family, Id, NONE, Node, UNIT};

const UNKNOWN: Id = Id::MAX;

/// With its tables, a node takes about 50 bytes.
pub(super) const MAX_NODES: usize = 1 << 23;

/// Passing over so many nodes takes as long as a step.
const SKIPS_PER_STEP: u64 = 16;

/// The stack that the recursion may take for each variable, and the variables that fit any stack.
const STACK_PER_VARIABLE: usize = 1024;
const SHALLOW: usize = 1024;

/// A dualization that can be put off and resumed. It recurses once for each variable.
pub(super) struct Diagram {
    order: Vec<usize>,
    sets: Id,
    max_size: Option<usize>,
    /// Branches come before the nodes that use them.
    nodes: Vec<Node>,
    /// The nodes by hash, with linear probing.
    unique: Vec<Id>,
    /// Recent operands and results by hash. `both` stores its operands in rising order, `without`
    /// with the first one inverted, and `up_to` with both.
    cache: Vec<[Id; 3]>,
    /// The results of `meeting` and `minimal`, by node.
    meeting: Vec<Id>,
    minimal: Vec<Id>,
    fuel: u64,
}

impl Diagram {
    /// `order` lists the variables that `sets` use. `None` if there is no stack for so many.
    pub(super) fn new(
        sets: &[Vec<usize>],
        order: Vec<usize>,
        max_size: Option<usize>,
    ) -> Option<Self> {
        let mut ranks = vec![0; order.iter().max().map_or(0, |last| last + 1)];
        order.iter().enumerate().for_each(|(rank, &variable)| ranks[variable] = rank as u32);
        let mut rows = Vec::from_iter(sets.iter().map(|set| {
            let mut row = Vec::from_iter(set.iter().map(|&i| ranks[i]));
            row.sort_unstable();
            row.dedup();
            row
        }));
        rows.sort_unstable();
        let mut diagram = Self {
            order,
            sets: NONE,
            max_size,
            nodes: vec![Node { rank: u32::MAX, low: NONE, high: NONE }; 2],
            unique: vec![NONE; 256],
            cache: vec![[NONE; 3]; 128],
            meeting: vec![UNIT, NONE],
            minimal: vec![NONE, UNIT],
            fuel: 0,
        };
        diagram.sets = diagram.with_stack(|this| Some(this.family(&rows, 0)))?;
        diagram.meeting.resize(diagram.len(), UNKNOWN);
        Some(diagram)
    }

    /// Runs `work` where the stack is deep enough.
    fn with_stack<T: Send>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Option<T> + Send,
    ) -> Option<T> {
        if self.order.len() <= SHALLOW {
            return work(self);
        }
        let builder = thread::Builder::new().stack_size(STACK_PER_VARIABLE * self.order.len());
        thread::scope(|scope| builder.spawn_scoped(scope, || work(self)).ok()?.join().ok()?)
    }

    /// The number of nodes that the given sets take.
    pub(super) fn input_len(&self) -> usize {
        self.meeting.len()
    }

    fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.len() >= MAX_NODES
    }

    /// The minimal transversals, if `fuel` more steps are enough.
    pub(super) fn solve(&mut self, fuel: u64) -> Option<Family> {
        self.fuel = fuel;
        self.with_stack(Self::transversals)
    }

    fn transversals(&mut self) -> Option<Family> {
        let function = self.meeting(self.sets)?;
        self.minimal.resize(self.minimal.len().max(function as usize + 1), UNKNOWN);
        let all = self.minimal(function)?;
        let root = self.max_size.map_or(Some(all), |size| self.up_to(all, size as u32))?;
        // Copy out the part that is reached, which is a small share of the table.
        let mut ids = vec![UNKNOWN; self.len()];
        ids[..2].copy_from_slice(&[NONE, UNIT]);
        let mut nodes = self.nodes[..2].to_vec();
        let root = self.copy(root, &mut ids, &mut nodes);
        Some(Family { nodes, root })
    }

    fn copy(&self, id: Id, ids: &mut [Id], nodes: &mut Vec<Node>) -> Id {
        if ids[id as usize] == UNKNOWN {
            let Node { rank, low, high } = self.nodes[id as usize];
            let (low, high) = (self.copy(low, ids, nodes), self.copy(high, ids, nodes));
            ids[id as usize] = nodes.len() as Id;
            nodes.push(Node { rank: self.order[rank as usize] as u32, low, high });
        }
        ids[id as usize]
    }

    /// The family of sorted rows that agree before position `start`, from there on.
    fn family(&mut self, rows: &[Vec<u32>], start: usize) -> Id {
        let ended = rows.partition_point(|row| row.len() == start);
        let groups = rows[ended..].chunk_by(|a, b| a[start] == b[start]);
        groups.rev().fold(if ended > 0 { UNIT } else { NONE }, |low, group| {
            let high = self.family(group, start + 1);
            self.node(Node { rank: group[0][start], low, high })
        })
    }

    /// The function that is true where every set of the family has a variable on.
    fn meeting(&mut self, family: Id) -> Option<Id> {
        if self.meeting[family as usize] == UNKNOWN {
            let Node { rank, low, high } = self.nodes[family as usize];
            let (others, own) = (self.meeting(low)?, self.meeting(high)?);
            let off = self.both(others, own)?;
            self.meeting[family as usize] = self.function_node(rank, off, others);
        }
        Some(self.meeting[family as usize])
    }

    /// The family of the minimal true points of a monotone function.
    fn minimal(&mut self, function: Id) -> Option<Id> {
        if self.minimal[function as usize] == UNKNOWN {
            let Node { rank, low, high } = self.nodes[function as usize];
            let (off, on) = (self.minimal(low)?, self.minimal(high)?);
            let needed = self.without(on, off)?;
            self.minimal[function as usize] = self.family_node(rank, off, needed);
        }
        Some(self.minimal[function as usize])
    }

    /// The sets of a family that have at most `size` members.
    fn up_to(&mut self, family: Id, size: u32) -> Option<Id> {
        if family <= UNIT {
            return Some(family);
        }
        self.cached(!family, !size, |this| {
            let Node { rank, low, high } = this.nodes[family as usize];
            let high = size.checked_sub(1).map_or(Some(NONE), |rest| this.up_to(high, rest))?;
            let low = this.up_to(low, size)?;
            Some(this.family_node(rank, low, high))
        })
    }

    /// The conjunction of two functions.
    fn both(&mut self, a: Id, b: Id) -> Option<Id> {
        let (a, b) = (a.min(b), a.max(b));
        if a <= UNIT || a == b {
            return Some(if a == NONE { NONE } else { b });
        }
        self.cached(a, b, |this| {
            let (left, right) = (this.nodes[a as usize], this.nodes[b as usize]);
            let rank = left.rank.min(right.rank);
            let split =
                |node: Node, id| if node.rank == rank { [node.low, node.high] } else { [id; 2] };
            let (left, right) = (split(left, a), split(right, b));
            let (low, high) = (this.both(left[0], right[0])?, this.both(left[1], right[1])?);
            Some(this.function_node(rank, low, high))
        })
    }

    /// The sets of family `a` that are not in family `b`.
    fn without(&mut self, a: Id, mut b: Id) -> Option<Id> {
        let (left, mut skipped) = (self.nodes[a as usize], 0);
        while self.nodes[b as usize].rank < left.rank {
            (b, skipped) = (self.nodes[b as usize].low, skipped + 1);
        }
        self.fuel = self.fuel.saturating_sub(skipped / SKIPS_PER_STEP);
        if a == NONE || b == NONE || a == b {
            return Some(if a == b { NONE } else { a });
        }
        self.cached(!a, b, |this| {
            let right = this.nodes[b as usize];
            let right = if right.rank == left.rank { [right.low, right.high] } else { [b, NONE] };
            let (low, high) =
                (this.without(left.low, right[0])?, this.without(left.high, right[1])?);
            Some(if (low, high) == (left.low, left.high) {
                a
            } else {
                this.family_node(left.rank, low, high)
            })
        })
    }

    #[inline]
    fn cached(&mut self, a: Id, b: Id, work: impl FnOnce(&mut Self) -> Option<Id>) -> Option<Id> {
        let hash = hash(0, a, b);
        let [old_a, old_b, result] = self.cache[hash & (self.cache.len() - 1)];
        if (old_a, old_b) == (a, b) {
            return Some(result);
        }
        self.fuel = self.fuel.checked_sub(1).filter(|_| !self.is_full())?;
        let result = work(self)?;
        let slot = hash & (self.cache.len() - 1);
        self.cache[slot] = [a, b, result];
        Some(result)
    }

    fn function_node(&mut self, rank: u32, low: Id, high: Id) -> Id {
        if low == high { low } else { self.node(Node { rank, low, high }) }
    }

    fn family_node(&mut self, rank: u32, low: Id, high: Id) -> Id {
        if high == NONE { low } else { self.node(Node { rank, low, high }) }
    }

    fn node(&mut self, node: Node) -> Id {
        if self.len() * 2 > self.unique.len() {
            self.grow();
        }
        let slot = self.slot(node);
        if self.unique[slot] == NONE {
            self.unique[slot] = self.len() as Id;
            self.nodes.push(node);
        }
        self.unique[slot]
    }

    #[inline]
    fn slot(&self, node: Node) -> usize {
        let mask = self.unique.len() - 1;
        let mut slot = hash(node.rank, node.low, node.high) & mask;
        while self.unique[slot] != NONE && self.nodes[self.unique[slot] as usize] != node {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[cold]
    fn grow(&mut self) {
        self.unique = vec![NONE; self.unique.len() * 2];
        for id in 2..self.len() {
            let slot = self.slot(self.nodes[id]);
            self.unique[slot] = id as Id;
        }
        // An entry belongs in its old slot or in the copy of it.
        self.cache.extend_from_within(..);
    }
}

#[inline]
fn hash(rank: u32, a: Id, b: Id) -> usize {
    let key = (u64::from(a) << 32 | u64::from(b)) ^ u64::from(rank).rotate_right(12);
    let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
    ((product >> 64) as u64 ^ product as u64 >> 32) as usize
}
