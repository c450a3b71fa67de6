//! The search for *gaps*: unclassified points with few variables on.
//!
//! A gap lies below no pass. So the search takes a pass that is still above its point, and tries
//! each way of rising out of it. Later branches may not rise in the ways of earlier ones, so no
//! point is met twice. Its time depends on the passes, and not on the number of small points.

use std::ops::ControlFlow::{self, Break, Continue};

use mbf_poset::{Bits, Domain, Knowledge, Literal, Point};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Word operations between two polls of the caller.
const POLL_WORK: u64 = 1 << 16;
/// What a step costs beside its word operations.
const STEP_WORK: u64 = 32;
/// What it costs for each rule, since its point is closed under them.
const RULE_WORK: u64 = 16;
/// The most gaps in a sample. One within a ceiling has a quarter of that.
const MAX_GAPS: usize = 1 << 15;
/// A sample that is so many times smaller than it may be is drawn again, with as much more care.
const RETRY: usize = 4;
/// So many gaps are hoped for from each point with one variable less.
const GAPS_PER_STEP: usize = 8;

/// A gap, which in a sample stands for `weight` of them.
#[derive(Clone, Debug)]
pub(crate) struct Gap {
    pub(crate) literals: Vec<Literal>,
    pub(crate) weight: f32,
}

impl Gap {
    pub(crate) fn at(point: &Point) -> Self {
        let literals = point.ones().map(|i| Literal::at_least(i, point.level(i))).collect();
        Self { literals, weight: 1.0 }
    }

    pub(crate) fn is_below(&self, other: &Self) -> bool {
        let is_met = |own: &Literal| {
            other.literals.iter().any(|its| its.variable == own.variable && its.level >= own.level)
        };
        self.literals.iter().all(is_met)
    }

    pub(crate) fn point(&self, domain: &Domain) -> Point {
        let mut point = domain.bottom();
        self.literals.iter().for_each(|literal| point.set_level(literal.variable, literal.level));
        point
    }
}

/// Where to look for gaps. The domain must not be an explicit poset.
#[derive(Clone, Copy)]
pub(crate) struct Gaps<'a> {
    pub(crate) knowledge: &'a Knowledge,
    /// The most variables that are on.
    pub(crate) size: usize,
    /// The search looks no higher than a gap, unless this says that it cannot be tested.
    pub(crate) is_untestable: &'a dyn Fn(&Point) -> bool,
    /// Polled with the word operations so far.
    pub(crate) gives_up: &'a dyn Fn(u64) -> bool,
}

impl Gaps<'_> {
    /// The first few gaps, which are none only if there are none. `None` if it gave up.
    pub(crate) fn first(self, wanted: usize) -> Option<Vec<Gap>> {
        let mut walk = Walk::new(self, [usize::MAX; 2], wanted);
        let has_ended = walk.start(None).is_continue();
        (has_ended || !walk.found.is_empty()).then_some(walk.found)
    }

    /// The gaps at or below `ceiling`, or a sample of them if there are many.
    pub(crate) fn sample(self, ceiling: Option<&Point>) -> Vec<Gap> {
        let room = if ceiling.is_some() { MAX_GAPS / 4 } else { MAX_GAPS };
        let mut steps = room / GAPS_PER_STEP;
        loop {
            let mut walk = Walk::new(self, [steps, room], usize::MAX);
            let is_cut_short = walk.start(ceiling).is_break();
            let is_thorough = walk.paces.iter().all(|pace| pace.stride == 1);
            if is_cut_short || is_thorough || walk.found.len() * RETRY >= room {
                return walk.found;
            }
            steps *= RETRY;
        }
    }
}

/// It filters without a branch, which would be mispredicted for half of the passes.
fn passes_above<'a>(point: &Point, passes: &[&'a Point]) -> Vec<&'a Point> {
    let (mut above, mut count) = (passes.to_vec(), 0);
    for &pass in passes {
        above[count] = pass;
        count += usize::from(point.is_below(pass));
    }
    above.truncate(count);
    above
}

/// How many of the steps at one depth are taken: all until its room is full, then half, and so on.
#[derive(Clone, Copy)]
struct Pace {
    room: usize,
    stride: usize,
    to_skip: usize,
    taken: usize,
}

struct Walk<'a> {
    gaps: Gaps<'a>,
    domain: &'a Domain,
    has_levels: bool,
    /// The variables of each fail, or forbidden point, that a gap could hold.
    small_fails: Vec<Vec<usize>>,
    /// By the number of variables that are on before a step.
    paces: Vec<Pace>,
    /// The most gaps that it keeps, and the number at which it stops.
    room: usize,
    wanted: usize,
    found: Vec<Gap>,
    work: u64,
    next_poll: u64,
    rng: ChaCha8Rng,
}

impl<'a> Walk<'a> {
    fn new(gaps: Gaps<'a>, [steps, room]: [usize; 2], wanted: usize) -> Self {
        let pace = |on| {
            let room = if on + 1 < gaps.size { steps } else { steps.max(room) };
            Pace { room, stride: 1, to_skip: 0, taken: 0 }
        };
        let domain = gaps.knowledge.domain();
        let fails = gaps.knowledge.answers().iter().filter(|(_, value)| *value);
        let small =
            |fail: &Point| fail.ones().nth(gaps.size).is_none().then(|| fail.ones().collect());
        let forbidden = domain.forbidden().filter_map(|point| small(&point));
        Self {
            small_fails: fails.filter_map(|(fail, _)| small(fail)).chain(forbidden).collect(),
            gaps,
            domain,
            has_levels: has_levels(domain),
            paces: (0..=gaps.size).map(pace).collect(),
            room,
            wanted,
            found: Vec::new(),
            work: 0,
            next_poll: POLL_WORK,
            rng: ChaCha8Rng::seed_from_u64(gaps.knowledge.answers().len() as u64),
        }
    }

    fn start(&mut self, ceiling: Option<&Point>) -> ControlFlow<()> {
        let ceiling = ceiling.unwrap_or(self.domain.ceiling());
        let answers = self.gaps.knowledge.answers().iter();
        let passes: Vec<_> = answers.filter(|(_, value)| !value).map(|(point, _)| point).collect();
        self.visit(&self.domain.bottom(), &passes, ceiling, 1.0)
    }

    /// Looks at and above `point`, which is above none but these of the passes.
    fn visit(
        &mut self,
        point: &Point,
        passes: &[&Point],
        ceiling: &Point,
        weight: f32,
    ) -> ControlFlow<()> {
        self.work += STEP_WORK + ((passes.len() + 1) * point.words().len()) as u64;
        self.work += RULE_WORK * self.domain.rules().len() as u64;
        if self.work > self.next_poll {
            self.next_poll = self.work + POLL_WORK;
            if (self.gaps.gives_up)(self.work) {
                return Break(());
            }
        }
        let on = point.ones().count();
        if on > self.gaps.size || !point.is_below(ceiling) {
            return Continue(());
        }
        let mut passes = passes_above(point, passes);
        if passes.is_empty() {
            if self.gaps.knowledge.implies(point, true) {
                return Continue(());
            }
            self.keep(Gap { weight, ..Gap::at(point) })?;
            if !(self.gaps.is_untestable)(point) {
                return Continue(());
            }
        }
        if on == self.gaps.size && !self.has_levels {
            return Continue(());
        }
        let (floor, exits) = self.exits(point, &passes, ceiling, on);
        if on + 1 == self.gaps.size && !self.has_levels {
            if self.domain.rules().is_empty() {
                return self.finish(point, exits, weight);
            }
            passes.clear();
        }
        let mut ceiling = ceiling.clone();
        for variable in exits.iter() {
            let level = floor.level(variable);
            if let Some(stride) = self.step(on) {
                let higher = self.domain.close(point.with_level(variable, level + 1), true);
                self.visit(&higher, &passes, &ceiling, weight * stride as f32)?;
            }
            ceiling.set_level(variable, level);
        }
        Continue(())
    }

    /// A shortcut for the last of on/off variables: each exit that completes no fail gives a gap.
    fn finish(&mut self, point: &Point, mut exits: Bits, weight: f32) -> ControlFlow<()> {
        let pace = &mut self.paces[self.gaps.size - 1];
        if let Some(rest) = pace.to_skip.checked_sub(exits.len()) {
            pace.to_skip = rest;
            return Continue(());
        }
        self.work += self.small_fails.len() as u64;
        for fail in &self.small_fails {
            let mut lacking = fail.iter().filter(|&&variable| !point[variable]);
            match (lacking.next(), lacking.next()) {
                (None, _) => return Continue(()),
                (Some(&last), None) => exits.remove(last),
                _ => {}
            }
        }
        let stem = Gap::at(point).literals;
        for variable in exits.iter() {
            if let Some(stride) = self.step(self.gaps.size - 1) {
                let literals = [&stem[..], &[Literal::on(variable)]].concat();
                self.keep(Gap { literals, weight: weight * stride as f32 })?;
            }
        }
        Continue(())
    }

    /// A point to rise out of, and the variables by which a gap can do so.
    fn exits<'p>(
        &self,
        point: &'p Point,
        passes: &[&'p Point],
        ceiling: &Point,
        on: usize,
    ) -> (&'p Point, Bits) {
        let passes = if passes.is_empty() { &[point] } else { passes };
        let exits = |pass: &Point| match self.has_levels {
            false => Bits::from_words(ceiling.words()).minus(&pass.words()),
            true => {
                let free = if on == self.gaps.size { point } else { ceiling };
                Bits::of(point.len(), free.ones().filter(|&i| ceiling.level(i) > pass.level(i)))
            }
        };
        if on + 1 == self.gaps.size && !self.has_levels {
            // The last variable must leave all passes at once.
            let mut inside = Bits::empty(point.len());
            passes.iter().for_each(|pass| inside.add_all(&pass.words()));
            return (point, Bits::from_words(ceiling.words()).minus(&inside));
        }
        let each = passes.iter().map(|&pass| (pass, exits(pass)));
        each.min_by_key(|(_, exits)| exits.len()).expect("there is a pass or the point")
    }

    /// Whether to take the next step at this depth, and for how many it then stands.
    #[inline]
    fn step(&mut self, depth: usize) -> Option<usize> {
        let pace = &mut self.paces[depth];
        if pace.to_skip > 0 {
            pace.to_skip -= 1;
            return None;
        }
        pace.taken += 1;
        if pace.taken > pace.room {
            (pace.stride, pace.taken) = (2 * pace.stride, pace.room / 2);
        }
        if pace.stride > 1 {
            pace.to_skip = self.rng.random_range(0..2 * pace.stride - 1);
        }
        Some(pace.stride)
    }

    fn keep(&mut self, gap: Gap) -> ControlFlow<()> {
        if self.found.len() >= self.room {
            let rng = &mut self.rng;
            self.found.retain(|_| rng.random());
            self.found.iter_mut().for_each(|gap| gap.weight *= 2.0);
        }
        self.found.push(gap);
        if self.found.len() < self.wanted { Continue(()) } else { Break(()) }
    }
}

pub(super) fn has_levels(domain: &Domain) -> bool {
    domain.variables().iter().any(|variable| variable.level_count() > 2)
}

/// The number of sets of `size` among `count` things.
pub(crate) fn sets_of(count: usize, size: usize) -> f64 {
    (0..size).map(|i| count.saturating_sub(i) as f64 / (i + 1) as f64).product()
}
