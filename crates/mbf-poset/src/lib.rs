//! Ordered domains, monotone Boolean functions on them, and what answers imply.
//!
//! A [`Domain`] is a set of [`Point`]s: the settings of named [`Variable`]s, or the elements of an
//! explicit [`Poset`]. A [`MonotoneFn`] never turns from true to false on the way up. It is fixed
//! by either of its *borders*: the minimal true points or the maximal false points. [`Knowledge`]
//! holds answers about an unknown function, and [`Search`] finds a point that they leave open.
//! [`Atoms`] turns any domain into bit sets, and a [`Formula`] puts a function into words.
//!
//! ```
//! use mbf_poset::{Domain, MonotoneFn};
//!
//! let domain = Domain::named(["a", "b", "c"])?;
//! let causes = [domain.point(["a", "b"])?, domain.point(["a", "c"])?];
//! let function = MonotoneFn::from_minimal_true(&domain, causes)?;
//! assert_eq!(function.dnf(), "(a and b) or (a and c)");
//! assert_eq!(function.cnf(), "a and (b or c)");
//! # Ok::<(), mbf_poset::Error>(())
//! ```

mod bits;
mod domain;
mod dualize;
mod error;
mod formula;
mod function;
mod knowledge;
mod order;
mod point;
mod set;
mod table;
mod words;

pub use bits::{Bits, Side, Sides, Word, ones};
pub use domain::atoms::Atoms;
pub use domain::listing::Listing;
pub use domain::{Domain, rules::Rule, variable::Variable};
pub use dualize::check::{NotDual, check_borders};
pub use dualize::count::count_transversals;
pub use error::{Conflict, Error, TooLarge};
pub use formula::{Formula, dnf::Dnf, dnf::Orientation, fix::Fix};
pub use function::MonotoneFn;
pub use knowledge::antichain::{Antichain, Overlap};
pub use knowledge::search::{Found, Search};
pub use knowledge::{Knowledge, causes::Causes};
pub use num_bigint::BigUint;
pub use order::canonical::{CanonicalForm, Shape};
pub use order::dot::{Dot, NodeStyle};
pub use order::{Poset, symmetric::SymmetricChain};
pub use point::{Literal, Point};
pub use set::Set;
// Their types are in public signatures.
pub use {bitvec, petgraph};
