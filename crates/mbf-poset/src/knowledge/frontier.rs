//! The lowest true or highest false points of a set, indexed for "does one of them settle this?".
//!
//! Each point has a *key*: a row of bits such that a member settles a point only if the member's
//! key is a subset of the point's.

use std::mem;

use smallvec::SmallVec;

use super::antichain::Antichain;
use crate::{Domain, Point, Side};

/// A variable with more levels has them rounded in keys, so that matches need checking.
const MAX_STEPS: u32 = 64;
/// So few members are quicker to compare one by one.
const FEW: usize = 4;
/// The index is rebuilt once it has so many slots for each member, and so many more.
const SLOTS_PER_MEMBER: usize = 2;
const SPARE_SLOTS: usize = 256;
/// It is also rebuilt in sorted order once it has grown by a quarter and so many more. Members that
/// lie together then agree on some bits, so a search passes over most blocks at a glance.
const MAX_UNSORTED: usize = 2048;

type Key = SmallVec<[u64; 16]>;

#[derive(Clone, Debug)]
pub(super) struct Frontier {
    keys: Keys,
    index: Antichain,
    slots: Vec<Option<Point>>,
    /// Most members are soon replaced, so their slots are used again where the index allows it.
    vacant: Vec<usize>,
    len: usize,
    /// How many members there were when they were last sorted.
    sorted: usize,
}

/// A key has a bit for each variable, then one for each further level; inverted for false points.
#[derive(Clone, Debug)]
struct Keys {
    side: Side,
    /// For each variable of a domain with levels: where its further bits start, and its top level.
    fields: Vec<(usize, u32)>,
    /// Every bit that is in use.
    all: Vec<u64>,
    exact: bool,
}

impl Frontier {
    pub(super) fn new(domain: &Domain, side: Side) -> Self {
        let keys = Keys::new(domain, side);
        let (slots, vacant) = (Vec::new(), Vec::new());
        Self { keys, index: Antichain::default(), slots, vacant, len: 0, sorted: 0 }
    }

    /// Whether a member settles `point`.
    pub(super) fn settles(&self, point: &Point) -> bool {
        let Keys { side, exact, .. } = self.keys;
        if self.slots.len() <= FEW {
            return self.members().any(|member| member.implies(side, point));
        }
        let confirms = |id: usize| exact || self.slots[id].iter().any(|m| m.implies(side, point));
        self.index.any::<false>(&self.keys.of(point, !side), confirms)
    }

    /// Adds a point that no member settles, and drops the members that it settles.
    pub(super) fn insert(&mut self, point: Point) {
        let (side, before) = (self.keys.side, self.vacant.len());
        let key = self.keys.of(&point, side);
        let count = self.slots.len();
        let mut drop_if_settled = |id: usize| {
            self.vacant.extend(self.slots[id].take_if(|old| point.implies(side, old)).map(|_| id));
            false
        };
        if count <= FEW {
            (0..count).for_each(|id| _ = drop_if_settled(id));
        } else {
            self.index.any::<true>(&key, drop_if_settled);
        }
        self.vacant[before..].iter().for_each(|&id| self.index.remove(id));
        self.len = self.len + 1 - (self.vacant.len() - before);
        while let Some(id) = self.vacant.pop() {
            if self.index.replace(id, &key) {
                self.slots[id] = Some(point);
                return;
            }
        }
        self.index.push(&key);
        self.slots.push(Some(point));
        let is_jumbled = self.slots.len() > self.sorted + self.sorted / 4 + MAX_UNSORTED;
        if is_jumbled || self.slots.len() > SLOTS_PER_MEMBER * self.len + SPARE_SLOTS {
            self.slots.retain(Option::is_some);
            if is_jumbled {
                self.slots.sort();
                self.sorted = self.len;
            }
            self.index = Antichain::default();
            self.slots.iter().flatten().for_each(|m| self.index.push(&self.keys.of(m, side)));
        }
    }

    pub(super) fn members(&self) -> impl Iterator<Item = &Point> {
        self.slots.iter().flatten()
    }
}

/// The lowest (true side) or highest of these points, in the order of `Ord`. Only a point of
/// another weight can settle one, so points of one weight are never compared.
pub(crate) fn outermost(domain: &Domain, mut points: Vec<Point>, side: Side) -> Vec<Point> {
    points.sort_by_cached_key(|point| if side { point.weight() } else { !point.weight() });
    let (mut earlier, mut layer, mut weight) = (Frontier::new(domain, side), Vec::new(), 0);
    for point in points {
        if mem::replace(&mut weight, point.weight()) != weight {
            for point in layer.drain(..) {
                earlier.index.push(&earlier.keys.of(&point, side));
                earlier.slots.push(Some(point));
            }
        }
        layer.extend(Some(point).filter(|point| !earlier.settles(point)));
    }
    layer.extend(earlier.slots.into_iter().flatten());
    layer.sort_unstable();
    layer.dedup();
    layer
}

impl Keys {
    fn new(domain: &Domain, side: Side) -> Self {
        let ceiling = &domain.0.ceiling;
        let (mut fields, mut bits) = (Vec::new(), ceiling.len());
        for (variable, top) in ceiling.high_levels() {
            fields.resize(variable + 1, (bits, top));
            bits += top.min(MAX_STEPS) as usize - 1;
        }
        let words = bits.div_ceil(64).max(1);
        let exact = fields.iter().all(|&(_, top)| top <= MAX_STEPS);
        let mut keys = Self { side, fields, all: vec![0; words], exact };
        keys.all = keys.of(ceiling, true).to_vec();
        keys
    }

    /// The levels that `point` reaches (`reached`), or those that it does not.
    #[inline]
    fn of(&self, point: &Point, reached: bool) -> Key {
        let mut key = Key::from_buf_and_len([0; 16], self.all.len().min(16));
        if self.all.len() > 16 {
            key.resize(self.all.len(), 0);
        }
        let words = &mut key[..];
        words.iter_mut().zip(point.words()).for_each(|(word, on)| *word |= on);
        for (variable, level) in point.high_levels() {
            let (start, top) = self.fields[variable];
            let steps = if top <= MAX_STEPS {
                u64::from(level)
            } else {
                (u64::from(level) * u64::from(MAX_STEPS) / u64::from(top)).max(1)
            };
            let field = ((1u128 << (steps - 1)) - 1) << (start % 64);
            let halves = [field as u64, (field >> 64) as u64];
            words[start / 64..].iter_mut().zip(halves).for_each(|(word, half)| *word |= half);
        }
        if !reached {
            words.iter_mut().zip(&self.all).for_each(|(word, all)| *word ^= all);
        }
        key
    }
}
