//! The table of languages: the built-in rows, and judge.toml's changes to them.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::ProgramTable;
use crate::files;
use crate::words::{self, tool_family, tool_of};

/// docs/languages.md describes each key and placeholder.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    pub like: Option<String>,
    pub extensions: Option<Vec<String>>,
    pub shebang: Option<String>,
    pub build: Option<String>,
    pub debug_build: Option<String>,
    pub flags: Option<String>,
    pub debug_flags: Option<String>,
    pub libraries: Vec<PathBuf>,
    pub crates: BTreeMap<String, String>,
    pub retry: Option<Vec<Retry>>,
    pub run: Option<String>,
    pub environment: BTreeMap<String, String>,
    pub reads: Vec<String>,
    pub locate: Option<String>,
    pub located_by: Option<Vec<String>>,
    pub build_variables: Option<Vec<String>>,
    pub self_contained: Option<bool>,
    pub reserved: Option<String>,
    pub template: Option<String>,
    pub starter: Option<String>,
}

/// When a build fails and its output contains `when`, try it again with one word changed.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retry {
    pub when: String,
    pub replace: String,
    pub with: String,
}

/// Later rows win when two claim an extension.
#[derive(Hash)]
pub struct Languages {
    rows: Vec<Language>,
    /// The absolute path of the folder at which paths in the rows start.
    pub(super) root: PathBuf,
    /// By each program's real path.
    pub(super) programs: BTreeMap<PathBuf, ProgramTable>,
}

impl Language {
    pub fn extensions(&self) -> &[String] {
        self.extensions.as_deref().unwrap_or_default()
    }

    /// Takes the keys that it does not set from `old`, where they still hold.
    fn over(self, old: Language) -> Language {
        let family = |line: &Option<String>| {
            line.as_deref().and_then(tool_of).map(|tool| tool_family(&tool))
        };
        let has_same_runner = self.run.is_none() || family(&self.run) == family(&old.run);
        let has_same_build = self.build.is_none();
        Language {
            name: self.name,
            like: self.like,
            extensions: self.extensions.or(old.extensions),
            shebang: self.shebang.or(old.shebang),
            debug_build: self.debug_build.or(old.debug_build.filter(|_| has_same_build)),
            self_contained: self.self_contained.or(old.self_contained.filter(|_| has_same_build)),
            build: self.build.or(old.build),
            flags: self.flags.or(old.flags),
            debug_flags: self.debug_flags.or(old.debug_flags),
            libraries: [old.libraries, self.libraries].concat(),
            crates: old.crates.into_iter().chain(self.crates).collect(),
            retry: self.retry.or(old.retry),
            run: self.run.or(old.run),
            environment: old.environment.into_iter().chain(self.environment).collect(),
            reads: [old.reads, self.reads].concat(),
            locate: self.locate.or(old.locate.filter(|_| has_same_runner)),
            located_by: self.located_by.or(old.located_by),
            build_variables: self.build_variables.or(old.build_variables),
            reserved: self.reserved.or(old.reserved),
            template: self.template.or(old.template),
            starter: self.starter.or(old.starter),
        }
    }
}

impl Languages {
    pub fn built_in() -> Languages {
        let table: IndexMap<String, Language> =
            toml::from_str(include_str!("languages.toml")).expect("the built-in table is valid");
        let mut rows: Vec<Language> = Vec::new();
        for (name, row) in &table {
            let base = row.like.as_ref().map(|like| table[like].clone()).unwrap_or_default();
            rows.push(Language { name: name.clone(), ..row.clone().over(base) });
        }
        Languages { rows, root: PathBuf::new(), programs: BTreeMap::new() }
    }

    /// Gives it the extensions that it shares with others.
    pub(super) fn prefer(&mut self, name: &str) {
        self.rows.sort_by_key(|language| language.name.eq_ignore_ascii_case(name));
    }

    /// Adds a language, or replaces the keys of a known one that `changes` sets.
    pub(super) fn change(&mut self, name: &str, changes: Language) -> Result<(), String> {
        let base = changes.like.as_ref().map(|like| {
            self.named(like)
                .cloned()
                .ok_or_else(|| format!("it is like {like:?}, which is no language"))
        });
        let known = self.rows.iter().position(|language| language.name == name);
        let place = known.filter(|_| changes.extensions.is_none());
        let old = known.map(|index| self.rows.remove(index));
        let language = Language {
            name: name.into(),
            ..changes.over(base.transpose()?.or(old).unwrap_or_default())
        };
        if known.is_none() && (language.extensions().is_empty() || language.run.is_none()) {
            return Err(format!("the new language {name} needs `extensions` and `run`"));
        }
        if let Some(dotted) = language.extensions().iter().find(|extension| extension.contains('.'))
        {
            return Err(format!("no file has the extension {dotted:?}: write it with no dot"));
        }
        for command in [&language.build, &language.debug_build, &language.run, &language.locate]
            .into_iter()
            .flatten()
        {
            if words::split(command).is_none_or(|words| words.is_empty()) {
                return Err(format!("the command {command:?} is empty or has an unclosed quote"));
            }
        }
        if [&language.flags, &language.debug_flags]
            .into_iter()
            .flatten()
            .any(|flags| words::split(flags).is_none())
        {
            return Err("its flags have an unclosed quote".into());
        }
        // PyPy imports what Python does.
        let is_twin = |row: &&mut Language| {
            row.like.as_deref() == Some(name) && row.extensions == language.extensions
        };
        self.rows
            .iter_mut()
            .filter(is_twin)
            .for_each(|row| row.libraries.extend_from_slice(&language.libraries));
        self.rows.insert(place.unwrap_or(self.rows.len()), language);
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn table_of_program(&self, path: &Path) -> ProgramTable {
        if self.programs.is_empty() {
            return ProgramTable::default();
        }
        self.programs.get(&files::real_path(path)).cloned().unwrap_or_default()
    }

    pub fn program_tables(&self) -> Vec<&ProgramTable> {
        self.programs.values().collect()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Language> {
        self.rows.iter()
    }

    /// Changes when any row does.
    pub fn digest(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self)
    }

    /// By its name, or by one of its extensions.
    pub fn named(&self, name: &str) -> Option<&Language> {
        let by_name = self.iter().find(|language| language.name.eq_ignore_ascii_case(name));
        by_name.or_else(|| self.of_file(Path::new(&format!("file.{name}")), ""))
    }

    pub fn of_file(&self, path: &Path, first_line: &str) -> Option<&Language> {
        let extension = path.extension()?.to_str()?;
        let by_shebang = self.iter().rfind(|language| {
            let wanted = language.shebang.as_deref();
            first_line.starts_with("#!") && wanted.is_some_and(|word| first_line.contains(word))
        });
        let with =
            |wanted: &str| self.iter().rfind(|row| row.extensions().iter().any(|e| e == wanted));
        // `.C` is C++, so letter case is ignored only when nothing matches exactly.
        by_shebang.or_else(|| with(extension)).or_else(|| with(&extension.to_lowercase()))
    }
}
