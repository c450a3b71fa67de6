//! The options for a flaky command.

use mbf_learn::{Error, Noise};

#[derive(clap::Args)]
#[command(next_help_heading = "Flaky commands (noticed without these options, which save calls)")]
pub(crate) struct NoiseArgs {
    /// Believe a fail at once, and a pass only after K in a row
    #[arg(long, value_name = "K", group = "noise")]
    repeats: Option<u32>,
    /// Believe a fail at once; a failure shows in at least this share of calls, such as 0.2
    #[arg(long, value_name = "RATE", groups = ["noise", "rate"])]
    fail_rate: Option<f64>,
    /// Both a pass and a fail can be wrong, in at most this share of calls, such as 0.05
    #[arg(long, value_name = "RATE", groups = ["noise", "rate"])]
    error_rate: Option<f64>,
    /// How likely the whole result must be to be right, with --fail-rate or --error-rate
    #[arg(long, value_name = "P", default_value_t = 0.99, requires = "rate")]
    confidence: f64,
}

impl NoiseArgs {
    pub(crate) fn noise(&self) -> Result<Option<Noise>, Error> {
        let one_sided = self.fail_rate.map(|rate| Noise::one_sided(rate, self.confidence));
        let two_sided = self.error_rate.map(|rate| Noise::two_sided(rate, self.confidence));
        self.repeats.map(Noise::repeats).or(one_sided).or(two_sided).transpose()
    }

    /// What the user has said of the command, as a clause.
    pub(super) fn assumption(&self) -> Option<String> {
        let percent = |rate: f64| (rate * 1e8).round() / 1e6;
        let sure = |clause: String| format!("{clause} of calls (confidence {})", self.confidence);
        let shows = |rate| sure(format!("that a failure shows in at least {}%", percent(rate)));
        let errs = |rate| sure(format!("that the command errs in at most {}%", percent(rate)));
        let trusted = |count| format!("that {count} passes in a row are to be trusted");
        self.repeats.map(trusted).or(self.fail_rate.map(shows)).or(self.error_rate.map(errs))
    }
}
