//! judge.toml: finding it, reading it, and turning its entries into checked [`Problem`]s.

mod diagnostic;
pub mod edit;
mod group;
mod language;
mod problem;
mod recipe;
mod schema;
#[cfg(test)]
mod tests;
mod values;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

pub use self::diagnostic::Diagnostic;
pub use self::group::Group;
pub use self::language::{Language, Languages, Retry};
pub use self::problem::{Duty, Judging, JuryProgram, Problem, check_name};
pub use self::recipe::{Batch, Described, Recipe, Wanted};
pub use self::schema::{GroupTable, Order, ProblemTable, ProgramTable, Protocol};
pub use self::values::{FileName, Paths, Written};
use crate::description::{Description, Place};
use crate::system::HOST;
use crate::words;
use crate::{files, text};

pub const FILE_NAME: &str = "judge.toml";

/// What the command line says of a problem. Its paths start at the current folder.
#[derive(Clone, Default)]
pub struct Overrides {
    pub cases: Option<PathBuf>,
    pub keys: ProblemTable,
}

#[derive(Clone, Default)]
pub struct Config {
    /// The folder of judge.toml as seen from the current one: empty, or some `..`.
    root: PathBuf,
    text: String,
    file: schema::File,
}

impl Config {
    /// Reads the nearest judge.toml at or above the current folder.
    fn find() -> Result<Option<Config>> {
        let mut root = PathBuf::new();
        for _ in std::env::current_dir()?.ancestors() {
            let path = root.join(FILE_NAME);
            if path.exists() {
                return Config::parse(root, text::read(&path)?).map(Some);
            }
            root.push("..");
        }
        Ok(None)
    }

    /// With no judge.toml, one that has only the defaults.
    pub fn find_or_default() -> Result<Config> {
        Ok(Config::find()?.unwrap_or_default())
    }

    pub fn require() -> Result<Config> {
        let Some(config) = Config::find()? else {
            bail!(
                "there is no {FILE_NAME} in this folder or above it: start one with `harness init`, \
                 or judge without one by `harness FILE` or `harness FILE --cases DIR`"
            );
        };
        Ok(config)
    }

    pub fn parse(root: PathBuf, text: String) -> Result<Config> {
        let mut config = Config { root, text, file: schema::File::default() };
        config.file = toml::from_str(&config.text).map_err(|error| config.syntax_error(&error))?;
        let mut folders = HashMap::new();
        for name in config.problem_names() {
            let mistake = |reason| config.mistake(&["problems", name], reason);
            check_name(name).map_err(mistake)?;
            if let Some(other) = folders.insert(name.to_lowercase(), name)
                && HOST.ignores_case
            {
                bail!(mistake(format!(
                    "{other} and {name} would have one folder here: rename one"
                )));
            }
        }
        Ok(config)
    }

    /// A copy that has these `[programs]` too.
    pub fn with_programs(&self, programs: impl Iterator<Item = (PathBuf, ProgramTable)>) -> Config {
        let mut config = self.clone();
        config.file.programs.extend(programs);
        config
    }

    /// A copy for a program that must need none of the user's libraries.
    pub fn without_libraries(&self) -> Config {
        let mut config = self.clone();
        config.file.languages.values_mut().for_each(|language| language.libraries.clear());
        config
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self) -> PathBuf {
        self.root.join(FILE_NAME)
    }

    pub fn cases_root(&self) -> PathBuf {
        self.root.join("cases")
    }

    /// The language for new solutions, if one is set.
    pub fn default_language(&self) -> Option<&str> {
        self.file.defaults.language.as_deref()
    }

    pub fn languages(&self) -> Result<Languages> {
        let mut languages = Languages::built_in();
        languages.prefer(self.default_language().unwrap_or_default());
        for (name, changes) in &self.file.languages {
            let locate = |written: &PathBuf| {
                let path = match written.strip_prefix("~").ok().zip(std::env::home_dir()) {
                    Some((rest, home)) => home.join(rest),
                    None => written.clone(),
                };
                anyhow::Ok(dunce::canonicalize(
                    self.existing(&["languages", name, "libraries"], &path)?,
                )?)
            };
            let libraries = changes.libraries.iter().map(locate).collect::<Result<_>>()?;
            let changed = languages.change(name, Language { libraries, ..changes.clone() });
            changed.map_err(|reason| self.mistake(&["languages", name], reason))?;
        }
        languages.root = files::real_path(&self.root.join("."));
        for (path, table) in &self.file.programs {
            let place = ["programs", &path.to_string_lossy()];
            if let Some(name) =
                table.language.as_ref().filter(|name| languages.named(name).is_none())
            {
                bail!(self.mistake(&place, format!("unknown language {name:?}")));
            }
            if table.flags.as_ref().is_some_and(|flags| words::split(flags).is_none()) {
                bail!(self.mistake(&place, "its flags have an unclosed quote".into()));
            }
            languages
                .programs
                .insert(dunce::canonicalize(self.existing(&place[..1], path)?)?, table.clone());
        }
        Ok(languages)
    }

    /// In the order of the file.
    pub fn problem_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.file.problems.keys().map(String::as_str)
    }

    pub fn tables(&self) -> impl DoubleEndedIterator<Item = (&str, &ProblemTable)> {
        self.file.problems.iter().map(|(name, table)| (name.as_str(), table))
    }

    pub fn has_problem(&self, name: &str) -> bool {
        self.file.problems.contains_key(name)
    }

    /// The name of the first problem whose table passes `test`.
    pub fn find_problem(&self, test: impl Fn(&ProblemTable) -> bool) -> Option<&str> {
        self.tables().find(|(_, table)| test(table)).map(|(name, _)| name)
    }

    pub fn problem(&self, name: &str, overrides: &Overrides) -> Result<Problem> {
        let Some(mut table) = self.file.problems.get(name).cloned() else {
            let known: Vec<&str> = self.problem_names().collect();
            let cure = match text::nearest(name, &known) {
                Some(near) => format!("did you mean {near}?"),
                None if known.is_empty() => "start one with `harness new NAME`".into(),
                None => format!("it has {}", text::shortened(&known.join(", "), 200)),
            };
            bail!("unknown problem {name:?}: it is not in {}; {cure}", self.path().display());
        };
        table.change_paths(|path| self.existing(&["problems", name], &path).map(Some))?;
        Ok(Problem { is_listed: true, ..self.decide(name, table, overrides)? })
    }

    /// A problem that has only the defaults and what the command line says.
    pub fn unlisted_problem(&self, name: &str, overrides: &Overrides) -> Result<Problem> {
        self.decide(name, ProblemTable::default(), overrides)
    }

    /// Like [`Config::problem`], for when its programs are not to be run and so need not exist.
    pub fn unchecked_problem(&self, name: &str) -> Result<Problem> {
        let mut table = self.file.problems.get(name).cloned().unwrap_or_default();
        table.change_paths(|path| anyhow::Ok(Some(self.resolve(&path))))?;
        self.decide(name, table, &Overrides::default())
    }

    /// A problem with this table, whether or not judge.toml has it.
    pub fn decide(
        &self,
        name: &str,
        mut table: ProblemTable,
        overrides: &Overrides,
    ) -> Result<Problem> {
        let Overrides { cases, keys } = overrides.clone();
        if keys.compare.is_some() {
            table
                .groups
                .iter_mut()
                .flat_map(|groups| groups.values_mut())
                .for_each(|group| group.compare = None);
        }
        // These are two ways to check an output, so choosing one gives up the other.
        if keys.compare.is_some() && table.interactor.is_none() {
            (table.checker, table.checker_args, table.objective, table.passes) = Default::default();
        } else if keys.checker.is_some() {
            table.compare = None;
        }
        let has_own_cases = cases.is_none();
        let cases = cases.unwrap_or_else(|| self.cases_root().join(name));
        let is_described = table.input.is_some() || table.constraints.is_some();
        let description = is_described.then(|| self.description(name, &table, None)).transpose()?;
        let (groups, batches, root) =
            (self.groups(name, &table)?, self.batches(name, &table)?, self.root.clone());
        let build_settings =
            if batches.is_empty() { Default::default() } else { self.build_settings() };
        let problem = Problem::new(name, cases, keys.over(table), &self.file.defaults);
        let problem = problem
            .map(|problem| Problem {
                root,
                has_own_cases,
                description,
                groups,
                batches,
                build_settings,
                ..problem
            })
            .or_else(|reason| {
                let ProblemTable {
                    objective,
                    checker,
                    interactor,
                    protocol,
                    input_file,
                    output_file,
                    ..
                } = &overrides.keys;
                let is_overridden = objective.is_some()
                    || checker.is_some()
                    || interactor.is_some()
                    || protocol.is_some()
                    || input_file.is_some()
                    || output_file.is_some();
                let is_own_fault = !is_overridden && self.has_problem(name);
                if is_own_fault {
                    bail!(self.mistake(&["problems", name], reason))
                } else {
                    bail!(reason)
                }
            })?;
        // `--compare` may have taken away the checker that gives them.
        if overrides.keys.compare.is_none() {
            self.check_scores(&problem)?;
        }
        Ok(problem)
    }

    /// With the constraints of a group too, if its name and those are given.
    fn description(
        &self,
        problem: &str,
        table: &ProblemTable,
        group: Option<(&str, &str)>,
    ) -> Result<Arc<Description>> {
        let keys = [
            &["problems", problem][..],
            &group.map_or(vec![], |(name, _)| vec!["groups", name]),
            &["constraints"],
        ]
        .concat();
        let Some(input) = &table.input else {
            bail!(self.mistake(&keys, "these need an `input` that names the values".into()))
        };
        let shared = table.constraints.as_deref().unwrap_or_default();
        let lines = shared.lines().chain(group.map(|(_, own)| own)).collect::<Vec<_>>();
        let constraints = if group.is_some() { &lines.join("\n") } else { shared };
        let parsed =
            Description::parse(input, constraints).map_err(|mistake| match mistake.place {
                Place::Constraints(line) if group.is_some() => self.mistake_in_line(
                    &keys,
                    line.saturating_sub(lines.len() - 1),
                    mistake.message,
                ),
                _ => self.place(problem, &mistake),
            });
        Ok(Arc::new(parsed?))
    }

    /// A path in judge.toml, as seen from the current folder. It may have been written on Windows.
    fn resolve(&self, written: &Path) -> PathBuf {
        let path = self.root.join(written);
        if path.exists() {
            path
        } else {
            self.root.join(written.to_string_lossy().replace('\\', "/"))
        }
    }

    /// Like [`Config::resolve`], for a path in the table at `place` that must lead to something.
    fn existing(&self, place: &[&str], written: &Path) -> Result<PathBuf> {
        let path = self.resolve(written);
        if path.exists() {
            return Ok(path);
        }
        let siblings = files::folder_of(&path).read_dir().into_iter().flatten().flatten();
        let names = siblings.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let near = text::nearest(&path.file_name().unwrap_or_default().to_string_lossy(), names);
        let help = near.map_or(format!("paths start at the folder of {FILE_NAME}"), |near| {
            format!("did you mean {:?}?", written.with_file_name(near))
        });
        let written = written.to_string_lossy();
        let help = if written.contains(char::is_control) {
            diagnostic::BACKSLASH_HELP.into()
        } else if written.split(' ').next().is_some_and(|tool| which::which(tool).is_ok()) {
            "name the source itself, with no interpreter: the harness builds and runs it".into()
        } else {
            help
        };
        let kind = if place.ends_with(&["libraries"]) { "folder" } else { "file" };
        let place = [place, &[&written]].concat();
        let mistake = self.mistake(&place, format!("there is no {kind} {written}"));
        bail!(mistake.with_help(help).with_missing_file(path))
    }
}
