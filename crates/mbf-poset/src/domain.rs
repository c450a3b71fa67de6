use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::rules::topological_order;
use crate::table::Layout;
use crate::variable::Levels;
use crate::{Error, Point, Poset, Rule, Variable};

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
pub struct Domain(pub(crate) Arc<Inner>);

#[derive(Clone)]
pub(crate) struct Inner {
    variables: Vec<Variable>,
    /// A variable's own rules come before those of the variables that it requires.
    rules: Vec<Rule>,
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
    /// An empty or duplicate name, a variable without levels, a rule that names nothing, a cycle
    /// of rules, or too many variables.
    pub fn new(variables: impl IntoIterator<Item = Variable>) -> Result<Self, Error> {
        let variables: Vec<_> = variables.into_iter().take(Self::MAX_VARIABLES + 1).collect();
        Self::check_variable_count(variables.len())?;
        let mut inner = Inner::without_rules(variables)?;
        let rules = inner.resolve_rules()?;
        inner.variables.iter_mut().for_each(|variable| variable.requires.clear());
        Self(Arc::new(inner)).with_rules(rules)
    }

    fn check_variable_count(count: usize) -> Result<(), Error> {
        Error::check_limit("variables", count, Self::MAX_VARIABLES, "switch them in groups")
    }

    /// Replaces the rules by ones whose variables and levels exist.
    pub(crate) fn with_rules(self, mut rules: Vec<Rule>) -> Result<Self, Error> {
        if rules.is_empty() {
            return Ok(self);
        }
        rules.sort_unstable();
        rules.dedup();
        let edges = rules.iter().map(|rule| (rule.variable, rule.required));
        let count = self.variables().len();
        let order = topological_order(count, edges, |i| self.variables()[i].name.clone())?;
        let mut rank = vec![0; count];
        order.iter().enumerate().for_each(|(position, &i)| rank[i] = position);
        rules.sort_by_key(|rule| rank[rule.variable]);
        Ok(Self(Arc::new(Inner { rules, layout: OnceLock::new(), ..Arc::unwrap_or_clone(self.0) })))
    }

    /// On/off variables with these names.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn named(names: impl IntoIterator<Item: Into<String>>) -> Result<Self, Error> {
        Self::new(names.into_iter().map(Variable::switch))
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
        Ok(Self(Arc::new(Inner { poset: Some(poset), ..inner })))
    }

    /// The variables, in the order that points use.
    #[inline]
    pub fn variables(&self) -> &[Variable] {
        &self.0.variables
    }

    /// The rules. A variable's own rules come before those of the variables that it requires.
    #[inline]
    pub fn rules(&self) -> &[Rule] {
        &self.0.rules
    }

    /// The poset, if the domain was made from one.
    #[inline]
    pub fn poset(&self) -> Option<&Poset> {
        self.0.poset.as_ref()
    }

    /// Whether every combination of levels is a point: no rules, and no explicit poset.
    #[inline]
    pub fn is_grid(&self) -> bool {
        self.rules().is_empty() && self.poset().is_none()
    }

    /// Whether this is a grid with two levels for each variable.
    #[inline]
    pub fn is_cube(&self) -> bool {
        self.is_grid() && self.0.graded.is_empty()
    }

    /// The same variables in the reverse order: level `k` here is the `k`-th from the top there.
    /// [`mirror`](Self::mirror) takes points across. Linear in the size of the description.
    #[must_use]
    pub fn dual(&self) -> Self {
        if self.is_grid() {
            return self.clone();
        }
        let ceiling = &self.0.ceiling;
        let contrapositive = |rule: &Rule| Rule {
            variable: rule.required,
            level: ceiling.level(rule.required) - rule.required_level + 1,
            required: rule.variable,
            required_level: ceiling.level(rule.variable) - rule.level + 1,
        };
        Self(Arc::new(Inner {
            rules: self.rules().iter().rev().map(contrapositive).collect(),
            poset: self.poset().map(Poset::dual),
            ..Inner::clone(&self.0)
        }))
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
        let listed = self.variables().iter().enumerate();
        let listed = listed.filter(|&(i, variable)| point[i] || !variable.is_switch());
        listed.map(|(i, variable)| variable.token(point.level(i))).collect()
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
        if self.poset().is_some() && self.element(point).is_none() {
            return Err(Error::NotAnElement);
        }
        Ok(())
    }

    /// Which element of the explicit poset this point is. O(n² / 64) at worst.
    pub fn element(&self, point: &Point) -> Option<usize> {
        let poset = self.poset()?;
        let top = point.ones().reduce(|top, i| if poset.is_below(top, i) { i } else { top })?;
        (poset.cone(top, false) == point.words()).then_some(top)
    }

    /// The point for an element of the explicit poset. O(n / 64).
    pub fn element_point(&self, element: usize) -> Option<Point> {
        let poset = self.poset().filter(|poset| element < poset.len())?;
        Some(Point::from_words(poset.len(), poset.cone(element, false).iter().copied()))
    }

    /// Whether `point` has this domain's variables and levels, whatever the rules say.
    #[inline]
    pub(crate) fn bounds(&self, point: &Point) -> bool {
        point.len() == self.0.ceiling.len() && point.is_below(&self.0.ceiling)
    }

    /// How bit tables hold this domain, if it is a small grid.
    pub(crate) fn layout(&self) -> Option<&Layout> {
        self.0.layout.get_or_init(|| Layout::new(self)).as_ref()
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
            rules: Vec::new(),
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

    fn resolve_rules(&self) -> Result<Vec<Rule>, Error> {
        let mut rules = Vec::new();
        for (variable, own) in self.variables.iter().enumerate() {
            for token in &own.requires {
                let (required, required_level) = (self.meaning(token))
                    .filter(|&(i, level)| level <= self.ceiling.level(i))
                    .ok_or_else(|| Error::UnknownRequirement {
                        variable: own.name.clone(),
                        required: token.clone(),
                    })?;
                if required_level > 0 && self.ceiling[variable] {
                    rules.push(Rule { variable, level: 1, required, required_level });
                }
            }
        }
        Ok(rules)
    }
}

impl PartialEq for Domain {
    fn eq(&self, other: &Self) -> bool {
        let rules = |domain: &Self| domain.rules().iter().copied().collect::<BTreeSet<_>>();
        Arc::ptr_eq(&self.0, &other.0)
            || (self.variables(), self.poset()) == (other.variables(), other.poset())
                && rules(self) == rules(other)
    }
}

impl Eq for Domain {}

impl fmt::Debug for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Domain ")?;
        formatter.debug_list().entries(self.variables().iter().map(Variable::name)).finish()
    }
}
