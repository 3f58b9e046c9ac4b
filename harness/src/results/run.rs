//! One program on the cases of one problem, and how its result follows from theirs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{CaseResult, GroupResult, MOST_EVIDENCE, Standing, wire};
use crate::units::ByteSize;
use crate::verdict::{Clause, Demand, Expectation, Objective, Points, Ruling, Verdict, Verdicts};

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contestant: Option<String>,
    pub role: Role,
    #[serde(flatten, with = "wire::conclusion")]
    pub conclusion: Conclusion,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Expectation>,
    /// Absent if it depends on a case that was left out, or could not be decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<Points>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_score: Option<Points>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    /// Whether a case is judged even if it cannot change the result.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub judges_all: bool,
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

impl Run {
    /// Whether no case after this one needs judging.
    pub fn ends_at(&self, case: &CaseResult, fail_fast: bool) -> bool {
        let can_settle = !self.has_scores() && !self.judges_all;
        let Some(expected) = &self.expected else {
            return (fail_fast || (can_settle && self.contestant.is_some()))
                && case.verdict.is_failure();
        };
        let refuses = |demand: &Verdicts| !demand.is_first && !demand.permits(case.verdict);
        (can_settle
            && expected.is_settled_by(case.verdict)
            && !(self.must_time_out() && case.is_barely_too_slow(self.time_limit)))
            || (fail_fast && self.demands_on(case).any(|(_, demand)| refuses(demand)))
    }

    /// Makes the result from its cases, which must be in order. One run and merged shards both end
    /// here, so they cannot differ. What was cut short has not earned AC.
    pub fn conclude(&mut self, is_complete: bool, fail_fast: bool) {
        self.skip_what_is_lost();
        let last = self.cases.iter().position(|case| self.ends_at(case, fail_fast));
        self.cases.truncate(last.map_or(usize::MAX, |last| last + 1));
        self.settle_scores();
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

    /// The cases that were not skipped.
    pub fn judged(&self) -> impl DoubleEndedIterator<Item = &CaseResult> {
        self.cases.iter().filter(|case| case.verdict != Verdict::Skipped)
    }

    pub fn place_of_group(&self, name: &str) -> Option<usize> {
        self.groups.iter().position(|group| group.name == name)
    }

    fn is_in(&self, case: &CaseResult, group: Option<&str>) -> bool {
        group.is_none_or(|name| case.groups.iter().any(|&place| self.groups[place].name == name))
    }

    fn demands_on(&self, case: &CaseResult) -> impl Iterator<Item = (Option<&str>, &Verdicts)> {
        let all = self.expected.iter().flat_map(Expectation::verdicts);
        all.filter(|(group, _)| self.is_in(case, *group))
    }

    /// Whether one of its cases, or the next to be added, has a verdict that it should not have.
    pub fn is_amiss(&self, case: &CaseResult) -> bool {
        if self.expected.is_none() || case.verdict == Verdict::Fail {
            return case.verdict.is_failure();
        }
        let is_excused = |group, demand: &Verdicts| {
            let mut earlier = self.cases.iter().take_while(|earlier| earlier.index != case.index);
            // The first failure may be among the cases that were left out.
            earlier.clone().count() < case.index
                || earlier.any(|earlier| {
                    demand.required.contains(&earlier.verdict) && self.is_in(earlier, group)
                })
        };
        self.demands_on(case).any(|(group, demand)| {
            !(demand.permits(case.verdict) || (demand.is_first && is_excused(group, demand)))
        })
    }

    /// What is expected may depend on a case that was left out, and then it is not held against it.
    fn shows(&self, Clause { group, demand }: &Clause) -> bool {
        let is_whole = self.total_cases > 0 && self.cases.len() == self.total_cases;
        let group = group.as_deref();
        match demand {
            Demand::Verdicts(demand) => {
                let mut own = self.cases.iter().filter(|case| self.is_in(case, group));
                !is_whole || own.any(|case| demand.required.contains(&case.verdict))
            }
            Demand::Score(range) => {
                let place = group.and_then(|name| self.place_of_group(name));
                let score = place.map_or(self.score, |place| self.groups[place].score);
                !is_whole || score.is_some_and(|score| range.contains(score))
            }
        }
    }

    pub fn standing(&self) -> Standing {
        let holds = match (&self.conclusion, &self.expected) {
            _ if self.verdict() == Verdict::Fail => return Standing::Undecided,
            // Standings expect nothing of anybody.
            _ if self.contestant.is_some() => true,
            (Conclusion::NeverRan(_), None) => false,
            (Conclusion::NeverRan(ruling), Some(expected)) => {
                expected.verdicts().any(|(_, demand)| demand.permits(ruling.verdict))
            }
            _ if self.cases.iter().any(|case| self.is_amiss(case)) => false,
            (_, expected) => {
                expected.iter().flat_map(|expected| &expected.0).all(|clause| self.shows(clause))
            }
        };
        if holds { Standing::AsExpected } else { Standing::Unexpected }
    }

    /// Whether it has something to mend, as a contestant's may without being unexpected.
    pub fn has_fallen_short(&self) -> bool {
        self.standing() != Standing::AsExpected
            || (self.contestant.is_some() && self.verdict().is_failure())
    }

    pub fn slowest(&self) -> Option<&CaseResult> {
        self.judged().rev().max_by_key(|case| case.cpu)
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
