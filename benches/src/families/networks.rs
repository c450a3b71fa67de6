//! Reliability of sparse networks: which sets of links keep the terminals connected?

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{BlackBox, cube, scale};

/// Sites in the plane, joined by a shortest spanning tree and some other short links.
pub(super) fn reliability(rng: &mut ChaCha8Rng) -> BlackBox {
    let count = scale(rng, 5, 30);
    let sites: Vec<(f64, f64)> = (0..count).map(|_| (rng.random(), rng.random())).collect();
    let distance = |a: usize, b: usize| (sites[a].0 - sites[b].0).hypot(sites[a].1 - sites[b].1);
    let pairs = (0..count).flat_map(|a| (0..a).map(move |b| [b, a]));
    let mut pairs: Vec<_> =
        pairs.map(|[a, b]| (distance(a, b) * rng.random_range(0.6..1.4), [a, b])).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut links = Vec::new();
    for &(_, [a, b]) in &pairs {
        if reached(links.iter(), a) >> b & 1 == 0 {
            links.push([a, b]);
        }
    }
    // Backbones close rings before they add chords, so dead ends are served first.
    let wanted = (count as f64 * rng.random_range(1.15..1.7)) as usize;
    for most in [1, 2] {
        for &(_, link) in &pairs {
            let degree = |site| links.iter().filter(|other| other.contains(&site)).count();
            let needy = link.into_iter().any(|site| degree(site) <= most);
            if links.len() < wanted && needy && !links.contains(&link) && rng.random_bool(0.4) {
                links.push(link);
            }
        }
    }
    links.sort_unstable();

    let source = rng.random_range(0..count);
    let farthest = (0..count).max_by(|&a, &b| distance(source, a).total_cmp(&distance(source, b)));
    let terminals: u32 = match rng.random_range(0..6) {
        0 => (1 << count) - 1,
        1 => 1 << rng.random_range(0..count) | 1 << rng.random_range(0..count),
        _ => 1 << farthest.unwrap_or(source),
    };
    BlackBox {
        domain: cube(links.len()),
        rule: Box::new(move |point| {
            let working: Vec<_> = point.ones().map(|link| links[link]).collect();
            terminals & !reached(working.iter(), source) == 0
        }),
    }
}

/// The sites that `links` join to `source`, a bit each.
fn reached<'a>(links: impl Iterator<Item = &'a [usize; 2]> + Clone, source: usize) -> u32 {
    let mut sites = 1 << source;
    loop {
        let ends = links.clone().map(|[a, b]| 1 << a | 1 << b);
        let grown =
            ends.fold(sites, |sites, ends| if sites & ends == 0 { sites } else { sites | ends });
        if grown == sites {
            return sites;
        }
        sites = grown;
    }
}
