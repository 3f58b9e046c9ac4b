//! Adds problems to judge.toml. The text that is already there stays as it is.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{Config, Order, Protocol};
use crate::units::ByteSize;
use crate::verdict::Expectation;
use crate::{files, text};

/// A `[problems.NAME]` table to write. Paths start at the folder of judge.toml.
#[derive(Default)]
pub struct NewProblem {
    pub name: String,
    pub title: Option<String>,
    pub url: Option<String>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<ByteSize>,
    pub output_limit: Option<ByteSize>,
    pub compare: Option<String>,
    pub order: Option<Order>,
    pub protocol: Option<Protocol>,
    pub solution: Option<PathBuf>,
    pub references: Vec<PathBuf>,
    pub validators: Vec<PathBuf>,
    pub validator_arguments: Vec<String>,
    pub checker: Option<PathBuf>,
    pub checker_arguments: Vec<String>,
    pub interactor: Option<PathBuf>,
    pub expect: Vec<(PathBuf, Expectation)>,
    /// What the user should know about it, kept as comments.
    pub notes: Vec<String>,
}

fn value(value: impl Serialize) -> Option<String> {
    let value = toml::Value::try_from(value).ok()?;
    value.as_array().is_none_or(|list| !list.is_empty()).then(|| value.to_string())
}

fn key(name: &str) -> String {
    let entry = toml::Table::from_iter([(name.into(), 0.into())]).to_string();
    entry.trim_end_matches(" = 0\n").into()
}

impl NewProblem {
    pub fn programs_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let singles =
            [&mut self.solution, &mut self.checker, &mut self.interactor].into_iter().flatten();
        let expected = self.expect.iter_mut().map(|(path, _)| path);
        singles.chain(&mut self.references).chain(&mut self.validators).chain(expected)
    }

    pub fn to_toml(&self) -> String {
        let time = self.time_limit.map(|limit| format!("{}s", limit.as_secs_f64()));
        let size =
            |limit: Option<ByteSize>| value(limit.map(|limit| format!("{}MiB", limit.as_mib())));
        let validator = match &self.validators[..] {
            [only] => value(only),
            several => value(several),
        };
        let settings = [
            ("title", value(&self.title)),
            ("url", value(&self.url)),
            ("time-limit", value(time)),
            ("memory-limit", size(self.memory_limit)),
            ("output-limit", size(self.output_limit)),
            ("compare", value(&self.compare)),
            ("order", value(self.order)),
            ("protocol", value(self.protocol)),
            ("solution", value(&self.solution)),
            ("references", value(&self.references)),
            ("validator", validator),
            ("validator-args", value(&self.validator_arguments)),
            ("checker", value(&self.checker)),
            ("interactor", value(&self.interactor)),
            ("checker-args", value(&self.checker_arguments)),
        ];

        let mut lines = vec![format!("[problems.{}]", key(&self.name))];
        lines.extend(self.notes.iter().map(|note| format!("# {}", text::printable(note))));
        lines.extend(
            settings.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}", value?))),
        );
        if !self.expect.is_empty() {
            lines.push(format!("\n[problems.{}.expect]", key(&self.name)));
            let entry = |(path, verdict): &(PathBuf, _)| {
                format!("{} = \"{verdict}\"", key(&path.to_string_lossy()))
            };
            lines.extend(self.expect.iter().map(entry));
        }
        lines.join("\n") + "\n"
    }
}

/// judge.toml, held so that no other harness changes it meanwhile.
pub struct Editor {
    pub config: Config,
    _lock: fs_err::File,
}

impl Editor {
    pub fn open(root: &Path) -> Result<Editor> {
        let path = root.join(super::FILE_NAME);
        // The folder, because the file is replaced.
        let lock = fs_err::File::open(files::folder_of(&path))?;
        lock.file().lock()?;
        Ok(Editor { config: Config::parse(root.into(), text::read(&path)?)?, _lock: lock })
    }

    pub fn check_unused(&self, name: &str) -> Result<()> {
        super::check_name(name).map_err(anyhow::Error::msg)?;
        let path = self.config.path();
        ensure!(
            !self.config.has_problem(name),
            "{} already has {name}: choose another name",
            path.display()
        );
        Ok(())
    }

    /// The text of judge.toml with `problem` at its end, checked to be valid.
    pub fn with(&self, problem: &NewProblem) -> Result<String> {
        self.check_unused(&problem.name)?;
        let old = &self.config.text;
        let gap = if old.is_empty() || old.ends_with('\n') { "\n" } else { "\n\n" };
        let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let text = old.clone() + &format!("{gap}{}", problem.to_toml()).replace('\n', line_end);
        let config = Config::parse(self.config.root.clone(), text);
        Ok(config
            .with_context(|| format!("cannot add {} to {}", problem.name, super::FILE_NAME))?
            .text)
    }

    pub fn save(self, text: &str) -> Result<()> {
        files::replace(&self.config.path(), |file| Ok(file.write_all(text.as_bytes())?))
    }
}
