//! What the jury's programs say of an input: whether it is valid, and what its answer is.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;

use super::{Candidate, Judge, Trial};
use crate::check::{Jury, JuryMember};
use crate::config::Group;
use crate::config::Protocol;
use crate::exec::{Blob, Files};
use crate::process::{Limits, Usage};
use crate::verdict::{Ruling, Verdict};

/// The jury's programs worked, and what they said is no.
#[derive(Debug)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

impl Judge<'_> {
    /// The answer to a valid input that every reference agrees with: the one given, or else theirs.
    pub fn verified_answer(&self, input: &Blob, given: Option<Blob>) -> Result<Option<Blob>> {
        if let Some(reason) = self.objection_to(input)? {
            bail!(Refusal(format!("the input is invalid: {reason}")));
        }
        let whose =
            if given.is_some() { "the given answer is refused" } else { "the references disagree" };
        // The first is not asked about its own answer.
        let asked = usize::from(given.is_none());
        let answer = if given.is_some() { given } else { self.reference_answer(input)? };
        let (references, limits) = (&self.problem().references, self.problem().jury_limits());
        if let Some(answer) = &answer
            && let Some(dissent) = self.dissent(&references[asked..], limits, input, answer)?
        {
            bail!(Refusal(format!("{whose}: {}", dissent.message)));
        }
        Ok(answer)
    }

    /// Why the description or a validator refuses `input`, if one does.
    pub fn objection_to(&self, input: &Blob) -> Result<Option<String>> {
        match self.objection_of_the_description(input)? {
            None => self.objection_of_a_validator(input),
            objection => Ok(objection),
        }
    }

    pub fn objection_of_the_description(&self, input: &Blob) -> Result<Option<String>> {
        let Some(description) = &self.problem().description else { return Ok(None) };
        let input = input.contents()?;
        let of_a_group = |group: &&Group| {
            let reason = group.description.as_ref()?.objection_to(&input)?;
            Some(format!("in the group {}, {reason}", group.name))
        };
        Ok(description.objection_to(&input).or_else(|| self.groups.iter().find_map(of_a_group)))
    }

    /// Asks once for each of the case's groups that gives it further arguments, or else once.
    pub fn validate(&self, validator: &JuryMember, input: &Blob) -> Result<(Ruling, Usage)> {
        let mut asked = IndexMap::new();
        for group in &self.groups {
            if let Some(arguments) = &group.validator_arguments {
                asked.entry(&arguments[..]).or_insert(&group.name);
            }
        }
        let mut last = None;
        for (arguments, group) in asked {
            let (mut ruling, usage) = Jury { arguments, ..self.jury }.validate(validator, input)?;
            if ruling.verdict.is_failure() {
                ruling.message = format!("in the group {group}, {}", ruling.message);
                return Ok((ruling, usage));
            }
            last = Some((ruling, usage));
        }
        last.map_or_else(|| Jury { arguments: &[], ..self.jury }.validate(validator, input), Ok)
    }

    pub fn objection_of_a_validator(&self, input: &Blob) -> Result<Option<String>> {
        for terms in &self.problem().validators {
            let validator = self.engine.jury_member(terms, self.problem())?;
            let (Ruling { verdict, message, .. }, _) = self.validate(&validator, input)?;
            match verdict {
                Verdict::Accepted => {}
                Verdict::Invalid => return Ok(Some(message)),
                _ => bail!("{}: {message}", terms.path.display()),
            }
        }
        Ok(None)
    }

    /// What the first reference prints, if there is one and the problem needs answers.
    pub fn reference_answer(&self, input: &Blob) -> Result<Option<Blob>> {
        let trial = self.first_reference(input, self.problem().jury_limits())?;
        let answer = trial.map(|trial| self.answer_from(trial)).transpose()?;
        answer.iter().try_for_each(|answer| self.check_reference_answer(input, answer))?;
        Ok(answer)
    }

    /// Fails if the checker does not take what the first reference printed.
    pub fn check_reference_answer(&self, input: &Blob, answer: &Blob) -> Result<()> {
        let Some(checker) = self.judging.checker() else { return Ok(()) };
        let Ruling { verdict, message, .. } =
            self.jury.run_checker(checker, input, answer, answer, &mut Files::new())?;
        let path = self.problem().references[0].display();
        ensure!(
            !verdict.is_failure(),
            "the checker does not accept the reference {path}, so one is at fault: {message}"
        );
        Ok(())
    }

    pub fn first_reference(&self, input: &Blob, limits: Limits) -> Result<Option<Trial>> {
        let Some(path) = self.problem().answering_reference() else { return Ok(None) };
        let program = &self.engine.jury_program(path, self.problem())?;
        self.run(Candidate::reference(program, limits), input, None).map(Some)
    }

    /// The output in a trial of the first reference, unless that failed.
    pub fn answer_from(&self, trial: Trial) -> Result<Blob> {
        let (path, Ruling { verdict, message, .. }) =
            (self.problem().references[0].display(), &trial.ruling);
        ensure!(
            !verdict.is_failure(),
            "the reference {path} failed: {message}\n{}",
            trial.outcome.end_of_stderr()
        );
        Ok(trial.output)
    }

    /// How the first of `references` to disagree with `answer` does so.
    pub fn dissent(
        &self,
        references: &[PathBuf],
        limits: Limits,
        input: &Blob,
        answer: &Blob,
    ) -> Result<Option<Ruling>> {
        for path in references {
            let program = &self.engine.jury_program(path, self.problem())?;
            let Ruling { verdict, message, .. } = self
                .cross_check(Candidate::reference(program, limits), input, Some(answer))?
                .ruling;
            if verdict.is_failure() {
                let message = format!("the reference {} gets {verdict}: {message}", path.display());
                return Ok(Some(Ruling::new(verdict, message)));
            }
        }
        Ok(None)
    }

    /// Like [`Judge::attempt`], but the answer must be as good as the output, too.
    pub fn cross_check(
        &self,
        reference: Candidate,
        input: &Blob,
        answer: Option<&Blob>,
    ) -> Result<Trial> {
        let mut trial = self.attempt(reference, input, answer)?;
        let finished = trial.outcome.exit_code() == Some(0);
        // A Kattis answer file need not be in the form of an output.
        let can_swap = self
            .judging
            .checker()
            .is_some_and(|checker| checker.terms.protocol == Protocol::Testlib);
        if let Some(answer) =
            answer.filter(|_| finished && can_swap && self.problem().needs_answers())
        {
            let (swapped, _) = self.check(input, answer, &trial.output, &mut Files::new())?;
            if swapped.verdict == Verdict::WrongAnswer {
                trial.ruling.verdict = Verdict::WrongAnswer;
                trial.ruling.message =
                    format!("the recorded answer is the wrong one: {}", swapped.message);
            }
        }
        Ok(trial)
    }
}
