//! Lays out the evidence of a failure as labelled blocks of safe text, for any format to draw.

use similar::{ChangeTag, TextDiff};

use crate::compare::Diff;
use crate::exec::Speaker;
use crate::results::Evidence;
use crate::text;

pub struct Block {
    pub label: &'static str,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Neither,
    Expected,
    Actual,
}

pub struct Row {
    pub side: Side,
    /// A line number and a sign, or who is speaking.
    pub margin: String,
    /// Each with whether it is the part that differs.
    pub pieces: Vec<(bool, String)>,
}

impl Row {
    fn plain(margin: &str, line: &str) -> Row {
        let pieces = vec![(false, text::printable_lines(line))];
        Row { side: Side::Neither, margin: margin.into(), pieces }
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
        ("end of stderr", lines(&evidence.stderr)),
    ];
    all.into_iter()
        .map(|(label, rows)| Block { label, rows })
        .filter(|block| !block.rows.is_empty())
        .collect()
}

fn diff_rows(Diff { expected, actual }: &Diff) -> Vec<Row> {
    // Not `from_lines`, to which a stray CR is the end of a line.
    let [old, new] = [expected, actual]
        .map(|window| window.text.split_inclusive('\n').take(20).collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&old, &new);
    let width = expected.line.max(actual.line).saturating_add(4).to_string().len();
    let rows = diff.iter_all_inline_changes().map(|change| {
        let (side, sign, window, index) = match change.tag() {
            ChangeTag::Equal => (Side::Neither, ' ', actual, change.new_index()),
            ChangeTag::Delete => (Side::Expected, '-', expected, change.old_index()),
            ChangeTag::Insert => (Side::Actual, '+', actual, change.new_index()),
        };
        let nothing_marked =
            side != Side::Neither && change.iter_strings_lossy().all(|(marked, _)| !marked);
        let pieces = change.iter_strings_lossy().map(|(marked, piece)| {
            let shown = text::printable(piece.trim_end_matches('\n'));
            let hides_spaces =
                marked || (nothing_marked && (shown.trim() != shown || shown.contains("  ")));
            (marked, if hides_spaces { shown.replace(' ', "·") } else { shown })
        });
        let mut pieces: Vec<_> = pieces.collect();
        if side != Side::Neither && change.missing_newline() {
            pieces.push((false, " (no newline at the end)".into()));
        }
        let number = window.line.saturating_add(index.unwrap_or(0));
        Row { side, margin: format!("{number:>width$} {sign} "), pieces }
    });
    rows.collect()
}
