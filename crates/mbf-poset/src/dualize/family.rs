//! A family of sets as a finished decision diagram: counting it, and listing it.

use std::sync::Arc;

use num_bigint::BigUint;

use super::walk::{Step, Walk};
use crate::Point;

pub(super) type Id = u32;

/// No set, or false; and just the empty set, or true.
pub(super) const NONE: Id = 0;
pub(super) const UNIT: Id = 1;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Node {
    /// A position in the order of variables. In a finished family it is the variable itself.
    pub(super) rank: u32,
    pub(super) low: Id,
    pub(super) high: Id,
}

pub(super) struct Family {
    /// Branches come before the nodes that use them.
    pub(super) nodes: Vec<Node>,
    pub(super) root: Id,
}

impl Family {
    pub(super) fn count(&self) -> BigUint {
        let mut counts = vec![BigUint::ZERO, 1u32.into()];
        // The numbers can be long, so each is dropped after its last use.
        let mut last_uses = vec![0; self.nodes.len()];
        let parents = self.nodes.iter().map(|n| [n.low, n.high].map(|id| id as usize)).enumerate();
        parents.clone().for_each(|(id, below)| below.iter().for_each(|&i| last_uses[i] = id));
        for (id, [low, high]) in parents.skip(2) {
            counts.push(&counts[low] + &counts[high]);
            for done in [low, high].into_iter().filter(|&i| last_uses[i] == id) {
                counts[done] = BigUint::ZERO;
            }
        }
        counts.swap_remove(self.root as usize)
    }

    /// A walk whose leaves ban each set.
    pub(super) fn walk(self, top: &Point) -> Paths {
        let branches = Vec::from_iter((self.root != NONE).then_some((self.root, 0)));
        Paths { nodes: Arc::new(self.nodes), bans: Vec::new(), leaf: top.clone(), branches }
    }
}

#[derive(Clone)]
pub(super) struct Paths {
    nodes: Arc<Vec<Node>>,
    /// The variables of the current set, and its leaf.
    bans: Vec<u32>,
    leaf: Point,
    /// The low branches still to take, each with how many of those variables come before it.
    branches: Vec<(Id, usize)>,
}

impl Walk for Paths {
    #[inline]
    fn step(&mut self) -> Step {
        let Some((mut id, kept)) = self.branches.pop() else { return Step::Done };
        let words = self.leaf.words_mut();
        let mut switch = |variable: u32| words[variable as usize / 64] ^= 1 << (variable % 64);
        self.bans.drain(kept..).for_each(&mut switch);
        while id != UNIT {
            let Node { rank: variable, low, high } = self.nodes[id as usize];
            if low != NONE {
                self.branches.push((low, self.bans.len()));
            }
            self.bans.push(variable);
            switch(variable);
            id = high;
        }
        Step::Leaf
    }

    fn write_leaf(&self, _: &Point, leaf: &mut Point) {
        leaf.clone_from(&self.leaf);
    }

    #[inline]
    fn lend_leaf<'a>(&'a self, _: &Point, _: &'a mut Point) -> &'a Point {
        &self.leaf
    }

    fn split(&mut self) -> Option<Box<dyn Walk>> {
        self.branches.get(1)?;
        Some(Box::new(Self { branches: vec![self.branches.remove(0)], ..self.clone() }))
    }

    /// Every step gives a leaf, whose point is all the work.
    fn work(&self) -> u64 {
        0
    }
}
