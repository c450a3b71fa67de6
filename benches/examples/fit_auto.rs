//! Refits the priors of the `auto` learner and overwrites its weights files.
//!
//! `cargo run --release -p mbf-benches --example fit_auto [ROUNDS]`

use std::fs;
use std::path::Path;

use mbf_benches::fit::fit;
use mbf_benches::training::weights_text;

const ROUNDS: usize = 4;

fn main() -> anyhow::Result<()> {
    let rounds = std::env::args().nth(1).map_or(Ok(ROUNDS), |rounds| rounds.parse())?;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/mbf-learn/src/auto/judge");
    let priors = fit(rounds, |_, waste| println!("{waste:.3} wasted queries per border point"));
    for (name, network) in
        [("points", priors.points), ("atoms", priors.atoms), ("policy", priors.policy)]
    {
        fs::write(folder.join(name).with_extension("weights"), weights_text(network))?;
    }
    Ok(())
}
