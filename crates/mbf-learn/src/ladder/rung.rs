//! The questions that settle all points with up to so many variables on.

use mbf_poset::Point;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::board::Board;
use super::gaps::has_levels;
use super::larger::Larger;
use super::odds::{Forecast, chance};
use super::{group, levels};
use crate::Context;

/// A suspect with this chance is asked alone. A cause must be asked in any case, so that then
/// teaches more for each wasted call than a group can.
const ALONE: f32 = 0.23;
/// So is one that was in so many untestable questions.
const MAX_SKIPS: u8 = 3;
/// The models are fitted anew when the answers, or the causes, have grown by one in so many.
const REFIT_ANSWERS: usize = 64;
const REFIT_CAUSES: usize = 32;
/// The rounds that the model of larger causes gets when it is new.
const FIRST_ROUNDS: usize = 6;

/// Groups may cost more than asking each suspect would: by this share of all suspects, but by so
/// many calls at least, and by a share of the settled ones, so that later ones get a new try.
const OVERDRAFT: f32 = 0.03;
const MIN_OVERDRAFT: f32 = 3.0;
const LATE_OVERDRAFT: f32 = 0.015;
/// With fewer calls than this left of that, each further one makes groups so much more careful.
const RESERVE: f32 = 5.0;
const CAUTION_PER_CALL: f32 = 1.0;

pub(crate) struct Rung {
    board: Board,
    forecast: Forecast,
    larger: Larger,
    /// How many answers and causes there were at the last fit.
    fitted: Option<(usize, usize)>,
    /// The answers and the suspects that there were at its start.
    start: (usize, f32),
}

impl Rung {
    pub(crate) fn new(context: &Context<'_>, size: usize) -> Self {
        let board = Board::new(context, size);
        let (larger, start) =
            (Larger::new(&board), (context.knowledge().answers().len(), board.open_weight()));
        Self { board, forecast: Forecast::default(), larger, fitted: None, start }
    }

    /// An open point. `None` if every gap is in flight or cannot be tested, or there is none.
    pub(crate) fn propose(&mut self, context: &Context<'_>) -> Option<Point> {
        if has_levels(context.domain())
            && let Some(point) = levels::lower(context, self.board.size)
        {
            return Some(point);
        }
        self.board.update(context);
        let found = if self.board.is_stale() { None } else { self.choose(context) };
        if found.is_some() || !self.board.is_stale() && !context.in_flight().is_empty() {
            return found;
        }
        let old = std::mem::replace(self, Self::new(context, self.board.size));
        if old.larger.risks.len() == self.larger.risks.len() {
            self.larger = old.larger;
        }
        self.choose(context)
    }

    fn choose(&mut self, context: &Context<'_>) -> Option<Point> {
        let flying: Vec<_> = context.in_flight().iter().map(|p| self.board.atoms.set(p)).collect();
        let free = self.board.open().filter(|(_, set)| !flying.iter().any(|f| set.is_in(f)));
        let free: Vec<_> = free.map(|(i, _)| i).collect();
        if free.is_empty() {
            return None;
        }
        self.learn(context);
        let board = &self.board;
        let alone =
            |i: usize| Some(board.point(&board.suspects[i].atoms)).filter(|p| context.is_open(p));
        let allowance = self.allowance(context);
        let caution = 1.0 + CAUTION_PER_CALL * (RESERVE - allowance).max(0.0);
        let is_likely = |&i: &usize| {
            allowance < 1.0
                || chance(board.suspects[i].odds) > ALONE
                || board.suspects[i].skips >= MAX_SKIPS
        };
        let mut likely: Vec<_> = free.iter().copied().filter(is_likely).collect();
        likely.sort_by(|&a, &b| board.suspects[b].odds.total_cmp(&board.suspects[a].odds));
        let rng =
            &mut ChaCha8Rng::seed_from_u64((context.ledger.answers().len() + flying.len()) as u64);
        (likely.into_iter().find_map(alone))
            .or_else(|| group::choose(context, board, &self.larger, &free, caution, rng))
            .or_else(|| free.into_iter().find_map(alone))
    }

    /// How many more calls may settle no suspect.
    fn allowance(&self, context: &Context<'_>) -> f32 {
        let (first, suspects) = self.start;
        let settled = suspects - self.board.open_weight();
        let overdraft = (OVERDRAFT * suspects).max(MIN_OVERDRAFT) + LATE_OVERDRAFT * settled;
        settled + overdraft - (context.knowledge().answers().len() - first) as f32
    }

    fn learn(&mut self, context: &Context<'_>) {
        let now = (context.knowledge().answers().len(), self.board.causes.len());
        let rounds = if self.fitted.is_none() { FIRST_ROUNDS } else { 1 };
        let is_due = self.fitted.is_none_or(|(answers, causes)| {
            now.1 > causes + causes / REFIT_CAUSES || now.0 > answers + answers / REFIT_ANSWERS
        });
        if is_due {
            self.forecast.fit(&mut self.board);
            self.fitted = Some(now);
        }
        for _ in 0..rounds {
            self.larger.judge_fails(&mut self.board);
            self.forecast.blame(&mut self.board);
            if is_due {
                self.larger.fit(&self.board);
            }
        }
    }
}
