//! The options for a command that need not be monotone.

use std::path::PathBuf;

use mbf_learn::general::{Class, Sampled};
use mbf_learn::{Builder, Error, Session};

#[derive(clap::Args)]
#[command(next_help_heading = "Causes with exceptions")]
pub(super) struct GeneralArgs {
    /// Look for rules such as "a and not b" from the start, and test them on more points
    #[arg(long, conflicts_with = "learner")]
    pub(super) general: bool,
    /// The share of random points on which the rules may be wrong
    #[arg(long, value_name = "SHARE", default_value_t = Sampled::DEFAULT_EPSILON, requires = "general")]
    epsilon: f64,
    /// The accepted risk that they are wrong on more than that share
    #[arg(long, value_name = "P", default_value_t = Sampled::DEFAULT_DELTA, requires = "general")]
    delta: f64,
    /// The seed of the random points
    #[arg(long, value_name = "S", default_value_t = 0, requires = "general")]
    seed: u64,
    /// Draw how the learner split the problem into cases, as a file for Graphviz
    #[arg(long, value_name = "FILE", requires = "general")]
    pub(super) dot: Option<PathBuf>,
}

impl GeneralArgs {
    pub(super) fn start(&self, builder: Builder) -> Result<Session, Error> {
        if !self.general {
            return builder.start();
        }
        let sampled = Sampled::new(self.epsilon, self.delta)?.seed(self.seed);
        Ok(builder.general(Class::Any)?.judged_by(sampled))
    }
}
