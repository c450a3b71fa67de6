//! Reading a call's output as it comes, for the lines that tell how it failed.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// Output is searched in parts of this size. Each starts with the end of the one before, so that a
/// match of up to that length is never cut.
const PART_BYTES: usize = 1 << 20;
const OVERLAP_BYTES: usize = 1 << 16;
/// How many lines of each kind are kept, and how many characters of each.
const MAX_LINES: usize = 16;
const MAX_WIDTH: usize = 200;

/// What marks a line as a message about an error, the surer signs first.
static SIGNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"^E  |^[\w.]*(Error|Exception)(:|$)|^[a-z_][\w.]*\.[A-Z][a-z]\w*: |(?i:\b(error|fatal|panic)(\[\w+\])?:)|panicked at|Assertion.*failed|undefined reference|Segmentation fault",
        r"(?i)\b(errors?|fail(ed|s|ure)?|cannot|denied|invalid|missing|must|no such|not found|unknown)\b",
    ]
    .map(built_in)
});
static COLOURS: LazyLock<Regex> = LazyLock::new(|| built_in(r"\x1b\[[0-9;?]*[A-Za-z]"));

/// A pattern whose `^` and `$` match at each line, whatever the line ending.
pub(super) fn pattern(text: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(text).multi_line(true).crlf(true).build()
}

/// One of mbf's own patterns. Knowing only ASCII keeps them quick to build and to run.
pub(super) fn built_in(text: &str) -> Regex {
    pattern(&format!("(?-u){text}")).expect("the tests use each built-in pattern")
}

pub(super) struct Digest<'a> {
    wanted: Option<&'a Regex>,
    unread: Vec<u8>,
    lines: Lines,
}

/// The lines of one call that may tell something.
#[derive(Default)]
pub(super) struct Lines {
    /// The first that matches `--fail-matching`.
    pub(super) matched: Option<String>,
    /// The first few with each of the signs of an error.
    pub(super) errors: [Vec<String>; 2],
    /// The last few, the very last first.
    pub(super) last: Vec<String>,
}

impl<'a> Digest<'a> {
    pub(super) fn new(wanted: Option<&'a Regex>) -> Self {
        Self { wanted, unread: Vec::new(), lines: Lines::default() }
    }

    pub(super) fn add(&mut self, bytes: &[u8]) {
        self.unread.extend(bytes);
        if self.unread.len() >= PART_BYTES {
            // Parts start and end between lines where they can, for the sake of `^` and `$`.
            let line_end_before = |end: usize| {
                let near = &self.unread[end - OVERLAP_BYTES..end];
                near.iter().rev().position(|&byte| byte == b'\n').map_or(end, |back| end - back)
            };
            let end = line_end_before(self.unread.len());
            let next = line_end_before(end - OVERLAP_BYTES);
            self.lines.read(&self.unread[..end], self.wanted);
            self.unread.drain(..next);
        }
    }

    /// What has come since this was last called.
    pub(super) fn take(&mut self) -> Lines {
        self.lines.read(&std::mem::take(&mut self.unread), self.wanted);
        std::mem::take(&mut self.lines)
    }
}

impl Lines {
    fn read(&mut self, raw: &[u8], wanted: Option<&Regex>) {
        let plain =
            if raw.contains(&0x1b) { COLOURS.replace_all(raw, b"") } else { Cow::from(raw) };
        let text = plain.strip_suffix(b"\n").unwrap_or(&plain);
        if self.matched.is_none() {
            let found = wanted.and_then(|wanted| wanted.find(text));
            self.matched = found.map(|found| line_at(text, found.start()));
        }
        if text.is_empty() {
            return;
        }
        for (lines, sign) in self.errors.iter_mut().zip(&*SIGNS) {
            let found = sign.find_iter(text).take(MAX_LINES - lines.len());
            lines.extend(found.map(|found| line_at(text, found.start())));
        }
        let last = text.rsplit(is_line_end).filter(|line| has_words(line));
        self.last = last.take(MAX_LINES).map(|line| line_at(line, 0)).collect();
    }
}

/// A ruler or the margin of a code excerpt tells nothing.
fn has_words(line: &[u8]) -> bool {
    line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

fn is_line_end(byte: &u8) -> bool {
    b"\r\n".contains(byte)
}

/// The line that holds this position, fit to print. Of a long one, the part around the position.
fn line_at(text: &[u8], position: usize) -> String {
    let before = text[..position].iter().rev().take(MAX_WIDTH / 2);
    let start = position - before.take_while(|byte| !is_line_end(byte)).count();
    let len = text[start..].iter().take(MAX_WIDTH).take_while(|byte| !is_line_end(byte)).count();
    let line = String::from_utf8_lossy(&text[start..][..len]).replace(char::is_control, " ");
    let is_cut = text.get(start + len).is_some_and(|byte| !is_line_end(byte));
    Vec::from_iter(line.split_whitespace()).join(" ") + if is_cut { "..." } else { "" }
}
