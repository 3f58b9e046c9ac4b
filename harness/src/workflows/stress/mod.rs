//! Hunts for an input on which an attempt fails, and then makes it small.

mod edits;
mod guesses;
mod shrink;
mod table;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};

use crate::build::Program;
use crate::exec::{Blob, Limits};
use crate::judge::{Contestant, Judge, Trial, Workshop};
use crate::schedule::Fairness;
use crate::verdict::Verdict;
use crate::{catalog, schedule, text};

/// What a generator is called with.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub seed: u64,
    pub size: u64,
}

pub struct Failure {
    /// Of the generated input that this is, or was shrunk from.
    pub recipe: Recipe,
    pub input: Blob,
    pub answer: Option<Blob>,
    pub trial: Trial,
}

#[derive(Clone, Copy)]
pub enum Sizes {
    UpTo(u64),
    Only(u64),
}

impl Sizes {
    /// 1, 2, 3 and on, each a quarter more than the last.
    fn ladder(self) -> Vec<u64> {
        match self {
            Sizes::Only(size) => vec![size],
            Sizes::UpTo(most) => {
                let next = |&size: &u64| {
                    (size < most).then(|| most.min(size.saturating_add((size / 4).max(1))))
                };
                std::iter::successors(Some(1), next).collect()
            }
        }
    }
}

pub struct Stress<'a> {
    pub workshop: &'a Workshop,
    pub fairness: Fairness,
    pub judge: Judge<'a>,
    pub generator: &'a Program,
    pub attempt: &'a Program,
    /// For the hunt, and as much again for the shrinking.
    pub budget: Duration,
    /// Is told how things are going.
    pub status: &'a (dyn Fn(&str) + Sync),
}

pub struct Hunt {
    pub tried: u64,
    pub largest_size: u64,
    /// The size from which the reference was too slow to use.
    pub too_slow_from: Option<u64>,
    pub failure: Option<Failure>,
}

enum Finding {
    Passed,
    ReferenceTooSlow,
    Failed(Option<Blob>, Box<Trial>),
}

impl Stress<'_> {
    /// Climbs the sizes again and again, staying longer on each every time.
    pub fn hunt(&self, first_seed: u64, sizes: Sizes) -> Result<Hunt> {
        let (started, ladder) = (Instant::now(), sizes.ladder());
        let (tried, largest, too_slow) =
            (AtomicU64::new(0), AtomicU64::new(0), AtomicU64::new(u64::MAX));
        let climbs = (1..).map(|climb: u32| 1 << climb.min(4));
        let sizes = climbs
            .flat_map(|stay| ladder.iter().flat_map(move |&size| std::iter::repeat_n(size, stay)));
        let recipes = sizes
            .zip(0..)
            .map(|(size, count)| Recipe { seed: first_seed.wrapping_add(count), size });
        let recipes =
            recipes.take_while(|_| started.elapsed() < self.budget || tried.load(Relaxed) == 0);
        let last_told = Mutex::new(started);

        let found = schedule::first_found(
            self.workshop,
            recipes.filter(|recipe| recipe.size < too_slow.load(Relaxed)),
            |recipe| {
                let on_too_slow = || {
                    too_slow.fetch_min(recipe.size, Relaxed);
                    anyhow::ensure!(
                        recipe.size > ladder[0],
                        "the reference is too slow even at the first size"
                    );
                    Ok(())
                };
                let outcome = self.try_recipe(recipe, u64::MAX, on_too_slow).transpose();
                let tried = tried.fetch_add(1, Relaxed) + 1;
                largest.fetch_max(recipe.size, Relaxed);
                if let Some(mut last) =
                    last_told.try_lock().ok().filter(|last| last.elapsed().as_millis() >= 50)
                {
                    *last = Instant::now();
                    (self.status)(&format!("{tried} inputs passed, now at size {}", recipe.size));
                }
                outcome
            },
        );
        self.workshop.pool().cancel().check()?;
        let too_slow_from = Some(too_slow.into_inner()).filter(|&size| size < u64::MAX);
        Ok(Hunt {
            tried: tried.into_inner(),
            largest_size: largest.into_inner(),
            too_slow_from,
            failure: found.transpose()?,
        })
    }

    /// The smallest input that can be found in the time, or by the time of an interruption.
    pub fn shrink(&self, mut failure: Failure) -> Failure {
        const SEEDS_FOR_EACH_SIZE: usize = 24;
        let started = Instant::now();
        (self.status)("looking for a smaller size that fails");
        let sizes = Sizes::UpTo(failure.recipe.size).ladder().into_iter();
        let sizes = sizes.flat_map(|size| std::iter::repeat_n(size, SEEDS_FOR_EACH_SIZE));
        let recipes = sizes
            .zip(1..)
            .map(|(size, count)| Recipe { seed: failure.recipe.seed.wrapping_add(count), size });
        // Editing the input gains more, where there is a validator to allow it.
        let can_edit = !self.judge.problem().validators.is_empty();
        let share = if can_edit { self.budget / 10 } else { self.budget / 2 };
        let smaller = schedule::first_found(
            self.workshop,
            recipes.take_while(|_| started.elapsed() < share),
            |recipe| {
                let found = self.try_recipe(recipe, failure.input.size().0, || Ok(())).ok()??;
                found.trial.fails_like(&failure.trial).then_some(found)
            },
        );
        failure = smaller.unwrap_or(failure);
        if can_edit { self.edit_down(failure, started + self.budget) } else { failure }
    }

    /// Skips an input of `too_long` bytes or more. An error is the fault of a jury program.
    fn try_recipe(
        &self,
        recipe: Recipe,
        too_long: u64,
        on_too_slow: impl Fn() -> Result<()>,
    ) -> Result<Option<Failure>> {
        let Recipe { seed, size } = recipe;
        let input = catalog::prepared(
            self.judge.jury().generate(self.generator, seed, size)?,
            self.judge.problem(),
        )?;
        if input.size().0 >= too_long {
            return Ok(None);
        }
        let finding = match self.try_input(&input) {
            Ok(Finding::Passed) => return Ok(None),
            Ok(Finding::Failed(answer, trial)) => Ok((answer, *trial)),
            Ok(Finding::ReferenceTooSlow) => match on_too_slow() {
                Ok(()) => return Ok(None),
                Err(error) => Err(error),
            },
            Err(error) => Err(error),
        };
        // Only now, since validating every input would cost a third of the speed.
        let objection = self.judge.objection_to(&input)?;
        let invalid = objection.map(|reason| {
            anyhow!("the generator {} made an invalid input: {reason}", self.generator.label)
        });
        match invalid.map_or(finding, Err) {
            Ok((answer, trial)) => Ok(Some(Failure { recipe, input, answer, trial })),
            Err(error) => {
                bail!("{error:#}\non seed {seed}, size {size}, which is:\n{}", text::head(&input)?)
            }
        }
    }

    fn try_input(&self, input: &Blob) -> Result<Finding> {
        let problem = self.judge.problem();
        // A brute force is not waited for on sizes that it was never meant for.
        let patience = problem.time_limit.max(Duration::from_secs(1));
        let limits = Limits { cpu: patience, idle: patience, ..problem.jury_limits() };
        let reference = self.judge.first_reference(input, limits)?;
        let answer = match reference {
            Some(trial) if trial.ruling.verdict == Verdict::TimeLimit => {
                return Ok(Finding::ReferenceTooSlow);
            }
            other => other.map(|trial| self.judge.answer_from(trial)).transpose()?,
        };
        let trial = self.fairness.judge(
            0,
            problem.time_limit,
            || true,
            |grace| {
                let contestant =
                    Contestant { program: self.attempt, limits: problem.limits(), grace };
                let trial = self.judge.attempt(contestant, input, answer.as_ref());
                let cpu = trial.as_ref().map(|trial| trial.outcome.usage.cpu).unwrap_or_default();
                (trial, cpu)
            },
        )?;
        match trial.ruling.verdict {
            Verdict::Accepted | Verdict::Unchecked => return Ok(Finding::Passed),
            Verdict::Fail => {
                bail!("the reference or the checker is at fault: {}", trial.ruling.message)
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
