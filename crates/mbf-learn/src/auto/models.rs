//! The two models, and which of them chooses.

use std::sync::Arc;

use mbf_poset::{Atoms, Bits, Point};

use super::formulas::{Advice, Population};
use super::planner::Planner;
use super::settings::{Part, Settings};
use super::situation::Situation;
use crate::{Context, Noise};

/// On so few variables the formulas are left out, unless there is a prior: switches, variables of
/// any kind, and variables under noise.
const FEW_SWITCHES: usize = 7;
const FEW: usize = 10;
const FEW_IF_NOISY: usize = 6;
/// They are given up beyond so many atoms in a formula.
const MAX_LENGTH: usize = 48;
/// By how many nats the forecasts of the formulas lead the planner's: at the start, at most, and
/// when the formulas are given up.
const HEAD_START: f64 = 2.0;
const MAX_LEAD: f64 = 6.0;
const HOPELESS_LEAD: f64 = -5.0;
/// Among few variables, it is less likely that most are idle. So the head start grows from a share
/// until there are so many.
const LEAST_HEAD_START: f64 = 0.25;
const MANY: usize = 14;
/// What is added to the chance that a model gave an answer, so that no one answer decides the lead.
const BENEFIT_OF_DOUBT: f64 = 0.01;
/// The lead that the formulas need in order to choose, for each atom in a formula.
const LEAD_PER_ATOM: f64 = 0.2;
/// Formulas of up to so many atoms need no lead to choose beside calls in flight, which only they
/// can allow for.
const SHORT: usize = 10;
/// Up to so many atoms in the domain and in a formula, both models rate the questions together
/// while the formulas lead at all.
const JOINT_ATOMS: usize = 64;
const JOINT_LENGTH: usize = 20;
/// The planner's forecast then weighs this over 1 plus the lead, against 1 for the formulas.
const ADVICE: f64 = 2.5;

pub(super) struct Models {
    pub(super) planner: Planner,
    formulas: Option<Population>,
    /// False once the formulas have been given up.
    pub(super) wants_formulas: bool,
    /// How many variables there are, or for a poset how many atoms.
    variables: usize,
    /// By how many nats the formulas have forecast the answers better than the planner.
    lead: f64,
    has_asked: bool,
    /// The answers as they were given, while the formulas may need them.
    calls: Vec<(Point, bool)>,
}

impl Models {
    pub(super) fn new(atoms: Atoms, settings: &Settings) -> Self {
        let variables = atoms.len().min(atoms.domain().variables().len());
        Self {
            planner: Planner::new(atoms, settings),
            formulas: None,
            wants_formulas: variables > 0 && settings.has(Part::Formulas),
            variables,
            lead: head_start(variables),
            has_asked: false,
            calls: Vec::new(),
        }
    }

    pub(super) fn atoms(&self) -> Arc<Atoms> {
        Arc::clone(&self.planner.evidence.borders.atoms)
    }

    /// Forgets all answers, and goes on with other atoms.
    pub(super) fn restart(&mut self, atoms: Atoms) {
        self.planner = Planner::new(atoms, &self.planner.settings);
        (self.formulas, self.lead) = (None, head_start(self.variables));
    }

    pub(super) fn hear(&mut self, point: &Point, said: bool) {
        self.calls.extend(self.wants_formulas.then(|| (point.clone(), said)));
    }

    pub(super) fn can_weigh_noise(&self) -> bool {
        self.wants_formulas && self.variables > FEW_IF_NOISY
    }

    /// Draws or drops the formulas as is due. Under noise they take in the calls heard of.
    pub(super) fn prepare(&mut self, context: &Context<'_>, weighs_noise: bool) {
        let (atoms, errors) = (self.atoms(), context.noise().map(Noise::errors));
        let few = if atoms.is_cube() { FEW_SWITCHES } else { FEW };
        self.wants_formulas &= match errors {
            Some(_) => weighs_noise,
            None => self.variables > few || has_prior(context),
        };
        let seed = self.planner.settings.seed;
        let fresh = || Population::new(&atoms, context.prior(), errors.unwrap_or_default(), seed);
        self.formulas = self.wants_formulas.then(|| self.formulas.take().unwrap_or_else(fresh));
        if let Some(formulas) = self.formulas.as_mut().filter(|_| errors.is_some()) {
            for (point, said) in self.calls.drain(..) {
                formulas.observe(&atoms.set(&point), said);
            }
        }
    }

    /// Takes in a certain answer at a point with this true set, and scores both forecasts of it.
    pub(super) fn observe(&mut self, context: &Context<'_>, point: &Point, set: Bits, value: bool) {
        let formulas = self.formulas.as_mut().filter(|_| context.noise().is_none());
        let by_formulas = formulas.map(|it| (it.observe(&set, value), it.length()));
        // The networks know no start with the ends, so the planner hears of them when it asks.
        let is_early = !self.has_asked && *point == context.domain().end(value);
        let by_planner = (!is_early).then(|| self.planner.observe(set, value)).flatten();
        if let Some(((chance, length), rival)) = by_formulas.zip(by_planner) {
            let odds = (chance + BENEFIT_OF_DOUBT) / (f64::from(rival) + BENEFIT_OF_DOUBT);
            self.lead = (self.lead + odds.ln()).min(MAX_LEAD);
            self.wants_formulas = length <= MAX_LENGTH && self.lead > HOPELESS_LEAD;
            self.formulas.take_if(|_| !self.wants_formulas);
        }
    }

    /// Whether the formulas are the better model by a clear margin, as they are under noise.
    pub(super) fn formulas_lead(&self, context: &Context<'_>) -> bool {
        let leads = |it: &Population| self.lead > LEAD_PER_ATOM * it.length() as f64;
        self.formulas.as_ref().is_some_and(|it| context.noise().is_some() || leads(it))
    }

    /// The true set of the best question, unless it is better to wait.
    pub(super) fn choose(&mut self, situation: &mut Situation) -> Option<Bits> {
        let is_noisy = situation.context.noise().is_some();
        let is_plain = !is_noisy && !situation.is_urgent && situation.shunned.is_empty();
        let length = self.formulas.as_ref().map_or(usize::MAX, Population::length);
        let is_close = length <= JOINT_LENGTH && self.lead > 0.0;
        // The planner knows nothing of a prior, and would water it down.
        let is_joint = is_plain
            && is_close
            && situation.atoms.len() <= JOINT_ATOMS
            && !has_prior(situation.context);
        let is_short = length <= SHORT;
        let leads =
            is_joint || is_short && situation.can_wait() || self.formulas_lead(situation.context);

        let question = is_joint.then(|| self.planner.choose(situation)).flatten();
        let weight = ADVICE / (1.0 + self.lead);
        let advice = question.map(|question| Advice { planner: &self.planner, question, weight });
        let focus = self.planner.focus(situation.is_urgent).filter(|_| !is_noisy);
        let focus = focus.map(|id| &self.planner.evidence.borders.sides[true].members[id].set);
        let formulas = self.formulas.as_mut().filter(|_| leads);
        let choice = formulas.and_then(|it| it.choose(situation, focus, advice));
        let set = choice.unwrap_or_else(|| self.planner.choose(situation))?;
        self.has_asked = true;
        Some(set)
    }
}

fn head_start(variables: usize) -> f64 {
    let share = variables.saturating_sub(FEW_IF_NOISY) as f64 / (MANY - FEW_IF_NOISY) as f64;
    HEAD_START * share.clamp(LEAST_HEAD_START, 1.0)
}

fn has_prior(context: &Context<'_>) -> bool {
    context.prior().array_windows().any(|[a, b]| a != b)
}
