//! Cutting the differences of two texts into the smallest edits that make sense by themselves.

use std::ops::Range;

use mbf_poset::Sides;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// A statement of a program has one of these, and an entry of a list or a setting does not.
const CODE_MARKS: &[u8] = b"(){};";

/// Lines of the good text (the false side), and those that stand in their place in the bad one.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) lines: Sides<Range<usize>>,
    pub(super) differs: bool,
}

/// Pieces that cover both texts, in their order.
pub(super) fn pieces(texts: Sides<&[Box<[u8]>]>) -> Vec<Piece> {
    let mut cutter = Cutter { texts, done: Sides([0, 0]), pieces: Vec::new() };
    for step in capture_diff_slices(Algorithm::Myers, texts[false], texts[true]) {
        match step.as_tag_tuple() {
            (DiffTag::Equal, good, bad) => cutter.take([good.len(), bad.len()]),
            (_, good, bad) => cutter.split(Sides([good.len(), bad.len()])),
        }
    }
    cutter.pieces
}

/// Pairs of a change and one that it requires, so that no setting lands in another `[section]`. Both
/// are numbered among the pieces that differ.
pub(super) fn section_rules(texts: Sides<&[Box<[u8]>]>, pieces: &[Piece]) -> Vec<(usize, usize)> {
    let is_heading = |line: &[u8]| {
        let name = line.strip_prefix(b"[").and_then(|rest| rest.strip_suffix(b"]"));
        name.is_some_and(|name| !name.contains(&b','))
    };
    let (mut rules, mut headings, mut change) = (Vec::new(), Sides([None, None]), 0);
    for Piece { lines, differs } in pieces {
        for side in [false, true] {
            let own = texts[side][lines[side].clone()].iter().map(|line| line.trim_ascii());
            let Some(first) = { own }.find(|line| !line.is_empty()) else { continue };
            if !lines[!side].is_empty() {
                headings[side] = None;
            } else if is_heading(first) {
                headings[side] = Some(change);
            } else if let Some(heading) = headings[side] {
                rules.push(if side { (change, heading) } else { (heading, change) });
            }
        }
        change += usize::from(*differs);
    }
    rules
}

struct Cutter<'a> {
    texts: Sides<&'a [Box<[u8]>]>,
    /// How many lines of each text are in a piece.
    done: Sides<usize>,
    pieces: Vec<Piece>,
}

impl Cutter<'_> {
    /// Makes a piece of the next so many lines of each text.
    fn take(&mut self, counts: [usize; 2]) {
        let lines = Sides::from_fn(|side| self.done[side]..self.done[side] + Sides(counts)[side]);
        let [good, bad] = [false, true].map(|side| &self.texts[side][lines[side].clone()]);
        self.done = Sides::from_fn(|side| lines[side].end);
        self.pieces.push(Piece { lines, differs: good != bad });
    }

    /// Splits neighbouring lines that differ. Blocks that start with the same word are a pair.
    fn split(&mut self, counts: Sides<usize>) {
        let blocks =
            Sides::from_fn(|side| blocks(&self.texts[side][self.done[side]..][..counts[side]]));
        let [good_keys, bad_keys] =
            blocks.0.each_ref().map(|blocks| Vec::from_iter(blocks.iter().map(|b| key(&b[0]))));
        for step in capture_diff_slices(Algorithm::Myers, &good_keys, &bad_keys) {
            let (tag, good, bad) = step.as_tag_tuple();
            let (good, bad) = (&blocks[false][good], &blocks[true][bad]);
            let is_code = |block: &Block| block[0].iter().any(|byte| CODE_MARKS.contains(byte));
            let is_rewrite = tag == DiffTag::Replace && good.iter().chain(bad).any(is_code);
            if tag == DiffTag::Equal || is_rewrite && good.len() == bad.len() {
                good.iter().zip(bad).for_each(|(good, bad)| self.take([good.len(), bad.len()]));
            } else if is_rewrite {
                self.take([good, bad].map(|blocks| blocks.iter().map(|block| block.len()).sum()));
            } else {
                good.iter().for_each(|block| self.take([block.len(), 0]));
                bad.iter().for_each(|block| self.take([0, block.len()]));
            }
        }
    }
}

type Block<'a> = &'a [Box<[u8]>];

/// Each line with those that continue it: inside its brackets, indented further, or blank.
fn blocks(mut lines: &[Box<[u8]>]) -> Vec<Block<'_>> {
    let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    let mut blocks = Vec::new();
    while let Some(first) = lines.first() {
        let (mut len, mut depth) = (1, opened(first));
        while let Some(line) = lines.get(len)
            && (depth > 0 || indent(line) > indent(first) || line.trim_ascii().is_empty())
        {
            (len, depth) = (len + 1, depth + opened(line));
        }
        blocks.extend(lines.split_off(..len));
    }
    blocks
}

/// How many more brackets a line opens than it closes.
fn opened(line: &[u8]) -> isize {
    line.iter().map(|b| isize::from(b"([{".contains(b)) - isize::from(b")]}".contains(b))).sum()
}

/// What a line sets: the words before its first sign of a value, or else its first word.
fn key(line: &[u8]) -> &[u8] {
    let line = line.trim_ascii();
    let value = line.iter().position(|byte| b"=:<>~!(".contains(byte));
    let end = value.or_else(|| line.iter().position(u8::is_ascii_whitespace));
    line[..end.unwrap_or(line.len())].trim_ascii()
}
