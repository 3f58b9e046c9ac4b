//! Hunts for an input on which an attempt fails, and then makes it small.

mod hunt;
pub mod largest;
mod shrink;
mod text;

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use xxhash_rust::xxh3::xxh3_64;

pub use self::hunt::Sizes;
pub use self::shrink::Shrunk;
use super::describe;
use crate::catalog::Listing;
use crate::compile::{Program, Source};
use crate::config::Problem;
use crate::description::Description;
use crate::exec::Blob;
use crate::judge::{Candidate, Engine, Judge, Trial};
use crate::process::Limits;
use crate::schedule::Fairness;
use crate::text::Room;
use crate::verdict::Verdict;

/// What an input is made from.
#[derive(Clone, Copy)]
pub struct Origin {
    pub seed: u64,
    pub size: u64,
}

pub struct Failure {
    /// Of the generated input that this is, or was shrunk from.
    pub origin: Origin,
    pub input: Blob,
    pub answer: Option<Blob>,
    pub trial: Trial,
}

/// Where inputs come from.
enum Maker<'a> {
    Generator(&'a Path),
    Description(Arc<Description>),
}

/// Why an input that a description allows may still be one that the statement forbids.
#[derive(Clone)]
pub struct Doubt {
    pub description: Arc<Description>,
    pub reason: String,
}

/// Is told how things are going.
type Status<'a> = &'a (dyn Fn(&str) + Sync);

pub struct Stress<'a> {
    engine: &'a Engine,
    fairness: Fairness,
    judge: Judge<'a>,
    maker: Maker<'a>,
    doubt: Option<Doubt>,
    attempt: Arc<Program>,
    /// For the hunt, and as much again for the shrinking.
    budget: Duration,
    status: Status<'a>,
    /// Digests of the inputs that are not worth another try.
    spent: Mutex<HashSet<u64>>,
}

enum Finding {
    /// Says whether the reference came near to being too slow.
    Passed {
        was_slow: bool,
    },
    ReferenceTooSlow,
    /// A described input that a validator refuses, or a guessed one that the reference fails on.
    Unusable(String),
    /// The checker took the reference's output and failed on the attempt's, so the input is not why.
    Unjudged(anyhow::Error),
    Failed(Option<Blob>, Box<Trial>),
}

impl Finding {
    fn into_failure(self, origin: Origin, input: Blob) -> Option<Failure> {
        let Finding::Failed(answer, trial) = self else { return None };
        Some(Failure { origin, input, answer, trial: *trial })
    }
}

impl Doubt {
    /// `None` for a description that bounds everything.
    fn of(description: &Arc<Description>) -> Option<Doubt> {
        let open = description.left_open()?;
        let reason = format!("The constraints leave {open} open, so the rest is a guess.");
        Some(Doubt { description: description.clone(), reason })
    }
}

fn digest(input: &Blob) -> Result<u64> {
    Ok(xxh3_64(&input.contents()?))
}

impl<'a> Stress<'a> {
    /// Builds every program that it takes.
    pub fn new(
        engine: &'a Engine,
        problem: &'a Problem,
        source: &Source,
        budget: Duration,
        status: Status<'a>,
    ) -> Result<Stress<'a>> {
        let (maker, doubt) = match (&problem.generator, &problem.description) {
            (Some(generator), _) => (Maker::Generator(generator), None),
            (None, Some(description)) => {
                (Maker::Description(description.clone()), Doubt::of(description))
            }
            (None, None) => {
                let guess = describe::guess(problem, &Listing::of(problem)?.cases)?;
                let description = Arc::new(guess.description);
                (
                    Maker::Description(description.clone()),
                    Some(Doubt { description, reason: guess.remark }),
                )
            }
        };
        let mut targets = vec![engine.solution_target(source, problem, &[])];
        targets.extend(problem.generator.iter().map(|path| Engine::jury_target(path, problem)));
        let judge = Judge::with_whole_jury(engine, problem, targets)?;
        let attempt = engine.solution(source, problem)?;
        problem
            .generator
            .iter()
            .try_for_each(|path| engine.jury_program(path, problem).map(drop))?;
        let fairness = Fairness::new(1, engine.jobs());
        Ok(Stress {
            engine,
            fairness,
            judge,
            maker,
            doubt,
            attempt,
            budget,
            status,
            spent: Mutex::default(),
        })
    }

    /// The compiler's, and one if the description is at odds with a case.
    pub fn warnings(&self) -> Result<Vec<String>> {
        let problem = self.judge.problem();
        let mut warnings =
            Vec::from_iter(Some(self.attempt.warnings.clone()).filter(|said| !said.is_empty()));
        if let Some(description) = &problem.description {
            let inputs = describe::inputs_of(problem, &Listing::of(problem)?.cases)?;
            let objection = inputs.iter().find_map(|input| description.objection_to(input));
            warnings.extend(objection.map(|reason| {
                format!("the description refuses a case, which `verify` names: {reason}")
            }));
        }
        Ok(warnings)
    }

    /// About the inputs that it makes.
    pub fn doubt(&self) -> Option<&Doubt> {
        self.doubt.as_ref()
    }

    fn make(&self, Origin { seed, size }: Origin) -> Result<Blob> {
        match &self.maker {
            Maker::Generator(_) => self.judge.generate(seed, size),
            Maker::Description(description) => {
                Ok(Blob::from_bytes(&description.generate(seed, size)?)?)
            }
        }
    }

    /// An error is the fault of a jury program. An input that passes is validated only if it
    /// `is_early`, since validating them all would cost a quarter of the speed.
    fn examine(
        &self,
        Origin { seed, size }: Origin,
        input: &Blob,
        is_early: bool,
    ) -> Result<Finding> {
        let objection = || match &self.maker {
            Maker::Generator(_) => self.judge.objection_to(input),
            Maker::Description(_) => self.judge.objection_of_a_validator(input),
        };
        let mut refusal = if is_early { objection()? } else { None };
        let finding = refusal.is_none().then(|| self.try_input(input, is_early));
        if !is_early && !matches!(finding, Some(Ok(Finding::Passed { .. }))) {
            refusal = objection()?;
        }
        let finding = match (refusal, finding, &self.maker) {
            (Some(reason), _, Maker::Generator(path)) => {
                Err(anyhow!("the generator {} made an invalid input: {reason}", path.display()))
            }
            (None, Some(Err(error)), _)
                if self.doubt.is_some() && self.judge.problem().validators.is_empty() =>
            {
                Ok(Finding::Unusable(error.to_string()))
            }
            (None, Some(Ok(Finding::Unjudged(error))), _) => Err(error),
            (None, Some(finding), _) => finding,
            (reason, ..) => Ok(Finding::Unusable(format!(
                "the validator refused it: {}",
                reason.unwrap_or_default()
            ))),
        };
        finding.or_else(|error| {
            bail!("{error:#}\non seed {seed}, size {size}, which is:\n{}", input.head(Room::INPUT)?)
        })
    }

    fn try_input(&self, input: &Blob, is_early: bool) -> Result<Finding> {
        let problem = self.judge.problem();
        // A brute force is not waited for on sizes that it was never meant for.
        let patience = problem.limits().cpu.max(Duration::from_secs(1));
        let limits = Limits { cpu: patience, idle: patience, ..problem.jury_limits() };
        let reference = self.judge.first_reference(input, limits)?;
        let was_slow =
            reference.as_ref().is_some_and(|trial| trial.outcome.usage.cpu > patience / 4);
        let answer = match reference {
            Some(trial) if trial.ruling.verdict == Verdict::TimeLimit => {
                return Ok(Finding::ReferenceTooSlow);
            }
            other => other.map(|trial| self.judge.answer_from(trial)).transpose()?,
        };
        let attempt = |grace| {
            let candidate = Candidate::solution(&self.attempt, problem.limits(), grace);
            self.judge.attempt(candidate, input, answer.as_ref())
        };
        let cpu_of = |trial: &Result<Trial>| {
            trial.as_ref().map_or(Duration::ZERO, |trial| trial.outcome.usage.cpu)
        };
        let trial = self.fairness.judge(0, problem.limits().cpu, || true, attempt, cpu_of)?;
        if let Some(answer) =
            answer.as_ref().filter(|_| is_early || trial.ruling.verdict.is_failure())
        {
            self.judge.check_reference_answer(input, answer)?;
        }
        match trial.ruling.verdict {
            Verdict::Accepted | Verdict::Unchecked => return Ok(Finding::Passed { was_slow }),
            Verdict::Fail => {
                let error = anyhow!("the solution could not be judged: {}", trial.ruling.message);
                return if answer.is_some() { Ok(Finding::Unjudged(error)) } else { Err(error) };
            }
            _ => {}
        }
        if let Some(answer) = &answer
            && let Some(dissent) =
                self.judge.dissent(&problem.references[1..], limits, input, answer)?
            && dissent.verdict != Verdict::TimeLimit
        {
            bail!("the references disagree: {}", dissent.message);
        }
        Ok(Finding::Failed(answer, Box::new(trial)))
    }
}
