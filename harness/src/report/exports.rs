//! Saving reports, and never in place of a file that is not one.

use std::collections::HashSet;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Format, html, spreadsheet};
use crate::results::{self, Report};
use crate::system::FileIdentity;
use crate::system::files::{is_standard_output, is_stream};
use crate::{files, text};

impl Format {
    /// Fails unless `path` is free, empty, or holds an earlier report in this format.
    fn check_replaceable(self, path: &Path) -> Result<()> {
        if is_stdout(path) || is_stream(path) || !path.exists() {
            return Ok(());
        }
        let mut start = Vec::new();
        text::decoded(fs_err::File::open(path)?).take(1024).read_to_end(&mut start)?;
        let start = String::from_utf8_lossy(&start);
        let (name, is_earlier_report) = match self {
            Format::Json => ("JSON", results::load(path).is_ok()),
            Format::Junit => (
                "JUnit",
                start.starts_with("<?xml") && start.contains("<testsuites name=\"harness\""),
            ),
            Format::Csv => ("CSV", spreadsheet::is_our_file(&start)),
            Format::Html => ("HTML", html::is_our_page(&start)),
        };
        ensure!(
            is_earlier_report || path.metadata()?.len() == 0,
            "{} is not an earlier {name} report, so it is kept: name another file, or remove it",
            path.display()
        );
        files::check_writable(path)
    }
}

/// The files that a report is to be saved in. `-` stands for standard output.
pub struct Exports(Vec<(Format, PathBuf)>);

impl Exports {
    /// Fails now, rather than after a long run, if one cannot be written or would lose a file.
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
            if !is_stdout(path) && !is_stream(path) {
                files::draft_for(path)?;
            }
        }
        let exports = Exports(wanted);
        exports.refuse_to_replace(inputs)?;
        exports.0.iter().try_for_each(|(format, path)| format.check_replaceable(path))?;
        Ok(exports)
    }

    /// Fails if one of them is among `inputs`, which are looked at only if it could be.
    pub fn refuse_to_replace(&self, inputs: impl Iterator<Item = impl AsRef<Path>>) -> Result<()> {
        let replaced: Vec<_> =
            self.0.iter().filter_map(|(_, path)| FileIdentity::of(path)).collect();
        for input in inputs.take_while(|_| !replaced.is_empty()) {
            ensure!(
                FileIdentity::of(input.as_ref()).is_none_or(|input| !replaced.contains(&input)),
                "{} is being read, so no report can go there: name another file",
                input.as_ref().display()
            );
        }
        Ok(())
    }

    pub fn uses_stdout(&self) -> bool {
        self.0.iter().any(|(_, path)| is_stdout(path))
    }

    pub fn save(&self, report: &Report) -> Result<()> {
        self.save_by(|format, file| format.write(report, file))
    }

    /// Tries every one, even if an earlier one fails.
    pub fn save_by(&self, write: impl Fn(Format, &mut dyn Write) -> Result<()>) -> Result<()> {
        let save = |(format, path): &(Format, PathBuf)| {
            if is_stdout(path) {
                let written = write(*format, &mut BufWriter::new(io::stdout().lock()));
                return written.context("cannot write the report");
            }
            // It may have been made during the run.
            format.check_replaceable(path)?;
            files::replace(path, |file| write(*format, file))
        };
        self.0.iter().map(save).fold(Ok(()), Result::and)
    }
}

fn is_stdout(path: &Path) -> bool {
    path == "-" || is_standard_output(path)
}
