//! Sets of names, a set a line.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::rows::{Row, SEPARATORS, is_gap, without_braces};

/// Words that titles have, and that hardly name an element.
const TITLE_WORDS: [&str; 12] = [
    "the", "of", "for", "from", "and", "with", "sets", "cutsets", "cuts", "paths", "minimal",
    "list",
];

/// Spaces part the names unless the file has another separator, as in `main pump, valve`.
pub(super) fn parse(text: &str, rows: &[Row]) -> Result<Vec<Vec<String>>> {
    let is_separator: fn(char) -> bool = |c| SEPARATORS.contains(&c);
    let is_separated = rows.iter().any(|(_, text)| cells(text, is_separator).nth(1).is_some());
    let is_end = if is_separated { is_separator } else { is_gap };
    let split = |text| Vec::from_iter(cells(text, is_end).filter(|c| !matches!(*c, "" | "\"\"")));
    let is_set_off = |line| text.lines().nth(line).is_some_and(|next| next.chars().all(is_gap));
    let may_be_heading = |&&(line, text): &&Row| {
        !text.starts_with('{') && (is_separated || is_set_off(line) || reads_as_title(text))
    };
    let heading = rows.first().filter(may_be_heading);
    let rows = Vec::from_iter(rows.iter().map(|&(line, text)| (line, split(text))));
    let all: HashSet<&str> = rows.iter().flat_map(|(_, cells)| cells).copied().collect();
    let set = |(line, cells): &(usize, Vec<&str>)| {
        let names = cells.iter().map(|cell| name(cell, cells.len() == 1, &all));
        names.collect::<Result<_>>().with_context(|| format!("line {line}"))
    };
    let sets: Vec<Vec<_>> = rows.iter().map(set).collect::<Result<_>>()?;
    if let Some((line, text)) = heading {
        ensure!(
            !stands_apart(&sets[0], &sets[1..]),
            "line {line}: {text:?} looks like a heading, since no other line has its names; start \
             it with # if it is one, or put it in braces if it is a set"
        );
    }
    Ok(sets)
}

fn reads_as_title(text: &str) -> bool {
    let is_telling = |word: &str| TITLE_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word));
    text.contains(' ') && text.split(' ').any(is_telling)
}

/// Whether the other sets share names with each other, but none with the first.
fn stands_apart(first: &[String], others: &[Vec<String>]) -> bool {
    let names: HashSet<_> = others.iter().flatten().collect();
    names.len() < others.iter().map(Vec::len).sum()
        && !first.iter().any(|name| names.contains(name))
}

/// A name as [`parse`] reads it back from between spaces.
pub(crate) fn quote(name: &str) -> String {
    let is_word = is_plain(name) && !name.contains(is_gap) && name.parse::<f64>().is_err();
    if is_word { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

fn cells(text: &str, is_end: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let cells = without_braces(text).split(move |c| {
        is_quoted ^= c == '"';
        !is_quoted && is_end(c)
    });
    cells.map(str::trim)
}

fn name(cell: &str, is_alone: bool, all: &HashSet<&str>) -> Result<String> {
    let quoted = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
    if let Some(name) = quoted.filter(|name| !name.replace("\"\"", "").contains('"')) {
        return Ok(name.replace("\"\"", "\""));
    }
    if !is_plain(cell) && cell.parse::<u64>().is_err() {
        bail!("cannot read {cell:?}; if it is a name, put it in quotes");
    }
    let words = Vec::from_iter(cell.split_whitespace());
    let known = words.iter().filter(|word| all.contains(*word)).count();
    if words.len() > 1 && (known == words.len() || known > 0 && is_alone) {
        bail!("{cell:?} could be one name or several; put it in quotes, or separate its words");
    }
    Ok(words.join(" "))
}

/// Pieces of other notations, such as `->`, `e1:` or `e1(a`, must not pass for names.
fn is_plain(name: &str) -> bool {
    name.contains(char::is_alphabetic)
        && !name.contains(['"', '{', '}', '`'])
        && !name.starts_with(['(', '[', '#'])
        && !name.ends_with([':', '='])
        && name.matches(['(', '[']).count() == name.matches([')', ']']).count()
}
