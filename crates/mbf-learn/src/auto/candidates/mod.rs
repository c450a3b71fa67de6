//! Sources of candidate questions that need nothing but the answers.

pub(super) mod frontier;
pub(super) mod group_tests;
