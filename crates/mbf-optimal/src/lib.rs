//! The fewest queries, on average, that identify a monotone Boolean function on a small poset.
//!
//! This is the problem of Torvik and Triantaphyllou (2000), solved exactly, in integers.
//!
//! - [`Solver`] proves the optimum or brackets it, with or without a cost for each element, and
//!   chooses queries by a [`Rule`].
//! - [`optimal_sequence`] takes costs that depend on the order of the queries.
//! - [`library`] lists the connected posets that inference can leave open.
//!
//! ```
//! let cube = mbf_poset::Domain::cube(5)?.to_poset()?;
//! let solution = mbf_optimal::Solver::new(&cube).solve();
//! assert!(solution.proven && solution.upper == 103_204.0 / 7581.0);
//! # Ok::<(), mbf_poset::Error>(())
//! ```

mod bounds;
mod choose;
mod costs;
mod cube;
mod drawing;
mod engine;
mod error;
mod library;
mod memo;
mod order;
mod rule;
mod search;
mod sequence;
mod solution;
mod solver;
mod subsets;
mod tables;
mod team;
mod total;

pub use error::{Error, Limit};
pub use library::library;
pub use rule::Rule;
pub use sequence::{SequenceOptimum, optimal_sequence};
pub use solution::Solution;
pub use solver::Solver;
