//! What a session knows.

use mbf_poset::{Conflict, Dnf, Domain, Knowledge, Literal, Point};

use super::Session;
use super::checks::rates::Rates;
use super::status::{Counts, Flaky, Stop};
use crate::Error;
use crate::general::equivalence::Guarantee;
use crate::general::tree::Tree;

/// Among so many answers of each kind, the nearest two that conflict are looked for.
const MAX_PAIRED: usize = 2000;

/// What a session knows, complete or not. Each list is in the order of [`Point`]'s `Ord`.
///
/// A point is undecided exactly if it is above none of the true points here and below none of the
/// false ones.
///
/// ```
/// use mbf_learn::{Domain, Session};
///
/// let domain = Domain::named(["a", "b", "c"])?;
/// let mut session = Session::new(&domain)?;
/// session.tell(&domain.point(["a"])?, true)?;
/// session.tell(&domain.point(["b", "c"])?, true)?;
/// session.tell(&domain.bottom(), false)?;
/// let outcome = session.outcome();
/// assert_eq!(outcome.minimal_true, [domain.point(["a"])?]);
/// assert_eq!(outcome.unconfirmed_true, [domain.point(["b", "c"])?]);
/// # Ok::<(), mbf_learn::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The variables and rules.
    pub domain: Domain,
    /// Why the session stopped.
    pub stop: Stop,
    /// Which answer of the oracle counts as true here. See [`Find`](crate::Find).
    pub sought: bool,
    /// How many answers were paid for and reused.
    pub counts: Counts,
    /// The causes: true points with only false points below them.
    pub minimal_true: Vec<Point>,
    /// False points with only true points above them.
    pub maximal_false: Vec<Point>,
    /// The other lowest points known to be true. A cause lies at or below each.
    pub unconfirmed_true: Vec<Point>,
    /// The other highest points known to be false.
    pub unconfirmed_false: Vec<Point>,
    /// The untestable points that no answer decides.
    pub untestable: Vec<Point>,
    /// The regions that were found untestable: each holds the points that meet all its conditions.
    /// The borders are then those among the other points.
    pub untestable_when: Vec<Vec<Literal>>,
    /// Whether those points and regions hold all that is undecided. A run that meets 1,000
    /// untestable points in a row stops as [`Stop::Skipped`] without trying the rest; the next run
    /// goes on.
    pub exhaustive: bool,
    /// Every cause with up to so many variables on is in `minimal_true`. It is `None` if the
    /// function is complete, or if nothing of the kind is proved.
    pub complete_up_to: Option<usize>,
    /// The estimated rates, if repeats disagreed.
    pub flaky: Option<Flaky>,
    /// Two answers that no monotone function gives. After [`Stop::Changed`], both are at one point.
    pub conflict: Option<Conflict>,
    /// If the function need not be monotone: its rules, which take the place of the borders.
    pub dnf: Option<Dnf>,
    /// How far those rules can be trusted.
    pub guarantee: Option<Guarantee>,
}

impl Outcome {
    /// The lowest points known to be true, or the highest known to be false: the confirmed ones
    /// first, and then the others.
    pub fn frontier(&self, value: bool) -> impl Iterator<Item = &Point> {
        match value {
            true => self.minimal_true.iter().chain(&self.unconfirmed_true),
            false => self.maximal_false.iter().chain(&self.unconfirmed_false),
        }
    }

    /// What the borders imply about other points. It takes an insertion for each listed point.
    ///
    /// ```
    /// # use mbf_learn::{Domain, Session};
    /// let domain = Domain::named(["a", "b"])?;
    /// let mut session = Session::new(&domain)?;
    /// session.tell(&domain.point(["a"])?, true)?;
    /// let knowledge = session.outcome().knowledge()?;
    /// assert_eq!([domain.top(), domain.bottom()].map(|x| knowledge.value(&x)), [Some(true), None]);
    /// # Ok::<(), mbf_learn::Error>(())
    /// ```
    ///
    /// # Errors
    /// The answers conflict, so that they imply nothing.
    pub fn knowledge(&self) -> Result<Knowledge, Error> {
        self.conflict.clone().map_or(Ok(()), Err)?;
        let mut knowledge = Knowledge::new(&self.domain);
        for value in [true, false] {
            self.frontier(value).try_for_each(|x| knowledge.insert(x.clone(), value).map(drop))?;
        }
        Ok(knowledge)
    }
}

impl Session {
    /// What is known so far. It takes a lookup for each cover of each frontier point, unless the
    /// function is complete.
    pub fn outcome(&self) -> Outcome {
        let (stop, knowledge, sought) =
            (self.stop(), self.knowledge(), self.sought.unwrap_or(true));
        let is_whole = stop == Stop::Skipped && self.search.goal.wish.max_size.is_none();
        let exhaustive = (stop == Stop::Complete || is_whole) && !self.has_given_up;
        let is_border = |point: &Point, value| match self.trouble.regions.parts() {
            _ if stop == Stop::Complete => true,
            _ if self.trouble.whole.is_some() && knowledge.is_border(point, value) => true,
            1 => self.search.votes.sure().is_border(point, value),
            _ => exhaustive,
        };
        let [(minimal_true, unconfirmed_true), (maximal_false, unconfirmed_false)] = [true, false]
            .map(|value| {
                let frontier = self.general.is_none().then(|| knowledge.frontier(value));
                frontier.into_iter().flatten().partition(|point| is_border(point, value))
            });
        let is_decided = |point: &Point| match &self.general {
            Some(general) => general.has_value(point),
            None => knowledge.value(point).is_some(),
        };
        let asked = self.answers().iter().map(|(point, _)| point);
        let skipped = asked.filter(|point| self.ledger.is_untestable(point) && !is_decided(point));
        let mut untestable: Vec<_> = skipped.cloned().collect();
        untestable.sort_unstable();
        untestable.dedup();
        let rules = self.general.as_ref().map(|general| general.result(&self.ledger, sought));
        Outcome {
            domain: self.ledger.domain.clone(),
            stop,
            sought,
            counts: self.counts(),
            minimal_true,
            maximal_false,
            unconfirmed_true,
            unconfirmed_false,
            untestable,
            untestable_when: self.trouble.regions.standing(&self.ledger),
            exhaustive,
            complete_up_to: (!matches!(stop, Stop::Complete | Stop::Conflict | Stop::Changed)
                && rules.is_none())
            .then(|| self.search.goal.complete_up_to(&self.ledger, knowledge))
            .flatten(),
            flaky: self.is_flaky().then(|| Rates::estimate(&self.ledger).mean()),
            conflict: self.conflict(),
            guarantee: rules.as_ref().map(|&(.., guarantee)| guarantee),
            dnf: rules.map(|(_, dnf, _)| dnf),
        }
    }

    fn is_flaky(&self) -> bool {
        self.ledger.noise.is_some()
            && self.ledger.repeated().iter().any(|(.., tally)| tally.is_split())
    }

    /// The answers that fit no monotone function. Of an exception it is the nearest such pair.
    pub(super) fn conflict(&self) -> Option<Conflict> {
        if let Some(point) = self.trouble.changed.clone() {
            return Some(Conflict { true_at: point.clone(), false_at: point });
        }
        let Some(exception) = &self.trouble.exception else { return self.disagreement().cloned() };
        let sought = self.sought.unwrap_or(true);
        let [trues, falses] = [sought, !sought].map(|said| {
            let points = self.answers().iter().map(|(point, _)| point);
            let sure =
                points.filter(|point| self.ledger.verdict(point).answer() == Some(said.into()));
            Vec::from_iter(sure.take(MAX_PAIRED))
        });
        let pairs = trues.iter().flat_map(|&low| falses.iter().map(move |&high| (low, high)));
        let pairs = pairs
            .filter(|(low, high)| low.is_below(high))
            .chain([(&exception.true_at, &exception.false_at)]);
        let (low, high) =
            pairs.min_by_key(|(low, high)| (high.weight() - low.weight(), low.weight()))?;
        Some(Conflict { true_at: low.clone(), false_at: high.clone() })
    }

    /// How the function was divided into unate parts, if it need not be monotone.
    pub fn divide_tree(&self) -> Option<Tree> {
        Some(self.general.as_ref()?.result(&self.ledger, self.sought.unwrap_or(true)).0.tree())
    }
}
