use std::cmp::Ordering;
use std::{fmt, iter, ops};

use crate::bits::ones;
use crate::words::Words;

/// "This variable is at this level or above", or its negation. A switch is on at level 1.
///
/// ```
/// # use mbf_poset::{Domain, Literal};
/// assert_eq!(Literal::off(1).describe(&Domain::named(["a", "b"])?), "not b");
/// assert_eq!(!Literal::off(1), Literal::at_least(1, 1));
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    /// The variable's index.
    pub variable: usize,
    /// The threshold, from 1.
    pub level: u32,
    /// Whether the variable must reach the threshold, or else stay below it.
    pub positive: bool,
}

impl Literal {
    /// The variable is at this level or above.
    pub fn at_least(variable: usize, level: u32) -> Self {
        Self { variable, level, positive: true }
    }

    /// The variable is on.
    pub fn on(variable: usize) -> Self {
        Self::at_least(variable, 1)
    }

    /// The variable is off.
    pub fn off(variable: usize) -> Self {
        !Self::on(variable)
    }

    /// Whether it is true at `point`.
    #[inline]
    pub fn holds(self, point: &Point) -> bool {
        point.reaches(self.variable, self.level) == self.positive
    }
}

impl ops::Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { positive: !self.positive, ..self }
    }
}

/// A level for each variable. An on/off variable is off at level 0 and on at level 1.
///
/// The order that matters for monotonicity is [`is_below`](Self::is_below). `Ord` is a total order
/// that extends it: points compare as numbers whose last variable is the highest digit.
///
/// A point takes a bit a variable and a word for each level above 1, and does not allocate for up
/// to 128 on/off variables. Reading or setting a variable is O(1) on those; other methods make one
/// pass over the words. A variable past the last one panics, like any index out of range.
///
/// ```
/// use mbf_poset::Point;
///
/// let point = Point::from_levels([1, 0, 3]);
/// assert!(point[0] && !point[1] && point.level(2) == 3);
/// assert_eq!((point.get(2), point.get(3)), (Some(3), None));
/// assert!(point.ones().eq([0, 2]));
/// assert!(Point::from_ones(3, [2]).is_below(&point));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Point {
    /// A bit for each variable above level 0, then `variable << 32 | level` for each variable above
    /// level 1, sorted.
    words: Words,
    len: usize,
}

impl Point {
    /// The point of `len` variables with everything off.
    #[inline]
    pub fn zero(len: usize) -> Self {
        Self { words: Words::zero(len.div_ceil(64)), len }
    }

    /// The point of `len` variables with just these on.
    pub fn from_ones(len: usize, ones: impl IntoIterator<Item = usize>) -> Self {
        let mut point = Self::zero(len);
        ones.into_iter().for_each(|variable| point.set_level(variable, 1));
        point
    }

    /// The point with these levels, one for each variable.
    pub fn from_levels(levels: impl IntoIterator<Item = u32>) -> Self {
        let levels = Vec::from_iter(levels);
        let mut point = Self::zero(levels.len());
        levels
            .into_iter()
            .enumerate()
            .for_each(|(variable, level)| point.set_level(variable, level));
        point
    }

    /// The point of `len` on/off variables where variable `i` is bit `i % 64` of word `i / 64`.
    /// Missing words count as zero, and bits from `len` on are dropped.
    #[inline]
    pub fn from_words(len: usize, words: impl IntoIterator<Item = u64>) -> Self {
        if (1..=64).contains(&len) {
            let word = words.into_iter().next().unwrap_or(0);
            return Self { words: Words::One(word & u64::MAX >> (64 - len)), len };
        }
        let mut point = Self::zero(len);
        point.words.iter_mut().zip(words).for_each(|(slot, word)| *slot = word);
        if !len.is_multiple_of(64) {
            point.words[len / 64] &= (1 << (len % 64)) - 1;
        }
        point
    }

    /// The point of `len` on/off variables with just these words.
    pub(crate) fn with_words(len: usize, words: Words) -> Self {
        Self { words, len }
    }

    /// The one word of up to 64 variables without a higher level, unless it is shared.
    #[inline(always)]
    pub(crate) fn word(&self) -> Option<u64> {
        if let Words::One(word) = self.words { Some(word) } else { None }
    }

    /// The number of variables.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no variables.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The level of a variable, or `None` if there is no such variable.
    #[inline]
    pub fn get(&self, variable: usize) -> Option<u32> {
        (variable < self.len).then(|| self.level(variable))
    }

    /// The level of a variable.
    #[inline]
    #[track_caller]
    pub fn level(&self, variable: usize) -> u32 {
        self.check_index(variable);
        let (bits, entries) = self.words.split_at(self.len.div_ceil(64));
        if bits[variable / 64] >> (variable % 64) & 1 == 0 {
            return 0;
        }
        find_entry(entries, variable).map_or(1, |slot| entries[slot] as u32)
    }

    /// Whether a variable is at this level or above.
    #[inline(always)]
    pub(crate) fn reaches(&self, variable: usize, level: u32) -> bool {
        if level == 1 { self[variable] } else { self.level(variable) >= level }
    }

    /// Sets the level of a variable.
    #[inline]
    pub fn set_level(&mut self, variable: usize, level: u32) {
        self.check_index(variable);
        let words = &mut *self.words;
        let word = &mut words[variable / 64];
        *word = *word & !(1 << (variable % 64)) | u64::from(level > 0) << (variable % 64);
        if level > 1 || words.len() > self.len.div_ceil(64) {
            self.set_high(variable, level);
        }
    }

    fn set_high(&mut self, variable: usize, level: u32) {
        let entry = (variable as u64) << 32 | u64::from(level);
        let start = self.len.div_ceil(64);
        match (find_entry(&self.words[start..], variable), level > 1) {
            (Ok(slot), true) => self.words[start + slot] = entry,
            (Ok(slot), false) => self.words.remove(start + slot),
            (Err(slot), true) => self.words.insert(start + slot, entry),
            (Err(_), false) => {}
        }
    }

    /// A copy with one variable changed.
    #[inline]
    #[must_use]
    pub fn with_level(&self, variable: usize, level: u32) -> Self {
        let mut point = self.clone();
        point.set_level(variable, level);
        point
    }

    /// The variables that are above level 0, in rising order.
    #[inline]
    pub fn ones(&self) -> impl Iterator<Item = usize> + '_ {
        ones(self.words().iter().copied())
    }

    /// The sum of the levels: for on/off variables, how many are on.
    pub fn weight(&self) -> u64 {
        let on = self.words().iter().map(|word| u64::from(word.count_ones()));
        on.chain(self.high_levels().map(|(_, level)| u64::from(level - 1))).sum()
    }

    /// A bit for each variable, set if it is above level 0.
    #[cfg(any(target_pointer_width = "64", target_endian = "little"))]
    pub fn bits(&self) -> &bitvec::slice::BitSlice<crate::Word> {
        &crate::bits::as_slice(self.words())[..self.len]
    }

    /// The words behind [`bits`](Self::bits), for hot loops. Spare bits are zero.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words[..self.len.div_ceil(64)]
    }

    /// The same words of a point of on/off variables. Spare bits must stay zero.
    #[inline]
    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    /// Whether no level of this point exceeds that of `other`. A point is below itself.
    #[inline]
    pub fn is_below(&self, other: &Self) -> bool {
        match (&self.words, &other.words) {
            (Words::One(ours), Words::One(theirs)) => ours & !theirs == 0,
            (Words::Two(ours), Words::Two(theirs)) if self.len.min(other.len) > 64 => {
                ours[0] & !theirs[0] | ours[1] & !theirs[1] == 0
            }
            _ => self.is_below_by_words(other),
        }
    }

    fn is_below_by_words(&self, other: &Self) -> bool {
        let [(ours, our_high), (theirs, their_high)] =
            [self, other].map(|point| point.words.split_at(point.len.div_ceil(64)));
        let (shared, rest) = ours.split_at(ours.len().min(theirs.len()));
        // Entries sort by variable and then by level, so one pass finds the match of each.
        let mut entries = their_high.iter();
        iter::zip(shared, theirs).all(|(ours, theirs)| ours & !theirs == 0)
            && rest.iter().all(|&word| word == 0)
            && our_high.iter().all(|our| {
                entries.find(|&their| their >= our).is_some_and(|their| their >> 32 == our >> 32)
            })
    }

    /// Whether the answer `value` here settles `other`: true spreads up, and false down.
    #[inline]
    pub fn implies(&self, value: bool, other: &Self) -> bool {
        if value { self.is_below(other) } else { other.is_below(self) }
    }

    /// Whether all these conditions hold here.
    #[inline]
    pub fn meets(&self, term: &[Literal]) -> bool {
        term.iter().all(|literal| literal.holds(self))
    }

    /// The variables whose levels differ from those of `other`, in order.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let mut words: Vec<_> =
            iter::zip(self.words(), other.words()).map(|(a, b)| a ^ b).collect();
        for (i, _) in self.high_levels().chain(other.high_levels()) {
            if let Some(word) = words.get_mut(i / 64).filter(|_| self.get(i) != other.get(i)) {
                *word |= 1 << (i % 64);
            }
        }
        crate::ones(words)
    }

    /// The higher of the two levels, for each variable of this point.
    #[must_use]
    pub fn join(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b, u32::max)
    }

    /// The lower of the two levels, for each variable of this point.
    #[must_use]
    pub fn meet(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b, u32::min)
    }

    fn combine(&self, other: &Self, word: fn(u64, u64) -> u64, level: fn(u32, u32) -> u32) -> Self {
        let theirs = other.words().iter().chain(iter::repeat(&0));
        let words = self.words().iter().zip(theirs).map(|(&a, &b)| word(a, b));
        let mut point = Self::from_words(self.len, words);
        for (i, _) in self.high_levels().chain(other.high_levels()).filter(|&(i, _)| i < self.len) {
            point.set_level(i, level(self.level(i), other.get(i).unwrap_or(0)));
        }
        point
    }

    /// The variables above level 1, with their levels.
    #[inline]
    pub(crate) fn high_levels(&self) -> impl Iterator<Item = (usize, u32)> + '_ {
        let entries = &self.words[self.len.div_ceil(64)..];
        entries.iter().map(|&entry| ((entry >> 32) as usize, entry as u32))
    }

    #[inline]
    #[track_caller]
    fn check_index(&self, variable: usize) {
        let len = self.len;
        assert!(
            variable < len,
            "index out of bounds: the len is {len} but the index is {variable}"
        );
    }
}

/// Where the level of a variable is among those above 1, or where it would be.
#[inline(always)]
fn find_entry(entries: &[u64], variable: usize) -> Result<usize, usize> {
    entries.binary_search_by_key(&(variable as u64), |entry| entry >> 32)
}

/// Whether a variable is above level 0.
impl ops::Index<usize> for Point {
    type Output = bool;

    #[inline]
    fn index(&self, variable: usize) -> &bool {
        self.check_index(variable);
        if self.words[variable / 64] >> (variable % 64) & 1 == 1 { &true } else { &false }
    }
}

impl Ord for Point {
    fn cmp(&self, other: &Self) -> Ordering {
        self.len.cmp(&other.len).then_with(|| {
            if self.high_levels().chain(other.high_levels()).next().is_none() {
                return self.words.iter().rev().cmp(other.words.iter().rev());
            }
            let variables = (0..self.len).rev();
            variables.clone().map(|i| self.level(i)).cmp(variables.map(|i| other.level(i)))
        })
    }
}

impl PartialOrd for Point {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Lists the variables that are on, as in `{0, 2=3}`.
impl fmt::Debug for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut set = formatter.debug_set();
        for variable in self.ones() {
            match self.level(variable) {
                1 => set.entry(&variable),
                level => set.entry(&format_args!("{variable}={level}")),
            };
        }
        set.finish()
    }
}
