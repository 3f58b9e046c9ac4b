//! CSV: the standings or, with no contestants, a row for each run.

use std::io::{self, Write};

use super::table::Cell;
use super::{phrases, standings};
use crate::results::{Report, Run};

/// By this Excel knows that the file is UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";
const MONTHS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";

pub fn is_our_file(start: &str) -> bool {
    ["contestant,rank,", "problem,solution,verdict,score"]
        .iter()
        .any(|heading| start.starts_with(heading))
}

fn rows_of_runs(runs: &[Run]) -> Vec<Vec<Cell>> {
    let row = |run: &Run| {
        let words = [&run.problem, &phrases::program(run), &phrases::verdict(run, run.verdict())];
        words
            .map(|text| Cell::words(text))
            .into_iter()
            .chain([run.score.map_or_else(Cell::nothing, |score| Cell::figure(score.0))])
            .collect()
    };
    let heading = ["problem", "solution", "verdict", "score"].map(Cell::words).to_vec();
    [heading].into_iter().chain(runs.iter().map(row)).collect()
}

/// A spreadsheet takes `=1+1` for a formula, `007` for 7 and `May 5` for a date, even in quotes. An
/// apostrophe keeps each a text, also after a semicolon, which in much of Europe ends a field.
fn field(cell: &Cell) -> String {
    if cell.is_figure {
        return if cell.text == Cell::nothing().text { String::new() } else { cell.text.clone() };
    }
    let keep_as_text = |part: &str| {
        let lower = part.to_lowercase();
        let is_date = MONTHS.split(' ').any(|month| lower.starts_with(month))
            && lower.contains(|digit: char| digit.is_ascii_digit());
        let is_safe = part.starts_with(char::is_alphabetic)
            && !is_date
            && lower != "true"
            && lower != "false";
        format!("{}{part}", if is_safe { "" } else { "'" })
    };
    cell.text.split_inclusive(';').map(keep_as_text).collect()
}

pub fn write(report: &Report, to: &mut dyn Write) -> io::Result<()> {
    let rows =
        standings::table(report).map_or_else(|| rows_of_runs(&report.runs), |table| table.rows);
    to.write_all(BYTE_ORDER_MARK.as_bytes())?;
    let mut file = csv::Writer::from_writer(to);
    rows.iter().try_for_each(|row| file.write_record(row.iter().map(field)))?;
    file.flush()
}
