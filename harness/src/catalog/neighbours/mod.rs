//! The cases of a source that is in no judge.toml: those that people and other tools keep near it.

mod beside;
mod cargo_compete;
mod cph;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Case, Listing, is_litter};
use crate::config::{Order, ProblemTable};
use crate::files;

/// Each finds the file in which its tool keeps a source's cases, and reads it.
const TOOLS: [(Finder, Reader); 2] =
    [(cargo_compete::find, cargo_compete::read), (cph::find, cph::read)];
type Finder = fn(&Path) -> Option<PathBuf>;
type Reader = fn(&Path) -> Result<Kept>;

/// What another tool keeps for one source.
#[derive(Default)]
struct Kept {
    cases: Vec<Case>,
    table: ProblemTable,
    needs: Option<&'static str>,
    notes: Vec<String>,
}

#[derive(Default)]
pub struct Neighbours {
    pub listing: Listing,
    /// All that was read.
    pub files: BTreeSet<PathBuf>,
    /// Where new cases go.
    pub folder: PathBuf,
    /// The limits and the comparison that another tool states.
    pub table: ProblemTable,
    /// Whether the files that `table` names are only a guess, so that stdin and stdout do as well.
    pub has_optional_files: bool,
    /// The jury program that it states too, and that cannot be run here.
    pub needs: Option<&'static str>,
    pub notes: Vec<String>,
    /// Whether a folder or a tool has its cases, and they do not merely lie beside it.
    pub is_sure: bool,
}

impl Neighbours {
    pub fn of(source: &Path) -> Result<Neighbours> {
        let stem = source.file_stem().unwrap_or_default();
        let beside = files_beside(source);
        let folder = folder_for(source, &beside);
        let mut found = Neighbours { is_sure: folder.is_some(), ..Neighbours::default() };
        found.folder = folder.unwrap_or_else(|| source.with_file_name("tests").join(stem));
        found.listing = Listing::read(&found.folder, Order::Natural)?;
        // What `stress` saves must not hide the cases that were used before.
        let mut has_its_own =
            found.listing.cases.iter().any(|case| !case.name.starts_with("stress-"));

        for (path, read) in TOOLS.iter().filter_map(|(find, read)| Some((find(source)?, read))) {
            let kept = read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            found.add(kept.cases)?;
            found.table = std::mem::take(&mut found.table).over(kept.table);
            found.needs = found.needs.or(kept.needs);
            found.notes.extend(kept.notes.iter().map(|note| format!("{}: {note}", path.display())));
            found.files.insert(path);
            (found.is_sure, has_its_own) = (true, true);
        }

        let (kept, strays) = beside::cases(source, &beside, has_its_own)?;
        found.add(kept.cases)?;
        found.has_optional_files =
            found.table.input_file.is_none() && kept.table.input_file.is_some();
        found.table = std::mem::take(&mut found.table).over(kept.table);
        found.notes.extend(kept.notes);
        found.listing.strays.extend(strays);
        let parts =
            found.listing.cases.iter().flat_map(|case| case.answer.iter().chain([&case.input]));
        found.files.extend(parts.map(|file| file.to_path_buf()));
        Ok(found)
    }

    pub(super) fn add(&mut self, cases: Vec<Case>) -> Result<()> {
        let known = &mut self.listing.cases;
        known.extend(cases);
        let mut names = HashSet::new();
        if let Some(case) = known.iter().find(|case| !names.insert(&case.name)) {
            bail!("{} has a second case called {}: rename one", case.input.display(), case.name);
        }
        Ok(())
    }
}

fn files_beside(source: &Path) -> Vec<PathBuf> {
    let entries = files::folder_of(source).read_dir().into_iter().flatten().flatten();
    let paths = entries.map(|entry| source.with_file_name(entry.file_name()));
    paths.filter(|path| !is_litter(path) && path.is_file()).collect()
}

/// `tests/a` for `a.cpp`, or else `tests`. `test` does as well.
fn folder_for(source: &Path, beside: &[PathBuf]) -> Option<PathBuf> {
    let shared = ["tests", "test"].map(|name| source.with_file_name(name));
    let own = shared.iter().filter_map(|folder| Some(folder.join(source.file_stem()?)));
    // Where others have folders of their own, the whole is not this file's.
    let is_divided = |folder: &&PathBuf| {
        beside.iter().flat_map(|other| other.file_stem()).any(|stem| folder.join(stem).is_dir())
    };
    own.chain(shared.iter().filter(|folder| !is_divided(folder)).cloned())
        .find(|folder| folder.is_dir())
}
