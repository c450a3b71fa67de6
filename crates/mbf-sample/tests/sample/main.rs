//! Samplers and estimators against exhaustive enumeration.

mod uniform;
