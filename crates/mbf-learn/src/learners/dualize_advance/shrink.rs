//! From a true point to a minimal one: drop groups of variables, halve a group that is needed, and
//! bisect the level of a variable that is.

use std::mem;
use std::ops::Range;

use mbf_poset::{Domain, Literal, Point};

use crate::Answer;

/// After so many untestable points in a row, their neighbours are taken to be untestable too.
const DETOURS: usize = 3;

pub(super) struct Shrink {
    variables: Vec<usize>,
    /// What the variables that proved needed require. Nothing is lowered past it.
    floor: Point,
    /// The groups still to try, as positions in `variables`; the current one is last.
    groups: Vec<Range<usize>>,
    /// Set while the current group is one variable whose level is being bisected.
    levels: Option<Bisection>,
    /// Untestable points in a row.
    misses: usize,
    /// Variables that untestable points left undecided. They get another pass if this one moved.
    undecided: Vec<usize>,
    moved: bool,
}

struct Bisection {
    /// A level that is not true, the untestable levels above it, and a true level.
    marks: Vec<u32>,
    asked: u32,
}

impl Shrink {
    /// Walks in different lanes take the variables in different orders.
    pub(super) fn new(domain: &Domain, start: &Point, lane: u8) -> Self {
        let mut variables =
            Vec::with_capacity(start.words().iter().map(|w| w.count_ones() as usize).sum());
        variables.extend(start.ones());
        let first = start.len() * usize::from(lane.reverse_bits()) / 256;
        let before = variables.partition_point(|&variable| variable < first);
        if !domain.rules().is_empty() {
            // A variable is tried before those that it requires, so one find settles a whole chain.
            let mut heights = vec![0; start.len()];
            for rule in domain.rules().iter().rev() {
                heights[rule.variable] = heights[rule.variable].max(heights[rule.required] + 1);
            }
            variables.sort_by_key(|&variable| heights[variable]);
        }
        variables.rotate_left(before);
        Self::over(variables, domain.bottom())
    }

    fn over(variables: Vec<usize>, floor: Point) -> Self {
        let mut groups = Vec::with_capacity(16);
        groups.push(0..variables.len());
        Self {
            variables,
            floor,
            groups,
            levels: None,
            misses: 0,
            undecided: Vec::new(),
            moved: false,
        }
    }

    /// The next point to try below `point`, the lowest that was true so far.
    pub(super) fn next(&mut self, domain: &Domain, point: &Point) -> Option<Point> {
        loop {
            let Some(group) = self.groups.last() else {
                if !self.moved || self.undecided.is_empty() {
                    return None;
                }
                *self = Self::over(mem::take(&mut self.undecided), self.floor.clone());
                continue;
            };
            let (group, mut lower) = (&self.variables[group.clone()], point.clone());
            if let Some(levels) = &mut self.levels {
                match levels.next(self.misses) {
                    Some(level) => lower.set_level(group[0], level),
                    None if levels.marks.len() > 2 => self.undecided.push(group[0]),
                    None if self.undecided.last() == group.first() => {}
                    None => {
                        let level = point.level(group[0]);
                        domain.assume(&mut self.floor, Literal::at_least(group[0], level));
                    }
                }
            } else {
                let spared = spared(group, self.misses);
                let dropped = group.iter().filter(|&&i| Some(i) != spared);
                dropped.for_each(|&i| lower.set_level(i, self.floor.level(i)));
            }
            if lower != *point {
                return Some(domain.close(lower, false));
            }
            self.undecided.extend(spared(group, self.misses).filter(|_| self.levels.is_none()));
            self.finish_group();
        }
    }

    /// Takes the reply to the question that [`next`](Self::next) gave for `point`.
    pub(super) fn reply(&mut self, reply: Answer, domain: &Domain, point: &Point) {
        let Some(group) = self.groups.last().cloned() else { return };
        let variables = &self.variables[group.clone()];
        let missed = self.misses;
        self.misses = if reply == Answer::Untestable { missed + 1 } else { 0 };
        self.moved |= reply == Answer::True;
        if let Some(levels) = &mut self.levels {
            levels.reply(reply);
        } else if reply == Answer::True {
            self.undecided.extend(spared(variables, missed));
            self.finish_group();
        } else if let [variable] = *variables {
            self.undecided.extend((reply == Answer::Untestable).then_some(variable));
            match [self.floor.level(variable), point.level(variable)] {
                [low, high] if low + 1 < high => {
                    self.levels = Some(Bisection { marks: vec![low, high], asked: 0 });
                }
                [_, level] => {
                    if reply == Answer::False && !domain.rules().is_empty() {
                        domain.assume(&mut self.floor, Literal::at_least(variable, level));
                    }
                    self.finish_group();
                }
            }
        } else if reply == Answer::False || self.misses == DETOURS.min(group.len()) {
            let middle = group.start.midpoint(group.end);
            self.finish_group();
            self.groups.extend([group.start..middle, middle..group.end]);
        }
    }

    fn finish_group(&mut self) {
        self.groups.pop();
        (self.levels, self.misses) = (None, 0);
    }
}

/// The variable that is left on to get around an untestable point.
fn spared(group: &[usize], misses: usize) -> Option<usize> {
    match misses {
        0 => None,
        1 => group.first().copied(),
        _ => group.last().copied(),
    }
}

impl Bisection {
    /// The middle of the widest gap between marks; after many misses, of the wider outer gap.
    fn next(&mut self, misses: usize) -> Option<u32> {
        let gaps = self.marks.array_windows().enumerate();
        let gaps = gaps.filter(|&(i, _)| misses < DETOURS || i == 0 || i == self.marks.len() - 2);
        let &[low, high] = gaps.map(|(_, gap)| gap).max_by_key(|[low, high]| high - low)?;
        self.asked = low.midpoint(high);
        (self.asked > low).then_some(self.asked)
    }

    fn reply(&mut self, reply: Answer) {
        let slot = self.marks.partition_point(|&level| level < self.asked);
        self.marks.insert(slot, self.asked);
        match reply {
            Answer::True => self.marks.truncate(slot + 1),
            Answer::False => _ = self.marks.drain(..slot),
            Answer::Untestable => {}
        }
    }
}
