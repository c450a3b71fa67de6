//! What the checks have found, in words.

use mbf_learn::general::Guarantee;
use mbf_learn::poset::{Dnf, Literal};
use mbf_learn::{Answer, Conflict, Domain, Event, Flaky, Formula, Outcome, Point, Stop};

use crate::report::ending::Ending;
use crate::report::{formula, text};
use crate::words::{Sought, counted};

/// What a user should hear at once.
pub(super) fn news(domain: &Domain, sought: Sought, event: Event<'_>) -> Option<String> {
    Some(match event {
        Event::Flaky(flaky) => format!(
            "The command is flaky: so far, {}. Calls are repeated from here on.",
            rates(flaky)
        ),
        Event::Exception(rule) if is_bottom(domain, rule) => format!(
            "Exception: {} with nothing on, but not once anything is on. If it cannot run that \
             way, make that case a skip, with status 125 or --on-status, to get a list of causes.",
            sought.clause(true)
        ),
        Event::Exception(rule) => format!(
            "Exception: it seems that {}. So no list of causes holds, and the run goes on to learn \
             rules with their exceptions.",
            exception(domain, sought, rule)
        ),
        Event::Untestable(term) => {
            format!("The command seems untestable whenever {}.", words(domain, term))
        }
        _ => return None,
    })
}

/// Whether a term says of each of several variables that it is off.
fn is_bottom(domain: &Domain, term: &[Literal]) -> bool {
    let is_off = |literal: &Literal| !literal.positive && literal.level == 1;
    term.len() == domain.variables().len() && term.len() > 2 && term.iter().all(is_off)
}

fn words(domain: &Domain, term: &[Literal]) -> String {
    if is_bottom(domain, term) {
        return "nothing is on".into();
    }
    Formula::term(term.iter().copied()).display(domain).to_string()
}

fn rates(Flaky { fail_rate, spurious_rate, .. }: Flaky) -> String {
    let [shown, spurious] = [fail_rate, spurious_rate].map(|rate| (100.0 * rate).round());
    let missed = format!("a failure shows in about {shown}% of calls");
    if spurious < 1.0 { missed } else { format!("{missed}, and about {spurious}% fail by chance") }
}

/// Such as "it fails with a, but not once b is on".
fn exception(domain: &Domain, sought: Sought, rule: &[Literal]) -> String {
    let (on, off): (Vec<Literal>, Vec<_>) = rule.iter().partition(|literal| literal.positive);
    let with = if on.is_empty() { "nothing on".into() } else { words(domain, &on) };
    let state = |literal: Literal| {
        let is_switch = domain.variables()[literal.variable].is_switch();
        (!literal).describe(domain) + if is_switch { " is on" } else { "" }
    };
    let unless: Vec<_> = off.into_iter().map(state).collect();
    format!("{} with {with}, but not once {}", sought.clause(true), unless.join(" or "))
}

/// One sentence on what a list of causes rests on. `told` is the user's word on flakiness.
pub(super) fn assumptions(ending: &Ending, told: Option<String>) -> String {
    let outcome = &ending.outcome;
    let steady = match (told, outcome.flaky) {
        (Some(told), _) => told,
        (None, Some(flaky)) => format!("that {} (confidence 0.99)", rates(flaky)),
        (None, None) => "that the command always gives the same answer".into(),
    };
    let undone = ending.sought.name(false);
    let monotone = match outcome.dnf {
        None => format!(", and that turning more on never makes it {undone}"),
        Some(_) => String::new(),
    };
    let checked = match outcome.counts.checks {
        0 => "no call checked that".into(),
        checks => format!("{} checked that", counted(checks, "call")),
    };
    format!("This assumes {steady}{monotone}; {checked}.")
}

/// The untestable regions, with the lines that would declare them.
pub(super) fn regions(Outcome { domain, untestable_when, .. }: &Outcome) -> Vec<String> {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let declaration = |term: &[Literal]| {
        let (own, other) = match *term {
            [one, other] if one.positive && one.level == 1 => (one, other),
            [other, one] if one.positive && one.level == 1 => (one, other),
            _ => return None,
        };
        let name = quoted(domain.variables()[own.variable].name());
        let key = if other.positive { "excludes" } else { "requires" };
        let lines = format!("name = {name}\n  {key} = [{}]", quoted(&domain.token(other)));
        (own.variable != other.variable).then(|| format!("  [[variable]]\n  {lines}"))
    };
    let whenever = |term: &Vec<Literal>| format!("Untestable whenever {}.", words(domain, term));
    let mut lines: Vec<_> = untestable_when.iter().map(whenever).collect();
    let declarations: Vec<_> = untestable_when.iter().filter_map(|t| declaration(t)).collect();
    if !declarations.is_empty() {
        lines.push("To save the calls that found this, declare it in a --space file:".into());
    }
    [lines, declarations].concat()
}

/// The rules of a command that need not be monotone, and how far they can be trusted.
pub(super) fn rules(ending: &Ending, dnf: &Dnf, guarantee: Guarantee, cost: &str) -> Vec<String> {
    let (outcome, name) = (&ending.outcome, ending.sought.name(true));
    let mut lines = Vec::new();
    if let Some(conflict) = &outcome.conflict {
        let [low, high] = text::conflict(&outcome.domain, ending.sought, conflict);
        lines.push(format!("Turning more on can undo the outcome: {low}, but {high}."));
    }
    let rules = Vec::from_iter(dnf.terms().map(|term| words(&outcome.domain, &term)));
    lines.push(match (rules.len(), guarantee) {
        (0, _) => format!("Nothing was found to make the command {name}."),
        (_, Guarantee::Exact) => format!("Each of these makes the command {name}:"),
        _ => format!("Each of these made the command {name} wherever it was tried:"),
    });
    lines.extend(rules.iter().map(|rule| format!("  {rule}")));
    lines.extend(formula::summary(outcome, true));
    lines.push(match (outcome.stop, guarantee) {
        (Stop::Complete | Stop::Conflict, Guarantee::Exact) => format!("Complete: exact. {cost}"),
        (Stop::Complete | Stop::Conflict, _) => {
            format!("Sampled, not proved: {guarantee}. {cost}")
        }
        _ => format!("Incomplete: {}. Result: {guarantee}. {cost}", text::reason(ending)),
    });
    lines
}

/// Why there is no result: two answers disagree, and the run could not go on from there.
pub(super) fn dead_end(
    ending: &Ending,
    conflict: &Conflict,
    answers: &[(Point, Answer)],
    cost: &str,
) -> Vec<String> {
    let (outcome, point) = (&ending.outcome, &conflict.true_at);
    if outcome.stop == Stop::Changed {
        let mut said = answers.iter().filter(|(at, _)| at == point).map(|(_, said)| said.value());
        let was = if said.clone().flatten().next() == Some(true) { "failed" } else { "passed" };
        let now = match said.next_back().flatten() {
            Some(true) => "fails",
            Some(false) => "passes",
            None => "is skipped",
        };
        return vec![
            format!("Changed: the command no longer gives its earlier answers. {cost}"),
            format!(
                "  It {was} with {}, and now {now} there.",
                text::brief(&outcome.domain, point)
            ),
            "Was it fixed, was an input edited, or does a call leave state behind? No cause that \
             is listed above can be relied on."
                .into(),
        ];
    }
    let [low, high] = text::conflict(&outcome.domain, ending.sought, conflict);
    let is_one_point = *point == conflict.false_at;
    let fault = if is_one_point { "gave two answers for one point" } else { "is not monotone" };
    let verdict = match outcome.stop {
        Stop::Conflict => format!("Conflict: the command {fault}, so no list of causes holds."),
        _ => format!("Incomplete: {}, while two answers disagreed.", text::reason(ending)),
    };
    vec![format!("{verdict} {cost}"), format!("  {low}"), format!("  but {high}")]
}
