//! Problems that came as one contest, which can be called by its name or by their letters.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::config::{Config, ProblemTable};
use crate::files;

/// The problems that a word stands for, if it is a contest or a letter of the current one. Any
/// other word stands for itself.
pub fn expand(word: &str, config: &Config) -> Vec<String> {
    let names = if config.has_problem(word) { Vec::new() } else { problems_called(word, config) };
    if names.is_empty() { vec![word.into()] } else { names.into_iter().map(String::from).collect() }
}

/// Like [`expand`], where only one problem will do.
pub fn expand_to_one(word: &str, config: &Config) -> Result<String> {
    let mut names = expand(word, config);
    ensure!(names.len() == 1, "{word} is a contest: name one of {}", names.join(", "));
    Ok(names.remove(0))
}

fn problems_called<'a>(word: &str, config: &'a Config) -> Vec<&'a str> {
    let is = |key: &Option<String>, word: &str| {
        key.as_ref().is_some_and(|key| key.eq_ignore_ascii_case(word))
    };
    let current = current(config).unwrap_or_default();
    let by_letter =
        config.tables().rfind(|(_, table)| is(&table.contest, current) && is(&table.letter, word));
    let members =
        config.tables().filter(|(_, table)| is(&table.contest, word)).map(|(name, _)| name);
    by_letter.map_or_else(|| members.collect(), |(name, _)| vec![name])
}

/// The one whose folder this is, or else the one that came last.
fn current(config: &Config) -> Option<&str> {
    let contests = || config.tables().filter(|(_, table)| table.contest.is_some());
    let here = contests().rfind(|(_, table)| has_folder(table, Path::new("."), config));
    here.or(contests().next_back())?.1.contest.as_deref()
}

/// Whether `folder` has the problem's solution, and is named after its contest.
fn has_folder(table: &ProblemTable, folder: &Path, config: &Config) -> bool {
    let own = table.solution.as_ref().and_then(|solution| solution.parent());
    own.zip(table.contest.as_ref()).is_some_and(|(own, contest)| {
        own.ends_with(contest)
            && files::real_path(&config.root().join(own)) == files::real_path(folder)
    })
}

/// The problem A of a contest has `a_slow.py` in the contest's folder.
pub fn owner<'a>(attempt: &Path, config: &'a Config) -> Option<&'a str> {
    let stem = attempt.file_stem()?.to_string_lossy().to_lowercase();
    let letter = stem.split(['_', '-', '.']).next()?;
    let is_its = |table: &ProblemTable| {
        table.letter.as_deref() == Some(letter)
            && has_folder(table, files::folder_of(attempt), config)
    };
    config.find_problem(is_its)
}
