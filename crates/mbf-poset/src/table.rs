//! Bit tables for small grids. The first variables pick a bit in a word, and the rest a word.

use crate::{Domain, Point, ones};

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
    pub(crate) fn new(domain: &Domain) -> Option<Self> {
        if !domain.is_grid() {
            return None;
        }
        let (mut axes, mut inner_axes, mut bits, mut words) = (Vec::new(), 0, 1usize, 1usize);
        for variable in domain.0.ceiling.ones() {
            let levels = domain.variables()[variable].level_count() as usize;
            let inner = words == 1 && levels <= 64 / bits;
            let size = if inner { &mut bits } else { &mut words };
            axes.push(Axis { variable, levels, stride: *size });
            *size = size.checked_mul(levels).filter(|&size| size <= MAX_WORDS)?;
            inner_axes += usize::from(inner);
        }
        let below = |a, b| axes[..inner_axes].iter().all(|axis| axis.level(a) <= axis.level(b));
        let mask = |keep: &dyn Fn(usize) -> bool| (0..bits).map(|b| u64::from(keep(b)) << b).sum();
        let cones = (0..bits).map(|a| [mask(&|b| below(b, a)), mask(&|b| below(a, b))]).collect();
        let (variables, is_cube) = (domain.variables().len(), domain.is_cube());
        Some(Self { axes, inner_axes, variables, is_cube, words, cones })
    }

    pub(crate) fn points(&self) -> usize {
        self.words * self.cones.len()
    }

    /// The word and the bit of a point of the grid.
    #[inline]
    fn locate(&self, point: &Point) -> (usize, usize) {
        if self.is_cube {
            let index = point.words().first().map_or(0, |&word| word as usize);
            return (index / 64, index % 64);
        }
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
#[derive(Clone)]
pub(crate) struct Table {
    words: Vec<u64>,
    up: bool,
    pub(crate) count: usize,
}

impl Table {
    pub(crate) fn new(layout: &Layout, up: bool) -> Self {
        Self { words: vec![0; layout.words], up, count: 0 }
    }

    #[inline]
    pub(crate) fn contains(&self, layout: &Layout, point: &Point) -> bool {
        let (word, bit) = layout.locate(point);
        self.words[word] >> bit & 1 == 1
    }

    /// Adds the cone of `point`, visiting only the words that change and their neighbours.
    pub(crate) fn insert(&mut self, layout: &Layout, point: &Point) {
        let (word, bit) = layout.locate(point);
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
        let outer = &layout.axes[layout.inner_axes..];
        let mut levels = vec![0; outer.len()];
        let mut points = Vec::new();
        for (index, &word) in self.words.iter().enumerate() {
            let mut own = word;
            for (axis, &level) in outer.iter().zip(&levels).take_while(|_| word != 0) {
                if self.up && level > 0 {
                    own &= !self.words[index - axis.stride];
                } else if !self.up && level + 1 < axis.levels {
                    own &= !self.words[index + axis.stride];
                }
            }
            let alone = |&bit: &usize| word & layout.cones[bit][usize::from(!self.up)] == 1 << bit;
            points.extend(ones([own]).filter(alone).map(|bit| layout.point(index, bit)));
            for (axis, level) in outer.iter().zip(&mut levels) {
                *level = if *level + 1 == axis.levels { 0 } else { *level + 1 };
                if *level > 0 {
                    break;
                }
            }
        }
        points
    }
}
