//! The learners that take settings. [`Algorithm`](crate::Algorithm) names the usual ones.

mod chains;
mod criterion;
mod dualize_advance;
mod exact;
mod find_border;
mod flight;
pub(crate) mod hint_led;
mod listed;
mod posterior;
mod teacher;

pub(crate) use chains::partition_point;
pub use chains::{Chains, Midpoint};
pub use criterion::Criterion;
pub(crate) use dualize_advance::DualizeAdvance;
pub use exact::Exact;
pub use find_border::{FindBorder, Implied, Origin};
pub(crate) use posterior::PosteriorGuided;
pub use teacher::teacher_bound;
