//! `mbf ask`: a person is the oracle.

mod interview;
mod prompt;
mod wording;

use std::process::ExitCode;

use anyhow::Result;
use mbf_learn::{Audit, Builder, Find, Stop};

use self::interview::Interview;
use self::prompt::Prompt;
use super::shorten_help;
use crate::input::space::SpaceArgs;
use crate::journal::JournalArgs;
use crate::report::ending::Ending;
use crate::report::{ReportArgs, text};
use crate::search::SearchArgs;
use crate::words::Words;
use crate::{output, status};

const AUDIT: &str =
    "The most cases to ask about twice, in order to catch a mistake [default: a few]";
const EXAMPLE: &str = "\
Example:
  mbf ask --vars 'steady income,savings,guarantor' --question 'Approve the loan?'";

const USUAL_OPTIONS: &[&str] =
    &["question", "vars", "vars_file", "space", "journal", "json", "save"];

#[derive(clap::Args)]
#[command(mut_args(|arg| shorten_help(USUAL_OPTIONS, arg)))]
#[command(after_help = EXAMPLE, override_usage = "mbf ask <VARIABLES> [OPTIONS]")]
#[command(mut_arg("audit", |audit| audit.help(AUDIT).long_help(AUDIT)))]
pub(crate) struct Args {
    /// The yes-or-no question to put for each case
    #[arg(long, short, value_name = "TEXT", default_value = "Does it hold?")]
    #[arg(allow_hyphen_values = true)]
    question: String,
    #[command(flatten)]
    space: SpaceArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    journal: JournalArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let domain = args.space.domain(Words::Person)?;
    args.report.check()?;
    let _shown = status::spinner("reading what is known so far");
    let experiments = args.journal.experiments(&domain, Words::Person)?;
    let prompt = Prompt::new()?;
    let builder =
        args.search.builder(&domain).find(Find::Auto).cancel_on(prompt.interrupted.clone());
    // The checks that suit a command would cost a person too many questions.
    let builder = builder.audit(Audit::Off);
    let repeats_left = args.search.audit.unwrap_or(usize::MAX);
    let identity = ("question", args.question.as_str());
    let (session, journal) =
        args.journal.start(&domain, identity, None, builder, Builder::start)?;
    let mut interview = Interview { session, prompt, question: &args.question, repeats_left };
    let error = interview.conduct(experiments).err().map(|error| error.to_string());
    let (session, outcome) = (&interview.session, interview.session.outcome());
    let sought = Words::Person.seeking(outcome.sought);
    let ending = Ending { outcome, sought, error, why: Default::default(), logs: None, journal };
    output::note("");
    args.report.conclude(&ending, || {
        let outcome = &ending.outcome;
        let cost = text::cost(&ending, "answer");
        if let Some(conflict) = &outcome.conflict {
            let [low, high] = text::conflict(&domain, sought, conflict);
            return vec![format!("No rules fit these {cost}: {low}, but {high}.")];
        }
        let mut lines = wording::rules(&domain, outcome, sought);
        if outcome.stop == Stop::Complete {
            lines.push(format!("That settles every case, from {cost}."));
        } else {
            lines.push(format!("Stopped after {cost}: {}.", text::reason(&ending)));
            lines.extend(text::undecided(session.knowledge(), outcome, sought));
        }
        lines
    })
}
