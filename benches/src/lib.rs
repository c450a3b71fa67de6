//! Inputs shared by the benchmarks.

pub mod corpus;
pub mod families;
pub mod fit;
pub mod recount;
pub mod training;
