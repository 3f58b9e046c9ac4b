//! Makes inputs, by a program or from the problem's description.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Judge;
use crate::catalog;
use crate::description::Description;
use crate::exec::{Blob, Finished, Invocation};
use crate::verdict::{self, Ruling};
use crate::words;

/// BAPCtools' generators may write these, in place of printing an input.
const WRITTEN: [&str; 2] = ["testcase.in", "testcase.ans"];

impl Judge<'_> {
    /// An input from the problem's generator, or else from its description, as programs are to see it.
    pub fn generate(&self, seed: u64, size: u64) -> Result<Blob> {
        match &self.problem().generator {
            Some(path) => {
                Ok(self.run_generator(path, vec![seed.to_string(), size.to_string()], false)?.0)
            }
            None => Ok(Blob::from_bytes(&self.bounded_description()?.generate(seed, size)?)?),
        }
    }

    /// The largest input of a shape, which may go by a part of its name.
    pub fn generate_shape(&self, name: &str, size: Option<u64>) -> Result<Blob> {
        let description = self.bounded_description()?;
        let (shapes, name) = (description.shapes(), name.trim().to_lowercase());
        let has_part = |own: &str| {
            own.split(", ").any(|part| part == name || part.strip_prefix("a ") == Some(&name))
        };
        let shape = (shapes.iter().find(|shape| shape.name == name))
            .or(shapes.iter().find(|shape| has_part(&shape.name)));
        let known =
            || Vec::from_iter(shapes.iter().map(|shape| format!("{:?}", shape.name))).join(", ");
        let shape = shape
            .with_context(|| format!("there is no shape {name:?}: its `input` has {}", known()))?;
        Ok(Blob::from_bytes(&description.largest(shape, size.map(i128::from))?.text)?)
    }

    /// With the constraints of the case's first group that has any.
    fn bounded_description(&self) -> Result<&Description> {
        let (problem, cure) =
            (self.problem(), "describe its `input` in judge.toml, or set its `generator`");
        let description = self
            .groups
            .iter()
            .find_map(|group| group.description.as_ref())
            .or(problem.description.as_ref());
        let description = description
            .with_context(|| format!("nothing makes inputs for {}: {cure}", problem.name))?;
        if let Some(open) = description.left_open() {
            let name = &problem.name;
            bail!(
                "the `constraints` of {name} leave {open} open: give each its bounds or its letters"
            );
        }
        Ok(description)
    }

    /// Returns the input, and the answer if it wrote one.
    pub fn run_generator(
        &self,
        path: &Path,
        arguments: Vec<String>,
        afresh: bool,
    ) -> Result<(Blob, Option<Blob>)> {
        let (problem, limits) = (self.problem(), self.problem().jury_limits());
        let mut command = self.engine.jury_program(path, problem)?.command.clone();
        // Or the order of a set of strings would differ from run to run.
        command.environment.insert("PYTHONHASHSEED".into(), "0".into());
        let mut call = Invocation::new(&command, limits);
        call.starts_afresh = afresh;
        (call.arguments, call.files_out) = (arguments, WRITTEN.map(Path::new).into());
        let (Finished { outcome, mut files }, printed) =
            self.jury.pool.run(&call, &Blob::empty()?)?;
        if let Some(Ruling { message, .. }) = verdict::fault(&outcome, &limits) {
            let arguments = call.arguments.iter().map(|word| format!(" {}", words::quoted(word)));
            bail!(
                "the generator `{}{}` failed: {message}\n{}",
                path.display(),
                String::from_iter(arguments),
                outcome.end_of_stderr()
            );
        }
        let [input, answer] = WRITTEN.map(|name| files.remove(Path::new(name)));
        // A sealed copy, so that no program can change the input for the next.
        let input = input.map_or_else(|| Blob::copy_of(printed.reader()?), Ok)?;
        Ok((catalog::prepared(input, problem)?, answer))
    }
}
