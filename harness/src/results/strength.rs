//! What the runs of a `verify` show of the cases: whether they tell right solutions from wrong ones
//! with room to spare.

use std::time::Duration;

use super::{CaseResult, Purpose, Report, Role, Run, Standing};
use crate::text;
use crate::units::Time;
use crate::verdict::{Expectation, Verdict};

/// The limit should be this many times what a right solution takes,
const ROOM_FOR_THE_RIGHT: f64 = 2.0;
/// and a solution that is meant to be too slow should take this many times the limit.
pub const ROOM_FOR_THE_SLOW: f64 = 1.5;

impl CaseResult {
    /// Whether it is over the limit by so little that another machine might let it through.
    pub(super) fn is_barely_too_slow(&self, limit: Duration) -> bool {
        limit < self.cpu && self.cpu < limit.mul_f64(ROOM_FOR_THE_SLOW)
    }
}

impl Report {
    /// For a whole result, and not a shard.
    pub fn note_weaknesses(&mut self) {
        if self.command == Purpose::Verify && self.complete && self.shard.is_none() {
            let notes =
                Vec::from_iter(self.problems().flat_map(|runs| {
                    on_the_time_limit(runs).into_iter().chain(on_lone_cases(runs))
                }));
            self.notes.extend(notes);
        }
    }
}

fn solutions(runs: &[Run]) -> impl Iterator<Item = &Run> {
    runs.iter().filter(|run| run.role == Role::Solution && run.standing() == Standing::AsExpected)
}

fn is_right(run: &Run) -> bool {
    run.expected.as_ref().is_some_and(Expectation::is_acceptance)
}

/// Those in which people state limits, from the smallest up.
fn round_limits() -> impl Iterator<Item = Duration> + Clone {
    let tenths = [1, 2, 3, 5, 7, 10, 15, 20, 25].into_iter().chain((30..864_000).step_by(10));
    tenths.map(|tenths| Duration::from_millis(100 * tenths))
}

fn on_the_time_limit(runs: &[Run]) -> Option<String> {
    let (problem, limit) = (&runs[0].problem, runs[0].time_limit);
    let timed = || solutions(runs).filter_map(|run| Some((run.slowest()?, run)));
    let fails_only_barely = |run: &Run| {
        run.cases.iter().all(|case| !case.verdict.is_failure() || case.is_barely_too_slow(limit))
    };
    let right = timed().filter(|(_, run)| is_right(run)).max_by_key(|(case, _)| case.cpu);
    let slow = timed()
        .filter(|(case, run)| {
            run.must_time_out() && case.is_barely_too_slow(limit) && fails_only_barely(run)
        })
        .min_by_key(|(case, _)| case.cpu);
    let least = right.map_or(Duration::ZERO, |(case, _)| case.cpu.mul_f64(ROOM_FOR_THE_RIGHT));
    let takes = |(case, run): (&CaseResult, &Run)| {
        format!("{} takes {} on {}", run.solution, Time(case.cpu), case.name)
    };
    let facts = [
        right
            .filter(|_| least > limit)
            .map(|right| format!("{}, and should take at most half of it", takes(right))),
        slow.map(|slow| format!("{}, and should be too slow by half", takes(slow))),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten());
    let mut roomy = round_limits().skip_while(|&limit| limit < least);
    let suggestion = match slow {
        _ if facts.is_empty() => return None,
        Some((case, _)) => {
            roomy.take_while(|limit| limit.mul_f64(ROOM_FOR_THE_SLOW) <= case.cpu).last()
        }
        None => roomy.next(),
    };
    let cure = suggestion.map_or(
        "No limit has room for both: add cases that set them further apart".into(),
        |limit| format!("Try time-limit = \"{}s\"", limit.as_secs_f64()),
    );
    Some(format!(
        "the time limit of {problem}, {}, is tight: {}. {cure}",
        Time(limit),
        facts.join("; ")
    ))
}

/// Of the wrong solutions that were judged on every case.
fn on_lone_cases(runs: &[Run]) -> Option<String> {
    let lone_case = |run: &Run| {
        let mut failures = run.cases.iter().filter(|case| case.verdict != Verdict::Accepted);
        let only = failures.next().filter(|_| failures.next().is_none())?;
        Some(format!("{} by {}", run.solution, only.name))
    };
    let whole = solutions(runs).filter(|run| {
        run.total_cases > 1 && run.cases.len() == run.total_cases && run.is_meant_to_fail()
    });
    let found = Vec::from_iter(whole.filter_map(lone_case));
    (!found.is_empty()).then(|| {
        format!("in {}, caught by only one case: {}", runs[0].problem, text::some_of(found.iter()))
    })
}

impl Run {
    pub fn must_time_out(&self) -> bool {
        let mut demands = self.expected.iter().flat_map(Expectation::verdicts);
        demands.any(|(_, demand)| {
            demand.required.contains(&Verdict::TimeLimit)
                && !demand.required.contains(&Verdict::Accepted)
        })
    }

    fn is_meant_to_fail(&self) -> bool {
        let mut demands = self.expected.iter().flat_map(Expectation::verdicts);
        !demands
            .any(|(group, demand)| group.is_none() && demand.required.contains(&Verdict::Accepted))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each solution has what is expected of it and its time on each case, against a limit of 1 s.
    fn notes(solutions: &[(&str, &[u64])]) -> String {
        let run = |&(expected, times): &(&str, &[u64])| {
            let case = |(index, &time): (usize, &u64)| {
                let verdict = if time > 1000 { "TLE" } else { "AC" };
                json!({"name": index.to_string(), "index": index, "verdict": verdict, "cpu_ms": time, "wall_ms": time, "memory_kib": 1})
            };
            json!({
                "problem": "p", "solution": expected, "role": "solution", "verdict": "AC", "expected": expected,
                "time_limit_ms": 1000, "memory_limit_kib": 1, "rerun": "", "total_cases": 3,
                "cases": Vec::from_iter(times.iter().enumerate().map(case)),
            })
        };
        let runs = serde_json::from_value(solutions.iter().map(run).collect()).unwrap();
        let mut report = Report { runs, ..Report::new(Purpose::Verify) };
        report.note_weaknesses();
        report.notes.join("\n")
    }

    #[test]
    fn a_limit_is_suggested_where_one_has_room_on_both_sides() {
        assert_eq!(notes(&[("AC", &[500]), ("TLE", &[1200, 1500]), ("AC or TLE", &[1100])]), "");
        assert!(notes(&[("AC", &[10, 700]), ("TLE", &[1500])]).ends_with(
            "AC takes 700 ms on 1, and should take at most half of it. Try time-limit = \"1.5s\""
        ));
        assert!(
            notes(&[("AC", &[100]), ("TLE", &[1100, 1200])]).ends_with("Try time-limit = \"0.7s\"")
        );
        assert!(notes(&[("AC", &[450]), ("TLE", &[1200])]).contains("No limit has room for both"));
    }

    #[test]
    fn a_lone_case_is_named_only_if_all_were_judged() {
        assert_eq!(notes(&[("TLE", &[1, 1, 2000])]), "in p, caught by only one case: TLE by 2");
        assert_eq!(
            notes(&[("TLE", &[1, 2000]), ("TLE", &[1, 1200, 2000]), ("AC or TLE", &[1, 1, 2000])]),
            ""
        );
    }
}
