//! An entry of a plan, built and ready to be run on its cases.

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};

use super::{Entry, Plan};
use crate::catalog::CaseData;
use crate::check::JuryMember;
use crate::compile::{BuildError, Program, Source};
use crate::config::JuryProgram;
use crate::exec::Blob;
use crate::judge::{Candidate, Detail, Engine, Judge};
use crate::process::Usage;
use crate::results::{
    CaseResult, Conclusion, Event, Evidence, Observer, ROOM_FOR_THE_SLOW, Role, Run,
};
use crate::text::Room;

use crate::verdict::{Ruling, Verdict};

pub struct ReadyEntry<'a> {
    pub entry: &'a Entry,
    /// Its result before any case is judged.
    pub blank: Run,
    judge: Judge<'a>,
    program: Arc<Program>,
    detail: Detail,
}

/// Builds everything. Each entry gets its blank result and its program, or a result that says why not.
pub fn prepare<'a>(
    engine: &'a Engine,
    plan: &'a Plan,
    observer: &mut Observer,
) -> (Vec<Run>, Vec<Option<ReadyEntry<'a>>>) {
    let observer = Mutex::new(observer);
    engine.build_ahead(&plan.targets(engine), |target| {
        _ = observer.lock().unwrap()(Event::Building(&target.source.to_string()));
    });
    let prepare = |entry: &'a Entry| {
        let mut run = entry.blank_run(plan);
        let ready = ReadyEntry::new(engine, entry, run.clone(), plan.detail);
        match &ready {
            Ok(ready) => run.warnings.clone_from(&ready.program.warnings),
            // A build that was cancelled says nothing of the program.
            Err(_) if engine.pool().cancel().is_set() => {}
            Err(ruling) => run.conclusion = Conclusion::NeverRan(ruling.clone()),
        }
        (run, ready.ok())
    };
    plan.entries.iter().map(prepare).unzip()
}

fn cannot_be_read(path: &Path) -> bool {
    !path.is_dir() && File::open(path).is_err()
}

fn failure(error: anyhow::Error) -> Ruling {
    Ruling::failure(format!("{error:#}"))
}

impl<'a> ReadyEntry<'a> {
    fn new(
        engine: &'a Engine,
        entry: &'a Entry,
        blank: Run,
        detail: Detail,
    ) -> Result<ReadyEntry<'a>, Ruling> {
        let built = entry
            .target(engine)
            .map_or(Ok(Arc::default()), |target| engine.builder().build(&target));
        let program = built.map_err(|error| {
            let is_own_fault = match error {
                BuildError::Rejected(_) => entry.role == Role::Solution,
                BuildError::Unsupported { .. } => entry.contestant.is_some(),
                BuildError::NoTool { .. } => false,
                BuildError::Failed(_) => {
                    entry.contestant.is_some()
                        && entry.source.as_ref().and_then(Source::path).is_some_and(cannot_be_read)
                }
            };
            Ruling::new(
                if is_own_fault { Verdict::CompileError } else { Verdict::Fail },
                error.to_string(),
            )
        })?;
        Ok(ReadyEntry {
            entry,
            blank,
            judge: Judge::new(engine, &entry.suite.problem).map_err(failure)?,
            program,
            detail,
        })
    }

    /// Whatever goes wrong in the harness becomes FAIL.
    pub fn judge(&self, index: usize, grace: Duration) -> CaseResult {
        // One that is meant to be too slow goes on for long enough to show whether it clearly is.
        let margin = self
            .blank
            .must_time_out()
            .then(|| self.blank.time_limit.mul_f64(ROOM_FOR_THE_SLOW - 1.0));
        let (name, grace) =
            (&self.entry.suite.cases[index].name, grace.max(margin.unwrap_or_default()));
        let result = self
            .try_judge(index, grace)
            .unwrap_or_else(|error| CaseResult::new(name, index, failure(error), Usage::default()));
        CaseResult { groups: self.groups_of(index).into(), ..result }
    }

    pub fn note(&self) -> Option<String> {
        Some(format!("in {}, {}", self.blank.problem, self.program.note.as_ref()?))
    }

    /// Those that the case counts towards. A validator's result has none.
    pub fn groups_of(&self, index: usize) -> &[usize] {
        if self.blank.groups.is_empty() { &[] } else { &self.entry.suite.groups_of[index] }
    }

    fn try_judge(&self, index: usize, grace: Duration) -> Result<CaseResult> {
        let case = &self.entry.suite.cases[index];
        let opened = SystemTime::now();
        let result = CaseData::open(case, self.judge.problem())
            .and_then(|data| self.judge_data(data, index, grace));
        if !result.as_ref().is_ok_and(|result| result.verdict == Verdict::Accepted) {
            ensure!(
                !case.has_changed_since(opened),
                "the case was rewritten while it was being judged: run it again"
            );
        }
        result
    }

    fn validate(&self, judge: &Judge, input: &Blob) -> Result<(Ruling, Usage)> {
        let Some(source) = &self.entry.source else {
            let objection = judge.objection_of_the_description(input)?;
            let ruling = objection
                .map_or(Ruling::accepted(), |reason| Ruling::new(Verdict::Invalid, reason));
            return Ok((ruling, Usage::default()));
        };
        let is_this = |terms: &&JuryProgram| Some(&*terms.path) == source.path();
        let terms =
            self.judge.problem().validators.iter().find(is_this).context("no such validator")?;
        judge.validate(&JuryMember { program: self.program.clone(), terms }, input)
    }

    fn judge_data(
        &self,
        CaseData { input, answer }: CaseData,
        index: usize,
        grace: Duration,
    ) -> Result<CaseResult> {
        let case = &self.entry.suite.cases[index];
        let judge = self.judge.within(&self.entry.suite.groups_of[index])?;
        let result = |ruling, usage, evidence: Option<Evidence>| CaseResult {
            evidence: evidence.map(Box::new),
            ..CaseResult::new(&case.name, index, ruling, usage)
        };
        if self.entry.role == Role::Validator {
            let (ruling, usage) = self.validate(&judge, &input)?;
            let input = ruling.verdict.is_failure().then(|| input.head(Room::INPUT)).transpose()?;
            return Ok(result(
                ruling,
                usage,
                input.map(|input| Evidence { input: Some(input), ..Evidence::default() }),
            ));
        }

        let answer = match answer {
            None if judge.problem().answering_reference().is_some() => {
                self.entry.suite.answers.answer(index, &input, || judge.reference_answer(&input))?
            }
            recorded => recorded,
        };
        let candidate = Candidate {
            program: &self.program,
            limits: self.detail.limits(self.entry.limits()),
            grace,
            is_reference: self.entry.role == Role::Reference,
            is_timed: true,
        };
        let mut trial = match self.entry.role {
            Role::Reference => judge.cross_check(candidate, &input, answer.as_ref())?,
            _ => judge.attempt(candidate, &input, answer.as_ref())?,
        };
        let score = self.blank.weigh(&mut trial.ruling, self.groups_of(index));
        let needs_showing = trial.ruling.verdict != Verdict::Accepted;
        let evidence = needs_showing
            .then(|| trial.evidence(&input, answer.as_ref(), self.detail))
            .transpose()?;
        let remarks = trial.remarks(self.detail)?.map(Box::new);
        Ok(CaseResult { remarks, score, ..result(trial.ruling, trial.outcome.usage, evidence) })
    }
}
