//! Which problems and cases a command means.

use std::collections::BTreeSet;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};

use super::name::Folder;
use super::{Case, contest, is_case_file, is_litter};
use crate::config::{Config, Duty, Overrides, Problem};
use crate::system::HOST;
use crate::text;
use crate::words;

/// The problems with these names, or all of them.
pub fn select_problems(
    config: &Config,
    names: &[String],
    overrides: &Overrides,
) -> Result<Vec<Problem>> {
    if names.is_empty() {
        refuse_stray_folders(config)?;
        return config.problem_names().map(|name| config.problem(name, overrides)).collect();
    }
    let first_mentions = names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name));
    first_mentions
        .map(|(_, name)| {
            contest::check_letter(name, config).and_then(|()| config.problem(name, overrides))
        })
        .collect()
}

/// Cases that lie in the cases folder itself, and so belong to no problem.
pub fn note_on_loose_cases(config: &Config) -> Option<String> {
    let entries = config.cases_root().read_dir().into_iter().flatten().flatten();
    let cases =
        entries.filter(|entry| is_case_file(entry.file_name().as_ref()) && entry.path().is_file());
    let paths = BTreeSet::from_iter(cases.map(|entry| entry.path()));
    let names = text::some_of(paths.iter().map(|path| path.display()));
    (!paths.is_empty()).then(|| format!("in no problem's folder, so not judged: {names}"))
}

/// Cases dropped into a misspelt folder would otherwise never be run.
fn refuse_stray_folders(config: &Config) -> Result<()> {
    for entry in config.cases_root().read_dir().into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_known = config.has_problem(&name)
            || config.problem_names().any(|known| HOST.is_same_name(known, &name));
        if !is_known && !is_litter(&path) && path.is_dir() {
            let cure = match text::nearest(&name, config.problem_names()) {
                Some(near) => format!("did you mean {near}?"),
                None => format!("add it with `harness new {}`, or move it", words::quoted(&name)),
            };
            let (folder, file) = (path.display(), config.path());
            bail!(
                "{folder} belongs to an unknown problem: it is not in {}; {cure}",
                file.display()
            );
        }
    }
    Ok(())
}

/// The problem that some attempts are for when none is named: the only one, or else their owner.
pub fn problem_of_attempts<'a>(config: &'a Config, attempts: &[&Path]) -> Result<Option<&'a str>> {
    only_problem(config).map_or_else(|| owner_of_attempts(config, attempts), |only| Ok(Some(only)))
}

/// Not one that is only there to describe the input of one file among others.
pub fn only_problem(config: &Config) -> Option<&str> {
    let mut tables = config.tables();
    let (name, table) = tables.next().filter(|_| tables.next().is_none())?;
    (table.nearby_cases != Some(true)).then_some(name)
}

/// The problem that lists these files, or else the one whose name theirs start with.
pub fn owner_of_attempts<'a>(config: &'a Config, attempts: &[&Path]) -> Result<Option<&'a str>> {
    let mut owners: Vec<&str> = attempts.iter().filter_map(|path| owner(config, path)).collect();
    owners.dedup();
    ensure!(
        owners.len() < 2,
        "these attempts are for different problems: judge them apart, or name one"
    );
    Ok(owners.pop())
}

fn owner<'a>(config: &'a Config, attempt: &Path) -> Option<&'a str> {
    let real = dunce::canonicalize(attempt).ok()?;
    let lists_it = |problem: Problem| {
        let solvers = problem.programs_for(&[Duty::Solution, Duty::Reference]);
        solvers.flat_map(dunce::canonicalize).any(|path| path == real)
    };
    let plain = |name: &str| name.to_lowercase().replace('_', "-") + "-";
    let stem = plain(&attempt.file_stem()?.to_string_lossy());
    let by_name = config.problem_names().filter(|name| stem.starts_with(&plain(name)));
    let listing =
        config.problem_names().find(|name| config.unchecked_problem(name).is_ok_and(lists_it));
    listing.or_else(|| contest::owner(attempt, config)).or(by_name.max_by_key(|name| name.len()))
}

/// A case's name, the name of one of its groups, or a pattern for either.
#[derive(Clone, Debug)]
pub struct CaseFilter {
    pub text: String,
    pattern: Option<glob::Pattern>,
}

impl CaseFilter {
    pub fn matches(&self, name: &str) -> bool {
        name == self.text || self.pattern.as_ref().is_some_and(|pattern| pattern.matches(name))
    }
}

impl FromStr for CaseFilter {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = words::portable(text.as_ref());
        let text = text.trim_end_matches('/');
        Ok(CaseFilter { text: text.into(), pattern: glob::Pattern::new(text).ok() })
    }
}

/// The indices of the cases that any of `filters` matches, in order.
pub fn select_cases(cases: &[Case], filters: &[CaseFilter]) -> Vec<usize> {
    let all = Folder::of(cases.iter().map(|case| &case.name));
    let mut chosen = all.select(&|name| filters.iter().any(|filter| filter.matches(name)));
    chosen.sort_unstable();
    chosen
}
