//! Why two answers disagree: the oracle is flaky, it has an exception, or it has changed.
//!
//! The finding depends on the ledger alone, so a resumed session comes to it without new calls.

use mbf_poset::{Conflict, Point};

use crate::session::ledger::Ledger;
use crate::session::noise::Verdict;

/// Both points of an exception give the same answer so many times.
const STEADY: u32 = 4;
/// A point that has flipped shows its new answer so often before others are asked.
const GLANCE: usize = 3;
/// So many other early points are asked again for each that has flipped, and so many at most.
const WITNESSES: (usize, usize) = (2, 14);
/// A change is shown by at least so many new answers, or up to so many if a failure might be rare.
const STREAKS: (usize, usize) = (8, 30);
/// A change that would take more repeats than this to show is treated as flakiness. That is safe,
/// as votes then ask the whole border again.
const LONGEST_STREAK: usize = 40;
/// A change is believed if flakes would all have come early with no more than this chance: in the
/// middle of a run, and between two runs.
const COINCIDENCE: [f64; 2] = [0.002, 0.2];
/// The bottom is a case of its own if so many of so many points just above it are false. A domain
/// with fewer than twice as many of those is soon learned anyway.
const COVERS: (usize, usize) = (3, 4);

pub(in crate::session) enum Finding {
    /// Any of these points would tell more. If all are in flight, their answers will.
    Ask(Vec<Point>),
    Flaky,
    Exception,
    /// This point no longer gives its earlier answer.
    Changed(Point),
}

/// The first `resumed` answers are from earlier runs.
pub(in crate::session) fn settle(ledger: &Ledger, conflict: &Conflict, resumed: usize) -> Finding {
    let points = [&conflict.true_at, &conflict.false_at];
    let since = ledger.seen_by(conflict);
    let mut doubtful = Vec::new();
    if let Some(noise) = ledger.noise {
        for point in points {
            if has_turned(ledger, point, since) {
                return Finding::Changed(point.clone());
            }
            let fresh = noise.verdict(ledger.tally_since(point, since), 1);
            let is_settled = fresh == ledger.verdict(point) || fresh == Verdict::Untestable;
            doubtful.extend((!is_settled).then(|| point.clone()));
        }
    } else {
        let split = ledger.repeated().into_iter().filter(|(.., tally)| tally.is_split());
        let flips: Option<Vec<_>> = split.map(|(point, ..)| Flip::of(ledger, point)).collect();
        match flips {
            None => return Finding::Flaky,
            Some(flips) if !flips.is_empty() => return weigh_change(ledger, flips, resumed),
            Some(_) => {}
        }
        let is_due = |point: &&Point| ledger.tally(point).total() < STEADY;
        doubtful.extend(points.into_iter().filter(is_due).cloned());
        doubtful.sort_by_key(|point| ledger.tally(point).total());
    }
    if doubtful.is_empty() { Finding::Exception } else { Finding::Ask(doubtful) }
}

/// Whether the oracle says true with nothing on, and false just above, as does a tool that refuses
/// an empty list. `Err` has a point that must be asked first.
pub(in crate::session) fn is_bottom_alone(ledger: &Ledger, sought: bool) -> Result<bool, Point> {
    let bottom = ledger.domain.bottom();
    if ledger.verdict(&bottom) != Verdict::Sure(sought) || ledger.domain.has_elements() {
        return Ok(false);
    }
    let (stride, mut falses) = (ledger.domain.variables().len() / COVERS.1, 0);
    let covers = ledger.domain.covers(&bottom, true).step_by(stride.max(1)).take(COVERS.1);
    for (asked, cover) in covers.enumerate() {
        if stride < 2 || falses == COVERS.0 || asked - falses > COVERS.1 - COVERS.0 {
            break;
        }
        falses += usize::from(ledger.verdict(&cover).answer().ok_or(cover)? == (!sought).into());
    }
    Ok(falses == COVERS.0)
}

/// Whether the answers at `point` from position `since` on are surely against those before: they
/// are skips, or a flaky oracle's sure vote the other way.
pub(super) fn has_turned(ledger: &Ledger, point: &Point, since: usize) -> bool {
    let fresh = ledger.tally_since(point, since);
    let vote = ledger.noise.map(|noise| noise.verdict(fresh, ledger.answers().len()));
    match (ledger.verdict(point), vote) {
        (Verdict::Sure(old), Some(Verdict::Sure(new))) => {
            old != new && fresh.count(new) as usize >= least_streak(old, 0)
        }
        _ => fresh.total() as usize >= 2 * fresh.values() as usize + STREAKS.0,
    }
}

/// A point that gave one answer, and from some time on only the other.
struct Flip<'a> {
    point: &'a Point,
    was: bool,
    /// The positions of its old answers and of its new ones.
    old: Vec<usize>,
    new: Vec<usize>,
}

impl<'a> Flip<'a> {
    fn of(ledger: &Ledger, point: &'a Point) -> Option<Self> {
        let answers = ledger.answers().iter().enumerate().filter(|(_, (other, _))| other == point);
        let said: Vec<_> =
            answers.filter_map(|(i, (_, answer))| Some((i, answer.value()?))).collect();
        let was = said.first()?.1;
        let [old, new] = [was, !was].map(|value| {
            Vec::from_iter(said.iter().filter(|answer| answer.1 == value).map(|answer| answer.0))
        });
        (old.last() < new.first()).then_some(Self { point, was, old, new })
    }
}

/// A changed oracle flips several points at one time and for good. A flaky one does neither.
fn weigh_change(ledger: &Ledger, mut flips: Vec<Flip<'_>>, resumed: usize) -> Finding {
    let last_old = flips.iter().flat_map(|flip| &flip.old).max().copied().unwrap_or_default();
    flips.sort_by_key(|flip| flip.new[0]);
    let (lead, was, cut) = (flips[0].point, flips[0].was, flips[0].new[0]);
    if last_old > cut {
        return Finding::Flaky;
    }
    if flips.iter().any(|flip| has_turned(ledger, flip.point, cut)) {
        return Finding::Changed(lead.clone());
    }
    let ask_flipped = || Finding::Ask(flips.iter().map(|flip| flip.point.clone()).collect());
    let news: usize = flips.iter().map(|flip| flip.new.len()).sum();
    if news < GLANCE {
        return ask_flipped();
    }
    let (early, late) = ledger.answers().split_at(cut);
    let firsts = ledger.first_answers().take_while(|&(i, ..)| i < cut);
    let mut witnesses =
        Vec::from_iter(firsts.filter(|&(.., said)| said == was.into()).map(|(_, point, _)| point));
    let repeats = early.iter().filter(|(_, said)| *said == was.into()).count() - witnesses.len();
    // What flipped one point is most likely to flip the nearest. The farthest tells if all have.
    witnesses.sort_by_cached_key(|point| point.differences(lead).count());
    let farthest = witnesses.len().min(1);
    witnesses.rotate_right(farthest);
    witnesses.truncate((2 + WITNESSES.0 * flips.len()).min(WITNESSES.1));
    let unasked = witnesses.iter().filter(|point| ledger.tally_since(point, cut).total() == 0);
    let unasked: Vec<_> = unasked.map(|&point| point.clone()).collect();
    if !unasked.is_empty() {
        return Finding::Ask(unasked);
    }
    // If the old answers were flakes, each could as well have come late as early.
    let flakes: usize = flips.iter().map(|flip| flip.old.len()).sum();
    let [before, after] = [early, late]
        .map(|part| part.iter().filter(|(_, answer)| answer.value() == Some(!was)).count());
    let is_between_runs = (last_old + 1..=cut).contains(&resumed);
    let share = COINCIDENCE[usize::from(is_between_runs)].powf(1.0 / flakes as f64);
    let by_chance = ((before + flakes) as f64 * (1.0 / share - 1.0)).ceil() as usize;
    let have_all = witnesses.iter().all(|point| ledger.tally(point).is_split());
    let more = if have_all { 0 } else { by_chance.saturating_sub(after) };
    match (news + more).max(least_streak(was, repeats)) {
        streak if streak > LONGEST_STREAK => Finding::Flaky,
        streak if news < streak => ask_flipped(),
        _ => Finding::Changed(lead.clone()),
    }
}

/// How many new answers show that the old one, `was`, is gone and not just rare, given how many
/// early `repeats` gave it without a miss.
fn least_streak(was: bool, repeats: usize) -> usize {
    let is_enough = |&streak: &usize| {
        let orders: f64 = (1..=streak).map(|i| (repeats + i) as f64 / i as f64).product();
        !was || orders * COINCIDENCE[0] >= 1.0
    };
    (STREAKS.0..STREAKS.1).find(is_enough).unwrap_or(STREAKS.1)
}
