//! Learning under the assumption that turning things on never turns the outcome back.

use std::mem;
use std::process::ExitCode;

use anyhow::Result;
use mbf_learn::{Builder, Conflict, Domain, Stop};
use serde_json::json;

use super::{Run, cost};
use crate::journal::shell_line;
use crate::report::borders::Borders;
use crate::report::{Ending, text};
use crate::words::{Words, counted};

/// A longer point is not spelled out in advice.
const MAX_ADVICE: usize = 200;

pub(super) fn learn(mut run: Run) -> Result<ExitCode> {
    let (mut session, journal) = run.start(Builder::start)?;
    let experiments = mem::take(&mut run.experiments);
    let result = run.progress.during(|| {
        if !experiments.is_empty() {
            session.import(experiments)?;
        }
        match &mut run.harness.jobs()[..] {
            [job] => session.run(job),
            jobs => session.run_parallel(jobs),
        }
    });
    let (outcome, error) = (session.outcome(), run.failure(result));
    let Run { args, domain, harness, progress, began, .. } = run;
    let ending = Ending {
        stop: outcome.stop,
        sought: Words::Command.seeking(outcome.sought),
        counts: outcome.counts,
        error,
        logs: harness.into_log_folder(),
        journal,
    };
    args.report.conclude(&domain, &ending, Borders(&domain, &outcome), || {
        let cost = cost(&ending, began);
        if let Some(conflict) = &outcome.conflict {
            return explain(&domain, &ending, conflict, &cost);
        }
        let mut lines = progress.corrections(&outcome.minimal_true);
        let (count, proviso) = (outcome.minimal_true.len(), args.noise.proviso());
        let causes = counted(count, "cause");
        lines.push(match (outcome.stop, count) {
            (Stop::Complete, 0) => {
                let always = ending.sought.clause(false);
                format!("Complete: no cause, {always} everywhere{proviso}. {cost}")
            }
            (Stop::Complete, _) => format!("Complete: {causes} and no other{proviso}. {cost}"),
            _ => format!("Incomplete: {}. {causes} confirmed. {cost}", text::reason(&ending)),
        });
        if outcome.stop != Stop::Complete {
            lines.extend(text::undecided(session.knowledge(), &outcome, ending.sought));
        }
        lines
    })
}

fn explain(domain: &Domain, ending: &Ending, conflict: &Conflict, cost: &str) -> Vec<String> {
    let [low, high] = text::conflict(domain, ending.sought, conflict);
    let mut lines = vec![
        format!("Conflict: the command is not monotone, so no list of causes holds. {cost}"),
        format!("  {low}"),
        format!("  but {high}"),
    ];
    if conflict.true_at != conflict.false_at {
        lines.push("If turning something on can undo the outcome, add --general.".into());
    }
    lines.push("If the command is flaky, add --fail-rate, --error-rate or --repeats.".into());
    if ending.journal.is_some() {
        let mut options = Vec::from([&conflict.true_at, &conflict.false_at].map(|point| {
            let point = json!(domain.tokens(point)).to_string();
            shell_line(&["--retract", if point.len() > MAX_ADVICE { "POINT" } else { &point }])
        }));
        options.dedup();
        lines.push(format!("If one answer was wrong, resume with {}", options.join(" or ")));
    }
    lines
}
