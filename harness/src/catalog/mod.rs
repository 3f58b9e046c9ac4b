//! Finds a problem's cases on disk.

mod bests;
pub mod companion;
pub mod contest;
pub mod digest;
pub mod generated;
mod layout;
mod listing;
mod membership;
mod name;
mod neighbours;
mod selection;
mod store;
mod submissions;

use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

pub use self::bests::{Best, Bests};
pub use self::layout::{can_name_a_case, is_case_file, is_code, is_litter};
pub use self::listing::{Listing, is_marked_invalid};
pub use self::membership::{Membership, misfits, note_on_worthless};
pub use self::name::CaseName;
pub use self::neighbours::Neighbours;
pub use self::selection::{
    CaseFilter, note_on_loose_cases, only_problem, owner_of_attempts, problem_of_attempts,
    select_cases, select_problems,
};
pub use self::store::{CaseStore, check_case_name, set_aside};
pub use self::submissions::Submissions;
use crate::config::{Judging, Problem};
use crate::exec::Blob;
use crate::text;
use crate::units::ByteSize;

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub name: CaseName,
    pub input: CaseFile,
    pub answer: Option<CaseFile>,
}

/// Where an input or an answer is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct CaseFile {
    path: PathBuf,
    /// Its own part of the file, where another tool keeps many cases in one.
    part: Option<Box<str>>,
}

impl CaseFile {
    pub fn whole(path: PathBuf) -> CaseFile {
        CaseFile { path, part: None }
    }

    pub fn part_of(path: &Path, text: &str) -> CaseFile {
        CaseFile { path: path.into(), part: Some(text.into()) }
    }

    pub fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    pub fn size(&self) -> io::Result<ByteSize> {
        Ok(ByteSize(match &self.part {
            Some(text) => text.len() as u64,
            None => fs_err::metadata(&self.path)?.len(),
        }))
    }

    pub fn open(&self) -> io::Result<Blob> {
        self.part
            .as_ref()
            .map_or_else(|| Blob::open(&self.path), |text| Blob::from_bytes(text.as_bytes()))
    }
}

impl Deref for CaseFile {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl Case {
    pub fn in_files(name: CaseName, input: PathBuf, answer: Option<PathBuf>) -> Case {
        Case { name, input: CaseFile::whole(input), answer: answer.map(CaseFile::whole) }
    }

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
        let mut answer = case.answer.as_ref().map(CaseFile::open).transpose()?;
        // The built-in comparison tidies an answer itself, and only if the output differs from it.
        if !matches!(problem.judging, Judging::Compare(_)) {
            answer = answer.map(|answer| prepared(answer, problem)).transpose()?;
        }
        Ok(CaseData { input: prepared(case.input.open()?, problem)?, answer })
    }
}

/// A case file as programs are to see it.
pub fn prepared(blob: Blob, problem: &Problem) -> io::Result<Blob> {
    if problem.keeps_raw_files() { Ok(blob) } else { blob.cleaned() }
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
