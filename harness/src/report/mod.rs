//! Renders results. A reporter reads events or a finished [`Report`], and nothing else.

mod columns;
mod diff;
mod evidence;
mod exports;
pub mod extremes;
mod html;
mod junit;
mod matrix;
mod phrases;
mod plot;
mod progress;
mod rivals;
mod spreadsheet;
mod standings;
mod table;
mod terminal;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use anyhow::Result;

pub use self::exports::Exports;
pub use self::progress::Progress;
pub use self::terminal::Terminal;
use crate::results::Report;

#[derive(Clone, Copy)]
pub enum Format {
    Json,
    Junit,
    Html,
    Csv,
}

impl Format {
    fn write(self, report: &Report, to: &mut dyn Write) -> Result<()> {
        match self {
            Format::Json => {
                serde_json::to_writer_pretty(&mut *to, report).map_err(io::Error::from)?
            }
            Format::Csv => return Ok(spreadsheet::write(report, to)?),
            Format::Junit => junit::write(report, to)?,
            Format::Html => to.write_all(html::page(report).into_string().as_bytes())?,
        }
        Ok(writeln!(to).and_then(|()| to.flush())?)
    }
}
