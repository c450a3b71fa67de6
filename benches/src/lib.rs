//! Inputs shared by the benchmarks.

#![allow(missing_debug_implementations, reason = "this crate is not published")]

pub mod chart;
pub mod corpus;
pub mod families;
pub mod fit;
pub mod recount;
pub mod training;

/// The examples in the manual run here, since a published crate cannot reach these files.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../docs/guide.md")]
    struct Guide;
    #[doc = include_str!("../../docs/general.md")]
    struct General;
    #[doc = include_str!("../../README.md")]
    struct Readme;
}
