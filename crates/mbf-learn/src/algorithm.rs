use std::fmt;
use std::str::FromStr;

use mbf_poset::Domain;

use crate::{Error, Learner, Strategy, learners};

/// The built-in learners. Bounds are for n on/off variables and m border points.
///
/// ```
/// use mbf_learn::{Algorithm, Domain, Session};
///
/// let algorithm: Algorithm = "dualize-advance".parse()?;
/// let session = Session::builder(&Domain::cube(1000)?).learner(algorithm).start()?;
/// # Ok::<(), mbf_learn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// The fewest queries on functions from practice, on any domain.
    #[default]
    Auto,
    /// Dualize-and-advance: the least own time, on any domain. O(m · n) queries.
    DualizeAdvance,
}

impl Algorithm {
    /// Every built-in learner.
    pub const ALL: &[Self] = &[Self::Auto, Self::DualizeAdvance];

    /// The name that `parse` and the command line take.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::DualizeAdvance => "dualize-advance",
        }
    }

    pub(crate) fn names() -> String {
        Self::ALL.iter().map(|algorithm| algorithm.name()).collect::<Vec<_>>().join(", ")
    }
}

impl Strategy for Algorithm {
    fn start(&self, _domain: &Domain) -> Result<Box<dyn Learner>, Error> {
        Ok(match self {
            Self::Auto | Self::DualizeAdvance => Box::new(learners::DualizeAdvance::default()),
        })
    }
}

impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let named = Self::ALL.iter().find(|algorithm| algorithm.name().eq_ignore_ascii_case(name));
        named.copied().ok_or_else(|| Error::UnknownLearner(name.into()))
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
