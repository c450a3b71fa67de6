//! Variables, their rules and explicit posets: the points that a function is defined on.

pub(crate) mod atoms;
mod equality;
#[cfg(feature = "serde")]
mod file;
pub(crate) mod listing;
mod moves;
mod narrow;
pub(crate) mod rules;
mod signature;
pub(crate) mod variable;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use self::rules::{Rule, Rules};
use self::variable::{Levels, Variable};
use crate::table::Layout;
use crate::{Error, Literal, Point, Poset, TooLarge};

/// The points that a function is defined on: the settings of named variables that obey their
/// rules, or the elements of an explicit poset. It is never enumerated, and cloning it is O(1).
///
/// An element of an explicit poset is stored as its lower cone, with a switch for each element, so
/// [`Point::is_below`] is the order on every domain.
///
/// ```
/// use mbf_poset::{Domain, Variable};
///
/// let domain = Domain::new([
///     Variable::switch("net"),
///     Variable::switch("tls").requires("net"),
///     Variable::levels("load", ["low", "mid", "high"]),
/// ])?;
/// let point = domain.point(["net", "load=mid"])?;
/// assert_eq!((point[0], point[1], point.level(2)), (true, false, 1));
/// assert_eq!(domain.tokens(&point), ["net", "load=mid"]);
/// assert!(domain.point(["tls"]).is_err());
/// assert_eq!(domain.points().count(), 9);
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone)]
pub struct Domain(pub(crate) Arc<Inner>, Option<Arc<Exclusions>>);

struct Exclusions {
    /// The conditions that no point meets together.
    terms: Vec<Vec<Literal>>,
    top: OnceLock<Point>,
}

#[derive(Clone)]
pub(crate) struct Inner {
    variables: Vec<Variable>,
    rules: Rules,
    poset: Option<Poset>,
    /// Each variable at its last level.
    pub(crate) ceiling: Point,
    /// The variables that do not have exactly two levels.
    pub(crate) graded: Vec<usize>,
    /// Names stand for level 1; `name=level` is listed for named levels only.
    meanings: FxHashMap<String, (usize, u32)>,
    layout: OnceLock<Option<Layout>>,
}

impl Domain {
    /// The most variables that a domain may have.
    pub const MAX_VARIABLES: usize = 1_000_000;

    /// The settings of these variables that obey their rules. Linear time.
    ///
    /// # Errors
    /// An empty or duplicate name, a variable without levels, a rule that names nothing, rules
    /// that make a level impossible by going in a circle, or too many variables.
    pub fn new(variables: impl IntoIterator<Item = Variable>) -> Result<Self, Error> {
        Self::with_rules(variables.into_iter().take(Self::MAX_VARIABLES + 1).collect(), Vec::new())
    }

    pub(crate) fn check_variable_count(count: usize) -> Result<(), TooLarge> {
        TooLarge::new("variables", Self::MAX_VARIABLES, "switch them in groups").check(count)
    }

    /// The variables with their own rules, and with these too.
    fn with_rules(variables: Vec<Variable>, mut rules: Vec<Rule>) -> Result<Self, Error> {
        Self::check_variable_count(variables.len())?;
        if let Some(bad) = variables.iter().find(|v| !(0.0..=f64::MAX).contains(&v.prior_weight()))
        {
            return Err(Error::Format(format!(
                "the prior of {:?} must be a number from 0 up",
                bad.name
            )));
        }
        let (mut inner, mut terms) = (Inner::without_rules(variables)?, Vec::new());
        let exists =
            |i, level| inner.ceiling.get(i).is_some_and(|last| (1..=last).contains(&level));
        if !rules
            .iter()
            .all(|r| exists(r.variable, r.level) && exists(r.required, r.required_level))
        {
            return Err(Error::Format(
                "a rule names a variable or level that does not exist".into(),
            ));
        }
        for variable in 0..inner.variables.len() {
            let [requires, excludes] = inner.take_rules(variable)?;
            let others = requires.into_iter().filter(|other| other.level > 0);
            rules.extend(others.map(
                |Literal { variable: required, level: required_level, .. }| Rule {
                    variable,
                    level: 1,
                    required,
                    required_level,
                },
            ));
            terms.extend(excludes.into_iter().map(|other| vec![Literal::on(variable), other]));
        }
        inner.rules = Rules::new(rules, &inner.variables)?;
        Ok(Self(Arc::new(inner), None).excluding(terms))
    }

    /// The same variables and "requires" rules, with these exclusions.
    fn excluding(&self, mut terms: Vec<Vec<Literal>>) -> Self {
        terms.sort_unstable();
        terms.dedup();
        let exclusions = (!terms.is_empty()).then(|| Exclusions { terms, top: OnceLock::new() });
        Self(self.0.clone(), exclusions.map(Arc::new))
    }

    /// On/off variables with these names.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn named(names: impl IntoIterator<Item: Into<String>>) -> Result<Self, Error> {
        Self::new(names.into_iter().map(Variable::switch))
    }

    /// On/off variables for a list that may repeat itself, such as the passes of a compiler. A name
    /// that comes again is numbered, and [`arguments`](Self::arguments) gives it back as written.
    ///
    /// ```
    /// let domain = mbf_poset::Domain::listed(["fold", "inline", "fold"])?;
    /// assert_eq!(domain.tokens(&domain.top()), ["fold", "inline", "fold#2"]);
    /// assert_eq!(domain.arguments(&domain.top()), ["fold", "inline", "fold"]);
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    ///
    /// # Errors
    /// An empty name, or too many variables.
    pub fn listed(names: impl IntoIterator<Item: Into<String>>) -> Result<Self, Error> {
        let names: Vec<String> =
            names.into_iter().take(Self::MAX_VARIABLES + 1).map(Into::into).collect();
        let (written, mut copies) = (FxHashSet::from_iter(&names), FxHashMap::default());
        Self::new(names.iter().map(|name| {
            let copy = copies.entry(name).and_modify(|copy| *copy += 1).or_insert(1);
            if *copy == 1 {
                return Variable::switch(name);
            }
            while written.contains(&format!("{name}#{copy}")) {
                *copy += 1;
            }
            Variable { passed_as: Some(name.clone()), ..Variable::switch(format!("{name}#{copy}")) }
        }))
    }

    /// `count` on/off variables named `x0`, `x1` and so on.
    ///
    /// # Errors
    /// Too many variables.
    pub fn cube(count: usize) -> Result<Self, Error> {
        Self::check_variable_count(count)?;
        Self::named((0..count).map(|i| format!("x{i}")))
    }

    /// Variables `x0`, `x1` and so on, with these numbers of levels.
    ///
    /// # Errors
    /// A count of zero, or too many variables.
    pub fn grid(level_counts: impl IntoIterator<Item = u32>) -> Result<Self, Error> {
        let counts = level_counts.into_iter().enumerate();
        Self::new(counts.map(|(i, count)| Variable::range(format!("x{i}"), count)))
    }

    /// The elements of an explicit poset.
    ///
    /// # Errors
    /// The poset is empty.
    pub fn from_poset(poset: Poset) -> Result<Self, Error> {
        if poset.is_empty() {
            return Err(Error::EmptyPoset);
        }
        let inner = Inner::without_rules(poset.names().iter().map(Variable::switch).collect())?;
        Ok(Self(Arc::new(Inner { poset: Some(poset), ..inner }), None))
    }

    /// The variables, in the order that points use.
    #[inline]
    pub fn variables(&self) -> &[Variable] {
        &self.0.variables
    }

    /// The rules. A variable's own rules come before those of the variables that it requires.
    #[inline]
    pub fn rules(&self) -> &[Rule] {
        &self.0.rules.all
    }

    /// The "excludes" rules: no point meets all the conditions of one of these.
    #[inline]
    pub fn exclusions(&self) -> &[Vec<Literal>] {
        self.1.as_ref().map_or(&[], |exclusions| &exclusions.terms)
    }

    /// The least point that breaks each "excludes" rule. Counting these as true leaves just the
    /// points of the domain open.
    pub fn forbidden(&self) -> impl Iterator<Item = Point> {
        self.exclusions().iter().map(|term| self.least_with(term.iter().copied()))
    }

    /// Whether `point` obeys the "excludes" rules.
    #[inline]
    pub(crate) fn allows(&self, point: &Point) -> bool {
        !self.exclusions().iter().any(|term| point.meets(term))
    }

    /// The domain without its "excludes" rules. O(1).
    pub(crate) fn hull(&self) -> Self {
        Self(self.0.clone(), None)
    }

    /// Whether a literal names a variable, and one of its levels above the lowest.
    pub(crate) fn has_literal(&self, Literal { variable, level, .. }: Literal) -> bool {
        self.0.ceiling.get(variable).is_some_and(|last| (1..=last).contains(&level))
    }

    /// Whether a point is one named element, and not a setting of variables.
    pub fn has_elements(&self) -> bool {
        self.poset().is_some()
    }

    /// The poset, if the domain was made from one.
    #[inline]
    pub fn poset(&self) -> Option<&Poset> {
        self.0.poset.as_ref()
    }

    /// Whether every combination of levels is a point: no rules, and no explicit poset.
    #[inline]
    pub fn is_grid(&self) -> bool {
        self.rules().is_empty() && self.poset().is_none() && self.1.is_none()
    }

    /// Whether this is a grid with two levels for each variable.
    #[inline]
    pub fn is_cube(&self) -> bool {
        self.is_grid() && self.0.graded.is_empty()
    }

    /// The same variables in the reverse order: level `k` here is the `k`-th from the top there.
    /// [`mirror`](Self::mirror) takes points across. "Excludes" rules have no mirror image, and
    /// are left out. Linear in the size of the description.
    #[must_use]
    pub fn dual(&self) -> Self {
        if self.hull().is_grid() {
            return self.hull();
        }
        let (rules, poset) = (self.0.rules.dual(&self.0.ceiling), self.poset().map(Poset::dual));
        Self(Arc::new(Inner { rules, poset, ..Inner::clone(&self.0) }), None)
    }

    /// The point that [`tokens`](Self::tokens) writes this way. Variables that are left out are at
    /// their lowest level.
    ///
    /// # Errors
    /// An unknown token, two levels for one variable, or a point outside the domain.
    pub fn point(&self, tokens: impl IntoIterator<Item: AsRef<str>>) -> Result<Point, Error> {
        let mut point = Point::zero(self.variables().len());
        let mut given = point.clone();
        for token in tokens {
            let token = token.as_ref();
            let (variable, level) = (self.0.meaning(token))
                .filter(|&(i, _)| {
                    self.variables()[i].is_switch() || self.variables()[i].name != token
                })
                .ok_or_else(|| Error::UnknownName(token.into()))?;
            if given[variable] && point.level(variable) != level {
                return Err(Error::TwoLevels(self.variables()[variable].name.clone()));
            }
            given.set_level(variable, 1);
            point.set_level(variable, level);
        }
        if self.poset().is_some() {
            let element = given.ones().next().filter(|_| given.weight() == 1);
            return element
                .and_then(|element| self.element_point(element))
                .ok_or(Error::NotAnElement);
        }
        self.check(&point).map(|()| point)
    }

    /// The name of each switch that is on, and `name=level` for each variable with levels; or the
    /// name of the poset's element. Linear in the variables.
    pub fn tokens(&self, point: &Point) -> Vec<Cow<'_, str>> {
        if let Some(poset) = self.poset() {
            return self.element(point).map(|i| (&poset.names()[i]).into()).into_iter().collect();
        }
        self.listed_at(point).map(|i| self.variables()[i].token(point.level(i))).collect()
    }

    /// The [`tokens`](Self::tokens) as a command gets them: a name that [`listed`](Self::listed)
    /// had to number is given as it was written.
    pub fn arguments(&self, point: &Point) -> Vec<Cow<'_, str>> {
        let (mut tokens, listed) = (self.tokens(point), self.listed_at(point));
        for (token, i) in tokens.iter_mut().zip(listed) {
            self.variables()[i].passed_as.iter().for_each(|text| *token = text.into());
        }
        tokens
    }

    fn listed_at(&self, point: &Point) -> impl Iterator<Item = usize> {
        (0..self.variables().len()).filter(|&i| point[i] || !self.variables()[i].is_switch())
    }

    /// The token for the threshold of a literal: the name of a switch, or `name=level`.
    pub fn token(&self, Literal { variable, level, .. }: Literal) -> String {
        self.variables()[variable].token(level).into()
    }

    /// The index that points use for the variable with this name. O(1).
    ///
    /// ```
    /// let domain = mbf_poset::Domain::named(["cache", "lint"])?;
    /// assert!(domain.point(["lint"])?[domain.position("lint")?]);
    /// assert!(domain.position("lnit").is_err());
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    ///
    /// # Errors
    /// No variable has this name.
    pub fn position(&self, name: &str) -> Result<usize, Error> {
        let found = self.meaning(name).filter(|&(i, _)| self.variables()[i].name() == name);
        found.map(|(i, _)| i).ok_or_else(|| Error::UnknownName(name.into()))
    }

    /// The variable and the level that one token stands for; a bare name stands for level 1. O(1).
    ///
    /// ```
    /// let domain = mbf_poset::Domain::grid([2, 5])?;
    /// assert_eq!(domain.meaning("x1=3"), Some((1, 3)));
    /// assert_eq!(domain.variables()[1].token(3), "x1=3");
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn meaning(&self, token: &str) -> Option<(usize, u32)> {
        self.0.meaning(token)
    }

    /// Accepts the points of this domain. Linear in the variables with levels and the rules.
    ///
    /// # Errors
    /// Why `point` is outside the domain.
    #[inline]
    pub fn check(&self, point: &Point) -> Result<(), Error> {
        let expected = self.variables().len();
        if point.len() != expected {
            return Err(Error::WrongLength { expected, found: point.len() });
        }
        if !point.is_below(&self.0.ceiling) {
            let too_high = point.ones().find(|&i| point.level(i) > self.0.ceiling.level(i));
            let i = too_high.unwrap_or_default();
            let variable = self.variables()[i].name.clone();
            return Err(Error::NoSuchLevel { variable, level: point.level(i) });
        }
        if let Some(rule) = self.rules().iter().find(|rule| rule.is_broken_by(point)) {
            return Err(Error::BrokenRule {
                variable: self.variables()[rule.variable].token(rule.level).into(),
                required: self.variables()[rule.required].token(rule.required_level).into(),
            });
        }
        if let Some(term) = self.exclusions().iter().find(|term| point.meets(term)) {
            return Err(Error::Excluded(term.iter().map(|&literal| self.token(literal)).collect()));
        }
        if self.poset().is_some() && self.element(point).is_none() {
            return Err(Error::NotAnElement);
        }
        Ok(())
    }

    /// Which element of the explicit poset this point is. O(n / 64).
    pub fn element(&self, point: &Point) -> Option<usize> {
        self.poset().filter(|poset| point.len() == poset.len())?.with_cone(point.words())
    }

    /// The point for an element of the explicit poset. O(1).
    pub fn element_point(&self, element: usize) -> Option<Point> {
        let poset = self.poset().filter(|poset| element < poset.len())?;
        Some(poset.cone_point(element, false))
    }

    /// Whether `point` has this domain's variables and levels, whatever the rules say.
    #[inline]
    pub(crate) fn bounds(&self, point: &Point) -> bool {
        point.len() == self.0.ceiling.len() && point.is_below(&self.0.ceiling)
    }

    /// How bit tables hold this domain, if it is a small grid but for its exclusions.
    pub(crate) fn layout(&self) -> Option<&Layout> {
        let is_grid = || self.rules().is_empty() && self.poset().is_none();
        self.0.layout.get_or_init(|| is_grid().then(|| Layout::new(&self.0.ceiling))?).as_ref()
    }
}

impl Inner {
    fn without_rules(variables: Vec<Variable>) -> Result<Self, Error> {
        let mut meanings = FxHashMap::with_capacity_and_hasher(variables.len(), Default::default());
        for (i, variable) in variables.iter().enumerate() {
            let named = variable.level_names().unwrap_or_default();
            if variable.name.is_empty() || named.iter().any(String::is_empty) {
                return Err(Error::EmptyName);
            }
            if variable.level_count() == 0 {
                return Err(Error::NoLevels(variable.name.clone()));
            }
            let levels = (0..named.len() as u32).map(|level| (variable.token(level), level));
            for (token, level) in levels.chain([(variable.name().into(), 1)]) {
                if meanings.insert(token.to_string(), (i, level)).is_some() {
                    return Err(Error::DuplicateName(token.into()));
                }
            }
        }
        let inner = Self {
            ceiling: Point::from_levels(variables.iter().map(|v| v.level_count() - 1)),
            graded: (0..variables.len()).filter(|&i| variables[i].level_count() != 2).collect(),
            variables,
            meanings,
            rules: Rules::default(),
            poset: None,
            layout: OnceLock::new(),
        };
        match inner.meanings.keys().filter(|token| inner.numbered_level(token).is_some()).min() {
            Some(token) => Err(Error::DuplicateName(token.clone())),
            None => Ok(inner),
        }
    }

    fn meaning(&self, token: &str) -> Option<(usize, u32)> {
        self.meanings.get(token).copied().or_else(|| self.numbered_level(token))
    }

    fn numbered_level(&self, token: &str) -> Option<(usize, u32)> {
        let (name, level) = token.rsplit_once('=')?;
        let (&(i, _), level) = (self.meanings.get(name)?, level.parse().ok()?);
        matches!(self.variables[i].levels, Levels::Numbered(count) if level < count)
            .then_some((i, level))
    }

    /// Takes out what a variable requires and what it excludes. With one level, neither applies.
    fn take_rules(&mut self, variable: usize) -> Result<[Vec<Literal>; 2], Error> {
        let own = &mut self.variables[variable];
        let [requires, excludes] = [&mut own.requires, &mut own.excludes].map(std::mem::take);
        let resolve = |tokens: Vec<String>, lowest: u32| {
            let literal = |token: String| match self.meaning(&token) {
                Some((i, level)) if (lowest..=self.ceiling.level(i)).contains(&level) => {
                    Ok(Literal::at_least(i, level))
                }
                _ => {
                    let variable = self.variables[variable].name.clone();
                    Err(Error::UnknownRequirement { variable, required: token })
                }
            };
            let literals = tokens.into_iter().map(literal).collect::<Result<_, _>>();
            literals.map(|literals| if self.ceiling[variable] { literals } else { Vec::new() })
        };
        Ok([resolve(requires, 0)?, resolve(excludes, 1)?])
    }
}
