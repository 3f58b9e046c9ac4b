//! The ways to make an input smaller, guessed from its shape. The validator has the last word.
//!
//! A *counter* is a number that equals how many there are of something after it. An edit that
//! deletes some of those lowers it to match.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::table::{Place, Table};

const MOST_COUNTERS: usize = 12;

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

    pub fn apply(&self, before: &Table, range: Range<usize>) -> Option<Table> {
        let mut table = before.clone();
        match self {
            Edit::Lines { lines, stride, counters, square } => {
                table.lower(counters, range.len())?;
                for words in table.lines[lines.clone()].iter_mut().filter(|_| *square) {
                    match &mut words[..] {
                        [letters] => *letters = without_letters(letters, &range),
                        _ => drop(words.drain(range.clone())),
                    }
                }
                table
                    .lines
                    .drain(lines.start + range.start * stride..lines.start + range.end * stride);
            }
            Edit::Words { lines, columns, counters, level } => {
                table.lower(counters, range.len())?;
                for &line in lines {
                    let values: Option<Vec<i64>> =
                        columns.clone().map(|column| before.number((line, column))).collect();
                    let kept =
                        columns.clone().filter(|column| !range.contains(&(column - columns.start)));
                    if *level {
                        let largest =
                            values?.into_iter().max_by_key(|value| value.unsigned_abs())?;
                        kept.for_each(|column| table.set((line, column), largest));
                    } else if let Some(values) = values.filter(|values| is_permutation(values)) {
                        let rank = |value: i64| {
                            value
                                - values[range.clone()].iter().filter(|&&gone| gone < value).count()
                                    as i64
                        };
                        kept.for_each(|column| {
                            table.set((line, column), rank(values[column - columns.start]))
                        });
                    }
                    table.lines[line].drain(columns.start + range.start..columns.start + range.end);
                }
            }
            Edit::Letters { words, counters, .. } => {
                table.lower(counters, range.len())?;
                words.iter().for_each(|&place| {
                    table.set(place, without_letters(before.word(place), &range))
                });
            }
            Edit::Edges { lines, vertices, counter, merge } => {
                let chosen = lines.start + range.start..lines.start + range.end;
                let removed = remove_edges(&mut table, lines, chosen, *vertices, *merge)?;
                table.lower(counter.as_slice(), removed)?;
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
                    table.set(place, changed);
                }
            }
        }
        Some(table)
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

/// Returns how many edges went, counting those that a merge made into loops or repeats.
fn remove_edges(
    table: &mut Table,
    edges: &Range<usize>,
    chosen: Range<usize>,
    vertices: Place,
    merge: bool,
) -> Option<usize> {
    let ends =
        |table: &Table, line: usize| Some([table.count((line, 0))?, table.count((line, 1))?]);
    let all: Vec<[usize; 2]> =
        edges.clone().map(|line| ends(table, line)).collect::<Option<_>>()?;
    let (count, first) = (table.count(vertices)?, usize::from(!all.as_flattened().contains(&0)));

    // Each merged vertex points at a smaller one.
    let mut merged_into = BTreeMap::new();
    let root = |merged_into: &BTreeMap<usize, usize>, vertex| {
        std::iter::successors(Some(vertex), |vertex| merged_into.get(vertex).copied())
            .last()
            .unwrap_or(vertex)
    };
    for line in chosen.clone().filter(|_| merge) {
        let [a, b] = all[line - edges.start].map(|end| root(&merged_into, end));
        merged_into.extend((a != b).then_some((a.max(b), a.min(b))));
    }
    let mut seen = BTreeSet::new();
    let mut kept = BTreeMap::new();
    for (line, &[a, b]) in edges.clone().zip(&all).filter(|(line, _)| !chosen.contains(line)) {
        let [from, to] = [a, b].map(|end| root(&merged_into, end));
        let is_new = seen.insert((from.min(to), from.max(to)));
        if !merge || (is_new && (from != to || a == b)) {
            kept.insert(line, [from, to]);
        }
    }

    // The first and the last vertex are often the start and the goal.
    let ends_of_range =
        [first, (count + first).checked_sub(1)?].map(|vertex| root(&merged_into, vertex));
    let remaining: BTreeSet<usize> =
        kept.values().flatten().copied().chain(ends_of_range).collect();
    let remaining = Vec::from_iter(remaining);
    let renamed = |vertex: usize| {
        first + remaining.partition_point(|&other| other < vertex).min(remaining.len() - 1)
    };
    for (line, words) in table.lines.iter_mut().enumerate().skip(vertices.0 + 1) {
        if words.len() == count && count > 3 && !edges.contains(&line) {
            *words = remaining
                .iter()
                .filter_map(|vertex| words.get(vertex.checked_sub(first)?).cloned())
                .collect();
        }
    }
    for (&line, ends) in &kept {
        (0..2).for_each(|column| table.set((line, column), renamed(ends[column])));
    }
    // Pairs after the edges are taken for queries about vertices.
    for line in edges.end..table.lines.len() {
        if let Some(pair) = ends(table, line).filter(|_| table.lines[line].len() == 2) {
            (0..2).for_each(|column| {
                table.set((line, column), renamed(root(&merged_into, pair[column])))
            });
        }
    }
    table.set(vertices, remaining.len());
    let mut line = 0..;
    table.lines.retain(|_| {
        line.next().is_some_and(|line| !edges.contains(&line) || kept.contains_key(&line))
    });
    Some(edges.len() - kept.len())
}

/// The numbers that may be counters, with their values: those on short lines that stand apart.
fn counters(table: &Table) -> Vec<(Place, usize)> {
    let width = |line: usize| table.lines.get(line).map(Vec::len);
    let is_heading = |line: usize| {
        width(line) <= Some(4)
            && (line < 2 || width(line) != width(line - 1) || width(line) != width(line + 1))
    };
    let places = table.places().filter(|&(line, _)| is_heading(line));
    places
        .filter_map(|place| Some((place, table.count(place).filter(|&count| count > 0)?)))
        .take(MOST_COUNTERS)
        .collect()
}

/// Each counter before `line` that equals `count` by itself, then all together, or else none.
fn mends(counters: &[(Place, usize)], line: usize, count: usize) -> Vec<Vec<Place>> {
    let matching = |wanted: usize| {
        counters.iter().filter(move |(place, value)| place.0 < line && *value == wanted)
    };
    let mut found: Vec<Place> = matching(count).map(|(place, _)| *place).collect();
    if found.is_empty() {
        found.extend(matching(count + 1).map(|(place, _)| *place));
    }
    let mut mends: Vec<Vec<Place>> = found.iter().rev().take(3).map(|&place| vec![place]).collect();
    mends.extend((found.len() != 1).then_some(found));
    mends
}

pub fn deletions(table: &Table) -> Vec<Edit> {
    let counters = counters(table);
    let mut edits = line_deletions(table, &counters);
    let total = table.lines.len();

    let mut by_width: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    (0..total).for_each(|line| by_width.entry(table.lines[line].len()).or_default().push(line));
    let mut level_edits = Vec::new();
    for (&width, lines) in by_width.range(2..) {
        let alone = lines.iter().take(MOST_COUNTERS).map(|&line| vec![line]);
        let after_first: Vec<usize> = lines.iter().copied().filter(|&line| line > 0).collect();
        for lines in [after_first].into_iter().filter(|lines| lines.len() > 1).chain(alone) {
            let leads = lines.iter().all(|&line| table.count((line, 0)) == Some(width - 1));
            let own = leads.then(|| (1..width, lines.iter().map(|&line| (line, 0)).collect()));
            let earlier =
                mends(&counters, lines[0], width).into_iter().map(|counters| (0..width, counters));
            // A short line that nothing counts is a record, such as an edge.
            for (columns, counters) in own
                .into_iter()
                .chain(earlier)
                .filter(|(_, counters)| !counters.is_empty() || width > 4 || total == 1)
            {
                let edit = |level| Edit::Words {
                    lines: lines.clone(),
                    columns: columns.clone(),
                    counters: counters.clone(),
                    level,
                };
                edits.push(edit(false));
                level_edits.extend((width <= 16).then(|| edit(true)));
            }
        }
    }

    let mut by_length: BTreeMap<usize, Vec<Place>> = BTreeMap::new();
    for place in table.places() {
        let length = table.word(place).chars().count();
        let is_counted = || {
            table.lines[place.0].len() == 1
                && counters.iter().any(|&(at, value)| at.0 < place.0 && value == length)
        };
        if length > 1 && (table.number(place).is_none() || is_counted()) {
            by_length.entry(length).or_default().push(place);
        }
    }
    for (&length, words) in by_length.iter().rev() {
        let alone = words.iter().take(MOST_COUNTERS).map(|&word| vec![word]);
        for words in [words.clone()].into_iter().filter(|words| words.len() > 1).chain(alone) {
            let mends = mends(&counters, words[0].0, length).into_iter();
            edits.extend(mends.map(|counters| Edit::Letters {
                words: words.clone(),
                length,
                counters,
            }));
        }
    }
    edits.append(&mut level_edits);
    edits
}

fn line_deletions(table: &Table, counters: &[(Place, usize)]) -> Vec<Edit> {
    let total = table.lines.len();
    let width = |line: usize| table.lines.get(line).map(Vec::len);
    let mut edits = Vec::new();
    for &(counter, count) in counters {
        let (next, counters) = (counter.0 + 1, vec![counter]);
        let stride = (total - next) / count;
        if (2..=8).contains(&stride) && (total - next).is_multiple_of(count) {
            edits.push(Edit::Lines {
                lines: next..total,
                stride,
                counters: counters.clone(),
                square: false,
            });
        }
        let starts =
            (next..total).filter(|&line| line == next || width(line) != width(line - 1)).take(3);
        let starts: BTreeSet<usize> =
            starts.chain(total.checked_sub(count).filter(|&start| start > next)).collect();
        // A tree has one edge fewer than its counter says.
        for (start, length) in
            starts.into_iter().flat_map(|start| [(start, count), (start, count - 1)])
        {
            let lines = start..start.saturating_add(length);
            let is_whole = |end| {
                end == total || width(end) != width(end - 1) || (start == next && length == count)
            };
            if lines.is_empty() || lines.end > total || !is_whole(lines.end) {
                continue;
            }
            let largest_end = lines.clone().try_fold(0, |largest, line| {
                Some(table.count((line, 0))?.max(table.count((line, 1))?).max(largest))
            });
            let vertices = (counter.0, 0);
            let is_tree = length < count;
            let is_graph = width(start) <= Some(4) && (is_tree || counter != vertices);
            if is_graph && largest_end.is_some_and(|largest| Some(largest) <= table.count(vertices))
            {
                let counter = (counter != vertices).then_some(counter);
                edits.extend([false, true].map(|merge| Edit::Edges {
                    lines: lines.clone(),
                    vertices,
                    counter,
                    merge,
                }));
            }
            let is_row = |words: &Vec<String>| {
                words.len() == length || (words.len() == 1 && words[0].chars().count() == length)
            };
            let is_square = length > 1 && table.lines[lines.clone()].iter().all(is_row);
            for square in [true, false].into_iter().filter(|&square| is_square || !square) {
                edits.push(Edit::Lines {
                    lines: lines.clone(),
                    stride: 1,
                    counters: counters.clone(),
                    square,
                });
            }
        }
    }
    if edits.is_empty() || total <= 16 {
        edits.push(Edit::Lines { lines: 0..total, stride: 1, counters: Vec::new(), square: false });
    }
    edits
}

pub fn simplifications(table: &Table) -> Vec<Edit> {
    let numbers: Vec<(Place, i64)> =
        table.places().filter_map(|place| Some((place, table.number(place)?))).collect();
    let mut by_value: BTreeMap<i64, Vec<Place>> = BTreeMap::new();
    // The first line is left out, since its counters only happen to equal other numbers.
    for &(place, value) in numbers.iter().filter(|(place, _)| place.0 > 0 || table.lines.len() == 1)
    {
        by_value.entry(value).or_default().push(place);
    }
    let groupings = [
        by_value.into_values().collect(),
        numbers.iter().map(|&(place, _)| vec![place]).collect::<Vec<_>>(),
    ];
    let changes = [
        Change::To(1),
        Change::Rank,
        Change::To(0),
        Change::DivideBy(1000),
        Change::DivideBy(10),
        Change::DivideBy(2),
        Change::Decrement,
    ];
    changes
        .iter()
        .flat_map(|&change| {
            groupings.iter().map(move |groups| Edit::Numbers { groups: groups.clone(), change })
        })
        .collect()
}
