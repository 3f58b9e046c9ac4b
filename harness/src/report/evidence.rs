//! Lays out the evidence of a failure as labelled blocks of safe text, for any format to draw.

use super::diff::diff_rows;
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
