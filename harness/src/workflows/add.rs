//! Records a new case.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::build::Target;
use crate::catalog::{self, Case};
use crate::config::{self, Problem};
use crate::exec::Blob;
use crate::files;
use crate::judge::{Judge, Workshop};

/// The jury's programs worked, and what they said is no.
#[derive(Debug)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

/// A judge whose validators and references have been built too, side by side with `targets`.
pub fn judge_with_jury<'a>(
    workshop: &'a Workshop,
    problem: &'a Problem,
    mut targets: Vec<Target>,
) -> Result<Judge<'a>> {
    let paths = problem
        .validators
        .iter()
        .chain(&problem.references)
        .chain(&problem.checker)
        .chain(&problem.interactor);
    targets.extend(paths.map(|path| Workshop::jury_target(path, problem)));
    workshop.build_ahead(&targets, |_| {});
    Judge::new(workshop, problem)
}

/// The answer to a valid input that every reference agrees with: the one given, or else theirs.
pub fn verified_answer(judge: &Judge, input: &Blob, given: Option<Blob>) -> Result<Option<Blob>> {
    if let Some(reason) = judge.objection_to(input)? {
        bail!(Refusal(format!("the input is invalid: {reason}")));
    }
    let whose =
        if given.is_some() { "the given answer is refused" } else { "the references disagree" };
    let answer = if given.is_some() { given } else { judge.reference_answer(input)? };
    if let Some(dissent) =
        answer.as_ref().map(|answer| judge.dissent_from(input, answer)).transpose()?.flatten()
    {
        bail!(Refusal(format!("{whose}: {dissent}")));
    }
    Ok(answer)
}

/// A problem's cases as they are on disk, to add more to.
pub struct Shelf<'a> {
    problem: &'a Problem,
    cases: Vec<Case>,
}

impl<'a> Shelf<'a> {
    pub fn of(problem: &'a Problem) -> Result<Shelf<'a>> {
        Ok(Shelf { problem, cases: catalog::find_cases(&problem.cases, problem.order)? })
    }

    /// The case that has this input already.
    pub fn twin_of(&self, input: &Blob) -> Result<Option<&Case>> {
        for case in &self.cases {
            if catalog::prepared(Blob::open(&case.input)?, self.problem)?.same_bytes(input)? {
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
        name.split('/').try_for_each(config::check_name).map_err(anyhow::Error::msg)?;
        ensure!(
            catalog::can_name_a_case(name),
            "a case called {name:?} would not be found again: choose another name"
        );
        if let Some(case) = self.cases.iter().find(|case| case.name == name) {
            bail!("{} exists already: choose another name", case.input.display());
        }
        Ok(())
    }

    /// Writes both files or neither, and returns the path of the input.
    pub fn put(&mut self, name: &str, input: &Blob, answer: Option<&Blob>) -> Result<PathBuf> {
        self.check_free(name)?;
        let path = |extension| self.problem.cases.join(format!("{name}.{extension}"));
        let create = |path: &Path, blob: &Blob| files::create(path, &blob.contents()?);
        create(&path("in"), input)?;
        if let Some(answer) = answer {
            create(&path("out"), answer).inspect_err(|_| _ = std::fs::remove_file(path("in")))?;
        }
        self.cases.push(Case {
            name: name.into(),
            input: path("in"),
            answer: answer.map(|_| path("out")),
        });
        Ok(path("in"))
    }
}
