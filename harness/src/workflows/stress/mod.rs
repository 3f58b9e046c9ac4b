//! Hunts for an input on which an attempt fails, and then makes it small.

mod edits;
mod grid;
mod guesses;
mod shrink;

use std::collections::HashSet;
use std::iter::repeat_n;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use crate::compile::{Program, Source};
use crate::config::Problem;
use crate::exec::Blob;
use crate::judge::{Candidate, Engine, Judge, Trial};
use crate::process::Limits;
use crate::schedule;
use crate::schedule::Fairness;
use crate::text::Room;
use crate::verdict::Verdict;

const EARLY_INPUTS: u64 = 64;
const SEEDS_FOR_EACH_SIZE: usize = 24;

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

/// Is told how things are going.
type Status<'a> = &'a (dyn Fn(&str) + Sync);

pub struct Stress<'a> {
    engine: &'a Engine,
    fairness: Fairness,
    judge: Judge<'a>,
    generator: &'a Path,
    attempt: Arc<Program>,
    /// For the hunt, and as much again for the shrinking.
    budget: Duration,
    status: Status<'a>,
}

#[derive(Default)]
pub struct Hunt {
    pub tried: u64,
    pub largest_size: u64,
    /// The size from which the reference was too slow to use.
    too_slow_from: Option<u64>,
    /// Digests of the first few.
    early_inputs: HashSet<u64>,
    pub failure: Option<Failure>,
}

enum Finding {
    Passed,
    ReferenceTooSlow,
    Failed(Option<Blob>, Box<Trial>),
}

impl Hunt {
    /// Why finding nothing may mean less than it seems to.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let too_slow =
            |size| format!("the reference is too slow at size {size}, so the hunt kept below");
        let is_monotonous = self.tried >= 10 && self.early_inputs.len() == 1;
        let monotonous =
            is_monotonous.then(|| "the generator made one input from every seed".into());
        self.too_slow_from.map(too_slow).into_iter().chain(monotonous)
    }
}

impl Finding {
    fn into_failure(self, recipe: Recipe, input: Blob) -> Option<Failure> {
        let Finding::Failed(answer, trial) = self else { return None };
        Some(Failure { recipe, input, answer, trial: *trial })
    }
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
        let generator = problem.required_generator()?;
        ensure!(
            !problem.references.is_empty() || !problem.judging.needs_answers(),
            "there is no reference: set `references` in judge.toml, or give --reference FILE"
        );
        let target = engine.solution_target(source, problem, &[]);
        let targets = vec![target, Engine::jury_target(generator, problem)];
        let judge = Judge::with_whole_jury(engine, problem, targets)?;
        let attempt = engine.solution(source, problem)?;
        engine.jury_program(generator, problem)?;
        let fairness = Fairness::new(1, engine.jobs());
        Ok(Stress { engine, fairness, judge, generator, attempt, budget, status })
    }

    pub fn warnings(&self) -> &str {
        &self.attempt.warnings
    }

    /// Climbs the sizes again and again, staying longer on each every time.
    pub fn hunt(&self, first_seed: u64, sizes: Sizes) -> Result<Hunt> {
        let (started, ladder) = (Instant::now(), sizes.ladder());
        let hunt = Mutex::new(Hunt::default());
        let stays = (1..).map(|climb: u32| 1 << climb.min(4));
        let sizes =
            stays.flat_map(|stay| ladder.iter().flat_map(move |&size| repeat_n(size, stay)));
        let counted = (0..)
            .zip(sizes)
            .take_while(|&(count, _)| count == 0 || started.elapsed() < self.budget);
        let is_quick = |&(_, size): &(u64, u64)| {
            hunt.lock().unwrap().too_slow_from.is_none_or(|slow| size < slow)
        };

        let try_one = |(count, size): (u64, u64)| {
            let recipe = Recipe { seed: first_seed.wrapping_add(count), size };
            let (input, is_early) =
                (self.judge.generate(recipe.seed, recipe.size)?, count < EARLY_INPUTS);
            let digest =
                is_early.then(|| input.contents().map(|bytes| xxh3_64(&bytes))).transpose()?;
            let finding = self.examine(recipe, &input, is_early)?;

            let mut hunt = hunt.lock().unwrap();
            hunt.early_inputs.extend(digest);
            hunt.tried += 1;
            hunt.largest_size = hunt.largest_size.max(size);
            (self.status)(&format!("{} inputs tried, now at size {size}", hunt.tried));
            if let Finding::ReferenceTooSlow = finding {
                ensure!(size > ladder[0], "the reference is too slow even at size {size}");
                hunt.too_slow_from = Some(hunt.too_slow_from.map_or(size, |slow| slow.min(size)));
            }
            Ok(finding.into_failure(recipe, input))
        };
        let found = schedule::first_found(self.engine, counted.filter(is_quick), |next| {
            try_one(next).transpose()
        });
        self.engine.pool().cancel().check()?;
        Ok(Hunt { failure: found.transpose()?, ..hunt.into_inner().unwrap() })
    }

    /// The smallest input that can be found in the time, or by the time of an interruption, and
    /// whether the time ran out. `is_replay` keeps to the input that the generator made.
    pub fn shrink(&self, mut failure: Failure, is_replay: bool) -> (Failure, bool) {
        let started = Instant::now();
        // Editing the input gains more, where there is a validator to allow it.
        let can_edit = !self.judge.problem().validators.is_empty();
        if !is_replay {
            failure = self.smallest_recipe(
                failure,
                started + if can_edit { self.budget / 10 } else { self.budget },
            );
        }
        if can_edit {
            failure = self.edit_down(failure, started + self.budget);
        }
        (failure, started.elapsed() >= self.budget)
    }

    fn smallest_recipe(&self, mut failure: Failure, deadline: Instant) -> Failure {
        (self.status)("looking for a smaller size that fails");
        let mut sizes = Sizes::UpTo(failure.recipe.size).ladder();
        loop {
            let smaller = self.smaller_recipe(&failure, &sizes, deadline);
            let is_spent = smaller.is_none();
            failure = smaller.unwrap_or(failure);
            // Next, the sizes between two rungs of the ladder.
            let size = failure.recipe.size;
            let below =
                (3..u64::BITS).map(|shift| size - (size >> shift)).filter(|&near| near < size);
            let next_sizes: Vec<u64> = below.collect();
            if is_spent && next_sizes == sizes {
                return failure;
            }
            sizes = next_sizes;
        }
    }

    fn smaller_recipe(&self, known: &Failure, sizes: &[u64], deadline: Instant) -> Option<Failure> {
        let sizes = sizes.iter().flat_map(|&size| repeat_n(size, SEEDS_FOR_EACH_SIZE));
        let recipes = sizes
            .zip(1..)
            .map(|(size, count)| Recipe { seed: known.recipe.seed.wrapping_add(count), size });
        let try_one = |recipe: Recipe| {
            let is_smaller = |input: &Blob| {
                (input.size(), recipe.size) < (known.input.size(), known.recipe.size)
            };
            let input = self.judge.generate(recipe.seed, recipe.size).ok().filter(is_smaller)?;
            let found = self.examine(recipe, &input, false).ok()?.into_failure(recipe, input)?;
            found.trial.fails_like(&known.trial).then_some(found)
        };
        schedule::first_found(
            self.engine,
            recipes.take_while(|_| Instant::now() < deadline),
            try_one,
        )
    }

    /// An error is the fault of a jury program. An input that passes is validated only if it
    /// `is_early`, since validating them all would cost a quarter of the speed.
    fn examine(
        &self,
        Recipe { seed, size }: Recipe,
        input: &Blob,
        is_early: bool,
    ) -> Result<Finding> {
        let mut finding = self.try_input(input, is_early);
        if (is_early || !matches!(finding, Ok(Finding::Passed)))
            && let Some(reason) = self.judge.objection_to(input)?
        {
            let generator = self.generator.display();
            finding = Err(anyhow!("the generator {generator} made an invalid input: {reason}"));
        }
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
        let answer = match reference {
            Some(trial) if trial.ruling.verdict == Verdict::TimeLimit => {
                return Ok(Finding::ReferenceTooSlow);
            }
            other => other.map(|trial| self.judge.answer_from(trial)).transpose()?,
        };
        let attempt = |grace| {
            let candidate = Candidate {
                program: &self.attempt,
                limits: problem.limits(),
                grace,
                is_reference: false,
            };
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
            Verdict::Accepted | Verdict::Unchecked => return Ok(Finding::Passed),
            Verdict::Fail => {
                bail!("the solution could not be judged: {}", trial.ruling.message)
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
