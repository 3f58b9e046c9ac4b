//! Adds cases to a problem.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Case, CaseName, Listing, answer_path, can_name_a_case, prepared};
use crate::config::{self, Problem};
use crate::exec::Blob;
use crate::files;
use crate::system::HOST;

/// A problem's cases as they are on disk, to add more to.
pub struct CaseStore<'a> {
    problem: &'a Problem,
    cases: Vec<Case>,
}

impl<'a> CaseStore<'a> {
    pub fn of(problem: &'a Problem) -> Result<CaseStore<'a>> {
        Ok(CaseStore { problem, cases: Listing::of(problem)?.cases })
    }

    /// The case that has this input already.
    pub fn twin_of(&self, input: &Blob) -> Result<Option<&Case>> {
        for case in &self.cases {
            if prepared(case.input.open()?, self.problem)?.same_bytes(input)? {
                return Ok(Some(case));
            }
        }
        Ok(None)
    }

    /// `stem-1`, or the first such name that is free.
    pub fn next_name(&self, stem: &str) -> String {
        let numbers = self.cases.iter().filter_map(|case| {
            case.name.strip_prefix(stem)?.strip_prefix('-')?.parse::<u32>().ok()
        });
        format!("{stem}-{}", numbers.map(u64::from).max().unwrap_or(0) + 1)
    }

    pub fn check_free(&self, name: &str) -> Result<()> {
        check_case_name(name).map_err(anyhow::Error::msg)?;
        if let Some(case) = self.cases.iter().find(|case| HOST.is_same_name(&case.name, name)) {
            bail!("{} exists already: choose another name", case.input.display());
        }
        Ok(())
    }

    /// Writes both files or neither, and returns the path of the input.
    pub fn put(&mut self, name: &str, input: &Blob, answer: Option<&Blob>) -> Result<PathBuf> {
        self.check_free(name)?;
        let name = CaseName::new(name);
        let (path, answer_path) =
            (self.problem.cases.join(name.file("in")), answer_path(self.problem, &name));
        files::create(&path, &input.contents()?)?;
        if let Some(answer) = answer {
            files::create(&answer_path, &answer.contents()?)
                .inspect_err(|_| _ = std::fs::remove_file(&path))?;
        }
        self.cases.push(Case::in_files(name, path.clone(), answer.map(|_| answer_path)));
        Ok(path)
    }
}

/// Keeps an input among a problem's cases without making it one, in a hidden file that is ours to
/// replace. Returns its path.
pub fn set_aside(problem: &Problem, name: &str, input: &Blob) -> Result<PathBuf> {
    let path = problem.cases.join(format!(".{name}.in"));
    fs_err::create_dir_all(&problem.cases)?;
    files::replace(&path, |file| Ok(input.write_to(file)?)).map(|()| path)
}

pub fn check_case_name(name: &str) -> Result<(), String> {
    name.split('/').try_for_each(config::check_name)?;
    if name.ends_with(".in") || !can_name_a_case(name) {
        return Err(format!(
            "a case called {name:?} would not be found again: choose another name"
        ));
    }
    Ok(())
}
