//! Ordered domains, monotone Boolean functions on them, and what answers imply.
//!
//! A [`Domain`] is a set of [`Point`]s: the settings of named [`Variable`]s, or the elements of an
//! explicit [`Poset`]. A [`MonotoneFn`] never turns from true to false on the way up. It is fixed
//! by either of its *borders*: the minimal true points or the maximal false points. [`Knowledge`]
//! holds answers about an unknown function, and [`Search`] finds a point that they leave open.
//!
//! True and false are mirror images, so routines take the side as a `bool`.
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

mod antichain;
mod canonical;
mod check;
mod count;
mod domain;
mod dot;
mod dualize;
mod enumerate;
mod error;
mod formula;
mod function;
mod knowledge;
mod order;
mod partition;
mod point;
mod poset;
mod region;
mod rules;
mod search;
#[cfg(feature = "serde")]
mod serialize;
mod symmetric;
mod table;
mod variable;

pub use canonical::{CanonicalForm, Shape};
pub use check::{NotDual, check_borders};
pub use domain::Domain;
pub use dot::{NodeStyle, dot_string};
pub use error::{Conflict, Error};
pub use function::MonotoneFn;
pub use knowledge::Knowledge;
pub use num_bigint::BigUint;
pub use point::{Point, ones};
pub use poset::Poset;
pub use rules::Rule;
pub use search::{Found, Search};
pub use symmetric::SymmetricChain;
pub use variable::Variable;
// Their types are in public signatures.
pub use {bitvec, petgraph};
