//! Turns other people's files into a problem in judge.toml and cases/.
//!
//! A reader for each format makes a [`Translation`]. It is copied to a hidden folder laid out like
//! the user's, and only when all is well is it moved into place.

mod kattis;
mod package;
mod polygon;
mod stage;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use self::package::Package;
use self::stage::Stage;
use super::scaffold;
use crate::catalog::{self, Case, Listing};
use crate::compile::{BuildError, Source};
use crate::config::edit::{Addition, Editor};
use crate::config::{Config, Order, Paths, Written};
use crate::exec::Cancel;
use crate::judge::{Options, Workshop};
use crate::results::{Observer, Role};
use crate::schedule::{self, Entry, Plan, Suite};
use crate::units::Time;
use crate::verdict::Verdict;

type Reader = fn(&Package) -> Result<Translation>;

/// Each format, by the file that marks it. Anything else is a folder of cases.
const FORMATS: &[(&str, Reader)] =
    &[(kattis::MARKER, kattis::translate), (polygon::MARKER, polygon::translate)];

/// A package in our terms. Its paths start at the package's folder.
#[derive(Default)]
struct Translation {
    entry: Addition,
    cases: Vec<Case>,
    /// Files to put beside every program.
    headers: Vec<PathBuf>,
    /// Replacements to make in programs.
    constants: Vec<(String, String)>,
    /// How to find the time limit if the package gives none.
    time_rule: Option<TimeRule>,
}

/// The slowest accepted run times `multiplier`, rounded up to a multiple of `resolution`.
#[derive(Clone, Copy)]
struct TimeRule {
    multiplier: f64,
    resolution: Duration,
}

impl Translation {
    fn with_constants(&self, text: &str) -> String {
        self.constants.iter().fold(text.into(), |text, (name, value)| text.replace(name, value))
    }
}

/// Fails, naming each feature that a package uses.
fn unsupported(features: &[(bool, &str)]) -> Result<()> {
    let used: Vec<&str> =
        features.iter().filter(|(used, _)| *used).map(|(_, name)| *name).collect();
    ensure!(used.is_empty(), "the package needs what is not supported yet: {}", used.join("; "));
    Ok(())
}

fn plain_cases(package: &Package) -> Result<Translation> {
    // Refuses a link to a folder outside, before the search for cases would follow it.
    package.tree("")?;
    let Listing { cases, strays } = Listing::read(package.root(), Order::Natural)?;
    let strays: Vec<_> = strays
        .iter()
        .flat_map(|path| path.strip_prefix(package.root()))
        .map(PathBuf::from)
        .collect();
    let entry =
        Addition { notes: Vec::from_iter(catalog::note_on_strays(&strays)), ..Addition::default() };
    Ok(Translation { cases, entry, ..Translation::default() })
}

pub struct Request<'a> {
    pub path: &'a Path,
    pub name: Option<&'a str>,
    pub time_limit: Option<Written<Time>>,
}

/// Returns the entry that was added, and how many cases it has.
pub fn import(
    config: &Config,
    request: &Request,
    observer: &mut Observer,
) -> Result<(Addition, usize)> {
    let cancel = Cancel::new()?;
    let stage = Stage::new(config.root())?;
    let package = Package::open(request.path, &stage.spare_folder())?;
    let reader = FORMATS
        .iter()
        .find(|(marker, _)| package.has(marker))
        .map_or(plain_cases as Reader, |format| format.1);
    let mut found = reader(&package)?;
    ensure!(
        !found.cases.is_empty(),
        "it has no cases: expected files such as 1.in with 1.out, or a problem package"
    );

    let own_name = if found.entry.name.is_empty() { &package.name } else { &found.entry.name };
    found.entry.name = request.name.map_or_else(|| scaffold::slug(own_name), String::from);
    found.entry.table.time_limit = request.time_limit.clone().or(found.entry.table.time_limit);
    stage.check_room(&Editor::open(config.root())?, &found.entry.name)?;

    let staged_problem = stage.bare_problem(config, &found.entry.name)?;
    let workshop =
        Workshop::new(config, [&staged_problem].into_iter(), Options::default(), cancel.clone())?;
    drop_unsupported(&workshop, &package, &mut found.entry)?;
    stage.copy(&package, &mut found, &cancel)?;
    let (mut entry, count) = (found.entry, found.cases.len());
    if let Some(rule) = found.time_rule.filter(|_| entry.table.time_limit.is_none()) {
        time_accepted(&workshop, &stage, rule, &mut entry, observer)?;
    }
    choose_solution(&mut entry);
    cancel.check()?;
    stage.commit(&entry)?;
    Ok((entry, count))
}

fn drop_unsupported(workshop: &Workshop, package: &Package, entry: &mut Addition) -> Result<()> {
    let obstacle = |path: &Path| {
        package.locate(path)?;
        match workshop.builder().check_support(&package.root().join(path)) {
            Ok(()) => Ok(None),
            Err(BuildError::Unsupported { reason, .. }) => {
                Ok(Some(reason.replace(&format!("{}", package.root().join(path).display()), "it")))
            }
            Err(other) => bail!("{other}"),
        }
    };
    for path in entry.table.checker.iter().chain(&entry.table.interactor) {
        if let Some(reason) = obstacle(path)? {
            bail!("the package cannot be judged without {}, and {reason}", path.display());
        }
    }
    entry.table.change_paths(|path| {
        let Some(reason) = obstacle(&path)? else { return Ok(Some(path)) };

        entry.notes.push(format!("left out {}: {reason}", path.display()));
        Ok(None)
    })
}

fn accepted(entry: &Addition) -> impl Iterator<Item = &PathBuf> {
    entry
        .table
        .expect
        .iter()
        .flatten()
        .filter(|(_, expected)| expected.is_acceptance())
        .map(|(path, _)| path)
}

/// Sets the time limit from the accepted solutions, and makes the fastest of them the main one.
fn time_accepted(
    workshop: &Workshop,
    stage: &Stage,
    rule: TimeRule,
    entry: &mut Addition,
    observer: &mut Observer,
) -> Result<()> {
    let problem = stage.problem(entry)?;
    let suite = Arc::new(Suite::gather(vec![problem], &[])?.remove(0));
    let staged =
        |path: &PathBuf| Entry::new(&suite, Source::Path(stage.root().join(path)), Role::Reference);
    let plan = Plan { entries: accepted(entry).map(staged).collect(), ..Plan::default() };
    let report = schedule::carry_out(workshop, &plan, observer);

    let passed =
        accepted(entry).zip(&report.runs).filter(|(_, run)| run.verdict == Verdict::Accepted);
    let times: Vec<_> =
        passed.filter_map(|(path, run)| Some((run.slowest()?.cpu, path.clone()))).collect();
    let Some(((slowest, _), (_, fastest))) = times.iter().max().zip(times.iter().min()) else {
        entry.notes.push(
            "no accepted solution passes here, so the time limit is the default: set time-limit"
                .into(),
        );
        return Ok(());
    };
    let steps = (slowest.div_duration_f64(rule.resolution) * rule.multiplier).ceil() as u32;
    entry.table.time_limit =
        Some(Written::seconds(rule.resolution.saturating_mul(steps.max(1)).as_secs_f64())?);
    entry.notes.push(format!(
        "the time limit is {} times the slowest accepted run here ({}), rounded up",
        rule.multiplier,
        Time(*slowest)
    ));
    entry.table.solution = Some(fastest.clone());
    Ok(())
}

/// The main solution is the reference too, so that `add` and `stress` have one.
fn choose_solution(entry: &mut Addition) {
    let first_accepted = accepted(entry).next().cloned();
    let table = &mut entry.table;
    table.solution = table.solution.take().or(first_accepted);
    table.references = table.solution.clone().map(|path| Paths(vec![path]));
    table
        .expect
        .iter_mut()
        .for_each(|all| all.retain(|path, _| Some(path) != table.solution.as_ref()));
    table.expect.take_if(|all| all.is_empty());
}
