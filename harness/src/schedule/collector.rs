//! Takes results in whatever order they finish, and passes them on in the order of the plan.

use std::collections::BTreeMap;

use super::Plan;
use crate::exec::Cancel;
use crate::results::{CaseResult, Event, MOST_EVIDENCE, Observer, Run, Standing};

/// A place in the order of judging: an entry of the plan, and a position among its cases.
pub type Turn = (usize, usize);

pub struct Collector<'a> {
    plan: &'a Plan,
    /// The cases of each entry.
    work: &'a [Vec<usize>],
    observer: &'a mut Observer<'a>,
    cancel: &'a Cancel,
    runs: Vec<Run>,
    early: BTreeMap<Turn, CaseResult>,
    /// The entry whose results are being passed on, and how much of them it has kept.
    current: usize,
    evidence_kept: usize,
    remarks_kept: usize,
    started: bool,
    /// Whether `--fail-fast` has ended the work.
    gave_up: bool,
}

impl<'a> Collector<'a> {
    pub fn new(
        plan: &'a Plan,
        work: &'a [Vec<usize>],
        runs: Vec<Run>,
        observer: &'a mut Observer<'a>,
        cancel: &'a Cancel,
    ) -> Self {
        let early = BTreeMap::new();
        let mut collector = Collector {
            plan,
            work,
            observer,
            cancel,
            runs,
            early,
            current: 0,
            evidence_kept: 0,
            remarks_kept: 0,
            started: false,
            gave_up: false,
        };
        collector.pass_on();
        collector
    }

    pub fn take(&mut self, turn: Turn, result: CaseResult) {
        // A program that was cancelled has no verdict.
        if !self.cancel.is_set() && turn.0 >= self.current {
            self.early.insert(turn, result);
            self.pass_on();
        }
    }

    /// The runs so far, and whether the work came to its proper end.
    pub fn finish(mut self) -> (Vec<Run>, bool) {
        let complete = self.gave_up || self.current == self.runs.len();
        if self.started {
            self.close_run(false);
        }
        self.runs.truncate(self.current);
        (self.runs, complete)
    }

    fn pass_on(&mut self) {
        while self.current < self.runs.len() && !self.cancel.is_set() {
            let (entry, work) = (&self.plan.entries[self.current], &self.work[self.current]);
            let run = &mut self.runs[self.current];
            if !std::mem::replace(&mut self.started, true) {
                let names: Vec<&str> =
                    work.iter().map(|&index| entry.suite.cases[index].name.as_str()).collect();
                tell(self.observer, self.cancel, Event::RunStarted(run, &names));
            }
            let is_over = |case: &CaseResult| ends_run(self.plan, self.current, case);
            if run.cases.len() == work.len() || run.cases.last().is_some_and(is_over) {
                self.close_run(true);
                continue;
            }

            let Some(mut result) = self.early.remove(&(self.current, run.cases.len())) else {
                return;
            };
            tell(self.observer, self.cancel, Event::CaseJudged(run, &result));
            self.evidence_kept += usize::from(result.evidence.is_some());
            self.remarks_kept += usize::from(result.remarks.is_some());
            result.evidence.take_if(|_| self.evidence_kept > MOST_EVIDENCE);
            result.remarks.take_if(|_| self.remarks_kept > MOST_EVIDENCE);
            run.cases.push(result);
        }
    }

    fn close_run(&mut self, complete: bool) {
        let run = &mut self.runs[self.current];
        run.conclude(complete);
        tell(self.observer, self.cancel, Event::RunFinished(run));
        if complete && self.plan.fail_fast && run.standing() != Standing::AsExpected {
            self.gave_up = true;
            self.cancel.set();
        }
        (self.current, self.evidence_kept, self.started) = (self.current + 1, 0, false);
        self.remarks_kept = 0;
    }
}

/// Whether there is no need to judge the cases of `entry` that come after this one.
pub fn ends_run(plan: &Plan, entry: usize, case: &CaseResult) -> bool {
    match &plan.entries[entry].expected {
        Some(expected) => {
            expected.is_settled_by(case.verdict)
                || (plan.fail_fast && !expected.is_first && !expected.permits(case.verdict))
        }
        None => plan.fail_fast && case.verdict.is_failure(),
    }
}

fn tell(observer: &mut Observer, cancel: &Cancel, event: Event) {
    if observer(event).is_err() {
        cancel.set();
    }
}
