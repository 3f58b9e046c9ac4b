//! judge.toml: finding it, reading it, and turning its entries into checked [`Problem`]s.

mod diagnostic;
pub mod edit;
mod language;
mod problem;
mod schema;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use toml::Spanned;

pub use self::diagnostic::Diagnostic;
pub use self::language::{Language, Languages, Retry};
pub use self::problem::{Order, Problem, Protocol, check_name};
use self::schema::{Parsed, ProblemEntry};
use crate::{files, text};

pub const FILE_NAME: &str = "judge.toml";

#[derive(Default)]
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
                 or judge without one by `harness run --cases DIR --solution FILE`"
            );
        };
        Ok(config)
    }

    pub fn parse(root: PathBuf, text: String) -> Result<Config> {
        let mut config = Config { root, text, file: schema::File::default() };
        config.file = toml::from_str(&config.text).map_err(|error| config.syntax_error(&error))?;
        for name in config.file.problems.0.iter().map(|(name, _)| name) {
            check_name(name.get_ref()).map_err(|reason| config.error_at(name.span(), reason))?;
        }
        Ok(config)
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
        for (name, changes) in &self.file.languages.0 {
            let changed = languages.change(name.get_ref(), changes.clone());
            changed.map_err(|reason| self.error_at(name.span(), reason))?;
        }
        Ok(languages)
    }

    /// In the order of the file.
    pub fn problem_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.file.problems.0.iter().map(|(name, _)| name.get_ref().as_str())
    }

    pub fn has_problem(&self, name: &str) -> bool {
        self.problem_names().any(|known| known == name)
    }

    fn find_entry(
        &self,
        test: impl Fn(&str, &ProblemEntry) -> bool,
    ) -> Option<(&str, &ProblemEntry)> {
        let mut entries =
            self.file.problems.0.iter().map(|(name, entry)| (name.get_ref().as_str(), entry));
        entries.find(|(name, entry)| test(name, entry))
    }

    /// The problem that came from this page. One page may hold a whole contest.
    pub fn problem_from(&self, url: Option<&str>, title: Option<&str>) -> Option<&str> {
        Some(
            self.find_entry(|_, entry| {
                entry.url.as_deref() == url && entry.title.as_deref() == title
            })?
            .0,
        )
    }

    pub fn problem_solved_by(&self, solution: &Path) -> Option<&str> {
        Some(
            self.find_entry(|_, entry| {
                entry.solution.as_ref().is_some_and(|path| path.get_ref() == solution)
            })?
            .0,
        )
    }

    /// A problem without its programs. One that is not in the file has the default settings.
    pub fn bare_problem(&self, name: &str) -> Problem {
        let entry = self.find_entry(|known, _| known == name).map(|(_, entry)| entry);
        self.settings(name, entry.unwrap_or(&ProblemEntry::default()))
    }

    pub fn problem(&self, name: &str) -> Result<Problem> {
        let Some((_, entry)) = self.find_entry(|known, _| known == name) else {
            let known: Vec<&str> = self.problem_names().collect();
            let cure = match text::nearest(name, &known) {
                Some(near) => format!("did you mean {near}?"),
                None if known.is_empty() => "start one with `harness new NAME`".into(),
                None => format!("it has {}", text::shortened(&known.join(", "), 200)),
            };
            bail!("unknown problem {name:?}: it is not in {}; {cure}", self.path().display());
        };

        let file = |path: &Spanned<PathBuf>| self.existing(path);
        let optional = |path: &Option<Spanned<PathBuf>>| path.as_ref().map(file).transpose();
        let several = |paths: &Option<_>| {
            paths.iter().flat_map(schema::spread).map(|path| file(&path)).collect::<Result<_>>()
        };
        let expectation =
            |(path, verdict): &(_, Parsed<_>)| Ok((file(path)?, Clone::clone(&verdict.0)));
        Ok(Problem {
            is_listed: true,
            solution: optional(&entry.solution)?,
            references: several(&entry.references)?,
            validators: several(&entry.validator)?,
            generator: optional(&entry.generator)?,
            checker: optional(&entry.checker)?,
            interactor: optional(&entry.interactor)?,
            expect: entry.expect.0.iter().map(expectation).collect::<Result<_>>()?,
            ..self.settings(name, entry)
        })
    }

    /// Everything about a problem but its programs.
    fn settings(&self, name: &str, entry: &ProblemEntry) -> Problem {
        fn chosen<T: Copy>(own: Option<Parsed<T>>, shared: Option<Parsed<T>>) -> Option<T> {
            own.or(shared).map(|parsed| parsed.0)
        }
        let (shared, usual) = (&self.file.defaults, Problem::default());
        let time_limit =
            chosen(entry.time_limit, shared.time_limit).map_or(usual.time_limit, |time| time.0);
        Problem {
            name: name.into(),
            title: entry.title.clone(),
            cases: self.cases_root().join(name),
            order: entry.order,
            time_limit,
            jury_time_limit: chosen(entry.jury_time_limit, shared.jury_time_limit)
                .map_or(usual.jury_time_limit, |time| time.0),
            memory_limit: chosen(entry.memory_limit, shared.memory_limit)
                .unwrap_or(usual.memory_limit),
            output_limit: chosen(entry.output_limit, shared.output_limit)
                .unwrap_or(usual.output_limit),
            comparison: chosen(entry.compare, shared.compare).unwrap_or(usual.comparison),
            raw_files: entry.raw_files,
            protocol: entry.protocol,
            checker_arguments: entry.checker_args.clone(),
            validator_arguments: entry.validator_args.clone(),
            ..usual
        }
    }

    fn existing(&self, written: &Spanned<PathBuf>) -> Result<PathBuf> {
        let path = self.root.join(written.get_ref());
        if path.exists() {
            return Ok(path);
        }
        let siblings = files::folder_of(&path).read_dir().into_iter().flatten().flatten();
        let names = siblings.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let near = text::nearest(&path.file_name().unwrap_or_default().to_string_lossy(), names);
        let help = near.map_or(format!("paths start at the folder of {FILE_NAME}"), |near| {
            format!("did you mean {:?}?", written.get_ref().with_file_name(near))
        });
        let message = format!("there is no file {}", written.get_ref().display());
        let mut mistake = self.error_at(written.span(), message).with_help(help);
        mistake.missing_file = Some(path);
        Err(mistake.into())
    }
}
