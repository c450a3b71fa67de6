//! The learners that take settings. [`Algorithm`](crate::Algorithm) names the usual ones.

mod dualize_advance;

pub(crate) use dualize_advance::DualizeAdvance;
