//! Takes results in whatever order they finish, and passes them on in the order of the plan.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};

use crate::results::{CaseResult, Event, ExcerptCount, Observer, Outlook, Run};

/// A place in the order of judging: a run, and a position among the cases that it is to have.
pub type Position = (usize, usize);

pub struct Collector<'a> {
    /// Each run, with the names of the cases that it is to have.
    runs: Vec<(Run, Vec<&'a str>)>,
    fail_fast: bool,
    observer: &'a mut Observer<'a>,
    early: BTreeMap<Position, CaseResult>,
    /// The run whose results are being passed on.
    current: usize,
    state: State,
}

enum State {
    BetweenRuns,
    InRun(ExcerptCount, Outlook),
    /// By `--fail-fast`.
    GaveUp,
}

impl<'a> Collector<'a> {
    pub fn new(
        runs: Vec<(Run, Vec<&'a str>)>,
        fail_fast: bool,
        observer: &'a mut Observer<'a>,
    ) -> Self {
        Collector {
            runs,
            fail_fast,
            observer,
            early: BTreeMap::new(),
            current: 0,
            state: State::BetweenRuns,
        }
    }

    /// Breaks when no more results are wanted.
    pub fn take(&mut self, position: Position, result: CaseResult) -> ControlFlow<()> {
        if position.0 >= self.current {
            self.early.insert(position, result);
        }
        self.pass_on()
    }

    /// Passes on all that is next in order. Call it first of all, for the runs that have no cases.
    pub fn pass_on(&mut self) -> ControlFlow<()> {
        while let Some((run, names)) = self.runs.get_mut(self.current) {
            let ends_run = |case: &CaseResult| run.ends_at(case, self.fail_fast);
            let is_over = run.cases.len() == names.len() || run.cases.last().is_some_and(ends_run);
            let told = match &mut self.state {
                State::GaveUp => break,
                State::BetweenRuns => {
                    self.state = State::InRun(ExcerptCount::default(), Outlook::of(run));
                    (self.observer)(Event::RunStarted(run, names))
                }
                State::InRun(..) if is_over => self.close_run(true),
                State::InRun(excerpts, outlook) => {
                    let Some(mut result) = self.early.remove(&(self.current, run.cases.len()))
                    else {
                        break;
                    };
                    outlook.take_in_order(run.cases.len(), &mut result);
                    let told = (self.observer)(Event::CaseJudged(run, &result));
                    excerpts.trim(&mut result);
                    run.cases.push(result);
                    told
                }
            };
            if told.is_err() {
                return Break(());
            }
        }
        if let State::GaveUp = self.state { Break(()) } else { Continue(()) }
    }

    /// The runs so far, and whether the work came to its proper end.
    pub fn finish(mut self) -> (Vec<Run>, bool) {
        let is_complete = matches!(self.state, State::GaveUp) || self.current == self.runs.len();
        if let State::InRun(..) = self.state {
            _ = self.close_run(false);
        }
        (self.runs.into_iter().take(self.current).map(|(run, _)| run).collect(), is_complete)
    }

    fn close_run(&mut self, is_complete: bool) -> std::io::Result<()> {
        let (run, _) = &mut self.runs[self.current];
        run.conclude(is_complete, self.fail_fast);
        self.current += 1;
        self.state = if run.ends_plan(self.fail_fast) { State::GaveUp } else { State::BetweenRuns };
        (self.observer)(Event::RunFinished(run))
    }
}
