//! The explanation of a result, in words, in JSON and as a drawing.

use anyhow::{Result, ensure};
use mbf_learn::poset::{Fix, Literal};
use mbf_learn::{Explanation, Outcome, Stop};
use serde_json::{Map, Value, json};

use super::{formula, text};
use crate::words::{counted, first_few, list};

/// The most variables that the ranking and the list of unneeded ones show.
const MAX_SHOWN: usize = 12;
/// The most variables that a list to act on shows.
const MAX_TO_ACT_ON: usize = 100;

/// What `mbf explain` says about a result.
#[derive(Debug)]
pub struct Reading {
    outcome: Outcome,
    explanation: Explanation,
    /// What true and false stand for, as clauses such as "it fails".
    holds: String,
    stops: String,
}

impl Reading {
    /// Explains a result. `clause` words each of its values, as in "it fails".
    ///
    /// # Errors
    /// The oracle has changed, or its answers conflict and the result has no rules that fit.
    pub fn new(outcome: Outcome, clause: impl Fn(bool) -> String) -> Result<Self> {
        ensure!(outcome.stop != Stop::Changed, "the answers changed during the run");
        ensure!(
            outcome.conflict.is_none() || outcome.dnf.is_some(),
            "its answers conflict, so no list of causes holds"
        );
        let explanation = outcome.explain();
        Ok(Self { outcome, explanation, holds: clause(true), stops: clause(false) })
    }

    /// Paragraphs for people.
    pub fn paragraphs(&self) -> Vec<String> {
        let has_details =
            self.explanation.formula.names() > 0 && !self.outcome.domain.has_elements();
        let details = has_details.then(|| [self.roles(), self.ranking()]).into_iter().flatten();
        let paragraphs = [self.formula()].into_iter().chain(details);
        let paragraphs = paragraphs.chain([self.fixes(), self.basis()]);
        paragraphs.filter(|paragraph| !paragraph.is_empty()).collect()
    }

    /// One object for programs.
    pub fn json(&self) -> Value {
        let Explanation { formula, always, never, importance, fix, proven_fix, .. } =
            &self.explanation;
        let variables = self.outcome.domain.variables();
        let name = |variable: usize| variables[variable].name();
        let names = |fix: &Fix| Vec::from_iter(fix.lowered.iter().map(|&(i, _)| name(i)));
        let lowered = fix.iter().flat_map(|fix| &fix.lowered);
        let levels: Map<_, _> = (lowered.filter(|&&(i, _)| !variables[i].is_switch()))
            .map(|&(i, level)| (name(i).into(), variables[i].level_name(level).into()))
            .collect();
        let ranking = importance.iter().map(|&(i, value)| json!({"name": name(i), "value": value}));
        json!({
            "formula": formula.display(&self.outcome.domain).to_string(),
            "always": Vec::from_iter(always.iter().filter(|l| l.positive).map(|l| name(l.variable))),
            "never": Vec::from_iter(never.iter().map(|&i| name(i))),
            "importance": Vec::from_iter(ranking),
            "smallest_fix": fix.as_ref().map(names),
            "fix_levels": levels,
            "fix_is_smallest": fix.as_ref().map(|fix| fix.is_smallest),
            "proven_fix": proven_fix.as_ref().map(names),
            "complete": self.is_complete(),
            "basis": self.basis(),
        })
    }

    /// The formula as a fault tree, in DOT.
    pub fn dot(&self) -> String {
        let caveat = if self.is_complete() { "" } else { "\n(as far as is known)" };
        self.explanation.formula.to_dot(&self.outcome.domain, &format!("{}{caveat}", self.holds))
    }

    fn is_complete(&self) -> bool {
        self.outcome.stop == Stop::Complete
    }

    /// What the statements are about.
    fn noun(&self) -> &'static str {
        match (&self.outcome.dnf, self.is_complete()) {
            (Some(_), _) => "rule",
            (None, true) => "cause",
            (None, false) => "confirmed cause",
        }
    }

    fn formula(&self) -> String {
        let (formula, domain) = (&self.explanation.formula, &self.outcome.domain);
        let when = match (&self.outcome.dnf, self.is_complete()) {
            _ if formula.names() == 0 && formula.evaluate(&domain.bottom()) => "always.",
            (None, true) if formula.names() == 0 => return sentence(&self.stops, "always."),
            _ if formula.names() == 0 => return format!("No {} is known.", self.noun()),
            (Some(_), _) => "with:",
            (None, true) => "exactly with:",
            (None, false) => "with this, and perhaps in other cases:",
        };
        let body =
            (formula.names() > 0).then(|| format!("\n  {}", formula::text(domain, formula, false)));
        sentence(&self.holds, when) + &body.unwrap_or_default()
    }

    fn roles(&self) -> String {
        let (Explanation { always, never, .. }, noun) = (&self.explanation, self.noun());
        let always = always.iter().map(|literal| literal.describe(&self.outcome.domain));
        let never = never.iter().map(|&variable| self.name(variable));
        let (always, never) = (list(always, MAX_TO_ACT_ON), list(never, MAX_SHOWN));
        format!("Needed by every {noun}: {always}\nNeeded by no {noun}: {never}")
    }

    fn ranking(&self) -> String {
        let Explanation { importance, never, .. } = &self.explanation;
        let ranked =
            Vec::from_iter(importance.iter().filter(|(i, _)| never.binary_search(i).is_err()));
        let line = |&(i, share): &(usize, f64)| format!("{:>6}  {}", percent(share), self.name(i));
        format!(
            "Importance, as the share of the {}s that need each (small ones count more):\n  {}",
            self.noun(),
            first_few(ranked.into_iter().map(line), MAX_SHOWN).join("\n  ")
        )
    }

    fn fixes(&self) -> String {
        let (Explanation { fix, proven_fix, .. }, outcome) = (&self.explanation, &self.outcome);
        if outcome.domain.has_elements() {
            let heading = format!("The highest elements where it is known that {}:", self.stops);
            let falses = Vec::from_iter(outcome.frontier(false).cloned());
            return text::list(&outcome.domain, &heading, &falses).join("\n");
        }
        let Some(fix) = fix else { return "No fix was found.".into() };
        let size = if fix.is_smallest { "Smallest fix" } else { "Smallest fix that was found" };
        let mut lines = Vec::new();
        if Some(fix) == proven_fix.as_ref() {
            return format!("{size}: {}. Then {}.", self.steps(fix), self.stops);
        } else if outcome.dnf.is_some() {
            lines.push(format!("{size}, from everything on: {}.", self.steps(fix)));
            lines.push(format!("By the rules, {} then.", self.stops));
        } else if !outcome.minimal_true.is_empty() {
            lines.push(format!("{size} for what is known: {}.", self.steps(fix)));
            lines.push("It is untested, and a cause that is still unknown may survive it.".into());
        }
        lines.push(match proven_fix {
            Some(fix) => format!("Proven fix: {}. Then {}.", self.steps(fix), self.stops),
            None if outcome.dnf.is_some() => return lines.join("\n"),
            None => "No fix is proven yet.".into(),
        });
        lines.join("\n")
    }

    fn steps(&self, fix: &Fix) -> String {
        let domain = &self.outcome.domain;
        let (switches, graded): (Vec<_>, Vec<_>) =
            fix.lowered.iter().partition(|&&(i, _)| domain.variables()[i].is_switch());
        let off = list(switches.iter().map(|&&(i, _)| self.name(i)), MAX_TO_ACT_ON);
        let limit = |&&(i, level): &&(usize, u32)| {
            let variable = &domain.variables()[i];
            let side = if variable.counts_down() { "above" } else { "below" };
            format!("{} at {} or {side}", self.name(i), variable.level_name(level))
        };
        let kept = list(graded.iter().map(limit), MAX_TO_ACT_ON);
        match (switches.is_empty(), graded.is_empty()) {
            (true, true) => "leave everything on".into(),
            (false, true) => format!("turn off {off}"),
            (true, false) => format!("keep {kept}"),
            (false, false) => format!("turn off {off}, and keep {kept}"),
        }
    }

    fn basis(&self) -> String {
        let outcome = &self.outcome;
        let causes = counted(outcome.terms().len(), self.noun());
        let reach = match outcome.guarantee.filter(|_| outcome.dnf.is_some()) {
            Some(guarantee) => format!(". Their formula: {guarantee}"),
            None if self.is_complete() => ", and there is no other".into(),
            None if outcome.exhaustive => ". Others may lie among the untestable points".into(),
            None => match outcome.complete_up_to.filter(|&size| size > 0) {
                Some(size) => format!(
                    ". A cause that is not yet known would have more than {}",
                    counted(size, "variable")
                ),
                None => ". The result is partial, so there may be more".into(),
            },
        };
        format!("This rests on {causes}{reach}.")
    }

    fn name(&self, variable: usize) -> String {
        let domain = &self.outcome.domain;
        match &domain.variables()[variable] {
            switch if switch.is_switch() && !domain.has_elements() => {
                Literal::on(variable).describe(domain)
            }
            other => other.name().into(),
        }
    }
}

fn sentence(clause: &str, rest: &str) -> String {
    let mut letters = clause.chars();
    let first = String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase));
    format!("{first}{} {rest}", letters.as_str())
}

fn percent(share: f64) -> String {
    let text = format!("{:.1}%", 100.0 * share);
    if text == "0.0%" { "<0.1%".into() } else { text }
}
