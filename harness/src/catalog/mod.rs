//! Finds a problem's cases on disk.

mod layout;
mod selection;
mod shelf;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use self::layout::Side;
pub use self::layout::{can_name_a_case, is_case_file, is_litter, may_hold_cases};
pub use self::selection::{CaseFilter, owner_of_attempts, problem_of_attempts, select_problems};
pub use self::shelf::Shelf;
use crate::config::{Judging, Order, Problem};
use crate::exec::Blob;
use crate::text;

const MOST_FILES: usize = 4_000_000;
const DEEPEST: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// Its groups and its own name, such as `secret/group1/03`.
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
}

impl Case {
    pub fn has_changed_since(&self, moment: SystemTime) -> bool {
        let modified =
            self.answer.iter().chain([&self.input]).flat_map(|path| path.metadata()?.modified());
        // A time in the future is from another machine's clock.
        modified.into_iter().any(|time| (moment..=SystemTime::now()).contains(&time))
    }
}

/// The contents of a case, ready to give to programs.
pub struct CaseData {
    pub input: Blob,
    pub answer: Option<Blob>,
}

impl CaseData {
    pub fn open(case: &Case, problem: &Problem) -> Result<CaseData> {
        let mut answer = case.answer.as_deref().map(Blob::open).transpose()?;
        // The built-in comparison tidies an answer itself, and only if the output differs from it.
        if !matches!(problem.judging, Judging::Compare(_)) {
            answer = answer.map(|answer| prepared(answer, problem)).transpose()?;
        }
        Ok(CaseData { input: prepared(Blob::open(&case.input)?, problem)?, answer })
    }
}

/// A case file as programs are to see it.
pub fn prepared(blob: Blob, problem: &Problem) -> io::Result<Blob> {
    if problem.keeps_raw_files() { Ok(blob) } else { text::cleaned(blob) }
}

/// The cases under `folder`, in any layout. A folder that does not exist has none.
pub fn find_cases(folder: &Path, order: Order) -> Result<Vec<Case>> {
    let mut found: HashMap<String, [Option<PathBuf>; 2]> = HashMap::new();
    let mut bare = Vec::new();
    for path in files_under(folder)? {
        let Some((name, side)) = layout::classify(path.strip_prefix(folder)?) else { continue };
        if side == Side::InputIfAnswered {
            bare.push((name, path));
            continue;
        }
        let slot = &mut found.entry(name).or_default()[usize::from(side == Side::Answer)];
        if let Some(other) = slot {
            let (other, path) = (other.display(), path.display());
            let role = if side == Side::Answer { "answer" } else { "input" };
            bail!("{other} and {path} are both the {role} of one case: rename or remove one");
        }
        *slot = Some(path);
    }
    for (name, path) in bare {
        if let Some([input @ None, _]) = found.get_mut(&name) {
            *input = Some(path);
        } else if !found.contains_key(&name) && layout::is_numbered(&name) {
            found.insert(name, [Some(path), None]);
        }
    }
    pair_up(found, order)
}

fn pair_up(found: HashMap<String, [Option<PathBuf>; 2]>, order: Order) -> Result<Vec<Case>> {
    let (mut cases, mut orphans) = (Vec::with_capacity(found.len()), HashMap::new());
    for (name, [input, answer]) in found {
        match input {
            Some(input) => cases.push(Case { name, input, answer }),
            None => orphans.extend(answer.map(|answer| (name.to_lowercase(), answer))),
        }
    }
    // On the systems that ignore letter case, `A.in` and `a.out` were a pair.
    for case in cases.iter_mut().filter(|case| case.answer.is_none()) {
        case.answer = orphans.remove(&case.name.to_lowercase());
    }
    if let Some(answer) = orphans.values().filter(|path| !layout::is_compiler_output(path)).min() {
        bail!("{} is an answer with no input: add its input, or remove it", answer.display());
    }
    cases.sort_unstable_by(|a, b| match order {
        Order::Natural => {
            alphanumeric_sort::compare_str(&a.name, &b.name).then(a.name.cmp(&b.name))
        }
        Order::Lexicographic => a.name.split('/').cmp(b.name.split('/')),
    });
    Ok(cases)
}

fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.try_exists().unwrap_or(true) {
        return Ok(Vec::new());
    }
    let name = folder.display();
    let mut files = Vec::new();
    let mut walk = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            // An editor's lock is a link to nowhere.
            Err(error) if error.path().is_some_and(|path| path != folder && is_litter(path)) => {
                continue;
            }
            Err(error) => return Err(error).context(format!("cannot list the cases in {name}")),
            Ok(entry) => entry,
        };
        ensure!(entry.depth() <= DEEPEST, "{name} is more than {DEEPEST} folders deep");
        ensure!(files.len() < MOST_FILES, "{name} has more than {MOST_FILES} files");
        let kind = entry.file_type();
        if !is_litter(entry.path()) {
            files.extend(kind.is_file().then(|| entry.into_path()));
        } else if kind.is_dir() {
            walk.skip_current_dir();
        }
    }
    Ok(files)
}
