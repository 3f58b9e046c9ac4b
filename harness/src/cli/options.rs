//! The options that several commands share, so that each is spelled and read in one way.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::ValueHint::{AnyPath, DirPath};

use crate::catalog::CaseFilter;
use crate::compare::Comparison;
use crate::compile::{Profile, Source};
use crate::config::{FileName, Overrides, Paths, ProblemTable, Protocol, Written};
use crate::judge;
use crate::results::Shard;
use crate::units::{ByteSize, Time};
use crate::verdict::Objective;
use crate::workflows::Request;

pub fn existing(text: &str) -> Result<PathBuf, String> {
    Path::new(text).metadata().map(|_| text.into()).map_err(|error| error.to_string())
}

/// Which problems and cases.
#[derive(Args, Default)]
pub struct Selection {
    /// Problems, contests, letters of the current contest, or sources [default: all]
    #[arg(value_name = "PROBLEM|FILE")]
    pub problems: Vec<String>,
    /// Only the cases or groups that match; may be repeated
    #[arg(long = "case", value_name = "GLOB", allow_hyphen_values = true)]
    pub filters: Vec<CaseFilter>,
}

/// What to judge in place of a problem's own solution.
#[derive(Args, Default)]
pub struct Attempts {
    /// Judge this source in place of the problem's solution
    #[arg(long = "solution", value_name = "FILE", value_parser = existing, value_hint = AnyPath)]
    solutions: Vec<PathBuf>,
    /// Judge something already built, as in 'python3 a.py'
    #[arg(long = "command", value_name = "CMD")]
    commands: Vec<String>,
}

/// Changes to what judge.toml says, and how programs are run.
#[derive(Args)]
#[command(next_help_heading = "Judging")]
pub struct Rules {
    /// Take the cases from this folder; needs no judge.toml
    #[arg(long, value_name = "DIR", value_hint = DirPath)]
    cases: Option<PathBuf>,
    /// CPU time for each case, as in 1.5s
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Written<Time>>,
    /// Resident memory, as in 256MiB
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<Written<ByteSize>>,
    /// Output for each case, as in 64MiB
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<Written<ByteSize>>,
    /// tokens, words, lines, trimmed, exact, float:1e-6, absolute:1e-6 or relative:1e-6; each takes ,ignore-case
    #[arg(long, value_name = "RULE", conflicts_with_all = ["checker", "interactor"])]
    compare: Option<Written<Comparison>>,
    /// Solutions read this file in place of standard input
    #[arg(long, value_name = "NAME")]
    input_file: Option<FileName>,
    /// Solutions write this file in place of standard output
    #[arg(long, value_name = "NAME")]
    output_file: Option<FileName>,
    /// Take missing answers from this program
    #[arg(long, value_name = "FILE", value_parser = existing, value_hint = AnyPath)]
    reference: Option<PathBuf>,
    /// Check outputs with this program
    #[arg(long, value_name = "FILE", value_parser = existing, value_hint = AnyPath)]
    checker: Option<PathBuf>,
    /// Run solutions against this program
    #[arg(long, value_name = "FILE", value_parser = existing, value_hint = AnyPath)]
    interactor: Option<PathBuf>,
    /// How checkers, interactors and validators are called
    #[arg(long, ignore_case = true)]
    protocol: Option<Protocol>,
    /// Take the checker's points as the score, as in a heuristic contest
    #[arg(long, ignore_case = true, conflicts_with = "compare")]
    objective: Option<Objective>,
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
    /// Also judge the cases that can no longer change the result
    #[arg(long, conflicts_with = "fail_fast")]
    pub all: bool,
    /// Do part K of N; `harness report` merges the saved parts
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

impl Rules {
    /// The options that were given, and that only a verdict depends on.
    pub fn only_for_judging(&self) -> impl Iterator<Item = &'static str> {
        let options = [
            ("--time-limit", self.time_limit.is_some()),
            ("--output-limit", self.output_limit.is_some()),
            ("--compare", self.compare.is_some()),
            ("--reference", self.reference.is_some()),
            ("--checker", self.checker.is_some()),
            ("--interactor", self.interactor.is_some()),
            ("--protocol", self.protocol.is_some()),
            ("--objective", self.objective.is_some()),
        ];
        options.into_iter().filter_map(|(option, is_given)| is_given.then_some(option))
    }

    pub fn request(self, selection: Selection, attempts: Attempts) -> Request {
        let keys = ProblemTable {
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            output_limit: self.output_limit,
            compare: self.compare,
            input_file: self.input_file,
            output_file: self.output_file,
            references: self.reference.map(|path| Paths(vec![path])),
            checker: self.checker,
            interactor: self.interactor,
            protocol: self.protocol,
            objective: self.objective,
            ..ProblemTable::default()
        };
        let paths = attempts.solutions.into_iter().map(Source::Path);
        Request {
            problems: selection.problems,
            filters: selection.filters,
            attempts: paths.chain(attempts.commands.into_iter().map(Source::Command)).collect(),
            cases_of: None,
            overrides: Overrides { cases: self.cases, keys },
            options: judge::Options {
                jobs: self.jobs.map(usize::from).and_then(NonZero::new),
                profile: if self.debug { Profile::Debug } else { Profile::Optimised },
                unconfined: self.no_sandbox,
            },
        }
    }
}
