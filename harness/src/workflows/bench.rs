//! Times solutions against each other: one run at a time, taking turns on each case.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::compile::Source;
use crate::judge::Engine;
use crate::results::{CaseResult, Event, Observer, Report, Role, Run, median};
use crate::schedule::{self, Entry, Plan, ReadyEntry, Suite};

const MOST_ROUNDS: usize = 100;

/// The programs that judge.toml holds to be right, with no repeats.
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
        if entries.iter().all(|entry| entry.source.as_ref() != Some(&source)) {
            entries.push(Entry::new(suite, source, role));
        }
    }
    entries
}

/// Spends about `budget` on each problem, but always finishes one round.
pub fn bench(engine: &Engine, plan: &Plan, budget: Duration, observer: &mut Observer) -> Report {
    let (mut runs, ready_entries) = schedule::prepare(engine, plan, observer);
    let cancel = engine.pool().cancel();
    let mut contenders: Vec<_> = runs
        .iter_mut()
        .zip(&ready_entries)
        .filter_map(|(run, ready)| Some((run, ready.as_ref()?)))
        .collect();
    for rivals in contenders.chunk_by_mut(|a, b| a.0.problem == b.0.problem) {
        let (started, chosen) = (Instant::now(), &rivals[0].1.entry.suite.chosen);
        // The first start of a program reads it from disk.
        for (&index, (_, ready)) in chosen.iter().take(1).cycle().zip(&*rivals) {
            ready.judge(index, Duration::ZERO);
        }
        for round in 0..MOST_ROUNDS {
            let round_started = Instant::now();
            _ = observer(Event::Judging(chosen.len() * rivals.len()));
            for (position, &index) in chosen.iter().enumerate() {
                // Whoever goes first finds the caches coldest, so each does in turn.
                for turn in 0..rivals.len() {
                    let (run, ready) = &mut rivals[(round + position + turn) % rivals.len()];
                    if is_sound(run) && !cancel.is_set() {
                        time_case(run, ready, position, index, engine, observer);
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
        // A bench is about time alone.
        (run.max_score, run.objective, run.groups) = (None, None, Vec::new());
        run.cases.iter_mut().for_each(|case| case.groups.clear());
        run.conclude(complete, false);
    }
    Report { complete, runs, ..schedule::blank_report(engine, plan) }
}

/// The first result that is a failure ends a run, and is put last in it.
fn is_sound(run: &Run) -> bool {
    run.cases.last().is_none_or(|case| !case.verdict.is_failure())
}

fn time_case(
    run: &mut Run,
    ready: &ReadyEntry,
    position: usize,
    index: usize,
    engine: &Engine,
    observer: &mut Observer,
) {
    let result = ready.judge(index, Duration::ZERO);
    if engine.pool().cancel().is_set() {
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
