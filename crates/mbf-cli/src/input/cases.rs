//! Points as users write them: one in an argument, or many in a CSV table.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::StringRecord;
use mbf_learn::{Answer, Domain, Point, Variable};

use super::read_text;
use super::space::comma_list;
use crate::words::Words;

const SEPARATORS: &[u8] = b",;\t|";
/// How many rows may come before the header, as a title does.
const MAX_TITLE_ROWS: usize = 20;
const QUOTE_ADVICE: &str = r#"close or remove it, or write a quote in a cell as in "5"" disk""#;
const RESULT: &str = "result";
/// The one column of a table over an explicit poset.
const ELEMENT: &str = "element";

/// Reads a JSON array of tokens, or tokens between commas.
pub(crate) fn parse_point(domain: &Domain, text: &str) -> Result<Point> {
    let point = match serde_json::from_str::<Vec<String>>(text) {
        Ok(tokens) => domain.point(tokens),
        Err(_) => domain.point(comma_list(text)),
    };
    point.with_context(|| format!("in the point {text:?}"))
}

/// Reads a table with a `result` column.
pub(crate) fn read_experiments(
    path: &Path,
    domain: &Domain,
    words: Words,
) -> Result<Vec<(Point, Answer)>> {
    let table = Table::read(path, domain)?;
    let column =
        Header::new(&table.header).column(RESULT).context(format!("in {}", path.display()))?;
    ensure!(
        !table.columns.contains(&column),
        "in {}: one column cannot hold both the result and the variable of that name",
        path.display()
    );
    let experiment = |(row, point): (StringRecord, Point)| {
        let cell = row[column].trim();
        let answer = words.parse(cell).with_context(|| {
            let [yes, no] = [true, false].map(|value| words.name(value.into()));
            format!("{}: the result {cell:?} is not {yes}, {no} or skip", place(path, &row))
        })?;
        Ok((point, answer))
    };
    table.rows.into_iter().map(experiment).collect()
}

/// A CSV file with a column for each variable, and perhaps others.
pub(crate) struct Table {
    pub(crate) separator: u8,
    pub(crate) header: StringRecord,
    /// Where each variable is.
    columns: Vec<usize>,
    /// Each has as many cells as the header.
    pub(crate) rows: Vec<(StringRecord, Point)>,
}

impl Table {
    pub(crate) fn read(path: &Path, domain: &Domain) -> Result<Self> {
        // With a final line break, a quote that is never closed always takes one in.
        let text = read_text(path)? + "\n";
        let names = match domain.has_elements() {
            true => vec![ELEMENT],
            false => domain.variables().iter().map(Variable::name).collect(),
        };
        let (separator, position, header) =
            find_header(&text, &names).with_context(|| format!("{} is empty", path.display()))?;
        check_quotes(&text, &header).with_context(|| place(path, &header))?;
        let index = Header::new(&header);
        let columns = names.iter().map(|name| index.column(name)).collect::<Result<Vec<_>>>();
        let columns = columns.with_context(|| place(path, &header))?;
        let mut distinct = columns.clone();
        distinct.sort_unstable();
        if let Some(pair) = distinct.windows(2).find(|pair| pair[0] == pair[1]) {
            bail!("{}: the column {:?} fits two variables", place(path, &header), &header[pair[0]]);
        }
        let is_row = |line: &&str| {
            let cells = Vec::from_iter(line.split(char::from(separator)));
            let cell = |&column: &usize| cells.get(column).map_or("", |c| c.trim_matches('"'));
            cells.len() > 1 && point_of(domain, columns.iter().map(cell)).is_ok()
        };
        // Two stray quotes, as in `"5 inch` and `7"`, make one valid cell of the rows between them.
        let check_span = |row: &StringRecord, own_rows: usize| {
            let breaks = row.as_slice().matches('\n').count();
            let lines = source(&text, row).lines().take(breaks + 1);
            ensure!(
                breaks == 0 || lines.filter(is_row).count() <= own_rows,
                "a quote here takes the next rows into its cell; {QUOTE_ADVICE}"
            );
            Ok(())
        };
        check_span(&header, 0).with_context(|| place(path, &header))?;
        let rows = records(&text, separator).skip(position + 1).map(|mut row| {
            let point = check_quotes(&text, &row)
                .and_then(|()| check_span(&row, 1))
                .and_then(|()| fit(&mut row, header.len()))
                .and_then(|()| point_of(domain, columns.iter().map(|&column| &row[column])))
                .with_context(|| place(path, &row))?;
            Ok((row, point))
        });
        Ok(Self { separator, rows: rows.collect::<Result<_>>()?, header, columns })
    }
}

/// The rows that are not blank. Reading valid text with any number of cells cannot fail.
fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    let rows = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    rows.filter(|row| row.iter().any(|cell| !cell.trim().is_empty())).map(|mut row| {
        // The reader puts a row's start before the empty lines that it has passed over.
        if let Some(mut start) = row.position().cloned() {
            let empty =
                text.as_bytes()[start.byte() as usize..].iter().take_while(|&&b| b == b'\n');
            start.set_line(start.line() + empty.count() as u64);
            row.set_position(Some(start));
        }
        row
    })
}

/// The text from the start of a row.
fn source<'a>(text: &'a str, row: &StringRecord) -> &'a str {
    text[row.position().map_or(0, |start| start.byte() as usize)..].trim_start_matches('\n')
}

/// The reader ends an open quote at any later quote, or at the end of the text, without a word.
fn check_quotes(text: &str, row: &StringRecord) -> Result<()> {
    for cell in row.iter().filter(|cell| cell.contains('\n')) {
        let closed = format!("\"{}\"", cell.replace('"', "\"\""));
        ensure!(source(text, row).contains(&closed), "a quote is not closed; {QUOTE_ADVICE}");
    }
    Ok(())
}

/// The separator and the row, with its position, that name the most variables.
fn find_header(text: &str, names: &[&str]) -> Option<(u8, usize, StringRecord)> {
    let candidates = SEPARATORS.iter().flat_map(|&separator| {
        let rows = records(text, separator).take(MAX_TITLE_ROWS + 1).enumerate();
        rows.map(move |(position, row)| (separator, position, row))
    });
    candidates.min_by_key(|(_, _, row)| {
        let header = Header::new(row);
        let is_missing = |name: &str| header.candidates(name).is_empty();
        (names.iter().filter(|name| is_missing(name)).count(), is_missing(RESULT))
    })
}

struct Header<'a> {
    cells: &'a StringRecord,
    by_folded_name: HashMap<String, Vec<usize>>,
}

impl<'a> Header<'a> {
    fn new(cells: &'a StringRecord) -> Self {
        let mut by_folded_name = HashMap::<_, Vec<_>>::new();
        for (column, cell) in cells.iter().enumerate() {
            by_folded_name.entry(fold(cell)).or_default().push(column);
        }
        Self { cells, by_folded_name }
    }

    fn candidates(&self, name: &str) -> &[usize] {
        self.by_folded_name.get(&fold(name)).map_or(&[], Vec::as_slice)
    }

    fn column(&self, name: &str) -> Result<usize> {
        let candidates = self.candidates(name);
        ensure!(!candidates.is_empty(), "no column is named {name:?}");
        let exact = |column: usize| self.cells[column].trim() == name.trim();
        only(candidates, exact).with_context(|| format!("several columns are named {name:?}"))
    }
}

fn fold(text: &str) -> String {
    text.trim().to_lowercase()
}

/// The only candidate, or else the only one that matches exactly.
fn only(candidates: &[usize], exact: impl Fn(usize) -> bool) -> Option<usize> {
    let mut best = candidates.iter().copied().filter(|&i| candidates.len() == 1 || exact(i));
    best.next().filter(|_| best.next().is_none())
}

/// Pads or cuts a row to the width of the header.
fn fit(row: &mut StringRecord, width: usize) -> Result<()> {
    let is_within = row.iter().skip(width).all(|cell| cell.trim().is_empty());
    ensure!(is_within, "the row has {} cells, but the header has {width}", row.len());
    row.truncate(width);
    row.extend((row.len()..width).map(|_| ""));
    Ok(())
}

fn point_of<'a>(domain: &Domain, cells: impl Iterator<Item = &'a str>) -> Result<Point> {
    if domain.has_elements() {
        return Ok(domain.point(cells.map(str::trim))?);
    }
    let levels = domain.variables().iter().zip(cells).map(|(variable, cell)| {
        level_of(domain, variable, cell.trim()).ok_or_else(|| {
            let last = variable.level_name(variable.level_count() - 1);
            let expected = match variable.is_switch() {
                true => "on or off (also 1 or 0, yes or no, true or false)".into(),
                false => format!("a level from {} to {last}", variable.level_name(0)),
            };
            anyhow!("{:?} must be {expected}, not {cell:?}", variable.name())
        })
    });
    let mut point = domain.bottom();
    for (variable, level) in levels.enumerate() {
        point.set_level(variable, level?);
    }
    domain.check(&point)?;
    Ok(point)
}

fn level_of(domain: &Domain, variable: &Variable, cell: &str) -> Option<u32> {
    // Spreadsheets and data frames write 2 as 2.0, and 2.0 as 2.
    let number = |text: &str| text.parse::<f64>().ok();
    if variable.is_switch() {
        if let [digit @ (b'0' | b'1')] = cell.as_bytes() {
            return Some((digit - b'0').into());
        }
        let words = ["0", "1", "off", "on", "no", "yes", "n", "y", "false", "true"];
        let word = words.iter().position(|word| word.eq_ignore_ascii_case(cell));
        let by_number = || (0..2).find(|&level| number(cell) == Some(level.into()));
        return word.map(|word| word as u32 % 2).or_else(by_number);
    }
    let plain = number(cell).map_or_else(|| fold(cell), |number| number.to_string());
    let named = |text: &str| {
        let (found, level) = domain.meaning(&format!("{}={text}", variable.name()))?;
        (domain.variables()[found].name() == variable.name()).then_some(level)
    };
    // In much of Europe, 2.000 is two thousand.
    let thousands = cell.strip_suffix(".000").and_then(|count| named(&format!("{count}000")));
    if thousands.is_some() && named(&plain).is_some() {
        return named(cell);
    }
    named(cell).or_else(|| number(cell).and(named(&plain))).or_else(|| {
        let names = variable.level_names()?;
        let is_alike =
            |name| fold(name) == plain || number(name).is_some_and(|n| Some(n) == number(cell));
        let alike: Vec<_> = (0..names.len()).filter(|&i| is_alike(&names[i])).collect();
        only(&alike, |_| false)?.try_into().ok()
    })
}

fn place(path: &Path, row: &StringRecord) -> String {
    format!("{}, line {}", path.display(), row.position().map_or(0, csv::Position::line))
}
