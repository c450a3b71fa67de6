use std::collections::BTreeSet;

use mbf_poset::{CanonicalForm, Domain, Poset};
use petgraph::algo::is_isomorphic_matching;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::counting::{numbered, random_poset};

fn covers(poset: &Poset) -> Vec<(usize, usize)> {
    (0..poset.len()).flat_map(|a| poset.covers(a, true).into_iter().map(move |b| (a, b))).collect()
}

fn shuffled(poset: &Poset, rng: &mut ChaCha8Rng) -> Poset {
    let mut image: Vec<_> = (0..poset.len()).collect();
    image.shuffle(rng);
    numbered(poset.len(), covers(poset).into_iter().map(|(a, b)| (image[a], image[b])))
}

/// The form, after checking that its permutation takes the shape back to the poset.
fn form(poset: &Poset, duality: bool) -> CanonicalForm {
    let form = poset.canonical_form(duality);
    let restore = |&(a, b): &(u16, u16)| {
        let (a, b) = (form.elements[usize::from(a)], form.elements[usize::from(b)]);
        if form.reversed { (b, a) } else { (a, b) }
    };
    let mut restored: Vec<_> = form.shape.covers.iter().map(restore).collect();
    restored.sort_unstable();
    assert_eq!(restored, covers(poset));
    assert!(form.elements.iter().copied().collect::<BTreeSet<_>>().into_iter().eq(0..poset.len()));
    assert!(duality || !form.reversed);
    form
}

/// Two layers in which every element has `degree` covers or nearly so, which refinement alone
/// cannot tell apart.
fn regular(half: usize, degree: usize, rng: &mut ChaCha8Rng) -> Poset {
    let mut relations = Vec::new();
    for _ in 0..degree {
        let mut uppers: Vec<_> = (half..2 * half).collect();
        uppers.shuffle(rng);
        relations.extend(uppers.into_iter().enumerate());
    }
    numbered(2 * half, relations)
}

#[test]
fn shapes_are_equal_exactly_when_petgraph_finds_an_isomorphism() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut equal = [0, 0];
    for round in 0..3000 {
        let len = rng.random_range(3..7);
        let mut draw = || match round % 2 {
            0 => random_poset(len, &mut rng),
            _ => regular(len, 2 + round / 2 % 2, &mut rng),
        };
        let (a, b) = (draw(), draw());
        let same = |a: &Poset, b: &Poset| {
            is_isomorphic_matching(&a.to_graph(), &b.to_graph(), |_, _| true, |_, _| true)
        };
        assert_eq!(form(&a, false).shape == form(&b, false).shape, same(&a, &b));
        let expected = same(&a, &b) || same(&a, &b.dual());
        assert_eq!(form(&a, true).shape == form(&b, true).shape, expected);
        equal[usize::from(expected)] += 1;
    }
    assert!(equal.iter().all(|&count| count > 200), "{equal:?}");
}

#[test]
fn there_are_318_posets_of_six_elements() {
    let pairs: Vec<_> = (0..6).flat_map(|b| (0..b).map(move |a| (a, b))).collect();
    let shape = |mask: u32| {
        let relations = mbf_poset::ones([mask.into()]).map(|i| pairs[i]);
        numbered(6, relations).canonical_form(false).shape
    };
    assert_eq!((0..1 << 15).map(shape).collect::<BTreeSet<_>>().len(), 318);
}

/// Points below the lines through them, in the projective plane over the integers modulo `q`.
fn projective_plane(q: usize) -> Poset {
    let vectors = (1..q * q * q).map(|i| [i / (q * q), i / q % q, i % q]);
    let points: Vec<_> = vectors.filter(|v| v.iter().find(|&&x| x > 0) == Some(&1)).collect();
    let len = points.len();
    let pairs = (0..len).flat_map(|a| (0..len).map(move |b| (a, b)));
    let meet = |&(a, b): &(usize, usize)| {
        (0..3).map(|i| points[a][i] * points[b][i]).sum::<usize>().is_multiple_of(q)
    };
    numbered(2 * len, pairs.filter(meet).map(|(a, b)| (a, len + b)))
}

/// Crowns of these sizes above one common bottom.
fn crowns(sizes: impl Iterator<Item = usize>) -> Poset {
    let (mut relations, mut len) = (Vec::new(), 1);
    for size in sizes {
        for i in 0..size {
            let upper = |step: usize| len + size + (i + step) % size;
            relations.extend([(0, len + i), (len + i, upper(0)), (len + i, upper(1))]);
        }
        len += 2 * size;
    }
    numbered(len, relations)
}

#[test]
fn symmetric_posets_keep_their_shape_in_any_numbering() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let pairs = |len: usize| (0..len).flat_map(move |a| (0..len).map(move |b| (a, b)));
    let edges = pairs(16).filter(|(a, b)| a < b).enumerate();
    let mut posets = vec![
        numbered(0, []),
        numbered(1000, []),
        numbered(200, pairs(100).map(|(a, b)| (a, 100 + b))),
        numbered(60, pairs(30).filter(|(a, b)| a != b).map(|(a, b)| (a, 30 + b))),
        numbered(136, edges.flat_map(|(i, (a, b))| [(a, 16 + i), (b, 16 + i)])),
        numbered(511, (1..511).map(|i| ((i - 1) / 2, i))),
        Domain::cube(9).unwrap().to_poset().unwrap(),
        Domain::grid([3; 5]).unwrap().to_poset().unwrap(),
        projective_plane(7),
        crowns((2..8).cycle().take(60)),
    ];
    posets.extend((0..100).map(|i| regular(6 + i % 12, 2 + i % 3, &mut rng)));
    for poset in posets {
        assert_eq!(form(&poset, false).shape, form(&shuffled(&poset, &mut rng), false).shape);
        assert_eq!(form(&poset, true).shape, form(&shuffled(&poset.dual(), &mut rng), true).shape);
    }
    let [three_and_five, four_and_four] = [[3, 5], [4, 4]].map(|sizes| crowns(sizes.into_iter()));
    assert_ne!(form(&three_and_five, true).shape, form(&four_and_four, true).shape);
}

#[test]
fn colours_and_subsets_agree_with_petgraph() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let (cube, mut equal) = (Domain::cube(3).unwrap().to_poset().unwrap(), 0);
    for _ in 0..3000 {
        let mut draw = || {
            // The third colour leaves an element out.
            let colours: [u64; 8] = std::array::from_fn(|_| rng.random_range(0..6).min(2));
            let kept: Vec<_> = (0..8).filter(|&i| colours[i] < 2).collect();
            let pairs = (0..kept.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
            let part =
                numbered(kept.len(), pairs.filter(|&(a, b)| cube.is_below(kept[a], kept[b])));
            let graph = part.to_graph().map_owned(|i, _| colours[kept[i.index()]], |_, ()| ());
            (cube.canonical_form_of(kept, |i| colours[i], false).shape, graph)
        };
        let (a, b) = (draw(), draw());
        assert_eq!(a.0 == b.0, is_isomorphic_matching(&a.1, &b.1, u64::eq, |_, _| true));
        equal += usize::from(a.0 == b.0);
    }
    assert!(equal > 50, "{equal}");
}
