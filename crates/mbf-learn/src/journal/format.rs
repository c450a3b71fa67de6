//! The lines of a journal: a word, a JSON value, and the CRC-32 of those two in hexadecimal.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt::Display;

use mbf_poset::{Domain, Point, Variable};
use serde_json::{Value, json};

use super::packing::Packing;
use crate::Answer;

const MAGIC: &str = "mbf-journal";
const VERSION: u64 = 2;
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A point with more tokens than this is packed.
const MAX_TOKENS: usize = 100;
const WORDS: [(&str, Entry); 7] = [
    ("true", Entry::Answer(Answer::True)),
    ("false", Entry::Answer(Answer::False)),
    ("untestable", Entry::Answer(Answer::Untestable)),
    ("hint-true", Entry::Hint(true)),
    ("hint-false", Entry::Hint(false)),
    ("retract", Entry::Retraction),
    ("drop-hints", Entry::HintsDropped),
];

/// What a line says of its point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    Answer(Answer),
    /// It came with the answer before, and was not tested.
    Hint(bool),
    /// All earlier answers to the point are void.
    Retraction,
    /// All hints are void, whatever the point.
    HintsDropped,
}

pub(crate) type Record = (Point, Entry);

fn seal(word: &str, value: &impl Display) -> String {
    let body = format!("{word} {value}");
    format!("{body} {:08x}\n", crc32fast::hash(body.as_bytes()))
}

/// Whether a file that starts with these bytes is a journal, be it empty or torn in its first line.
pub(super) fn may_begin_journal(start: &[u8]) -> bool {
    let text = start.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(start).trim_ascii_start();
    let opening = format!("{MAGIC} {{");
    text.iter().zip(opening.as_bytes()).all(|(found, expected)| found == expected)
}

pub(super) enum Line {
    Header(Header),
    Record(Record),
    /// The header of a later format version.
    Newer(u64),
    /// A blank line, or a point that only an earlier header's variables could express.
    Unused,
}

impl Line {
    /// Reads a line that follows `header`. `None` if it is damaged.
    pub(super) fn parse(bytes: &[u8], header: Option<&Header>, domain: &Domain) -> Option<Self> {
        let text = str::from_utf8(bytes).ok()?.trim_start_matches(BYTE_ORDER_MARK).trim();
        if text.is_empty() {
            return Some(Self::Unused);
        }
        let (body, sum) = text.rsplit_once(' ')?;
        if sum != format!("{:08x}", crc32fast::hash(body.as_bytes())) {
            return None;
        }
        let (word, json) = body.split_once(' ')?;
        let value: Value = json.parse().ok()?;
        if word == MAGIC {
            let version = value["version"].as_u64()?;
            return Some(if version > VERSION {
                Self::Newer(version)
            } else {
                Self::Header(Header { json: json.into(), version, packing: OnceCell::new() })
            });
        }
        let &(_, entry) = WORDS.iter().find(|(known, _)| *known == word)?;
        let point = match value {
            _ if entry == Entry::HintsDropped => Ok(domain.bottom()),
            Value::Object(_) => domain.point(header?.packing().unpack(&value)?),
            tokens => domain.point(serde_json::from_value::<Vec<String>>(tokens).ok()?),
        };
        Some(point.map_or(Self::Unused, |point| Self::Record((point, entry))))
    }
}

/// Writes the lines of one domain's points.
#[derive(Default)]
pub(super) struct Scribe(OnceCell<Packing>);

impl Scribe {
    pub(super) fn line(&self, domain: &Domain, point: &Point, entry: Entry) -> String {
        let word = WORDS.iter().find(|(_, known)| *known == entry).map_or("", |(word, _)| word);
        let tokens = domain.tokens(point);
        if tokens.len() <= MAX_TOKENS {
            return seal(word, &serde_json::to_string(&tokens).expect("strings are JSON"));
        }
        seal(word, &self.0.get_or_init(|| Packing::of(domain)).pack(point))
    }
}

/// The job that a journal belongs to. The order of the variables is no part of it.
pub(super) struct Header {
    json: String,
    version: u64,
    packing: OnceCell<Packing>,
}

impl Header {
    pub(super) fn new(domain: &Domain, tags: &BTreeMap<String, String>) -> Self {
        let (key, variables) = domain.signature();
        let json = format!(r#"{{"tags":{},"{key}":{variables},"version":{VERSION}}}"#, json!(tags));
        Self { json, version: VERSION, packing: OnceCell::new() }
    }

    pub(super) fn line(&self) -> String {
        seal(MAGIC, &self.json)
    }

    /// Whether it announces every kind of line that this release writes.
    pub(super) fn is_current(&self) -> bool {
        self.version == VERSION
    }

    pub(super) fn tags(&self) -> BTreeMap<String, String> {
        serde_json::from_value(self.value()["tags"].take()).unwrap_or_default()
    }

    /// The first thing in which the two jobs differ.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        if self.json == other.json {
            return None;
        }
        let [ours, theirs] = [self, other].map(Self::value);
        if ["variables", "elements"].iter().any(|key| ours[key] != theirs[key]) {
            return Some("variables".into());
        }
        let (ours, theirs) = (&ours["tags"], &theirs["tags"]);
        let mut keys =
            [ours, theirs].into_iter().filter_map(Value::as_object).flat_map(|t| t.keys());
        keys.find(|key| ours[key] != theirs[key]).cloned()
    }

    fn value(&self) -> Value {
        self.json.parse().unwrap_or_default()
    }

    fn packing(&self) -> &Packing {
        let variable = |(name, entry): (&String, &Value)| match &entry["levels"] {
            Value::Array(levels) => Variable::levels(name, levels.iter().filter_map(Value::as_str)),
            Value::Number(count) => Variable::range(name, count.as_u64().unwrap_or(0) as u32),
            _ => Variable::switch(name),
        };
        self.packing.get_or_init(|| {
            Packing::new(self.value()["variables"].as_object().into_iter().flatten().map(variable))
        })
    }
}
