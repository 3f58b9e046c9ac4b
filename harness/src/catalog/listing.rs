//! Pairs the files in a folder into cases.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{FileType, WalkDir};

use super::CaseFilter;
use super::layout::{self, FileKind, is_litter};
use super::select_cases;
use super::{Case, CaseFile, CaseName, Neighbours};
use crate::config::{Order, Problem};

const MOST_FILES: usize = 4_000_000;
const DEEPEST: usize = 32;

/// What is in a cases folder.
#[derive(Default, PartialEq)]
pub struct Listing {
    pub cases: Vec<Case>,
    /// Files that belong to no case, and yet may have been meant to.
    pub strays: Vec<PathBuf>,
    /// The inputs that the problem marks so. They are not among its cases.
    pub invalid: Vec<Case>,
}

/// The files that have been found for one case.
#[derive(Default)]
struct Pair {
    input: Option<PathBuf>,
    answer: Option<PathBuf>,
}

fn invalid_filters(problem: &Problem) -> Vec<CaseFilter> {
    problem.settings.invalid.iter().flatten().flat_map(|pattern| pattern.parse()).collect()
}

/// Whether a case of this name would be among [`Listing::invalid`].
pub fn is_marked_invalid(problem: &Problem, name: &str) -> bool {
    let case = Case::in_files(CaseName::new(name), PathBuf::new(), None);
    !select_cases(&[case], &invalid_filters(problem)).is_empty()
}

impl Listing {
    pub fn of(problem: &Problem) -> Result<Listing> {
        let mut listing = Listing::of_everything(problem)?;
        let filters = invalid_filters(problem);
        if !filters.is_empty() {
            for index in select_cases(&listing.cases, &filters).into_iter().rev() {
                listing.invalid.push(listing.cases.remove(index));
            }
            listing.invalid.reverse();
        }
        Ok(listing)
    }

    fn of_everything(problem: &Problem) -> Result<Listing> {
        let in_its_folder =
            || Listing::read(&problem.cases, problem.settings.order.unwrap_or_default());
        let Some(source) = &problem.cases_of else { return in_its_folder() };
        let mut found = Neighbours::of(source)?;
        if found.folder != problem.cases {
            let Listing { cases, strays, .. } = in_its_folder()?;
            found.listing.strays.extend(strays);
            found.add(cases)?;
        }
        Ok(found.listing)
    }

    /// The cases under `folder`, in any layout. A folder that does not exist has none.
    pub fn read(folder: &Path, order: Order) -> Result<Listing> {
        let (files, oddities): (Vec<_>, Vec<_>) =
            files_under(folder)?.into_iter().partition(|(_, kind)| kind.is_file());
        let mut listing = Listing::of_files(folder, files.into_iter().map(|file| file.0), order)?;
        listing.strays.extend(oddities.into_iter().map(|(path, _)| path));
        Ok(listing)
    }

    /// The cases that some of the files under `folder` make.
    pub(super) fn of_files(
        folder: &Path,
        files: impl Iterator<Item = PathBuf>,
        order: Order,
    ) -> Result<Listing> {
        let mut found: HashMap<CaseName, Pair> = HashMap::new();
        let (mut unsure, mut programs, mut strays) = (Vec::new(), Vec::new(), Vec::new());
        for path in files {
            match layout::classify(path.strip_prefix(folder)?) {
                None => strays.push(path),
                Some((name, FileKind::Answer)) if layout::is_compiler_output(&path) => {
                    programs.push((name, path))
                }
                Some((name, FileKind::Answer)) => {
                    fill(&mut found.entry(name).or_default().answer, path, "answer")?
                }
                Some((name, FileKind::Input)) => {
                    fill(&mut found.entry(name).or_default().input, path, "input")?
                }
                Some(_) if layout::is_compiler_output(&path) => {}
                Some((name, kind)) => unsure.push((kind, path, name)),
            }
        }
        strays.extend(place_unsure(unsure, &mut found));
        strays.retain(|path| !layout::is_plainly_no_case(path));
        // One that stands where an answer is missing explains why that is.
        programs.retain(|(name, _)| {
            matches!(found.get(name), Some(Pair { input: Some(_), answer: None }))
        });
        strays.extend(programs.into_iter().map(|(_, path)| path));
        strays.sort_unstable();
        Ok(Listing { cases: pair_up(found, order)?, strays, invalid: Vec::new() })
    }
}

fn fill(slot: &mut Option<PathBuf>, path: PathBuf, role: &str) -> Result<()> {
    if let Some(other) = slot {
        let (other, path) = (other.display(), path.display());
        bail!("{other} and {path} are both the {role} of one case: rename or remove one");
    }
    *slot = Some(path);
    Ok(())
}

/// Gives each file the place that it seems meant for, if that is free. Returns the others.
fn place_unsure(
    mut files: Vec<(FileKind, PathBuf, CaseName)>,
    found: &mut HashMap<CaseName, Pair>,
) -> Vec<PathBuf> {
    files.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    // As in a folder of bare inputs.
    let nothing_is_marked = found.values().all(|pair| pair.input.is_none())
        && files.iter().all(|(kind, ..)| *kind == FileKind::InputIfAnswered);
    let mut left = Vec::new();
    for (kind, path, name) in files {
        let is_input = kind == FileKind::LikelyInput
            || layout::is_numbered(&name)
            || (nothing_is_marked && !layout::is_prose(&name));
        match (kind, found.get_mut(&name)) {
            (FileKind::LikelyAnswer | FileKind::LikelyOutput, pair) => match pair {
                Some(Pair { answer: answer @ None, .. }) => *answer = Some(path),
                _ => left.push(path),
            },
            (_, Some(Pair { input: input @ None, .. })) => *input = Some(path),
            (_, None) if is_input => {
                _ = found.insert(name, Pair { input: Some(path), answer: None })
            }
            _ => left.push(path),
        }
    }
    left
}

fn pair_up(found: HashMap<CaseName, Pair>, order: Order) -> Result<Vec<Case>> {
    let (mut cases, mut orphans) = (Vec::with_capacity(found.len()), Vec::new());
    for (name, Pair { input, answer }) in found {
        match input {
            Some(input) => cases.push(Case::in_files(name, input, answer)),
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
    orphans.sort_unstable();
    for (answer, name) in orphans {
        let Some(case) = unanswered.remove(&name) else {
            bail!("{} is an answer with no input: add its input, or remove it", answer.display());
        };
        case.answer = Some(CaseFile::whole(answer));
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
