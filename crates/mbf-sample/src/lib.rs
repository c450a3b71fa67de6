//! Random monotone Boolean functions, and estimates over them.
//!
//! | To | Use |
//! |---|---|
//! | Average a quantity over all functions | [`Survey`], which picks a sound method |
//! | Draw exactly uniform functions | [`Uniform`] |
//! | Draw weighted functions of up to 20 variables | [`Sequential`] |
//! | Count the functions | [`Count`] |
//! | Estimate what answers make likely | [`Posterior`] |
//! | Follow Torvik and Triantaphyllou (2000) | [`paper`] |
//!
//! ```
//! use mbf_poset::Domain;
//! use mbf_sample::Survey;
//!
//! let survey = Survey::new(&Domain::cube(7)?).samples(2000);
//! let causes = survey.run(|function| function.minimal_true().count() as f64)?.mean(|&count| count);
//! assert!((causes.value - 15.14).abs() < 4.0 * causes.standard_error());
//! # Ok::<(), mbf_sample::Error>(())
//! ```

mod count;
mod dedekind;
mod diagram;
mod error;
mod estimate;
mod horvitz_thompson;
mod lanes;
mod numeric;
mod parallel;
mod posterior;
mod sandwich;
mod sequential;
mod survey;
mod uniform;

pub use count::{Count, CountMethod};
pub use dedekind::dedekind;
pub use error::Error;
pub use estimate::Estimate;
pub use posterior::{Belief, Posterior};
pub use sequential::{Sequential, Weighted};
pub use survey::{Method, Sample, Survey};
pub use uniform::Uniform;
// Their types are in public signatures.
pub use {rand, rand_chacha};

/// Section 3 of Torvik and Triantaphyllou (2000), for reproducing it.
///
/// Its estimator is unbiased, but from nine variables nearly every sample misses the functions that
/// carry the weight. [`Survey`] gives sound estimates.
pub mod paper {
    pub use crate::dedekind::{alpha, korshunov_log10, sigmoid, true_count};
    pub use crate::horvitz_thompson::HorvitzThompson;
    pub use crate::sandwich::{Sandwich, generate_mbf};
}
