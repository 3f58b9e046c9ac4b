//! The one saved result that every report is rendered from. docs/reports.md describes its JSON.

mod extremes;
mod merge;
mod outlook;
mod rivalry;
mod run;
mod score;
mod shard;
mod standings;
mod strength;
mod timing;
mod wire;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::extremes::{Extremes, Growth, Measure};
pub use self::merge::{load, merge};
pub use self::outlook::Outlook;
pub use self::rivalry::Rivalry;
pub use self::run::{Conclusion, ExcerptCount, Role, Run};
pub use self::score::GroupResult;
pub use self::shard::{Shard, ShardStamp};
pub use self::standings::{Roster, Submitted};
pub use self::strength::ROOM_FOR_THE_SLOW;
pub use self::timing::{Contrast, Timing, median};
use crate::compare::Diff;
use crate::process::{Speaker, Usage};
use crate::units::ByteSize;
use crate::verdict::{Award, Points, Ruling, Verdict};

pub const FORMAT_VERSION: u32 = 1;

/// In one run, only this many cases keep their evidence, and as many their remarks.
pub const MOST_EVIDENCE: usize = 50;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    #[default]
    Run,
    Verify,
    Bench,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub command: Purpose,
    /// False if it was interrupted.
    pub complete: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardStamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What `verify` found wrong with the cases themselves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
    /// For standings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub roster: Option<Roster>,
    pub runs: Vec<Run>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: String,
    /// Its place among the problem's cases.
    pub index: usize,
    /// The places of those that it is in, among its run's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<usize>,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<Points>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub award: Option<Award>,
    /// With an objective, the best score on it before this command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub best: Option<Points>,
    #[serde(rename = "cpu_ms", with = "wire::milliseconds")]
    pub cpu: Duration,
    #[serde(rename = "wall_ms", with = "wire::milliseconds")]
    pub wall: Duration,
    #[serde(rename = "memory_kib", with = "wire::kibibytes")]
    pub memory: ByteSize,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remarks: Option<Box<Remarks>>,
    /// The CPU time in each round of a bench.
    #[serde(
        default,
        skip_serializing_if = "Vec::is_empty",
        rename = "rounds_ms",
        with = "wire::each_in_milliseconds"
    )]
    pub rounds: Vec<Duration>,
}

/// What was said about a case that was accepted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remarks {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub checker: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
}

/// Short excerpts that explain a failure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialogue: Vec<DialogueLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DialogueLine {
    pub speaker: Speaker,
    pub text: String,
}

/// How things stand, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    AsExpected,
    Unexpected,
    /// The jury or the harness failed, or there was nothing to judge.
    Undecided,
}

/// What a reporter hears while judging goes on, always in the order of the final report.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    Building(&'a str),
    /// This many runs of a program on a case are about to start.
    Judging(usize),
    /// With the cases that it is going to have.
    RunStarted(&'a Run, &'a [&'a str]),
    CaseJudged(&'a Run, &'a CaseResult),
    RunFinished(&'a Run),
}

/// An error ends the judging, as when the reader of a pipe has gone.
pub type Observer<'a> = dyn FnMut(Event) -> std::io::Result<()> + Send + 'a;

impl CaseResult {
    pub fn new(name: &str, index: usize, ruling: Ruling, usage: Usage) -> CaseResult {
        let (Ruling { verdict, message, award }, Usage { cpu, wall, memory }) = (ruling, usage);
        CaseResult {
            name: name.into(),
            index,
            groups: Vec::new(),
            verdict,
            score: None,
            award,
            best: None,
            cpu,
            wall,
            memory,
            message: if verdict == Verdict::Accepted { String::new() } else { message },
            evidence: None,
            remarks: None,
            rounds: Vec::new(),
        }
    }

    pub fn skipped(name: &str, index: usize, groups: &[usize]) -> CaseResult {
        let blank =
            CaseResult::new(name, index, Ruling::new(Verdict::Skipped, ""), Usage::default());
        CaseResult { groups: groups.into(), ..blank }
    }
}

impl Report {
    pub fn new(command: Purpose) -> Report {
        Report {
            version: FORMAT_VERSION,
            command,
            complete: true,
            shard: None,
            notes: Vec::new(),
            faults: Vec::new(),
            roster: None,
            runs: Vec::new(),
        }
    }

    pub fn judged(&self) -> usize {
        self.runs.iter().map(|run| run.judged().count()).sum()
    }

    pub fn standing(&self) -> Standing {
        let of_cases = (!self.faults.is_empty()).then_some(Standing::Unexpected);
        let worst = self
            .runs
            .iter()
            .map(Run::standing)
            .chain(of_cases)
            .max()
            .unwrap_or(Standing::AsExpected);
        // With more shards than cases, some have none.
        let had_work = self.judged() > 0
            || (self.roster.is_some()
                && self.runs.iter().any(|run| run.why_it_never_ran().is_some()))
            || (self.shard.is_some() && self.runs.iter().any(|run| run.total_cases > 0));
        if worst == Standing::AsExpected && !(had_work && self.complete) {
            Standing::Undecided
        } else {
            worst
        }
    }

    /// The runs of each problem in turn.
    pub fn problems(&self) -> impl Iterator<Item = &[Run]> {
        self.runs.chunk_by(|a, b| a.problem == b.problem)
    }

    /// Tells `observer` what it would have heard while this was judged.
    pub fn replay(&self, observer: &mut Observer) -> std::io::Result<()> {
        for run in &self.runs {
            let names: Vec<&str> = run.cases.iter().map(|case| case.name.as_str()).collect();
            observer(Event::RunStarted(run, &names))?;
            run.cases.iter().try_for_each(|case| observer(Event::CaseJudged(run, case)))?;
            observer(Event::RunFinished(run))?;
        }
        Ok(())
    }
}
