//! Judges again whenever something that a verdict depends on is saved.

mod tracker;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{io, thread};

use anyhow::{Error, Result};

use self::tracker::{Due, Tracker};
use super::Request;
use crate::config::{Config, Diagnostic, Problem};
use crate::exec::Cancel;
use crate::judge::{Detail, Engine};
use crate::report::Terminal;
use crate::results::{Purpose, Standing};
use crate::schedule::{self, Entry, Plan, Suite};
use crate::verdict::Verdict;
use crate::{files, system};

pub enum Status<'a> {
    /// New verdicts are coming, and the old ones may be wiped.
    Starting,
    Watching,
    /// Nothing can be judged until something is saved.
    Stuck(&'a Error),
    /// No longer stuck, and nothing needs judging.
    Recovered,
}

type StatusSink<'a> = dyn FnMut(Status) -> io::Result<()> + 'a;

struct Watch<'a> {
    request: &'a Request,
    fail_fast: bool,
    verbose: bool,
    tracker: Tracker,
    /// By problem.
    failed_cases: HashMap<String, HashSet<String>>,
}

/// How a round of judging ended.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    NothingDue,
    Finished,
    /// By `--fail-fast`.
    Stopped,
    /// By a save or a signal.
    Cancelled,
}

/// Returns when it is interrupted, or on an error that no save can mend.
pub fn watch(
    request: &Request,
    fail_fast: bool,
    verbose: bool,
    tell: &mut StatusSink,
) -> Result<()> {
    let tracker = Tracker::new(&request.config()?.path())?;
    let mut watch = Watch { request, fail_fast, verbose, tracker, failed_cases: HashMap::new() };
    let (mut is_first, mut was_stuck) = (true, false);
    while !system::interrupted() {
        let round = watch.catch_up(tell);
        match round {
            Ok(Round::Cancelled) => {}
            Ok(Round::NothingDue) if was_stuck => tell(Status::Recovered)?,
            Ok(Round::NothingDue) => {}
            Ok(Round::Finished | Round::Stopped) => tell(Status::Watching)?,
            Err(ref error) => {
                let mistake = error.downcast_ref::<Diagnostic>();
                let is_usage = is_first && mistake.is_none() && !request.problems.is_empty();
                if is_usage || files::is_closed_pipe(error) {
                    return round.map(drop);
                }
                watch.tracker.follow_obstacles(
                    mistake.and_then(|mistake| mistake.missing_file.as_deref()),
                    request,
                )?;
                tell(Status::Stuck(error))?;
            }
        }
        (is_first, was_stuck) = (false, round.is_err());
        if !matches!(round, Ok(Round::Cancelled)) {
            watch.tracker.wait_for_a_change(|| false);
        }
        watch.tracker.wait_for_quiet();
    }
    Ok(())
}

impl Watch<'_> {
    /// What was just saved is judged first, and by itself, so that it waits for no other build.
    fn catch_up(&mut self, tell: &mut StatusSink) -> Result<Round> {
        let config = self.request.config()?;
        let problems = self.request.problems(&config)?;
        if !self.request.filters.is_empty() {
            // A filter need only match in some problem, and not in those that are due.
            self.request.suites(&config)?;
        }
        self.tracker.follow(
            problems,
            config.languages()?.digest(),
            &self.request.attempt_paths(),
        )?;
        let mut round = Round::NothingDue;
        for due in [Due::Now, Due::Later] {
            let problems = self.tracker.problems_due(due);
            if !problems.is_empty() && matches!(round, Round::NothingDue | Round::Finished) {
                if round == Round::NothingDue {
                    tell(Status::Starting)?;
                }
                round = self.judge(&config, problems)?;
            }
        }
        Ok(round)
    }

    fn judge(&mut self, config: &Config, problems: Vec<Problem>) -> Result<Round> {
        let names: Vec<String> = problems.iter().map(|problem| problem.name.clone()).collect();
        let mut suites = Suite::gather(problems, &self.request.filters)?;
        for suite in &mut suites {
            let failed = self.failed_cases.entry(suite.problem.name.clone()).or_default();
            suite.chosen.sort_by_key(|&index| !failed.contains(&*suite.cases[index].name));
        }
        let plan = self.request.plan(config, Purpose::Run, suites, Entry::own_solution);
        let detail = self.request.detail(&plan, self.verbose);
        let plan = Plan { fail_fast: self.fail_fast, detail, ..plan };
        let cancel = Cancel::new()?;
        let engine = Engine::new(config, plan.problems(), self.request.options, cancel.clone())?;

        names.iter().for_each(|name| self.tracker.start_judging(name));
        let (mut terminal, is_over) = (
            Terminal::new(Purpose::Run, detail == Detail::Whole, anstream::stdout()),
            AtomicBool::new(false),
        );
        let (report, was_saved) = thread::scope(|scope| {
            let looking = scope.spawn(|| {
                let was_saved = self.tracker.wait_for_a_change(|| is_over.load(Relaxed));
                if was_saved {
                    cancel.set();
                }
                was_saved
            });
            let report = schedule::carry_out(&engine, &plan, &mut |event| terminal.observe(event));
            is_over.store(true, Relaxed);
            looking.thread().unpark();
            (report, looking.join().expect("the tracker does not panic"))
        });
        terminal.finish(&report)?;

        let finished = report.runs.len().saturating_sub(usize::from(!report.complete));
        for (entry, run) in plan.entries.iter().zip(&report.runs).take(finished) {
            let (name, targets) = (&entry.suite.problem.name, entry.targets(&engine));
            self.tracker.learn(
                name,
                targets.map(|target| (engine.builder().dependencies_of(&target), target)),
            );
            let failed = self.failed_cases.entry(name.clone()).or_default();
            run.cases.iter().for_each(|case| _ = failed.remove(&case.name));
            let failures = run.cases.iter().filter(|case| case.verdict != Verdict::Accepted);
            failed.extend(failures.map(|case| case.name.clone()));
        }
        let left_over = &plan.entries[finished..];
        left_over.iter().for_each(|entry| self.tracker.put_off(&entry.suite.problem.name));
        Ok(match left_over {
            _ if was_saved
                || !report.complete
                || !self.tracker.problems_due(Due::Now).is_empty() =>
            {
                Round::Cancelled
            }
            [] if !self.fail_fast || report.standing() == Standing::AsExpected => Round::Finished,
            _ => Round::Stopped,
        })
    }
}
