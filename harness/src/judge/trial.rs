//! What came of one run, and the part of it that is worth showing.

use anyhow::Result;

use crate::compare::Diff;
use crate::exec::Blob;
use crate::process::{Outcome, Speaker};
use crate::results::{DialogueLine, Evidence, Remarks};
use crate::text;
use crate::verdict::{Ruling, Verdict};

pub struct Trial {
    pub ruling: Ruling,
    pub outcome: Outcome,
    pub output: Blob,
    pub diff: Option<Diff>,
    /// Absent unless the problem is interactive.
    pub transcript: Option<Vec<(Speaker, Vec<u8>)>>,
}

const LAST_LINES: usize = 12;

impl Trial {
    /// Whether both have one verdict and, if that is a crash, one way of ending.
    pub fn fails_like(&self, other: &Trial) -> bool {
        let manner = |trial: &Trial| {
            let verdict = trial.ruling.verdict;
            (verdict, (verdict == Verdict::RuntimeError).then(|| trial.outcome.ending.clone()))
        };
        manner(self) == manner(other)
    }

    pub fn remarks(&self) -> Option<Remarks> {
        let remarks =
            Remarks { checker: self.ruling.message.clone(), stderr: self.outcome.end_of_stderr() };
        Some(remarks).filter(|remarks| {
            self.ruling.verdict == Verdict::Accepted && *remarks != Remarks::default()
        })
    }

    pub fn evidence(&self, input: &Blob, answer: Option<&Blob>) -> Result<Evidence> {
        let is_about_output = matches!(
            self.ruling.verdict,
            Verdict::WrongAnswer | Verdict::Unchecked | Verdict::Fail
        );
        let show_both = is_about_output && self.diff.is_none() && self.transcript.is_none();
        let turns = self.transcript.iter().flatten().flat_map(|&(speaker, ref said)| {
            let line = move |line: &str| DialogueLine { speaker, text: text::shortened(line, 200) };
            text::from_bytes(said).lines().map(line).collect::<Vec<_>>()
        });
        let mut dialogue: Vec<DialogueLine> = turns.collect();
        dialogue.drain(..dialogue.len().saturating_sub(LAST_LINES));
        Ok(Evidence {
            input: Some(input.head()?),
            diff: self.diff.clone(),
            output: show_both.then(|| self.output.head()).transpose()?,
            answer: answer.filter(|_| show_both).map(Blob::head).transpose()?,
            stderr: Some(self.outcome.end_of_stderr()).filter(|end| !end.is_empty()),
            dialogue,
        })
    }

    /// For an input so small that the whole of each output says more than a diff.
    pub fn evidence_with_both_outputs(
        &self,
        input: &Blob,
        answer: Option<&Blob>,
    ) -> Result<Evidence> {
        let mut evidence = self.evidence(input, answer)?;
        if self.transcript.is_none() {
            evidence.diff = None;
            evidence.output = Some(self.output.head()?);
            evidence.answer = answer.map(Blob::head).transpose()?;
        }
        Ok(evidence)
    }
}
