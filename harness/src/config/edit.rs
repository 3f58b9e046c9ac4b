//! Adds problems to judge.toml. The text that is already there stays as it is.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::schema::File;
use super::{Config, ProblemTable, ProgramTable};
use crate::description::Description;
use crate::{files, system, text, words};

/// A problem to add. Its paths start at the folder of judge.toml.
#[derive(Default)]
pub struct Addition {
    pub name: String,
    pub table: ProblemTable,
    pub programs: IndexMap<PathBuf, ProgramTable>,
    /// What the user should know about it, kept as comments.
    pub notes: Vec<String>,
}

impl Addition {
    pub fn to_toml(&self) -> Result<String> {
        let portable = |path: &Path| PathBuf::from(words::portable(path));
        let mut table = self.table.clone();
        table.change_paths(|path| anyhow::Ok(Some(portable(&path))))?;
        let problems = [(self.name.clone(), table)].into();
        let programs = self.programs.iter().map(|(path, table)| (portable(path), table.clone()));
        let tables =
            toml::to_string(&File { problems, programs: programs.collect(), ..File::default() })?;
        let (heading, keys) = tables.split_once('\n').unwrap_or_default();
        let notes = self.notes.iter().map(|note| format!("# {}\n", text::printable(note)));
        Ok(format!("{heading}\n{}{keys}", notes.collect::<String>()))
    }
}

/// judge.toml, held so that no other harness changes it meanwhile.
pub struct Editor {
    pub config: Config,
    has_crlf: bool,
    _lock: system::files::Lock,
}

impl Editor {
    pub fn open(root: &Path) -> Result<Editor> {
        let path = root.join(super::FILE_NAME);
        files::check_writable(&path)?;
        // The folder, because the file is replaced.
        let lock = system::files::lock_for(files::folder_of(&path))?;
        lock.lock()?;
        let config = Config::parse(root.into(), text::read(&path)?)?;
        Ok(Editor { config, has_crlf: fs_err::read(path)?.contains(&b'\r'), _lock: lock })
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
    pub fn text_with(&self, problem: &Addition) -> Result<String> {
        self.check_unused(&problem.name)?;
        let text = format!("{}\n{}", self.config.text, problem.to_toml()?);
        // One problem that cannot be read would stop every command.
        let checked = Config::parse(self.config.root.clone(), text)
            .and_then(|config| config.unchecked_problem(&problem.name).map(|_| config.text));
        checked.with_context(|| format!("cannot add {} to {}", problem.name, super::FILE_NAME))
    }

    /// The text of judge.toml with a problem's description below its heading.
    pub fn text_describing(
        &self,
        name: &str,
        description: &Description,
        note: &str,
    ) -> Result<String> {
        let (old, path) = (&self.config.text, self.config.path());
        let heading = self.config.span_of(&["problems", name]).end;
        let (before, after) =
            old.split_at(old[heading..].find('\n').map_or(old.len(), |end| heading + end + 1));
        let text = format!("{before}# {note}\n{description}{after}");
        let config = Config::parse(self.config.root.clone(), text).ok();
        let has_it = |config: &Config| {
            config.tables().any(|(other, table)| other == name && table.input.is_some())
        };
        let fault = || {
            format!(
                "{name} has no heading of its own in {}: put these keys in by hand",
                path.display()
            )
        };
        Ok(config.filter(has_it).with_context(fault)?.text)
    }

    pub fn save(self, text: &str) -> Result<()> {
        let text = text.replace('\n', if self.has_crlf { "\r\n" } else { "\n" });
        files::replace(&self.config.path(), |file| Ok(file.write_all(text.as_bytes())?))
    }
}
