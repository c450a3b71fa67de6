//! Bit tables for small grids. The first variables pick a bit in a word, and the rest a word.

use bitvec::field::BitField;
use bitvec::slice::BitSlice;
use bitvec::vec::BitVec;
use smallvec::{SmallVec, smallvec};

use crate::bits::to_table;
use crate::{Point, Word, ones};

/// 8 MiB a table: a cube of 26 variables.
const MAX_WORDS: usize = 1 << 20;

/// Where each point of a grid lies in a table.
#[derive(Clone)]
pub(crate) struct Layout {
    /// Each variable that has more than one level: those within a word, then the others.
    axes: Vec<Axis>,
    inner_axes: usize,
    variables: usize,
    is_cube: bool,
    pub(crate) words: usize,
    /// For each bit of a word, its lower and its upper cone within the word.
    cones: Vec<[u64; 2]>,
    /// For each axis within a word, the bits that are above its level 0.
    raised: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Axis {
    variable: usize,
    levels: usize,
    stride: usize,
}

impl Axis {
    fn level(self, index: usize) -> usize {
        index / self.stride % self.levels
    }
}

impl Layout {
    /// The layout of the grid with this top, if it is small enough.
    pub(crate) fn new(top: &Point) -> Option<Self> {
        let (mut axes, mut inner_axes, mut bits, mut words) = (Vec::new(), 0, 1usize, 1usize);
        for variable in top.ones() {
            let levels = (top.level(variable) as usize).checked_add(1)?;
            let inner = words == 1 && levels <= 64 / bits;
            let size = if inner { &mut bits } else { &mut words };
            axes.push(Axis { variable, levels, stride: *size });
            *size = size.checked_mul(levels).filter(|&size| size <= MAX_WORDS)?;
            inner_axes += usize::from(inner);
        }
        let below = |a, b| axes[..inner_axes].iter().all(|axis| axis.level(a) <= axis.level(b));
        let mask = |keep: &dyn Fn(usize) -> bool| (0..bits).map(|b| u64::from(keep(b)) << b).sum();
        let cones = (0..bits).map(|a| [mask(&|b| below(b, a)), mask(&|b| below(a, b))]).collect();
        let raised = axes[..inner_axes].iter().map(|axis| mask(&|b| axis.level(b) > 0)).collect();
        let (variables, is_cube) =
            (top.len(), axes.len() == top.len() && top.high_levels().next().is_none());
        Some(Self { axes, inner_axes, variables, is_cube, words, cones, raised })
    }

    pub(crate) fn points(&self) -> usize {
        self.words * self.cones.len()
    }

    /// The word and the bit of a point of the grid.
    #[inline(always)]
    fn locate(&self, point: &Point) -> (usize, usize) {
        match point.word().filter(|_| self.is_cube) {
            Some(index) => (index as usize / 64, index as usize % 64),
            None => self.locate_by_levels(point),
        }
    }

    #[inline(never)]
    fn locate_by_levels(&self, point: &Point) -> (usize, usize) {
        let (inner, outer) = self.axes.split_at(self.inner_axes);
        let index = |axes: &[Axis]| -> usize {
            axes.iter().map(|axis| point.level(axis.variable) as usize * axis.stride).sum()
        };
        (index(outer), index(inner))
    }

    fn point(&self, word: usize, bit: usize) -> Point {
        if self.is_cube {
            return Point::from_words(self.variables, [(word * 64 + bit) as u64]);
        }
        let mut point = Point::zero(self.variables);
        for (i, axis) in self.axes.iter().enumerate() {
            let index = if i < self.inner_axes { bit } else { word };
            point.set_level(axis.variable, axis.level(index) as u32);
        }
        point
    }
}

/// A set of grid points that is closed upwards (`up`) or downwards.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    words: Vec<u64>,
    up: bool,
    pub(crate) count: usize,
}

impl Table {
    pub(crate) fn new(layout: &Layout, up: bool) -> Self {
        Self { words: vec![0; layout.words], up, count: 0 }
    }

    /// The set with a bit for each point in the order of `Ord`, if it is closed upwards.
    pub(crate) fn from_bits(layout: &Layout, bits: &BitSlice<Word>) -> Option<Self> {
        let words: Vec<u64> = bits.chunks(layout.cones.len()).map(BitField::load_le).collect();
        let count = words.iter().map(|word| word.count_ones() as usize).sum();
        let table = Self { words, up: true, count };
        let mut is_closed = true;
        table.scan(layout, |_, word, implied| is_closed &= implied & !word == 0);
        is_closed.then_some(table)
    }

    /// A bit for each point in the order of `Ord`.
    pub(crate) fn into_bits(self, layout: &Layout) -> BitVec<Word> {
        if layout.cones.len() == 64 {
            return to_table(&self.words, layout.points());
        }
        let mut bits = BitVec::repeat(false, layout.points());
        bits.chunks_mut(layout.cones.len()).zip(self.words).for_each(|(to, w)| to.store_le(w));
        bits
    }

    /// The other points, which are closed in the other direction.
    pub(crate) fn complement(&self, layout: &Layout) -> Self {
        let words = self.words.iter().map(|word| word ^ layout.cones[0][1]).collect();
        Self { words, up: !self.up, count: layout.points() - self.count }
    }

    #[inline]
    pub(crate) fn contains(&self, layout: &Layout, point: &Point) -> bool {
        let (word, bit) = layout.locate(point);
        self.words[word] >> bit & 1 == 1
    }

    /// Adds the cone of `point`, visiting only the words that change and their neighbours.
    pub(crate) fn insert(&mut self, layout: &Layout, point: &Point) {
        let (word, bit) = layout.locate(point);
        if layout.is_cube {
            let free = if self.up { word ^ (layout.words - 1) } else { word };
            return self.spread_in_cube(word, layout.cones[bit][usize::from(self.up)], free);
        }
        // For each outer axis with room in the cone: the step between words, and how many fit.
        let mut steps = [(0isize, 0u32); MAX_WORDS.ilog2() as usize];
        let mut count = 0;
        for axis in &layout.axes[layout.inner_axes..] {
            let (level, stride) = (point.level(axis.variable), axis.stride as isize);
            steps[count] =
                if self.up { (stride, axis.levels as u32 - 1 - level) } else { (-stride, level) };
            count += usize::from(steps[count].1 > 0);
        }
        self.spread(word, layout.cones[bit][usize::from(self.up)], &steps[..count]);
    }

    /// Looks at all neighbours before it branches on any, so that their cache misses overlap.
    fn spread_in_cube(&mut self, word: usize, mask: u64, free: usize) {
        self.count += (mask & !self.words[word]).count_ones() as usize;
        self.words[word] |= mask;
        let lacks = |axis: usize| usize::from(mask & !self.words[word ^ 1 << axis] != 0) << axis;
        let mut free = ones([free as u64]).map(lacks).sum::<usize>();
        while free != 0 {
            let axis = free.trailing_zeros();
            free &= free - 1;
            self.spread_in_cube(word ^ 1 << axis, mask, free);
        }
    }

    fn spread(&mut self, word: usize, mask: u64, steps: &[(isize, u32)]) {
        self.count += (mask & !self.words[word]).count_ones() as usize;
        self.words[word] |= mask;
        for (i, &(step, room)) in steps.iter().enumerate() {
            let mut next = word;
            for _ in 0..room {
                next = next.wrapping_add_signed(step);
                if mask & !self.words[next] == 0 {
                    break;
                }
                self.spread(next, mask, &steps[i + 1..]);
            }
        }
    }

    /// The points whose cones make up the set, in the order of `Ord`.
    pub(crate) fn generators(&self, layout: &Layout) -> Vec<Point> {
        let mut points = Vec::new();
        self.scan(layout, |index, word, implied| {
            points.extend(ones([word & !implied]).map(|bit| layout.point(index, bit)));
        });
        points
    }

    /// Visits each word with its index, and with its bits that lie one step beyond a set bit.
    fn scan(&self, layout: &Layout, mut visit: impl FnMut(usize, u64, u64)) {
        let (inner, outer) = layout.axes.split_at(layout.inner_axes);
        let mut implied: SmallVec<[u64; 4]> = smallvec![0; self.words.len()];
        for (axis, raised) in inner.iter().zip(&layout.raised) {
            let step = |w: u64| {
                if self.up { w << axis.stride & raised } else { (w & raised) >> axis.stride }
            };
            implied.iter_mut().zip(&self.words).for_each(|(to, &from)| *to |= step(from));
        }
        for axis in outer {
            let (to, from) = if self.up { (axis.stride, 0) } else { (0, axis.stride) };
            let period = axis.stride * axis.levels;
            for (implied, words) in implied.chunks_mut(period).zip(self.words.chunks(period)) {
                implied[to..].iter_mut().zip(&words[from..]).for_each(|(to, from)| *to |= from);
            }
        }
        (self.words.iter().zip(implied).enumerate())
            .for_each(|(i, (&word, by))| visit(i, word, by));
    }
}
