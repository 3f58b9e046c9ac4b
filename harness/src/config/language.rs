//! The table of languages: the built-in rows, and judge.toml's changes to them.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::ProgramTable;
use crate::files;
use crate::words;

/// docs/languages.md describes each key and placeholder.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    pub extensions: Option<Vec<String>>,
    pub shebang: Option<String>,
    pub build: Option<String>,
    pub debug_build: Option<String>,
    pub flags: Option<String>,
    pub debug_flags: Option<String>,
    pub libraries: Vec<PathBuf>,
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
}

impl Languages {
    pub fn built_in() -> Languages {
        let table: IndexMap<String, Language> =
            toml::from_str(include_str!("languages.toml")).expect("the built-in table is valid");
        let named = table.into_iter().map(|(name, row)| Language { name, ..row });
        Languages { rows: named.collect(), root: PathBuf::new(), programs: BTreeMap::new() }
    }

    /// Adds a language, or replaces the keys of a known one that `changes` sets.
    pub(super) fn change(&mut self, name: &str, changes: Language) -> Result<(), String> {
        let known = self.rows.iter().position(|language| language.name == name);
        let old = known.map(|index| self.rows.remove(index)).unwrap_or_default();
        let language = Language {
            name: name.into(),
            extensions: changes.extensions.or(old.extensions),
            shebang: changes.shebang.or(old.shebang),
            // One that went with another `build` would make another program.
            debug_build: changes
                .debug_build
                .or(old.debug_build.filter(|_| changes.build.is_none())),
            build: changes.build.or(old.build),
            self_contained: changes.self_contained.or(old.self_contained),
            flags: changes.flags,
            debug_flags: changes.debug_flags,
            libraries: changes.libraries,
            retry: changes.retry.or(old.retry),
            run: changes.run.or(old.run),
            environment: old.environment.into_iter().chain(changes.environment).collect(),
            reads: [old.reads, changes.reads].concat(),
            locate: changes.locate.or(old.locate),
            located_by: changes.located_by.or(old.located_by),
            build_variables: changes.build_variables.or(old.build_variables),
            reserved: changes.reserved.or(old.reserved),
            template: changes.template.or(old.template),
            starter: changes.starter.or(old.starter),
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
        self.rows.push(language);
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
