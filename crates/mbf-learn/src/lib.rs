//! Reconstructs a monotone Boolean function from a black box, in as few questions as possible.
//!
//! A [`Point`] is one setting of your variables, and the [`Domain`] is the set of all points. The
//! black box, or [`Oracle`], answers true or false at a point. It is *monotone* if turning more on
//! never turns its answer from true to false. If true means "the build breaks", the result lists
//! the *causes*: the smallest sets of variables that break it.
//!
//! [`learn`] does all this in one call. A [`Session`] adds limits, a journal that keeps the
//! answers, several questions at once, and partial results.
//!
//! | To | Use |
//! |---|---|
//! | Describe the inputs | [`Domain`], [`Variable`], [`Poset`], or the [`Changes`] in a file |
//! | Answer questions | [`Oracle`], or [`Session::ask`] and [`Session::tell`] |
//! | Read the result | [`MonotoneFn`], or an [`Outcome`] if it is partial |
//! | Use an earlier result | [`Recheck`], [`Builder::start_from`] |
//! | Decide what to do | [`Outcome::explain`] |
//! | Choose a learner | [`Algorithm`], [`learners`] |
//! | Write and measure your own | [`Learner`], [`Comparison`] |
//! | Learn a function that is not monotone | [`general`] |
//!
//! This crate is the only dependency that you need. The types of other crates in its signatures are
//! at [`poset::BigUint`], [`poset::bitvec`], [`poset::petgraph`] and [`sample::rand`].

mod algorithm;
mod auto;
mod changes;
mod compare;
mod earlier;
mod error;
mod explanation;
pub mod general;
mod journal;
mod ladder;
mod learner;
pub mod learners;
mod oracle;
mod session;

pub use algorithm::Algorithm;
#[cfg(feature = "fitting")]
#[doc(hidden)]
pub use auto::fitting;
pub use changes::{Change, Changes};
pub use compare::{Comparison, Standing, Standings};
pub use earlier::recheck::Recheck;
pub use error::{Error, RunError};
pub use explanation::Explanation;
pub use journal::{Journal, JournalError};
pub use learner::{Context, Learner, News, Strategy};
pub use mbf_optimal as optimal;
pub use mbf_poset as poset;
pub use mbf_poset::{Conflict, Domain, Formula, Knowledge, MonotoneFn, Point, Poset, Variable};
pub use mbf_sample as sample;
pub use oracle::{Answer, Oracle, Reply, from_fn, try_from_fn};
#[cfg(feature = "serde")]
pub use session::saved::{Failure, Saved};
pub use session::status::{Counts, Event, Flaky, Stop};
pub use session::{Session, builder::Builder, checks::Audit, direction::Find};
pub use session::{noise::Noise, outcome::Outcome};

/// Learns the monotone function that `oracle` computes, with the default learner.
///
/// It asks every minimal true and every maximal false point, typically under as many again, and
/// then the [checks](Audit), which notice a flaky oracle and go on to the right result.
///
/// ```
/// use mbf_learn::{Domain, learn};
///
/// let domain = Domain::named(["a", "b", "c"])?;
/// let function = learn(&domain, |x| x[0] && (x[1] || x[2]))?;
/// assert_eq!(function.dnf(), "(a and b) or (a and c)");
/// # Ok::<(), mbf_learn::Error>(())
/// ```
///
/// # Errors
/// The default learner cannot take the domain, or `oracle` is not monotone or has changed.
pub fn learn(domain: &Domain, mut oracle: impl FnMut(&Point) -> bool) -> Result<MonotoneFn, Error> {
    let mut session = Session::new(domain)?;
    while let Some(point) = session.ask() {
        session.tell(&point, oracle(&point))?;
    }
    session.check_conflict().map(|()| MonotoneFn::from_knowledge(session.knowledge()))
}
