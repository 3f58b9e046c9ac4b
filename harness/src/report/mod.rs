//! Renders results. A reporter reads events or a finished [`Report`], and nothing else.

mod evidence;
mod html;
mod junit;
mod phrases;
mod plot;
mod progress;
mod terminal;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use self::progress::Progress;
pub use self::terminal::Terminal;
use crate::files;
use crate::results::Report;

#[derive(Clone, Copy)]
pub enum Format {
    Json,
    Junit,
    Html,
}

impl Format {
    fn write(self, report: &Report, to: &mut dyn Write) -> Result<()> {
        match self {
            Format::Json => {
                serde_json::to_writer_pretty(&mut *to, report).map_err(io::Error::from)?
            }
            Format::Junit => junit::write(report, to)?,
            Format::Html => to.write_all(html::page(report).into_string().as_bytes())?,
        }
        Ok(writeln!(to).and_then(|()| to.flush())?)
    }
}

/// The files that a report is to be saved in. `-` stands for standard output.
pub struct Exports(Vec<(Format, PathBuf)>);

impl Exports {
    /// Fails now, rather than after a long run, if one of them cannot be written.
    pub fn checked(wanted: Vec<(Format, PathBuf)>) -> Result<Exports> {
        for (place, (_, path)) in wanted.iter().enumerate() {
            let (name, twice) =
                (path.display(), wanted[..place].iter().any(|(_, other)| other == path));
            ensure!(!twice, "two reports would go to {name}: give each its own file");
            ensure!(!path.is_dir(), "cannot write {name}: it is a folder, so name a file in it");
            if !is_stdout(path) && !files::is_stream(path) {
                files::draft_for(path)?;
            }
        }
        Ok(Exports(wanted))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(_, path)| path.as_path())
    }

    pub fn take_stdout(&self) -> bool {
        self.paths().any(is_stdout)
    }

    /// Tries every one, even if an earlier one fails.
    pub fn save(&self, report: &Report) -> Result<()> {
        let save = |(format, path): &(Format, PathBuf)| {
            if is_stdout(path) {
                let written = format.write(report, &mut BufWriter::new(io::stdout().lock()));
                return written.context("cannot write the report");
            }
            files::replace(path, |file| format.write(report, file))
        };
        self.0.iter().map(save).fold(Ok(()), Result::and)
    }
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}
