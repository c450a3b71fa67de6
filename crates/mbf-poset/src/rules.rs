use petgraph::algo::{astar, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{Error, Point};

/// A "requires" rule: while `variable` is at `level` or above, `required` must be at
/// `required_level` or above. Both levels are at least 1.
///
/// ```
/// # use mbf_poset::{Domain, Rule, Variable};
/// let domain = Domain::new([Variable::switch("net"), Variable::switch("tls").requires("net")])?;
/// assert_eq!(domain.rules(), [Rule { variable: 1, level: 1, required: 0, required_level: 1 }]);
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rule {
    /// The variable that needs another.
    pub variable: usize,
    /// The level from which it does.
    pub level: u32,
    /// The variable that it needs.
    pub required: usize,
    /// The lowest level of that variable that will do.
    pub required_level: u32,
}

/// The nodes `0..count` with the start of each edge before its end, or a cycle by name.
pub(crate) fn topological_order(
    count: usize,
    edges: impl IntoIterator<Item = (usize, usize)>,
    name: impl Fn(usize) -> String,
) -> Result<Vec<usize>, Error> {
    let mut graph = DiGraph::<(), ()>::with_capacity(count, 0);
    (0..count).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges.into_iter().map(|(a, b)| (NodeIndex::new(a), NodeIndex::new(b))));
    toposort(&graph, None).map(|order| order.iter().map(|node| node.index()).collect()).map_err(
        |cycle| {
            let start = cycle.node_id();
            let closes = |node| graph.contains_edge(node, start);
            let path = astar(&graph, start, closes, |_| 1, |_| 0).unwrap_or_default().1;
            Error::Cycle(path.iter().chain([&start]).map(|node| name(node.index())).collect())
        },
    )
}

impl Rule {
    #[inline]
    pub(crate) fn is_broken_by(&self, point: &Point) -> bool {
        point.level(self.variable) >= self.level && point.level(self.required) < self.required_level
    }
}
