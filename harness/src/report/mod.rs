//! Renders results. A reporter reads events or a finished [`Report`], and nothing else.

mod evidence;
mod html;
mod junit;
mod phrases;
mod plot;
mod progress;
mod terminal;

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use self::progress::Progress;
pub use self::terminal::Terminal;
use crate::exec::FileIdentity;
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
    /// Fails now, rather than after a long run, if one cannot be written or is among `inputs`.
    pub fn checked<'a>(
        wanted: Vec<(Format, PathBuf)>,
        inputs: impl Iterator<Item = &'a Path>,
    ) -> Result<Exports> {
        let mut places = HashSet::new();
        for (_, path) in &wanted {
            let name = path.display();
            ensure!(
                places.insert(files::real_path(path)),
                "two reports would go to {name}: give each its own file"
            );
            ensure!(!path.is_dir(), "cannot write {name}: it is a folder, so name a file in it");
            if !is_stdout(path) && !files::is_stream(path) {
                files::draft_for(path)?;
            }
        }
        let replaced: Vec<_> =
            wanted.iter().filter_map(|(_, path)| FileIdentity::of(path)).collect();
        for input in inputs.take_while(|_| !replaced.is_empty()) {
            let is_spared = FileIdentity::of(input).is_none_or(|input| !replaced.contains(&input));
            ensure!(
                is_spared,
                "{} is being read, so no report can go there: name another file",
                input.display()
            );
        }
        Ok(Exports(wanted))
    }

    pub fn take_stdout(&self) -> bool {
        self.0.iter().any(|(_, path)| is_stdout(path))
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
    path == "-" || path == "/dev/stdout"
}
