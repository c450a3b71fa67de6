//! The default learner, which `docs/auto.md` explains.
//!
//! Two [`models`] forecast each answer, and the one that has done better chooses the next question.
//! The [`formulas`] suit a few causes. The [`planner`] suits many: its [`evidence`] holds the
//! patterns in the answers, and it has the [`judge`] forecast its [`candidates`]. This file decides
//! when other methods take over: the searches for [`singles`] and [`levels`], and other learners.

#![cfg_attr(not(feature = "fitting"), allow(unreachable_pub))]

mod candidates;
mod evidence;
#[cfg(feature = "fitting")]
pub mod fitting;
pub(crate) mod formulas;
mod history;
mod judge;
mod levels;
mod models;
mod network;
mod planner;
mod round;
mod scales;

mod sets;
pub(crate) mod settings;
mod singles;
mod situation;

use mbf_poset::{Atoms, Bits, Domain, Literal, Point};

use self::levels::Refinement;
use self::models::Models;
use self::settings::{FIRST_LEVELS, Part, Settings};
use self::singles::{Singles, Step};
use self::situation::Situation;
use crate::learners::DualizeAdvance;
use crate::{Context, Error, Learner, News, Strategy};

/// With more thresholds than this between the first levels, the function is a slope and not a few
/// steps. The forecasts know nothing of that, so dualize-and-advance takes over.
const MAX_THRESHOLDS: usize = 128;
/// Of more answers at once, the planner reads those that imply most. It meets the rest as it asks.
const MAX_NEWS: usize = 4096;
/// For how many calls the learner keeps away from an untestable point.
const REMEMBERED: usize = 8;
/// The forecasts learn nothing from an untestable question. Once there are this many, and they are
/// a quarter of all, dualize-and-advance takes over: it walks around them.
const MAX_SKIPS: usize = 16;

/// The formulas are given up beyond so many rules, exclusions, points asked or calls.
const MAX_RULES: usize = 2000;
const MAX_EXCLUSIONS: usize = 64;
const MAX_POINTS: usize = 300;
const MAX_CALLS: usize = 3000;
/// With more rules than that, of which under one variable in so many is free, they form long
/// chains. The planner would climb those step by step, and dualize-and-advance halves them.
const DEEP: usize = 32;

impl Strategy for Settings {
    fn uses_prior(&self) -> bool {
        true
    }

    fn start(&self, domain: &Domain) -> Result<Box<dyn Learner>, Error> {
        let free = || domain.movable(&domain.bottom(), true).ones().count();
        if domain.rules().len() > MAX_RULES && free() * DEEP < domain.variables().len() {
            return Ok(Box::new(DualizeAdvance::default()));
        }
        let atoms = Atoms::new(domain, FIRST_LEVELS, []);
        if !atoms.is_compact() {
            return Ok(Box::new(history::History::new(domain)?));
        }
        let mut models = Models::new(atoms, self);
        models.wants_formulas &=
            domain.rules().len() <= MAX_RULES && domain.exclusions().len() <= MAX_EXCLUSIONS;
        Ok(Box::new(Auto {
            models,
            has_long_ladders: domain.variables().iter().any(|v| v.level_count() > FIRST_LEVELS),
            thresholds: Vec::new(),
            read: 0,
            heard: 0,
            points: 0,
            skips: Vec::new(),
            singles: None,
            may_seek_singles: self.has(Part::Singles),
            successor: None,
        }))
    }
}

struct Auto {
    models: Models,
    has_long_ladders: bool,
    /// The levels that have got atoms since the start.
    thresholds: Vec<Literal>,
    /// How many answers of the knowledge the models have seen.
    read: usize,
    /// How many calls it has heard of, and at how many points.
    heard: usize,
    points: usize,
    /// The untestable points, each with the count of calls at the time.
    skips: Vec<(usize, Point)>,
    singles: Option<Singles>,
    /// False once the search for singles has begun.
    may_seek_singles: bool,
    successor: Option<DualizeAdvance>,
}

impl Learner for Auto {
    fn propose(&mut self, context: &mut Context<'_>) -> Option<Point> {
        let mut is_stuck = false;
        loop {
            if self.successor.is_some() || self.thresholds.len() > MAX_THRESHOLDS {
                return self.successor.get_or_insert_default().propose(context);
            }
            match self.singles.as_mut().map(|singles| singles.next(&self.models.atoms(), context)) {
                Some(Step::Ask(point)) => return Some(point),
                Some(Step::Wait) => return None,
                Some(Step::Done) | None => self.read_answers(context),
            }
            if self.seek_singles(context) {
                continue;
            }
            let borders = &self.models.planner.evidence.borders;
            match self
                .has_long_ladders
                .then(|| levels::refine(borders, context, is_stuck))
                .flatten()
            {
                Some(Refinement::Ask(point)) => return Some(point),
                Some(Refinement::Split(levels)) => _ = self.add_thresholds(levels),
                None => match self.choose(context) {
                    Some((set, point)) => match context.knowledge().value(&point) {
                        Some(value) => _ = self.models.planner.observe(set, value),
                        None => return Some(point),
                    },
                    None if self.has_long_ladders && !is_stuck => is_stuck = true,
                    None if self.has_long_ladders && context.in_flight().is_empty() => {
                        // What is still open lies between the atoms.
                        let open = context.find_open()?;
                        if !self.add_thresholds(context.domain().conditions(&open, true)) {
                            return Some(open);
                        }
                    }
                    None => return None,
                },
            }
        }
    }

    fn hear(&mut self, news: News<'_>) {
        self.heard += 1;
        self.points += usize::from(matches!(news, News::Answer(..)));
        match news {
            News::Answer(point, said) | News::Repeat(point, said) => self.models.hear(point, said),
            News::Skip(point) => self.skips.push((self.heard, point.clone())),
            _ => {}
        }
        if self.skips.len() >= MAX_SKIPS.max(self.points / 3) {
            self.successor.get_or_insert_default();
        }
        let is_short = self.points <= MAX_POINTS && self.heard <= MAX_CALLS;
        self.models.wants_formulas &= is_short && self.successor.is_none();
    }

    /// Under noise this depends on the calls alone, so a fresh learner says the same.
    fn weighs_noise(&self) -> bool {
        self.models.can_weigh_noise() && !self.has_long_ladders
    }
}

impl Auto {
    /// Shows the models the new answers. That ends any search for singles.
    fn read_answers(&mut self, context: &Context<'_>) {
        self.models.prepare(context, self.weighs_noise());
        let (answers, atoms) = (context.knowledge().answers(), self.models.atoms());
        let mut news = Vec::from_iter(&answers[std::mem::replace(&mut self.read, answers.len())..]);
        let searched = self.singles.take().map(|singles| singles.side);
        // The small groups that the search has cleared would only slow the planner down.
        news.retain(|(at, value)| {
            searched != Some(!value) || atoms.turn(*value, &atoms.set(at)).len() < atoms.len() / 2
        });
        if searched.is_some() || news.len() > MAX_NEWS {
            let top = context.domain().top().weight();
            news.sort_by_key(
                |(at, value)| if *value { at.weight() } else { top.saturating_sub(at.weight()) },
            );
            news.truncate(MAX_NEWS);
        }
        for (point, value) in news {
            let set = atoms.set(point);
            if !(self.has_long_ladders && *value && atoms.point(&set) != *point) {
                self.models.observe(context, point, set, *value);
            }
        }
    }

    /// Begins the search for singles if it is due, and says so.
    fn seek_singles(&mut self, context: &Context<'_>) -> bool {
        let borders = &self.models.planner.evidence.borders;
        if self.may_seek_singles && !self.models.formulas_lead(context) {
            self.singles = Singles::new(borders, true).or_else(|| Singles::new(borders, false));
            self.may_seek_singles = self.singles.is_none();
            self.models.wants_formulas &= self.may_seek_singles;
        }
        self.singles.is_some()
    }

    fn choose(&mut self, context: &mut Context<'_>) -> Option<(Bits, Point)> {
        let atoms = &self.models.atoms();
        let recent = self.skips.iter().rev().take_while(|(then, _)| then + REMEMBERED > self.heard);
        let shunned = context.in_flight().iter().chain(recent.map(|(_, point)| point));
        let shunned = shunned.map(|point| atoms.set(point)).collect();
        let (has_skips, is_urgent) = (!self.skips.is_empty(), context.wanted_causes().is_some());
        let mut situation = Situation { context, atoms, shunned, has_skips, is_urgent };
        let set = self.models.choose(&mut situation)?;
        let point = atoms.point(&set);
        Some((set, point))
    }

    /// Starts anew with atoms for these levels too, and says whether any is new.
    fn add_thresholds(&mut self, levels: impl IntoIterator<Item = Literal>) -> bool {
        let (atoms, known) = (self.models.atoms(), self.thresholds.len());
        self.thresholds
            .extend(levels.into_iter().filter(|&l| l.level > 0 && atoms.find(l).is_none()));
        let is_finer = self.thresholds.len() > known;
        if is_finer {
            let atoms = Atoms::new(atoms.domain(), FIRST_LEVELS, self.thresholds.iter().copied());
            self.models.restart(atoms);
            self.read = 0;
        }
        is_finer
    }
}
