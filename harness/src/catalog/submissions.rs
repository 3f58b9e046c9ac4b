//! Finds each contestant's files: `WHO/PROBLEM.EXT`, or `WHO.EXT` where there is one problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::layout::{self, is_litter};
use crate::config::{Config, Problem};
use crate::text;

const MOST_CONTESTANTS: usize = 100_000;

#[derive(Default)]
pub struct Submissions {
    /// In natural order, whether or not they have any.
    pub contestants: Vec<String>,
    /// By the problem and the contestant.
    pub files: BTreeMap<(String, String), Vec<PathBuf>>,
    /// What was not taken, and why.
    pub notes: Vec<String>,
}

fn entries_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs_err::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.take(MOST_CONTESTANTS + 1).collect::<Result<Vec<_>>>()?;
    ensure!(
        paths.len() <= MOST_CONTESTANTS,
        "{} has more than {MOST_CONTESTANTS} files",
        folder.display()
    );
    paths.retain(|path| !is_litter(path));
    paths.sort_unstable();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether `name` is `start`, as people type it, or goes on from it with no letter: `sum_v2`.
fn starts_as(name: &str, start: &str) -> bool {
    let is_gap = |symbol: &char| "-_ ".contains(*symbol);
    let mut symbols = name.chars().flat_map(char::to_lowercase).peekable();
    let wanted = start.chars().flat_map(char::to_lowercase).filter(|symbol| !is_gap(symbol));
    let ends_in_a_digit = start.ends_with(|last: char| last.is_ascii_digit());
    wanted.into_iter().all(|wanted| symbols.find(|symbol| !is_gap(symbol)) == Some(wanted))
        && symbols.next().is_none_or(|next| {
            !(next.is_alphabetic() || (ends_in_a_digit && next.is_ascii_digit()))
        })
}

/// The longest name or letter that fits wins, unless two problems have it.
fn problem_of<'a>(name: &str, names: &[(&str, &'a str)]) -> Option<&'a str> {
    let fitting = names.iter().filter(|(start, _)| starts_as(name, start));
    let longest = fitting.clone().map(|(start, _)| (*start == name, start.len())).max()?;
    let mut best = fitting
        .filter(|(start, _)| (*start == name, start.len()) == longest)
        .map(|(_, problem)| *problem);
    best.next().filter(|first| best.all(|other| other == *first))
}

impl Submissions {
    /// With `only`, a file that is directly in the folder is somebody's for that problem.
    pub fn find(
        folder: &Path,
        config: &Config,
        problems: &[&Problem],
        only: Option<&str>,
    ) -> Result<Submissions> {
        let languages = config.languages()?;
        let is_program = |path: &PathBuf| {
            path.is_dir() || languages.of_file(path, "").is_some() || layout::is_code(path)
        };
        let letters = problems
            .iter()
            .filter_map(|problem| Some((problem.settings.letter.as_deref()?, &*problem.name)));
        let names = config.problem_names().chain(problems.iter().map(|problem| &*problem.name));
        let names = Vec::from_iter(names.map(|name| (name, name)).chain(letters));
        let (mut found, mut loose) = (Submissions::default(), Vec::new());
        for path in entries_of(folder)? {
            let who = name_of(&path);
            let files = match (path.is_dir().then(|| entries_of(&path)), only) {
                (Some(Ok(own)), _) => Vec::from_iter(
                    own.into_iter().map(|file| (problem_of(&name_of(&file), &names), file)),
                ),
                (Some(Err(error)), _) => {
                    found.notes.push(format!("nothing of {who}'s is judged: {error:#}"));
                    Vec::new()
                }
                (None, Some(_)) if is_program(&path) => vec![(only, path)],
                (None, _) => {
                    loose.push(path);
                    continue;
                }
            };
            let with_a_source = Vec::from_iter(
                files.iter().filter(|(_, file)| is_program(file)).map(|(problem, _)| *problem),
            );
            let mut strays = Vec::new();
            for (problem, file) in files {
                // Reading a pipe would never end. Beside a source are its tests, and its build.
                let is_one = (file.is_file() || file.is_dir() || !file.exists())
                    && (is_program(&file) || !with_a_source.contains(&problem));
                match problem.filter(|_| is_one) {
                    Some(problem) => {
                        found.files.entry((problem.into(), who.clone())).or_default().push(file)
                    }
                    None => strays.push(file),
                }
            }
            found.note_strays("no source for a problem", &strays);
            found.contestants.push(who);
        }
        found.note_strays("in no contestant's folder", &loose);
        found.contestants.sort_by(|a, b| alphanumeric_sort::compare_str(a, b).then(a.cmp(b)));
        found.contestants.dedup();
        Ok(found)
    }

    fn note_strays(&mut self, reason: &str, paths: &[PathBuf]) {
        let names = text::some_of(paths.iter().map(|path| path.display()));
        self.notes.extend((!paths.is_empty()).then(|| format!("{reason}, so not judged: {names}")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_for_the_problem_whose_name_it_starts_with() {
        let names = [
            ("sum", "sum"),
            ("sum2", "sum2"),
            ("two-sum", "two-sum"),
            ("A", "sum"),
            ("B", "x"),
            ("B", "y"),
        ];
        for (file, problem) in [
            ("SUM", Some("sum")),
            ("sum (1)", Some("sum")),
            ("sum3", Some("sum")),
            ("sum2_final", Some("sum2")),
            ("TwoSum", Some("two-sum")),
            ("a_v2", Some("sum")),
            ("summer", None),
            ("b", None),
        ] {
            assert_eq!(problem_of(file, &names), problem, "{file}");
        }
    }
}
