//! From measured facts to a verdict. Nothing here touches the system.

pub mod crash;
mod expectation;
mod score;

use std::fmt;

use serde::{Deserialize, Serialize};

#[cfg(test)]
mod tests;

pub use self::expectation::{Clause, Demand, Expectation, ScoreRange, Verdicts};
pub use self::score::{Award, Objective, Points, Rule};
use crate::process::{Dialogue, Limits, Outcome, Stop};
use crate::units::{ByteSize, Time};

/// A program's peak starts at that of the process which launched it, and that is below this.
const SMALLEST_MEASURABLE: ByteSize = ByteSize::mib(4);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    #[serde(rename = "AC")]
    Accepted,
    /// The checker gave it less than the case is worth.
    #[serde(rename = "PC")]
    Partial,
    #[serde(rename = "WA")]
    WrongAnswer,
    /// A validator refused the input.
    #[serde(rename = "WA", skip_deserializing)]
    Invalid,
    #[serde(rename = "TLE")]
    TimeLimit,
    #[serde(rename = "MLE")]
    MemoryLimit,
    #[serde(rename = "OLE")]
    OutputLimit,
    #[serde(rename = "RE")]
    RuntimeError,
    #[serde(rename = "CE")]
    CompileError,
    /// The jury's or the harness's own fault.
    #[serde(rename = "FAIL")]
    Fail,
    /// Nothing went wrong, but there was nothing to check against.
    #[serde(rename = "UNCHECKED")]
    Unchecked,
    /// It was not run, since it could no longer change the score.
    #[serde(rename = "SKIPPED")]
    Skipped,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Verdict::Accepted | Verdict::Unchecked | Verdict::Skipped)
    }

    /// Whether it says how good the solution is.
    pub fn is_decided(self) -> bool {
        !matches!(self, Verdict::Fail | Verdict::Unchecked | Verdict::Skipped)
    }

    /// For reports that other programs read, in which an invalid input has always been WA.
    pub fn code(self) -> String {
        if self == Verdict::Invalid { Verdict::WrongAnswer } else { self }.to_string()
    }

    /// The verdict on a whole run: as on a real judge, that of its first failed case.
    pub fn overall(cases: impl Iterator<Item = Verdict>) -> Verdict {
        let weight = |verdict: &Verdict| match verdict {
            Verdict::Fail => 0,
            Verdict::Unchecked => 2,
            Verdict::Skipped => 3,
            Verdict::Accepted => 4,
            _ => 1,
        };
        cases.min_by_key(weight).unwrap_or(Verdict::Unchecked)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Verdict::Accepted => "AC",
            Verdict::Partial => "PC",
            Verdict::WrongAnswer => "WA",
            Verdict::Invalid => "invalid",
            Verdict::TimeLimit => "TLE",
            Verdict::MemoryLimit => "MLE",
            Verdict::OutputLimit => "OLE",
            Verdict::RuntimeError => "RE",
            Verdict::CompileError => "CE",
            Verdict::Fail => "FAIL",
            Verdict::Unchecked => "unchecked",
            Verdict::Skipped => "skipped",
        })
    }
}

/// A verdict and the reason for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    pub award: Option<Award>,
}

impl Ruling {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Ruling {
        Ruling { verdict, message: message.into(), award: None }
    }

    pub fn failure(message: String) -> Ruling {
        Ruling::new(Verdict::Fail, message)
    }

    pub fn accepted() -> Ruling {
        Ruling::new(Verdict::Accepted, "")
    }
}

/// What is wrong with a run before its output is looked at, if anything.
///
/// Limits come before signals, since a program that is stopped for a limit dies of one.
pub fn fault(outcome: &Outcome, limits: &Limits) -> Option<Ruling> {
    let Limits { cpu, idle, memory, output, tasks, .. } = *limits;
    let stop = match outcome.stop {
        _ if outcome.usage.cpu > cpu => Some(Stop::Cpu),
        Some(Stop::Stack) => Some(Stop::Stack),
        _ if outcome.usage.memory > memory && crash::filled_its_stack(outcome, limits) => {
            Some(Stop::Stack)
        }
        _ if outcome.usage.memory > memory => Some(Stop::Memory),
        stop => stop,
    };
    let (verdict, message) = match stop {
        Some(Stop::Cpu) => {
            (Verdict::TimeLimit, format!("used more than {} of CPU time", Time(cpu)))
        }
        Some(Stop::Idle) => (
            Verdict::TimeLimit,
            format!("idle for more than {} of wall time: asleep, or waiting for input", Time(idle)),
        ),
        Some(Stop::Memory | Stop::Stack) if outcome.usage.memory <= SMALLEST_MEASURABLE => (
            Verdict::Fail,
            format!(
                "a limit of {memory} is too small to measure: raise it to {SMALLEST_MEASURABLE}"
            ),
        ),
        Some(Stop::Memory) => (Verdict::MemoryLimit, format!("used more than {memory}")),
        Some(Stop::Stack) => {
            (Verdict::MemoryLimit, format!("used more than {memory}: likely a stack overflow"))
        }
        Some(Stop::Output) => (Verdict::OutputLimit, format!("printed more than {output}")),
        Some(Stop::Files) => {
            (Verdict::OutputLimit, format!("its files are over {output}, too many, or unreadable"))
        }
        Some(Stop::Tasks) => {
            (Verdict::RuntimeError, format!("started more than {tasks} processes and threads"))
        }
        Some(Stop::Dismissed) => return None,
        None => (Verdict::RuntimeError, crash::explain(outcome)?),
    };
    Some(Ruling::new(verdict, message))
}

/// Who is to blame in an interactive run, given the interactor's own ruling.
///
/// Whichever side went wrong first is: a solution often crashes because a rejecting interactor has
/// left, and an interactor often rejects because a crashing solution has.
pub fn of_dialogue(dialogue: &Dialogue, limits: &Limits, interactor: Ruling) -> Ruling {
    let Some(mut own) = fault(&dialogue.solution, limits) else { return interactor };
    if dialogue.solution.stop == Some(Stop::Idle) {
        own.message += " (does it flush after each line?)";
    }
    let was_stopped = dialogue.interactor.stop.is_some();
    let objected_first = dialogue.interactor_first
        && !matches!(interactor.verdict, Verdict::Accepted | Verdict::Partial);
    let overran = dialogue.solution.usage.cpu > limits.cpu;
    if was_stopped || (objected_first && !overran) { interactor } else { own }
}
