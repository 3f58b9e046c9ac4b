//! Finds a problem's cases on disk.

mod layout;
mod name;
mod selection;
mod store;

use std::collections::HashMap;

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use walkdir::{FileType, WalkDir};

use self::layout::FileKind;
pub use self::layout::{can_name_a_case, is_case_file, is_litter};
pub use self::name::CaseName;
pub use self::selection::{
    CaseFilter, folder_beside, note_on_loose_cases, owner_of_attempts, problem_of_attempts,
    select_cases, select_problems,
};
pub use self::store::CaseStore;
use crate::config::{Judging, Order, Problem};
use crate::exec::Blob;
use crate::text;

const MOST_FILES: usize = 4_000_000;
const DEEPEST: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub name: CaseName,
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
    if problem.keeps_raw_files() { Ok(blob) } else { blob.cleaned() }
}

/// What is in a cases folder.
#[derive(Default)]
pub struct Listing {
    pub cases: Vec<Case>,
    /// Files that belong to no case, and yet may have been meant to.
    pub strays: Vec<PathBuf>,
}

/// The files that have been found for one case.
#[derive(Default)]
struct Pair {
    input: Option<PathBuf>,
    answer: Option<PathBuf>,
}

impl Listing {
    /// The cases under `folder`, in any layout. A folder that does not exist has none.
    pub fn read(folder: &Path, order: Order) -> Result<Listing> {
        let mut found: HashMap<CaseName, Pair> = HashMap::new();
        let (mut bare, mut programs, mut strays) = (Vec::new(), Vec::new(), Vec::new());
        for (path, file_type) in files_under(folder)? {
            match layout::classify(path.strip_prefix(folder)?).filter(|_| file_type.is_file()) {
                None => strays.push(path),
                Some((name, FileKind::InputIfAnswered)) => bare.push((name, path)),
                Some((name, FileKind::Answer)) if layout::is_compiler_output(&path) => {
                    programs.push((name, path))
                }
                Some((name, kind)) => {
                    let Pair { input, answer } = found.entry(name).or_default();
                    let (slot, role) = if kind == FileKind::Answer {
                        (answer, "answer")
                    } else {
                        (input, "input")
                    };
                    if let Some(other) = slot {
                        let (other, path) = (other.display(), path.display());

                        bail!(
                            "{other} and {path} are both the {role} of one case: rename or remove one"
                        );
                    }
                    *slot = Some(path);
                }
            }
        }
        for (name, path) in bare {
            match found.get_mut(&name) {
                _ if layout::is_compiler_output(&path) => {}
                Some(Pair { input: input @ None, .. }) => *input = Some(path),
                None if layout::is_numbered(&name) => {
                    _ = found.insert(name, Pair { input: Some(path), answer: None })
                }
                _ => strays.push(path),
            }
        }
        strays.retain(|path| !layout::is_plainly_no_case(path));
        // One that stands where an answer is missing explains why that is.
        programs.retain(|(name, _)| {
            matches!(found.get(name), Some(Pair { input: Some(_), answer: None }))
        });
        strays.extend(programs.into_iter().map(|(_, path)| path));
        strays.sort();
        Ok(Listing { cases: pair_up(found, order)?, strays })
    }

    pub fn of(problem: &Problem) -> Result<Listing> {
        Listing::read(&problem.cases, problem.settings.order.unwrap_or_default())
    }
}

/// Names the files that were not read as cases.
pub fn note_on_strays(strays: &[PathBuf]) -> Option<String> {
    let names = text::some_of(strays.iter().map(|path| path.display()));
    (!strays.is_empty()).then(|| {
        format!("not read as a case: {names}; a case is the text files NAME.in and NAME.out")
    })
}

/// Where to write the answer to a case. A compiled `a.out` may have taken the usual place.
pub fn answer_path(problem: &Problem, case: &CaseName) -> PathBuf {
    let path = |extension| problem.cases.join(case.file(extension));
    path(if layout::is_compiler_output(&path("out")) { "ans" } else { "out" })
}

fn pair_up(found: HashMap<CaseName, Pair>, order: Order) -> Result<Vec<Case>> {
    let (mut cases, mut orphans) = (Vec::with_capacity(found.len()), Vec::new());
    for (name, Pair { input, answer }) in found {
        match input {
            Some(input) => cases.push(Case { name, input, answer }),
            None => orphans.extend(answer.map(|answer| (answer, name.to_lowercase()))),
        }
    }
    cases.sort_unstable_by(|a, b| match order {
        Order::Natural => {
            alphanumeric_sort::compare_str(&*a.name, &*b.name).then(a.name.cmp(&b.name))
        }
        Order::Lexicographic => a.name.split('/').cmp(b.name.split('/')),
    });
    // On the systems that ignore letter case, `A.in` and `a.out` were a pair.
    let unanswered = cases.iter_mut().filter(|case| case.answer.is_none() && !orphans.is_empty());
    let mut unanswered: HashMap<_, _> =
        unanswered.map(|case| (case.name.to_lowercase(), case)).collect();
    orphans.sort();
    for (answer, name) in orphans {
        let Some(case) = unanswered.remove(&name) else {
            bail!("{} is an answer with no input: add its input, or remove it", answer.display());
        };
        case.answer = Some(answer);
    }
    Ok(cases)
}

fn files_under(folder: &Path) -> Result<Vec<(PathBuf, FileType)>> {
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
            files.extend((!kind.is_dir()).then(|| (entry.into_path(), kind)));
        } else if kind.is_dir() {
            walk.skip_current_dir();
        }
    }
    Ok(files)
}
