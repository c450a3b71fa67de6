//! An exact canonical form: colour refinement, then a search over the ties that remain.

use std::iter;

use petgraph::unionfind::UnionFind;

use crate::{Bits, Poset, ones};

/// A poset without its names. Two shapes are equal exactly when the posets are isomorphic.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    /// The colour at each position.
    pub colours: Vec<u64>,
    /// The edges `(lower, upper)` of the Hasse diagram, between positions, in order.
    pub covers: Vec<(u16, u16)>,
}

/// A poset's [`Shape`], and how the poset maps onto it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CanonicalForm {
    /// What all isomorphic posets share.
    pub shape: Shape,
    /// The element at each position of the shape.
    pub elements: Vec<usize>,
    /// Whether the shape is that of the reversed order.
    pub reversed: bool,
}

impl Poset {
    /// The canonical form under isomorphism and, if `duality` is set, reversal of the order.
    ///
    /// Most posets take a few passes over the Hasse diagram. Symmetric ones take a search, which
    /// splits into independent parts and skips the symmetries that it has found. The problem is as
    /// hard as graph isomorphism, so contrived posets can take exponential time.
    ///
    /// ```
    /// use mbf_poset::Poset;
    ///
    /// let vee = Poset::new(["a", "b", "c"], [(0, 1), (0, 2)])?;
    /// let wedge = Poset::new(["x", "y", "z"], [(0, 1), (2, 1)])?;
    /// assert_ne!(vee.canonical_form(false).shape, wedge.canonical_form(false).shape);
    /// assert_eq!(vee.canonical_form(true).shape, wedge.canonical_form(true).shape);
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn canonical_form(&self, duality: bool) -> CanonicalForm {
        self.canonical_form_of(0..self.len(), |_| 0, duality)
    }

    /// The [`canonical_form`](Self::canonical_form) of the order on some of the elements, under
    /// the isomorphisms that keep each element's `colour`. Numbers out of range are left out.
    ///
    /// ```
    /// let chain = mbf_poset::Poset::new(["a", "b", "c"], [(0, 1), (1, 2)])?;
    /// let shape = |pair: [usize; 2]| chain.canonical_form_of(pair, |i| [5, 5, 9][i], true).shape;
    /// assert_eq!(shape([0, 2]), shape([1, 2]));
    /// assert_ne!(shape([0, 1]), shape([1, 2]));
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn canonical_form_of(
        &self,
        elements: impl IntoIterator<Item = usize>,
        colour: impl Fn(usize) -> u64,
        duality: bool,
    ) -> CanonicalForm {
        let subset = Bits::of(self.len(), elements.into_iter().filter(|&i| i < self.len()));
        let elements: Vec<_> = subset.iter().collect();
        let colours = elements.iter().map(|&element| colour(element)).collect();
        let mut graph = Shape { colours, covers: self.covers_within(subset.words(), &elements) };
        let form = |graph: &Shape, reversed| {
            let Labelling { shape, order } = Labelling::canonical(graph);
            let elements = order.iter().map(|&vertex| elements[usize::from(vertex)]).collect();
            CanonicalForm { shape, elements, reversed }
        };
        let upright = form(&graph, false);
        if !duality {
            return upright;
        }
        graph.covers.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        let reversed = form(&graph, true);
        if reversed.shape < upright.shape { reversed } else { upright }
    }

    /// The Hasse diagram of `subset`, between positions in `elements`, which lists it.
    fn covers_within(&self, subset: &[u64], elements: &[usize]) -> Vec<(u16, u16)> {
        let (mut edges, mut covers) = (Vec::new(), Vec::new());
        for (position, &lower) in elements.iter().enumerate() {
            covers.clear();
            covers.extend(iter::zip(subset, self.cone(lower, true)).map(|(a, b)| a & b));
            covers[lower / 64] ^= 1 << (lower % 64);
            // What lies above another of them is no cover.
            for upper in ones(covers.clone()) {
                let own = covers[upper / 64] & 1 << (upper % 64);
                if own != 0 {
                    iter::zip(&mut covers, self.cone(upper, true)).for_each(|(a, b)| *a &= !b);
                    covers[upper / 64] |= own;
                }
            }
            let uppers = ones(covers.iter().copied()).map(|u| elements.partition_point(|&e| e < u));
            edges.extend(uppers.map(|upper| (position as u16, upper as u16)));
        }
        edges
    }
}

/// An order of a coloured graph's vertices, and the graph renumbered by it.
#[derive(Clone)]
struct Labelling {
    shape: Shape,
    order: Vec<u16>,
}

impl Labelling {
    fn new(graph: &Shape, order: Vec<u16>) -> Self {
        let mut position = vec![0; order.len()];
        iter::zip(&order, 0..).for_each(|(&vertex, i)| position[usize::from(vertex)] = i);
        let renumber = |&(a, b): &(u16, u16)| (position[usize::from(a)], position[usize::from(b)]);
        let mut covers: Vec<_> = graph.covers.iter().map(renumber).collect();
        covers.sort_unstable();
        let colours = order.iter().map(|&vertex| graph.colours[usize::from(vertex)]).collect();
        Self { shape: Shape { colours, covers }, order }
    }

    fn canonical(graph: &Shape) -> Self {
        let mut search =
            TieSearch { graph, path: Vec::new(), leaves: Vec::new(), symmetries: Vec::new() };
        search.visit(Cells::new(&graph.colours));
        search.leaves.pop().expect("the first path ends in a leaf").0
    }
}

/// An ordered partition of the vertices that does not depend on how they are numbered.
#[derive(Clone)]
struct Cells {
    /// The vertices, cell by cell.
    order: Vec<u16>,
    /// For each vertex, where its cell starts in `order`.
    start: Vec<u16>,
}

impl Cells {
    fn new(colours: &[u64]) -> Self {
        let mut cells =
            Self { order: (0..colours.len() as u16).collect(), start: vec![0; colours.len()] };
        cells.split_by(|vertex| colours[vertex]);
        cells
    }

    fn iter(&self) -> impl Iterator<Item = &[u16]> {
        self.order.chunk_by(|&a, &b| self.start[usize::from(a)] == self.start[usize::from(b)])
    }

    /// Splits each cell by `key`, and says whether any came apart.
    fn split_by<K: Ord>(&mut self, key: impl Fn(usize) -> K) -> bool {
        let (mut first, mut changed) = (0, false);
        while first < self.order.len() {
            let rest = &mut self.order[first..];
            let inside = |&&vertex: &&u16| usize::from(self.start[usize::from(vertex)]) == first;
            let len = rest.iter().take_while(inside).count();
            rest[..len].sort_unstable_by_key(|&vertex| key(vertex.into()));
            for i in 1..len {
                let (before, vertex) = (usize::from(rest[i - 1]), usize::from(rest[i]));
                let same = key(before) == key(vertex);
                self.start[vertex] = if same { self.start[before] } else { (first + i) as u16 };
                changed |= !same;
            }
            first += len;
        }
        changed
    }

    /// Splits cells by the cells of their neighbours until nothing changes. A collision of hashes
    /// only leaves a tie for the search.
    fn refine(&mut self, edges: &[(u16, u16)]) {
        let scramble = |seed: u16, side: u64| {
            let x = (2 * u64::from(seed) + side).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (x ^ x >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16
        };
        let mut sums = vec![0u64; self.order.len()];
        loop {
            for &(lower, upper) in edges {
                let (lower, upper) = (usize::from(lower), usize::from(upper));
                sums[lower] += scramble(self.start[upper], 1);
                sums[upper] += scramble(self.start[lower], 2);
            }
            if !self.split_by(|vertex| sums[vertex]) {
                return;
            }
            sums.fill(0);
        }
    }
}

/// Breaks ties in every way that the symmetries found so far do not cover.
struct TieSearch<'a> {
    graph: &'a Shape,
    /// The vertices that were put first in their cells.
    path: Vec<u16>,
    /// The first leaf and, if it is another, the least, each with its path.
    leaves: Vec<(Labelling, Vec<u16>)>,
    symmetries: Vec<Vec<u16>>,
}

impl TieSearch<'_> {
    /// Returns the depth at which the search goes on.
    fn visit(&mut self, mut cells: Cells) -> usize {
        cells.refine(&self.graph.covers);
        if let Some(order) = self.order_by_parts(&cells) {
            return self.record(Labelling::new(self.graph, order));
        }
        let ties = cells.iter().filter(|cell| cell.len() > 1);
        let cell = ties.max_by_key(|cell| cell.len()).unwrap_or_default();
        let depth = self.path.len();
        let (mut orbits, mut merged) = (UnionFind::<u16>::new(cells.order.len()), 0);
        let mut tried = Vec::new();
        for &vertex in cell {
            for symmetry in &self.symmetries[merged..] {
                if self.path.iter().all(|&fixed| symmetry[usize::from(fixed)] == fixed) {
                    cell.iter().for_each(|&v| _ = orbits.union(v, symmetry[usize::from(v)]));
                }
            }
            merged = self.symmetries.len();
            if tried.iter().any(|&other| orbits.equiv(vertex, other)) {
                continue;
            }
            tried.push(vertex);
            let mut child = cells.clone();
            child.split_by(|other| other != usize::from(vertex));
            self.path.push(vertex);
            let resume = self.visit(child);
            self.path.pop();
            if resume < depth {
                return resume;
            }
        }
        depth
    }

    /// Two leaves of one shape give a symmetry, which maps the rest of this branch onto one that
    /// is done.
    fn record(&mut self, leaf: Labelling) -> usize {
        if let Some((twin, path)) = self.leaves.iter().find(|(old, _)| old.shape == leaf.shape) {
            let mut symmetry = vec![0; leaf.order.len()];
            iter::zip(&leaf.order, &twin.order).for_each(|(&a, &b)| symmetry[usize::from(a)] = b);
            let image = |vertex: &u16| symmetry[usize::from(*vertex)];
            let shared = iter::zip(&self.path, path).take_while(|(a, b)| a == b).count();
            let covered = iter::zip(&self.path, path).take(shared + 1).all(|(a, &b)| image(a) == b);
            self.symmetries.push(symmetry);
            if covered {
                return shared;
            }
        } else if self.leaves.last().is_none_or(|(least, _)| leaf.shape < least.shape) {
            self.leaves.truncate(1);
            self.leaves.push((leaf, self.path.clone()));
        }
        self.path.len()
    }

    /// A canonical order, unless the tied vertices hang together. Edges that join two cells
    /// completely say nothing about ties, so the parts that remain are ordered one by one.
    fn order_by_parts(&self, cells: &Cells) -> Option<Vec<u16>> {
        let len = cells.order.len();
        let start = |vertex: u16| cells.start[usize::from(vertex)];
        if iter::zip(&cells.order, 0..).all(|(&vertex, position)| start(vertex) == position) {
            return Some(cells.order.clone());
        }
        let mut sizes = vec![0usize; len];
        cells.start.iter().for_each(|&start| sizes[usize::from(start)] += 1);
        let size = |vertex: u16| sizes[usize::from(start(vertex))];
        let mut edges = self.graph.covers.clone();
        let ends = |&(lower, upper): &(u16, u16)| (start(lower), start(upper));
        edges.sort_unstable_by_key(ends);
        let bundles = edges.chunk_by(|a, b| ends(a) == ends(b));
        let partial = bundles.filter(|bundle| bundle.len() < size(bundle[0].0) * size(bundle[0].1));
        let edges: Vec<_> = partial.flatten().copied().collect();

        let mut links = UnionFind::<u16>::new(len);
        edges.iter().for_each(|&(lower, upper)| _ = links.union(lower, upper));
        let roots = links.into_labeling();
        let root = |vertex: u16| usize::from(roots[usize::from(vertex)]);
        let mut tied = cells.order.iter().filter(|&&vertex| size(vertex) > 1).map(|&v| root(v));
        if tied.next().is_some_and(|first| tied.all(|other| other == first)) {
            return None;
        }

        let empty = Shape { colours: Vec::new(), covers: Vec::new() };
        let (mut parts, mut local) = (vec![(empty, Vec::new()); len], vec![0; len]);
        for &vertex in &cells.order {
            let (graph, members) = &mut parts[root(vertex)];
            local[usize::from(vertex)] = members.len() as u16;
            graph.colours.push(start(vertex).into());
            members.push(vertex);
        }
        for (lower, upper) in edges {
            let edge = (local[usize::from(lower)], local[usize::from(upper)]);
            parts[root(lower)].0.covers.push(edge);
        }
        parts.retain(|(_, members)| !members.is_empty());
        for (graph, members) in parts.iter_mut().filter(|(_, members)| members.len() > 1) {
            let Labelling { shape, order } = Labelling::canonical(graph);
            (*graph, *members) = (shape, order.iter().map(|&i| members[usize::from(i)]).collect());
        }
        parts.sort_unstable();
        let mut order: Vec<_> = parts.into_iter().flat_map(|(_, members)| members).collect();
        order.sort_by_key(|&vertex| start(vertex));
        Some(order)
    }
}
