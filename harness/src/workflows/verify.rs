//! Proves a problem's cases: the inputs are valid, the references agree with the answers, and each
//! solution gets the verdict that it is meant to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;

use crate::catalog::{Case, CaseData};
use crate::config::Job;
use crate::judge::{Judge, Workshop};
use crate::results::{Purpose, Role};
use crate::schedule::{Entry, Plan, Suite};
use crate::verdict::{Expectation, Verdict};
use crate::{files, text};

pub fn plan(suites: Vec<Suite>) -> Plan {
    let mut plan = Plan::new(Purpose::Verify);
    for suite in suites.into_iter().map(Arc::new) {
        let (problem, name) = (&suite.problem, &suite.problem.name);
        let accepted = |role| {
            let suite = &suite;
            move |path: &Path| {
                Entry::expecting(suite, path, role, Expectation::of(Verdict::Accepted))
            }
        };
        let has_own_expectation =
            |path: &&PathBuf| problem.expect.iter().any(|(other, _)| other == *path);
        plan.entries.extend(problem.programs_for(&[Job::Validator]).map(accepted(Role::Validator)));
        plan.entries.extend(problem.programs_for(&[Job::Reference]).map(accepted(Role::Reference)));
        plan.entries.extend(
            problem
                .solution
                .iter()
                .filter(|path| !has_own_expectation(path))
                .map(PathBuf::as_path)
                .map(accepted(Role::Solution)),
        );
        let others = problem.expect.iter();
        plan.entries.extend(others.map(|(path, verdict)| {
            Entry::expecting(&suite, path, Role::Solution, verdict.clone())
        }));

        plan.notes.extend(suite.notes());
        let missing = [
            (problem.validators.is_empty(), "validator"),
            (problem.references.is_empty(), "reference"),
        ];
        let missing: Vec<_> =
            missing.iter().filter(|(missing, _)| *missing).map(|(_, role)| *role).collect();
        if !missing.is_empty() {
            plan.notes.push(format!(
                "{name} has no {}, so its cases are not fully proved",
                missing.join(" and no ")
            ));
        }
        let unanswered = suite.lacks_answers().count();
        if unanswered > 0 && !problem.references.is_empty() {
            let cases = text::count(unanswered, "case");
            plan.notes
                .push(format!("{name} has no answer for {cases}: `verify --record` writes them"));
        }
    }
    plan
}

/// Writes each missing answer on which the references agree. Returns what became of each.
pub fn record(workshop: &Workshop, suite: &Suite) -> Result<Vec<Result<PathBuf>>> {
    let cases: Vec<&Case> = suite.lacks_answers().collect();
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let judge = Judge::with_whole_jury(workshop, &suite.problem, Vec::new())?;
    Ok(workshop
        .threads()
        .install(|| cases.par_iter().map(|case| record_one(&judge, case)).collect()))
}

fn record_one(judge: &Judge, case: &Case) -> Result<PathBuf> {
    let input = CaseData::open(case, judge.problem())?.input;
    let name = case.input.display();
    let answer = judge
        .verified_answer(&input, None)
        .map_err(|error| error.context(format!("no answer for {name}")))?;
    let Some(answer) = answer else { bail!("no answer for {name}: the problem has no reference") };
    let path = judge.problem().cases.join(format!("{}.out", case.name));
    files::create(&path, &answer.contents()?)?;
    Ok(path)
}
