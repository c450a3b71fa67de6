use mbf_poset::{Domain, Poset};
use mbf_sample::Posterior;

use crate::{assert_close, cube};

#[test]
fn beliefs_match_a_count_of_the_functions_that_remain() {
    let edges = [(1, 0), (1, 2), (3, 2), (3, 4), (5, 3), (5, 6)];
    let poset = Poset::new(["a", "b", "c", "d", "e", "f", "g"], edges).unwrap();
    for domain in [cube(4), Domain::grid([3, 4]).unwrap(), Domain::from_poset(poset).unwrap()] {
        let points: Vec<_> = domain.points().collect();
        let mut posterior = Posterior::new(&domain, 1).unwrap();
        let mut functions: Vec<_> = domain.functions().unwrap().collect();
        for (point, value) in [(&points[3], false), (&points[6], true)] {
            posterior.observe(point, value).unwrap();
            functions.retain(|function| function.evaluate(point) == value);
        }
        let share = |count: usize| count as f64 / functions.len() as f64;
        let trues = |point| functions.iter().filter(|f| f.evaluate(point)).count();
        posterior.mix(50);
        let beliefs: Vec<_> = posterior.beliefs(200).collect();
        let open = points.iter().filter(|point| trues(point) % functions.len() != 0);
        assert_eq!(beliefs.len(), open.count());
        for belief in beliefs {
            let borders = functions.iter().flat_map(|f| f.minimal_true().chain(f.maximal_false()));
            assert_close(
                belief.is_border,
                share(borders.filter(|p| p == belief.point).count()),
                0.02,
            );
            assert_close(belief.is_true, share(trues(belief.point)), 0.02);
        }
    }
}
