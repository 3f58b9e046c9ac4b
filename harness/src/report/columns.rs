//! Draws a table for a terminal, and has the styles of all that is shown there.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::table::{Cell, Table};
use crate::verdict::Verdict;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// The columns that do not fit go below, with the first again.
const WIDEST: usize = 110;
const GAP: &str = "  ";

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn padded(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(text.width()))
}

pub fn colour_of(verdict: Verdict, is_amiss: bool) -> Style {
    match verdict {
        Verdict::Fail => AnsiColor::Magenta.on_default(),
        Verdict::Skipped => DIM,
        Verdict::Unchecked => YELLOW,
        Verdict::Partial if is_amiss => YELLOW,
        _ if is_amiss => RED,
        _ => GREEN,
    }
}

pub fn lines(Table { caption, rows }: &Table) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].text.width()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows[0].len()).map(width));
    let (mut bands, mut used) = (vec![vec![0]], widths[0]);
    for (column, width) in widths.iter().enumerate().skip(1).filter(|(_, width)| **width > 0) {
        used += GAP.len() + width;
        match bands.last_mut() {
            Some(band) if used <= WIDEST || band.len() == 1 => band.push(column),
            _ => {
                bands.push(vec![0, column]);
                used = widths[0] + GAP.len() + width;
            }
        }
    }
    let mut lines = vec![paint(DIM, format_args!("{GAP}{caption}"))];
    for (number, row, band) in bands
        .iter()
        .flat_map(|band| rows.iter().enumerate().map(move |(number, row)| (number, row, band)))
    {
        lines.extend((number == 0 && lines.len() > 1).then(String::new));
        let draw = |&column: &usize| {
            let Cell { text, verdict, .. } = &row[column];
            let colour = verdict.map(|verdict| colour_of(verdict, verdict.is_failure()));
            let style = if number == 0 { DIM } else { colour.unwrap_or_default() };
            let (text, room) = (paint(style, text), " ".repeat(widths[column] - text.width()));
            let is_figure = rows.get(1).is_some_and(|first| first[column].is_figure);
            if is_figure { format!("{GAP}{room}{text}") } else { format!("{GAP}{text}{room}") }
        };
        lines.push(band.iter().map(draw).collect::<String>().trim_end().into());
    }
    lines
}
