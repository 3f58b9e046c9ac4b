//! Turns other people's files into a problem in judge.toml and cases/.
//!
//! A package's translation is copied to a hidden folder laid out like the user's, and only when all
//! is well is it moved into place.

mod stage;
mod unsupported;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use self::stage::Stage;
use super::scaffold;
use crate::config::edit::{Addition, Editor};
use crate::config::{Config, Paths, Written};
use crate::exec::Cancel;
use crate::judge::{Engine, Options};
use crate::packages::{self, Package, TimeRule};
use crate::results::{Observer, Role};
use crate::schedule::{self, Entry, Plan, Suite};
use crate::units::Time;
use crate::verdict::{Expectation, Verdict};

pub struct Import<'a> {
    pub path: &'a Path,
    pub name: Option<&'a str>,
    pub time_limit: Option<Written<Time>>,
}

/// Returns what was added, and how many cases it has.
pub fn import(
    config: &Config,
    request: &Import,
    observer: &mut Observer,
) -> Result<(Addition, usize)> {
    let cancel = Cancel::new()?;
    let stage = Stage::new(config.root())?;
    let package = Package::open(request.path, &stage.spare_folder())?;
    let mut found = packages::translate(&package)?;

    let addition = &mut found.addition;
    let own_name = if addition.name.is_empty() { &package.name } else { &addition.name };
    addition.name = request.name.map_or_else(|| scaffold::slug(own_name), String::from);
    addition.table.time_limit = request.time_limit.clone().or(addition.table.time_limit.take());
    stage.check_room(&Editor::open(config.root())?, &addition.name)?;

    let engine = Engine::new(config, [].into_iter(), Options::default(), cancel.clone())?;
    unsupported::leave_out(engine.builder(), &package, &mut found)?;
    stage.copy(&package, &mut found, &cancel)?;
    let count = found.cases.iter().filter(|case| !found.is_invalid(case)).count();
    let mut addition = found.addition;
    addition.notes.extend(package.note_on_the_rest()?);
    if let Some(rule) = found.time_rule.filter(|_| addition.table.time_limit.is_none()) {
        if addition.table.generate.is_some() {
            addition.notes.push("the package states no time limit, so it is the default: `verify` says if that is tight".into());
        } else {
            infer_time_limit(config, &stage, &rule, &mut addition, &cancel, observer)?;
        }
    }
    choose_solution(&mut addition);
    cancel.check()?;
    stage.commit(&addition)?;
    Ok((addition, count))
}

fn accepted(addition: &Addition) -> impl Iterator<Item = &PathBuf> {
    addition
        .table
        .expect
        .iter()
        .flatten()
        .filter(|(_, expected)| expected.is_acceptance())
        .map(|(path, _)| path)
}

/// Also makes the fastest accepted solution the main one.
fn infer_time_limit(
    config: &Config,
    stage: &Stage,
    rule: &TimeRule,
    addition: &mut Addition,
    cancel: &Arc<Cancel>,
    observer: &mut Observer,
) -> Result<()> {
    let (config, mut problem) = stage.problem(config, addition)?;
    problem.settings.time_limit = problem.settings.jury_time_limit;
    let engine = Engine::new(&config, [&problem].into_iter(), Options::default(), cancel.clone())?;
    let suite = Arc::new(Suite::gather(vec![problem], &[])?.remove(0));
    let timed = rule.programs.iter().map(|path| Stage::place_of(&addition.name, path));
    let timed: Vec<_> =
        timed.filter_map(|path| addition.table.expect.as_ref()?.get_key_value(&path)).collect();
    // One that does time out need not be waited for again.
    let entry = |path: &Path| {
        Entry::expecting(
            &suite,
            &stage.root().join(path),
            Role::Solution,
            Expectation::of(Verdict::TimeLimit),
        )
    };
    let plan =
        Plan { entries: timed.iter().map(|(path, _)| entry(path)).collect(), ..Plan::default() };
    let report = schedule::carry_out(&engine, &plan, observer);

    let mut times = Vec::new();
    for (&(path, expected), run) in timed.iter().zip(&report.runs) {
        let is_sound = run.verdicts().all(|verdict| {
            expected.verdicts().all(|(_, demand)| demand.permits(verdict))
                && verdict != Verdict::TimeLimit
        });
        match run.slowest().filter(|_| is_sound) {
            Some(slowest) => times.push((slowest.cpu, expected.is_acceptance(), path.clone())),
            None => addition.notes.push(format!(
                "{} gets {} here, so it was not timed",
                path.display(),
                run.verdict()
            )),
        }
    }
    let fastest = times.iter().filter(|(_, is_accepted, _)| *is_accepted).min();
    let is_trusted = fastest.is_some() || accepted(addition).next().is_none();
    let Some((slowest, _, path)) = times.iter().max().filter(|_| is_trusted) else {
        addition.notes.push(
            "no accepted solution passes here, so the time limit is the default: set time-limit"
                .into(),
        );
        return Ok(());
    };
    let steps = (slowest.div_duration_f64(rule.resolution) * rule.multiplier).ceil() as u32;
    let limit = rule.resolution.saturating_mul(steps.max(1));
    addition.table.time_limit = Some(Written::seconds(limit.as_secs_f64())?);
    addition.notes.push(format!(
        "the time limit is {} times the slowest run here ({} by {}), rounded up",
        rule.multiplier,
        Time(*slowest),
        path.file_name().unwrap_or_default().display()
    ));
    addition.table.solution = fastest.map(|(_, _, path)| path.clone());
    Ok(())
}

/// The main solution is the reference too, so that `add` and `stress` have one.
fn choose_solution(addition: &mut Addition) {
    let first_accepted = accepted(addition).next().cloned();
    let table = &mut addition.table;
    table.solution = table.solution.take().or(first_accepted);
    table.references = table.solution.clone().map(|path| Paths(vec![path]));
    table
        .expect
        .iter_mut()
        .for_each(|all| all.retain(|path, _| Some(path) != table.solution.as_ref()));
    table.expect.take_if(|all| all.is_empty());
    // Where none is sure of full marks, none is a reference.
    let may_pass = |expected: &Expectation| {
        expected.verdicts().any(|(group, demand)| {
            group.is_none() && demand.required == [Verdict::Accepted, Verdict::Partial]
        })
    };
    let partial = table.expect.iter().flatten().find(|(_, expected)| may_pass(expected));
    table.solution = table.solution.take().or(partial.map(|(path, _)| path.clone()));
}
