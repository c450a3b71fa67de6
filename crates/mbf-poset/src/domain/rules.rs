//! "Requires" rules, and the order in which one pass over them closes a point.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::variable::Variable;
use crate::{Error, Point};

/// A "requires" rule: while `variable` is at `level` or above, `required` must be at
/// `required_level` or above. Both levels are at least 1.
///
/// ```
/// # use mbf_poset::{Domain, Rule, Variable};
/// let domain = Domain::new([Variable::switch("net"), Variable::switch("tls").requires("net")])?;
/// assert_eq!(domain.rules(), [Rule { variable: 1, level: 1, required: 0, required_level: 1 }]);
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Rule {
    /// The variable that needs another.
    pub variable: usize,
    /// The level from which it does.
    pub level: u32,
    /// The variable that it needs.
    pub required: usize,
    /// The lowest level of that variable that will do.
    pub required_level: u32,
}

impl Rule {
    #[inline(always)]
    pub(crate) fn is_broken_by(&self, point: &Point) -> bool {
        point.reaches(self.variable, self.level)
            && !point.reaches(self.required, self.required_level)
    }

    fn reversed(self) -> Self {
        let Self { variable, level, required, required_level } = self;
        Self {
            variable: required,
            level: required_level,
            required: variable,
            required_level: level,
        }
    }
}

/// A domain's rules.
#[derive(Clone, Default)]
pub(super) struct Rules {
    /// A variable's own rules come before those of the variables that it requires.
    pub(super) all: Vec<Rule>,
    /// Variables that require each other have a leader, which moves them all. These are the rules
    /// by which the others require it, sorted. Their reverses are in `all` too.
    pub(super) ties: Vec<Rule>,
}

impl Rules {
    /// Orders rules whose variables and levels exist.
    pub(super) fn new(mut rules: Vec<Rule>, variables: &[Variable]) -> Result<Self, Error> {
        if rules.is_empty() {
            return Ok(Self::default());
        }
        rules.sort_unstable();
        rules.dedup();
        let node = NodeIndex::new;
        let edges = rules.iter().map(|rule| (node(rule.variable), node(rule.required)));
        let groups = kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges));
        let (mut rank, mut leader) = (vec![0; variables.len()], vec![0; variables.len()]);
        for (position, group) in groups.iter().rev().enumerate() {
            // By name, so that the rules do not depend on the order of the variables.
            let members = group.iter().map(|node| node.index());
            let first = members.clone().min_by_key(|&i| variables[i].name()).unwrap_or_default();
            members.for_each(|i| (rank[i], leader[i]) = (position, first));
        }
        let inner: Vec<_> =
            rules.extract_if(.., |r| rank[r.variable] == rank[r.required]).collect();
        let mut levels = vec![0; variables.len()];
        inner.iter().for_each(|rule| levels[rule.variable] = rule.level);
        // A circle through two levels of one variable would make the lower of them impossible.
        let skips =
            |r: &&Rule| [r.level, r.required_level] != [levels[r.variable], levels[r.required]];
        if let Some(rule) = inner.iter().find(|rule| skips(rule) || rule.variable == rule.required)
        {
            let names = [rule.variable, rule.required, rule.variable].map(|i| variables[i].name());
            let mut names = Vec::from(names.map(String::from));
            names.truncate(if rule.variable == rule.required { 2 } else { 3 });
            return Err(Error::Cycle(names));
        }
        let tie = |variable: usize| {
            let required = leader[variable];
            Rule { variable, level: levels[variable], required, required_level: levels[required] }
        };
        let followers = (0..variables.len()).filter(|&i| levels[i] > 0 && leader[i] != i);
        let ties: Vec<_> = followers.map(tie).collect();
        let both_ways = ties.iter().copied().chain(ties.iter().map(|tie| tie.reversed()));
        let mut all: Vec<_> = both_ways.chain(rules).collect();
        all.sort_by_key(|rule| rank[rule.variable]);
        Ok(Self { all, ties })
    }

    /// The same rules for the reverse order, given each variable's last level.
    pub(super) fn dual(&self, ceiling: &Point) -> Self {
        let from_top = |rule: &Rule| Rule {
            level: ceiling.level(rule.variable) - rule.level + 1,
            required_level: ceiling.level(rule.required) - rule.required_level + 1,
            ..*rule
        };
        let all = self.all.iter().rev().map(|rule| from_top(rule).reversed()).collect();
        Self { all, ties: self.ties.iter().map(from_top).collect() }
    }

    /// The rule by which `variable` follows a leader.
    pub(super) fn tie(&self, variable: usize) -> Option<&Rule> {
        self.ties.binary_search_by_key(&variable, |tie| tie.variable).ok().map(|i| &self.ties[i])
    }

    /// Whether `rule` joins two variables that require each other.
    #[inline]
    pub(super) fn is_tie(&self, rule: &Rule) -> bool {
        let leader = |variable| self.tie(variable).map_or(variable, |tie| tie.required);
        !self.ties.is_empty() && leader(rule.variable) == leader(rule.required)
    }
}
