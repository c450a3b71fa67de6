//! The one printer of points, conditions and formulas.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use super::Formula;
use crate::{Domain, Literal, Point};

/// The spaces for each level of an outline.
const INDENT: usize = 2;

/// A name as it is, or in quotes if it could be read as part of the text around it.
fn quoted(name: Cow<'_, str>) -> Cow<'_, str> {
    let plain = |c: char| c.is_alphanumeric() || "_-./:+@=#".contains(c);
    let keyword = ["and", "or", "not", "true", "false"].contains(&&*name);
    if name.chars().all(plain) && !keyword { name } else { format!("{name:?}").into() }
}

impl Domain {
    /// The tokens of a point for people to read: in braces, or the name of a poset's element.
    ///
    /// ```
    /// let domain = mbf_poset::Domain::named(["a", "b c"])?;
    /// assert_eq!(domain.describe(&domain.top()), r#"{a, "b c"}"#);
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn describe(&self, point: &Point) -> String {
        let tokens: Vec<_> = self.tokens(point).into_iter().map(quoted).collect();
        if self.poset().is_some() { tokens.concat() } else { format!("{{{}}}", tokens.join(", ")) }
    }
}

impl Literal {
    /// The condition for people to read, such as `not b` or `load >= mid`.
    pub fn describe(self, domain: &Domain) -> String {
        Formula::Literal(self).display(domain).to_string()
    }
}

impl Formula {
    /// The formula as text. The alternate form, `{:#}`, is plainer but not always unambiguous: it
    /// has no quotes, and says `load: mid to high` for `load >= mid`.
    pub fn display<'a>(&'a self, domain: &'a Domain) -> impl Display + 'a {
        fmt::from_fn(move |out| self.write(domain, false, out))
    }

    /// The same text if it has at most `width` characters. Otherwise a heading such as `all of:`,
    /// and below it each part in the same way, indented. It has an alternate form too.
    ///
    /// ```
    /// use mbf_poset::{Domain, Formula, Literal};
    ///
    /// let formula = Formula::sum([vec![Literal::on(0)], vec![Literal::on(1), Literal::on(2)]]);
    /// let domain = Domain::named(["a", "b", "c"])?;
    /// assert_eq!(formula.outline(&domain, 10).to_string(), "any of:\n  a\n  b and c");
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn outline<'a>(&'a self, domain: &'a Domain, width: usize) -> impl Display + 'a {
        fmt::from_fn(move |out| self.write_outline(domain, width, 0, out))
    }

    fn write_outline(
        &self,
        domain: &Domain,
        width: usize,
        indent: usize,
        out: &mut Formatter<'_>,
    ) -> fmt::Result {
        let (line, is_plain) = (self.display(domain), out.alternate());
        let text = || if is_plain { format!("{line:#}") } else { line.to_string() };
        let is_long = self.names() > width || indent + text().chars().count() > width;
        let Some(heading) = self.heading().filter(|_| is_long && self.names() > 1) else {
            return line.fmt(out);
        };
        write!(out, "{heading}:")?;
        self.parts().iter().try_for_each(|part| {
            write!(out, "\n{}", " ".repeat(indent + INDENT))?;
            part.write_outline(domain, width, indent + INDENT, out)
        })
    }

    /// What stands above the parts, if there are any.
    pub(super) fn heading(&self) -> Option<String> {
        match self {
            Self::All(parts) if !parts.is_empty() => Some("all of".into()),
            Self::Any(parts) if !parts.is_empty() => Some("any of".into()),
            Self::AtLeast(count, _) => Some(format!("at least {count} of")),
            _ => None,
        }
    }

    fn write(&self, domain: &Domain, is_nested: bool, out: &mut Formatter<'_>) -> fmt::Result {
        let (parts, joint, if_empty) = match self {
            Self::Literal(literal) => return write_literal(domain, *literal, out),
            Self::All(parts) => (parts, " and ", "true"),
            Self::Any(parts) => (parts, " or ", "false"),
            Self::AtLeast(count, parts) => {
                write!(out, "at least {count} of (")?;
                for (i, part) in parts.iter().enumerate() {
                    out.write_str(if i > 0 { ", " } else { "" })?;
                    part.write(domain, true, out)?;
                }
                return out.write_str(")");
            }
        };
        match &parts[..] {
            [] => out.write_str(if_empty),
            [only] => only.write(domain, is_nested, out),
            _ => {
                for (i, part) in parts.iter().enumerate() {
                    out.write_str(if i > 0 { joint } else { &"("[..is_nested.into()] })?;
                    part.write(domain, true, out)?;
                }
                out.write_str(&")"[..is_nested.into()])
            }
        }
    }
}

fn write_literal(domain: &Domain, literal: Literal, out: &mut Formatter<'_>) -> fmt::Result {
    let (variable, is_plain) = (&domain.variables()[literal.variable], out.alternate());
    let text = |name| if is_plain { name } else { quoted(name) };
    let (name, level) = (text(variable.name().into()), |level| text(variable.level_name(level)));
    let not = if literal.positive { "" } else { "not " };
    match (domain.poset().is_some(), variable.is_switch(), is_plain) {
        (true, _, false) => write!(out, "{not}x >= {name}"),
        (true, _, true) => write!(out, "{not}{name} or above"),
        (false, true, _) => write!(out, "{not}{name}"),
        (false, false, false) => {
            let [from, before] = if variable.counts_down() { ["<=", ">"] } else { [">=", "<"] };
            let sign = if literal.positive { from } else { before };
            write!(out, "{name} {sign} {}", level(literal.level))
        }
        (false, false, true) => {
            let (first, last) = match literal.positive {
                true => (literal.level, variable.level_count() - 1),
                false => (0, literal.level.saturating_sub(1)),
            };
            write!(out, "{name}: {}", level(first))?;
            if first == last { Ok(()) } else { write!(out, " to {}", level(last)) }
        }
    }
}
