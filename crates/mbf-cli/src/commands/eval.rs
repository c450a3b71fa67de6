//! `mbf eval`: a saved result answers for new cases.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::input::cases::{Table, parse_point};
use crate::input::saved::Predictor;
use crate::{output, status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A result from --save or --json
    result: PathBuf,
    /// Points, each as a,b,load=mid or as a JSON array; an answer is printed for each
    #[arg(value_name = "POINT", required_unless_present = "cases", allow_hyphen_values = true)]
    points: Vec<String>,
    /// A table with a column for each variable; it is printed with one more, named predicted
    #[arg(long, value_name = "FILE.csv", conflicts_with = "points")]
    cases: Option<PathBuf>,
}

pub(crate) fn run(mut args: Args) -> Result<ExitCode> {
    // After the first point, the parser takes the end of the options for another.
    if let Some(at) = args.points.iter().skip(1).position(|point| point == "--") {
        args.points.remove(at + 1);
    }
    let _shown = status::spinner("predicting");
    let saved = Predictor::read(&args.result)?;
    if let Some(path) = &args.cases {
        let table = Table::read(path, &saved.outcome.domain)?;
        let mut csv = csv::WriterBuilder::new().delimiter(table.separator).from_writer(Vec::new());
        csv.write_record(table.header.iter().chain(["predicted"]))?;
        for (row, point) in &table.rows {
            csv.write_record(row.iter().chain([saved.predict(point)]))?;
        }
        let bytes = csv.into_inner()?;
        output::write(|out| out.write_all(&bytes))?;
    } else {
        let predict = |text: &String| Ok(saved.predict(&parse_point(&saved.outcome.domain, text)?));
        output::line(args.points.iter().map(predict).collect::<Result<Vec<_>>>()?.join("\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}
