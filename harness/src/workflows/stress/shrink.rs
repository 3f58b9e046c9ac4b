//! Edits a failing input down, keeping only what is valid and still fails in the same way.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Instant;

use super::edits::Edit;
use super::grid::Grid;
use super::guesses;
use super::{Failure, Stress};
use crate::exec::Blob;
use crate::schedule;
use crate::units::ByteSize;

/// Each candidate is a copy, so a larger input would spend the whole budget on a few of them.
const LARGEST: ByteSize = ByteSize::mib(4);

impl Stress<'_> {
    pub(super) fn edit_down(&self, mut best: Failure, deadline: Instant) -> Failure {
        let text = Some(&best.input)
            .filter(|input| input.size() <= LARGEST)
            .and_then(|input| input.contents().ok());
        let Some(grid) = text.and_then(|text| Some(Grid::parse(str::from_utf8(&text).ok()?)))
        else {
            return best;
        };
        let is_over = || Instant::now() >= deadline || self.engine.pool().cancel().is_set();
        shrink(grid, is_over, |candidates| {
            (self.status)(&format!("shrinking, now at {}", best.input.size()));
            let (grid, smaller) = schedule::first_found(self.engine, candidates, |grid: Grid| {
                let smaller = self.still_fails(&grid, &best)?;
                Some((grid, smaller))
            })?;
            best = smaller;
            Some(grid)
        });
        best
    }

    fn still_fails(&self, grid: &Grid, known: &Failure) -> Option<Failure> {
        let input = Blob::from_bytes(grid.to_string().as_bytes()).ok()?;
        if !matches!(self.judge.objection_to(&input), Ok(None)) {
            return None;
        }
        let found = self.try_input(&input, false).ok()?.into_failure(known.recipe, input)?;
        found.trial.fails_like(&known.trial).then_some(found)
    }
}

type Candidates<'a> = &'a mut (dyn Iterator<Item = Grid> + Send);

/// Takes the largest steps first: every edit on halves, then every edit on quarters, and so on.
/// `first_failing` picks from the candidates that it is offered, each of which is offered once.
fn shrink(
    mut grid: Grid,
    is_over: impl Fn() -> bool + Sync,
    mut first_failing: impl FnMut(Candidates) -> Option<Grid>,
) -> Grid {
    let mut tried = HashSet::new();
    // Returns whether the input became smaller.
    let mut exhaust = |guess: fn(&Grid) -> Vec<Edit>| {
        let (mut parts, mut progressed) = (1, false);
        while !is_over() {
            let (edits, weight) = (guess(&grid), grid.weight());
            let mut candidates = steps(&edits, parts)
                .into_iter()
                .take_while(|_| !is_over())
                .filter_map(|(edit, range)| edit.apply(&grid, range))
                .filter(|candidate| {
                    candidate.weight() < weight && tried.insert(candidate.digest())
                });
            match first_failing(&mut candidates) {
                Some(smaller) => (grid, progressed, parts) = (smaller, true, parts.div_ceil(2)),
                None if edits.iter().any(|edit| edit.len() > parts) => parts *= 2,
                None => break,
            }
        }
        progressed
    };
    // Making numbers smaller is slow work, so it waits until nothing can be deleted.
    while exhaust(guesses::deletions) | exhaust(guesses::simplifications) {}
    grid
}

/// Each edit on each of `parts` equal ranges, the last first: what comes late matters least.
fn steps(edits: &[Edit], parts: usize) -> Vec<(&Edit, Range<usize>)> {
    let ranges = |edit| {
        let length = Edit::len(edit);
        let parts = parts.min(length);
        (0..parts).rev().map(move |part| (edit, part * length / parts..(part + 1) * length / parts))
    };
    edits.iter().flat_map(ranges).collect()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// Shrinks `text` while `fails` holds for its lines of numbers.
    fn shrunk(text: &str, fails: impl Fn(&[Vec<i64>]) -> bool) -> String {
        let numbers =
            |line: &str| line.split_whitespace().map(|word| word.parse().unwrap()).collect();
        let fails = |grid: &Grid| fails(&grid.to_string().lines().map(numbers).collect::<Vec<_>>());
        shrink(Grid::parse(text), || false, |mut candidates| Iterator::find(&mut candidates, fails))
            .to_string()
    }

    fn line(numbers: &[i64]) -> String {
        numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(" ")
    }

    fn has_duplicates(lines: &[Vec<i64>]) -> bool {
        let [count, values] = lines else { return false };
        let valid = *count == [values.len() as i64] && values.iter().all(|&value| value >= 1);
        valid && values.iter().collect::<HashSet<_>>().len() < values.len()
    }

    fn is_a_tree_with_a_fork(lines: &[Vec<i64>]) -> bool {
        let [head, edges @ ..] = lines else { return false };
        let [count] = head[..] else { return false };
        let mut parts: Vec<i64> = (0..=count).collect();
        let mut joins = |edge: &Vec<i64>| {
            let part = |end: usize| parts.get(*edge.get(end).filter(|&&id| id > 0)? as usize);
            let (Some(&a), Some(&b)) = (part(0), part(1)) else { return false };
            parts.iter_mut().filter(|part| **part == a).for_each(|part| *part = b);
            a != b && edge.len() == 2
        };
        let is_tree = edges.len() as i64 == count - 1 && edges.iter().all(&mut joins);
        let degree = |vertex| edges.iter().filter(|edge| edge.contains(&vertex)).count();
        is_tree && (1..=count).map(degree).any(|degree| degree >= 3)
    }

    const ODD_TEXT: &str =
        "((-?[0-9]|[0-9]{19}|[aé#]{1,3}) ?){0,4}(\n((-?[0-4]|[aé#]{3}) ){0,4}){0,6}";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, ..crate::seeded() })]

        #[test]
        fn an_array_comes_down_to_the_pair_that_matters(mut values in vec(1..1000i64, 50..200)) {
            values.push(values[0]);
            let array = format!("{}\n{}\n", values.len(), line(&values));
            prop_assert_eq!(shrunk(&array, has_duplicates), "2\n1 1\n");
        }

        #[test]
        fn a_tree_stays_a_tree(picks in vec(0..1000i64, 30..60)) {
            let edge = |(child, pick): (i64, &i64)| {
                format!("{} {child}\n", if child <= 4 { 1 } else { 1 + pick % (child - 1) })
            };
            let edges: String = (2..).zip(&picks).map(edge).collect();
            let small = shrunk(&format!("{}\n{edges}", picks.len() + 1), is_a_tree_with_a_fork);
            prop_assert_eq!(small.lines().count(), 4, "{}", small);
        }

        #[test]
        fn no_text_breaks_the_edits(text in ODD_TEXT) {
            let grid = Grid::parse(&text);
            let any_third = |mut candidates: Candidates| {
                Iterator::find(&mut candidates, |grid| grid.digest() % 3 == 0)
            };
            prop_assert!(shrink(grid.clone(), || false, any_third).weight() <= grid.weight());
        }
    }
}
