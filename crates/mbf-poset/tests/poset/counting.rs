use std::collections::BTreeSet;

use mbf_poset::{BigUint, Domain, Error, Poset, Variable};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) fn numbered(len: usize, relations: impl IntoIterator<Item = (usize, usize)>) -> Poset {
    Poset::new((0..len).map(|i| i.to_string()), relations).unwrap()
}

pub(crate) fn random_poset(len: usize, rng: &mut ChaCha8Rng) -> Poset {
    let density = rng.random_range(0.05..0.6);
    let pairs = (0..len).flat_map(|a| (0..a).map(move |b| (a, b)));
    numbered(len, pairs.filter(|_| rng.random_bool(density)))
}

#[test]
fn cubes_have_the_dedekind_numbers() {
    let dedekind = [2u64, 3, 6, 20, 168, 7581, 7_828_354, 2_414_682_040_998];
    for (n, count) in dedekind.into_iter().enumerate() {
        let cube = Domain::cube(n).unwrap();
        assert_eq!(cube.count_functions().unwrap(), count.into());
        if n < 7 {
            assert_eq!(cube.to_poset().unwrap().count_functions().unwrap(), count.into());
        }
    }
    assert!(matches!(Domain::cube(8).unwrap().count_functions(), Err(Error::TooLarge { .. })));
}

#[test]
fn random_posets_agree_with_trying_every_table() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for len in (1..=10).cycle().take(200) {
        let poset = random_poset(len, &mut rng);
        let is_monotone =
            |t: &u64| (0..len).all(|i| t >> i & 1 == 0 || poset.cone(i, true)[0] & !t == 0);
        let expected: Vec<u64> = (0..1 << len).filter(is_monotone).collect();
        let mut listed: Vec<u64> = poset.truth_tables().map(|t| t.as_raw_slice()[0]).collect();
        listed.sort_unstable();
        assert_eq!(listed, expected);
        assert_eq!(poset.count_functions().unwrap(), expected.len().into());
    }
}

#[test]
fn domains_list_each_function_once() {
    let rules =
        [Variable::switch("a"), Variable::switch("b").requires("a"), Variable::range("c", 3)];
    let poset = Domain::from_poset(numbered(4, [(2, 0), (2, 1), (3, 1)]));
    for domain in [Domain::cube(4), Domain::grid([2, 3, 2]), Domain::new(rules), poset] {
        let domain = domain.unwrap();
        let tables: Vec<_> =
            domain.functions().unwrap().map(|f| f.truth_table().unwrap()).collect();
        assert!(domain.to_poset().unwrap().truth_tables().eq(tables.iter().cloned()));
        assert_eq!(domain.count_functions().unwrap(), tables.len().into());
        assert_eq!(tables.iter().collect::<BTreeSet<_>>().len(), tables.len());
    }
}

#[test]
fn long_and_wide_posets_have_big_counts() {
    assert_eq!(numbered(0, []).count_functions().unwrap(), 1u32.into());
    assert_eq!(numbered(0, []).truth_tables().count(), 1);
    let chain = numbered(1000, (1..1000).map(|i| (i - 1, i)));
    assert_eq!(chain.count_functions().unwrap(), 1001u32.into());
    assert_eq!(chain.truth_tables().count(), 1001);
    let star = numbered(301, (1..=300).map(|i| (0, i)));
    assert_eq!(star.count_functions().unwrap(), (BigUint::from(1u32) << 300) + 1u32);
    let sawtooth =
        numbered(500, (1..500).map(|i| if i % 2 == 0 { (i, i - 1) } else { (i - 1, i) }));
    let start = (BigUint::from(1u32), BigUint::from(2u32));
    let fibonacci = (0..500).fold(start, |(a, b), _| (b.clone(), a + b)).0;
    assert_eq!(sawtooth.count_functions().unwrap(), fibonacci);
}
