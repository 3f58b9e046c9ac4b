//! Decides whether an output or an input is right, by the built-in comparison or a jury program.

mod awards;
mod protocol;
mod ruling;

use std::io;
use std::path::Path;
use std::sync::Arc;

use self::awards::{KATTIS_SCORE_FILE, KATTIS_SHARE_FILE};
pub use self::protocol::KATTIS_NEXT_INPUT_FILE;
use anyhow::{Context, Result};

use self::protocol::{BLAMES_THE_JURY, KATTIS_MESSAGE_FILE, Task};
use crate::catalog;
use crate::compare::{Comparison, Diff};
use crate::compile::Program;
use crate::config::{JuryProgram, Problem, Protocol};
use crate::exec::{Blob, Files, Finished, Invocation, Pool};
use crate::process::{Dialogue, Usage};
use crate::system::HOST;
use crate::text::Room;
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

    /// `feedback` has the files that it left in the pass before, and then those that it leaves now.
    pub fn run_checker(
        &self,
        checker: &JuryMember,
        input: &Blob,
        output: &Blob,
        answer: &Blob,
        feedback: &mut Files,
    ) -> Result<Ruling> {
        let nothing = Blob::empty()?;
        let (Finished { outcome, files }, printed) = self.pool.run(
            &self.call(checker, input, Some(output), answer, feedback),
            if checker.terms.protocol == Protocol::Kattis { output } else { &nothing },
        )?;
        *feedback = files;
        self.ruling(checker.terms.protocol, Task::Check, &outcome, feedback, Some(&printed))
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
        feedback: &mut Files,
    ) -> Result<Option<Ruling>> {
        let ruling = self.run_checker(checker, input, output, output, feedback)?;
        let is_testlib = checker.terms.protocol == Protocol::Testlib;
        let with_nothing =
            || self.run_checker(checker, input, output, &Blob::empty()?, &mut Files::new());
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
        feedback: &mut Files,
    ) -> Result<Interaction> {
        let (protocol, nothing) = (interactor.terms.protocol, Blob::empty()?);
        let mut jury = self.call(interactor, input, None, answer.unwrap_or(&nothing), feedback);
        if protocol == Protocol::Atcoder {
            let bridge =
                HOST.tester_bridge.context("AtCoder's testers need a Unix shell: use WSL")?;
            jury.run_through(bridge);
        }
        let (dialogue, mut files) =
            self.pool.converse(solution, jury, &protocol.content_codes())?;
        let ruling = self.ruling(protocol, Task::Interact, &dialogue.interactor, &files, None)?;
        let summary =
            (protocol == Protocol::Testlib).then(|| files.remove(Path::new(SUMMARY_FILE)));
        *feedback = files;
        Ok(Interaction { dialogue, ruling, summary: summary.flatten().unwrap_or(nothing) })
    }

    pub fn validate(&self, validator: &JuryMember, input: &Blob) -> Result<(Ruling, Usage)> {
        let mut call = Invocation::untimed(&validator.program.command, self.problem.jury_limits());
        // Checktestdata takes no arguments, and ends as Kattis's validators do.
        let is_checktestdata =
            validator.terms.path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("ctd"));
        let protocol = if is_checktestdata { Protocol::Kattis } else { validator.terms.protocol };
        if !is_checktestdata {
            call.arguments = [&validator.terms.arguments, self.arguments].concat();
        }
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
        Ok((protocol.read(Task::Validate, &outcome, &message, &call.limits), outcome.usage))
    }

    /// Each protocol calls its checkers and its interactors in the same way. An interactor has no
    /// `output` to read.
    fn call<'b>(
        &self,
        JuryMember { program, terms }: &'b JuryMember,
        input: &'b Blob,
        output: Option<&'b Blob>,
        answer: &'b Blob,
        feedback: &'b Files,
    ) -> Invocation<'b> {
        let mut call = Invocation::untimed(&program.command, self.problem.jury_limits());
        if self.problem.passes() > 1 {
            feedback.iter().for_each(|(name, contents)| call.place(name, contents));
            call.keeps_every_file = true;
        }
        if terms.protocol == Protocol::Atcoder && output.is_none() {
            call.place("input".as_ref(), input);
        } else {
            call.attach("input", input);
        }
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
                    [
                        KATTIS_MESSAGE_FILE,
                        KATTIS_SCORE_FILE,
                        KATTIS_SHARE_FILE,
                        KATTIS_NEXT_INPUT_FILE,
                    ]
                    .map(Path::new),
                );
            }
            Protocol::Atcoder => _ = output.inspect(|output| call.attach("output", output)),
            Protocol::Cms => {
                call.attach("answer", answer);
                output.inspect(|output| call.attach("output", output));
            }
        }
        call.arguments.extend([&terms.arguments, self.arguments].concat());
        call
    }
}
