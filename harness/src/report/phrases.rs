//! The words that every format uses. All that is returned here is safe to show.

use std::collections::BTreeMap;

use crate::results::{CaseResult, Contrast, Purpose, Report, Rivalry, Role, Run, Standing, Timing};
use crate::text::{self, count};
use crate::units::Time;
use crate::verdict::Verdict;
use crate::words;

pub fn problem(run: &Run) -> String {
    let title = run.title.as_ref().filter(|&title| *title != run.problem);
    text::printable(&title.map_or(run.problem.clone(), |title| format!("{}: {title}", run.problem)))
}

pub fn program(run: &Run) -> String {
    let role = match run.role {
        Role::Solution => "",
        Role::Reference => " (reference)",
        Role::Validator => " (validator)",
    };
    text::printable(&run.solution) + role
}

pub fn verdict(run: &Run, verdict: Verdict) -> String {
    if (run.role, verdict) == (Role::Validator, Verdict::Accepted) {
        "valid".into()
    } else {
        verdict.to_string()
    }
}

/// "38 cases (36 AC, 2 WA), as expected".
pub fn tally(run: &Run) -> String {
    let mut counts = BTreeMap::new();
    run.verdicts().for_each(|verdict| *counts.entry(verdict).or_insert(0) += 1);
    let mut tally = match run.cases.len() {
        _ if run.verdict() == Verdict::CompileError => "does not compile".into(),
        _ if run.why_it_never_ran().is_some() => "could not be judged".into(),
        judged if judged == run.total_cases => count(judged, "case"),
        judged => format!("{judged} of {}", count(run.total_cases, "case")),
    };
    if counts.len() > 1 {
        let parts: Vec<_> =
            counts.iter().map(|(&kind, count)| format!("{count} {}", verdict(run, kind))).collect();
        tally += &format!(" ({})", parts.join(", "));
    }
    if let Some(score) = score(run) {
        tally = format!("{score}; {tally}");
    }
    match run.expected.as_ref().filter(|expected| !expected.is_acceptance()) {
        Some(expected) if run.standing() != Standing::AsExpected => {
            match run.cases.iter().find(|case| run.is_amiss(case)) {
                Some(CaseResult { name, verdict, .. }) => {
                    format!(
                        "{tally}, but {} gets {verdict}, which \"{}\" does not allow",
                        text::printable(name),
                        text::printable(&expected.to_string())
                    )
                }
                None => text::printable(&format!("{tally}, but {expected} was expected")),
            }
        }
        Some(_) if run.verdict().is_failure() => format!("{tally}, as expected"),
        _ => tally,
    }
}

/// "30 of 100 points", or "total 1234, 99.50% of the best so far".
fn score(run: &Run) -> Option<String> {
    let (score, Some(objective)) = (run.score?, run.objective) else {
        return Some(format!("{} of {} points", run.score?, run.max_score?));
    };
    let is_better = |case: &&CaseResult| {
        case.score.zip(case.best).is_some_and(|(score, best)| objective.prefers(score, best))
    };
    let relative = Rivalry::among([run])?
        .relative(run)
        .filter(|_| run.cases.iter().any(|case| case.best.is_some()));
    let relative = relative.map(|share| format!(", {} of the best so far", percent(share)));
    let better = Some(run.cases.iter().filter(is_better).count()).filter(|&better| better > 0);
    let better = better.map(|better| format!(", better on {better}"));
    Some(format!("total {score}{}{}", relative.unwrap_or_default(), better.unwrap_or_default()))
}

pub fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// Only where it says more than the verdict does.
pub fn case_score(run: &Run, case: &CaseResult) -> Option<String> {
    let score = case.score?;
    match run.objective.map(|objective| (objective, case.best)) {
        None => {
            (case.verdict == Verdict::Partial && score.0 > 0.0).then(|| format!("{score} points"))
        }
        Some((_, None)) => Some(format!("{score:>10}")),
        Some((objective, Some(best))) => {
            let remark = if objective.prefers(score, best) { "  new best" } else { "" };
            Some(format!("{score:>10} {:>8}{remark}", percent(objective.relative(score, best))))
        }
    }
}

/// Without the folders that they all start with.
pub fn short_names(names: impl Iterator<Item = String>) -> Vec<String> {
    let names = Vec::from_iter(names);
    let first = names.first().map_or("", String::as_str);
    let starts = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
    let shared = starts.into_iter().find(|start| names.iter().all(|name| name.starts_with(start)));
    names.iter().map(|name| name[shared.map_or(0, str::len)..].into()).collect()
}

/// The slowest case and the peak memory, against the limits.
pub fn extremes(run: &Run) -> Option<String> {
    let slowest = run.slowest().filter(|_| run.role != Role::Validator)?;
    let (time, name, limit) =
        (Time(slowest.cpu), text::printable(&slowest.name), Time(run.time_limit));
    Some(format!(
        "slowest {time} of {limit} ({name}), peak {} of {}",
        run.peak_memory(),
        run.memory_limit
    ))
}

pub fn rerun(run: &Run, case: &CaseResult) -> String {
    text::printable(&format!("{} --case {}", run.rerun, words::quoted(&case.name)))
}

/// The last word on a report.
pub fn conclusion(report: &Report) -> String {
    let amiss = report.runs.iter().filter(|run| run.standing() != Standing::AsExpected).count();
    let unchecked = report
        .runs
        .iter()
        .flat_map(Run::verdicts)
        .filter(|&verdict| verdict == Verdict::Unchecked)
        .count();
    let programs = count(
        report.runs.len(),
        if report.command == Purpose::Verify { "program" } else { "solution" },
    );
    let outcome = match report.standing() {
        _ if !report.complete => "interrupted, so this is incomplete".into(),
        _ if amiss > 0 => format!(
            "{amiss} of {programs} {} not as expected",
            if amiss == 1 { "is" } else { "are" }
        ),
        _ if !report.faults.is_empty() => {
            format!("{} in the cases", count(report.faults.len(), "error"))
        }
        Standing::Undecided => return "nothing to judge".into(),
        _ if report.roster.is_some() && report.shard.is_some() => {
            "`report` makes standings of all the shards".into()
        }
        _ if report.roster.is_some() => {
            let contestants = report.roster.iter().map(|roster| roster.contestants.len()).sum();
            let unchecked =
                if unchecked > 0 { format!(", with {unchecked} unchecked") } else { String::new() };
            format!("{} ranked{unchecked}", count(contestants, "contestant"))
        }
        _ if unchecked > 0 => format!("no failures, but {unchecked} unchecked"),
        _ if report.command == Purpose::Verify => format!("{programs} as expected"),
        _ => "all accepted".into(),
    };
    let empty = report.problems().filter(|runs| runs[0].total_cases == 0).count();
    let empty = if empty > 0 { format!(" ({empty} with no cases)") } else { String::new() };
    let shard =
        report.shard.as_ref().map(|stamp| format!("shard {}, ", stamp.part)).unwrap_or_default();
    format!(
        "{shard}{}{empty}, {} judged: {outcome}",
        count(report.problems().count(), "problem"),
        count(report.judged(), "case")
    )
}

pub const BENCH_COLUMNS: [&str; 6] =
    ["solution", "median", "worst case", "peak", "headroom", "ratio"];

/// The runs of one problem that earned a time, fastest first, each with its row of the table.
pub fn bench_rows(runs: &[Run]) -> Vec<(Timing, [String; 6])> {
    let mut timed: Vec<_> =
        runs.iter().filter_map(|run| Some((run, Timing::of(run)?, run.slowest()?))).collect();
    timed.sort_by_key(|(_, timing, _)| timing.median);
    let row = |(place, &(run, timing, worst)): (usize, &(&Run, Timing, &CaseResult))| {
        let remark = match timing.contrast_with(&timed[place.saturating_sub(1)].1) {
            Contrast::WithinNoise if place > 0 => " (within the noise of the row above)",
            Contrast::TooFewRounds if place > 0 => " (too few rounds to tell: raise --for)",
            _ => "",
        };
        let spread = 100.0 * timing.spread.as_secs_f64() / timing.median.as_secs_f64().max(1e-6);
        let cells = [
            text::printable(&run.solution),
            if timing.rounds > 1 {
                format!("{} ± {spread:.0}%", Time(timing.median))
            } else {
                Time(timing.median).to_string()
            },
            format!("{} ({})", Time(worst.cpu), text::printable(&worst.name)),
            run.peak_memory().to_string(),
            times(run.time_limit.as_secs_f64() / worst.cpu.as_secs_f64().max(1e-6)),
            times(timing.ratio_to(&timed[0].1)) + remark,
        ];
        (timing, cells)
    };
    timed.iter().enumerate().map(row).collect()
}

/// What the figures of [`bench_rows`] are.
pub fn bench_caption(runs: &[Run]) -> Option<String> {
    let (run, timing) = runs.iter().find_map(|run| Some((run, Timing::of(run)?)))?;
    let (rounds, cases) = (count(timing.rounds, "round"), count(run.cases.len(), "case"));
    Some(format!(
        "CPU time a case, from {rounds} of {cases}; the limit is {}",
        Time(run.time_limit)
    ))
}

fn times(ratio: f64) -> String {
    format!("{ratio:.*}×", if ratio < 10.0 { 2 } else { 0 })
}
