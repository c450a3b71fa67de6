//! Symmetric chains of cubes and grids.
//!
//! Write a variable with m steps at level j as j closing brackets followed by m - j opening ones,
//! first variable first. A point is the bottom of a chain if every closing bracket has a partner.
//! The chain turns the opening brackets without one into closing brackets, from the left.

use crate::{Domain, Point, ones};

/// One of a grid's [symmetric chains](Domain::symmetric_chains). It leads from its bottom to its
/// top a level at a time, raising the first variables first.
///
/// ```
/// # use mbf_poset::{Domain, Point};
/// let chain = Domain::grid([3, 2])?.symmetric_chains(true).unwrap().next().unwrap();
/// assert_eq!(chain.steps(), 3);
/// assert_eq!(chain.point(2), Point::from_levels([2, 0]));
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymmetricChain {
    bottom: Point,
    top: Point,
    steps: u64,
}

impl SymmetricChain {
    /// The number of steps from bottom to top: one less than the number of points.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The point so many steps above the bottom, or the top if there are fewer. O(variables).
    #[inline]
    pub fn point(&self, mut steps: u64) -> Point {
        if let (Some(bottom), Some(top)) = (self.bottom.word(), self.top.word()) {
            let mut waiting = top ^ bottom;
            (0..steps.min(self.steps)).for_each(|_| waiting &= waiting - 1);
            return Point::from_words(self.top.len(), [top ^ waiting]);
        }
        let mut point = self.bottom.clone();
        for variable in ones(self.top.words().iter().copied()) {
            let level = point.level(variable);
            let rise = steps.min(u64::from(self.top.level(variable) - level));
            if rise > 0 {
                point.set_level(variable, level + rise as u32);
                steps -= rise;
            }
        }
        point
    }
}

impl Domain {
    /// Partitions a cube or grid into the fewest chains, each symmetric about the middle layer:
    /// Hansel's chains, as de Bruijn, Tengbergen and Kruyswijk build them. `None` for other domains.
    ///
    /// They come lazily, longest or shortest first, and within a length in the order of their
    /// bottom points. Each takes O(variables) time at worst, and no more memory is held.
    ///
    /// ```
    /// let chains = mbf_poset::Domain::cube(4)?.symmetric_chains(false).unwrap();
    /// assert!(chains.map(|chain| chain.steps() + 1).eq([1, 1, 3, 3, 3, 5]));
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn symmetric_chains(
        &self,
        longest_first: bool,
    ) -> Option<impl Iterator<Item = SymmetricChain> + use<>> {
        self.is_grid().then(|| Odometer::new(self, longest_first))
    }
}

/// The steps of the chains that some variables have: every other number from `least` to `most`.
#[derive(Clone, Copy)]
struct Span {
    least: i64,
    most: i64,
}

/// One variable of the current chain.
struct Digit {
    steps: i64,
    /// What the earlier variables can make.
    earlier: Span,
    /// The steps of the chain of the variables up to this one.
    needed: i64,
    /// How many of those the later variables take away.
    taken: i64,
    level: i64,
    last_level: i64,
}

/// Counts through the bottom points of the chains of each length.
struct Odometer {
    digits: Vec<Digit>,
    span: Span,
    longest_first: bool,
    chain: SymmetricChain,
    /// On a cube of up to 64 variables, the bottom and the top are kept here, which is quicker.
    words: Option<[u64; 2]>,
    started: bool,
}

impl Odometer {
    fn new(domain: &Domain, longest_first: bool) -> Self {
        let (mut span, mut longest) = (Span { least: 0, most: 0 }, 0);
        let digits = domain.variables().iter().map(|variable| {
            let (steps, earlier) = (i64::from(variable.level_count()) - 1, span);
            let most = earlier.most + steps;
            longest = steps.max(longest);
            span = Span { least: (2 * longest - most).max(most % 2), most };
            Digit { steps, earlier, needed: 0, taken: 0, level: 0, last_level: 0 }
        });
        let digits = digits.collect();
        let chain = SymmetricChain { bottom: domain.bottom(), top: domain.bottom(), steps: 0 };
        let words = (domain.is_cube() && domain.variables().len() <= 64).then_some([0; 2]);
        Self { digits, span, longest_first, chain, words, started: false }
    }

    /// Moves to the first chain of the next length.
    fn next_length(&mut self) -> Option<()> {
        let Span { least, most } = self.span;
        let (first, stride) = if self.longest_first { (most, -2) } else { (least, 2) };
        let steps = if self.started { self.chain.steps as i64 + stride } else { first };
        (least..=most).contains(&steps).then(|| {
            (self.started, self.chain.steps) = (true, steps as u64);
            self.reset(self.digits.len(), steps, 0);
        })
    }

    /// Sets the first `count` variables as low as they can be for a chain of `needed` steps.
    fn reset(&mut self, count: usize, mut needed: i64, mut taken: i64) {
        for variable in (0..count).rev() {
            let digit = &mut self.digits[variable];
            let excess = digit.steps - needed;
            digit.level = excess.max((digit.earlier.least + excess) / 2).max(0);
            digit.last_level = digit.steps.min((digit.earlier.most + excess) / 2);
            (digit.needed, digit.taken) = (needed, taken);
            (needed, taken) = self.apply(variable);
        }
    }

    /// Writes a digit into the chain, and returns `needed` and `taken` for the one before it.
    #[inline]
    fn apply(&mut self, variable: usize) -> (i64, i64) {
        let Digit { steps, needed, taken, level, .. } = self.digits[variable];
        let partnered = taken.min(steps - level);
        if let Some([bottom, top]) = &mut self.words {
            *bottom = *bottom & !(1 << variable) | (level as u64) << variable;
            *top = *top & !(1 << variable) | ((steps - partnered) as u64) << variable;
        } else {
            self.chain.bottom.set_level(variable, level as u32);
            self.chain.top.set_level(variable, (steps - partnered) as u32);
        }
        (needed - steps + 2 * level, taken - partnered + level)
    }
}

impl Iterator for Odometer {
    type Item = SymmetricChain;

    fn next(&mut self) -> Option<SymmetricChain> {
        match self.digits.iter().position(|digit| digit.level < digit.last_level) {
            Some(variable) => {
                self.digits[variable].level += 1;
                let (needed, taken) = self.apply(variable);
                self.reset(variable, needed, taken);
            }
            None => self.next_length()?,
        }
        let Some([bottom, top]) = self.words else { return Some(self.chain.clone()) };
        let point = |word| Point::from_words(self.digits.len(), [word]);
        Some(SymmetricChain { bottom: point(bottom), top: point(top), steps: self.chain.steps })
    }
}
