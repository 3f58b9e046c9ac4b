//! The ways to make an input smaller.
//!
//! A *counter* is a number that equals how many there are of something after it. An edit that
//! deletes some of those lowers it to match.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::grid::{Grid, Place};

/// A row of like things, any range of which can be deleted or made simpler.
pub enum Edit {
    /// Records of `stride` lines each. With `square`, the same columns go too.
    Lines { lines: Range<usize>, stride: usize, counters: Vec<Place>, square: bool },
    /// The same columns of each line. With `level`, the rest become the largest that was there,
    /// which lets a sum stay too large on fewer terms.
    Words { lines: Vec<usize>, columns: Range<usize>, counters: Vec<Place>, level: bool },
    /// The same letters of each word.
    Letters { words: Vec<Place>, length: usize, counters: Vec<Place> },
    /// Deletes edges, or merges the ends of each, and numbers the vertices that remain from 1.
    Edges { lines: Range<usize>, vertices: Place, counter: Option<Place>, merge: bool },
    /// Changes numbers. Those in one group are equal and stay so.
    Numbers { groups: Vec<Vec<Place>>, change: Change },
}

#[derive(Clone, Copy)]
pub enum Change {
    To(i64),
    /// To its rank among the numbers of the edit.
    Rank,
    DivideBy(i64),
    Decrement,
}

impl Edit {
    pub fn len(&self) -> usize {
        match self {
            Edit::Lines { lines, stride, .. } => lines.len() / stride,
            Edit::Words { columns, .. } => columns.len(),
            Edit::Letters { length, .. } => *length,
            Edit::Edges { lines, .. } => lines.len(),
            Edit::Numbers { groups, .. } => groups.len(),
        }
    }

    pub fn apply(&self, before: &Grid, range: Range<usize>) -> Option<Grid> {
        let mut grid = before.clone();
        match self {
            Edit::Lines { lines, stride, counters, square } => {
                grid.lower(counters, range.len())?;
                for words in grid.lines[lines.clone()].iter_mut().filter(|_| *square) {
                    match &mut words[..] {
                        [letters] => *letters = without_letters(letters, &range),
                        _ => drop(words.drain(range.clone())),
                    }
                }
                grid.lines
                    .drain(lines.start + range.start * stride..lines.start + range.end * stride);
            }
            Edit::Words { lines, columns, counters, level } => {
                grid.lower(counters, range.len())?;
                for &line in lines {
                    let values: Option<Vec<i64>> =
                        columns.clone().map(|column| before.number((line, column))).collect();
                    let kept =
                        columns.clone().filter(|column| !range.contains(&(column - columns.start)));
                    if *level {
                        let largest =
                            values?.into_iter().max_by_key(|value| value.unsigned_abs())?;
                        kept.for_each(|column| grid.set((line, column), largest));
                    } else if let Some(values) = values.filter(|values| is_permutation(values)) {
                        let mut gone = values[range.clone()].to_vec();
                        gone.sort_unstable();
                        let rank =
                            |value| value - gone.partition_point(|&gone| gone < value) as i64;
                        kept.for_each(|column| {
                            grid.set((line, column), rank(values[column - columns.start]))
                        });
                    }
                    grid.lines[line].drain(columns.start + range.start..columns.start + range.end);
                }
            }
            Edit::Letters { words, counters, .. } => {
                grid.lower(counters, range.len())?;
                words.iter().for_each(|&place| {
                    grid.set(place, without_letters(before.word(place), &range))
                });
            }
            Edit::Edges { lines, vertices, counter, merge } => {
                let chosen = lines.start + range.start..lines.start + range.end;
                let removed = remove_edges(&mut grid, lines, chosen, *vertices, *merge)?;
                grid.lower(counter.as_slice(), removed)?;
            }
            Edit::Numbers { groups, change } => {
                let distinct: BTreeSet<i64> =
                    groups.iter().filter_map(|group| before.number(group[0])).collect();
                let distinct = Vec::from_iter(distinct);
                for &place in groups[range].iter().flatten() {
                    let value = before.number(place)?;
                    let changed = match *change {
                        Change::To(small) => small,
                        Change::Rank => distinct.partition_point(|&other| other <= value) as i64,
                        Change::DivideBy(divisor) => value / divisor + (value % divisor).signum(),
                        // A large number would take for ever, and look no simpler.
                        Change::Decrement => {
                            value - if value.unsigned_abs() <= 30 { value.signum() } else { 0 }
                        }
                    };
                    grid.set(place, changed);
                }
            }
        }
        Some(grid)
    }
}

fn without_letters(word: &str, range: &Range<usize>) -> String {
    word.chars()
        .enumerate()
        .filter(|(index, _)| !range.contains(index))
        .map(|(_, letter)| letter)
        .collect()
}

fn is_permutation(values: &[i64]) -> bool {
    let distinct: BTreeSet<i64> = values.iter().copied().collect();
    let spans = |first: i64| distinct.iter().copied().eq(first..first + values.len() as i64);
    values.len() > 2 && (spans(0) || spans(1))
}

/// The vertex that `vertex` has ended up merged into. The way there is halved for the next time.
fn root(merged_into: &mut BTreeMap<usize, usize>, mut vertex: usize) -> usize {
    while let Some(&parent) = merged_into.get(&vertex) {
        let grandparent = merged_into.get(&parent).copied().unwrap_or(parent);
        merged_into.insert(vertex, grandparent);
        vertex = grandparent;
    }
    vertex
}

/// Returns how many edges went, counting those that a merge made into loops or repeats.
fn remove_edges(
    grid: &mut Grid,
    edges: &Range<usize>,
    chosen: Range<usize>,
    vertices: Place,
    merge: bool,
) -> Option<usize> {
    let ends = |grid: &Grid, line: usize| Some([grid.count((line, 0))?, grid.count((line, 1))?]);
    let all: Vec<[usize; 2]> = edges.clone().map(|line| ends(grid, line)).collect::<Option<_>>()?;
    let (count, first) = (grid.count(vertices)?, usize::from(!all.as_flattened().contains(&0)));

    let mut merged_into = BTreeMap::new();
    for line in chosen.clone().filter(|_| merge) {
        let [a, b] = all[line - edges.start].map(|end| root(&mut merged_into, end));
        merged_into.extend((a != b).then_some((a.max(b), a.min(b))));
    }
    let mut seen = BTreeSet::new();
    let mut kept = BTreeMap::new();
    for (line, &[a, b]) in edges.clone().zip(&all).filter(|(line, _)| !chosen.contains(line)) {
        let [from, to] = [a, b].map(|end| root(&mut merged_into, end));
        let is_new = seen.insert((from.min(to), from.max(to)));
        if !merge || (is_new && (from != to || a == b)) {
            kept.insert(line, [from, to]);
        }
    }

    // The first and the last vertex are often the start and the goal.
    let ends_of_range =
        [first, (count + first).checked_sub(1)?].map(|vertex| root(&mut merged_into, vertex));
    let remaining: BTreeSet<usize> =
        kept.values().flatten().copied().chain(ends_of_range).collect();
    let remaining = Vec::from_iter(remaining);
    let renamed = |vertex: usize| {
        first + remaining.partition_point(|&other| other < vertex).min(remaining.len() - 1)
    };
    for (line, words) in grid.lines.iter_mut().enumerate().skip(vertices.0 + 1) {
        if words.len() == count && count > 3 && !edges.contains(&line) {
            *words = remaining
                .iter()
                .filter_map(|vertex| words.get(vertex.checked_sub(first)?).cloned())
                .collect();
        }
    }
    for (&line, ends) in &kept {
        (0..2).for_each(|column| grid.set((line, column), renamed(ends[column])));
    }
    // Pairs after the edges are taken for queries about vertices.
    for line in edges.end..grid.lines.len() {
        if let Some(pair) = ends(grid, line).filter(|_| grid.lines[line].len() == 2) {
            (0..2).for_each(|column| {
                grid.set((line, column), renamed(root(&mut merged_into, pair[column])))
            });
        }
    }
    grid.set(vertices, remaining.len());
    let mut line = 0..;
    grid.lines.retain(|_| {
        line.next().is_some_and(|line| !edges.contains(&line) || kept.contains_key(&line))
    });
    Some(edges.len() - kept.len())
}
