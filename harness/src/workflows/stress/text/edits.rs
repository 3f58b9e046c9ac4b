//! The ways to make an input smaller.
//!
//! A *counter* is a number that equals how many there are of something after it. An edit that
//! deletes some of those lowers it to match.

use std::collections::BTreeSet;
use std::ops::Range;

use super::grid::{Grid, Place};

/// A row of like things, any range of which can be deleted or made simpler.
pub enum Edit {
    /// Records of `stride` lines each.
    Lines { lines: Range<usize>, stride: usize, counters: Vec<Place> },
    /// The same columns of each line. With `level`, the rest become the largest that was there,
    /// which lets a sum stay too large on fewer terms.
    Words { lines: Vec<usize>, columns: Range<usize>, counters: Vec<Place>, level: bool },
    /// The same letters of each word.
    Letters { words: Vec<Place>, length: usize, counters: Vec<Place> },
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
            Edit::Numbers { groups, .. } => groups.len(),
        }
    }

    pub fn apply(&self, before: &Grid, range: Range<usize>) -> Option<Grid> {
        let mut grid = before.clone();
        match self {
            Edit::Lines { lines, stride, counters } => {
                grid.lower(counters, range.len())?;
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
