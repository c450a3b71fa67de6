//! The differences between two versions of a text file, as variables.

mod split;
mod text;

use mbf_poset::{Domain, Point, Sides};

use self::split::Piece;
use self::text::Text;
use crate::Error;

/// The most characters of a line that go into a name.
const NAME_WIDTH: usize = 60;

/// The changes from a good version of a text file to a bad one, each an on/off variable.
///
/// Neighbouring lines are separate changes, unless brackets or indentation hold them together or
/// they rewrite a stretch of code. The lines of a new `[section]` require its heading, and a heading
/// goes only with the lines under it. Other line endings, another byte-order mark and a final
/// newline count as one change each. With nothing on, the mixture is the good file byte for byte,
/// and with everything on it is the bad one.
///
/// ```
/// use mbf_learn::{Changes, learn};
///
/// let changes = Changes::between(b"idna==2.8\nsix==1.15\n", b"idna==3.4\nsix==1.16\n")?;
/// let fails = |file: Vec<u8>| file.starts_with(b"idna==3");
/// let function = learn(changes.domain(), |point| fails(changes.mix(point)))?;
/// assert_eq!(function.dnf(), r#""idna==2.8 -> idna==3.4""#);
/// assert_eq!(changes.list()[1].added, ["six==1.16"]);
/// # Ok::<(), mbf_learn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Changes {
    domain: Domain,
    list: Vec<Change>,
    texts: Sides<Text>,
    pieces: Vec<Piece>,
    /// Each text's first line ending, or else the other's.
    usual_endings: Sides<&'static [u8]>,
    /// The variables for the form of the file, where it differs.
    encoding: Option<usize>,
    endings: Option<usize>,
    final_newline: Option<usize>,
}

/// One of the [`Changes`], for people to read. A change of the file's form has no lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Change {
    /// The name of its variable.
    pub name: String,
    /// Where it is in the bad file, counted from 1.
    pub line: usize,
    /// Its lines in the good file.
    pub removed: Vec<String>,
    /// Its lines in the bad file.
    pub added: Vec<String>,
}

impl Changes {
    /// Compares the contents of two files, in about linear time. They may be in UTF-16 with a
    /// byte-order mark, or in any encoding that extends ASCII.
    ///
    /// # Errors
    /// A file is not text, or there are more changes than a domain can have variables.
    pub fn between(good: &[u8], bad: &[u8]) -> Result<Self, Error> {
        let read = |file, which| Text::new(file).ok_or(Error::NotText(which));
        let texts = Sides([read(good, "good")?, read(bad, "bad")?]);
        let lines = Sides::from_fn(|side| &texts[side].lines[..]);
        let pieces = split::pieces(lines);
        let usual_endings = Sides::from_fn(|side| {
            texts[side].endings.first().or(texts[!side].endings.first()).map_or(&b"\n"[..], |e| e)
        });
        let endings_differ = |piece: &Piece| {
            let ending = |side, line| texts[side].endings.get(line).unwrap_or(&usual_endings[side]);
            let mut pairs = piece.lines[false].clone().zip(piece.lines[true].clone());
            !piece.differs && pairs.any(|(good, bad)| ending(false, good) != ending(true, bad))
        };
        let mut list = Vec::from_iter(
            pieces.iter().filter(|piece| piece.differs).map(|piece| Change::new(&texts, piece)),
        );
        let mut add = |name: &str, differs: bool| {
            list.extend(differs.then(|| Change {
                name: name.into(),
                line: 1,
                ..Change::default()
            }));
            differs.then(|| list.len() - 1)
        };
        let encoding = add("byte-order mark", texts[false].encoding != texts[true].encoding);
        let endings = add(
            "line endings",
            usual_endings[false] != usual_endings[true] || pieces.iter().any(endings_differ),
        );
        let terminated = texts[false].is_terminated().zip(texts[true].is_terminated());
        let final_newline = add("final newline", terminated.is_some_and(|(good, bad)| good != bad));
        let domain = Domain::listed(list.iter().map(|change| &change.name))?;
        for (change, variable) in list.iter_mut().zip(domain.variables()) {
            change.name = variable.name().into();
        }
        let mut variables = domain.variables().to_vec();
        for (variable, required) in split::section_rules(lines, &pieces) {
            variables[variable] = variables[variable].clone().requires(&list[required].name);
        }
        let domain = Domain::new(variables)?;
        Ok(Self { domain, list, texts, pieces, usual_endings, encoding, endings, final_newline })
    }

    /// A variable for each change, in the order of the file. Equal files have none.
    pub fn domain(&self) -> &Domain {
        &self.domain
    }

    /// What each variable changes.
    pub fn list(&self) -> &[Change] {
        &self.list
    }

    /// The good file with the changes that are on at `point`. Linear in the file.
    pub fn mix(&self, point: &Point) -> Vec<u8> {
        let [encoding, endings, final_newline] = [self.encoding, self.endings, self.final_newline]
            .map(|variable| variable.is_some_and(|i| point[i]));
        let converts = self.usual_endings[false] != self.usual_endings[true];
        let (mut mixture, mut unterminated_len, mut variable) = (Vec::new(), 0, 0);
        for piece in &self.pieces {
            let side = if piece.differs { point[variable] } else { endings };
            variable += usize::from(piece.differs);
            let text = &self.texts[side];
            for line in piece.lines[side].clone() {
                mixture.extend(&text.lines[line]);
                unterminated_len = mixture.len();
                let own = text.endings.get(line).filter(|_| side == endings || !converts);
                mixture.extend(*own.unwrap_or(&self.usual_endings[endings]));
            }
        }
        let [own, other] = [final_newline, !final_newline].map(|s| self.texts[s].is_terminated());
        if own.or(other) == Some(false) {
            mixture.truncate(unterminated_len);
        }
        self.texts[encoding].encoding.encode(mixture)
    }
}

impl Change {
    fn new(texts: &Sides<Text>, piece: &Piece) -> Self {
        let [removed, added] = [false, true].map(|side| {
            let lines = texts[side].lines[piece.lines[side].clone()].iter();
            Vec::from_iter(lines.map(|line| String::from_utf8_lossy(line).into_owned()))
        });
        let name = match (label(&removed), label(&added)) {
            (Some(old), Some(new)) => format!("{old} -> {new}"),
            (Some(old), None) => format!("remove {old}"),
            (None, Some(new)) => format!("add {new}"),
            (None, None) => "blank lines".into(),
        };
        Self { name, line: piece.lines[true].start + 1, removed, added }
    }
}

/// The start of the text of some lines, unless they are blank.
fn label(lines: &[String]) -> Option<String> {
    let words = lines.iter().flat_map(|line| line.split_whitespace());
    let mut characters = words.flat_map(|word| [" ", word]).flat_map(str::chars).skip(1);
    let start: String = characters.by_ref().take(NAME_WIDTH).collect();
    (!start.is_empty()).then(|| start + characters.next().map_or("", |_| "..."))
}
