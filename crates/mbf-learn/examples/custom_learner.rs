//! A learner of your own, measured beside the built-in ones on the same random functions.

use mbf_learn::sample::Survey;
use mbf_learn::{Algorithm, Comparison, Context, Domain, Error, Learner, Point};

/// Asks the middle layer first and works outwards, since most functions turn true near the middle.
struct MiddleOut {
    /// The points not yet passed, with the nearest to the middle last.
    points: Vec<Point>,
}

impl MiddleOut {
    fn new(domain: &Domain) -> Self {
        let height = domain.top().weight();
        let mut points: Vec<Point> = domain.points().collect();
        points.sort_by_key(|point| std::cmp::Reverse((2 * point.weight()).abs_diff(height)));
        Self { points }
    }
}

impl Learner for MiddleOut {
    fn propose(&mut self, context: &mut Context) -> Option<Point> {
        // Knowledge only grows, so a point that is passed over need not be looked at again.
        std::iter::from_fn(|| self.points.pop()).find(|point| context.is_open(point))
    }
}

fn main() -> Result<(), Error> {
    let standings = Comparison::new(Survey::new(&Domain::cube(6)?).samples(500))
        .learner("middle-out", MiddleOut::new)
        .algorithms(&[Algorithm::Balanced, Algorithm::FindBorder])
        .run()?;
    println!("{standings}");

    let [mine, balanced, _] = &standings.learners[..] else { unreachable!("three were added") };
    assert!(mine.queries.value > standings.teacher.queries.value, "no learner beats the floor");
    let gap = balanced.difference;
    assert!(gap.value < -3.0 * gap.standard_error(), "balanced asks fewer, and not by chance");
    Ok(())
}
