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

/// The problem that an attempt is for when none is named: the only one, the one that lists the
/// file, or the one whose name the file's starts with.
pub fn problem_of_attempt(config: &Config, attempt: Option<&Path>) -> Result<Problem> {
    let mut problems = select_problems(config, &[])?;
    let plain = |name: &str| name.to_lowercase().replace('_', "-") + "-";
    let real = attempt.and_then(|path| path.canonicalize().ok());
    let stem = plain(&attempt.and_then(Path::file_stem).unwrap_or_default().to_string_lossy());
    let lists_it = |problem: &Problem| {
        real.is_some() && problem.solvers().any(|path| path.canonicalize().ok() == real)
    };
    let by_name =
        (0..problems.len()).filter(|&index| stem.starts_with(&plain(&problems[index].name)));
    let chosen = (problems.len() == 1)
        .then_some(0)
        .or_else(|| problems.iter().position(lists_it))
        .or_else(|| by_name.max_by_key(|&index| problems[index].name.len()));
    let Some(index) = chosen else {
        let known = text::shortened(&config.problem_names().collect::<Vec<_>>().join(", "), 200);
        bail!("which problem is this attempt for? Name one ({known}), or give --cases DIR");
    };
    Ok(problems.swap_remove(index))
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
