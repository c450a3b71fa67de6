//! Results for people.

use mbf_learn::poset::Literal;
use mbf_learn::{Conflict, Domain, Formula, Knowledge, Outcome, Point, RunError, Stop};

use super::ending::Ending;
use crate::words::{Sought, counted, first_few};

/// The most points that a list shows.
const MAX_LISTED: usize = 10;
/// The most tokens that a point shows.
const MAX_TOKENS: usize = 12;
/// With more tokens than this, a point that has all on is called "everything".
const FEW_TOKENS: usize = 4;
/// On a domain up to this size, the undecided points are counted.
const MAX_COUNTED: usize = 1 << 16;

/// What puts a point at or above `cause`.
pub(crate) fn cause(domain: &Domain, cause: &Point) -> String {
    let conditions = domain.conditions(cause, true);
    if conditions.is_empty() {
        return "always, even with nothing on".into();
    }
    super::formula::text(domain, &Formula::term(conditions), false)
}

/// A point in few words, however many variables there are.
pub(crate) fn brief(domain: &Domain, point: &Point) -> String {
    match domain.tokens(point).len() {
        0 => return "nothing on".into(),
        count if count > FEW_TOKENS && !domain.has_elements() && point == domain.ceiling() => {}
        1..=MAX_TOKENS => return domain.describe(point),
        _ => {}
    }
    let variables = domain.variables();
    let is_low = |&i: &usize| point.level(i) + 1 < variables[i].level_count();
    let (low, on): (Vec<_>, Vec<_>) =
        ((0..variables.len()).filter(is_low).collect(), point.ones().collect());
    let list = |chosen: &[usize], condition: &dyn Fn(usize) -> String| {
        format!("{{{}}}", first_few(chosen.iter().map(|&i| condition(i)), MAX_TOKENS).join(", "))
    };
    let at_least = |i, level| Literal::at_least(i, level).describe(domain);
    match low.len() {
        0 => "everything".into(),
        count if count < on.len() => {
            format!("everything but {}", list(&low, &|i| at_least(i, point.level(i) + 1)))
        }
        _ => list(&on, &|i| at_least(i, point.level(i))),
    }
}

/// The error that ended a run.
pub(crate) fn failure(domain: &Domain, error: RunError<anyhow::Error>) -> String {
    match error {
        RunError::Oracle { point, source } => format!("with {}: {source}", brief(domain, &point)),
        other => other.to_string(),
    }
}

/// Why a run is not complete.
pub(crate) fn reason(ending: &Ending) -> &'static str {
    match ending.outcome.stop {
        Stop::Enough => "that is what was asked for",
        Stop::Budget => "the budget ran out",
        Stop::Skipped => "some points cannot be tested",
        Stop::OracleError => "the command gave no answer",
        _ if ending.error.is_some() => "an error stopped the run",
        _ => "the run was interrupted",
    }
}

/// What was paid for the result, in units of `noun`.
pub(crate) fn cost(ending: &Ending, noun: &str) -> String {
    let paid = counted(ending.outcome.counts.queries, noun);
    match ending.outcome.counts.reused {
        0 => paid,
        reused => format!("{paid} and {}", counted(reused, "earlier answer")),
    }
}

/// Both answers, a line each.
pub(crate) fn conflict(domain: &Domain, sought: Sought, conflict: &Conflict) -> [String; 2] {
    [(true, &conflict.true_at), (false, &conflict.false_at)]
        .map(|(value, point)| format!("{} with {}", sought.clause(value), brief(domain, point)))
}

/// The first few points under a heading, or nothing if there are none.
pub(crate) fn list(domain: &Domain, heading: &str, points: &[Point]) -> Vec<String> {
    let mut lines = Vec::from_iter((!points.is_empty()).then(|| heading.into()));
    lines.extend(points.iter().take(MAX_LISTED).map(|point| format!("  {}", brief(domain, point))));
    if points.len() > MAX_LISTED {
        lines.push(format!("  and {} more (--json lists all)", points.len() - MAX_LISTED));
    }
    lines
}

/// What a partial result knows beside its causes, and what it leaves open.
pub(crate) fn undecided(knowledge: &Knowledge, outcome: &Outcome, sought: Sought) -> Vec<String> {
    let domain = knowledge.domain();
    let other = if outcome.minimal_true.is_empty() { "" } else { "other " };
    let proved = |size| format!("No {other}cause has up to {}.", counted(size, "variable"));
    let mut lines = Vec::from_iter(outcome.complete_up_to.map(proved));
    let more = if outcome.minimal_true.is_empty() { "" } else { "more " };
    let lead = format!("There is at least one {more}cause, since {}", sought.clause(true));
    lines.extend(known(domain, &lead, &outcome.unconfirmed_true, true));
    let is_stray = |point: &&Point| !outcome.untestable_when.iter().any(|term| point.meets(term));
    let skipped = &Vec::from_iter(outcome.untestable.iter().filter(is_stray).cloned());
    if outcome.exhaustive && !outcome.untestable_when.is_empty() {
        lines.push(match skipped.len() {
            0 => "Everywhere else, these are all the causes.".into(),
            count => format!(
                "Elsewhere, only {} undecided.",
                counted(count, "skipped point") + if count == 1 { " is" } else { " are" }
            ),
        });
        return lines;
    }
    if outcome.exhaustive && are_brief(domain, skipped) {
        lines.extend(list(domain, "Only these skipped points are undecided:", skipped));
        return lines;
    }
    if outcome.exhaustive {
        let count = counted(skipped.len(), "skipped point");
        lines.push(format!("All is decided but for {count}, which --json lists."));
        return lines;
    }
    let falses = Vec::from_iter(outcome.frontier(false).cloned());
    if outcome.stop != Stop::Enough {
        lines.extend(known(
            domain,
            &format!("It is known that {}", sought.clause(false)),
            &falses,
            false,
        ));
    }
    match are_brief(domain, skipped) {
        true => lines.extend(list(domain, "Skipped:", skipped)),
        false => lines.push(format!("{} could not be tested.", counted(skipped.len(), "point"))),
    }
    lines.push(match open_points(knowledge) {
        Some((0, _)) => "No point is undecided; only checks remain.".into(),
        Some((open, size)) => format!("That leaves {open} of the {size} points undecided."),
        None if !outcome.unconfirmed_true.is_empty() => return lines,
        None if outcome.complete_up_to.is_some() => "There may be larger causes.".into(),
        None => format!("There may be {other}causes of any size."),
    });
    lines
}

/// How many points are undecided, and how many there are, unless those are too many to count.
pub(crate) fn open_points(knowledge: &Knowledge) -> Option<(usize, usize)> {
    let size = knowledge.domain().size_up_to(MAX_COUNTED)?;
    Some((knowledge.domain().points().filter(|x| knowledge.value(x).is_none()).count(), size))
}

/// Whether a list shows all these points in full.
fn are_brief(domain: &Domain, points: &[Point]) -> bool {
    let is_brief = |point: &Point| {
        let low = domain.variables().iter().enumerate();
        let low = low.filter(|(i, variable)| point.level(*i) + 1 < variable.level_count());
        domain.tokens(point).len().min(low.count()) <= MAX_TOKENS
    };
    points.len() <= MAX_LISTED && points.iter().all(is_brief)
}

/// Ends the sentence `lead` with the points that have `value`: as a list if that is short, and
/// otherwise with their number and the size that says most.
fn known(domain: &Domain, lead: &str, points: &[Point], value: bool) -> Vec<String> {
    if are_brief(domain, points) {
        let less = if value { "and perhaps with less" } else { "or with less" };
        return list(domain, &format!("{lead} with each of these, {less}:"), points);
    }
    let sizes = points.iter().map(|point| domain.tokens(point).len());
    let (end, size) = if value { ("smallest", sizes.min()) } else { ("largest", sizes.max()) };
    let size = counted(size.unwrap_or(0), "variable");
    vec![match points.len() {
        count if domain.has_elements() => format!("{lead} with {count} elements."),
        1 => format!("{lead} with a set of {size}."),
        count => format!("{lead} with {count} sets, of which the {end} has {size}."),
    }]
}
