//! The table of languages: the built-in rows, and judge.toml's changes to them.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;

/// docs/languages.md describes each key and placeholder.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    pub extensions: Vec<String>,
    pub shebang: Option<String>,
    pub build: Option<String>,
    pub debug_build: Option<String>,
    pub retry: Vec<Retry>,
    pub run: Option<String>,
    pub environment: BTreeMap<String, String>,
    pub reads: Vec<String>,
    pub locate: Option<String>,
    pub located_by: Vec<String>,
    pub build_variables: Vec<String>,
    pub reserved: Option<String>,
    pub template: Option<String>,
    pub starter: Option<String>,
}

/// When a build fails and its output contains `when`, try it again with one word changed.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retry {
    pub when: String,
    pub replace: String,
    pub with: String,
}

/// Later rows win when two claim an extension.
pub struct Languages(Vec<Language>);

impl Languages {
    pub fn built_in() -> Languages {
        let table: IndexMap<String, Language> =
            toml::from_str(include_str!("languages.toml")).expect("the built-in table is valid");
        let named = table.into_iter().map(|(name, row)| Language { name, ..row });
        Languages(named.collect())
    }

    /// Adds a language, or replaces the keys of a known one that `changes` sets.
    pub(super) fn change(&mut self, name: &str, changes: Language) -> Result<(), String> {
        fn list<T>(new: Vec<T>, old: Vec<T>) -> Vec<T> {
            if new.is_empty() { old } else { new }
        }
        let known = self.0.iter().position(|language| language.name == name);
        let old = known.map(|index| self.0.remove(index)).unwrap_or_default();
        let language = Language {
            name: name.into(),
            extensions: list(changes.extensions, old.extensions),
            shebang: changes.shebang.or(old.shebang),
            build: changes.build.or(old.build),
            debug_build: changes.debug_build.or(old.debug_build),
            retry: list(changes.retry, old.retry),
            run: changes.run.or(old.run),
            environment: old.environment.into_iter().chain(changes.environment).collect(),
            reads: [old.reads, changes.reads].concat(),
            locate: changes.locate.or(old.locate),
            located_by: list(changes.located_by, old.located_by),
            build_variables: list(changes.build_variables, old.build_variables),
            reserved: changes.reserved.or(old.reserved),
            template: changes.template.or(old.template),
            starter: changes.starter.or(old.starter),
        };
        if known.is_none() && (language.extensions.is_empty() || language.run.is_none()) {
            return Err(format!("the new language {name} needs `extensions` and `run`"));
        }
        for command in [&language.build, &language.debug_build, &language.run].into_iter().flatten()
        {
            if shlex::split(command).is_none_or(|words| words.is_empty()) {
                return Err(format!("the command {command:?} is empty or has an unclosed quote"));
            }
        }
        self.0.push(language);
        Ok(())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Language> {
        self.0.iter()
    }

    /// Changes when any row does.
    pub fn digest(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.0)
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
            |wanted: &str| self.iter().rfind(|row| row.extensions.iter().any(|e| e == wanted));
        // `.C` is C++, so letter case is ignored only when nothing matches exactly.
        by_shebang.or_else(|| with(extension)).or_else(|| with(&extension.to_lowercase()))
    }
}
