//! Learning where the oracle cannot be asked, as terms such as "a and not b", and keeping out.

use mbf_poset::{Domain, Literal, Point};

use super::probes::Probes;
use crate::session::ledger::Ledger;

/// The untestable points of a domain up to this size are simply all tried.
const SMALL_DOMAIN: usize = 8;
/// The most conditions of a region, and the most regions.
const MAX_CONDITIONS: usize = 4;
const MAX_REGIONS: usize = 256;
/// After each hunt that finds no region, so many times more skips are let pass before the next.
const BACKOFF: u64 = 4;
/// So many different points of each region are tried before the result rests on it, if so many
/// draws find them.
const SAMPLES: usize = 6;
const DRAWS: usize = 200;
/// Fewer points are no region, since stray skips would often pass for one.
const LEAST_POINTS: usize = 4;

type Term = Vec<Literal>;

pub(in crate::session) enum Step {
    Ask(Point),
    /// There is a new region, which is the last, or one has turned out to be testable in part.
    Revised {
        is_new: bool,
    },
    Idle,
}

#[derive(Default)]
pub(in crate::session) struct Regions {
    /// No point that meets one of these has had an answer.
    pub(in crate::session) terms: Vec<Term>,
    /// How many of the ledger's answers were held against the terms, and searched for a new skip.
    compared: usize,
    searched: usize,
    hunt: Option<Hunt>,
    /// How many skips to let pass now, and after the last hunt in vain.
    pause: (u64, u64),
    /// Which of the parts that together hold all testable points is being searched.
    part: usize,
    /// How many parts are done, and how many answers there were when the last was.
    done: usize,
    done_at: usize,
}

impl Regions {
    /// Works on the first skip that no region explains.
    pub(in crate::session) fn next(&mut self, ledger: &Ledger) -> Step {
        if !ledger.has_untestable() && self.terms.is_empty() {
            return Step::Idle;
        }
        let known = self.terms.len();
        (self.terms, self.compared) = (self.standing(ledger), ledger.answers().len());
        if self.terms.len() < known {
            (self.searched, self.hunt, self.part, self.done) = (0, None, 0, 0);
            return Step::Revised { is_new: false };
        }
        while let Some(mut hunt) = self.hunt.take().or_else(|| self.begin(ledger)) {
            match hunt.advance(ledger, &self.terms) {
                Err(point) => {
                    self.hunt = Some(hunt);
                    return Step::Ask(point);
                }
                Ok(true) => {
                    hunt.term.sort();
                    self.terms.push(hunt.term);
                    (self.part, self.done) = (0, 0);
                    return Step::Revised { is_new: true };
                }
                Ok(false) if hunt.walks == 0 => self.searched += 1,
                Ok(false) => {
                    self.searched = hunt.horizon.max(self.searched) + 1;
                    let pause = self.pause.1.saturating_mul(BACKOFF).max(1);
                    self.pause = (pause, pause);
                }
            }
        }
        Step::Idle
    }

    fn begin(&mut self, ledger: &Ledger) -> Option<Hunt> {
        let (domain, answers) = (&ledger.domain, ledger.answers());
        while let Some((point, answer)) = answers.get(self.searched) {
            // Many a command cannot run with nothing on, and that alone is no region.
            let is_unexplained = answer.value().is_none()
                && ledger.is_untestable(point)
                && point.weight() > 0
                && !self.terms.iter().any(|term| point.meets(term));
            if is_unexplained {
                let is_worth = !domain.has_elements()
                    && self.terms.len() < MAX_REGIONS
                    && domain.size_up_to(SMALL_DOMAIN).is_none();
                let testable = answers.iter().position(|(_, answer)| answer.value().is_some())?;
                if is_worth && self.pause.0 == 0 {
                    let horizon = testable.max(self.searched);
                    let (skip, term) = (point.clone(), Vec::new());
                    return Some(Hunt { skip, term, testable: None, horizon, walks: 0 });
                }
                self.pause.0 = self.pause.0.saturating_sub(1);
            }
            self.searched += 1;
        }
        None
    }

    /// The regions that no answer has refuted, counting those that it has yet to read.
    pub(in crate::session) fn standing(&self, ledger: &Ledger) -> Vec<Term> {
        let unread = ledger.answers().get(self.compared..).unwrap_or_default();
        let stands = |term: &&Term| {
            !unread.iter().any(|(point, answer)| answer.value().is_some() && point.meets(term))
        };
        self.terms.iter().filter(stands).cloned().collect()
    }

    /// The points that would show a region to be smaller than it is thought to be.
    pub(in crate::session) fn tests(&self, domain: &Domain) -> Vec<Point> {
        let tests = |term: &Term| {
            let others: Vec<_> =
                self.terms.iter().filter(|other| *other != term).cloned().collect();
            samples(domain, term, &others)
        };
        self.terms.iter().flat_map(tests).collect()
    }

    /// The ways in which rules can keep a search out of each region. If there are several, as for
    /// "a and not b and not c", every testable point is left by one of them.
    fn ways(&self) -> impl Iterator<Item = Vec<Term>> {
        self.terms.iter().map(|term| {
            let (on, off): (Term, Term) = term.iter().partition(|literal| literal.positive);
            if off.is_empty()
                || on.len() <= 1
                    && off.len() == 1
                    && on.iter().all(|l| l.variable != off[0].variable)
            {
                return vec![term.clone()];
            }
            let off = off.into_iter().map(|literal| vec![literal]);
            off.chain((!on.is_empty()).then_some(on)).collect()
        })
    }

    /// The part of the domain to search now.
    pub(in crate::session) fn part(&self, domain: &Domain) -> Domain {
        let mut rest = self.part;
        let choose = |mut ways: Vec<Term>| {
            let choice = rest % ways.len();
            rest /= ways.len();
            ways.swap_remove(choice)
        };
        let terms: Vec<_> = self.ways().map(choose).collect();
        if terms.is_empty() { domain.clone() } else { domain.without(&terms) }
    }

    pub(in crate::session) fn parts(&self) -> usize {
        self.ways().fold(1, |parts, ways| parts.saturating_mul(ways.len()))
    }

    /// Moves on from a part that is done, unless all are. Under noise, later answers can turn a vote
    /// or call for a clearer one, so it goes round until no part has asked anything.
    pub(in crate::session) fn advance(&mut self, ledger: &Ledger) -> bool {
        let answers = ledger.answers().len();
        let has_grown = std::mem::replace(&mut self.done_at, answers) != answers;
        self.done = if has_grown && ledger.noise.is_some() { 1 } else { self.done + 1 };
        let has_more = self.done < self.parts();
        self.part = (self.part + usize::from(has_more)) % self.parts();
        has_more
    }
}

/// The search for the region of one skip. Each walk from there towards a testable point that meets
/// the conditions so far crosses the region's edge, and so finds one more.
struct Hunt {
    skip: Point,
    term: Term,
    /// The other end of the walk that is under way.
    testable: Option<Point>,
    /// The last of the ledger's answers that it has looked at. A resumed hunt that saw later ones
    /// would take another way.
    horizon: usize,
    walks: usize,
}

impl Hunt {
    /// Whether `term` is now a region, or else the point whose answer is missing.
    fn advance(&mut self, ledger: &Ledger, known: &[Term]) -> Result<bool, Point> {
        let domain = &ledger.domain;
        // A skip may be a passing trouble, and then a second call is the cheapest cure.
        if self.walks == 0 && ledger.tally(&self.skip).total() < 2 {
            return Err(self.skip.clone());
        }
        while ledger.is_untestable(&self.skip) {
            if self.testable.is_none() {
                self.testable = self.exit(ledger, known)?;
                self.walks += 1;
            }
            let Some(mut testable) = self.testable.clone() else {
                let spare = self.spare_condition(ledger, known)?;
                if spare.map(|i| self.term.remove(i)).is_none() {
                    return Ok(samples(domain, &self.term, &[]).len() >= LEAST_POINTS);
                }
                continue;
            };
            if self.term.len() == MAX_CONDITIONS || self.walks > 3 * MAX_CONDITIONS {
                break;
            }
            while let Some(point) = between(domain, &self.skip, &testable, known) {
                if self.is_skip(ledger, &point)? {
                    self.skip = point;
                } else {
                    (self.testable, testable) = (Some(point.clone()), point);
                }
            }
            let Some(variable) = self.skip.differences(&testable).next() else { break };
            let (level, other) = (self.skip.level(variable), testable.level(variable));
            let positive = level > other;
            self.term.push(Literal { variable, level: level + u32::from(!positive), positive });
            self.testable = None;
        }
        Ok(false)
    }

    fn is_skip(&mut self, ledger: &Ledger, point: &Point) -> Result<bool, Point> {
        self.horizon = self.horizon.max(ledger.first(point).ok_or_else(|| point.clone())?);
        Ok(ledger.tally(point).values() == 0)
    }

    /// A testable point that meets the conditions so far.
    fn exit(&mut self, ledger: &Ledger, known: &[Term]) -> Result<Option<Point>, Point> {
        let nearest = |hunt: &Self, end: usize| {
            let answered =
                ledger.answers()[..end].iter().filter(|(_, answer)| answer.value().is_some());
            let inside = answered.map(|(point, _)| point).filter(|point| point.meets(&hunt.term));
            inside.min_by_key(|point| point.differences(&hunt.skip).count()).cloned()
        };
        if let Some(point) = nearest(self, self.horizon + 1) {
            return Ok(Some(point));
        }
        let mut probes = Probes::new(&ledger.domain);
        let low = probes.steer(ledger.domain.bottom(), &self.term, known);
        for point in
            low.into_iter().chain(probes.covers(&self.term, known, true).into_iter().take(1))
        {
            if !self.is_skip(ledger, &point)? {
                return Ok(Some(point));
            }
        }
        Ok(nearest(self, ledger.answers().len()))
    }

    /// A walk can pass into another region, which need not have the earlier conditions.
    fn spare_condition(&mut self, ledger: &Ledger, known: &[Term]) -> Result<Option<usize>, Point> {
        for i in 0..self.term.len().saturating_sub(1) {
            let mut keep = self.term.clone();
            keep[i] = !keep[i];
            let point = ledger.domain.steer(self.skip.clone(), &keep, known, |choices| choices[0]);
            if let Some(point) = point.filter(|point| point.weight() > 0)
                && self.is_skip(ledger, &point)?
            {
                return Ok(Some(i));
            }
        }
        Ok(None)
    }
}

/// A point about halfway from `skip` to `testable`, outside the `known` regions. Going down first
/// and then up keeps clear of exclusions.
fn between(domain: &Domain, skip: &Point, testable: &Point, known: &[Term]) -> Option<Point> {
    let gap: Vec<_> = skip.differences(testable).collect();
    let moved = |variables: &[usize]| {
        let mut point = skip.clone();
        variables.iter().for_each(|&i| point.set_level(i, testable.level(i)));
        point
    };
    let (low, high) = gap.split_at(gap.len() / 2);
    let halfway =
        gap.first().map(|&i| skip.with_level(i, skip.level(i).midpoint(testable.level(i))));
    let steps = [low, high].into_iter().chain(gap.chunks(1)).map(moved);
    let raw = [skip.meet(testable)].into_iter().chain(steps).chain(halfway);
    let narrow = domain.without(known);
    let (least, most) = (skip.meet(testable), skip.join(testable));
    raw.flat_map(|point| {
        [narrow.close(point.clone(), false), narrow.close(point.clone(), true), point]
    })
    .find(|point| {
        least.is_below(point)
            && point.is_below(&most)
            && point != skip
            && point != testable
            && point.weight() > 0
            && domain.check(point).is_ok()
            && !known.iter().any(|term| point.meets(term))
    })
}

/// Different points that meet `term` and none of the `others`.
fn samples(domain: &Domain, term: &[Literal], others: &[Term]) -> Vec<Point> {
    let mut probes = Probes::new(domain);
    let mut points = probes.covers(term, others, true);
    for _ in 0..DRAWS {
        if points.len() < SAMPLES {
            let drawn = probes.scatter(0.5);
            let point = probes.steer(drawn, term, others).filter(|x| !points.contains(x));
            points.extend(point);
        }
    }
    points
}
