//! The default learner, which `docs/auto.md` explains.
//!
//! The [`evidence`] holds the answers and the patterns in them. For each question the [`planner`]
//! gathers [`candidates`], has the [`judge`] forecast them, and asks the one that promises most
//! information per wasted query.

mod atoms;
mod candidates;
mod encoding;
mod evidence;
pub mod fitting;
mod judge;
mod planner;
mod round;
mod set;
mod settings;

use std::collections::VecDeque;

use mbf_poset::{Domain, Point};

use self::encoding::Encoding;
use self::planner::Planner;
use self::round::Surroundings;
use self::set::Set;
pub(crate) use self::settings::Settings;
use crate::{Algorithm, Context, Error, Learner, Strategy};

/// The priors know short ladders of levels only, so longer ones are left to bisection.
const MAX_LEVELS: u32 = 16;
/// How many of its latest questions the learner checks for being untestable.
const REMEMBERED: usize = 8;
/// The forecasts learn nothing from an untestable question. Once there are this many, and they are
/// a quarter of all, dualize-and-advance takes over: it walks around them.
const PATIENCE: usize = 16;

impl Strategy for Settings {
    fn start(&self, domain: &Domain) -> Result<Box<dyn Learner>, Error> {
        if domain.poset().is_some() {
            return Algorithm::Balanced.start(domain);
        }
        if domain.variables().iter().any(|variable| variable.level_count() > MAX_LEVELS) {
            return Algorithm::DualizeAdvance.start(domain);
        }
        let encoding = Encoding::new(domain);
        let planner = Planner::new(encoding.atoms(domain), self);
        Ok(Box::new(Auto {
            encoding,
            planner,
            read: 0,
            ends: Vec::new(),
            recent: VecDeque::new(),
            untestable: 0,
            successor: None,
        }))
    }
}

struct Auto {
    encoding: Encoding,
    planner: Planner,
    /// How many answers the planner has seen.
    read: usize,
    /// A true top and a false bottom that the session asked before all else. The priors know no
    /// such start, so the planner hears of each only when it would ask it.
    ends: Vec<(Point, bool)>,
    /// The latest questions, newest first.
    recent: VecDeque<Point>,
    /// How many older questions were untestable.
    untestable: usize,
    successor: Option<Box<dyn Learner>>,
}

impl Learner for Auto {
    fn propose(&mut self, context: &mut Context<'_>) -> Option<Point> {
        let answers = context.knowledge().answers();
        if self.successor.is_none() && self.untestable >= PATIENCE.max(answers.len() / 3) {
            self.successor = Algorithm::DualizeAdvance.start(context.domain()).ok();
        }
        if let Some(successor) = &mut self.successor {
            return successor.propose(context);
        }
        for (point, value) in &answers[self.read..] {
            if self.recent.is_empty() && *point == context.domain().end(*value) {
                self.ends.push((point.clone(), *value));
            } else {
                self.planner.observe(self.encoding.set(point), usize::from(*value), &mut ());
            }
        }
        self.read = answers.len();

        if self.recent.len() > REMEMBERED
            && let Some(oldest) = self.recent.pop_back()
        {
            self.untestable += usize::from(context.is_untestable(&oldest));
        }
        let untestable = self.recent.iter().filter(|point| context.is_untestable(point));
        let shunned = context
            .in_flight()
            .iter()
            .chain(untestable)
            .map(|point| self.encoding.set(point))
            .collect();
        let mut session = SessionView { context, encoding: &self.encoding, shunned };
        loop {
            let set = self.planner.choose(&mut session, &mut ())?;
            let point = self.encoding.point(&set);
            let Some(slot) = self.ends.iter().position(|(end, _)| *end == point) else {
                self.recent.push_front(point.clone());
                return Some(point);
            };
            self.planner.observe(set, usize::from(self.ends.remove(slot).1), &mut ());
        }
    }
}

struct SessionView<'a, 'b> {
    context: &'a mut Context<'b>,
    encoding: &'a Encoding,
    shunned: Vec<Set>,
}

impl Surroundings for SessionView<'_, '_> {
    fn shunned(&self) -> &[Set] {
        &self.shunned
    }

    fn allows(&self, set: &Set) -> bool {
        !self.shunned.contains(set) && !self.context.is_untestable(&self.encoding.point(set))
    }

    fn search(&mut self) -> Option<Set> {
        self.context.find_open().map(|point| self.encoding.set(&point))
    }
}
