//! `mbf dualize`: the minimal transversals of a file of sets.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mbf_learn::poset::{Domain, MonotoneFn, Point, ones};

use crate::{input, output};

/// Each set takes a bit for every distinct number, in several copies: about 1 GiB in all.
const MAX_CELLS: usize = 1_000_000_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A set a line, as numbers; `#` and `p` lines are headers. `-` is standard input
    file: PathBuf,
    /// Print only how many there are, which can be much faster
    #[arg(long)]
    count: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let text = input::read_text(&args.file)?;
    let (numbers, function) = parse(&text).with_context(|| args.file.display().to_string())?;
    if numbers.is_empty() {
        output::note("there are no sets, so the only transversal is the empty one");
    }
    match (args.count, args.json) {
        (true, false) => output::line(function.border_len(false)),
        (true, true) => {
            output::line(format!(r#"{{"transversals":{}}}"#, function.border_len(false)))
        }
        (false, false) => output::write(|out| list(out, &function, &numbers, &LINES).map(drop)),
        (false, true) => output::write(|out| {
            write!(out, r#"{{"sets":["#)?;
            let count = list(out, &function, &numbers, &ARRAYS)?;
            writeln!(out, r#"],"transversals":{count}}}"#)
        }),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// The distinct numbers in rising order, and the function of them that says "holds a whole set".
fn parse(text: &str) -> Result<(Vec<u64>, MonotoneFn)> {
    let mut sets = Vec::new();
    for (line, text) in input::lines(text) {
        let text = text.split('#').next().unwrap_or_default();
        let fields = text.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
        let mut fields = fields.filter(|field| !field.is_empty()).peekable();
        if fields.next_if(|field| field.eq_ignore_ascii_case("p")).is_some() {
            ensure!(
                !fields.next().is_some_and(|kind| kind.eq_ignore_ascii_case("grid")),
                "line {line}: a grid's rows are levels, not sets; \
                 the library's MonotoneFn dualizes grids"
            );
        } else if fields.peek().is_some() {
            let number = |field: &str| {
                field
                    .parse()
                    .with_context(|| format!("line {line}: {field:?} is not a whole number"))
            };
            sets.push(fields.map(number).collect::<Result<Vec<u64>>>()?);
        }
    }
    let mut numbers = sets.concat();
    numbers.sort_unstable();
    numbers.dedup();
    ensure!(
        sets.len().saturating_mul(numbers.len()) <= MAX_CELLS,
        "{} sets times {} distinct numbers is over the limit of {MAX_CELLS}; \
         dualize groups of sets that share no number one at a time",
        sets.len(),
        numbers.len()
    );
    let variable = |number: &u64| numbers.partition_point(|other| other < number);
    let points = sets.iter().map(|set| Point::from_ones(numbers.len(), set.iter().map(variable)));
    let function = MonotoneFn::from_minimal_true(&Domain::cube(numbers.len())?, points)?;
    Ok((numbers, function))
}

/// What goes before the first set, before the others, between numbers, and after each set.
struct Punctuation {
    first: &'static str,
    next: &'static str,
    separator: char,
    end: u8,
}

const LINES: Punctuation = Punctuation { first: "", next: "", separator: ' ', end: b'\n' };
const ARRAYS: Punctuation = Punctuation { first: "[", next: ",[", separator: ',', end: b']' };

/// Writes what each maximal false point leaves out, and says how many there were.
fn list(
    out: &mut dyn Write,
    function: &MonotoneFn,
    numbers: &[u64],
    style: &Punctuation,
) -> io::Result<u64> {
    // Formatting is most of the time, and a copy of fixed length is much the quickest kind.
    const PADDED: usize = 24;
    let label = |number| {
        let (text, mut padded) = (format!("{number}{}", style.separator), [0; PADDED]);
        padded[..text.len()].copy_from_slice(text.as_bytes());
        (padded, text.len())
    };
    let (labels, top): (Vec<_>, _) = (numbers.iter().map(label).collect(), function.domain().top());
    let (mut line, mut count) = (vec![0; (numbers.len() + 1) * PADDED], 0);
    for point in function.maximal_false() {
        let start = if count == 0 { style.first } else { style.next };
        line.iter_mut().zip(start.bytes()).for_each(|(slot, byte)| *slot = byte);
        let mut len = start.len();
        for variable in ones(top.words().iter().zip(point.words()).map(|(all, on)| all ^ on)) {
            let (padded, used) = &labels[variable];
            line[len..][..PADDED].copy_from_slice(padded);
            len += used;
        }
        let last = (len.max(1) - 1).max(start.len());
        line[last] = style.end;
        out.write_all(&line[..=last])?;
        count += 1;
    }
    Ok(count)
}
