use std::fmt::Display;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

use crate::rules::topological_order;
use crate::{Error, ones};

/// An explicit finite partial order on named elements, which are numbered from 0.
///
/// It stores both cones of every element as bit rows: n²/4 bytes for n elements.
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
    names: Vec<String>,
    /// The rows of the lower cones, and those of the upper cones.
    cones: [Vec<u64>; 2],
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
        Error::check_limit("elements", len, Self::MAX_LEN, advice)?;
        let mut seen = FxHashSet::default();
        if let Some(name) = names.iter().find(|name| name.is_empty() || !seen.insert(*name)) {
            let duplicate = Error::DuplicateName(name.clone());
            return Err(if name.is_empty() { Error::EmptyName } else { duplicate });
        }
        let relations: Vec<_> = relations.into_iter().collect();
        if let Some(element) = relations.iter().map(|&(a, b)| a.max(b)).find(|&end| end >= len) {
            return Err(Error::UnknownName(element.to_string()));
        }
        let mut order = topological_order(len, relations.iter().copied(), |i| names[i].clone())?;
        let lower = cone_rows(&order, relations.iter().copied());
        order.reverse();
        let upper = cone_rows(&order, relations.iter().map(|&(a, b)| (b, a)));
        Ok(Self { names, cones: [lower, upper] })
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
        for lower in 0..self.len() {
            for upper in self.covers(lower, true) {
                graph.add_edge(NodeIndex::new(lower), NodeIndex::new(upper), ());
            }
        }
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
        self.cone(lower, true).get(upper / 64).is_some_and(|word| word >> (upper % 64) & 1 == 1)
    }

    /// The elements at and above (`up`) or at and below `element`, as bits that [`ones`] lists.
    /// Empty if there is no such element. O(1).
    #[inline]
    pub fn cone(&self, element: usize, up: bool) -> &[u64] {
        if element >= self.len() {
            return &[];
        }
        let width = self.len().div_ceil(64);
        &self.cones[usize::from(up)][element * width..][..width]
    }

    /// The elements directly above (`up`) or directly below `element`. O(n² / 64) at worst.
    pub fn covers(&self, element: usize, up: bool) -> Vec<usize> {
        let mut covers = self.cone(element, up).to_vec();
        self.keep_covers(element, up, &mut covers);
        ones(covers).collect()
    }

    /// Of some elements in a cone of `element`, keeps those with none of the others in between.
    pub(crate) fn keep_covers(&self, element: usize, up: bool, candidates: &mut [u64]) {
        for slot in 0..candidates.len() {
            for lane in ones([candidates[slot]]) {
                let (other, bit) = (64 * slot + lane, 1 << lane);
                if other == element {
                    candidates[slot] &= !bit;
                } else if candidates[slot] & bit != 0 {
                    let beyond = self.cone(other, up);
                    candidates.iter_mut().zip(beyond).for_each(|(word, far)| *word &= !far);
                    candidates[slot] |= bit;
                }
            }
        }
    }

    /// The same elements in the reverse order. O(n² / 64).
    #[must_use]
    pub fn dual(&self) -> Self {
        let [lower, upper] = self.cones.clone();
        Self { names: self.names.clone(), cones: [upper, lower] }
    }
}

/// For each element, the bits of those that reach it. `order` lists sources before targets.
fn cone_rows(order: &[usize], edges: impl Iterator<Item = (usize, usize)>) -> Vec<u64> {
    let width = order.len().div_ceil(64);
    let mut sources = vec![Vec::new(); order.len()];
    edges.for_each(|(source, target)| sources[target].push(source));
    let mut rows = vec![0u64; order.len() * width];
    for &target in order {
        rows[target * width + target / 64] |= 1 << (target % 64);
        for &source in &sources[target] {
            if rows[target * width + source / 64] >> (source % 64) & 1 == 0 {
                (0..width).for_each(|i| rows[target * width + i] |= rows[source * width + i]);
            }
        }
    }
    rows
}
