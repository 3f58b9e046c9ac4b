//! Guesses from an input's shape which edits may suit it. The validator has the last word.

use std::collections::{BTreeMap, BTreeSet};

use super::edits::{Change, Edit};
use super::grid::{Grid, Place};

const MOST_COUNTERS: usize = 12;

/// The numbers that may be counters, with their values: those on short lines that stand apart.
fn counters(grid: &Grid) -> Vec<(Place, usize)> {
    let width = |line: usize| grid.lines.get(line).map(Vec::len);
    let is_heading = |line: usize| {
        width(line) <= Some(4)
            && (line < 2 || width(line) != width(line - 1) || width(line) != width(line + 1))
    };
    let places = grid.places().filter(|&(line, _)| is_heading(line));
    places
        .filter_map(|place| Some((place, grid.count(place).filter(|&count| count > 0)?)))
        .take(MOST_COUNTERS)
        .collect()
}

/// Each counter before `line` that equals `count` by itself, then all together, or else none.
fn counter_choices(counters: &[(Place, usize)], line: usize, count: usize) -> Vec<Vec<Place>> {
    let matching = |wanted: usize| {
        counters.iter().filter(move |(place, value)| place.0 < line && *value == wanted)
    };
    let mut found: Vec<Place> = matching(count).map(|(place, _)| *place).collect();
    if found.is_empty() {
        found.extend(matching(count + 1).map(|(place, _)| *place));
    }
    let mut choices: Vec<Vec<Place>> =
        found.iter().rev().take(3).map(|&place| vec![place]).collect();
    choices.extend((found.len() != 1).then_some(found));
    choices
}

pub fn deletions(grid: &Grid) -> Vec<Edit> {
    let counters = counters(grid);
    let mut edits = line_deletions(grid, &counters);
    let total = grid.lines.len();

    let mut by_width: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    (0..total).for_each(|line| by_width.entry(grid.lines[line].len()).or_default().push(line));
    let mut level_edits = Vec::new();
    for (&width, lines) in by_width.range(2..) {
        let alone = lines.iter().take(MOST_COUNTERS).map(|&line| vec![line]);
        let after_first: Vec<usize> = lines.iter().copied().filter(|&line| line > 0).collect();
        for lines in [after_first].into_iter().filter(|lines| lines.len() > 1).chain(alone) {
            let leads = lines.iter().all(|&line| grid.count((line, 0)) == Some(width - 1));
            let own = leads.then(|| (1..width, lines.iter().map(|&line| (line, 0)).collect()));
            let earlier = counter_choices(&counters, lines[0], width)
                .into_iter()
                .map(|counters| (0..width, counters));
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
    for place in grid.places() {
        let length = grid.word(place).chars().count();
        let is_counted = || {
            grid.lines[place.0].len() == 1
                && counters.iter().any(|&(at, value)| at.0 < place.0 && value == length)
        };
        if length > 1 && (grid.number(place).is_none() || is_counted()) {
            by_length.entry(length).or_default().push(place);
        }
    }
    for (&length, words) in by_length.iter().rev() {
        let alone = words.iter().take(MOST_COUNTERS).map(|&word| vec![word]);
        for words in [words.clone()].into_iter().filter(|words| words.len() > 1).chain(alone) {
            let choices = counter_choices(&counters, words[0].0, length).into_iter();
            edits.extend(choices.map(|counters| Edit::Letters {
                words: words.clone(),
                length,
                counters,
            }));
        }
    }
    edits.append(&mut level_edits);
    edits
}

fn line_deletions(grid: &Grid, counters: &[(Place, usize)]) -> Vec<Edit> {
    let total = grid.lines.len();
    let width = |line: usize| grid.lines.get(line).map(Vec::len);
    let mut edits = Vec::new();
    for &(counter, count) in counters {
        let (next, counters) = (counter.0 + 1, vec![counter]);
        let stride = (total - next) / count;
        if (2..=8).contains(&stride) && (total - next).is_multiple_of(count) {
            edits.push(Edit::Lines { lines: next..total, stride, counters: counters.clone() });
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
            edits.push(Edit::Lines { lines, stride: 1, counters: counters.clone() });
        }
    }
    if edits.is_empty() || total <= 16 {
        edits.push(Edit::Lines { lines: 0..total, stride: 1, counters: Vec::new() });
    }
    edits
}

pub fn simplifications(grid: &Grid) -> Vec<Edit> {
    let numbers: Vec<(Place, i64)> =
        grid.places().filter_map(|place| Some((place, grid.number(place)?))).collect();
    let mut by_value: BTreeMap<i64, Vec<Place>> = BTreeMap::new();
    // The first line is left out, since its counters only happen to equal other numbers.
    for &(place, value) in numbers.iter().filter(|(place, _)| place.0 > 0 || grid.lines.len() == 1)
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
