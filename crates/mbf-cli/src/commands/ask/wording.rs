//! Cases and rules in plain language.

use mbf_learn::{Domain, Formula, Knowledge, Outcome, Point, Stop};

use crate::report::{formula, text};
use crate::words::{Sought, counted};

/// With more variables than this, a case lists only those above their lowest level.
const MAX_SHOWN: usize = 20;

/// A line for each variable. Those that differ from a `previous` case say what they were there.
pub(super) fn case(domain: &Domain, point: &Point, previous: Option<&Point>) -> String {
    if domain.has_elements() {
        return format!("  {}", domain.tokens(point).concat());
    }
    let (variables, previous) = (domain.variables(), previous.unwrap_or(point));
    let is_shown = |&i: &usize| variables.len() <= MAX_SHOWN || point[i] || previous[i];
    let shown = (0..variables.len()).filter(is_shown);
    let width = shown.clone().map(|i| variables[i].name().chars().count()).max().unwrap_or(0);
    let line = |i: usize| {
        let [value, before] = [point, previous].map(|case| match variables[i].is_switch() {
            true => if case[i] { "yes" } else { "no" }.into(),
            false => variables[i].level_name(case.level(i)),
        });
        let value =
            if value == before { value } else { format!("{value:3}  <- was {before}").into() };
        format!("  {:width$}  {value}", variables[i].name(), width = width.min(60))
    };
    let mut lines: Vec<_> = shown.map(line).collect();
    if lines.len() < variables.len() {
        lines.push("  (all that is not listed is absent, or at its lowest level)".into());
    }
    lines.join("\n")
}

/// What follows the number of a case, when so many `causes` are confirmed.
pub(super) fn progress(knowledge: &Knowledge, causes: usize) -> String {
    let settled = text::open_points(knowledge).map(|(open, size)| {
        format!(", {} of {} settled", size - open, counted(size, "combination"))
    });
    format!(" ({} found{})", counted(causes, "rule"), settled.unwrap_or_default())
}

/// The confirmed causes, simplest first.
pub(super) fn rules(domain: &Domain, outcome: &Outcome, sought: Sought) -> Vec<String> {
    let [then, otherwise] = [true, false].map(|value| sought.name(value));
    let is_complete = outcome.stop == Stop::Complete;
    let mut causes: Vec<_> = outcome.minimal_true.iter().collect();
    causes.sort_by_key(|cause| cause.ones().count());
    match causes[..] {
        [] if is_complete => return vec![format!("The answer is always {otherwise}.")],
        [] => return vec!["No rule is confirmed yet.".into()],
        [cause] if cause.weight() == 0 => return vec![format!("The answer is always {then}.")],
        _ => {}
    }
    let mut lines = vec![format!("The answer is {then} with")];
    let rule = |cause| formula::text(domain, &Formula::term(domain.conditions(cause, true)), true);
    let rules = formula::short(outcome, true)
        .map_or_else(|| causes.into_iter().map(rule).collect(), |formula| vec![formula]);
    lines.push(format!("  {}", rules.join("\n  or ")));
    lines.extend(is_complete.then(|| format!("In every other case it is {otherwise}.")));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_marks_its_changes_and_the_progress_counts_what_is_implied() {
        let domain = Domain::named(["a", "b", "long"]).unwrap();
        let [now, before] = [["a", "long"], ["a", "b"]].map(|on| domain.point(on).unwrap());
        let marked = "  a     yes\n  b     no   <- was yes\n  long  yes  <- was no";
        assert_eq!(case(&domain, &now, Some(&before)), marked);
        let mut knowledge = Knowledge::new(&domain);
        knowledge.insert(before, false).unwrap();
        assert_eq!(progress(&knowledge, 1), " (1 rule found, 4 of 8 combinations settled)");
    }
}
