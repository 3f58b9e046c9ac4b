//! Runs a program on one input: by stdin and stdout, or by the files that its problem names.

use anyhow::Result;

use super::{Candidate, Judge, Trial};
use crate::config::FileName;
use crate::exec::{Blob, Finished, Invocation};
use crate::process::{Limits, Stop};
use crate::verdict::{self, Ruling, Verdict};

impl Judge<'_> {
    pub(super) fn run_alone(
        &self,
        candidate: Candidate,
        call: Invocation,
        input: &Blob,
        limits: &Limits,
    ) -> Result<Trial> {
        let settings = &self.problem().settings;
        let [reads, writes] = [&settings.input_file, &settings.output_file]
            .map(|name| name.as_ref().map(FileName::as_path));
        let is_strict = !candidate.is_reference && !self.problem().has_optional_files;
        let mut call = call;
        call.files_out.extend(writes);
        let mut nothing = None;
        if let Some(name) = reads {
            call.place(name, input);
            // A solution that reads stdin would fail on the real judge.
            nothing = is_strict.then(Blob::empty).transpose()?;
        }
        let (Finished { mut outcome, mut files }, printed) =
            self.jury.pool.run(&call, nothing.as_ref().unwrap_or(input))?;

        let written = writes.and_then(|name| files.remove(name));
        let unwritten = writes.filter(|_| written.is_none() && is_strict);
        let output = written.unwrap_or(printed);
        if output.size() > limits.output {
            outcome.stop = outcome.stop.or(Some(Stop::Output));
        }
        let ruling = match (verdict::fault(&outcome, limits), unwritten) {
            (Some(mut fault), _) => {
                if let Some(name) = reads.filter(|_| fault.verdict == Verdict::RuntimeError) {
                    fault.message += &format!(" (its input is in {})", name.display());
                }
                fault
            }
            (None, Some(name)) => {
                Ruling::new(Verdict::WrongAnswer, format!("it did not write {}", name.display()))
            }
            (None, None) => Ruling::accepted(),
        };
        Ok(Trial { ruling, outcome, output, diff: None, transcript: None, later_input: None })
    }
}
