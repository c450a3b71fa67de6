//! The panels of each figure.

use anyhow::Result;
use mbf_learn::sample::{Survey, paper};
use mbf_learn::{Algorithm, Comparison, Domain, Error, MonotoneFn, Point, Poset, Session};

use super::tables::to_float;
use crate::commands::compare::{Round, by_learner, share_of_points};
use crate::plot::{Panel, Series};

/// Figure 8: the mean queries for each point of a sawtooth, by where it is asked.
pub(super) fn sawtooth(widest: usize) -> Result<Vec<Panel>> {
    let rule = |name, choose: fn(usize) -> usize| {
        let means = sawtooth_means(widest, choose);
        Series::new(name, (1..=widest).map(|width| (width, means[width] / width as f64, 0.0)))
    };
    let mut series = vec![
        rule("end", |_| 0),
        rule("middle", |width| width / 2),
        rule("next to the end", |width| 1.min(width - 1)),
    ];
    for algorithm in [Algorithm::Posterior, Algorithm::Auto] {
        let mut points = Vec::new();
        for width in (6..=widest).step_by(6) {
            let teeth = (1..width).map(|i| if i % 2 == 1 { (i - 1, i) } else { (i, i - 1) });
            let domain = Domain::from_poset(Poset::new((0..width).map(|i| i.to_string()), teeth)?)?;
            let standings = Comparison::new(Survey::new(&domain)).algorithms(&[algorithm]).run()?;
            let queries = standings.learners[0].queries;
            points.push((
                width,
                queries.value / width as f64,
                queries.standard_error() / width as f64,
            ));
        }
        series.push(Series { dashed: true, ..Series::new(algorithm.name(), points) });
    }
    Ok(vec![Panel { x_label: "width w of the sawtooth", y_label: "mean queries / w", series }])
}

/// The exact mean for each width, if `choose` gives the position to ask in a sawtooth of that width.
fn sawtooth_means(widest: usize, choose: fn(usize) -> usize) -> Vec<f64> {
    let (mut functions, mut means) = (vec![1.0], vec![0.0]);
    for width in 1..=widest {
        // One answer settles only the point, and the other its neighbours too.
        let sides = [choose(width), width - 1 - choose(width)];
        let [(a, mean_a), (b, mean_b)] = [0, 1].map(|settled| {
            let [left, right] = sides.map(|side: usize| side.saturating_sub(settled));
            (functions[left] * functions[right], means[left] + means[right])
        });
        functions.push(a + b);
        means.push(1.0 + (a * mean_a + b * mean_b) / (a + b));
    }
    means
}

/// Figure 9: the mean number of points that are left after each query.
pub(super) fn remaining(variables: usize) -> Result<Vec<Panel>> {
    use Algorithm::*;
    let survey = Survey::new(&Domain::cube(variables)?);
    let mut series = Vec::new();
    for algorithm in [Greedy, Border, Balanced, Optimal, Posterior, Auto] {
        let sample = survey.try_run(|function| points_left(algorithm, function))?;
        let mean = |i| sample.mean(|left| left.get(i).map_or(0.0, |&left| left as f64)).value;
        series.push(Series::new(algorithm.name(), (0..=4 * variables).map(|i| (i, mean(i), 0.0))));
    }
    // The curves nearly coincide, so a second panel shows their gaps.
    let mut gaps = series.clone();
    gaps.retain(|gap| gap.name != Auto.name());
    for gap in &mut gaps {
        gap.points.iter_mut().zip(&series[0].points).for_each(|(own, greedy)| own.1 -= greedy.1);
    }
    Ok(vec![
        Panel { x_label: "queries", y_label: "mean unclassified points", series },
        Panel { x_label: "queries", y_label: "the same, less that of greedy", series: gaps },
    ])
}

fn points_left(algorithm: Algorithm, function: &MonotoneFn) -> Result<Vec<usize>, Error> {
    let mut session = Session::builder(function.domain()).learner(algorithm).start()?;
    let mut open: Vec<_> = function.domain().points().collect();
    let mut left = vec![open.len()];
    while let Some(point) = session.ask() {
        session.tell(&point, function.evaluate(&point))?;
        open.retain(|point| session.knowledge().value(point).is_none());
        left.push(open.len());
    }
    Ok(left)
}

/// Figure 13: the share of the functions that are true at each weight, and the paper's sigmoid.
pub(super) fn shares(up_to: usize) -> Result<Vec<Panel>> {
    let (mut exact, mut sampled) = (Vec::new(), Vec::new());
    for variables in 1..=up_to.min(10) {
        let (name, weights) = (format!("n = {variables}"), 0..=variables);
        let sigmoid = weights.clone().map(|k| Ok((k, paper::sigmoid(variables, k)?, 0.0)));
        let sigmoid = Series::new(&name, sigmoid.collect::<Result<Vec<_>>>()?);
        let (panel, shares) = if variables <= 6 {
            let all = to_float(paper::true_count(variables, variables)? + 1u32)?;
            let share = |k| Ok((k, to_float(paper::true_count(variables, k)?)? / all, 0.0));
            (&mut exact, weights.map(share).collect::<Result<_>>()?)
        } else {
            (&mut sampled, sampled_shares(variables)?)
        };
        panel.extend([Series::new(name, shares), Series { dashed: true, ..sigmoid }]);
    }
    let panels = [
        ("share true: exact, and sigmoid (dashed)", exact),
        ("share true: sampled, and sigmoid (dashed)", sampled),
    ];
    let panels = panels.into_iter().filter(|(_, series)| !series.is_empty());
    Ok(panels.map(|(y_label, series)| Panel { x_label: "weight k", y_label, series }).collect())
}

/// For each weight, the share of uniform functions that are true at one point of that weight.
fn sampled_shares(variables: usize) -> Result<Vec<(usize, f64, f64)>> {
    let chain = Vec::from_iter((0..=variables).map(|k| Point::from_ones(variables, 0..k)));
    let survey = Survey::new(&Domain::cube(variables)?).samples(20_000);
    let sample = survey.run(|function| chain.partition_point(|point| !function.evaluate(point)))?;
    let shares =
        (0..=variables).map(|k| (k, sample.mean(|&first_true| f64::from(k >= first_true))));
    Ok(shares.map(|(k, share)| (k, share.value, share.standard_error())).collect())
}

/// Figure 14: the mean queries of each learner, and a closer look at the best.
pub(super) fn queries(rounds: &[Round]) -> Vec<Panel> {
    let mut all = share_of_points(rounds);
    let mut close = by_learner(rounds, |_, standings, row| {
        let first = standings.learners[0].queries.value;
        [row.difference.value, row.difference.standard_error()].map(|gap| 100.0 * gap / first)
    });
    let best = ["balanced", "posterior", "hansel", "optimal"];
    let others = ["auto", "sokolov", "find-border", "find-border-raw", "teacher"];
    all.series.retain(|series| best[..3].iter().chain(&others).any(|name| series.name == *name));
    close.retain(|series| best.contains(&&*series.name));
    vec![
        all,
        Panel { x_label: "variables n", y_label: "% more queries than balanced", series: close },
    ]
}
