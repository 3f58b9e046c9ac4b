//! Records a new case, if the jury vouches for it.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::catalog::{self, CaseStore, Membership};
use crate::config::Problem;
use crate::exec::Blob;
use crate::judge::{Engine, Judge, Refusal};

pub enum Input {
    Given(Blob),
    Generated { seed: u64, size: u64 },
}

/// Returns the path of the input, and whether it has an answer.
pub fn add(
    engine: &Engine,
    problem: &Problem,
    name: &str,
    input: Input,
    answer: Option<Blob>,
) -> Result<(PathBuf, bool)> {
    let judge = Judge::with_whole_jury(engine, problem, Vec::new())?;
    let judge = judge.within(&Membership::of(problem).groups_of(name))?;
    let input = match input {
        Input::Given(input) => catalog::prepared(input, problem)?,
        Input::Generated { seed, size } => judge.generate(seed, size)?,
    };
    let mut store = CaseStore::of(problem)?;
    if let Some(twin) = store.twin_of(&input)? {
        bail!(Refusal(format!("the input is a duplicate of {}", twin.input.display())));
    }
    let given = answer.map(|answer| catalog::prepared(answer, problem)).transpose()?;
    let answer = judge.verified_answer(&input, given)?;
    Ok((store.put(name, &input, answer.as_ref())?, answer.is_some()))
}
