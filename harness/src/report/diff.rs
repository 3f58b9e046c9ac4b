//! Draws the lines around a mismatch, and marks the words that differ.

use similar::algorithms::{Capture, Replace, myers};
use similar::{DiffOp, DiffTag};

use super::evidence::{DiffSide, Row};
use crate::compare::Diff;
use crate::text;

/// Between lines that are less alike than this, no word is marked.
const ALIKE: f32 = 0.5;

/// A line in pieces, each with whether it is marked.
type Line<'a> = Vec<(bool, &'a str)>;

pub fn diff_rows(Diff { expected, actual }: &Diff) -> Vec<Row> {
    let [old, new] = [expected, actual]
        .map(|window| window.text.split_inclusive('\n').take(20).collect::<Vec<_>>());
    // Kept apart, so that a wrong line is never paired with a later one that happens to equal it.
    let same_end =
        old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old_index, new_index) = (old.len() - same_end, new.len() - same_end);
    let mut all = changes(&old[..old_index], &new[..new_index]);
    all.push(DiffOp::Equal { old_index, new_index, len: same_end });

    let width = expected.line.max(actual.line).saturating_add(4).to_string().len();
    let mut rows = Vec::new();
    let mut add = |side, sign, first: usize, start: usize, lines: Vec<Line>| {
        for (place, line) in (start..).zip(lines) {
            let margin = format!("{:>width$} {sign} ", first.saturating_add(place));
            rows.push(Row { side, margin, pieces: pieces(&line, side != DiffSide::Neither) });
        }
    };
    for (tag, of_old, of_new) in all.iter().map(DiffOp::as_tag_tuple) {
        let [removed, added] = marked(&old[of_old.clone()], &new[of_new.clone()]);
        if tag == DiffTag::Equal {
            add(DiffSide::Neither, ' ', actual.line, of_new.start, added);
        } else {
            add(DiffSide::Expected, '-', expected.line, of_old.start, removed);
            add(DiffSide::Actual, '+', actual.line, of_new.start, added);
        }
    }
    rows
}

/// Not `TextDiff`, which has every algorithm compiled many times over: a fifth of all our code.
fn changes(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut found = Replace::new(Capture::new());
    let Ok(()) = myers::diff_deadline_raw(&mut found, old, 0..old.len(), new, 0..new.len(), None);
    found.into_inner().into_ops()
}

/// Runs of spaces and runs of anything else, with the line's end by itself.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    let kind = |letter: char| (letter.is_whitespace(), letter == '\n');
    std::iter::from_fn(move || {
        let first = kind(rest.chars().next()?);
        let word;
        (word, rest) = rest.split_at(rest.find(|next| kind(next) != first).unwrap_or(rest.len()));
        Some(word)
    })
}

fn marked<'a>(old: &[&'a str], new: &[&'a str]) -> [Vec<Line<'a>>; 2] {
    let [old, new] =
        [old, new].map(|lines| Vec::from_iter(lines.iter().flat_map(|line| words(line))));
    let all = changes(&old, &new);
    let is_alike = similar::diff_ratio(&all, old.len(), new.len()) >= ALIKE;
    let mut sides = [Line::new(), Line::new()];
    for (tag, of_old, of_new) in all.iter().map(DiffOp::as_tag_tuple) {
        let differs = is_alike && tag != DiffTag::Equal;
        for (side, words) in sides.iter_mut().zip([&old[of_old], &new[of_new]]) {
            side.extend(words.iter().map(|&word| (differs && word != "\n", word)));
        }
    }
    sides.map(|side| side.split_inclusive(|piece| piece.1 == "\n").map(Line::from).collect())
}

fn pieces(line: &Line, differs: bool) -> Vec<(bool, String)> {
    let wholly = differs && line.iter().all(|(marked, _)| !marked);
    let pieces = line.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let (marked, piece) = (run[0].0, String::from_iter(run.iter().map(|piece| piece.1)));
        let shown = text::printable(piece.trim_end_matches('\n'));
        let hides_spaces = marked || (wholly && (shown.trim() != shown || shown.contains("  ")));
        (marked, if hides_spaces { shown.replace(' ', "·") } else { shown })
    });
    let is_unfinished = differs && line.last().is_some_and(|piece| piece.1 != "\n");
    pieces.chain(is_unfinished.then(|| (false, " (no newline at the end)".into()))).collect()
}
