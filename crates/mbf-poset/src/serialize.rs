//! Serde support. What is read passes the same checks as what is built in code.

use std::borrow::Cow;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Domain, Error, MonotoneFn, Point, Poset, Rule, Variable};

#[derive(Serialize, Deserialize)]
struct VariableForm<'a> {
    name: Cow<'a, str>,
    #[serde(default)]
    levels: Option<Cow<'a, [String]>>,
    #[serde(default)]
    range: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct DomainForm<'a> {
    variables: Vec<VariableForm<'a>>,
    #[serde(default)]
    rules: Cow<'a, [Rule]>,
    /// For an explicit poset, whose elements are the variables: the pairs `(lower, upper)`.
    #[serde(default)]
    order: Option<Vec<(usize, usize)>>,
}

type Tokens<'a> = Vec<Cow<'a, str>>;

#[derive(Serialize, Deserialize)]
struct FunctionForm<'a> {
    domain: Domain,
    #[serde(default)]
    minimal_true: Option<Vec<Tokens<'a>>>,
    #[serde(default)]
    maximal_false: Option<Vec<Tokens<'a>>>,
}

/// A list with the level of each variable.
impl Serialize for Point {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.len()).map(|variable| self.level(variable)))
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_levels)
    }
}

/// `variables`, each with a `name` and maybe `levels` or a `range`; and `rules`, or the `order` of
/// an explicit poset.
impl Serialize for Domain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let variables = self.variables().iter().map(|variable| {
            let levels = variable.level_names().map(Cow::from);
            let range = (levels.is_none() && !variable.is_switch()).then(|| variable.level_count());
            VariableForm { name: variable.name().into(), levels, range }
        });
        let order = self.poset().map(|poset| {
            let pairs =
                |lower| poset.covers(lower, true).into_iter().map(move |upper| (lower, upper));
            (0..poset.len()).flat_map(pairs).collect()
        });
        DomainForm { variables: variables.collect(), rules: self.rules().into(), order }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Domain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let DomainForm { variables, rules, order } = DomainForm::deserialize(deserializer)?;
        if let Some(order) = order {
            let poset = Poset::new(variables.into_iter().map(|variable| variable.name), order);
            return poset.and_then(Self::from_poset).map_err(D::Error::custom);
        }
        let variables = variables.into_iter().map(|form| match (form.levels, form.range) {
            (Some(levels), _) => Variable::levels(form.name, levels.into_owned()),
            (None, Some(count)) => Variable::range(form.name, count),
            (None, None) => Variable::switch(form.name),
        });
        let domain = Self::new(variables).map_err(D::Error::custom)?;
        let exists = |variable, level| (1..=domain.0.ceiling.level(variable)).contains(&level);
        if !rules
            .iter()
            .all(|r| exists(r.variable, r.level) && exists(r.required, r.required_level))
        {
            return Err(D::Error::custom("a rule names a variable or level that does not exist"));
        }
        domain.with_rules(rules.into_owned()).map_err(D::Error::custom)
    }
}

/// The `domain`, and either `minimal_true` or `maximal_false` as lists of tokens.
///
/// ```
/// # use mbf_poset::{Domain, MonotoneFn};
/// let function = MonotoneFn::from_fn(&Domain::cube(3)?, |x| x[0] || x[2])?;
/// let text = serde_json::to_string(&function)?;
/// assert_eq!(serde_json::from_str::<MonotoneFn>(&text)?, function);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl Serialize for MonotoneFn {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let border =
            |value| Some(self.stored(value)?.iter().map(|p| self.domain().tokens(p)).collect());
        let minimal_true = border(true);
        let maximal_false = if minimal_true.is_some() { None } else { border(false) };
        FunctionForm { domain: self.domain().clone(), minimal_true, maximal_false }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for MonotoneFn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let FunctionForm { domain, minimal_true, maximal_false } =
            FunctionForm::deserialize(deserializer)?;
        let points = |border: Vec<Tokens>| -> Result<Vec<Point>, Error> {
            border.into_iter().map(|tokens| domain.point(tokens)).collect()
        };
        match (minimal_true, maximal_false) {
            (Some(border), _) => points(border).and_then(|p| Self::from_minimal_true(&domain, p)),
            (None, Some(border)) => {
                points(border).and_then(|p| Self::from_maximal_false(&domain, p))
            }
            (None, None) => return Err(D::Error::missing_field("minimal_true")),
        }
        .map_err(D::Error::custom)
    }
}
