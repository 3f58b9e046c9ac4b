//! The options that several commands share, so that each is spelled and read in one way.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use clap::Args;
use clap::ValueHint::{AnyPath, DirPath};

use super::output;
use crate::catalog::{self, CaseFilter};
use crate::compare::Comparison;
use crate::compile::{Profile, Source};
use crate::config::{Config, Overrides, Problem, ProblemTable, Protocol, Written};
use crate::exec::Cancel;
use crate::judge::{self, Workshop};
use crate::results::{Purpose, Role, Shard};
use crate::schedule::{Entry, Plan, Suite};
use crate::text;
use crate::units::{ByteSize, Time};

pub fn existing(text: &str) -> Result<PathBuf, String> {
    Path::new(text).metadata().map(|_| text.into()).map_err(|error| error.to_string())
}

/// Which problems and cases.
#[derive(Args)]
pub struct Selection {
    /// The problems, by their names in judge.toml [default: all]
    #[arg(value_name = "PROBLEM")]
    pub problems: Vec<String>,
    /// Only the cases or groups that match; may be repeated
    #[arg(long = "case", value_name = "GLOB", allow_hyphen_values = true)]
    pub filters: Vec<CaseFilter>,
}

/// What to judge in place of a problem's own solution.
#[derive(Args)]
pub struct Attempts {
    /// Judge this source in place of the problem's solution
    #[arg(long = "solution", value_name = "FILE", value_parser = existing, value_hint = AnyPath)]
    solutions: Vec<PathBuf>,
    /// Judge something already built, as in 'python3 a.py'
    #[arg(long = "command", value_name = "CMD")]
    commands: Vec<String>,
}

/// Changes to what judge.toml says, and how programs are run.
#[derive(Args, Default)]
#[command(next_help_heading = "Judging")]
pub struct Rules {
    /// Take the cases from this folder; needs no judge.toml
    #[arg(long, value_name = "DIR", value_hint = DirPath)]
    pub cases: Option<PathBuf>,
    /// CPU time for each case, as in 1.5s
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Written<Time>>,
    /// Resident memory, as in 256MiB
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<Written<ByteSize>>,
    /// Output for each case, as in 64MiB
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<Written<ByteSize>>,
    /// tokens, lines, exact, float:1e-6, absolute:1e-6 or relative:1e-6; add ,ignore-case to any
    #[arg(long, value_name = "RULE", conflicts_with_all = ["checker", "interactor"])]
    compare: Option<Written<Comparison>>,
    /// Check outputs with this program
    #[arg(long, value_name = "FILE", value_parser = existing, value_hint = AnyPath)]
    checker: Option<PathBuf>,
    /// Run solutions against this program
    #[arg(long, value_name = "FILE", value_parser = existing, value_hint = AnyPath)]
    interactor: Option<PathBuf>,
    /// How checkers, interactors and validators are called
    #[arg(long, ignore_case = true)]
    protocol: Option<Protocol>,
    /// Build solutions with overflow checks or sanitizers
    #[arg(long)]
    debug: bool,
    /// Let programs do whatever you can, for debuggers
    #[arg(long)]
    no_sandbox: bool,
    /// Programs to run at once [default: as many as fit the cores and the memory]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

/// How much of the work to do.
#[derive(Args)]
#[command(next_help_heading = "Judging")]
pub struct Extent {
    /// Stop at the first failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Do part K of N; `harness report` merges the saved parts
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

impl Attempts {
    pub fn sources(&self) -> Vec<Source> {
        let paths = self.solutions.iter().cloned().map(Source::Path);
        paths.chain(self.commands.iter().cloned().map(Source::Command)).collect()
    }

    /// The words that choose `source`, where that is not the problem's own solution.
    pub fn words(source: &Source, problem: &Problem) -> Vec<String> {
        match source {
            Source::Path(path) if problem.solution.as_ref() == Some(path) => Vec::new(),
            Source::Path(_) => vec!["--solution".into(), source.to_string()],
            Source::Command(line) => vec!["--command".into(), line.clone()],
        }
    }

    /// A plan to judge these on each suite, or else what `usual` picks.
    pub fn plan(
        &self,
        purpose: Purpose,
        suites: Vec<Suite>,
        rules: &Rules,
        usual: fn(&Arc<Suite>) -> Vec<Entry>,
    ) -> Plan {
        let mut plan = Plan::new(purpose);
        for suite in suites.into_iter().map(Arc::new) {
            let problem = &suite.problem;
            let own =
                self.sources().into_iter().map(|source| Entry::new(&suite, source, Role::Solution));
            let mut entries = Some(own.collect::<Vec<_>>())
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| usual(&suite));
            for entry in &mut entries {
                entry.company = self.sources();
                entry.rerun =
                    rules.command_line("run", problem, Attempts::words(&entry.source, problem));
            }
            let no_solution =
                || format!("{} has no solution: give one with --solution FILE", problem.name);
            plan.notes.extend(if entries.is_empty() { vec![no_solution()] } else { suite.notes() });
            plan.entries.extend(entries);
        }
        plan
    }
}

impl Rules {
    /// judge.toml, which may be absent if the cases are named.
    pub fn config(&self) -> Result<Config> {
        if self.cases.is_some() { Config::find_or_default() } else { Config::require() }
    }

    /// The problems that are named, or else the one that `attempts` are for, or else all.
    pub fn problems(
        &self,
        config: &Config,
        names: &[String],
        attempts: &[Source],
    ) -> Result<Vec<Problem>> {
        let (overrides, paths) =
            (self.overrides(), Vec::from_iter(attempts.iter().filter_map(Source::path)));
        let problems = match (&self.cases, names, attempts) {
            (_, [name, ..], _) if !config.has_problem(name) && Path::new(name).is_file() => {
                bail!("{name} is a file, not a problem: write --solution before it")
            }
            (Some(_), [], []) => {
                bail!("--cases needs something to judge: give --solution FILE, or name a problem")
            }
            (Some(folder), [], _) => vec![match catalog::owner_of_attempts(config, &paths)? {
                Some(name) => config.problem(name, &overrides)?,
                None => config.unlisted_problem(&folder.display().to_string(), &overrides)?,
            }],
            (None, [], [_, ..]) => match catalog::problem_of_attempts(config, &paths)? {
                Some(name) => vec![config.problem(name, &overrides)?],
                None => bail!("{}, or give --cases DIR", which_problem(config)),
            },
            _ => catalog::select_problems(config, names, &overrides)?,
        };
        ensure!(
            !problems.is_empty(),
            "nothing to judge: {} has no problems; start one with `harness new NAME`",
            config.path().display()
        );
        if let Some(folder) = &self.cases {
            ensure!(
                folder.is_dir(),
                "--cases {}: no such folder; --case picks by name",
                folder.display()
            );
            ensure!(
                problems.len() == 1,
                "--cases is for one problem, and {} are named",
                problems.len()
            );
        }

        Ok(problems)
    }

    pub fn overrides(&self) -> Overrides {
        let keys = ProblemTable {
            time_limit: self.time_limit.clone(),
            memory_limit: self.memory_limit.clone(),
            output_limit: self.output_limit.clone(),
            compare: self.compare.clone(),
            checker: self.checker.clone(),
            interactor: self.interactor.clone(),
            protocol: self.protocol,
            ..ProblemTable::default()
        };
        Overrides { cases: self.cases.clone(), keys }
    }

    pub fn workshop<'a>(
        &self,
        config: &Config,
        problems: impl Iterator<Item = &'a Problem> + Clone,
        cancel: Arc<Cancel>,
    ) -> Result<Workshop> {
        let profile = if self.debug { Profile::Debug } else { Profile::Optimised };
        let options = judge::Options {
            jobs: self.jobs.map(usize::from).and_then(NonZero::new),
            profile,
            unconfined: self.no_sandbox,
        };
        Workshop::new(config, problems, options, cancel)
    }

    /// The command that does `verb` to one problem under these rules.
    pub fn command_line(&self, verb: &str, problem: &Problem, more: Vec<String>) -> String {
        let keys = toml::Table::try_from(self.overrides().keys).unwrap_or_default();
        let keys =
            keys.iter().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?.into())));
        let cases = self.cases.iter().map(|folder| ("cases", folder.display().to_string()));
        let valued = cases.chain(keys).flat_map(|(key, value)| [format!("--{key}"), value]);
        let flags = [("--debug", self.debug), ("--no-sandbox", self.no_sandbox)];
        let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag.into());
        let name = problem.is_listed.then(|| problem.name.clone());
        output::command_line(
            [verb.into()].into_iter().chain(name).chain(more).chain(valued).chain(flags),
        )
    }
}

pub fn which_problem(config: &Config) -> String {
    let known = text::shortened(&config.problem_names().collect::<Vec<_>>().join(", "), 200);
    format!("which problem is this attempt for? Name one ({known})")
}
