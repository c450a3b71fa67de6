//! Points and functions in the user's own names.

use std::borrow::Cow;

use crate::{Domain, MonotoneFn, Point};

/// A name as it is, or in quotes if it could be read as part of the text around it.
fn quoted(name: Cow<'_, str>) -> Cow<'_, str> {
    let plain = |c: char| c.is_alphanumeric() || "_-./:+@=".contains(c);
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

    /// "This variable is at this level or above", for people to read.
    ///
    /// ```
    /// # use mbf_poset::{Domain, Variable};
    /// let domain = Domain::new([Variable::levels("load", ["low", "mid", "high"])])?;
    /// assert_eq!(domain.condition(0, 1), "load >= mid");
    /// assert_eq!(domain.negated_condition(0, 1), "load < mid");
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn condition(&self, variable: usize, level: u32) -> String {
        self.comparison(variable, level, true)
    }

    /// The opposite of a [`condition`](Self::condition); for a switch, "not" and its name.
    pub fn negated_condition(&self, variable: usize, level: u32) -> String {
        self.comparison(variable, level, false)
    }

    fn comparison(&self, variable: usize, level: u32, holds: bool) -> String {
        let Some(variable) = self.variables().get(variable) else { return (!holds).to_string() };
        let name = quoted(variable.name().into());
        match (variable.is_switch(), holds) {
            (true, true) => name.into(),
            (true, false) => format!("not {name}"),
            (false, true) => format!("{name} >= {}", quoted(variable.level_name(level))),
            (false, false) => format!("{name} < {}", quoted(variable.level_name(level))),
        }
    }

    /// The conditions that put a point at or above `point` (`value`), or else those of which any
    /// one lifts it out of the lower cone. Each comes with its variable, as a sort key.
    fn conditions(&self, point: &Point, value: bool) -> Vec<(usize, String)> {
        if let Some(i) = self.element(point) {
            let name = self.condition(i, 1);
            return vec![(
                i,
                if value { format!("x >= {name}") } else { format!("not x <= {name}") },
            )];
        }
        let level = |i| point.level(i) + u32::from(!value);
        self.movable(point, !value).ones().map(|i| (i, self.condition(i, level(i)))).collect()
    }
}

impl MonotoneFn {
    /// A term for each minimal true point, shortest first. Conditions that follow from the rules
    /// are left out. It lists the whole border.
    ///
    /// ```
    /// # use mbf_poset::{Domain, MonotoneFn};
    /// let domain = Domain::grid([2, 3])?;
    /// let function = MonotoneFn::from_fn(&domain, |x| x.weight() >= 2)?;
    /// assert_eq!(function.dnf(), "x1 >= 2 or (x0 >= 1 and x1 >= 1)");
    /// assert_eq!(function.cnf(), "x1 >= 1 and (x0 >= 1 or x1 >= 2)");
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn dnf(&self) -> String {
        self.normal_form(true)
    }

    /// A clause for each maximal false point; otherwise like [`dnf`](Self::dnf).
    pub fn cnf(&self) -> String {
        self.normal_form(false)
    }

    fn normal_form(&self, value: bool) -> String {
        let (inner, outer) = if value { (" and ", " or ") } else { (" or ", " and ") };
        let mut groups: Vec<_> =
            self.border(value).map(|point| self.domain().conditions(&point, value)).collect();
        groups.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        let alone = groups.len() == 1;
        let text = |group: Vec<(usize, String)>| {
            let parts: Vec<_> = group.into_iter().map(|(_, condition)| condition).collect();
            match parts.len() {
                0 => value.to_string(),
                count if count == 1 || alone => parts.join(inner),
                _ => format!("({})", parts.join(inner)),
            }
        };
        let parts: Vec<_> = groups.into_iter().map(text).collect();
        if parts.is_empty() { (!value).to_string() } else { parts.join(outer) }
    }
}
