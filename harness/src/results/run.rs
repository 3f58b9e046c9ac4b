//! One program on the cases of one problem, and how its result follows from theirs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{CaseResult, MOST_EVIDENCE, Standing, wire};
use crate::units::ByteSize;
use crate::verdict::{Expectation, Ruling, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Solution,
    Reference,
    Validator,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub problem: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub solution: String,
    pub role: Role,
    #[serde(flatten, with = "wire::conclusion")]
    pub conclusion: Conclusion,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Expectation>,
    /// What the compiler said of a build that succeeded.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub warnings: String,
    #[serde(rename = "time_limit_ms", with = "wire::milliseconds")]
    pub time_limit: Duration,
    #[serde(rename = "memory_limit_kib", with = "wire::kibibytes")]
    pub memory_limit: ByteSize,
    /// The command that repeats it.
    pub rerun: String,
    /// How many cases the problem has, judged or not.
    pub total_cases: usize,
    pub cases: Vec<CaseResult>,
}

#[derive(Clone, Debug)]
pub enum Conclusion {
    /// It did not compile, or the jury did not.
    NeverRan(Ruling),
    Judged(Verdict),
}

/// Whether no case after one with this verdict needs judging.
pub fn ends_run(expected: Option<&Expectation>, verdict: Verdict, fail_fast: bool) -> bool {
    match expected {
        Some(expected) if expected.is_settled_by(verdict) => true,
        Some(expected) => fail_fast && !expected.is_first && !expected.permits(verdict),
        None => fail_fast && verdict.is_failure(),
    }
}

impl Run {
    /// Makes the result from its cases, which must be in order. One run and merged shards both end
    /// here, so they cannot differ. What was cut short has not earned AC.
    pub fn conclude(&mut self, is_complete: bool, fail_fast: bool) {
        let last = self
            .verdicts()
            .position(|verdict| ends_run(self.expected.as_ref(), verdict, fail_fast));
        self.cases.truncate(last.map_or(usize::MAX, |last| last + 1));
        let mut excerpts = ExcerptCount::default();
        self.cases.iter_mut().for_each(|case| excerpts.trim(case));
        if let Conclusion::Judged(_) = self.conclusion {
            let unfinished = (!is_complete).then_some(Verdict::Unchecked);
            self.conclusion =
                Conclusion::Judged(Verdict::overall(self.verdicts().chain(unfinished)));
        }
    }

    /// Whether no run after this one needs judging.
    pub fn ends_plan(&self, fail_fast: bool) -> bool {
        fail_fast && self.standing() != Standing::AsExpected
    }

    pub fn verdict(&self) -> Verdict {
        let (Conclusion::NeverRan(Ruling { verdict, .. }) | Conclusion::Judged(verdict)) =
            self.conclusion;
        verdict
    }

    pub fn why_it_never_ran(&self) -> Option<&str> {
        if let Conclusion::NeverRan(ruling) = &self.conclusion {
            Some(&ruling.message)
        } else {
            None
        }
    }

    pub fn verdicts(&self) -> impl Iterator<Item = Verdict> + Clone {
        self.cases.iter().map(|case| case.verdict)
    }

    fn permits(&self, verdict: Verdict) -> bool {
        self.expected.as_ref().map_or(!verdict.is_failure(), |expected| expected.permits(verdict))
    }

    /// Whether one of its cases, or the next to be added, has a verdict that it should not have.
    pub fn is_amiss(&self, case: &CaseResult) -> bool {
        let is_excused = |expected: &Expectation| {
            let mut earlier = self.cases.iter().take_while(|earlier| earlier.index != case.index);
            // The first failure may be among the cases that were left out.
            earlier.clone().count() < case.index
                || earlier.any(|earlier| expected.required.contains(&earlier.verdict))
        };
        let can_excuse =
            |expected: &&Expectation| expected.is_first && case.verdict != Verdict::Fail;
        !self.permits(case.verdict)
            && !self.expected.as_ref().filter(can_excuse).is_some_and(is_excused)
    }

    pub fn standing(&self) -> Standing {
        let holds = match (&self.conclusion, &self.expected) {
            _ if self.verdict() == Verdict::Fail => return Standing::Undecided,
            (Conclusion::NeverRan(ruling), _) => self.permits(ruling.verdict),
            _ if self.cases.iter().any(|case| self.is_amiss(case)) => false,
            // The failure that is expected may be on a case that was left out.
            (_, Some(expected)) if self.total_cases > 0 && self.cases.len() == self.total_cases => {
                self.verdicts().any(|verdict| expected.required.contains(&verdict))
            }
            _ => true,
        };
        if holds { Standing::AsExpected } else { Standing::Unexpected }
    }

    pub fn slowest(&self) -> Option<&CaseResult> {
        self.cases.iter().rev().max_by_key(|case| case.cpu)
    }

    pub fn peak_memory(&self) -> ByteSize {
        self.cases.iter().map(|case| case.memory).max().unwrap_or_default()
    }
}

/// Keeps a run's size in bounds, however many of its cases have something to show.
#[derive(Default)]
pub struct ExcerptCount {
    evidence: usize,
    remarks: usize,
}

impl ExcerptCount {
    pub fn trim(&mut self, case: &mut CaseResult) {
        self.evidence += usize::from(case.evidence.is_some());
        self.remarks += usize::from(case.remarks.is_some());
        case.evidence.take_if(|_| self.evidence > MOST_EVIDENCE);
        case.remarks.take_if(|_| self.remarks > MOST_EVIDENCE);
    }
}
