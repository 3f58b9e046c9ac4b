//! Times solutions against each other: one run at a time, taking turns on each case.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::compile::Source;
use crate::judge::Workshop;
use crate::results::{CaseResult, Event, Observer, Report, Role, Run, median};
use crate::schedule::{self, Entry, Plan, Runner, Suite};

const MOST_ROUNDS: usize = 100;

/// The programs that judge.toml holds to be right, each once.
pub fn accepted_entries(suite: &Arc<Suite>) -> Vec<Entry> {
    let problem = &suite.problem;
    let others = problem
        .expect
        .iter()
        .filter(|(_, expected)| expected.is_acceptance())
        .map(|(path, _)| path);
    let solutions = problem.solution.iter().chain(others).map(|path| (path, Role::Solution));
    let mut entries: Vec<Entry> = Vec::new();
    for (path, role) in
        solutions.chain(problem.references.iter().map(|path| (path, Role::Reference)))
    {
        let source = Source::Path(path.clone());
        if entries.iter().all(|entry| entry.source != source) {
            entries.push(Entry::new(suite, source, role));
        }
    }
    entries
}

/// Spends about `budget` on each problem, but always finishes one round.
pub fn bench(
    workshop: &Workshop,
    plan: &Plan,
    budget: Duration,
    observer: &mut Observer,
) -> Report {
    let (mut runs, runners) = schedule::prepare(workshop, plan, observer);
    let cancel = workshop.pool().cancel();
    let mut contenders: Vec<_> = runs
        .iter_mut()
        .zip(&runners)
        .filter_map(|(run, runner)| Some((run, runner.as_ref()?)))
        .collect();
    for rivals in contenders.chunk_by_mut(|a, b| a.0.problem == b.0.problem) {
        let (started, chosen) = (Instant::now(), &rivals[0].1.entry.suite.chosen);
        // The first start of a program reads it from disk.
        for (&index, (_, runner)) in chosen.iter().take(1).cycle().zip(&*rivals) {
            runner.judge(index, Duration::ZERO);
        }
        for round in 0..MOST_ROUNDS {
            let round_started = Instant::now();
            _ = observer(Event::Judging(chosen.len() * rivals.len()));
            for (position, &index) in chosen.iter().enumerate() {
                // Whoever goes first finds the caches coldest, so each does in turn.
                for turn in 0..rivals.len() {
                    let (run, runner) = &mut rivals[(round + position + turn) % rivals.len()];
                    if is_sound(run) && !cancel.is_set() {
                        time_case(run, runner, position, index, workshop, observer);
                    }
                }
            }
            let out_of_time = started.elapsed() + round_started.elapsed() > budget;
            if out_of_time || cancel.is_set() {
                break;
            }
        }
    }

    let complete = !cancel.is_set();
    for run in &mut runs {
        let sound = is_sound(run);
        for case in &mut run.cases {
            if !sound {
                case.rounds.clear();
            } else {
                case.cpu = median(case.rounds.iter().copied());
            }
        }
        run.conclude(complete);
    }
    Report { complete, runs, ..schedule::blank_report(workshop, plan) }
}

/// The first result that is a failure ends a run, and is put last in it.
fn is_sound(run: &Run) -> bool {
    run.cases.last().is_none_or(|case| !case.verdict.is_failure())
}

fn time_case(
    run: &mut Run,
    runner: &Runner,
    position: usize,
    index: usize,
    workshop: &Workshop,
    observer: &mut Observer,
) {
    let result = runner.judge(index, Duration::ZERO);
    if workshop.pool().cancel().is_set() {
        return;
    }
    _ = observer(Event::CaseJudged(run, &result));
    match run.cases.get_mut(position) {
        Some(known) if !result.verdict.is_failure() => {
            known.rounds.push(result.cpu);
            known.memory = known.memory.max(result.memory);
            known.wall = known.wall.min(result.wall);
        }
        _ => {
            run.cases.truncate(position);
            run.cases.push(CaseResult { rounds: vec![result.cpu], ..result });
        }
    }
}
