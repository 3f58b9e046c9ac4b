//! Rows of safe text, for any format to draw.

use crate::verdict::Verdict;

pub struct Table {
    pub caption: String,
    /// The first is the heading. They are all as long.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    /// What gives it its colour.
    pub verdict: Option<Verdict>,
    pub is_figure: bool,
}

impl Cell {
    /// What stands where there is no result.
    pub fn nothing() -> Cell {
        Cell::figure("-")
    }

    pub fn words(text: &str) -> Cell {
        Cell { text: crate::text::printable(text), ..Cell::default() }
    }

    pub fn figure(figure: impl ToString) -> Cell {
        Cell { is_figure: true, ..Cell::words(&figure.to_string()) }
    }

    pub fn coloured(self, verdict: Verdict) -> Cell {
        Cell { verdict: Some(verdict), ..self }
    }
}
