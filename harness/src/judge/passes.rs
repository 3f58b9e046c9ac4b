//! Runs a program again on each input that a Kattis checker or interactor hands on.

use std::path::Path;

use anyhow::Result;

use super::{Candidate, Judge, Trial};
use crate::check::KATTIS_NEXT_INPUT_FILE;
use crate::exec::{Blob, Files};
use crate::process::Usage;
use crate::verdict::{Ruling, Verdict};

impl Judge<'_> {
    /// Runs a program and checks its output, in as many passes as that takes.
    pub fn attempt(
        &self,
        candidate: Candidate,
        input: &Blob,
        answer: Option<&Blob>,
    ) -> Result<Trial> {
        let most = self.problem().passes();
        let (mut feedback, mut later_input, mut peak) = (Files::new(), None, Usage::default());
        let mut pass = 1;
        loop {
            let mut trial =
                self.pass(candidate, later_input.as_ref().unwrap_or(input), answer, &mut feedback)?;
            let Usage { cpu, wall, memory } = trial.outcome.usage;
            peak = Usage {
                cpu: peak.cpu.max(cpu),
                wall: peak.wall.max(wall),
                memory: peak.memory.max(memory),
            };
            let next = feedback.remove(Path::new(KATTIS_NEXT_INPUT_FILE));
            match (trial.ruling.verdict, next) {
                (Verdict::Accepted, Some(next)) if pass < most => {
                    (later_input, pass) = (Some(next), pass + 1);
                    continue;
                }
                (Verdict::Accepted | Verdict::Unchecked, Some(_)) => {
                    let reason =
                        format!("the jury asks for pass {}: raise `passes` from {most}", pass + 1);
                    trial.ruling = Ruling::failure(reason);
                }
                (verdict, _) if most > 1 && verdict.is_failure() => {
                    trial.ruling.message = format!("in pass {pass}: {}", trial.ruling.message);
                }
                _ => {}
            }
            trial.outcome.usage = peak;
            return Ok(Trial { later_input, ..trial });
        }
    }
}
