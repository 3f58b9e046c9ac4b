//! Judges one program on one case.

mod answers;
mod engine;
mod inputs;
mod memo;
mod named_files;
mod passes;
mod trial;

use std::time::Duration;

use anyhow::{Result, bail};

pub use self::answers::Refusal;
pub use self::engine::{Engine, Options};
pub use self::memo::AnswerMemo;
pub use self::trial::{Detail, Trial};
use crate::check::{Interaction, Jury, JuryMember};
use crate::compare::Diff;
use crate::compile::{Program, Target};
use crate::config::{Duty, Group, Judging, Problem};
use crate::exec::{Blob, Files, Invocation};
use crate::process::Limits;
use crate::units::ByteSize;
use crate::verdict::{self, Ruling, Verdict};

/// A problem with its checker and interactor built.
pub struct Judge<'a> {
    engine: &'a Engine,
    jury: Jury<'a>,
    judging: Judging<JuryMember<'a>>,
    /// Those that the case at hand is in.
    groups: Vec<&'a Group>,
}

/// A program and the terms on which it runs.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub program: &'a Program,
    pub limits: Limits,
    /// How long it may go on past its CPU limit, to show by how much it misses.
    pub grace: Duration,
    /// It may use stdin and stdout even where the problem names files.
    pub is_reference: bool,
    /// Whether its time is judged or reported.
    pub is_timed: bool,
}

impl<'a> Candidate<'a> {
    pub fn reference(program: &'a Program, limits: Limits) -> Self {
        Candidate { program, limits, grace: Duration::ZERO, is_reference: true, is_timed: false }
    }

    pub fn solution(program: &'a Program, limits: Limits, grace: Duration) -> Self {
        Candidate { program, limits, grace, is_reference: false, is_timed: true }
    }
}

impl<'a> Judge<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem) -> Result<Judge<'a>> {
        let judging = problem.judging.try_map(|terms| engine.jury_member(terms, problem))?;
        Ok(Judge {
            engine,
            jury: Jury { pool: engine.pool(), problem, arguments: &[] },
            judging,
            groups: Vec::new(),
        })
    }

    /// One whose validators and references have been built too, side by side with `targets`.
    pub fn with_whole_jury(
        engine: &'a Engine,
        problem: &'a Problem,
        mut targets: Vec<Target>,
    ) -> Result<Judge<'a>> {
        let paths = problem.programs_for(&Duty::JURY);
        targets.extend(paths.map(|path| Engine::jury_target(path, problem)));
        engine.build_ahead(&targets, |_| {});
        Judge::new(engine, problem)
    }

    pub fn jury(&self) -> Jury<'a> {
        self.jury
    }

    /// The same judge, for a case that is in these groups of its problem.
    pub fn within(&self, groups: &[usize]) -> Result<Judge<'a>> {
        let groups = Vec::from_iter(groups.iter().map(|&group| &self.problem().groups[group]));
        let arguments =
            agreed(&groups, "checker-args", |group| group.checker_arguments.as_deref())?;
        let judging = match (&self.judging, agreed(&groups, "compare", |group| group.compare)?) {
            (Judging::Compare(_), Some(rule)) => Judging::Compare(rule),
            (judging, _) => judging.clone(),
        };
        let jury = Jury { arguments: arguments.unwrap_or_default(), ..self.jury };
        Ok(Judge { engine: self.engine, jury, judging, groups })
    }

    pub fn problem(&self) -> &'a Problem {
        self.jury.problem
    }

    /// `feedback` is what the jury has left in the passes so far.
    fn pass(
        &self,
        candidate: Candidate,
        input: &Blob,
        answer: Option<&Blob>,
        feedback: &mut Files,
    ) -> Result<Trial> {
        let mut trial = self.run_in_pass(candidate, input, answer, feedback)?;
        if trial.ruling.verdict == Verdict::Accepted && self.problem().judging.checks_output() {
            let of_the_interactor = trial.ruling.award;
            (trial.ruling, trial.diff) = match answer {
                Some(answer) => self.check(input, &trial.output, answer, feedback)?,
                None if !self.problem().needs_answers() => {
                    self.check(input, &trial.output, &Blob::empty()?, feedback)?
                }
                None => (self.check_without_answer(input, &trial.output, feedback)?, None),
            };
            trial.ruling.award = trial.ruling.award.or(of_the_interactor);
        }
        let names_no_file = self.problem().settings.output_file.is_none();
        let only_wrote_files =
            names_no_file && trial.outcome.left_files && trial.output.size().0 == 0;
        if only_wrote_files && trial.ruling.verdict == Verdict::WrongAnswer {
            trial.ruling.message += " (it wrote a file and printed nothing: use stdin and stdout, or give --input-file and --output-file)";
        }
        Ok(trial)
    }

    /// Runs a program, with no check of its output yet.
    pub fn run(&self, candidate: Candidate, input: &Blob, answer: Option<&Blob>) -> Result<Trial> {
        self.run_in_pass(candidate, input, answer, &mut Files::new())
    }

    fn run_in_pass(
        &self,
        candidate: Candidate,
        input: &Blob,
        answer: Option<&Blob>,
        feedback: &mut Files,
    ) -> Result<Trial> {
        let Candidate { program, mut limits, grace, .. } = candidate;
        let room_for_answer = answer.map_or(0, |answer| 2 * answer.size().0);
        limits.output = limits.output.max(ByteSize(room_for_answer));
        let mut call =
            Invocation::new(&program.command, Limits { cpu: limits.cpu + grace, ..limits });
        call.starts_afresh = candidate.is_timed;

        Ok(match self.judging.interactor() {
            None => self.run_alone(candidate, call, input, &limits)?,
            Some(interactor) => {
                let Interaction { dialogue, ruling, summary } =
                    self.jury.interact(interactor, call, input, answer, feedback)?;
                let ruling = verdict::of_dialogue(&dialogue, &limits, ruling);
                let (outcome, transcript) = (dialogue.solution, Some(dialogue.transcript));
                Trial {
                    ruling,
                    outcome,
                    output: summary,
                    diff: None,
                    transcript,
                    later_input: None,
                }
            }
        })
    }

    fn check_without_answer(
        &self,
        input: &Blob,
        output: &Blob,
        feedback: &mut Files,
    ) -> Result<Ruling> {
        let objection = self
            .judging
            .checker()
            .map(|checker| self.jury.objection_without_answer(checker, input, output, feedback));
        let unchecked = Ruling::new(Verdict::Unchecked, "there is no answer and no reference");
        Ok(objection.transpose()?.flatten().unwrap_or(unchecked))
    }

    fn check(
        &self,
        input: &Blob,
        output: &Blob,
        answer: &Blob,
        feedback: &mut Files,
    ) -> Result<(Ruling, Option<Diff>)> {
        match (&self.judging, self.judging.checker()) {
            (Judging::Compare(rule), _) => self.jury.compare(rule, output, answer),
            (_, Some(checker)) => {
                Ok((self.jury.run_checker(checker, input, output, answer, feedback)?, None))
            }
            // The interactor has had the last word.
            (_, None) => Ok((Ruling::accepted(), None)),
        }
    }
}

/// The value that those of a case's groups which set a key give it.
fn agreed<'a, Value: PartialEq>(
    groups: &[&'a Group],
    key: &str,
    value_of: impl Fn(&'a Group) -> Option<Value>,
) -> Result<Option<Value>> {
    let mut giving = groups.iter().filter_map(|group| Some((&group.name, value_of(group)?)));
    let Some((first, value)) = giving.next() else { return Ok(None) };
    match giving.find(|(_, other)| *other != value) {
        Some((other, _)) => bail!(
            "{first} and {other} differ in `{key}`, so no case can be in both: give each a copy"
        ),
        None => Ok(Some(value)),
    }
}
