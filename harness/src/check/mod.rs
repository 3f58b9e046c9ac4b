//! Decides whether an output or an input is right, by the built-in comparison or a jury program.

mod awards;
mod protocol;

use std::io;
use std::path::Path;
use std::sync::Arc;

use self::awards::{KATTIS_SCORE_FILE, KATTIS_SHARE_FILE};
use anyhow::Result;

use self::protocol::{BLAMES_THE_JURY, KATTIS_MESSAGE_FILE, Task};
use crate::catalog;
use crate::compare::{Comparison, Diff};
use crate::compile::Program;
use crate::config::{JuryProgram, Problem, Protocol};
use crate::exec::{Blob, Files, Finished, Invocation, Pool};
use crate::process::{Dialogue, Outcome, Usage};
use crate::text::{self, Room};
use crate::verdict::{Ruling, Verdict};

/// Where a testlib interactor writes for the checker.
const SUMMARY_FILE: &str = "output";

/// Runs a problem's jury programs, whose time and memory are never the solution's.
#[derive(Clone, Copy)]
pub struct Jury<'a> {
    pub pool: &'a Pool,
    pub problem: &'a Problem,
    /// What a group adds to a program's own.
    pub arguments: &'a [String],
}

/// A checker, an interactor or a validator that has been built.
#[derive(Clone)]
pub struct JuryMember<'a> {
    pub program: Arc<Program>,
    pub terms: &'a JuryProgram,
}

/// How a solution fared against an interactor.
pub struct Interaction {
    pub dialogue: Dialogue,
    /// The interactor's opinion, whatever became of the solution.
    pub ruling: Ruling,
    /// What a testlib interactor wrote for the checker.
    pub summary: Blob,
}

impl Jury<'_> {
    pub fn compare(
        &self,
        rule: &Comparison,
        output: &Blob,
        answer: &Blob,
    ) -> Result<(Ruling, Option<Diff>)> {
        if output.same_bytes(answer)? {
            return Ok((Ruling::accepted(), None));
        }
        let answer = catalog::prepared(answer.try_clone()?, self.problem)?;
        let (expected, actual) = (answer.contents()?, output.contents()?);
        let Some(mismatch) = rule.first_mismatch(&expected, &actual) else {
            return Ok((Ruling::accepted(), None));
        };
        let (message, diff) = rule.explain(&mismatch, &expected, &actual);
        Ok((Ruling::new(Verdict::WrongAnswer, message), Some(diff)))
    }

    pub fn run_checker(
        &self,
        checker: &JuryMember,
        input: &Blob,
        output: &Blob,
        answer: &Blob,
    ) -> Result<Ruling> {
        let nothing = Blob::empty()?;
        let (Finished { outcome, files }, printed) = self.pool.run(
            &self.call(checker, input, Some(output), answer),
            if checker.terms.protocol == Protocol::Kattis { output } else { &nothing },
        )?;
        self.ruling(checker.terms.protocol, Task::Check, &outcome, &files, &end_of(&printed)?)
    }

    /// What a checker or an interactor has decided, by all that it left.
    fn ruling(
        &self,
        protocol: Protocol,
        task: Task,
        outcome: &Outcome,
        files: &Files,
        printed: &str,
    ) -> Result<Ruling> {
        let file = |name: &str| files.get(Path::new(name)).map(end_of).transpose();
        let message = file(KATTIS_MESSAGE_FILE)?.unwrap_or_default();
        let ruling = protocol.read(task, outcome, &message, &self.problem.jury_limits());
        let is_accepted = ruling.verdict == Verdict::Accepted;
        let awarded = match (protocol, outcome.exit_code()) {
            (Protocol::Testlib, Some(code)) => awards::of_testlib(code, &outcome.stderr),
            (Protocol::Kattis, _) if ruling.verdict != Verdict::Fail => {
                let (score, share) = (file(KATTIS_SCORE_FILE)?, file(KATTIS_SHARE_FILE)?);
                awards::of_kattis(is_accepted, score.as_deref(), share.as_deref())
            }
            (Protocol::Cms, _) if is_accepted => awards::of_cms(printed),
            _ => Ok(None),
        };
        let scaled = |award| awards::scaled(award, self.problem);
        Ok(match awarded.and_then(|award| award.map(scaled).transpose()) {
            Err(fault) => Ruling::failure(text::shortened(
                &format!("{} gave a bad score: {fault}", task.who()),
                300,
            )),
            Ok(None) => ruling,
            Ok(award) if protocol == Protocol::Kattis => Ruling { award, ..ruling },
            Ok(Some(award)) => {
                let said = outcome.stderr.trim().lines().last().unwrap_or_default();
                awards::ruling_for(
                    award,
                    text::shortened(said.trim_start_matches("translate:"), 1000),
                )
            }
        })
    }

    /// What a checker has against an output that is not down to the lack of an answer.
    ///
    /// The output stands in for the answer. Whether the checker's words depend on that tells whose
    /// fault a refusal is.
    pub fn objection_without_answer(
        &self,
        checker: &JuryMember,
        input: &Blob,
        output: &Blob,
    ) -> Result<Option<Ruling>> {
        let ruling = self.run_checker(checker, input, output, output)?;
        let is_testlib = checker.terms.protocol == Protocol::Testlib;
        let with_nothing = || self.run_checker(checker, input, output, &Blob::empty()?);
        Ok(match ruling.verdict {
            Verdict::Accepted => None,
            Verdict::WrongAnswer | Verdict::Partial if is_testlib => Some(ruling),
            // A Kattis answer need not be in the form of an output, so it must have played no part.
            Verdict::WrongAnswer | Verdict::Partial => {
                (with_nothing()? == ruling).then_some(ruling)
            }
            // Most testlib checkers read the answer first, and blame the jury if it is not valid.
            _ => match ruling.message.strip_prefix(&format!("the checker{BLAMES_THE_JURY}")) {
                Some(reason) if with_nothing()? != ruling => Some(Ruling::new(
                    Verdict::WrongAnswer,
                    format!("it would not do as an answer: {reason}"),
                )),
                None if is_testlib => Some(ruling),
                _ => Some(Ruling::new(
                    Verdict::Unchecked,
                    format!("there is no answer, and {}", ruling.message),
                )),
            },
        })
    }

    pub fn interact(
        &self,
        interactor: &JuryMember,
        solution: Invocation,
        input: &Blob,
        answer: Option<&Blob>,
    ) -> Result<Interaction> {
        let (protocol, nothing) = (interactor.terms.protocol, Blob::empty()?);
        let jury = self.call(interactor, input, None, answer.unwrap_or(&nothing));
        let (dialogue, mut files) =
            self.pool.converse(solution, jury, &protocol.content_codes())?;
        let ruling = self.ruling(protocol, Task::Interact, &dialogue.interactor, &files, "")?;
        let summary = files.remove(Path::new(SUMMARY_FILE)).unwrap_or(nothing);
        Ok(Interaction { dialogue, ruling, summary })
    }

    pub fn validate(&self, validator: &JuryMember, input: &Blob) -> Result<(Ruling, Usage)> {
        let mut call = Invocation::new(&validator.program.command, self.problem.jury_limits());
        call.arguments = [&validator.terms.arguments, self.arguments].concat();
        let members = validator
            .program
            .members
            .iter()
            .map(|(name, path)| Ok((name.as_path(), Blob::open(path)?)));
        let members = members.collect::<io::Result<Vec<_>>>()?;
        call.files_in = members.iter().map(|(name, contents)| (*name, contents)).collect();
        let (Finished { outcome, .. }, printed) = self.pool.run(&call, input)?;
        let message = if outcome.stderr.trim().is_empty() {
            printed.head(Room::OUTPUT)?
        } else {
            String::new()
        };
        Ok((
            validator.terms.protocol.read(Task::Validate, &outcome, &message, &call.limits),
            outcome.usage,
        ))
    }

    /// Each protocol calls its checkers and its interactors in the same way. An interactor has no
    /// `output` to read.
    fn call<'b>(
        &self,
        JuryMember { program, terms }: &'b JuryMember,
        input: &'b Blob,
        output: Option<&'b Blob>,
        answer: &'b Blob,
    ) -> Invocation<'b> {
        let mut call = Invocation::new(&program.command, self.problem.jury_limits());
        call.attach("input", input);
        match terms.protocol {
            Protocol::Testlib => {
                match output {
                    Some(output) => call.attach("output", output),
                    None => {
                        call.arguments.push(SUMMARY_FILE.into());
                        call.files_out.push(SUMMARY_FILE.as_ref());
                    }
                }
                call.attach("answer", answer);
            }
            Protocol::Kattis => {
                call.attach("answer", answer);
                // The feedback folder is the scratch folder that it starts in.
                call.arguments.push("./".into());
                call.files_out.extend(
                    [KATTIS_MESSAGE_FILE, KATTIS_SCORE_FILE, KATTIS_SHARE_FILE].map(Path::new),
                );
            }
            Protocol::Cms => {
                call.attach("answer", answer);
                output.inspect(|output| call.attach("output", output));
            }
        }
        call.arguments.extend([&terms.arguments, self.arguments].concat());
        call
    }
}

/// All of a message or a score, unless it is far too long.
fn end_of(file: &Blob) -> io::Result<String> {
    let bytes = file.contents()?;
    Ok(String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(8 << 10)..]).into_owned())
}
