//! Lays out the evidence of a failure as labelled blocks of safe text, for any format to draw.

use similar::{ChangeTag, InlineChange, TextDiff};

use crate::compare::Diff;
use crate::process::Speaker;
use crate::results::Evidence;
use crate::text;

pub struct Block {
    pub label: &'static str,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DiffSide {
    Neither,
    Expected,
    Actual,
}

pub struct Row {
    pub side: DiffSide,
    /// A line number and a sign, or who is speaking.
    pub margin: String,
    /// Each with whether it is the part that differs.
    pub pieces: Vec<(bool, String)>,
}

impl Row {
    fn plain(margin: &str, line: &str) -> Row {
        let pieces = vec![(false, text::printable_lines(line))];
        Row { side: DiffSide::Neither, margin: margin.into(), pieces }
    }

    pub fn to_text(&self) -> String {
        self.pieces.iter().fold(self.margin.clone(), |line, (_, piece)| line + piece)
    }
}

pub fn blocks(evidence: &Evidence) -> Vec<Block> {
    let lines = |text: &Option<String>| {
        let text = text.as_deref().map(|text| if text.is_empty() { "(empty)" } else { text });
        text.into_iter()
            .flat_map(|text| text.split_terminator('\n'))
            .map(|line| Row::plain("", line))
            .collect()
    };
    let dialogue = evidence.dialogue.iter().map(|turn| match turn.speaker {
        Speaker::Solution => Row::plain("solution   > ", &turn.text),
        Speaker::Interactor => Row::plain("interactor < ", &turn.text),
    });
    let all = [
        ("input", lines(&evidence.input)),
        ("diff (- expected, + output)", evidence.diff.iter().flat_map(diff_rows).collect()),
        ("answer", lines(&evidence.answer)),
        ("output", lines(&evidence.output)),
        ("end of the dialogue", dialogue.collect()),
        ("stderr", lines(&evidence.stderr)),
    ];
    all.into_iter()
        .map(|(label, rows)| Block { label, rows })
        .filter(|block| !block.rows.is_empty())
        .collect()
}

fn diff_rows(Diff { expected, actual }: &Diff) -> Vec<Row> {
    // Not `TextDiff::from_lines`, to which a stray CR is the end of a line.
    let [old, new] = [expected, actual]
        .map(|window| window.text.split_inclusive('\n').take(20).collect::<Vec<_>>());
    // Diffed apart, so that a wrong line is never paired with a later one that happens to equal it.
    let same_end =
        old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (old.split_at(old.len() - same_end), new.split_at(new.len() - same_end));
    let diffs = [TextDiff::from_slices(old.0, new.0), TextDiff::from_slices(old.1, new.1)];

    let width = expected.line.max(actual.line).saturating_add(4).to_string().len();
    let (mut in_expected, mut in_actual) = (expected.line, actual.line);
    let rows = diffs.iter().flat_map(TextDiff::iter_all_inline_changes).map(|change| {
        let (side, sign, number) = match change.tag() {
            ChangeTag::Equal => (DiffSide::Neither, ' ', in_actual),
            ChangeTag::Delete => (DiffSide::Expected, '-', in_expected),
            ChangeTag::Insert => (DiffSide::Actual, '+', in_actual),
        };
        in_expected = in_expected.saturating_add(usize::from(side != DiffSide::Actual));
        in_actual = in_actual.saturating_add(usize::from(side != DiffSide::Expected));
        Row { side, margin: format!("{number:>width$} {sign} "), pieces: pieces(&change) }
    });
    rows.collect()
}

fn pieces(change: &InlineChange<str>) -> Vec<(bool, String)> {
    let differs = change.tag() != ChangeTag::Equal;
    let wholly = differs && change.iter_strings_lossy().all(|(marked, _)| !marked);
    let pieces = change.iter_strings_lossy().map(|(marked, piece)| {
        let shown = text::printable(piece.trim_end_matches('\n'));
        let hides_spaces = marked || (wholly && (shown.trim() != shown || shown.contains("  ")));
        (marked, if hides_spaces { shown.replace(' ', "·") } else { shown })
    });
    let unfinished =
        (differs && change.missing_newline()).then(|| (false, " (no newline at the end)".into()));
    pieces.chain(unfinished).collect()
}
