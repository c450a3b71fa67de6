//! `mbf dualize`: the minimal transversals of a file of sets.

use std::path::PathBuf;
use std::process::ExitCode;
use std::{array, iter};

use anyhow::{Result, ensure};
use mbf_learn::poset::{Domain, MonotoneFn, Point, count_transversals, ones};
use serde_json::json;

use crate::input::sets::{EMPTY_SET, Elements, quote, read_sets};
use crate::{output, status};

/// As a point, each set takes a bit for every distinct element, in several copies: about 1 GiB at
/// the limit. From a tenth of that, a count first tries to do without points.
const MAX_CELLS: usize = 1_000_000_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A set a line, as numbers or names; or DIMACS, PACE or JSON. `-` is standard input
    file: PathBuf,
    /// Only the transversals of at most this many elements, without going through the others
    #[arg(long, value_name = "K")]
    max_size: Option<usize>,
    /// Print only how many there are, which can be much faster
    #[arg(long)]
    count: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let ((elements, sets), max_size) =
        (read_sets(&args.file)?, args.max_size.unwrap_or(usize::MAX));
    if sets.is_empty() {
        output::note("there are no sets, so the only transversal is the empty one");
    }
    let labels: Vec<_> = match elements {
        Elements::Numbers(numbers) => numbers.iter().map(u64::to_string).collect(),
        Elements::Names(names) if args.json => names.iter().map(|n| json!(n).to_string()).collect(),
        Elements::Names(names) => names.iter().map(|name| quote(name)).collect(),
    };
    let (len, cells) = (labels.len(), sets.len().saturating_mul(labels.len()));
    let function = || {
        ensure!(
            cells <= MAX_CELLS,
            "{} sets times {len} distinct elements is over the limit of {MAX_CELLS}; dualize groups \
             of sets that share no element one at a time",
            sets.len(),
        );
        let points = sets.iter().map(|set| Point::from_ones(len, set.iter().copied()));
        Ok(MonotoneFn::from_minimal_true(&Domain::cube(len)?, points)?)
    };
    let shown = status::spinner(if args.count { "counting" } else { "listing" });
    if args.count {
        let count = match (cells > MAX_CELLS / 10).then(|| count_transversals(&sets, max_size)) {
            Some(Ok(count)) => count,
            _ => function()?.border_len_up_to(false, max_size),
        };
        output::line(if args.json {
            format!(r#"{{"transversals":{count}}}"#)
        } else {
            count.to_string()
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let function = function()?;
    let printer = Printer::new(&labels, if args.json { ARRAYS } else { LINES });
    let print = move |batch: &mut Batch, point: &Point| printer.print(batch, point);
    output::write(|out| {
        let mut count = 0;
        write!(out, "{}", if args.json { r#"{"sets":["# } else { "" })?;
        for Batch { text, len, sets } in function.border_batches(false, max_size, print) {
            // The first array has no comma before it.
            out.write_all(&text[usize::from(args.json && count == 0 && sets > 0)..len])?;
            count += sets;
            shown.set_message(format!("{count} transversals so far"));
        }
        if args.json { writeln!(out, r#"],"transversals":{count}}}"#) } else { Ok(()) }
    })?;
    Ok(ExitCode::SUCCESS)
}

/// What goes before a set, between its elements, in an empty set, and after a set.
struct Punctuation {
    start: &'static str,
    separator: char,
    empty: &'static str,
    end: u8,
}

const LINES: Punctuation = Punctuation { start: "", separator: ' ', empty: EMPTY_SET, end: b'\n' };
const ARRAYS: Punctuation = Punctuation { start: ",[", separator: ',', empty: "", end: b']' };

/// Formatting is much of the time, and a copy of fixed length is much the quickest kind.
const PIECE: usize = 16;
/// By how many bytes a batch grows at a time.
const GROWTH: usize = 1 << 13;
/// So many words of a long point are passed over at once if they leave nothing out.
const RUN: usize = 8;

/// So many sets, printed into the first `len` bytes.
#[derive(Default)]
struct Batch {
    text: Vec<u8>,
    len: usize,
    sets: u64,
}

struct Printer {
    style: Punctuation,
    top: Point,
    /// Each element with its separator, and the first piece of that.
    labels: Vec<(String, [u8; PIECE])>,
    /// The most bytes that a set takes.
    longest: usize,
}

impl Printer {
    fn new(labels: &[String], style: Punctuation) -> Self {
        let pad = |label| {
            let text = format!("{label}{}", style.separator);
            let piece = array::from_fn(|i| *text.as_bytes().get(i).unwrap_or(&0));
            (text, piece)
        };
        let labels = Vec::from_iter(labels.iter().map(pad));
        let longest = labels.iter().map(|(text, _)| text.len()).sum::<usize>() + 2 * PIECE;
        Self { style, top: Point::from_ones(labels.len(), 0..labels.len()), labels, longest }
    }

    /// Adds the set that a maximal false point leaves out.
    #[inline]
    fn print(&self, batch: &mut Batch, point: &Point) {
        if batch.text.len() < batch.len + self.longest {
            batch.text.resize(batch.len + self.longest + GROWTH, 0);
        }
        let (Punctuation { start, empty, end, .. }, line) =
            (&self.style, &mut batch.text[batch.len..]);
        line.iter_mut().zip(start.bytes()).for_each(|(slot, byte)| *slot = byte);
        let (mut len, (runs, rest)) = (start.len(), point.words().as_chunks::<RUN>());
        for (i, run) in runs.iter().enumerate() {
            if run.iter().fold(!0, |all, on| all & on) != !0 {
                len = self.print_elements(line, len, i * RUN, run);
            }
        }
        len = self.print_elements(line, len, runs.len() * RUN, rest);
        if len == start.len() {
            line[len..][..empty.len()].copy_from_slice(empty.as_bytes());
            len += empty.len() + 1;
        }
        line[len - 1] = *end;
        (batch.len, batch.sets) = (batch.len + len, batch.sets + 1);
    }

    /// Extends a line of `len` bytes by what the `words` of a point, from the `first` on, leave out.
    /// Gives its new length.
    #[inline(always)]
    fn print_elements(
        &self,
        line: &mut [u8],
        mut len: usize,
        first: usize,
        words: &[u64],
    ) -> usize {
        let top = &self.top.words()[first..];
        for variable in ones(iter::zip(top, words).map(|(all, on)| all ^ on)) {
            let (label, piece) = &self.labels[64 * first + variable];
            line[len..][..PIECE].copy_from_slice(piece);
            if label.len() > PIECE {
                line[len..][..label.len()].copy_from_slice(label.as_bytes());
            }
            len += label.len();
        }
        len
    }
}
