//! Explicit posets: their partitions, chains, isomorphism, drawings and numbers of functions.

pub(crate) mod canonical;
mod cones;
mod count;
pub(crate) mod dot;
mod enumerate;
mod partition;
pub(crate) mod symmetric;

use std::fmt::Display;
use std::sync::Arc;

use petgraph::algo::{astar, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

use self::cones::Cones;
use crate::{Bits, Error, Point, Sides, TooLarge};

/// An explicit finite partial order on named elements, which are numbered from 0.
///
/// It stores both cones of every element as bit rows: n²/4 bytes for n elements at most.
/// Cloning it is O(1). The number of an element that does not exist panics, like any index out of range.
///
/// ```
/// use mbf_poset::Poset;
///
/// let poset = Poset::new(["seed", "leaf", "root", "tree"], [(0, 1), (0, 2), (1, 3), (2, 3)])?;
/// assert!(poset.is_below(0, 3) && !poset.is_below(1, 2));
/// assert_eq!(poset.covers(0, true), [1, 2]);
/// assert_eq!(Poset::from_graph(&poset.to_graph())?, poset);
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Poset {
    names: Arc<[String]>,
    cones: Sides<Arc<Cones>>,
}

impl Poset {
    /// The most elements that a poset may have.
    pub const MAX_LEN: usize = 1 << 15;

    /// The order that the pairs `(lower, upper)` generate, in O(pairs · n / 64) time.
    ///
    /// # Errors
    /// A duplicate or empty name, a pair out of range, a cycle, or too many elements.
    pub fn new(
        names: impl IntoIterator<Item: Into<String>>,
        relations: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        let names: Vec<String> =
            names.into_iter().take(Self::MAX_LEN + 1).map(Into::into).collect();
        let len = names.len();
        let advice = "describe the order by variables and rules instead";
        TooLarge::new("elements", Self::MAX_LEN, advice).check(len)?;
        let mut seen = FxHashSet::default();
        if let Some(name) = names.iter().find(|name| name.is_empty() || !seen.insert(*name)) {
            let duplicate = Error::DuplicateName(name.clone());
            return Err(if name.is_empty() { Error::EmptyName } else { duplicate });
        }
        let relations: Vec<_> = relations.into_iter().collect();
        if let Some(element) = relations.iter().map(|&(a, b)| a.max(b)).find(|&end| end >= len) {
            return Err(Error::UnknownName(element.to_string()));
        }
        let mut order = topological_order(&names, &relations)?;
        let lower = Cones::new(&order, relations.iter().copied());
        order.reverse();
        let upper = Cones::new(&order, relations.iter().map(|&(a, b)| (b, a)));
        Ok(Self { names: names.into(), cones: Sides([lower, upper].map(Arc::new)) })
    }

    /// The order whose edges point upwards in `graph`. Node weights give the names.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn from_graph<N: Display, E>(graph: &DiGraph<N, E>) -> Result<Self, Error> {
        let edges = graph.edge_references().map(|e| (e.source().index(), e.target().index()));
        Self::new(graph.node_weights().map(N::to_string), edges)
    }

    /// The Hasse diagram: an edge from each element to each of its upper covers.
    pub fn to_graph(&self) -> DiGraph<String, ()> {
        let mut graph = DiGraph::new();
        self.names.iter().for_each(|name| _ = graph.add_node(name.clone()));
        graph.extend_with_edges(self.edges().map(|(a, b)| (NodeIndex::new(a), NodeIndex::new(b))));
        graph
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The names of the elements.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether `lower` is at or below `upper`. O(1).
    #[inline]
    pub fn is_below(&self, lower: usize, upper: usize) -> bool {
        assert!(upper < self.len(), "index out of bounds: no element has the number {upper}");
        self.cone(lower, true)[upper / 64] >> (upper % 64) & 1 == 1
    }

    /// The elements at and above (`up`) or at and below `element`, as bits that
    /// [`ones`](crate::ones) lists. O(1).
    #[inline]
    pub fn cone(&self, element: usize, up: bool) -> &[u64] {
        self.cones[up].row(element)
    }

    /// The same cone as a point. O(1).
    pub(crate) fn cone_point(&self, element: usize, up: bool) -> Point {
        self.cones[up].point(element)
    }

    /// The elements directly above (`up`) or directly below `element`, in rising order.
    pub fn covers(&self, element: usize, up: bool) -> Vec<usize> {
        self.cones[up].covers[element].clone()
    }

    /// The edges `(lower, upper)` of the Hasse diagram, in rising order.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let uppers = self.cones[true].covers.iter().enumerate();
        uppers.flat_map(|(lower, uppers)| uppers.iter().map(move |&upper| (lower, upper)))
    }

    /// The element with this lower cone. O(n / 64).
    pub(crate) fn with_cone(&self, cone: &[u64]) -> Option<usize> {
        self.cones[false].find(cone)
    }

    /// Whether `element` is `inside`, and none of its upper (`up`) or lower covers is.
    pub(crate) fn is_last(&self, element: usize, up: bool, inside: impl Fn(usize) -> bool) -> bool {
        inside(element) && !self.cones[up].covers[element].iter().any(|&cover| inside(cover))
    }

    pub(crate) fn everything(&self) -> Bits {
        Bits::full(self.len())
    }

    /// A minimal element above all of `elements`, less those that would leave none.
    pub(crate) fn lowest_above(&self, elements: impl Iterator<Item = usize>) -> usize {
        let mut above = self.everything();
        for cone in elements.map(|element| self.cone(element, true)) {
            if above.meets(&cone) {
                above.keep(&cone);
            }
        }
        let lower =
            |&i: &usize| self.cones[false].covers[i].iter().copied().find(|&j| above.has(j));
        std::iter::successors(above.iter().next(), lower).last().unwrap_or_default()
    }

    /// The same elements in the reverse order. O(1).
    #[must_use]
    pub fn dual(&self) -> Self {
        let [lower, upper] = self.cones.0.clone();
        Self { names: self.names.clone(), cones: Sides([upper, lower]) }
    }
}

/// The elements with the start of each edge before its end, or a cycle by name.
fn topological_order(names: &[String], edges: &[(usize, usize)]) -> Result<Vec<usize>, Error> {
    let mut graph = DiGraph::<(), ()>::with_capacity(names.len(), edges.len());
    names.iter().for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges.iter().map(|&(a, b)| (NodeIndex::new(a), NodeIndex::new(b))));
    let order = toposort(&graph, None).map_err(|cycle| {
        let start = cycle.node_id();
        let closes = |node| graph.contains_edge(node, start);
        let path = astar(&graph, start, closes, |_| 1, |_| 0).unwrap_or_default().1;
        Error::Cycle(path.iter().chain([&start]).map(|node| names[node.index()].clone()).collect())
    })?;
    Ok(order.iter().map(|node| node.index()).collect())
}
