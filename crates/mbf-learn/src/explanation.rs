//! From a list of causes to a decision.

use std::collections::BTreeMap;

use mbf_poset::{Dnf, Fix, Formula, Literal, Point};

use crate::general::Guarantee;
use crate::session::outcome::Outcome;
use crate::session::status::Stop;

/// The chance of each condition that [`Explanation::importance`] assumes. It must be small, or a
/// variable in many large causes outranks one in a few small ones.
const CHANCE: f64 = 0.1;

/// What a result means. It rests on the confirmed causes, or on the rules if the function is not
/// monotone. Variables are given by their positions.
///
/// ```
/// use mbf_learn::{Domain, Session, from_fn, poset::Literal};
///
/// let domain = Domain::named(["a", "b", "c", "d"])?;
/// let mut session = Session::new(&domain)?;
/// session.run(from_fn(|x| x[0] && (x[1] || x[2])))?;
/// let explanation = session.outcome().explain();
/// assert_eq!(explanation.formula.display(&domain).to_string(), "a and (b or c)");
/// assert_eq!((explanation.always, explanation.never), (vec![Literal::on(0)], vec![3]));
/// assert_eq!(explanation.importance, [(0, 1.0), (1, 0.5), (2, 0.5), (3, 0.0)]);
/// assert_eq!(explanation.fix.unwrap().lowered, [(0, 0)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// See [`Outcome::formula`].
    pub formula: Formula,
    /// The conditions that every cause needs, with what they require. None if there is no cause.
    pub always: Vec<Literal>,
    /// The variables that no cause needs.
    pub never: Vec<usize>,
    /// Each variable with the share of the causes that need it, highest first. A cause weighs a
    /// tenth as much for each further variable in it, since it is met less often.
    pub importance: Vec<(usize, f64)>,
    /// The fewest variables to lower so that nothing known to be true is met. In a partial result,
    /// a cause that is still unknown may survive it. There is none for an explicit poset.
    pub fix: Option<Fix>,
    /// The smallest fix that the answers prove to work. If that is `fix`, the two are equal.
    pub proven_fix: Option<Fix>,
}

impl Outcome {
    /// A short formula for the confirmed causes, or for the rules if there are any. It is checked
    /// against both borders. See [`Formula::factored`] for its length and cost.
    ///
    /// ```
    /// # use mbf_learn::{Domain, Session, from_fn};
    /// let domain = Domain::named(["a", "b", "c"])?;
    /// let mut session = Session::new(&domain)?;
    /// session.run(from_fn(|x| x.weight() >= 2))?;
    /// let formula = session.outcome().formula();
    /// assert_eq!(formula.display(&domain).to_string(), "at least 2 of (a, b, c)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn formula(&self) -> Formula {
        let terms = self.terms();
        let formula = Formula::factored(terms.iter().cloned());
        let least =
            Vec::from_iter(terms.iter().map(|term| self.domain.least_with(term.iter().copied())));
        let fits = formula.has_value(true, &least) && formula.has_value(false, &self.falses());
        if fits { formula } else { Formula::sum(terms) }
    }

    /// The conditions of each rule, or else of each confirmed cause. Linear in the result.
    pub fn terms(&self) -> Vec<Vec<Literal>> {
        let causes = self.minimal_true.iter().map(|cause| self.domain.conditions(cause, true));
        self.dnf.as_ref().map_or_else(|| causes.collect(), |dnf| dnf.terms().collect())
    }

    /// What the result means. It asks nothing, and beside [`formula`](Self::formula) it takes a
    /// pass over the causes and the bounded search of [`Dnf::smallest_fix`].
    pub fn explain(&self) -> Explanation {
        let terms = self.terms();
        let needs: Vec<_> = terms.iter().map(|term| self.needs(term)).collect();
        let mut is_needed = vec![false; self.domain.variables().len()];
        needs.iter().flatten().for_each(|literal| is_needed[literal.variable] = true);
        let [fix, proven_fix] = self.fixes(terms);
        Explanation {
            formula: self.formula(),
            always: shared(&needs),
            never: (0..is_needed.len()).filter(|&variable| !is_needed[variable]).collect(),
            importance: importance(is_needed.len(), &needs),
            fix,
            proven_fix,
        }
    }

    /// The points that are false with all below them. Rules with exceptions promise none.
    fn falses(&self) -> Vec<Point> {
        self.frontier(false)
            .filter(|_| self.dnf.is_none() && self.conflict.is_none())
            .cloned()
            .collect()
    }

    /// The conditions of a term and those that they require, sorted.
    fn needs(&self, term: &[Literal]) -> Vec<Literal> {
        let least = self.domain.least_with(term.iter().copied());
        let on = least.ones().map(|variable| Literal::at_least(variable, least.level(variable)));
        let mut needs: Vec<_> = on.chain(term.iter().copied().filter(|l| !l.positive)).collect();
        needs.sort_unstable();
        needs.dedup_by_key(|literal| (literal.variable, literal.positive));
        needs
    }

    fn fixes(&self, mut terms: Vec<Vec<Literal>>) -> [Option<Fix>; 2] {
        let unconfirmed = self.unconfirmed_true.iter().filter(|_| self.dnf.is_none());
        terms.extend(unconfirmed.map(|point| self.domain.conditions(point, true)));
        let Some(fix) = Dnf::new(&self.domain, terms).ok().and_then(|dnf| dnf.smallest_fix())
        else {
            return [None, None];
        };
        let is_exact = self.stop == Stop::Complete && self.guarantee.is_none()
            || self.guarantee == Some(Guarantee::Exact) && self.untestable.is_empty();
        // The search can be cut short, but the whole false border holds the smallest fix.
        let is_smallest = fix.is_smallest || is_exact && self.domain.exclusions().is_empty();
        match Fix::best_of(&self.domain, &self.falses(), is_smallest) {
            Some(proven) if proven.lowered.len() <= fix.lowered.len() => {
                [Some(proven.clone()), Some(proven)]
            }
            _ if is_exact => [Some(fix.clone()), Some(fix)],
            mut proven => {
                proven.iter_mut().for_each(|proven| proven.is_smallest = false);
                [Some(fix), proven]
            }
        }
    }
}

/// For each variable and sign that all of `needs` have, the weakest of their conditions.
fn shared(needs: &[Vec<Literal>]) -> Vec<Literal> {
    let mut seen = BTreeMap::new();
    for &literal in needs.iter().flatten() {
        let (count, weakest) =
            seen.entry((!literal.positive, literal.variable)).or_insert((0, literal));
        *count += 1;
        if (literal.level < weakest.level) == literal.positive {
            *weakest = literal;
        }
    }
    seen.into_values().filter(|&(count, _)| count == needs.len()).map(|(_, l)| l).collect()
}

fn importance(variables: usize, needs: &[Vec<Literal>]) -> Vec<(usize, f64)> {
    // Weights count from the smallest cause, so that they cannot all round to zero.
    let least = needs.iter().map(Vec::len).min().unwrap_or(0);
    let (mut weights, mut total) = (vec![0.0; variables], 0.0);
    for literals in needs {
        let weight = CHANCE.powf((literals.len() - least) as f64);
        total += weight;
        let by_variable = literals.chunk_by(|a, b| a.variable == b.variable);
        by_variable.for_each(|literals| weights[literals[0].variable] += weight);
    }
    let shares = weights.into_iter().map(|weight| if total > 0.0 { weight / total } else { 0.0 });
    let mut ranking: Vec<_> = shares.enumerate().collect();
    ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranking
}
