//! Which problems and cases a command means.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, bail};

use super::is_litter;
use crate::config::{Config, Problem};
use crate::text;

/// The problems with these names, or all of them.
pub fn select_problems(config: &Config, names: &[String]) -> Result<Vec<Problem>> {
    if names.is_empty() {
        refuse_stray_folders(config)?;
        return config.problem_names().map(|name| config.problem(name)).collect();
    }
    let first_mentions = names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name));
    first_mentions.map(|(_, name)| config.problem(name)).collect()
}

/// Cases dropped into a misspelt folder would otherwise never be run.
fn refuse_stray_folders(config: &Config) -> Result<()> {
    for entry in config.cases_root().read_dir().into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if !config.has_problem(&name) && !is_litter(&path) && path.is_dir() {
            let cure = match text::nearest(&name, config.problem_names()) {
                Some(near) => format!("did you mean {near}?"),
                None => format!("add it with `harness new {}`, or move it", text::quoted(&name)),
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

/// The problem that some attempts are for when none is named.
pub fn problem_of_attempts(config: &Config, attempts: &[&Path]) -> Result<Problem> {
    let mut problems = select_problems(config, &[])?;
    let mut owners: Vec<usize> =
        attempts.iter().filter_map(|path| owner(&problems, path)).collect();
    owners.dedup();
    match owners[..] {
        _ if problems.len() == 1 => Ok(problems.remove(0)),
        [index] => Ok(problems.swap_remove(index)),
        [] => {
            let known =
                text::shortened(&config.problem_names().collect::<Vec<_>>().join(", "), 200);
            bail!("which problem is this attempt for? Name one ({known}), or give --cases DIR")
        }
        _ => bail!("these attempts are for different problems: judge them apart, or name one"),
    }
}

/// The problem that lists the file, or else the one whose name the file's starts with.
fn owner(problems: &[Problem], attempt: &Path) -> Option<usize> {
    let real = attempt.canonicalize().ok()?;
    let lists_it = |problem: &Problem| {
        problem.solvers().flat_map(|path| path.canonicalize()).any(|path| path == real)
    };
    let plain = |name: &str| name.to_lowercase().replace('_', "-") + "-";
    let stem = plain(&attempt.file_stem()?.to_string_lossy());
    let by_name =
        (0..problems.len()).filter(|&index| stem.starts_with(&plain(&problems[index].name)));
    problems.iter().position(lists_it).or(by_name.max_by_key(|&index| problems[index].name.len()))
}

/// A case's name, the name of one of its groups, or a pattern for either.
#[derive(Clone, Debug)]
pub struct CaseFilter {
    pub text: String,
    pattern: Option<glob::Pattern>,
}

impl FromStr for CaseFilter {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim_end_matches('/');
        Ok(CaseFilter { text: text.into(), pattern: glob::Pattern::new(text).ok() })
    }
}

impl CaseFilter {
    pub fn matches(&self, name: &str) -> bool {
        let groups = name.match_indices('/').map(|(end, _)| &name[..end]);
        groups.chain([name]).any(|name| {
            name == self.text || self.pattern.as_ref().is_some_and(|pattern| pattern.matches(name))
        })
    }
}
