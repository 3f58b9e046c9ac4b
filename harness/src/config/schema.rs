//! judge.toml, as it is both read and written. docs/judge-toml.md describes each key.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Language;
use super::recipe::Recipe;
use super::values::{FileName, Paths, Written};
use crate::compare::Comparison;
use crate::units::{ByteSize, Time};
use crate::verdict::{Expectation, Objective, Points, Rule};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    #[serde(skip_serializing)]
    pub defaults: Defaults,
    pub problems: IndexMap<String, ProblemTable>,
    #[serde(skip_serializing)]
    pub languages: IndexMap<String, Language>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub programs: IndexMap<PathBuf, ProgramTable>,
}

/// `[programs.PATH]`: what a program's files do not say about how to build it.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table like [programs.\"PATH\"]")]
pub struct ProgramTable {
    pub language: Option<String>,
    pub entry: Option<String>,
    pub flags: Option<String>,
}

/// `[problems.NAME.groups.GROUP]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[serde(expecting = "a table like [problems.NAME.groups.GROUP]")]
pub struct GroupTable {
    pub points: Option<Points>,
    pub rule: Option<Rule>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<String>,
    pub constraints: Option<String>,
    pub validator_args: Option<Vec<String>>,
    pub checker_args: Option<Vec<String>>,
    pub compare: Option<Written<Comparison>>,
}

impl GroupTable {
    pub fn worth(points: Points, rule: Rule) -> GroupTable {
        let rule = Some(rule).filter(|&rule| rule != Rule::default());
        GroupTable { points: Some(points), rule, ..GroupTable::default() }
    }
}

/// Makes the tables from one list of keys, so that a new setting is one row in it.
macro_rules! problem_keys {
    (
        own { $($own:ident: $Own:ty,)* }
        shared { $($shared:ident: $Shared:ty = $default:expr,)* }
        programs { $($program:ident: $Program:ty,)* }
    ) => {
        /// `[defaults]`.
        #[derive(Clone, Default, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table of settings")]
        pub struct Defaults {
            $($shared: Option<Written<$Shared>>,)*
            pub language: Option<String>,
        }

        /// `[problems.NAME]`, or the options that stand for its keys.
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        #[serde(expecting = "a table like [problems.NAME]")]
        pub struct ProblemTable {
            $(pub $own: Option<$Own>,)*
            $(pub $shared: Option<Written<$Shared>>,)*
            $(pub $program: Option<$Program>,)*
        }

        /// What is decided for a problem, its programs aside.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $(pub $own: Option<$Own>,)*
            $(pub $shared: $Shared,)*
        }

        impl ProblemTable {
            /// Takes each key that is absent from `below`.
            pub fn over(self, below: ProblemTable) -> ProblemTable {
                ProblemTable {
                    $($own: self.$own.or(below.$own),)*
                    $($shared: self.$shared.or(below.$shared),)*
                    $($program: self.$program.or(below.$program),)*
                }
            }

            pub(super) fn settings(&self, defaults: &Defaults) -> Settings {
                Settings {
                    $($own: self.$own.clone(),)*
                    $($shared: (self.$shared.as_ref().or(defaults.$shared.as_ref()))
                        .map_or($default, |written| written.value),)*
                }
            }
        }
    };
}

problem_keys! {
    own {
        title: String,
        url: String,
        contest: String,
        letter: String,
        order: Order,
        invalid: Vec<String>,
        raw_files: bool,
        nearby_cases: bool,
        input_file: FileName,
        output_file: FileName,
        checker_scale: Points,
        objective: Objective,
        passes: NonZero<u16>,
    }
    shared {
        time_limit: Time = Time(Duration::from_secs(2)),
        jury_time_limit: Time = Time(Duration::from_secs(20)),
        memory_limit: ByteSize = ByteSize::mib(256),
        output_limit: ByteSize = ByteSize::mib(64),
        compare: Comparison = Comparison::default(),
    }
    programs {
        protocol: Protocol,
        solution: PathBuf,
        references: Paths,
        validator: Paths,
        validator_args: Vec<String>,
        generator: PathBuf,
        grader: Paths,
        input: String,
        constraints: String,
        checker: PathBuf,
        interactor: PathBuf,
        checker_args: Vec<String>,
        generate: IndexMap<String, Recipe>,
        hashes: PathBuf,
        points: Points,
        groups: IndexMap<String, GroupTable>,
        expect: IndexMap<PathBuf, Expectation>,
    }
}

impl ProblemTable {
    /// Replaces the path of each program with what `change` gives, or removes it for `None`.
    pub fn change_paths<Error>(
        &mut self,
        mut change: impl FnMut(PathBuf) -> Result<Option<PathBuf>, Error>,
    ) -> Result<(), Error> {
        for single in [
            &mut self.solution,
            &mut self.generator,
            &mut self.checker,
            &mut self.interactor,
            &mut self.hashes,
        ] {
            *single = single.take().map(&mut change).transpose()?.flatten();
        }
        for Paths(list) in
            [&mut self.references, &mut self.validator, &mut self.grader].into_iter().flatten()
        {
            *list = list
                .drain(..)
                .filter_map(|path| change(path).transpose())
                .collect::<Result<_, _>>()?;
        }
        for (name, mut recipe) in self.generate.take().into_iter().flatten() {
            if let Recipe::Command { path, .. } = &mut recipe {
                let Some(changed) = change(path.clone())? else { continue };
                *path = changed;
            }
            self.generate.get_or_insert_default().insert(name, recipe);
        }
        for (path, verdict) in self.expect.take().into_iter().flatten() {
            if let Some(path) = change(path)? {
                self.expect.get_or_insert_default().insert(path, verdict);
            }
        }
        Ok(())
    }
}

/// How checkers, interactors and validators are called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
    Cms,
    Atcoder,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// 1, 2, 10.
    #[default]
    Natural,
    /// 1, 10, 2.
    Lexicographic,
}
