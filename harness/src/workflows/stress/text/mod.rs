//! Edits down an input that no description fits, as lines of words. Most edits make it invalid, so
//! this is only for where a validator can tell.

mod edits;
mod grid;
mod guesses;

use std::collections::HashSet;
use std::ops::Range;

use self::edits::Edit;
pub use self::grid::Grid;

type Candidates<'a> = &'a mut (dyn Iterator<Item = Grid> + Send);

/// Takes the largest steps first: every edit on halves, then every edit on quarters, and so on.
/// `first_failing` picks from the candidates that it is offered, each of which is offered once.
pub fn shrink(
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
        fn no_text_breaks_the_edits(text in ODD_TEXT) {
            let grid = Grid::parse(&text);
            let any_third = |mut candidates: Candidates| {
                Iterator::find(&mut candidates, |grid| grid.digest() % 3 == 0)
            };
            prop_assert!(shrink(grid.clone(), || false, any_third).weight() <= grid.weight());
        }
    }
}
