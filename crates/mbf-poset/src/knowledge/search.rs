use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::rerun::Rerun;
use crate::dualize::{Growing, Job, Step, Tree, Walk};
use crate::{Knowledge, Point, Poset};

/// Word operations of the tree between two polls of the caller.
const POLL_WORK: u64 = 1 << 18;
/// A tree that has taken so many for each answer is lost in dead ends.
const LOST_WORK_PER_ANSWER: u64 = 8000;
/// What the rerun then gets at each poll, which takes about as long as the tree did.
const RERUN_WORK: u64 = 1 << 20;

/// Word operations for each answer that late terms may cost before the tree is rebuilt.
const WORK_PER_ANSWER: u64 = 1000;

/// With more new terms than this, or than it has, the tree is rebuilt.
const MAX_NEW_TERMS: usize = 1024;

/// What a step of a [`Search`] gave.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Found {
    /// An unclassified point whose upper covers are all known to be true.
    Point(Point),
    /// Every maximal unclassified point has been given out. If those are classified by now, so is
    /// the whole domain.
    Exhausted,
    /// The caller asked to stop. The next call goes on from here.
    Interrupted,
}

/// A resumable search for the maximal points that some growing [`Knowledge`] leaves unclassified.
///
/// It dualizes the true answers lazily, and takes in new ones without starting over. So all calls
/// together cost about as much as listing the maximal false points that they pass. No polynomial
/// bound is known for that, which is why a call can be interrupted.
///
/// ```
/// use mbf_poset::{Domain, Found, Knowledge, Search};
///
/// let domain = Domain::cube(2)?;
/// let (mut knowledge, mut search) = (Knowledge::new(&domain), Search::default());
/// while let Found::Point(point) = search.next(&knowledge, &|| false) {
///     let value = point[0];
///     knowledge.insert(point, value)?;
/// }
/// assert_eq!(knowledge.frontier(true), [domain.point(["x0"])?]);
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// How many answers have been taken in.
    seen: usize,
    /// A leaf has only true points above it, so it is false only if it was answered itself.
    falses: FxHashSet<Point>,
    /// The leaf that the tree stands on, if it was given out.
    current: Option<Point>,
    /// Earlier leaves that were given out: those still unclassified, and those found true.
    given: Vec<Point>,
    refuted: Vec<Point>,
    tree: Option<Tree>,
    /// Word operations spent on earlier trees.
    spent: u64,
    /// The work at the last climb.
    climbed_at: u64,
    rerun: Rerun,
    /// In an explicit poset: the elements that were given out, and the next to try.
    elements: FxHashSet<usize>,
    cursor: usize,
}

impl Search {
    /// A maximal unclassified point that was not given out before. Each call must pass the same
    /// knowledge, which may have grown. `interrupted` is polled about once a millisecond.
    pub fn next(&mut self, knowledge: &Knowledge, interrupted: &dyn Fn() -> bool) -> Found {
        if knowledge.is_counted_complete() {
            return Found::Exhausted;
        }
        if let Some(poset) = knowledge.domain().poset() {
            return self.next_element(knowledge, poset);
        }
        let news = knowledge.answers().get(self.seen..).unwrap_or_default();
        self.seen += news.len();
        self.falses.extend(news.iter().filter(|answer| !answer.1).map(|answer| answer.0.clone()));
        let trues = news.iter().rev().filter(|answer| answer.1).map(|answer| &answer.0);
        self.take_in(knowledge, trues);
        self.rerun(knowledge).unwrap_or_else(|| self.next_leaf(knowledge, interrupted))
    }

    /// Adds true answers, which come newest first.
    fn take_in<'a>(&mut self, knowledge: &Knowledge, trues: impl Iterator<Item = &'a Point>) {
        let room = self.tree.as_ref().map_or(0, |tree| tree.terms().len()).clamp(8, MAX_NEW_TERMS);
        let mut terms: Vec<&Point> = Vec::new();
        for point in trues {
            if terms.len() <= room && !terms.iter().any(|term| term.is_below(point)) {
                terms.push(point);
            }
        }
        self.rerun.push(&terms, terms.len() <= room);
        let is_open = |leaf: &Point| !self.falses.contains(leaf);
        let is_true = |leaf: &Point| !terms.is_empty() && knowledge.implies(leaf, true);
        self.given.retain(is_open);
        self.refuted.extend(self.given.extract_if(.., |leaf| is_true(leaf)));
        self.given.extend(self.current.take().filter(|leaf| is_open(leaf) && !is_true(leaf)));
        match &mut self.tree {
            Some(tree) if terms.len() <= room => {
                terms.into_iter().for_each(|term| tree.push(term.clone()));
            }
            _ => self.fell_tree(),
        }
    }

    fn fell_tree(&mut self) {
        self.spent += self.tree.take().map_or(0, |tree| tree.work());
        self.refuted.clear();
    }

    fn next_leaf(&mut self, knowledge: &Knowledge, interrupted: &dyn Fn() -> bool) -> Found {
        let mut polled = None;
        loop {
            let plant = || Tree::new(knowledge.domain(), knowledge.frontier(true), None);
            let tree = self.tree.get_or_insert_with(plant);
            match tree.step() {
                Step::Leaf => {
                    let leaf = tree.leaf(knowledge.domain().ceiling());
                    if !self.falses.contains(&leaf) && !self.given.contains(&leaf) {
                        self.current = Some(leaf.clone());
                        return Found::Point(leaf);
                    }
                }
                Step::Inner => {}
                Step::Done => match self.refuted.pop() {
                    Some(leaf) => tree.reopen(&leaf),
                    None => return Found::Exhausted,
                },
            }
            // Late terms come in a poor order and some are superseded. Starting over only when
            // they have cost more than everything else keeps the loss to a constant factor.
            let [base, late] = tree.work;
            let work = self.spent + base + late;
            if late > self.spent + base + WORK_PER_ANSWER * self.seen as u64 {
                self.fell_tree();
            }
            if work - *polled.get_or_insert(work) > POLL_WORK {
                polled = Some(work);
                let found = if Job::has_lists(knowledge.domain()) {
                    let is_lost = work > LOST_WORK_PER_ANSWER * self.seen as u64;
                    self.rerun.allow(if is_lost { RERUN_WORK } else { 0 });
                    self.rerun(knowledge)
                } else {
                    self.climb(knowledge, work)
                };
                if let Some(found) = found {
                    return found;
                }
                if interrupted() {
                    return Found::Interrupted;
                }
            }
        }
    }

    /// What the rerun comes to with the work that it is allowed.
    fn rerun(&mut self, knowledge: &Knowledge) -> Option<Found> {
        let is_new = |leaf: &Point| !self.falses.contains(leaf) && !self.given.contains(leaf);
        let leaf = self.rerun.find(knowledge, is_new);
        self.given.extend(leaf.clone());
        leaf.map(Found::Point).or(self.rerun.is_complete().then_some(Found::Exhausted))
    }

    /// Climbs to a leaf in a scrambled order of variables, at a fraction of the tree's cost. That
    /// gets a lost search going again where new leaves abound.
    fn climb(&mut self, knowledge: &Knowledge, work: u64) -> Option<Found> {
        let (domain, len) = (knowledge.domain(), knowledge.domain().variables().len());
        let cost = len as u64 * ((len + self.seen) / 8 + domain.rules().len()) as u64;
        if work < self.climbed_at + cost || knowledge.implies(&domain.bottom(), true) {
            return None;
        }
        self.climbed_at = work;
        let mut order = Vec::from_iter(0..len);
        order.sort_by_cached_key(|variable| FxBuildHasher.hash_one((variable, work, variable)));
        let leaf = domain.climb_while(domain.bottom(), order, |x| !knowledge.implies(x, true));
        let is_new = !self.falses.contains(&leaf) && !self.given.contains(&leaf);
        is_new.then(|| Found::Point(self.given.push_mut(leaf).clone()))
    }

    fn next_element(&mut self, knowledge: &Knowledge, poset: &Poset) -> Found {
        let [falses, trues] = &knowledge.regions.0;
        let is_open = |&i: &usize| !falses.has(i) && poset.is_last(i, true, |j| !trues.has(j));
        let mut open = (self.cursor..poset.len()).chain(0..self.cursor).filter(is_open);
        let Some(element) = open.find(|&i| self.elements.insert(i)) else {
            return Found::Exhausted;
        };
        self.cursor = element;
        knowledge.domain().element_point(element).map_or(Found::Exhausted, Found::Point)
    }
}
