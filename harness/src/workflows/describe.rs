//! Guesses a description from a problem's cases, and saves one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::catalog::{self, Case, Neighbours};
use crate::config::edit::{Addition, Editor};
use crate::config::{Config, Problem, ProblemTable};
use crate::description::{self, Description};
use crate::units::ByteSize;
use crate::{files, text};

/// No more than this is read, nor more cases.
const MOST_READ: ByteSize = ByteSize::mib(4);
const MOST_CASES: usize = 200;

pub struct Guess {
    pub description: Description,
    /// Says that it is one, and what from.
    pub remark: String,
}

/// The smallest of the inputs.
pub fn inputs_of(problem: &Problem, cases: &[Case]) -> Result<Vec<Vec<u8>>> {
    let sized = cases.iter().map(|case| Ok((case.input.size()?, case)));
    let mut sized = sized.collect::<Result<Vec<_>>>()?;
    sized.sort_by_key(|(size, _)| *size);
    let mut total = 0;
    let fitting = sized.into_iter().take(MOST_CASES).take_while(|(size, _)| {
        total += size.0;
        total <= MOST_READ.0
    });
    fitting
        .map(|(_, case)| Ok(catalog::prepared(case.input.open()?, problem)?.contents()?.to_vec()))
        .collect()
}

pub fn guess(problem: &Problem, cases: &[Case]) -> Result<Guess> {
    let (name, inputs) = (&problem.name, inputs_of(problem, cases)?);
    let cure = "describe its `input` in judge.toml, or give `stress` a --generator FILE";
    ensure!(
        !inputs.is_empty(),
        "{name} has no case of up to {MOST_READ} to guess its input from: add one, {cure}"
    );
    let (description, used) = description::guess(&Vec::from_iter(inputs.iter().map(Vec::as_slice)))
        .with_context(|| format!("no layout fits the cases of {name}: {cure}"))?;
    let from = if used < cases.len() {
        format!("the {used} smallest of {} cases", cases.len())
    } else {
        text::count(used, "case")
    };
    Ok(Guess {
        description,
        remark: format!("A guess from {from}. Check it against the statement."),
    })
}

/// A file that is in no judge.toml becomes a problem, and keeps its nearby cases and their limits.
/// Returns the path of judge.toml.
pub fn save(
    config: &Config,
    problem: &Problem,
    Guess { description, remark }: Guess,
) -> Result<PathBuf> {
    let (name, path) = (&problem.name, config.path());
    ensure!(
        problem.description.is_none(),
        "{name} has its `input` already, which is kept: remove that from {} first",
        path.display()
    );
    let source = problem.cases_of.as_ref().filter(|_| !problem.is_listed);
    ensure!(
        problem.is_listed || source.is_some(),
        "{name} is in no judge.toml: name a problem, or a file that has its own cases"
    );
    let nearby = source.map(|source| Neighbours::of(source)).transpose()?.unwrap_or_default();
    if let Some(program) = nearby.needs {
        bail!(
            "the cases of {name} need their {program}, which judge.toml would lack: add the problem with `harness new`"
        );
    }
    if !path.exists() {
        files::create(&path, b"")?;
    }
    let editor = Editor::open(config.root())?;
    let text = match source {
        None => editor.text_describing(name, &description, &remark)?,
        Some(source) => {
            let table = ProblemTable {
                nearby_cases: Some(true),
                solution: Some(from_root(source, config)),
                input: Some(description.input),
                constraints: Some(description.constraints),
                input_file: nearby.table.input_file.filter(|_| !nearby.has_optional_files),
                output_file: nearby.table.output_file.filter(|_| !nearby.has_optional_files),
                ..nearby.table
            };
            let numbered = (2..).map(|number| format!("{name}-{number}"));
            let name = [name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| !editor.config.has_problem(name));
            editor.text_with(&Addition {
                name: name.unwrap_or_default(),
                table,
                notes: vec![remark],
                ..Addition::default()
            })?
        }
    };
    editor.save(&text).map(|()| path)
}

fn from_root(path: &Path, config: &Config) -> PathBuf {
    let real = files::real_path(path);
    real.strip_prefix(files::real_path(&config.root().join("."))).unwrap_or(&real).into()
}
