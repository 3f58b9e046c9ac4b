//! Trees and graphs, built to be valid.

use std::collections::HashSet;

use super::random::Random;
use crate::description::model::Graph;

#[derive(Clone, Copy, PartialEq)]
pub enum Tree {
    Random,
    Path,
    Star,
    Caterpillar,
    Binary,
    /// Each vertex hangs from one of the last few.
    Deep,
}

impl Tree {
    pub const ALL: [Tree; 8] = [
        Tree::Random,
        Tree::Random,
        Tree::Deep,
        Tree::Deep,
        Tree::Path,
        Tree::Star,
        Tree::Caterpillar,
        Tree::Binary,
    ];

    /// An earlier vertex for `vertex`, which is not the first, to hang from.
    fn parent(self, vertex: usize, random: &mut Random) -> usize {
        match self {
            Tree::Random => random.below(vertex),
            Tree::Path => vertex - 1,
            Tree::Star => 0,
            Tree::Caterpillar => (vertex - 1) & !1,
            Tree::Binary => (vertex - 1) / 2,
            Tree::Deep => vertex - 1 - random.below(vertex.min(3)),
        }
    }
}

/// Each edge goes from a smaller vertex to a larger, or is a loop. `None` if there cannot be so many.
pub fn edges(
    graph: Graph,
    vertices: usize,
    count: usize,
    tree: Tree,
    has_loops: bool,
    random: &mut Random,
) -> Option<Vec<(usize, usize)>> {
    let pairs = vertices as u128 * vertices.saturating_sub(1) as u128 / 2;
    let spanning = vertices.saturating_sub(1);
    let is_impossible = (graph.is_connected && count < spanning)
        || (graph.is_tree && count > spanning)
        || (graph.is_simple && count as u128 > pairs)
        || (count > 0 && (vertices == 0 || (pairs == 0 && !has_loops)));
    if is_impossible {
        return None;
    }
    // Even a graph that need not be connected is often more telling if it is.
    let branches = if graph.is_connected || tree != Tree::Random { spanning.min(count) } else { 0 };
    let mut edges =
        Vec::from_iter((1..=branches).map(|vertex| (tree.parent(vertex, random), vertex)));
    let mut taken: HashSet<_> =
        edges.iter().copied().filter(|_| graph.is_simple && count > branches).collect();
    if graph.is_simple && count as u128 > pairs / 2 {
        let all = (0..vertices).flat_map(|to| (0..to).map(move |from| (from, to)));
        let mut free = Vec::from_iter(all.filter(|edge| !taken.contains(edge)));
        random.shuffle(&mut free);
        edges.extend(free.into_iter().take(count - branches));
    }
    while edges.len() < count {
        let (one, other) = (random.below(vertices), random.below(vertices));
        let edge = (one.min(other), one.max(other));
        if (one != other || has_loops) && (!graph.is_simple || taken.insert(edge)) {
            edges.push(edge);
        }
    }
    Some(edges)
}
