//! The options that `mbf learn` and `mbf ask` share.

use mbf_learn::{Algorithm, Audit, Builder, Domain, Session};

use crate::input::one_of;

/// Headings in the help.
pub(crate) const STOPPING: &str = "Stopping early";
pub(crate) const KNOWN: &str = "What you already know";

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct SearchArgs {
    /// Stop once every cause of up to K variables has been found
    #[arg(long, value_name = "K", help_heading = STOPPING)]
    pub(crate) max_size: Option<usize>,
    /// Stop once N causes have been found
    #[arg(long, value_name = "N", help_heading = STOPPING)]
    pub(crate) max_causes: Option<usize>,
    /// Stop after N calls or questions; answers from the journal do not count
    #[arg(long, value_name = "N", help_heading = STOPPING)]
    max_queries: Option<u64>,
    /// Suspect the variables with names like this one, such as the tests beside a failing test
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, help_heading = KNOWN)]
    near: Vec<String>,
    /// The algorithm that chooses which point to try next [default: auto]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[arg(value_parser = one_of(Algorithm::ALL, Algorithm::name))]
    learner: Option<Algorithm>,
    /// The most extra calls that check whether the command is flaky, has exceptions or has changed;
    /// 0 turns these checks off [default: about 30]
    #[arg(long, value_name = "N")]
    pub(crate) audit: Option<usize>,
}

impl SearchArgs {
    pub(crate) fn builder(&self, domain: &Domain) -> Builder {
        let audit = self.audit.map_or(Audit::Standard, Audit::Calls);
        let builder = self.learner.into_iter().fold(Session::builder(domain), Builder::learner);
        let builder = self.max_size.into_iter().fold(builder, Builder::max_size);
        let builder = self.max_causes.into_iter().fold(builder, Builder::max_causes);
        let builder = self.near.iter().fold(builder, Builder::near);
        builder.audit(audit).max_queries(self.max_queries.unwrap_or(u64::MAX))
    }
}
