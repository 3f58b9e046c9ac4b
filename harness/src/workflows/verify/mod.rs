//! Proves a problem's cases: the inputs are valid, the references agree with the answers, and each
//! solution gets the verdict that it is meant to.

mod inputs;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;

use crate::catalog::generated::Look;
use crate::catalog::{self, Case, CaseData, Membership};
use crate::config::Duty;
use crate::judge::{Engine, Judge};
use crate::results::{Purpose, Role};
use crate::schedule::{Entry, Plan, Suite};
use crate::verdict::{Expectation, Verdict};
use crate::{files, text};

pub fn plan(suites: Vec<Suite>) -> Plan {
    let mut plan = Plan { purpose: Purpose::Verify, ..Plan::default() };
    for suite in suites.into_iter().filter(|suite| suite.is_wanted).map(Arc::new) {
        let (problem, name) = (&suite.problem, &suite.problem.name);
        let accepted = |role| {
            let suite = &suite;
            move |path: &Path| {
                Entry::expecting(suite, path, role, Expectation::of(Verdict::Accepted))
            }
        };
        let has_own_expectation =
            |path: &&PathBuf| problem.expect.iter().any(|(other, _)| other == *path);
        plan.entries.extend(problem.description.is_some().then(|| Entry::description(&suite)));
        plan.entries
            .extend(problem.programs_for(&[Duty::Validator]).map(accepted(Role::Validator)));
        plan.entries
            .extend(problem.programs_for(&[Duty::Reference]).map(accepted(Role::Reference)));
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

        plan.notes.extend(suite.notes().into_iter().chain(notes_on_repairs(&suite)));
        plan.faults.extend(suite.faults(Look::Thorough));
        let missing = [
            (problem.validators.is_empty() && problem.description.is_none(), "validator"),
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
        let unanswered = suite.unanswered().count();
        if unanswered > 0 && !problem.references.is_empty() {
            let cases = text::count(unanswered, "case");
            plan.notes
                .push(format!("{name} has no answer for {cases}: `verify --record` writes them"));
        }
    }
    plan
}

/// Adds what the inputs themselves show, for the problems whose cases are all chosen.
pub fn examine_inputs(engine: &Engine, plan: &mut Plan) {
    let (mut notes, mut faults) = (Vec::new(), Vec::new());
    for suite in plan.suites().filter(|suite| suite.chosen.len() == suite.cases.len()) {
        notes.extend(inputs::note_on_duplicates(engine, suite));
        notes.extend(inputs::notes_on_bounds(engine, suite));
        if suite.invalid.is_empty() {
            continue;
        }
        let name = &suite.problem.name;
        match inputs::invalid_but_taken(engine, suite).as_deref() {
            Ok([]) => notes.push(format!(
                "{name} refuses {}, as it should",
                text::count(suite.invalid.len(), "invalid input")
            )),
            Ok(taken) => {
                let names = text::some_of(taken.iter().map(|case| &case.name));
                faults.push(format!(
                    "in {name}, marked as invalid and refused by no validator: {names}"
                ));
            }
            Err(error) => {
                faults.push(format!("the invalid inputs of {name} could not be tried: {error:#}"))
            }
        }
    }
    plan.notes.extend(notes);
    plan.faults.extend(faults);
}

/// A validator sees an input as solutions do, so it says nothing of flaws in the file itself.
fn notes_on_repairs(suite: &Suite) -> Vec<String> {
    if suite.problem.validators.is_empty() || suite.problem.keeps_raw_files() {
        return Vec::new();
    }
    let mut by_flaws: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for input in suite.chosen.iter().map(|&index| &suite.cases[index].input) {
        // A file that cannot be read gets FAIL when it is judged.
        let flaws =
            input.open().and_then(|blob| Ok(text::flaws(&blob.contents()?))).unwrap_or_default();
        by_flaws.entry(flaws).or_default().push(input.display());
    }
    by_flaws.remove(&Vec::new());
    let note = |(flaws, inputs): (Vec<&str>, Vec<_>)| {
        format!(
            "validated after repairing {}: {}",
            flaws.join(" and "),
            text::some_of(inputs.iter())
        )
    };
    by_flaws.into_iter().map(note).collect()
}

/// Writes each missing answer on which the references agree. Returns what became of each.
pub fn record(engine: &Engine, suite: &Suite) -> Result<Vec<Result<PathBuf>>> {
    let cases: Vec<&Case> = suite.unanswered().collect();
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let judge = Judge::with_whole_jury(engine, &suite.problem, Vec::new())?;
    let membership = Membership::of(&suite.problem);
    let record = |case: &&Case| record_one(&judge.within(&membership.groups_of(&case.name))?, case);
    Ok(engine.threads().install(|| cases.par_iter().map(record).collect()))
}

fn record_one(judge: &Judge, case: &Case) -> Result<PathBuf> {
    let input = CaseData::open(case, judge.problem())?.input;
    let name = case.input.display();
    let answer = judge
        .verified_answer(&input, None)
        .map_err(|error| error.context(format!("no answer for {name}")))?;
    let Some(answer) = answer else { bail!("no answer for {name}: the problem has no reference") };
    let path = catalog::answer_path(judge.problem(), &case.name);
    files::create(&path, &answer.contents()?)?;
    Ok(path)
}
