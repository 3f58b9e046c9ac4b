//! What came of one run, and the part of it that is worth showing.

use anyhow::Result;

use crate::compare::Diff;
use crate::exec::Blob;
use crate::process::{Limits, Outcome, Speaker};
use crate::results::{DialogueLine, Evidence, Remarks};
use crate::text::{self, Room};
use crate::verdict::{Ruling, Verdict};

pub struct Trial {
    pub ruling: Ruling,
    pub outcome: Outcome,
    pub output: Blob,
    pub diff: Option<Diff>,
    /// Absent unless the problem is interactive.
    pub transcript: Option<Vec<(Speaker, Vec<u8>)>>,
    /// What it was given, if this was not its first pass.
    pub later_input: Option<Blob>,
}

/// How much of a trial's texts to keep.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Detail {
    #[default]
    Excerpts,
    Whole,
}

impl Detail {
    fn room(self, usual: Room) -> Room {
        if self == Detail::Whole { Room::WHOLE } else { usual }
    }

    /// With room for as much of stderr as is to be shown.
    pub fn limits(self, usual: Limits) -> Limits {
        Limits {
            stderr: if self == Detail::Whole { Room::WHOLE.size } else { usual.stderr },
            ..usual
        }
    }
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

    pub fn remarks(&self, detail: Detail) -> Result<Option<Remarks>> {
        if self.ruling.verdict != Verdict::Accepted {
            return Ok(None);
        }
        let output =
            if detail == Detail::Whole { self.output.head(Room::WHOLE)? } else { String::new() };
        let remarks =
            Remarks { checker: self.ruling.message.clone(), output, stderr: self.stderr(detail) };
        Ok(Some(remarks).filter(|remarks| *remarks != Remarks::default()))
    }

    fn stderr(&self, detail: Detail) -> String {
        if detail == Detail::Whole {
            self.outcome.stderr.clone()
        } else {
            self.outcome.end_of_stderr()
        }
    }

    pub fn evidence(
        &self,
        input: &Blob,
        answer: Option<&Blob>,
        detail: Detail,
    ) -> Result<Evidence> {
        let is_about_output = matches!(
            self.ruling.verdict,
            Verdict::WrongAnswer | Verdict::Partial | Verdict::Unchecked | Verdict::Fail
        );
        let is_whole = detail == Detail::Whole;
        let show_both =
            self.transcript.is_none() && (is_whole || (is_about_output && self.diff.is_none()));
        let turns = self.transcript.iter().flatten().flat_map(|&(speaker, ref said)| {
            let line = move |line: &str| DialogueLine {
                speaker,
                text: if is_whole { line.into() } else { text::shortened(line, 200) },
            };
            text::from_bytes(said).lines().map(line).collect::<Vec<_>>()
        });
        let mut dialogue: Vec<DialogueLine> = turns.collect();
        if !is_whole {
            dialogue.drain(..dialogue.len().saturating_sub(LAST_LINES));
        }
        let head = |text: &Blob| text.head(detail.room(Room::OUTPUT));
        Ok(Evidence {
            input: Some(self.later_input.as_ref().unwrap_or(input).head(detail.room(Room::INPUT))?),
            diff: self.diff.clone(),
            output: show_both.then(|| head(&self.output)).transpose()?,
            answer: answer.filter(|_| show_both).map(head).transpose()?,
            stderr: Some(self.stderr(detail)).filter(|end| !end.is_empty()),
            dialogue,
        })
    }

    /// For an input so small that the whole of each output says more than a diff.
    pub fn evidence_with_both_outputs(
        &self,
        input: &Blob,
        answer: Option<&Blob>,
    ) -> Result<Evidence> {
        let mut evidence = self.evidence(input, answer, Detail::Excerpts)?;
        if self.transcript.is_none() {
            evidence.diff = None;
            evidence.output = Some(self.output.head(Room::OUTPUT)?);
            evidence.answer = answer.map(|answer| answer.head(Room::OUTPUT)).transpose()?;
        }
        Ok(evidence)
    }
}
