use mbf_poset::{Domain, Error, MonotoneFn, Point, Poset, Variable};
use proptest::prelude::*;

use crate::cases::{Case, config, sorted};

fn domains() -> impl Strategy<Value = Domain> {
    any::<u64>().prop_map(|seed| Case::new(seed).domain)
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn points_are_the_valid_settings_in_order(domain in domains()) {
        prop_assume!(domain.poset().is_none());
        let grid = Domain::grid(domain.variables().iter().map(Variable::level_count)).unwrap();
        let valid = sorted(grid.points().filter(|point| domain.check(point).is_ok()));
        prop_assert_eq!(domain.size_up_to(valid.len()), Some(valid.len()));
        prop_assert_eq!(domain.size_up_to(valid.len() - 1), None);
        for point in grid.points().filter(|_| domain.exclusions().is_empty()) {
            let above = valid.iter().filter(|other| point.is_below(other));
            prop_assert_eq!(&domain.close(point.clone(), true), above.min().unwrap());
            let below = valid.iter().filter(|other| other.is_below(&point));
            prop_assert_eq!(&domain.close(point.clone(), false), below.max().unwrap());
        }
        prop_assert_eq!(domain.points().collect::<Vec<_>>(), valid);
    }

    #[test]
    fn covers_have_nothing_between(domain in domains(), pick: prop::sample::Index, up: bool) {
        let points: Vec<_> = domain.points().collect();
        let point = pick.get(&points);
        let beyond: Vec<_> = points.iter().filter(|p| *p != point && point.implies(up, p)).collect();
        let nearest = beyond.iter().filter(|&p| beyond.iter().all(|q| q == p || !q.implies(up, p)));
        prop_assert_eq!(sorted(domain.covers(point, up)), sorted(nearest.map(|&p| p.clone())));
        prop_assert_eq!(domain.covers(&domain.end(up), up).count(), 0);
        prop_assert!(domain.bottom().is_below(&domain.top()));
    }

    #[test]
    fn tokens_poset_and_dual_keep_the_order(domain in domains()) {
        let points: Vec<_> = domain.points().collect();
        let (poset, dual) = (domain.to_poset().unwrap(), domain.dual());
        let mirrors: Vec<_> = points.iter().map(|point| domain.mirror(point)).collect();
        let allowed = dual.points().filter(|point| domain.check(&dual.mirror(point)).is_ok());
        prop_assert_eq!(sorted(allowed), sorted(mirrors.clone()));
        for (i, point) in points.iter().enumerate() {
            prop_assert_eq!(&domain.point(domain.tokens(point)).unwrap(), point);
            for (j, other) in points.iter().enumerate() {
                assert_eq!(poset.is_below(i, j), point.is_below(other));
                assert_eq!(mirrors[j].is_below(&mirrors[i]), point.is_below(other));
            }
        }
    }

    #[test]
    fn the_dual_function_negates_the_mirror(seed: u64) {
        let Case { domain, causes, .. } = Case::new(seed);
        let function = MonotoneFn::from_minimal_true(&domain, causes).unwrap();
        let dual = function.dual();
        for point in domain.points() {
            prop_assert_ne!(dual.evaluate(&domain.mirror(&point)), function.evaluate(&point));
        }
        prop_assert!(dual.dual() == function || !domain.exclusions().is_empty());
    }

    #[test]
    fn points_act_like_level_vectors(
        pairs in prop::collection::vec((0..4u32, 0..4u32), 0..150),
    ) {
        let of = |level: fn(u32, u32) -> u32| Point::from_levels(pairs.iter().map(|&(a, b)| level(a, b)));
        let (first, second) = (of(|a, _| a), of(|_, b| b));
        prop_assert_eq!(first.join(&second), of(u32::max));
        prop_assert_eq!(first.meet(&second), of(u32::min));
        prop_assert!(first.is_below(&of(u32::max)));
        prop_assert_eq!(first.is_below(&second), pairs.iter().all(|(a, b)| a <= b));
        prop_assert_eq!(first.weight(), pairs.iter().map(|&(a, _)| u64::from(a)).sum::<u64>());
        let grown = Point::from_levels(pairs.iter().map(|&(a, _)| a).filter(|_| true));
        prop_assert_eq!(grown, first);
    }
}

#[test]
fn bad_domains_name_the_cause() {
    let message = |variables: Vec<Variable>| Domain::new(variables).unwrap_err().to_string();
    let switch = Variable::switch;
    assert_eq!(message(vec![switch("a"), switch("a")]), r#"duplicate name "a""#);
    assert_eq!(message(vec![switch("")]), "a name is empty");
    assert_eq!(message(vec![Variable::levels("a", ["x", "x"])]), r#"duplicate name "a=x""#);
    assert_eq!(message(vec![Variable::range("a", 3), switch("a=2")]), r#"duplicate name "a=2""#);
    assert_eq!(message(vec![Variable::range("a", 0)]), r#"variable "a" has no levels"#);
    assert_eq!(message(vec![switch("a").requires("a")]), "cycle: a -> a");
    assert!(
        message(vec![switch("a").requires("b")])
            .starts_with(r#""a" has a rule about "b", which is not"#)
    );
    assert!(matches!(Domain::cube(usize::MAX), Err(Error::TooLarge { .. })));
    assert!(matches!(Domain::cube(40).unwrap().to_poset(), Err(Error::TooLarge { .. })));
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn a_reported_cycle_is_one(edges in prop::collection::vec((0..7usize, 0..7usize), 0..10)) {
        if let Err(error) = Poset::new((0..7).map(|i| i.to_string()), edges.clone()) {
            let Error::Cycle(names) = error else { panic!("{error}") };
            let cycle: Vec<usize> = names.iter().map(|name| name.parse().unwrap()).collect();
            prop_assert!(cycle.len() > 1 && cycle.first() == cycle.last());
            prop_assert!(cycle.windows(2).all(|pair| edges.contains(&(pair[0], pair[1]))));
        }
    }
}

#[test]
fn bad_points_name_the_cause() {
    let load = Variable::levels("load", ["low", "high"]);
    let domain = Domain::new([load, Variable::switch("tls").requires("load=high")]).unwrap();
    let message = |tokens: &[&str]| domain.point(tokens).unwrap_err().to_string();
    assert_eq!(message(&["tls"]), r#"point outside the domain: "tls" requires "load=high""#);
    assert_eq!(message(&["load"]), r#"unknown name "load""#);
    assert_eq!(message(&["load=low", "load=high"]), r#"variable "load" is given two levels"#);
    assert_eq!(domain.check(&Point::zero(3)), Err(Error::WrongLength { expected: 2, found: 3 }));
    assert!(matches!(domain.check(&Point::from_levels([2, 0])), Err(Error::NoSuchLevel { .. })));
}

#[test]
fn large_domains_are_not_enumerated() {
    let chained =
        (1..100_000).map(|i| Variable::switch(format!("v{i}")).requires(format!("v{}", i / 2)));
    let domain = Domain::new([Variable::switch("v0")].into_iter().chain(chained)).unwrap();
    assert_eq!(domain.size_up_to(1 << 20), None);
    assert_eq!(domain.close(Point::from_ones(100_000, [65_536]), true).weight(), 18);
}

#[cfg(feature = "serde")]
#[test]
fn functions_survive_serde_and_bad_ones_are_refused() {
    for case in (0..200).map(Case::new) {
        let function = MonotoneFn::from_minimal_true(&case.domain, case.causes).unwrap();
        for function in [function.dual(), function] {
            let text = serde_json::to_string(&function).unwrap();
            assert_eq!(serde_json::from_str::<MonotoneFn>(&text).unwrap(), function, "{text}");
        }
    }
    let refusal = |text| serde_json::from_str::<MonotoneFn>(text).unwrap_err().to_string();
    let unknown = r#"{"domain": {"variables": [{"name": "a"}]}, "minimal_true": [["b"]]}"#;
    assert!(refusal(unknown).contains(r#"unknown name "b""#));
    let rule = r#"{"variable": 0, "level": 0, "required": 7, "required_level": 1}"#;
    let broken = format!(r#"{{"domain": {{"variables": [{{"name": "a"}}], "rules": [{rule}]}}}}"#);
    assert!(refusal(&broken).contains("rule"));
}

#[cfg(feature = "serde")]
#[test]
fn binary_formats_hold_every_domain_and_the_first_form() {
    for domain in (0..40).map(|seed| Case::new(seed).domain) {
        let bytes = postcard::to_stdvec(&domain).unwrap();
        assert_eq!(postcard::from_bytes::<Domain>(&bytes).unwrap(), domain);
    }
    // As 0.1.0 wrote them: two variables, the second with three levels, and one rule.
    let bytes = [2, 1, b'a', 0, 0, 1, b'b', 0, 1, 3, 1, 1, 1, 0, 1, 0];
    let domain = Domain::new([Variable::switch("a"), Variable::range("b", 3).requires("a")]);
    assert_eq!(postcard::from_bytes::<Domain>(&bytes).unwrap(), domain.unwrap());
}

#[test]
fn the_points_of_a_wide_poset_are_their_cones_and_change_alone() {
    // Most cones lie within one word, and some cross several.
    let relations =
        (0..300).step_by(7).flat_map(|i| [(i, i + 1), (i, (i * 5 + 3) % 300 / 7 * 7 + 2)]);
    let relations = Vec::from_iter(relations);
    let poset =
        mbf_poset::Poset::new((0..300).map(|i| format!("e{i}")), relations.clone()).unwrap();
    let domain = Domain::from_poset(poset).unwrap();
    for (element, point) in domain.points().enumerate() {
        let lower = relations.iter().filter(|pair| pair.1 == element).map(|pair| pair.0);
        assert_eq!(point, Point::from_ones(300, lower.chain([element])));
        assert!(!point.with_level(element, 0)[element] && point.with_level(0, 2).level(0) == 2);
        assert_eq!(domain.element(&point), Some(element));
    }
}
