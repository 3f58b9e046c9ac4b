//! Problems that came as one contest, which can be called by its name or by their letters.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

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
    let in_contest = |contest| {
        config.tables().rfind(|(_, table)| is(&table.contest, contest) && is(&table.letter, word))
    };
    let by_letter = current(config).into_iter().find_map(in_contest);
    let members =
        config.tables().filter(|(_, table)| is(&table.contest, word)).map(|(name, _)| name);
    by_letter.map_or_else(|| members.collect(), |(name, _)| vec![name])
}

/// The one whose folder this is. Or else the one that came last and, since that may be a single
/// problem, the last that has a folder.
fn current(config: &Config) -> Vec<&str> {
    let tables = || config.tables().map(|(_, table)| table).filter(|table| table.contest.is_some());
    let here =
        tables().rfind(|table| folder_of(table, config) == Some(files::real_path(".".as_ref())));
    let last = [tables().next_back(), tables().rfind(|table| folder_of(table, config).is_some())];
    let chosen = if here.is_some() { [here, None] } else { last };
    chosen.into_iter().filter_map(|table| table?.contest.as_deref()).collect()
}

/// Fails for a word that can only be meant as a letter, and is none.
pub fn check_letter(word: &str, config: &Config) -> Result<()> {
    let Some(contest) =
        current(config).pop().filter(|_| word.len() == 1 && !config.has_problem(word))
    else {
        return Ok(());
    };
    let members = config.tables().filter(|(_, table)| table.contest.as_deref() == Some(contest));
    let letters = Vec::from_iter(members.filter_map(|(_, table)| table.letter.as_deref()));
    bail!(
        "the current contest is {contest}, which has no problem {word}: it has {}",
        letters.join(", ")
    )
}

/// The folder of a problem's solution, if that is named after its contest.
fn folder_of(table: &ProblemTable, config: &Config) -> Option<PathBuf> {
    let folder = table.solution.as_ref()?.parent()?;
    folder.ends_with(table.contest.as_ref()?).then(|| files::real_path(&config.root().join(folder)))
}

/// The problem A of a contest has `a_slow.py` in the contest's folder.
pub fn owner<'a>(attempt: &Path, config: &'a Config) -> Option<&'a str> {
    let stem = attempt.file_stem()?.to_string_lossy().to_lowercase();
    let letter = stem.split(['_', '-', '.']).next()?;
    let is_its = |table: &ProblemTable| {
        table.letter.as_deref() == Some(letter)
            && folder_of(table, config) == Some(files::real_path(files::folder_of(attempt)))
    };
    config.find_problem(is_its)
}
