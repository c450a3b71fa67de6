//! Random monotone Boolean functions, and unbiased estimates over them.

mod diagram;
mod error;
mod lanes;
mod uniform;

pub use error::Error;
pub use uniform::Uniform;
