//! A problem with every setting decided.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::compare::Comparison;
use crate::exec::Limits;
use crate::units::ByteSize;
use crate::verdict::Expectation;

/// How checkers, interactors and validators are called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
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

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub name: String,
    /// Whether judge.toml has it, and not just the command line.
    pub is_listed: bool,
    pub title: Option<String>,
    pub cases: PathBuf,
    pub order: Order,
    pub time_limit: Duration,
    pub jury_time_limit: Duration,
    pub memory_limit: ByteSize,
    pub output_limit: ByteSize,
    pub comparison: Comparison,
    pub raw_files: Option<bool>,
    pub protocol: Protocol,
    pub solution: Option<PathBuf>,
    pub references: Vec<PathBuf>,
    pub validators: Vec<PathBuf>,
    pub validator_arguments: Vec<String>,
    pub generator: Option<PathBuf>,
    pub checker: Option<PathBuf>,
    pub checker_arguments: Vec<String>,
    pub interactor: Option<PathBuf>,
    pub expect: Vec<(PathBuf, Expectation)>,
}

impl Default for Problem {
    fn default() -> Self {
        Problem {
            name: String::new(),
            is_listed: false,
            title: None,
            cases: PathBuf::new(),
            order: Order::Natural,
            time_limit: Duration::from_secs(2),
            jury_time_limit: Duration::from_secs(20),
            memory_limit: ByteSize::mib(256),
            output_limit: ByteSize::mib(64),
            comparison: Comparison::default(),
            raw_files: None,
            protocol: Protocol::Testlib,
            solution: None,
            references: Vec::new(),
            validators: Vec::new(),
            validator_arguments: Vec::new(),
            generator: None,
            checker: None,
            checker_arguments: Vec::new(),
            interactor: None,
            expect: Vec::new(),
        }
    }
}

impl Problem {
    pub fn limits(&self) -> Limits {
        Limits {
            cpu: self.time_limit,
            idle: self.time_limit + Duration::from_secs(1),
            memory: self.memory_limit,
            stack: self.memory_limit,
            output: self.output_limit,
            tasks: 256,
        }
    }

    /// For references, checkers, interactors, validators and generators.
    pub fn jury_limits(&self) -> Limits {
        let (own, cpu) = (self.limits(), self.jury_time_limit.max(self.time_limit));
        let memory = own.memory.max(ByteSize::gib(2));
        Limits {
            cpu,
            idle: cpu,
            memory,
            stack: memory,
            output: own.output.max(ByteSize::gib(1)),
            ..own
        }
    }

    /// An interactor with no checker after it gives the verdict by itself.
    pub fn needs_answers(&self) -> bool {
        self.interactor.is_none() || (self.checker.is_some() && self.protocol == Protocol::Testlib)
    }

    /// Whether case files are used byte for byte, with no tidying of line ends or encodings.
    pub fn keeps_raw_files(&self) -> bool {
        self.raw_files.unwrap_or(self.comparison.minds_every_space())
    }

    /// The programs that have a say in whether an output is right.
    pub fn arbiters(&self) -> impl Iterator<Item = &PathBuf> {
        self.checker.iter().chain(&self.interactor).chain(&self.references)
    }

    /// Every program that claims to solve it, rightly or not.
    pub fn solvers(&self) -> impl Iterator<Item = &PathBuf> {
        self.solution.iter().chain(&self.references).chain(self.expect.iter().map(|(path, _)| path))
    }
}

/// A problem's name is also the name of its folder, and an argument in commands.
pub fn check_name(name: &str) -> Result<(), String> {
    let odd = name.contains(|symbol: char| symbol.is_control() || "/\\".contains(symbol));
    if name.is_empty() || name.len() > 200 || name.starts_with(['.', '-']) || odd {
        return Err(format!(
            "{name:?} cannot be a name: use up to 200 bytes, with no slash and no . or - first"
        ));
    }
    Ok(())
}
