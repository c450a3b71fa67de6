//! The conquer loop, as a source of questions for a session.
//!
//! The algorithms are written with plain calls. One that finds its answer missing gives up, and its
//! step is taken again once the session has that answer.

use std::error::Error as StdError;

use mbf_poset::{Conflict, Dnf, Domain, Literal, Point};

use super::divide::{Class, Divider};
use super::equivalence::{EquivalenceOracle, Guarantee, Reply};
use super::error::GeneralError;
use super::leaf::Halt;
use super::membership::{Membership, Reading};
use super::sampled::Sampled;
use crate::session::ledger::Ledger;
use crate::session::status::{Next, Stop};

pub(crate) type Failure = Box<dyn StdError + Send + Sync>;
pub(crate) type Judge<'a> = dyn EquivalenceOracle<Error = Failure> + 'a;

/// Any equivalence oracle as a [`Judge`].
pub(crate) struct Boxed<Q>(pub(crate) Q);

impl<Q: EquivalenceOracle> EquivalenceOracle for Boxed<Q> {
    type Error = Failure;

    fn check(&mut self, dnf: &Dnf, membership: &mut Membership<'_>) -> Result<Reply, Failure> {
        self.0.check(dnf, membership).map_err(Into::into)
    }

    fn uses_membership(&self) -> bool {
        self.0.uses_membership()
    }
}

#[derive(Clone)]
enum Phase {
    Fit,
    Check(Dnf),
    /// The judge has named a counterexample, where the hypothesis has this value.
    Verify(Point, bool),
    Accepted(Guarantee),
}

pub(crate) struct Conquest {
    divider: Divider,
    reading: Reading,
    phase: Phase,
    /// The judge when the caller brings none.
    pub(super) sampled: Sampled,
    pub(super) equivalence_queries: u64,
    /// A point that has both values, though the oracle is taken not to err.
    pub(crate) contradiction: Option<Conflict>,
    /// How many of the ledger's answers were searched for one.
    compared: usize,
    /// How many of the ledger's answers it takes before its first step.
    inherited: usize,
    halted: Option<(Stop, Option<GeneralError>)>,
}

impl Conquest {
    pub(crate) fn new(divider: Divider, sampled: Sampled) -> Self {
        Self {
            divider,
            reading: Reading::default(),
            phase: Phase::Fit,
            sampled,
            equivalence_queries: 0,
            contradiction: None,
            compared: 0,
            inherited: 0,
            halted: None,
        }
    }

    /// Takes over from a monotone search that has met an exception in so many answers, unless the
    /// domain is too large for that. A true answer with nothing on may be set aside as a rule of its
    /// own, which the algorithm would learn at several calls a variable.
    pub(crate) fn after_exception(
        domain: &Domain,
        inherited: usize,
        spares_bottom: bool,
    ) -> Option<Self> {
        let mut conquest = Self::new(Divider::new(domain, Class::Any).ok()?, Sampled::BRIEF);
        (conquest.inherited, conquest.reading.spares_bottom) = (inherited, spares_bottom);
        Some(conquest)
    }

    /// The rules that are being judged.
    pub(crate) fn rules_on_trial(&self) -> Vec<Vec<Literal>> {
        let Phase::Check(hypothesis) = &self.phase else { return Vec::new() };
        self.rules(hypothesis).terms().collect()
    }

    fn rules(&self, hypothesis: &Dnf) -> Dnf {
        let (dnf, domain) = (hypothesis.simplified(), hypothesis.domain());
        if !self.reading.spares_bottom {
            return dnf;
        }
        let bottom = (0..domain.variables().len()).map(Literal::off).collect();
        Dnf::new(domain, dnf.terms().chain([bottom])).unwrap_or(dnf)
    }

    pub(crate) fn restart(&mut self) {
        let old = std::mem::replace(self, Self::new(self.divider.fresh(), self.sampled));
        (self.inherited, self.reading.spares_bottom) = (old.inherited, old.reading.spares_bottom);
    }

    pub(crate) fn take_in(&mut self, ledger: &Ledger) {
        let news =
            &ledger.answers()[std::mem::replace(&mut self.compared, ledger.answers().len())..];
        if let Some((point, _)) =
            news.iter().find(|(point, _)| ledger.noise.is_none() && ledger.tally(point).is_split())
        {
            self.contradiction = Some(Conflict { true_at: point.clone(), false_at: point.clone() });
        }
    }

    pub(crate) fn take_fault(&mut self) -> Option<GeneralError> {
        self.halted.as_mut()?.1.take()
    }

    pub(crate) fn next(
        &mut self,
        ledger: &Ledger,
        sought: bool,
        judge: Option<&mut Judge<'_>>,
    ) -> Next {
        let mut own = Boxed(self.sampled);
        let judge: &mut Judge<'_> = match judge {
            Some(judge) => judge,
            None => &mut own,
        };
        loop {
            if let Some((stop, _)) = self.halted {
                return Err(stop);
            }
            if let Some(next) = self.reading.next_wanted(ledger, sought) {
                return next;
            }
            let result = self.advance(ledger, sought, judge);
            match result {
                // A vote has turned since the algorithm relied on it, so its work is void.
                _ if self.reading.turned => self.restart(),
                Ok(()) if judge.uses_membership() && self.reading.has_untestable() => {
                    return Err(Stop::Skipped);
                }
                Ok(()) => return Err(Stop::Complete),
                Err(Halt::Waiting) => ledger.interruption().map_or(Ok(()), Err)?,
                Err(Halt::Fault(fault)) => {
                    let is_call = matches!(fault, GeneralError::Equivalence(_));
                    let stop = if is_call { Stop::OracleError } else { Stop::Conflict };
                    self.halted = Some((stop, Some(fault)));
                }
            }
        }
    }

    /// Mends the hypothesis until it is accepted, and fits every answer.
    fn advance(
        &mut self,
        ledger: &Ledger,
        sought: bool,
        judge: &mut Judge<'_>,
    ) -> Result<(), Halt> {
        let mut membership = Membership::new(ledger, &mut self.reading, sought);
        membership.read_up_to(self.inherited);
        loop {
            self.phase = match &self.phase {
                Phase::Fit => {
                    self.divider.fit(&mut membership)?;
                    Phase::Check(self.divider.hypothesis())
                }
                Phase::Check(hypothesis) => {
                    let recalled = membership.recall_counterexample(hypothesis);
                    let reply = match recalled.filter(|_| !judge.uses_membership()) {
                        Some(point) => Reply::Counterexample(point),
                        None => {
                            let reply = judge.check(hypothesis, &mut membership);
                            membership.end_check()?;
                            self.equivalence_queries += 1;
                            reply.map_err(GeneralError::Equivalence)?
                        }
                    };
                    match reply {
                        Reply::Accept(guarantee) => Phase::Accepted(guarantee),
                        Reply::Counterexample(point) => {
                            if let Err(source) = ledger.domain.check(&point).map_err(Box::new) {
                                return Err(
                                    GeneralError::InvalidCounterexample { point, source }.into()
                                );
                            }
                            let value = hypothesis.evaluate(&point);
                            Phase::Verify(point, value)
                        }
                    }
                }
                &Phase::Verify(ref point, value) => {
                    match membership.ask(point)? {
                        Some(truth) if truth == value => {
                            let point = point.clone();
                            return Err(GeneralError::NotACounterexample { point, value }.into());
                        }
                        Some(_) => {}
                        None => membership.trust(point, !value),
                    }
                    Phase::Fit
                }
                Phase::Accepted(_) => {
                    membership.read_all();
                    membership.confirm_votes()?;
                    if !self.divider.take_in(&mut membership) {
                        return Ok(());
                    }
                    Phase::Fit
                }
            };
        }
    }

    /// The formula as it stands, and its guarantee. One that is not accepted yet
    /// is mended without queries, so that it fits every answer.
    pub(crate) fn result(&self, ledger: &Ledger, sought: bool) -> (Divider, Dnf, Guarantee) {
        let (mut divider, mut reading) = (self.divider.clone(), self.reading.clone());
        let mut membership = Membership::offline(ledger, &mut reading, sought);
        let is_faulty = divider.take_in(&mut membership);
        _ = divider.fit(&mut membership);
        let guarantee = match self.phase {
            Phase::Accepted(_) if is_faulty || self.reading.is_waiting() => Guarantee::Consistent,
            Phase::Accepted(_) if ledger.domain.size_up_to(membership.points_used()).is_some() => {
                Guarantee::Exact
            }
            Phase::Accepted(guarantee) => guarantee,
            _ => Guarantee::Consistent,
        };
        let dnf = self.rules(&divider.hypothesis());
        (divider, dnf, guarantee)
    }

    /// Whether the equivalence oracle has vouched for an untestable point.
    pub(crate) fn has_value(&self, point: &Point) -> bool {
        self.reading.has_value(point)
    }
}
