//! Guesses a description from a problem's inputs.

mod constraints;
mod lines;
mod naming;
mod search;

use super::Description;

/// Of the inputs that are searched, and of those that the results are tried on. The first input is
/// used whatever its size.
const SEARCHED: usize = 16 << 10;
const TRIED: usize = 1 << 20;
const MOST_SEARCHED: usize = 12;

/// The description accepts the first so many of `inputs`, which is also returned. So the smallest
/// should come first.
pub fn guess(inputs: &[&[u8]]) -> Option<(Description, usize)> {
    let first = |most: usize| {
        let totals = inputs.iter().scan(0, |total, input| {
            *total += input.len();
            Some(*total)
        });
        &inputs[..totals.take_while(|&total| total <= most).count().max(1).min(inputs.len())]
    };
    let (tried, searched) = (first(TRIED), first(SEARCHED));
    // The very smallest inputs are often special cases.
    let mut searched = Vec::from_iter(
        searched.iter().copied().step_by(searched.len().div_ceil(MOST_SEARCHED).max(1)),
    );
    for _ in 0..4 {
        let layouts = search::layouts(&searched);
        let parsed = layouts
            .iter()
            .filter_map(|layout| Description::parse(&naming::written(layout), "").ok());
        let (mut misfits, mut fitting) = (Vec::new(), None);
        for layout in parsed {
            match tried.iter().find(|input| layout.objection_to(input).is_some()) {
                Some(misfit) => misfits.push(*misfit),
                None => fitting = Some(layout),
            }
            // What the best one failed on may show a better one than the next.
            if fitting.is_some() || misfits.first().is_some_and(|misfit| !searched.contains(misfit))
            {
                break;
            }
        }
        match fitting {
            Some(layout) => return Some((constraints::guess(layout, tried), tried.len())),
            None => searched.push(misfits.into_iter().find(|misfit| !searched.contains(misfit))?),
        }
    }
    None
}
