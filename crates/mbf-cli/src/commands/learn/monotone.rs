//! Learning under the assumption that turning things on never turns the outcome back.

use std::mem;
use std::process::ExitCode;

use anyhow::Result;
use mbf_learn::{Builder, Stop};

use super::{Run, conflict_lines, cost};
use crate::report::borders::Borders;
use crate::report::{Ending, text};
use crate::words::{Words, counted};

pub(super) fn learn(mut run: Run) -> Result<ExitCode> {
    let (mut session, journal) = run.start(Builder::start)?;
    let experiments = mem::take(&mut run.experiments);
    let result = run.progress.during(|| {
        if !experiments.is_empty() {
            session.import(experiments)?;
        }
        match <[_; 1]>::try_from(run.harness.jobs()) {
            Ok([job]) => session.run(job),
            Err(jobs) => session.run_parallel(jobs),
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
            return conflict_lines(&domain, &ending, conflict, &cost);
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
