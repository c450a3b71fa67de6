use mbf_poset::{Conflict, Point};
use rustc_hash::FxHashSet;

use super::Session;
use crate::{Counts, Stop};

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
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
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
    /// Whether those are all the undecided points. A run that meets 1,000 untestable points in a
    /// row stops as [`Stop::Skipped`] without trying the rest; the next run goes on.
    pub exhaustive: bool,
    /// Two answers that no monotone function gives.
    pub conflict: Option<Conflict>,
}

impl Outcome {
    pub(super) fn new(session: &Session) -> Self {
        let (stop, knowledge) = (session.stop(), session.knowledge());
        let [(minimal_true, unconfirmed_true), (maximal_false, unconfirmed_false)] = [true, false]
            .map(|value| {
                let frontier = knowledge.frontier(value);
                if stop == Stop::Complete {
                    return (frontier, Vec::new());
                }
                frontier.into_iter().partition(|point| knowledge.is_border(point, value))
            });
        let asked = session.answers().iter().map(|(point, _)| point);
        let undecided =
            |p: &&Point| session.ledger.is_untestable(p) && knowledge.value(p).is_none();
        let untestable: FxHashSet<_> = asked.filter(undecided).collect();
        let mut untestable: Vec<_> = untestable.into_iter().cloned().collect();
        untestable.sort_unstable();
        Self {
            stop,
            sought: session.sought.unwrap_or(true),
            counts: session.counts(),
            minimal_true,
            maximal_false,
            unconfirmed_true,
            unconfirmed_false,
            untestable,
            exhaustive: matches!(stop, Stop::Complete | Stop::Skipped)
                && session.explorer.is_exhausted(),
            conflict: session.beliefs.conflict.clone(),
        }
    }
}
