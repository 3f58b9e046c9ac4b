//! Checks what must hold of a loop's rows together.

use std::collections::HashMap;

use super::model::{Graph, Quality};
use super::state::Range;

/// The row at which it fails, if it is any one, and how.
pub type Flaw = (Option<usize>, String);

/// Each column has a field's values, or for words and decimals their keys. `labels` are those of
/// [`super::state::State::labels`].
pub fn check(quality: Quality, columns: &[&[i128]], labels: Range) -> Result<(), Flaw> {
    let (values, at) = (columns[0], |row: Option<usize>, fault: &str| {
        row.map_or(Ok(()), |row| Err((Some(row), fault.into())))
    });
    match quality {
        Quality::Distinct => {
            let rows = (0..values.len())
                .map(|row| columns.iter().fold(0, |key, column| joined(key, column[row])));
            at(first_repeat(rows), "has come before")
        }
        Quality::Ordered { is_falling, is_strict } => {
            let is_wrong = |[one, next]: &[i128; 2]| {
                if one == next { is_strict } else { (one > next) != is_falling }
            };
            at(values.array_windows().position(is_wrong).map(|row| row + 1), "is out of order")
        }
        Quality::Permutation => {
            let all = Range { high: labels.low + values.len() as i128 - 1, ..labels };
            at(
                values.iter().position(|&value| !all.contains(value)),
                &format!("is not from {} to {}", all.low, all.high),
            )?;
            at(first_repeat(values.iter().copied()), "has come before")
        }
        Quality::Graph(graph) => {
            let edges = Vec::from_iter(values.iter().copied().zip(columns[1].iter().copied()));
            let is_outside = |&(from, to): &(i128, i128)| {
                graph.is_connected && !(labels.contains(from) && labels.contains(to))
            };
            at(
                edges.iter().position(is_outside),
                &format!("has an end that is not from {} to {}", labels.low, labels.high),
            )?;
            if graph.is_simple {
                at(edges.iter().position(|(from, to)| from == to), "is a loop")?;
                at(
                    first_repeat(
                        edges.iter().map(|&(from, to)| joined(from.min(to), from.max(to))),
                    ),
                    "has come before",
                )?;
            }
            check_shape(graph, &edges, labels)
        }
        // The reader counts those.
        Quality::HasOne(_) => Ok(()),
    }
}

/// One key for two. Only numbers far beyond 64 bits could share theirs by chance.
pub fn joined(first: i128, second: i128) -> i128 {
    first.wrapping_mul(0x2545_f491_4f6c_dd1d_9e37_79b9_7f4a_7c15).wrapping_add(second)
}

fn first_repeat(keys: impl Iterator<Item = i128>) -> Option<usize> {
    let mut keys = Vec::from_iter(keys.zip(0..));
    keys.sort_unstable();
    keys.array_windows().filter(|[one, next]| one.0 == next.0).map(|[_, next]| next.1).min()
}

fn check_shape(graph: Graph, edges: &[(i128, i128)], labels: Range) -> Result<(), Flaw> {
    let vertices = (labels.high - labels.low + 1).max(0);
    if graph.is_connected {
        if vertices > edges.len() as i128 + 1 {
            return Err((None, format!("{} edges cannot join {vertices} vertices", edges.len())));
        }
        let mut above = Vec::from_iter(0..vertices as usize);
        let mut parts = above.len();
        for (row, (from, to)) in edges.iter().enumerate() {
            let [from, to] = [from, to].map(|end| top(&mut above, (end - labels.low) as usize));
            if from == to && graph.is_tree {
                return Err((Some(row), "closes a cycle".into()));
            }
            parts -= usize::from(from != to);
            above[from] = to;
        }
        if parts > 1 {
            return Err((None, format!("the graph has {parts} parts")));
        }
    }
    if graph.is_acyclic && has_cycle(edges) {
        Err((None, "the edges go round in a cycle".into()))
    } else {
        Ok(())
    }
}

fn top(above: &mut [usize], mut vertex: usize) -> usize {
    while above[vertex] != vertex {
        above[vertex] = above[above[vertex]];
        vertex = above[vertex];
    }
    vertex
}

/// Takes away vertices that no edge leads to, for as long as there are any.
fn has_cycle(edges: &[(i128, i128)]) -> bool {
    let (mut targets, mut waiting_for) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, usize>::new());
    for &(from, to) in edges {
        targets.entry(from).or_default().push(to);
        *waiting_for.entry(to).or_default() += 1;
    }
    let mut free =
        Vec::from_iter(targets.keys().copied().filter(|from| !waiting_for.contains_key(from)));
    while let Some(vertex) = free.pop() {
        for to in targets.remove(&vertex).unwrap_or_default() {
            let left = waiting_for.entry(to).or_default();
            *left -= 1;
            free.extend((*left == 0).then_some(to));
        }
    }
    !targets.is_empty()
}
