//! Finds each contestant's files: `WHO/PROBLEM.EXT`, or `WHO.EXT` where there is one problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::layout::{self, is_litter};
use crate::config::{Languages, Problem};

const MOST_CONTESTANTS: usize = 100_000;

#[derive(Default)]
pub struct Submissions {
    /// In natural order, whether or not they have any.
    pub contestants: Vec<String>,
    /// By the place of the problem, and the contestant.
    pub files: BTreeMap<(usize, String), Vec<PathBuf>>,
    /// What belongs to no problem.
    pub strays: Vec<PathBuf>,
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
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// By its name or its letter, as people type them.
fn problem_named(name: &str, problems: &[&Problem]) -> Option<usize> {
    let plain = |name: &str| name.trim().to_lowercase().replace(['-', '_', ' '], "");
    let tests: [&dyn Fn(&Problem) -> bool; 3] = [
        &|problem| problem.name == name,
        &|problem| plain(&problem.name) == plain(name),
        &|problem| problem.settings.letter.as_deref().map(plain) == Some(plain(name)),
    ];
    tests.into_iter().find_map(|test| {
        let mut found = (0..problems.len()).filter(|&place| test(problems[place]));
        found.next().filter(|_| found.next().is_none())
    })
}

impl Submissions {
    pub fn find(
        folder: &Path,
        problems: &[&Problem],
        languages: &Languages,
    ) -> Result<Submissions> {
        let is_program = |path: &PathBuf| {
            path.is_dir() || languages.of_file(path, "").is_some() || layout::is_code(path)
        };
        let mut found = Submissions::default();
        for path in entries_of(folder)? {
            let who = name_of(&path);
            let files = match entries_of(&path) {
                Ok(own) => Vec::from_iter(
                    own.into_iter().map(|file| (problem_named(&name_of(&file), problems), file)),
                ),
                Err(_) if path.is_dir() => vec![(None, path)],
                Err(_) if problems.len() == 1 && is_program(&path) => vec![(Some(0), path)],
                Err(_) => {
                    found.strays.push(path);
                    continue;
                }
            };
            for (problem, file) in files {
                // Reading a pipe would never end.
                match problem.filter(|_| file.is_file() || file.is_dir() || !file.exists()) {
                    Some(problem) => {
                        found.files.entry((problem, who.clone())).or_default().push(file)
                    }
                    None => found.strays.push(file),
                }
            }
            found.contestants.push(who);
        }
        // Beside a source, the rest is its tests and what was built from it.
        for files in found.files.values_mut().filter(|files| files.iter().any(is_program)) {
            found.strays.extend(files.extract_if(.., |file| !is_program(file)));
        }
        found.contestants.sort_by(|a, b| alphanumeric_sort::compare_str(a, b).then(a.cmp(b)));
        found.contestants.dedup();
        Ok(found)
    }
}
