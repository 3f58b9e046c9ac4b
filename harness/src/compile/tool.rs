//! Runs compilers and other trusted tools, outside the sandbox.

use std::path::Path;
use std::time::Duration;

use anyhow::anyhow;

use super::{BuildError, Builder, Result};
use crate::config::Retry;
use crate::exec::{Blob, Finished, Invocation};
use crate::process::{Command, Limits, USUAL_STDERR};
use crate::units::ByteSize;
use crate::{text, verdict};

/// Room for a cargo package's dependencies, and an end to an `#include` of an endless stream.
const LIMITS: Limits = Limits {
    cpu: Duration::from_mins(20),
    idle: Duration::from_mins(5),
    memory: ByteSize::gib(8),
    stack: ByteSize::mib(64),
    output: ByteSize::gib(4),
    stderr: USUAL_STDERR,
    tasks: 4096,
};

pub struct ToolOutput {
    pub succeeded: bool,
    /// At a limit, which only the source can have driven it to.
    pub was_stopped: bool,
    pub stdout: String,
    /// Its errors, or its warnings.
    pub said: String,
    /// What a retry for no named cause put in.
    pub fallback: Option<String>,
}

impl Builder {
    /// Tries again with other words while one of `retries` applies.
    pub(super) fn run_compiler(
        &self,
        mut command: Command,
        retries: &[Retry],
        folder: &Path,
    ) -> Result<ToolOutput> {
        let (mut untried, mut failures, mut fallback) = (retries.to_vec(), Vec::new(), None);
        loop {
            let output = self.run_tool(command.clone(), folder)?;
            if output.succeeded {
                return Ok(ToolOutput { fallback, ..output });
            }
            let place_of =
                |retry: &Retry| command.words.iter().position(|word| *word == retry.replace);
            let applies =
                |retry: &Retry| place_of(retry).is_some() && output.said.contains(&retry.when);
            let Some(retry) = untried.iter().position(applies).map(|index| untried.remove(index))
            else {
                // The settings that the source was written for draw the fewest complaints.
                failures.push(output);
                failures.sort_by_key(|output| output.said.len());
                return Ok(failures.remove(0));
            };
            if let Some(word) = place_of(&retry) {
                command.words.splice(word..=word, retry.with.split_whitespace().map(String::from));
            }
            // A retry for a named cause deals with that failure.
            if retry.when.is_empty() {
                failures.push(output);
                fallback = Some(retry.with);
            }
        }
    }

    pub(super) fn run_tool(&self, mut command: Command, folder: &Path) -> Result<ToolOutput> {
        command.unconfined_in = Some(folder.into());
        // What a tool says is matched against English words.
        command.environment.insert("LANGUAGE".into(), "C".into());
        let (Finished { outcome, .. }, stdout) =
            self.pool.run(&Invocation::new(&command, LIMITS), &Blob::empty()?)?;
        let (tool, stdout) = (&command.words[0], text::from_bytes(&stdout.contents()?));
        let mut said = outcome.stderr.trim().to_owned();
        let Some(fault) = verdict::fault(&outcome, &LIMITS) else {
            return Ok(ToolOutput {
                succeeded: true,
                was_stopped: false,
                stdout,
                said,
                fallback: None,
            });
        };
        if said.is_empty() {
            said = text::shortened(&stdout, 16_000);
        }
        if said.contains("No space left on device") || said.contains("Disk quota exceeded") {
            return Err(anyhow!("the disk is full, so {tool} could not finish: {said}").into());
        }
        if outcome.stop.is_none() && outcome.exit_code().is_none() {
            return Err(anyhow!("{tool}: {}", fault.message).into());
        }
        // A shell script's codes for a command that it cannot start.
        if matches!(outcome.exit_code(), Some(126 | 127)) {
            return Err(BuildError::NoTool {
                fault: format!("{tool} does not work here"),
                cure: said,
            });
        }
        if outcome.exit_code().is_none() || said.is_empty() {
            said = format!("{tool}: {}\n{said}", fault.message);
        }
        Ok(ToolOutput {
            succeeded: false,
            was_stopped: outcome.stop.is_some(),
            stdout,
            said,
            fallback: None,
        })
    }
}
