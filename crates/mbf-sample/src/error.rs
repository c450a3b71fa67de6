/// Why a sample or an estimate was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The domain is beyond the reach of a method.
    #[error("{method} takes at most {limit} {unit}; {alternative}")]
    TooLarge {
        /// What was asked for.
        method: &'static str,
        /// The most that it accepts.
        limit: usize,
        /// What the limit counts.
        unit: &'static str,
        /// What to do instead.
        alternative: &'static str,
    },
    /// The chains that exact sampling couples did not meet in time.
    #[error(
        "exactly uniform sampling stalls on this domain: its chains did not meet within the limit \
         of {sweeps} sweeps; use a domain with fewer variables or levels"
    )]
    Stalled {
        /// The limit, which shrinks as the domain grows.
        sweeps: usize,
    },
    /// A domain, point or function was refused.
    #[error(transparent)]
    Poset(#[from] mbf_poset::Error),
}
